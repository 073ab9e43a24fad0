"""Whether mirrored pictures of an object look like pictures of it."""

import numpy as np

from .cutouts import Cutouts
from .positives import NO_JITTER, tiles

_SAMPLE = 400
_SIDE = 20


def is_symmetric(cutouts: Cutouts) -> bool:
    """True if the other objects match an object's mirror image about as well as they match it.

    That holds for faces and for cars that drive both ways, and not for writing. With very few
    objects, each is compared with its own mirror image.
    """
    picks = np.linspace(0, len(cutouts) - 1, min(len(cutouts), _SAMPLE)).astype(int)
    box, rng = np.array([0.0, 0, 2 * _SIDE, 2 * _SIDE]), np.random.default_rng(0)
    large = tiles(cutouts, picks, box, (2 * _SIDE, 2 * _SIDE), NO_JITTER, rng).astype(np.float32)
    pictures = large.reshape(-1, _SIDE, 2, _SIDE, 2).mean(axis=(2, 4))
    plain, mirrored = _edges(pictures), _edges(pictures[:, :, ::-1])
    if len(picks) < 8:
        return bool((plain * mirrored).sum(axis=1).mean() > 0.9)
    others = ~np.eye(len(picks), dtype=bool)
    match, mirrored_match = (
        np.median(np.sort((some @ plain.T) * others, axis=1)[:, -3]) for some in (plain, mirrored)
    )
    return bool(mirrored_match > 0.93 * match)


def _edges(pictures: np.ndarray) -> np.ndarray:
    edges = np.stack([np.gradient(pictures, axis=axis) for axis in (1, 2)], axis=1).reshape(
        len(pictures), -1
    )
    return edges / (np.linalg.norm(edges, axis=1, keepdims=True) + 1e-6)
