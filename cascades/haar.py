"""The `haar` family: layers of rectangle features on a variance-normalised window.

A node's value is a weighted sum of up to three rectangles of cells. A window's norm is
sqrt(A * sum of squares - sum**2) over its A cells that are not on its edge, which is A times their
standard deviation, rounded down to `root_bits` binary places. The node's bin is the number of its
thresholds for which value >= threshold / 2**threshold_bits * norm.

Trained models are coarse, so that a test is one 32-bit product. Imported ones are precise, so that
they decide as OpenCV's floating point does.
"""

from typing import ClassVar

import numpy as np

from .base import Array, require, require_array, require_range
from .layers import MAX_CELLS, MAX_SUM, Layered

COARSE_THRESHOLD_BITS = 15
COARSE_ROOT_BITS = -7
COARSE_MAX_CELLS = 63
COARSE_MAX_AREA = 514
"""With more cells inside the edge, the norm's square could pass 32 bits."""

PRECISE_THRESHOLD_BITS = range(24, 31)
NORM_BITS = 23
"""A precise norm has this many, so that its product with a threshold is exact in a float64."""


class Haar(Layered, frozen=True, tag="haar", tag_field="family", kw_only=True):
    """The classifier.

    A tilted rectangle has its top corner at x, y, and runs w cells down to the right and h down to
    the left. Only precise models have tilted rectangles or skips.
    """

    family: ClassVar[str] = "haar"

    rectangles: Array  # (nodes, 3, 5): x, y, w, h, weight; an unused one is all zeros
    tilted: Array  # (nodes,): 0 or 1
    thresholds: Array  # (nodes, bins - 1), rising
    threshold_bits: int = COARSE_THRESHOLD_BITS
    contrast: int = 0  # a window is dropped unless its standard deviation is above this

    def __post_init__(self) -> None:
        super().__post_init__()
        nodes, bins = self.leaves.shape
        require_range("contrast", self.contrast, 0, 127)
        require_array("tilted", self.tilted, (nodes,), 0, 1)
        require_array("thresholds", self.thresholds, (nodes, bins - 1), -MAX_SUM, MAX_SUM)
        require((self.thresholds[:, 1:] >= self.thresholds[:, :-1]).all(), "thresholds fall")
        self._check_rectangles()
        if self.precise:
            bits = self.threshold_bits
            require(bits in PRECISE_THRESHOLD_BITS, f"thresholds have {bits} binary places")
            return
        require(not self.tilted.any() and not self.skips.any(), "a coarse model tilts or skips")
        require_range("a side of the window", max(self.columns, self.rows), 3, COARSE_MAX_CELLS)
        require_range("the window's inner area", self.area, 1, COARSE_MAX_AREA)
        require_range("a feature's largest value", self.largest_value(), 0, 1 << 22)
        for name in ("thresholds", "leaves"):
            require_array(name, getattr(self, name), (None, None), -32768, 32767)

    def _check_rectangles(self) -> None:
        require_array("rectangles", self.rectangles, (len(self.leaves), 3, 5), -127, MAX_CELLS)
        require_array("rectangles", self.rectangles[..., :4], (None, 3, 4), 0, MAX_CELLS)
        require_array("weights", self.rectangles[..., 4], (None, 3), -127, 127)
        x, y, w, h, _ = np.moveaxis(self.rectangles.astype(np.int64), -1, 0)
        tilted = self.tilted[:, None].astype(np.int64)
        inside = (x >= tilted * h) & (x + w <= self.columns) & (y + h + tilted * w <= self.rows)
        require(inside.all(), "a rectangle lies outside the window")

    @property
    def precise(self) -> bool:
        return self.threshold_bits != COARSE_THRESHOLD_BITS

    @property
    def area(self) -> int:
        """The cells that the norm is taken over."""
        return (self.columns - 2) * (self.rows - 2)

    @property
    def root_bits(self) -> int:
        if not self.precise:
            return COARSE_ROOT_BITS
        return NORM_BITS - (self.area * 255 // 2).bit_length()

    def largest_value(self) -> int:
        """No node's value is further from 0 than this."""
        _, _, w, h, weight = np.moveaxis(self.rectangles.astype(np.int64), -1, 0)
        return 255 * int(((w * h * np.abs(weight)).sum(axis=1) * (1 + self.tilted)).max())
