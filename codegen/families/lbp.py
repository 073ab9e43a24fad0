"""The lbp family as tables for firmware/scanner/lbp.h."""

import numpy as np

from ...cascades.lbp import Lbp
from ...cascades.presets import Preset
from ..ranges import Proof
from ..tables import Tables
from .layers import Costs, fill_layers, group_work, prove_layers, write_choice, write_sweep

__all__ = ["BORDER", "fill", "group_work", "prove", "specialise"]

BORDER = 0
ONE_REGION = True  # each region needs integral rows of its own

_COSTS = Costs(window=20, head_node=108, node=150)


def fill(tables: Tables, classifier: Lbp, preset: Preset) -> None:
    def add_nodes(nodes: range) -> tuple[int, int]:
        parts = (classifier.blocks, classifier.skips, classifier.sets)
        start = tables.bytes.add(np.hstack([part[nodes] for part in parts]))
        return start, tables.words.add(classifier.leaves[nodes])

    fill_layers(
        tables, classifier, preset,
        planes=1, costs=_COSTS, own_words=[], add_nodes=add_nodes, node_words=2,
    )  # fmt: skip


def prove(proof: Proof, classifier: Lbp, preset: Preset) -> None:
    block = prove_layers(proof, classifier, preset)
    proof.fits("a block less the centre", block - block)


def specialise(classifier: Lbp, preset: Preset, function: str) -> str | None:
    def node_lines(node: int) -> list[str]:
        x, y, w, h = classifier.blocks[node].tolist()
        pattern = f"uc_lbp_pattern(at + {x}, lines, {y}, {w}, {h})"
        choice = write_choice(classifier, node, lambda _: "value")
        return [f"value = uc_lbp_bin(nodes + {node} * UC_LBP_BYTES, {pattern});", *choice]

    opening = ["const uint8_t *nodes = scan->model->bytes;", "const int32_t norm = 0;"]
    opening += ["UC_TRACE_BAND(band, at);"]
    return write_sweep(classifier, preset, function, _COSTS, opening, node_lines, "uc_lbp_layer")
