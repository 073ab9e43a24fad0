"""The haar family as tables for firmware/scanner/haar.h, and its first layers as straight code."""

import math
from collections import Counter

import numpy as np

from ...cascades.haar import Haar
from ...cascades.presets import Preset
from ..ranges import Proof, Range
from ..tables import Tables
from .layers import Costs, fill_layers, group_work, prove_layers

__all__ = ["BORDER", "fill", "group_work", "prove", "specialise"]

BORDER = 0

_HEAD_TESTS = 96  # the most thresholds in a head of several layers
_WRITTEN_TESTS = 256  # the most in a head that is written out
_TILTED, _SKIPS = 4, 8
_COARSE = Costs(window=45, head_node=32, node=85)
_PRECISE = Costs(window=330, head_node=45, node=110)


def fill(tables: Tables, classifier: Haar, preset: Preset) -> None:
    precise = classifier.precise
    numbers = np.hstack([classifier.thresholds, classifier.leaves])
    if not precise:
        tables.halves.add([math.isqrt(n << 8) for n in range((_square(classifier).high >> 22) + 1)])

    def add_nodes(nodes: range) -> tuple[int, int]:
        start = tables.bytes.add(_node_bytes(classifier, nodes))
        return start, (tables.words if precise else tables.halves).add(numbers[nodes])

    fill_layers(
        tables,
        classifier,
        preset,
        planes=2 + bool(classifier.tilted.any()),
        head=len(_head(classifier, preset)),
        costs=_PRECISE if precise else _COARSE,
        own_words=[_shift(classifier), classifier.root_bits, classifier.area, _dull(classifier)],
        add_nodes=add_nodes,
        node_words=numbers.shape[1] * precise,
    )


def _shift(classifier: Haar) -> int:
    return classifier.threshold_bits + classifier.root_bits


def _dull(classifier: Haar) -> int:
    return (classifier.contrast * classifier.area << 32 + classifier.root_bits) >> 32


