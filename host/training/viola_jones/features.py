"""Viola and Jones's two-, three- and four-rectangle features, and windows to try them on.

A feature is a row of kind, x, y, w, h: its top left corner, and the size of each of its blocks.
"""

from dataclasses import dataclass

import numba
import numpy as np

from ....cascades.haar import COARSE_ROOT_BITS, COARSE_THRESHOLD_BITS

# Each kind's blocks. The middle of three counts double, so that brightness cancels.
_PATTERNS = ([[-1, 1]], [[-1], [1]], [[-1, 2, -1]], [[-1], [2], [-1]], [[1, -1], [-1, 1]])
BLOCKS = np.array([np.shape(pattern)[::-1] for pattern in _PATTERNS])
"""How many blocks each kind has across and down."""

_UNIT = 2 ** (COARSE_THRESHOLD_BITS + COARSE_ROOT_BITS)


def _corner_weights() -> np.ndarray:
    weights = np.zeros((len(_PATTERNS), 4, 4), np.int16)
    for kind, pattern in enumerate(_PATTERNS):
        corners = np.diff(np.diff(np.pad(pattern, 1), axis=0), axis=1)
        weights[kind, : corners.shape[0], : corners.shape[1]] = corners
    return weights


CORNERS = _corner_weights()
"""(kinds, 4, 4): the weight of the integral image at each corner of the blocks."""


def fit(features: np.ndarray, columns: int, rows: int) -> np.ndarray:
    """Those of the features that lie within the window."""
    corner, size = features[:, 1:3], features[:, 3:]
    ends = corner + size * BLOCKS[features[:, 0]]
    return features[((corner >= 0) & (size >= 1) & (ends <= [columns, rows])).all(axis=1)]


def every_feature(columns: int, rows: int) -> np.ndarray:
    """162,336 of them in a window of 24 by 24."""
    grid = np.indices((len(BLOCKS), columns, rows, columns, rows), np.int16).reshape(5, -1).T
    return fit(grid + np.array([0, 0, 0, 1, 1], np.int16), columns, rows)


def neighbours(features: np.ndarray, columns: int, rows: int) -> np.ndarray:
    """The features moved or resized a little, and mirrored."""
    kind, x, y, w, h = features.T
    across = BLOCKS[kind, 0]
    found = [(columns - x - across * w, y, w, h)]
    for step in (-1, 1):
        found += [(x + step, y, w, h), (x, y + step, w, h)]
        found += [(x, y, w + step, h), (x - step, y, w + step, h)]
        found += [(x, y, w, h + step), (x, y - step, w, h + step)]
    moved = np.vstack([np.column_stack([kind, *place]) for place in found])
    return fit(moved.astype(np.int16), columns, rows)


def rectangles(feature: np.ndarray) -> np.ndarray:
    """As a model holds it, and OpenCV: all of it at a weight of -1, then the light blocks."""
    kind, x, y, w, h = feature.tolist()
    pattern, rows = np.array(_PATTERNS[kind]), np.zeros((3, 5), np.int64)
    rows[0] = x, y, w * pattern.shape[1], h * pattern.shape[0], -1
    for row, (down, across) in zip(rows[1:], np.argwhere(pattern > 0), strict=False):
        row[:] = x + across * w, y + down * h, w, h, pattern[down, across] + 1
    return rows


@dataclass(frozen=True)
class Samples:
    """Windows, with the samples along the last axis so that loops over them are vectorised."""

    cells: np.ndarray  # (rows, columns, n) uint8
    norms: np.ndarray  # (n,) int32: as a coarse model has them, but at least 1

    @classmethod
    def of(cls, windows: np.ndarray) -> "Samples":
        """From (n, rows, columns) uint8."""
        inner = windows[:, 1:-1, 1:-1]
        sums = inner.sum(axis=(1, 2), dtype=np.int64)
        squares = np.einsum("nij,nij->n", inner, inner, dtype=np.int64)
        roots = np.sqrt(inner.shape[1] * inner.shape[2] * squares - sums**2)
        norms = np.floor(roots * 2.0**COARSE_ROOT_BITS).clip(min=1).astype(np.int32)
        return cls(np.ascontiguousarray(windows.transpose(1, 2, 0)), norms)

    def __len__(self) -> int:
        return len(self.norms)

    def take(self, which: np.ndarray) -> "Samples":
        """By their indices."""
        return Samples(self.cells.take(which, axis=2), self.norms[which])

    def join(self, other: "Samples") -> "Samples":
        cells = np.concatenate([self.cells, other.cells], axis=2)
        return Samples(cells, np.r_[self.norms, other.norms])

    def levels(self, feature: np.ndarray) -> np.ndarray:
        """The feature's normalised values: for each sample, the highest threshold it reaches."""
        return _levels(self.cells, self.norms, rectangles(feature))


@numba.njit(cache=True, nogil=True)
def _levels(cells: np.ndarray, norms: np.ndarray, parts: np.ndarray) -> np.ndarray:
    values = np.zeros(len(norms), np.int32)
    strip = np.empty(len(norms), np.uint16)
    for x, y, w, h, weight in parts:
        for row in range(y, y + h):
            strip[:] = 0
            for column in range(x, x + w):
                line = cells[row, column]
                for at in range(len(strip)):
                    strip[at] += line[at]
            for at in range(len(strip)):
                values[at] += np.int32(weight) * np.int32(strip[at])
    for at in range(len(values)):
        values[at] = min(max(np.floor(values[at] * float(_UNIT) / norms[at]), -32767), 32766)
    return values
