"""The trees family as tables for firmware/scanner/trees.h, and its first stage as nested ifs."""

import math

import numpy as np

from ...cascades import trees
from ...cascades.base import MAX_SCORE, MAX_SIDE
from ...cascades.presets import Preset
from ...cascades.trees import Forest, Grid, Judge, Stage, Trees, Tuning
from ..ranges import Proof, Range
from ..tables import Tables

BORDER = trees.BORDER
ONE_REGION = False

_MAX_HIDDEN = 2047
_ROOTS = [math.isqrt(share * 64) for share in range(256)]
_STAGE_WORDS = 8
_JUDGE_WORDS = 15  # before its hidden biases
_REACH = 32  # the words that a Thumb load reaches from a pointer
_NODE_UNITS = (4, 2, 4, 2, 1, 1)  # see uc_point


def fill(tables: Tables, classifier: Trees, preset: Preset) -> None:
    tuning, stages = Tuning.of(preset), classifier.stages_of(preset)
    tables.words.add(_grid(classifier.coarse) + _grid(classifier.fine))
    tables.words.add([tuning.sure, tuning.trust, tuning.trusted_score, _last_floor(stages)])
    tables.words.add([tuning.best_gain, tuning.total_gain, tuning.size_gain])
    tables.words.add([tuning.bias, len(stages)])
    # A judge that looks twice is stored once.
    starts, at = {-1: 0}, len(tables.words) + 5 + _STAGE_WORDS * len(stages)
    for index in tuning.judges:
        starts[index] = at
        at += _JUDGE_WORDS + len(classifier.judges[index].hidden_biases)
    second_work = _judge_work(classifier, tuning.second)
    tables.words.add([starts[tuning.judge], starts[tuning.second], second_work])
    tables.words.add([tuning.doubt_from, tuning.doubt_to])
    step = 0
    for index, stage in enumerate(stages):
        scores, moves = stage.scores, stage.moves
        start = tables.bytes.add(_depth_first(scores) if index else _by_level(scores))
        tables.bytes.add(_depth_first(moves))
        tables.words.add([len(scores), scores.depth, len(moves), moves.depth, stage.fine, start])
        tables.words.add([tables.halves.add(stage.floors), step])
        step += len(scores) + len(moves)
    for index in tuning.judges:
        _fill_judge(tables, classifier.judges[index])


def _grid(grid: Grid) -> list[int]:
    return [grid.columns, grid.rows, grid.pitch_x, grid.pitch_y]


def _stored(forest: Forest) -> np.ndarray:
    """Nodes that test 0 <= a - b + lift <= span. A Cortex-M0+ loads an unsigned byte more quickly
    than a signed one, so where the lift would be negative, a and b change places."""
    nodes = forest.nodes * np.array(_NODE_UNITS)
    low, span = nodes[..., 4:5], nodes[..., 5:]
    high = np.minimum(low + span, 255)
    as_given = np.concatenate([nodes[..., :4], -low, span], axis=-1)
    swapped = np.concatenate([nodes[..., [2, 3, 0, 1]], high, high - low], axis=-1)
    return np.where(low > 0, swapped, as_given)


def _by_level(forest: Forest) -> np.ndarray:
    nodes = _stored(forest).reshape(len(forest), forest.nodes.shape[1] * 6)
    return np.hstack([nodes, forest.leaves[..., 0]]) & 255


def _depth_first(forest: Forest) -> np.ndarray:
    nodes, count = _stored(forest), forest.nodes.shape[1]

    def subtree(node: int) -> list[np.ndarray]:
        if node >= count:
            return [forest.leaves[:, node - count]]
        return [nodes[:, node], *subtree(2 * node + 1), *subtree(2 * node + 2)]

    return np.hstack(subtree(0)) & 255


def _last_floor(stages: list[Stage]) -> int:
    return next((int(stage.floors[-1]) for stage in reversed(stages) if len(stage.floors)), 0)