def _square(classifier: Haar) -> Range:
    """The norm's square, which is greatest when half of the cells are black and half white."""
    return Range(0, (classifier.area * 255) ** 2 // 4)


def _node_bytes(classifier: Haar, nodes: range) -> np.ndarray:
    x, y, w, h, weight = np.moveaxis(classifier.rectangles[nodes].astype(np.int64), -1, 0)
    unit = 1 if classifier.precise else 4
    sides = np.stack([weight & 255, *(unit * side for side in (x, x + w, y, y + h))], axis=-1)
    sides, keep = sides.reshape(len(nodes), 15), (weight != 0).repeat(5, axis=1)
    if not classifier.precise:
        keep[:, :11] = True
        return sides[keep]
    skips = classifier.skips[nodes]
    branches = skips.any(axis=1)
    flags = (weight != 0).sum(axis=1) + _TILTED * classifier.tilted[nodes] + _SKIPS * branches
    keep = np.c_[np.ones(len(nodes), bool), keep, branches[:, None].repeat(skips.shape[1], axis=1)]
    return np.c_[flags, sides, skips][keep]


def _head(classifier: Haar, preset: Preset) -> list[tuple[range, int]]:
    layers, tests = classifier.layers_of(preset), classifier.thresholds.shape[1]
    return [layer for layer in layers if layer[0].stop * tests <= _HEAD_TESTS] or layers[:1]


def prove(proof: Proof, classifier: Haar, preset: Preset) -> None:
    total = prove_layers(proof, classifier, preset)
    squares = proof.fits("a window's sum of squares", total * 255)
    value = proof.fits("a feature's value", Range(-1, 1) * classifier.largest_value())
    threshold, square = Range.of(classifier.thresholds), _square(classifier)
    norm = Range(0, math.isqrt(square.high << 64) >> 32 - classifier.root_bits)
    if not classifier.precise:
        proof.fits("a norm's square", square, "uint32_t")
        proof.fits("a test's difference", threshold * norm - value * 2 ** _shift(classifier) - 1)
        return
    part, limb = Range(0, 2047), Range(0, 4095)
    products = (part | squares >> 22) * classifier.area - part * (total >> 11) * 2
    proof.fits("a part of a norm's square", products * 2)
    proof.fits("what is left of a root", norm * 8 + 3, "uint32_t")
    middle = (threshold >> 12) * limb + limb * (norm >> 12) + Range(-1, 4095)
    proof.fits("the middle of threshold times norm", middle)
    proof.fits("the top of threshold times norm", (threshold >> 12) * (norm >> 12) + (middle >> 12))


def specialise(classifier: Haar, preset: Preset, function: str) -> str | None:
    """Most windows end in the head, where a corner of a rectangle then costs one load."""
    head = _head(classifier, preset)
    if head[-1][0].stop * classifier.thresholds.shape[1] > _WRITTEN_TESTS:
        return None
    if classifier.precise:
        kind, norm, costs = "precise", "uc_haar_precise_norm(at, &band)", _PRECISE
    else:
        size = f"{classifier.columns}, {classifier.rows}"
        kind, norm, costs = "coarse", f"uc_haar_coarse_norm(at, &band, roots, {size})", _COARSE
    body: list[str] = []
    for nodes, floor in head:
        if nodes.start:
            body += [f"scan->work += {len(nodes) * costs.head_node};"]
            body += [] if classifier.carry else ["sum = 0;"]
        targets = {
            node + 1 + skip for node in nodes for skip in classifier.skips[node].tolist() if skip
        }
        for node in nodes:
            body += [f"value = {_value(classifier, node)};"]
            body += _search(classifier, node, 0, classifier.leaves.shape[1])
            body += [f"node_{node + 1}:"] if node + 1 in targets else []
        body += [f"if (sum < {floor}) continue;"]
    layers_text = "\n".join(" " * 12 + line for line in body)
    return f"""\
UC_OUTLINE void {function}(uc_scan *scan, int32_t index, const uc_region *region)
{{
    const int16_t *roots = scan->model->halves;
    int32_t x, last, stride;
    uc_band band;
    (void)roots;
    uc_band_open(&band, scan, index, region);
    while (uc_band_next(&band)) {{
        const int32_t *lines = band.lines;
        UC_EACH_WINDOW(band, x, last, stride) {{
            const uint32_t *at = band.ring + (x >> 2);
            int32_t norm = {norm}, sum = 0, value;
            UC_TRACE_BAND(band, at);
            UC_TRACE(scan, 0, norm, 0);
            (void)lines;
            if (norm <= {_dull(classifier)}) continue;
{layers_text}
            uc_haar_tail(at, &band, norm, sum, uc_haar_{kind}_layer);
        }}
    }}
}}
"""


def _value(classifier: Haar, node: int) -> str:
    """A feature as a sum of its corners, where those that rectangles share are read once."""
    corners: Counter[tuple[int, int]] = Counter()
    tilted = bool(classifier.tilted[node])
    for x, y, w, h, weight in classifier.rectangles[node].tolist():
        down, across = ((h, -h), (w, w)) if tilted else ((h, 0), (0, w))
        for i, j in ((0, 0), (0, 1), (1, 0), (1, 1)):
            row, column = y + i * down[0] + j * across[0], x + i * down[1] + j * across[1]
            corners[row, column] += weight * (-1) ** (i + j)
    plane = "at + 2 * band.span" if tilted else "at"
    terms = []
    for size in sorted({abs(weight) for weight in corners.values()} - {0}):
        reads = "".join(
            f" {'+' if weight > 0 else '-'} uc_band_line({plane}, lines, {4 * row})[{column}]"
            for (row, column), weight in sorted(corners.items())
            if abs(weight) == size
        )
        terms.append(f"{size}u * (0u{reads})")
    scale = "" if classifier.precise else f" * {2 ** _shift(classifier)}"
    return f"(int32_t)({' + '.join(terms) or 0}){scale}"


def _search(classifier: Haar, node: int, first: int, count: int) -> list[str]:
    """The binary search among `count` of a node's bins, and what each of them does."""
    if count == 1:
        leaf, skip = classifier.leaves[node, first], classifier.skips[node, first]
        jump = f" goto node_{node + 1 + skip};" if skip else ""
        return [f"sum += {leaf}; UC_TRACE(scan, {node + 1}, {leaf}, sum);{jump}"]
    half = count // 2
    threshold = classifier.thresholds[node, first + half - 1]
    test = f"value >= {threshold} * norm"
    if classifier.precise:
        test = f"uc_haar_reaches(value, {threshold}, norm, {_shift(classifier)})"
    above, below = (
        ["    " + line for line in _search(classifier, node, start, half)]
        for start in (first + half, first)
    )
    return [f"if ({test}) {{", *above, "} else {", *below, "}"]
