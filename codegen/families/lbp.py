"""The lbp family as tables for firmware/scanner/lbp.h."""

import numpy as np

from ...cascades.lbp import Lbp
from ...cascades.presets import Preset
from ..ranges import Proof
from ..tables import Tables
from .layers import Costs, fill_layers, group_work, prove_layers

__all__ = ["BORDER", "fill", "group_work", "prove", "specialise"]

BORDER = 0


def fill(tables: Tables, classifier: Lbp, preset: Preset) -> None:
    def add_nodes(nodes: range) -> tuple[int, int]:
        parts = (classifier.blocks, classifier.skips, classifier.sets)
        start = tables.bytes.add(np.hstack([part[nodes] for part in parts]))
        return start, tables.words.add(classifier.leaves[nodes])

    costs = Costs(window=90, head_node=140, node=140)
    fill_layers(
        tables, classifier, preset,
        planes=1, head=1, costs=costs, own_words=[], add_nodes=add_nodes, node_words=2,
    )  # fmt: skip


def prove(proof: Proof, classifier: Lbp, preset: Preset) -> None:
    block = prove_layers(proof, classifier, preset)
    proof.fits("a block less the centre", block - block)


def specialise(classifier: Lbp, preset: Preset, function: str) -> str | None:
    return None
