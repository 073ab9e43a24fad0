"""One labelled image."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

import numpy as np

from ..images import read_gray, read_header, read_reduced, reduce

Split = Literal["train", "valid", "test"]


def no_boxes() -> np.ndarray:
    return np.zeros((0, 4))


@dataclass(frozen=True, eq=False)
class Example:
    """Boxes are rows of x, y, w, h, in float pixels of the image as `pixels` gives it."""

    name: str  # for messages and results
    source: Path | np.ndarray
    boxes: np.ndarray = field(default_factory=no_boxes)
    ignore: np.ndarray = field(default_factory=no_boxes)  # neither objects nor background
    split: Split | None = None  # as the data set has it
    mask: np.ndarray | None = None  # a logo's opacity, 0 to 255, in the shape of `pixels`
    known_size: tuple[int, int] | None = None  # saves `size` from opening the file again

    @property
    def size(self) -> tuple[int, int]:
        """The upright width and height, found without decoding."""
        if isinstance(self.source, np.ndarray):
            return self.source.shape[1], self.source.shape[0]
        return self.known_size or read_header(self.source)[:2]

    def pixels(self, factor: int = 1) -> np.ndarray:
        """The image, upright, as 2-D uint8, with one pixel for `factor` by `factor`.

        Divide the boxes by `factor` to match. A JPEG is decoded at 1/2, 1/4 or 1/8 directly.
        """
        if isinstance(self.source, np.ndarray):
            return reduce(self.source, factor)
        return read_gray(self.source) if factor == 1 else read_reduced(self.source, factor)
