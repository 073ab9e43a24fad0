"""The `lbp` family: layers of local binary patterns on blocks of cells, as OpenCV has them.

A node sums 3x3 blocks. Its pattern has a bit for each outer block that is at least the centre:
128 for the top left one, and on clockwise down to 1. Patterns in its set go to bin 0, the rest to
bin 1.
"""

from typing import ClassVar

import numpy as np

from .base import Array, require, require_array
from .layers import MAX_CELLS, Layered


class Lbp(Layered, frozen=True, tag="lbp", tag_field="family", kw_only=True):
    """The classifier."""

    family: ClassVar[str] = "lbp"

    blocks: Array  # (nodes, 4): x, y, w, h of the top left block
    sets: Array  # (nodes, 32): bit p % 8 of byte p // 8 says whether the pattern p is in the set

    def __post_init__(self) -> None:
        super().__post_init__()
        nodes, bins = self.leaves.shape
        require(bins == 2, f"a node has {bins} bins")
        require_array("sets", self.sets, (nodes, 32), 0, 255)
        require_array("blocks", self.blocks, (nodes, 4), 0, MAX_CELLS)
        x, y, w, h = self.blocks.astype(np.int64).T
        inside = (x + 3 * w <= self.columns) & (y + 3 * h <= self.rows)
        require(inside.all(), "a block lies outside the window")
