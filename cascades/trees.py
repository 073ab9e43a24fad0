"""The `trees` family: boosted trees on pixel differences, which steer the window as they go.

A window passes through stages. Each adds its trees' leaves to a running sum and drops the window
when the sum falls below a tree's floor; it may then move the window toward the object. Windows
that pass are grouped, and a judge (a small network on gradient histograms) scores and fits each
group.
"""

from typing import ClassVar

import numpy as np

from .base import MAX_SCORE, Array, Part, require, require_array, require_range
from .presets import FamilyTuning, Preset

MAX_LINES = 64
"""Rows (or columns) of the coarse and fine grids together."""

MAX_HEAD_NODES = 256
"""Tests in the first stage, whose pixel offsets the scanner keeps on its stack."""

PITCH_ONE = 4096
"""The pitch at which neighbouring points are one box apart."""

MOVE_ONE = 512
"""The move that shifts a box by its own size, or doubles it."""

MOVE_LIMIT = 192
"""The most that one stage or judge moves a box."""

CELL = 4
"""The side of a judge's cell, in samples."""

DIRECTIONS = 8
"""Gradient directions in a cell's histogram."""

BORDER = 3
"""How far the first stage may read past the edge of a level above 0, in its pixels."""

SIZE_STEPS = 8
"""Scales, after the first, that add to a larger box's score. Small windows far outnumber large
ones, so of two boxes that look alike, the smaller is the likelier to be a false alarm."""


