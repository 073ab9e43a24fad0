"""The trees family's judge: a small network on histograms of gradient direction."""

import numpy as np

from ...cascades.trees import CELL, Judge
from .frame import Frame
from .groups import Rectangle
from .window import positions

FIRST_STEP = 100_000
_KINDS = ("feature", "hidden unit", "output")  # each has FIRST_STEP steps of the trace

# Unit steps toward the right, then round by 45 degrees toward down.
_X = np.array([1, 1, 0, -1, -1, -1, 0, 1])
_Y = np.array([0, 1, 1, 1, 0, -1, -1, -1])


def outputs(judge: Judge, frame: Frame, box: Rectangle) -> np.ndarray:
    """The score, and a move."""
    features = _features(_patch(judge, frame, box))
    sums = judge.hidden_weights @ features + judge.hidden_biases
    hidden = np.floor(sums / 2**judge.hidden_shift).clip(0, 2047)
    totals = judge.output_weights @ hidden + judge.output_biases
    result = np.floor(totals / 2**judge.output_shift)
    layers = ((features, features.cumsum()), (hidden, sums), (result, totals))
    for kind, (values, running) in enumerate(layers, start=1):
        frame.trace.step(0, kind * FIRST_STEP + np.arange(len(values)), values, running)
    return result


def step_name(step: int) -> str:
    kind, index = divmod(step, FIRST_STEP)
    return f"the judge's {_KINDS[min(kind, len(_KINDS)) - 1]} {index}"


def _patch(judge: Judge, frame: Frame, box: Rectangle) -> np.ndarray:
    """Bilinear samples at sixteenths of a pixel, in whole quarters of a grey level."""
    level = int(np.clip(np.log2((box[2] + box[3]) / judge.span), 0, len(frame.levels) - 1))
    pixels, grid = frame.levels[level], judge.grid
    axes = []
    for axis, count, pitch in ((0, grid.columns, grid.pitch_x), (1, grid.rows, grid.pitch_y)):
        length = pixels.shape[1 - axis]
        at = positions(box[axis], box[2 + axis], count, pitch) / 2**level
        at = (np.floor(at * 16) / 16 - 0.5).clip(0, length - 1)
        before = np.minimum(np.floor(at), length - 2)
        axes.append((before.astype(int), at - before))
    (x, across), (y, down) = axes
    upper, lower = (
        pixels[np.ix_(row, x)] * (1 - across) + pixels[np.ix_(row, x + 1)] * across
        for row in (y, y + 1)
    )
    return np.floor(4 * (upper * (1 - down[:, None]) + lower * down[:, None]))


def _features(patch: np.ndarray) -> np.ndarray:
    gx = (patch[1:-1, 2:] - patch[1:-1, :-2])[..., None]
    gy = (patch[2:, 1:-1] - patch[:-2, 1:-1])[..., None]
    # The gradient as a sum of the two nearest unit steps, with weights that are not negative.
    along_axis = gx * _X + gy * _Y - np.abs(gx * _Y + gy * _X)
    votes = np.where(_X * _Y, np.minimum(gx * _X, gy * _Y), along_axis).clip(min=0)
    rows, columns = votes.shape[0] // CELL, votes.shape[1] // CELL
    bins = votes.reshape(rows, CELL, columns, CELL, -1).sum(axis=(1, 3))
    sums = bins.sum(axis=2, keepdims=True)
    inverse = np.floor(2**19 / (sums + np.floor(sums.mean()) + 64))
    return np.floor(8 * np.sqrt(np.floor(bins * inverse / 2**11))).ravel()
