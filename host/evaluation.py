"""How well detections agree with labels: recall, false alarms and average precision."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from ..cascades.scan import Box
from .datasets.example import Example

FALSE_POSITIVE_COUNTS = (10, 31, 65, 167)
"""Where recall is reported: the columns of Viola and Jones's table."""

FALSE_ALARM = -1
IGNORED = -2

Rule: TypeAlias = Callable[[np.ndarray, np.ndarray], np.ndarray]
"""How well each of n boxes fits each of m labels, as (n, m): from 0 up where they match."""


def centre_rule(boxes: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """Centres at most 0.3 of the label's side apart, and sides within a factor of 1.6.

    Where the label is not square, each axis is measured in the label's side along it, and the
    sides compared are those of squares of the same areas.
    """
    box, label = boxes[:, None], truth[None]
    shift = (box[..., :2] + box[..., 2:] / 2 - label[..., :2] - label[..., 2:] / 2) / label[..., 2:]
    ratio = np.sqrt(box[..., 2:].prod(-1) / label[..., 2:].prod(-1))
    slack = 1e-9  # the bounds are inclusive, and 0.3 and 1.6 are not exact in binary
    alike = (ratio <= 1.6 + slack) & (ratio >= 1 / 1.6 - slack)
    return np.where(alike, 0.3 + slack - np.hypot(shift[..., 0], shift[..., 1]), -1)


def overlap_rule(boxes: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """Intersection over union of at least 0.5."""
    return overlaps(boxes, truth)[0] - 0.5


def overlaps(boxes: np.ndarray, others: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each box and each of the others: their IoU, and the share of the box that is covered."""
    box, other = boxes[:, None].astype(float), others[None]
    far = np.minimum(box[..., :2] + box[..., 2:], other[..., :2] + other[..., 2:])
    shared = (far - np.maximum(box[..., :2], other[..., :2])).clip(0).prod(-1)
    area = box[..., 2:].prod(-1)
    return shared / (area + other[..., 2:].prod(-1) - shared), shared / area


def match(
    boxes: Sequence[Box], truth: np.ndarray, ignore: np.ndarray, rule: Rule = centre_rule
) -> np.ndarray:
    """For each box, the index of the label that it found, or FALSE_ALARM, or IGNORED.

    In order of score, each takes the free label that it fits best. One that finds none is ignored
    if it matches a region to ignore, or lies at least half inside one.
    """
    result = np.full(len(boxes), FALSE_ALARM)
    if not len(boxes):
        return result
    rows = np.array(boxes, np.float64)
    found = rows[:, :4]
    if len(ignore):
        inside = overlaps(found, ignore)[1] >= 0.5
        result[(inside | (rule(found, ignore) >= 0)).any(1)] = IGNORED
    if len(truth):
        fits = rule(found, truth)
        order = np.argsort(-rows[:, 4], kind="stable")
        for index in order[fits[order].max(1) >= 0]:
            best = fits[index].argmax()
            if fits[index, best] >= 0:
                result[index] = best
                fits[:, best] = -1
    return result


@dataclass(frozen=True, eq=False)
class Curve:
    """The counts at each distinct score, highest first, so tied boxes stay or go together."""

    thresholds: np.ndarray
    hits: np.ndarray
    false_alarms: np.ndarray
    objects: int

    @classmethod
    def of(cls, scores: np.ndarray, matches: Sequence[np.ndarray], objects: int) -> "Curve":
        outcomes = np.concatenate([np.zeros(0, int), *matches])
        counted = outcomes != IGNORED
        negated, rank = np.unique(-scores[counted], return_inverse=True)
        hit = outcomes[counted] >= 0
        hits, misses = (np.bincount(rank[kind], minlength=len(negated)) for kind in (hit, ~hit))
        return cls(-negated, hits.cumsum(), misses.cumsum(), objects)

    @property
    def recall(self) -> np.ndarray:
        return self.hits / max(self.objects, 1)

    @property
    def precision(self) -> np.ndarray:
        return self.hits / (self.hits + self.false_alarms)

    def recall_from(self, threshold: int) -> float:
        return float(self.recall[self.thresholds >= threshold].max(initial=0))

    def false_alarms_from(self, threshold: int) -> int:
        return int(self.false_alarms[self.thresholds >= threshold].max(initial=0))


@dataclass(frozen=True, eq=False)
class Evaluation:
    """Recall is from 0 to 1. Only average precision uses the overlap rule."""

    images: int
    objects: int
    by_centre: Curve
    by_overlap: Curve
    matches: list[np.ndarray]  # `match` for each image, by the centre rule

    def recall_at(self, false_positives: int) -> float:
        """The best recall with at most this many false positives in all the images."""
        curve = self.by_centre
        return float(curve.recall[curve.false_alarms <= false_positives].max(initial=0))

    def recall(self, threshold: int) -> float:
        return self.by_centre.recall_from(threshold)

    def false_alarms(self, threshold: int) -> int:
        """How many there are in all the images."""
        return self.by_centre.false_alarms_from(threshold)

    @property
    def average_precision(self) -> float:
        """The area under precision against recall, at IoU 0.5, interpolated at every point."""
        envelope = np.maximum.accumulate(self.by_overlap.precision[::-1])[::-1]
        return float(np.diff(self.by_overlap.recall, prepend=0) @ envelope)


def evaluate(detections: Sequence[Sequence[Box]], examples: Sequence[Example]) -> Evaluation:
    """Score each example's detections."""
    pairs = list(zip(detections, examples, strict=True))
    scores = np.array([box[4] for boxes in detections for box in boxes])
    objects = sum(len(example.boxes) for example in examples)
    by_centre, by_overlap = (
        [match(boxes, example.boxes, example.ignore, rule) for boxes, example in pairs]
        for rule in (centre_rule, overlap_rule)
    )
    curves = (Curve.of(scores, matches, objects) for matches in (by_centre, by_overlap))
    return Evaluation(len(examples), objects, *curves, matches=by_centre)


def figures(evaluation: Evaluation, threshold: int) -> dict[str, str]:
    """What `eval` prints. Recall is left out where there is nothing to find."""
    lines = {"images": str(evaluation.images), "objects": str(evaluation.objects)}
    if evaluation.objects:
        for count in FALSE_POSITIVE_COUNTS:
            lines[f"recall at {count} false positives"] = f"{evaluation.recall_at(count):.1%}"
        lines["AP at IoU 0.5"] = f"{evaluation.average_precision:.3f}"
        lines[f"recall at threshold {threshold}"] = f"{evaluation.recall(threshold):.1%}"
    alarms = evaluation.false_alarms(threshold)
    rate = alarms / max(evaluation.images, 1)
    lines[f"false alarms at threshold {threshold}"] = f"{alarms} ({rate:.3f} per image)"
    return lines
