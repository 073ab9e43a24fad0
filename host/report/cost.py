"""Where a frame's instructions go, counted in the emulator."""

import re
from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple

from ...cascades.model import Model
from ...cascades.scan import Scan
from ..datasets.example import Example
from ..emulation import Measurement, measure
from ..images import fit
from .pictures import spread

_FRAMES = 4
_WIDTH, _HEIGHT = 320, 240

# In the order of the scan. A C function belongs to the first stage whose pattern is in its name.
_STAGES = {
    "Shrinking the frame": "halve|pyramid",
    "Integral images": "_band_",
    "Gradient histograms": "bhog_(sample|vote|close|make|open)",
    "First tests, on every window": "sweep|_rows?$(?<!blend_row)|gate",
    "Later tests, on the windows that pass": "stage|trees|move|grid|haar|lbp|bhog",
    "Judging the candidates": "judge|blend|patch|histogram|describe|weigh",
    "Merging boxes": "hit|group|merge",
    "Set-up and the rest": "",
}


class Stage(NamedTuple):
    name: str
    instructions: float  # the mean for a frame
    functions: list[str]


class Cost(NamedTuple):
    measured: Measurement
    instructions: float
    cycles: float
    clock_hz: int
    stages: list[Stage]


def by_stage(profile: dict[str, float]) -> list[Stage]:
    functions: dict[str, list[str]] = {stage: [] for stage in _STAGES}
    for function in profile:
        stage = next(stage for stage, pattern in _STAGES.items() if re.search(pattern, function))
        functions[stage].append(function)
    return [
        Stage(stage, sum(profile[name] for name in names), names)
        for stage, names in functions.items()
        if names
    ]


def measure_cost(model: Model, scan: Scan, examples: Sequence[Example]) -> Cost:
    """On a few of the examples, fitted to a camera's frame."""
    from ..emulation.cycles import CLOCK_HZ  # brings in numba

    # The black bars round a fitted image cost almost nothing, so take those that leave the least.
    def bars(example: Example) -> float:
        ratio = example.size[0] * _HEIGHT / (example.size[1] * _WIDTH)
        return round(max(ratio, 1 / ratio), 1)

    ranked = sorted(examples, key=bars)
    chosen = spread(ranked[: max(len(ranked) // 4, _FRAMES)], _FRAMES)
    measured = measure(model, scan, [fit(e.pixels(), _WIDTH, _HEIGHT) for e in chosen])
    means = fmean(measured.instructions), fmean(measured.cycles)
    return Cost(measured, *means, CLOCK_HZ, by_stage(measured.profile))