def _fill_judge(tables: Tables, judge: Judge) -> None:
    hidden = len(judge.hidden_weights)
    tables.words.add([*_grid(judge.grid), judge.span, hidden])
    tables.words.add([judge.hidden_shift, judge.output_shift])
    tables.words.add([tables.bytes.add(_ROOTS), tables.halves.add(judge.output_weights.T)])
    tables.words.add(judge.output_biases)
    tables.words.add(judge.hidden_biases)
    by_fours = judge.hidden_weights.astype(np.int32).reshape(hidden // 4, 4, -1).transpose(0, 2, 1)
    tables.bytes.add(by_fours + 128)


def group_work(classifier: Trees, preset: Preset) -> int:
    return 400 + _judge_work(classifier, Tuning.of(preset).judge)


def _judge_work(classifier: Trees, index: int) -> int:
    if index < 0:
        return 0
    judge = classifier.judges[index]
    return 68 * judge.grid.columns * judge.grid.rows + int(3.5 * judge.hidden_weights.size)


def prove(proof: Proof, classifier: Trees, preset: Preset) -> None:
    tuning, stages = Tuning.of(preset), classifier.stages_of(preset)
    side, corner = Range(1, MAX_SIDE - 1), Range(-MAX_SIDE, MAX_SIDE)
    judges = [classifier.judges[index] for index in tuning.judges]
    for grid in (classifier.coarse, classifier.fine, *(judge.grid for judge in judges)):
        for count, pitch in ((grid.columns, grid.pitch_x), (grid.rows, grid.pitch_y)):
            reach = (proof.fits("a side times a pitch", side * pitch) >> 4) * (count + 1)
            proof.fits("a point's position", corner * 256 + side * 128 + reach - reach)
    proof.fits("a move in pixels", side * Range(-trees.MOVE_LIMIT, trees.MOVE_LIMIT) * 2 + 512)
    total = Range(0, 0)
    for stage in stages:
        for leaves in stage.scores.leaves:
            total = proof.fits("a running sum", total + Range.of(leaves))
        proof.fits("a stage's move", (Range.of(stage.moves.leaves) | 0) * len(stage.moves))
    proof.fits("a hit's score below the highest", Range.of(MAX_SCORE) - total + _last_floor(stages),
               "uint32_t")  # fmt: skip
    gains = proof.fits("weighted scores", Range(0, 65535) * (tuning.best_gain + tuning.total_gain))
    prior = (gains >> 8) + Range(0, trees.SIZE_STEPS) * tuning.size_gain + tuning.bias
    for judge in judges:
        verdicts = proof.fits("two verdicts", _prove_judge(proof, judge) * 4)
        proof.fits("a box's score", prior + (verdicts | tuning.trusted_score))


def _prove_judge(proof: Proof, judge: Judge) -> Range:
    sample = proof.fits("a blend of four pixels", Range(0, 255) * 16 * 16, "uint16_t") >> 6
    cell = proof.fits("a cell's histogram", sample * trees.CELL**2, "uint16_t")
    proof.fits("all cells' histograms", cell * judge.cells)
    feature = Range(0, _ROOTS[-1])
    stored = feature * Range(0, 255) * judge.hidden_weights.shape[1]
    proof.fits("a hidden unit's sum", stored - stored + Range.of(judge.hidden_biases))
    output = Range(0, 0)
    for weights, bias in zip(judge.output_weights, judge.output_biases, strict=True):
        ends = Range(int(weights.clip(max=0).sum()), int(weights.clip(min=0).sum()))
        output |= proof.fits("an output's sum", ends * _MAX_HIDDEN + int(bias))
    return output >> judge.output_shift


def specialise(classifier: Trees, preset: Preset, function: str) -> str | None:
    """Nearly all windows end in the first stage, where a node then costs about 7 instructions.

    `o` moves along the offsets, so that a Cortex-M0+ reaches each with one load.
    """
    head = classifier.stages_of(preset)[0]
    trees, nodes, _ = head.scores.nodes.shape
    if not trees:
        return None
    floors = [0, *head.floors.tolist()]
    body: list[str] = []
    first = 0  # the tree whose offsets `o` points at
    for index in range(trees):
        if index and index % 2 == 0:
            body.append(f"work += UC_PAIR_WORK({head.scores.depth}); UC_PIN(work);")
        if index > first and 2 * nodes * (index + 1 - first) > _REACH:
            body.append(f"o += {2 * nodes * (index - first)}; UC_PIN(o);")
            first = index
        body += _branch(head.scores, index, 0, first, *floors[index : index + 2])
    trees_text = "\n".join(" " * 8 + line for line in body)
    return f"""\
UC_OUTLINE UC_BRANCHY void {function}_row(uc_rows *given, const int32_t *first)
{{
    uc_rows *const UC_COLD rows = given;
    const int32_t *const UC_COLD offsets = first;
    uc_scan *const UC_COLD scan = rows->scan;
    const uint8_t *const UC_COLD row = rows->row;
    const UC_COLD int32_t last = rows->last, step = rows->step;
    uint32_t work = scan->work;
    int32_t x;
    for (x = rows->first; x <= last; x += step) {{
        const uint8_t *p = row + x;
        const int32_t *o = offsets;
        int32_t margin = 0;
        UC_TRACE_HEAD(*rows, x);
        UC_PIN(p); UC_PIN(o);
        (void)p; (void)o;
{trees_text}
        scan->work = work;
        uc_later_stages(rows, x, margin + {floors[-1]});
        work = scan->work;
    }}
    scan->work = work;
}}

UC_OUTLINE void {function}(uc_scan *scan, int32_t index, const uc_region *region)
{{
    int32_t offsets[{2 * trees * nodes}];
    uc_rows rows;
    uc_open_rows(&rows, scan, index, region, offsets);
    while (uc_next_row(&rows)) {function}_row(&rows, offsets);
}}
"""


def _branch(
    forest: Forest, tree: int, node: int, base: int, last_floor: int, floor: int
) -> list[str]:
    """One subtree. A test whose leaves are all equal is left out."""
    count = forest.nodes.shape[1]
    first = last = node
    while first < count:
        first, last = 2 * first + 1, 2 * last + 2
    leaves = forest.leaves[tree, first - count : last - count + 1, 0]
    if (leaves == leaves[0]).all():
        check = " if (margin < 0) continue;" if int(leaves[0]) + last_floor < floor else ""
        return [f"UC_LEAF({tree}, {leaves[0]}, {last_floor}, {floor}){check}"]
    low, span = (int(value) for value in forest.nodes[tree, node, 4:])
    a, b = (f"p[o[{2 * ((tree - base) * count + node) + which}]]" for which in (0, 1))
    if low > 0:  # see _stored
        a, b = b, a
    if low + span < 255:
        test = f"UC_WITHIN({a} - {b}, {-low}, {span})"
    else:
        test = {0: f"{a} >= {b}", 1: f"{a} > {b}"}.get(low, f"{a} - {b} >= {low}")
    inside, outside = (
        _branch(forest, tree, 2 * node + child, base, last_floor, floor) for child in (2, 1)
    )
    indent = ["    " + line for line in inside], ["    " + line for line in outside]
    return [f"if ({test}) {{", *indent[0], "} else {", *indent[1], "}"]
