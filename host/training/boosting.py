"""The boosting rules, for every family: what a weak learner outputs, and how samples are weighed.

A weak learner sorts samples into bins (a tree's leaves, or ranges of a Haar feature). With W+ and
W- the weight of a bin's positives and negatives, where all weights add up to 1, a bin outputs:

    discrete    +-1/2 ln((1 - error) / error), by the bin's majority            Freund and Schapire
    real        1/2 ln((W+ + epsilon) / (W- + epsilon))                         Schapire and Singer
    s-real      (W+ - W-) / (W+ + W-)                                           Tanigawa et al.
    saturated   (W+^alpha - W-^alpha) / (W+^alpha + W-^alpha + epsilon^alpha)   Isaka et al.

Epsilon is a weight, whatever alpha is: a bin much lighter than it outputs little.
"""

from dataclasses import dataclass

import numpy as np

from ...cascades.errors import UcascadeError

RULES = ("discrete", "real", "s-real", "saturated")

_TINY = 1e-12
_EPSILONS = {"real": 1e-4, "saturated": 0.002}


@dataclass(frozen=True)
class Rule:
    """A rule and its settings. With `epsilon` None, it takes the rule's own."""

    name: str = "saturated"
    alpha: float = 1.0
    epsilon: float | None = None

    def __post_init__(self) -> None:
        if self.name not in RULES:
            raise UcascadeError(f"no boosting rule {self.name!r}: choose from {', '.join(RULES)}")
        if not 0 < self.alpha <= 1e6:
            raise UcascadeError(f"alpha is {self.alpha}: it must be above 0, and at most 1e6")
        if self.epsilon is not None and not 0 <= self.epsilon <= 1:
            raise UcascadeError(f"epsilon is {self.epsilon}: it must be from 0 to 1")

    def outputs(self, positive: np.ndarray, negative: np.ndarray) -> np.ndarray:
        """Each bin's output, from W+ and W- with the bins along the last axis."""
        epsilon = _EPSILONS.get(self.name, 0) if self.epsilon is None else self.epsilon
        if self.name == "discrete":
            error = np.minimum(positive, negative).sum(axis=-1, keepdims=True).clip(_TINY, 0.5)
            return np.where(positive > negative, 0.5, -0.5) * np.log((1 - error) / error)
        if self.name == "real":
            return 0.5 * np.log((positive + epsilon + _TINY) / (negative + epsilon + _TINY))
        if self.name == "s-real":
            return (positive - negative) / (positive + negative + _TINY)
        # Scaled by the largest of the three, so that a large alpha does not underflow.
        largest = np.maximum(np.maximum(positive, negative), max(epsilon, _TINY))
        high, low, bias = ((part / largest) ** self.alpha for part in (positive, negative, epsilon))
        return (high - low) / np.maximum(high + low + bias, 1)


def weights(positive_sums: np.ndarray, negative_sums: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """exp(-label * sum) for each sample, scaled so that either class weighs a half.

    The sums are those of the rounded outputs that the model stores, in the rules' unit.
    """
    halves = (np.exp(margin - margin.max()) for margin in (-positive_sums, negative_sums))
    positive, negative = (half / (2 * half.sum()) for half in halves)
    return positive, negative
