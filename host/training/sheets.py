"""Frames full of jittered objects whose boxes are known."""

import numpy as np

from . import positives
from .material import Half

_ZOOM = 0.14  # the most that the log of an object's size is from the size asked for


def draw_sheet(
    half: Half,
    picks: np.ndarray,
    size: np.ndarray,
    tile: np.ndarray,
    jitter: positives.Jitter,
    rng: np.random.Generator,
) -> tuple[np.ndarray, np.ndarray]:
    """The frame and its boxes. Each object has about `size` (w, h), in its own proportions, and
    is near the middle of a tile of its own."""
    own = half.cutouts.boxes[picks, 2] / half.cutouts.boxes[picks, 3] * size[1] / size[0]
    stretch = np.sqrt(own.clip(0.55, 1.8)) * np.exp(rng.normal(0, 0.03, len(picks)))
    zoom = np.exp(rng.uniform(-_ZOOM, _ZOOM, len(picks)))
    sizes = size * np.column_stack([zoom * stretch, zoom / stretch])
    corners = (tile - sizes) / 2 + rng.uniform(-1, 1, sizes.shape) * max(size.min() / 30, 1)
    boxes = np.hstack([corners, sizes])
    shape = int(tile[0]), int(tile[1])
    pictures = positives.tiles(half.cutouts, picks, boxes, shape, jitter, rng, half.backdrops)
    frame, origins = positives.sheet(pictures)
    boxes[:, :2] += origins
    return frame, boxes
