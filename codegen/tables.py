"""A model and a preset as the three integer tables that the C scanner reads."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ..cascades.base import MAX_SCORE, MAX_SIDE
from ..cascades.model import Model
from .families import family_of
from .ranges import Proof, Range

_MAX_HITS = 255


class Table:
    """A growing array of one C type."""

    def __init__(self, dtype: type[np.integer]) -> None:
        self._dtype = dtype
        self._parts: list[np.ndarray] = []
        self._length = 0

    def __len__(self) -> int:
        return self._length

    def add(self, values: ArrayLike) -> int:
        """Append the values, which must fit the type, and return the index of the first."""
        wide = np.asarray(values, np.int64).ravel()
        self._parts.append(wide.astype(self._dtype))
        if not np.array_equal(self._parts[-1], wide):
            raise OverflowError(f"{wide.min()} to {wide.max()} does not fit {self._dtype.__name__}")
        self._length += len(wide)
        return self._length - len(wide)

    def array(self) -> np.ndarray:
        """The table. It is never empty, since C has no empty arrays."""
        return np.concatenate(self._parts) if self._length else np.zeros(1, self._dtype)


@dataclass(frozen=True)
class Tables:
    """The layout is that of firmware/scanner/core.h, and then of the family's scanner."""

    words: Table
    halves: Table
    bytes: Table
    proof: Proof


def build_tables(model: Model, preset_name: str) -> Tables:
    """The tables, once it is proved that scanning with them overflows nothing."""
    family, preset = family_of(model), model.presets[preset_name]
    tables = Tables(Table(np.int32), Table(np.int16), Table(np.uint8), Proof(model.name))
    _prove_grouping(tables.proof)
    family.prove(tables.proof, model.classifier, preset)
    merge = preset.merge
    work = family.group_work(model.classifier, preset)
    tables.words.add([family.BORDER, merge.join, merge.pooled, merge.suppress, merge.contain])
    tables.words.add([merge.mutual, work, family.ONE_REGION, len(preset.scales)])
    tables.words.add([(s.level, s.width, s.height, s.stride_x, s.stride_y) for s in preset.scales])
    family.fill(tables, model.classifier, preset)
    return tables


def _prove_grouping(proof: Proof) -> None:
    side, corner = Range(1, MAX_SIDE - 1), Range(-MAX_SIDE, MAX_SIDE)
    proof.fits("a box's corner", corner, "int16_t")
    proof.fits("two boxes' union, in sixteenths", side * side * 2 * 17, "uint32_t")
    proof.fits("a group's sum of corners", corner * _MAX_HITS + _MAX_HITS)
    proof.fits("a group's sum of scores", Range(0, MAX_SCORE) * 2)
    proof.fits("a side times a size bound", side * (2 * MAX_SIDE))
