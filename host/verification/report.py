"""What was compared where, and what differed."""

from dataclasses import dataclass, field

ENOUGH_MISMATCHES = 5
"""A verification stops once it has found this many."""


@dataclass
class Compared:
    """How much one target was found to agree on."""

    frames: int = 0
    windows: int = 0
    steps: int = 0
    boxes: int = 0


@dataclass
class Report:
    compared: dict[str, Compared] = field(default_factory=dict)  # by target
    mismatches: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def add(self, other: "Report") -> None:
        for target, more in other.compared.items():
            total = self.compared.setdefault(target, Compared())
            for name, count in vars(more).items():
                setattr(total, name, getattr(total, name) + count)
        self.mismatches += other.mismatches
        self.notes += other.notes

    @property
    def idle(self) -> list[str]:
        """The targets on which not one step was compared."""
        return [target for target, compared in self.compared.items() if not compared.steps]

    @property
    def passed(self) -> bool:
        return bool(self.compared) and not self.idle and not self.mismatches

    def __str__(self) -> str:
        side = max(map(len, ["target", *self.compared])) + 2
        lines = [f"{'target':<{side}}{'frames':>7}{'windows':>14}{'steps':>16}{'boxes':>9}"]
        lines += [
            f"{target:<{side}}{c.frames:>7,}{c.windows:>14,}{c.steps:>16,}{c.boxes:>9,}"
            for target, c in self.compared.items()
        ]
        lines += [*self.notes, *(f"MISMATCH {text}" for text in self.mismatches)]
        if self.mismatches or self.passed:
            count = len(self.mismatches)
            lines.append(f"{count} mismatch{'es' * (count != 1)}")
        else:
            lines.append(
                f"NOT VERIFIED: no window was scanned on {', '.join(self.idle) or 'any target'}. "
                "Give images that can hold an object within the size bounds."
            )
        return "\n".join(lines)
