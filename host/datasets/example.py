"""One labelled image."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

import numpy as np

from ..images import read_gray

Split = Literal["train", "valid", "test"]


def _no_boxes() -> np.ndarray:
    return np.zeros((0, 4))


@dataclass(frozen=True, eq=False)
class Example:
    """Boxes are rows of x, y, w, h, in float pixels of the image as `pixels` gives it."""

    name: str  # for messages and results
    source: Path | np.ndarray
    boxes: np.ndarray = field(default_factory=_no_boxes)
    ignore: np.ndarray = field(default_factory=_no_boxes)  # neither objects nor background
    split: Split | None = None  # as the data set has it

    def pixels(self) -> np.ndarray:
        """The image, upright, as 2-D uint8."""
        return read_gray(self.source) if isinstance(self.source, Path) else self.source
