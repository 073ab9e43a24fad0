"""One round of boosting: a feature, its thresholds, and its rounded outputs."""

from collections.abc import Sequence

import numpy as np

from ....cascades.base import Array, Part
from ..boosting import Rule, weights
from .features import Samples
from .search import Search, partition

LEAF_ONE = 256
"""The leaf that stands for an output of 1."""


class Node(Part, frozen=True):
    """A weak classifier."""

    feature: Array  # (5,)
    thresholds: Array  # (bins - 1,)
    leaves: Array  # (bins,)

    def outputs(self, samples: Samples) -> np.ndarray:
        return self.leaves_at(samples.levels(self.feature))

    def leaves_at(self, levels: np.ndarray) -> np.ndarray:
        outputs = np.full(len(levels), self.leaves[0], np.int32)
        for threshold, rise in zip(self.thresholds.tolist(), np.diff(self.leaves), strict=True):
            outputs += (levels >= threshold) * np.int32(rise)
        return outputs


def total(nodes: Sequence[Node], samples: Samples) -> np.ndarray:
    """The strong classifier's sums, in LEAF_ONE."""
    return sum((node.outputs(samples) for node in nodes), np.zeros(len(samples), np.int32))


def boost(
    search: Search,
    rule: Rule,
    classes: tuple[Samples, Samples],
    sums: tuple[np.ndarray, np.ndarray],
    rng: np.random.Generator,
    shrink: float = 1.0,
) -> Node:
    """The next node for these positives and negatives. Its outputs are added to their `sums`.

    The search only names the feature. Its thresholds are then the best for all of the samples.
    """
    heavy = weights(sums[0] / LEAF_ONE, sums[1] / LEAF_ONE)
    feature = search.best(classes, heavy, rng)
    levels = [samples.levels(feature) for samples in classes]
    low, high = min(side.min() for side in levels), max(side.max() for side in levels)
    # Levels are whole numbers, so counting them sorts them.
    below = np.array([
        np.bincount(side - low + 1, weight, high - low + 2).cumsum()
        for side, weight in zip(levels, heavy, strict=True)
    ])  # fmt: skip
    edges = np.empty(search.bins + 1, np.int64)
    partition(below, edges, search.discrete, 2)
    outputs = rule.outputs(*np.diff(below[:, edges]).clip(min=0))
    # A cut lies just above a sample; the middle of the gap to the next one is safer.
    taken = np.r_[np.flatnonzero(np.bincount(np.concatenate(levels) - low)), high - low + 1]
    cuts = (edges[1:-1] + taken[np.searchsorted(taken, edges[1:-1])]) // 2
    leaves = np.rint(shrink * LEAF_ONE * outputs).astype(np.int64)
    node = Node(feature=feature, thresholds=low + cuts, leaves=leaves)
    for side, level in zip(sums, levels, strict=True):
        side += node.leaves_at(level)
    return node
