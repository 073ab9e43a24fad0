"""The labelled objects, each cut out with its surroundings and shrunk to the size needed."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from PIL import Image

_CONTEXT = 0.5  # kept on each side, as a share of the box
_FILTER = Image.Resampling.HAMMING


class Cutout(NamedTuple):
    pixels: np.ndarray
    mask: np.ndarray | None  # 255 on the object, if it is to be drawn over other scenes
    box: np.ndarray  # x, y, w, h within the pixels
    side: float  # the box's short side in the image as it was given


def cut(image: Image.Image, mask: Image.Image | None, box: np.ndarray, size: float) -> Cutout:
    """The box and its surroundings, shrunk until the root of its area is at most `size`."""
    x, y, w, h = box.tolist()
    left, top = max(int(x - _CONTEXT * w), 0), max(int(y - _CONTEXT * h), 0)
    right = min(int(x + w + _CONTEXT * w) + 1, image.width)
    bottom = min(int(y + h + _CONTEXT * h) + 1, image.height)
    factor = min(size / (w * h) ** 0.5, 1)
    width, height = max(round((right - left) * factor), 2), max(round((bottom - top) * factor), 2)
    pixels, cover = (
        part and np.asarray(part.crop((left, top, right, bottom)).resize((width, height), _FILTER))
        for part in (image, mask)
    )
    assert pixels is not None
    scale = np.array([width / (right - left), height / (bottom - top)] * 2)
    return Cutout(pixels, cover, (box - [left, top, 0, 0]) * scale, min(w, h))


@dataclass(frozen=True)
class Cutouts:
    """Cutouts in flat arrays, as compiled code takes them."""

    pixels: np.ndarray
    masks: np.ndarray  # empty if no cutout has one
    places: np.ndarray  # (n, 3): offset, height, width
    boxes: np.ndarray  # (n, 4)
    sides: np.ndarray  # (n,)

    @classmethod
    def pack(cls, cutouts: Sequence[Cutout]) -> "Cutouts":
        shapes = np.array([cutout.pixels.shape for cutout in cutouts])
        sizes = shapes.prod(axis=1)
        masks = [np.zeros(0, np.uint8)]
        if any(cutout.mask is not None for cutout in cutouts):
            masks = [np.full_like(c.pixels, 255) if c.mask is None else c.mask for c in cutouts]
        return cls(
            np.concatenate([cutout.pixels.ravel() for cutout in cutouts]),
            np.concatenate([mask.ravel() for mask in masks]),
            np.column_stack([sizes.cumsum() - sizes, shapes]),
            np.array([cutout.box for cutout in cutouts]),
            np.array([cutout.side for cutout in cutouts]),
        )

    def __len__(self) -> int:
        return len(self.boxes)

    def margins(self) -> np.ndarray:
        """Each box's real surroundings, on its median side, as a share of its short side."""
        x, y, w, h = self.boxes.T
        gaps = [x, y, self.places[:, 2] - x - w, self.places[:, 1] - y - h]
        return np.median(gaps, axis=0) / np.minimum(w, h)
