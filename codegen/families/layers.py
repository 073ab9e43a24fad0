"""What the haar and lbp emitters share: the tables for firmware/scanner/band.h and layers.h."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from ...cascades.base import MAX_SIDE
from ...cascades.layers import PITCH_ONE, Layered, Tuning
from ...cascades.presets import Preset
from ..ranges import Proof, Range
from ..tables import Tables

_FIRST_WORDS = 13  # UC_LAYERS_WORDS
_LAYER_WORDS = 6


class Costs(NamedTuple):
    """Work, as `ucascade bench --profile` counts it."""

    window: int
    head_node: int
    node: int
    layer: int = 70  # of the tail


def fill_layers(
    tables: Tables,
    classifier: Layered,
    preset: Preset,
    *,
    planes: int,
    head: int,
    costs: Costs,
    own_words: Sequence[int],
    add_nodes: Callable[[range], tuple[int, int]],
    node_words: int,
) -> None:
    """Append all of the family's words. The first `head` layers, at least one, are the head.

    `add_nodes` stores a layer's nodes, and returns where their bytes and their numbers start. It
    adds `node_words` words for each.
    """
    layers, bins = classifier.layers_of(preset), classifier.leaves.shape[1]
    work = [
        len(nodes) * costs.head_node if index < head else len(nodes) * costs.node + costs.layer
        for index, (nodes, _) in enumerate(layers)
    ]
    pitches = len(tables.words) + _FIRST_WORDS + len(own_words)
    start = pitches + 3 * len(preset.scales) + layers[-1][0].stop * node_words
    tables.words.add([classifier.columns, classifier.rows, classifier.margin, planes])
    tables.words.add([costs.window + work[0], pitches])
    tables.words.add([start + _LAYER_WORDS * count for count in (0, head, len(layers))])
    tables.words.add([classifier.carry, bins, classifier.score_shift, Tuning.of(preset).vote])
    tables.words.add(own_words)
    for scale in preset.scales:
        x, y = classifier.pitches(scale)
        tables.words.add([x, y, 2**32 // (x * y)])
    tables.words.add(
        [
            (len(nodes), *add_nodes(nodes), 1 + nodes.start, work[index] if index else 0, floor)
            for index, (nodes, floor) in enumerate(layers)
        ]
    )


def group_work(classifier: Layered, preset: Preset) -> int:
    return 800


def prove_layers(proof: Proof, classifier: Layered, preset: Preset) -> Range:
    """Returns the range of a rectangle's sum, which the wrapping of an integral image spares."""
    grey = Range(0, 255)
    proof.fits("a position in 256ths of a pixel", Range(0, MAX_SIDE + 1) * PITCH_ONE)
    for x, y in {classifier.pitches(scale) for scale in preset.scales}:
        total = proof.fits("the pixels under a cell", grey * x * y, "uint32_t")
        mean = proof.fits("a cell's scaled mean", (total >> 8) * (2**32 // (x * y)), "uint32_t")
        proof.fits("a cell", (mean + 2**23) >> 24, "uint8_t")
    proof.fits(
        "the ring's bytes", Range(0, MAX_SIDE + classifier.columns) * (classifier.rows + 1) * 12
    )
    sums = proof.fits("a running sum", Range(-1, 1) * classifier.largest_sum())
    proof.fits("a sum above its floor", sums - Range.of(classifier.floors))
    return proof.fits("a rectangle's sum", grey * classifier.columns * classifier.rows)
