"""Frames that negatives are taken from."""

from dataclasses import dataclass, field

import numpy as np
from PIL import Image

from . import warp

FRAME_AREA = 320 * 240
"""Rates are given per frame of this many pixels."""


def _no_boxes() -> np.ndarray:
    return np.zeros((0, 4))


def overlaps(boxes: np.ndarray, others: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each box and each of the others: their IoU, and the share of the box that is covered."""
    a, b = boxes[:, None, :].astype(float), others[None, :, :]
    ends = np.minimum(a[..., :2] + a[..., 2:], b[..., :2] + b[..., 2:])
    shared = (ends - np.maximum(a[..., :2], b[..., :2])).clip(min=0).prod(axis=2)
    area = a[..., 2] * a[..., 3]
    return shared / (area + b[..., 2] * b[..., 3] - shared), shared / area


@dataclass(frozen=True, eq=False)
class Backdrop:
    """A frame, with the boxes that must not become negatives."""

    pixels: np.ndarray
    boxes: np.ndarray = field(default_factory=_no_boxes)  # objects
    ignore: np.ndarray = field(default_factory=_no_boxes)  # crowds, and doubtful objects

    def is_background(self, boxes: np.ndarray) -> np.ndarray:
        """Which of these boxes show no object. A small part of an object counts as none."""
        clear = np.ones(len(boxes), bool)
        if len(self.boxes):
            clear &= overlaps(boxes, self.boxes)[0].max(axis=1) < 0.25
        if len(self.ignore):
            union, covered = overlaps(boxes, self.ignore)
            clear &= (union.max(axis=1) < 0.25) & (covered.max(axis=1) < 0.5)
        return clear

    def varied(self, rng: np.random.Generator) -> "Backdrop":
        """Turned, rescaled and relit, so that each use brings new windows."""
        pixels, every = self.pixels, np.vstack([self.boxes, self.ignore])
        if rng.random() < 0.25:
            pixels, every = pixels.T, every[:, [1, 0, 3, 2]]
        for axis, chance in ((0, 0.5), (1, 0.25)):
            if rng.random() < chance:
                pixels = np.flip(pixels, 1 - axis)
                every[:, axis] = pixels.shape[1 - axis] - every[:, axis] - every[:, 2 + axis]
        zoom = np.exp(rng.uniform(-0.4, 0.3) + rng.normal(0, 0.08, 2))
        size = np.maximum(np.round(zoom * pixels.shape[::-1]), 2).astype(int)
        every = every * np.tile(size / pixels.shape[::-1], 2)
        resized = Image.fromarray(pixels).resize(tuple(size.tolist()), Image.Resampling.BILINEAR)
        plane = np.asarray(resized).astype(np.float32)
        if rng.random() < 0.1:
            plane = 255 - plane
        out = np.empty(plane.shape, np.uint8)
        warp.relight(plane, warp.random_light(rng, 1, 0.7)[0], warp.NOISE, out)
        return Backdrop(out, every[: len(self.boxes)], every[len(self.boxes) :])