class Grid(Part, frozen=True):
    """Evenly spaced points, centred on a box and scaled with it."""

    columns: int
    rows: int
    pitch_x: int  # in PITCH_ONE
    pitch_y: int

    def __post_init__(self) -> None:
        for count, pitch in ((self.columns, self.pitch_x), (self.rows, self.pitch_y)):
            require_range("a grid's size", count, 2, MAX_LINES)
            require_range("a grid's pitch", pitch, 1, 3 * PITCH_ONE // count)


class Forest(Part, frozen=True):
    """Complete binary trees of one depth.

    A node compares two pixels, a and b. Node n leads to node 2n + 2 if
    low <= a - b <= low + span, and to node 2n + 1 if not. Rows and columns count through the
    coarse grid and on into the fine one.
    """

    nodes: Array  # (trees, 2**depth - 1, 6): a's row and column, b's, low, span
    leaves: Array  # (trees, 2**depth, outputs)

    def __post_init__(self) -> None:
        require_array("leaves", self.leaves, (None, None, None), -128, 127)
        trees, leaves, _ = self.leaves.shape
        require_range("the number of trees in a stage", trees, 0, 2048)
        require(leaves in (2, 4, 8, 16, 32, 64), f"a tree has {leaves} leaves")
        require_array("nodes", self.nodes, (trees, leaves - 1, 6), -128, 255)
        require_array("points", self.nodes[..., :4], (None, None, 4), 0, MAX_LINES - 1)
        require_array("low", self.nodes[..., 4], (None, None), -128, 127)
        require_array("span", self.nodes[..., 5], (None, None), 0, 255)

    def __len__(self) -> int:
        return len(self.leaves)

    @property
    def depth(self) -> int:
        return self.leaves.shape[1].bit_length() - 1

    @classmethod
    def empty(cls, outputs: int) -> "Forest":
        return cls(nodes=np.zeros((0, 1, 6), np.int16), leaves=np.zeros((0, 2, outputs), np.int8))


class Stage(Part, frozen=True):
    """Trees that score a window, then trees that move it."""

    scores: Forest  # one output
    floors: Array  # (trees,): the window is dropped if the running sum is below this
    moves: Forest  # four outputs, in MOVE_ONE: centre x, centre y, width, height
    fine: bool  # whether its trees may read the fine grid

    def __post_init__(self) -> None:
        require(self.scores.leaves.shape[2] == 1, "a scoring tree has several outputs")
        require(self.moves.leaves.shape[2] == 4, "a moving tree does not have four outputs")
        require_array("floors", self.floors, (len(self.scores),), -20000, 20000)

    def cut(self, length: int, raised: int = 0) -> "Stage":
        """With at most this many scoring trees, and its floors raised."""
        scores = Forest(nodes=self.scores.nodes[:length], leaves=self.scores.leaves[:length])
        floors = (self.floors[:length].astype(np.int64) + raised).clip(-20000, 20000)
        return Stage(scores=scores, floors=floors, moves=self.moves, fine=self.fine)


class Judge(Part, frozen=True):
    """A network with one hidden layer, on histograms of gradient direction in a grid of cells.

    Its outputs are a score, and a move as a stage makes one.
    """

    grid: Grid  # CELL samples to a cell, and one more all round
    span: int  # it reads the highest level on which a box's width + height is at least this
    hidden_weights: Array  # (hidden, cells * DIRECTIONS)
    hidden_biases: Array  # (hidden,)
    hidden_shift: int
    output_weights: Array  # (5, hidden)
    output_biases: Array  # (5,)
    output_shift: int

    def __post_init__(self) -> None:
        for samples in (self.grid.columns, self.grid.rows):
            require(samples > CELL and samples % CELL == 2, "a judge's grid is not whole cells")
        require_range("a judge's span", self.span, 2, 1024)
        inputs = self.cells * DIRECTIONS
        require_array("hidden weights", self.hidden_weights, (None, inputs), -128, 127)
        hidden = len(self.hidden_weights)
        require(hidden in range(4, 129, 4), f"a judge has {hidden} hidden units")
        require_array("hidden biases", self.hidden_biases, (hidden,), -(1 << 26), 1 << 26)
        require_array("output weights", self.output_weights, (5, hidden), -4095, 4095)
        require_array("output biases", self.output_biases, (5,), -(1 << 26), 1 << 26)
        require_range("the hidden shift", self.hidden_shift, 0, 24)
        require_range("the output shift", self.output_shift, 8, 24)

    @property
    def cells(self) -> int:
        return (self.grid.columns // CELL) * (self.grid.rows // CELL)


class Tuning(FamilyTuning, frozen=True):
    """What a preset's `tuning` holds for this family."""

    head: int = 0  # added to the floors of the first stage
    tail: int = 0  # added to the floors of the other stages
    length: int = 2048  # the most scoring trees that the last stage uses
    sure: int = MAX_SCORE + 1  # windows on a group whose hits' scores add up to this are skipped
    trust: int = MAX_SCORE + 1  # a group whose best hit scores this much is not judged ...
    trusted_score: int = 0  # ... and gets this in place of the judge's score
    judge: int = -1  # which judge; -1 for none
    second: int = -1  # a judge that looks at the box as the first has moved it, and counts triple,
    doubt_from: int = 0  # if the score so far is from this
    doubt_to: int = MAX_SCORE + 1  # up to, but not at, this
    best_gain: int = 0  # a group's score is the judge's, plus (best_gain * its best hit's score
    total_gain: int = 0  # + total_gain * the sum of its hits' scores) / 256, plus
    size_gain: int = 0  # this for each of SIZE_STEPS scales that its box is as large as, plus
    bias: int = 0

    def __post_init__(self) -> None:
        for name in ("head", "tail", "bias", "trusted_score"):
            require_range(name, getattr(self, name), -10000, 10000)
        require_range("length", self.length, 1, 2048)
        for name in ("sure", "trust", "doubt_from", "doubt_to"):
            require_range(name, getattr(self, name), 0, MAX_SCORE + 1)
        require(self.judge >= 0 or self.second < 0, "there is a second judge, but no first")
        for name in ("best_gain", "total_gain", "size_gain"):
            require_range(name, getattr(self, name), 0, 1024)

    @property
    def judges(self) -> list[int]:
        """Those that it uses."""
        return sorted({self.judge, self.second} - {-1})


class Trees(Part, frozen=True, tag="trees", tag_field="family"):
    """The classifier. The coarse grid reads a scale's level, and the fine grid the one below."""

    family: ClassVar[str] = "trees"

    coarse: Grid
    fine: Grid
    stages: tuple[Stage, ...]
    judges: tuple[Judge, ...] = ()

    def __post_init__(self) -> None:
        require_range("the number of stages", len(self.stages), 1, 16)
        require_range("the number of judges", len(self.judges), 0, 4)
        rows, columns = self.coarse.rows + self.fine.rows, self.coarse.columns + self.fine.columns
        require_range("the grids' lines", max(rows, columns), 4, MAX_LINES)
        head = self.stages[0]
        require(not head.fine and not len(head.moves), "the first stage is fine, or moves")
        require_range("the first stage's nodes", head.scores.nodes.size // 6, 0, MAX_HEAD_NODES)
        for stage in self.stages:
            self._check_points(stage.scores, stage.fine)
            self._check_points(stage.moves, stage.fine)

    def _check_points(self, forest: Forest, fine: bool) -> None:
        row, column = forest.nodes[..., 0:4:2].astype(int), forest.nodes[..., 1:4:2].astype(int)
        row, column = row - self.coarse.rows, column - self.coarse.columns
        on_coarse = (row < 0) & (column < 0)
        on_fine = (row >= 0) & (row < self.fine.rows) & (column >= 0) & (column < self.fine.columns)
        require((on_coarse | (on_fine & fine)).all(), "a tree reads a point that is on no grid")

    def check(self, preset: Preset) -> None:
        """Refuse a preset that this classifier cannot be scanned with."""
        for index in Tuning.of(preset).judges:
            require_range("a preset's judge", index, 0, len(self.judges) - 1)
        for scale in preset.scales:
            require(scale.side >> scale.level <= 256, "a scale reads too low a level")

    def stages_of(self, preset: Preset) -> list[Stage]:
        """The stages as this preset runs them: with its floors, and cut to its length."""
        tuning, last = Tuning.of(preset), len(self.stages) - 1
        return [
            stage.cut(
                tuning.length if index == last else len(stage.scores),
                tuning.tail if index else tuning.head,
            )
            for index, stage in enumerate(self.stages)
        ]
