"""Growing one tree: a search for the pixel pair and range that best split each node's samples."""

import numba
import numpy as np

TESTS = np.array(
    [(low, 255) for low in (1, 1, 3, 5, 8, 12, 18, 26, 38, 56)]
    + [(-reach, 2 * reach) for reach in (2, 4, 7, 11, 17, 26, 40)]
)
"""The low and span that a node may have: a above b by so much, or a near b."""

_CHUNK = 2048  # samples whose targets, each within +-15, add up in 16 bits
_CLIMBS = 6  # of the best random candidates are improved step by step


@numba.njit(cache=True, nogil=True)
def _gain(a: np.ndarray, b: np.ndarray, test: np.ndarray, targets: np.ndarray, totals: np.ndarray,
          inside: np.ndarray) -> float:  # fmt: skip
    """How much the test lowers the squared error. Every loop here compiles to 16-bit SIMD."""
    low, span, count = np.int16(test[0]), np.uint16(test[1]), len(a)
    within = np.int16(0)
    for at in range(count):
        inside[at] = np.int16(np.uint16(np.int16(a[at]) - np.int16(b[at]) - low) <= span)
        within = np.int16(within + inside[at])
    if within == 0 or within == count:
        return 0.0
    gain = 0.0
    for output in range(len(targets)):
        total = 0
        for start in range(0, count, _CHUNK):
            values, mask = targets[output, start : start + _CHUNK], inside[start : start + _CHUNK]
            part = np.int16(0)
            for at in range(len(values)):
                part = np.int16(part + values[at] * mask[at])
            total += part
        gain += (total - totals[output] * within / count) ** 2
    return gain * count / within / (count - within)


@numba.njit(cache=True, nogil=True)
def _by_point(samples: np.ndarray, rows: np.ndarray) -> np.ndarray:
    columns = np.empty((samples.shape[1], len(rows)), np.uint8)
    block = np.empty((64, samples.shape[1]), np.uint8)
    for start in range(0, len(rows), 64):
        count = min(64, len(rows) - start)
        for at in range(count):
            source, target = samples[rows[start + at]], block[at]
            for point in range(len(source)):
                target[point] = source[point]
        for point in range(samples.shape[1]):
            target = columns[point, start : start + count]
            for at in range(count):
                target[at] = block[at, point]
    return columns


@numba.njit(cache=True, nogil=True)
def best_split(
    samples: np.ndarray,
    rows: np.ndarray,
    targets: np.ndarray,
    candidates: np.ndarray,
    neighbours: np.ndarray,
    tests: np.ndarray,
) -> np.ndarray:
    """The best (point a, point b, test) found for `samples[rows]`, of which there are under 32768.

    `targets` is int16 (outputs, rows). `neighbours` has a row of nearby points for each point.
    """
    columns, inside = _by_point(samples, rows), np.empty(len(rows), np.int16)
    totals = np.array([row.sum() for row in targets], np.float64)
    gains = np.empty(len(candidates))
    for index, (a, b, test) in enumerate(candidates):
        gains[index] = _gain(columns[a], columns[b], tests[test], targets, totals, inside)
    best, best_gain = candidates[0].copy(), -1.0
    for _ in range(min(_CLIMBS, 1 + len(candidates) // 200)):
        index = gains.argmax()
        split, gain, start = candidates[index].copy(), gains[index], -1.0
        gains[index] = -1
        while gain > start:
            start = gain
            for field in range(3):
                trial, around = split.copy(), split[field]
                for option in range(len(tests) if field == 2 else neighbours.shape[1]):
                    trial[field] = option if field == 2 else neighbours[around, option]
                    a, b, test = trial
                    tried = _gain(columns[a], columns[b], tests[test], targets, totals, inside)
                    if tried > gain:
                        gain, split[field] = tried, trial[field]
        if gain > best_gain:
            best, best_gain = split, gain
    return best


@numba.njit(cache=True, nogil=True)
def descend(samples: np.ndarray, rows: np.ndarray, splits: np.ndarray, depth: int) -> np.ndarray:
    """Where each row is after `depth` nodes, counted from 0 at that depth.

    `splits` has a row for each node: point a, point b, low, span.
    """
    places = np.zeros(len(rows), np.int64)
    # A level at a time, so that the processor overlaps the rows' cache misses.
    for start in range(0, len(rows), 64):
        for _ in range(depth):
            for at in range(start, min(start + 64, len(rows))):
                node, row = places[at], rows[at]
                difference = np.int64(samples[row, splits[node, 0]]) - splits[node, 2]
                difference -= np.int64(samples[row, splits[node, 1]])
                places[at] = 2 * node + 1 + ((difference >= 0) & (difference <= splits[node, 3]))
    return places - (2**depth - 1)
