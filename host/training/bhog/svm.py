"""A linear SVM on more samples than fit in memory as floats, and its weights as binary bases."""

import warnings
from collections.abc import Callable
from typing import NamedTuple, TypeAlias

import numpy as np
from scipy.sparse import csr_array
from sklearn.exceptions import ConvergenceWarning
from sklearn.svm import LinearSVC

from ....cascades.bhog import MARGIN

Rows: TypeAlias = Callable[[np.ndarray], np.ndarray]
"""The feature vectors of the samples with these numbers."""

_BATCH = 256
_MOST_ENTRIES = 45_000_000  # that are not zero, in one fit; each takes about 30 bytes
_NEW = 2500  # samples of each class that may join the working set in one pass


class Linear(NamedTuple):
    weights: np.ndarray
    bias: float

    def outputs(self, rows: Rows, count: int) -> np.ndarray:
        weights = self.weights.astype(np.float32)
        batches = np.split(np.arange(count), range(_BATCH, count, _BATCH))
        return self.bias + np.concatenate([rows(b).astype(np.float32) @ weights for b in batches])


class Bases(NamedTuple):
    signs: np.ndarray  # (bases, features): True for +1
    weights: np.ndarray  # in MARGIN
    biases: np.ndarray


def fit(
    rows: Rows, labels: np.ndarray, cost: float, passes: int, start: Linear | None = None
) -> Linear:
    """Hinge loss, with True for the object. A sample beyond the margin does not change an SVM, so
    each pass fits only those near or inside the last one's margin, until few are left out."""
    rng, signs = np.random.default_rng(0), np.where(labels, 1, -1)
    order, linear = rng.permutation(len(labels)), start
    most = _MOST_ENTRIES // max(np.count_nonzero(rows(order[:100])) // len(order[:100]), 1)
    used = np.full(len(labels), start is not None)
    for _ in range(passes):
        margins = signs * linear.outputs(rows, len(labels)) if linear else np.zeros(len(labels))
        if linear is not start and (~used & (margins < 0.95)).sum() <= 0.005 * used.sum():
            break
        working = used & (margins < 1.15)
        for side in (labels, ~labels):
            ranked = order[np.argsort(margins[order], kind="stable")]
            ranked = ranked[side[ranked] & ~working[ranked]]
            working[ranked[: max(min((margins[ranked] < 1.15).sum(), _NEW), 20)]] = True
        chosen = order[working[order]][:most]
        linear = _solve(rows, chosen, labels[chosen], cost)
        used[:] = False
        used[chosen] = True
    assert linear is not None
    return linear


def _solve(rows: Rows, chosen: np.ndarray, labels: np.ndarray, cost: float) -> Linear:
    values, columns, lengths, width = [], [], [np.zeros(1, int)], 0
    for batch in np.split(chosen, range(_BATCH, len(chosen), _BATCH)):
        x = rows(batch)
        present, width = x != 0, x.shape[1]
        places = np.flatnonzero(present).astype(np.int32)
        values.append(x.ravel()[places])
        columns.append(places % np.int32(width))
        lengths.append(np.count_nonzero(present, axis=1))
    starts = np.concatenate(lengths).cumsum().astype(np.int32)
    parts = np.concatenate(values, dtype=np.float64), np.concatenate(columns), starts
    # liblinear penalises the bias as a weight; a constant feature this large makes that slight.
    constant = 0.5 * np.sqrt(np.square(values[0], dtype=float).sum() / len(lengths[1])) + 1
    svm = LinearSVC(
        C=cost, loss="hinge", tol=0.1, max_iter=200, intercept_scaling=constant, random_state=0
    )
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)
        svm.fit(csr_array(parts, shape=(len(chosen), width)), labels)
    return Linear(svm.coef_[0], float(np.ravel(svm.intercept_)[0]))


def decompose(linear: Linear, count: int, centre: np.ndarray | None = None) -> Bases:
    """The paper's Algorithm 1, with each weight rounded before the next base sees the residual.

    The paper adds the SVM's bias once. Given a feature vector as `centre`, the biases also stand
    in for the bases still to come, so that every partial sum is right for that vector.
    """
    residual, signs, weights, owed = linear.weights * MARGIN, [], [], []
    for _ in range(count):
        signs.append(residual >= 0)
        weights.append(np.round(np.abs(residual).mean()))
        residual = residual - np.where(signs[-1], weights[-1], -weights[-1])
        owed.append(np.round(linear.bias * MARGIN + (0 if centre is None else residual @ centre)))
    return Bases(np.array(signs), np.array(weights, int), np.diff(owed, prepend=0).astype(int))
