"""From hits to merged boxes."""

import math
from dataclasses import dataclass, field
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from ...cascades.base import MAX_SCORE, MAX_SIDE
from ...cascades.model import Options
from ...cascades.presets import Merge, Preset
from ...cascades.scan import Box

Rectangle: TypeAlias = np.ndarray
"""x, y, w, h along the last axis."""

_MAX_HITS = 255


def limit(box: ArrayLike) -> Rectangle:
    """The nearest box that the scanner's 16-bit fields allow."""
    return np.clip(box, [-MAX_SIDE, -MAX_SIDE, 1, 1], [MAX_SIDE] * 2 + [MAX_SIDE - 1] * 2)


def _overlaps(boxes: Rectangle, box: Rectangle, of_union: int, of_smaller: int) -> np.ndarray:
    ends = np.minimum(boxes[:, :2] + boxes[:, 2:], box[:2] + box[2:])
    sides = np.maximum(ends - np.maximum(boxes[:, :2], box[:2]), 0)
    shared, areas, area = sides[:, 0] * sides[:, 1], boxes[:, 2] * boxes[:, 3], box[2] * box[3]
    return (shared >= of_union / 16 * (areas + area - shared)) | (
        shared >= of_smaller / 16 * np.minimum(areas, area)
    )


@dataclass
class Group:
    """Hits that are taken to be one object. Only the first _MAX_HITS are members."""

    best: Rectangle
    best_score: float
    members: list[Rectangle] = field(default_factory=list)
    total: float = 0

    def summary(self, merge: Merge) -> tuple[Rectangle, float]:
        if merge.pooled:
            return np.floor(np.mean(self.members, axis=0) + 0.5), self.total
        return self.best, self.best_score


class Groups:
    """The groups so far, of which a frame has room for a fixed number."""

    def __init__(self, preset: Preset, frame_area: int) -> None:
        smallest = preset.scales[0].width * preset.scales[0].height
        self._capacity = min(32 + math.floor(frame_area / 2 / smallest), 2048)
        self._join = preset.merge.join
        self._best = np.zeros((self._capacity, 4))
        self.groups: list[Group] = []

    def find(self, box: Rectangle) -> int | None:
        """Which group a hit here would join."""
        matches = np.flatnonzero(_overlaps(self._best[: len(self.groups)], box, self._join, 17))
        return int(matches[0]) if len(matches) else None

    def add(self, box: ArrayLike, score: float) -> None:
        box = limit(np.asarray(box, np.float64))
        index = self.find(box)
        if index is None:
            index = self._open(box, score)
        if index is None:
            return
        group = self.groups[index]
        if score > group.best_score:
            group.best, group.best_score = box, score
        self._best[index] = group.best
        if len(group.members) < _MAX_HITS:
            group.members.append(box)
            group.total = min(group.total + score, MAX_SCORE)

    def _open(self, box: Rectangle, score: float) -> int | None:
        if len(self.groups) < self._capacity:
            self.groups.append(Group(box, score))
            return len(self.groups) - 1
        weakest = int(np.argmin([group.best_score for group in self.groups]))
        if self.groups[weakest].best_score >= score:
            return None
        self.groups[weakest] = Group(box, score)
        return weakest


def bound_size(box: Rectangle, options: Options) -> Rectangle | None:
    """The box resized about its centre to within the size bounds; None if it is far outside."""
    side = box[2:].min()
    bound = min(max(side, options.min_size), options.max_size or math.inf)
    if min(side, bound) < 0.75 * max(side, bound):
        return None
    size = np.floor(box[2:] * bound / side)
    return limit(np.concatenate([box[:2] + np.floor((box[2:] - size) / 2), size]))


def suppress(boxes: list[Box], merge: Merge) -> list[Box]:
    """Best first, without those that a better one overlaps."""
    kept: list[Box] = []
    rectangles = np.zeros((len(boxes), 4))
    for box in sorted(boxes, key=lambda box: (-box.score, box.y, box.x, box.w, box.h)):
        at = len(kept)
        rectangles[at] = box[:4]
        if not _overlaps(rectangles[:at], rectangles[at], merge.suppress, merge.contain).any():
            kept.append(box)
    return kept
