"""Interval arithmetic, with which a family proves that its integer code cannot overflow."""

from dataclasses import dataclass, field

import numpy as np

from ..cascades.errors import UcascadeError

_TYPES = {
    f"{sign}int{bits}_t": (0, 2**bits - 1) if sign else (-(2 ** (bits - 1)), 2 ** (bits - 1) - 1)
    for sign in ("", "u")
    for bits in (8, 16, 32)
}


@dataclass(frozen=True)
class Range:
    """Every whole number from `low` to `high`."""

    low: int
    high: int

    @classmethod
    def of(cls, values: "np.ndarray | Range | int") -> "Range":
        if isinstance(values, Range):
            return values
        array = np.asarray(values)
        return cls(int(array.min()), int(array.max())) if array.size else cls(0, 0)

    def __add__(self, other: "Range | int") -> "Range":
        other = Range.of(other)
        return Range(self.low + other.low, self.high + other.high)

    def __sub__(self, other: "Range | int") -> "Range":
        return self + Range.of(other) * -1

    def __mul__(self, other: "Range | int") -> "Range":
        other = Range.of(other)
        ends = [a * b for a in (self.low, self.high) for b in (other.low, other.high)]
        return Range(min(ends), max(ends))

    def __rshift__(self, bits: int) -> "Range":
        return Range(self.low >> bits, self.high >> bits)

    def __or__(self, other: "Range | int") -> "Range":
        other = Range.of(other)
        return Range(min(self.low, other.low), max(self.high, other.high))


@dataclass
class Proof:
    """The range of each quantity that the code computes, and the C type that must hold it."""

    model: str
    bounds: dict[str, tuple[Range, str]] = field(default_factory=dict)

    def fits(self, name: str, values: Range, c_type: str = "int32_t") -> Range:
        """Record the bound and return it, or refuse the model."""
        low, high = _TYPES[c_type]
        if values.low < low or values.high > high:
            raise UcascadeError(
                f"{self.model}: {name} can reach {values.low} to {values.high}, "
                f"which overflows {c_type}"
            )
        earlier = self.bounds.get(name, (values, c_type))[0]
        self.bounds[name] = (values | earlier, c_type)
        return values
