"""How large a model is, and how much is spent on training it, for a given amount of data."""

import math
from dataclasses import dataclass, replace

from ..material import Material
from .judges import Appetite, JudgeRecipe
from .network import Schedule
from .stages import Recipe

_FEW, _MANY = 500, 30_000  # objects


@dataclass(frozen=True)
class Plan:
    stages: list[Recipe]
    judges: list[JudgeRecipe]
    appetite: Appetite
    inked_share: float


def plan_for(material: Material, effort: float) -> Plan:
    """More objects bear a longer model and repay more samples. `effort` scales the samples."""
    wealth = min(max(math.log(len(material.train.cutouts) / _FEW, _MANY / _FEW), 0), 1)

    def sized(few: float, many: float) -> float:
        return few * (many / few) ** wealth

    def count(few: int, many: int) -> int:
        return max(round(sized(few, many) * effort), 200)

    # Trees that have seen few objects also pass windows of the wrong size.
    stray = 0.5 * (1 - wealth)
    head = Recipe(
        trees=24,
        depth=3,
        moves=0,
        fine=False,
        shrink=sized(0.6, 1.2),
        stakes=(100, 700),
        effort=count(1500, 24_000),
        positives=count(24_000, 400_000),
        negatives=count(20_000, 200_000),
        drawn=min(count(4000, 24_000), 32_000),
        frames=count(400, 12_000),
        price=sized(2e7, 8e6),
        enough=sized(20, 0.5),
        stray=stray,
    )
    later = replace(head, depth=4, shrink=sized(0.35, 0.65), effort=count(600, 6000))
    stages = [
        head,
        replace(later, trees=16, moves=12, stakes=(600, 3000)),
        replace(later, trees=16, moves=8, stakes=(1000, 3000)),
        replace(
            later,
            trees=round(sized(40, 160)),
            fine=True,
            shrink=sized(0.3, 0.5),
            stakes=(2000, 15_000),
            negatives=count(15_000, 100_000),
        ),
    ]
    steps, noise, decay = count(3000, 80_000), sized(0.45, 0.08), sized(1, 0.02)
    judges = [
        JudgeRecipe(7, sized(1.125, 1.0) - 1, Schedule(20, steps, decay, noise)),
        JudgeRecipe(
            8, sized(1.125, 1.0) - 1, Schedule(4 * round(sized(16, 19)), steps, decay, noise)
        ),
    ]
    appetite = Appetite(
        count(40_000, 600_000), count(60_000, 800_000), count(1500, 50_000), 12, stray
    )
    return Plan(stages, judges, appetite, 0.08 * wealth)
