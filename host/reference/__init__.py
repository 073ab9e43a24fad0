"""The float reference: every model in plain float64 NumPy, sharing no code with the emitter.

Every parameter is a whole number and every rounding is part of the model, so float64 is exact
here, and the integer code must give the very same numbers.
"""

import importlib
from typing import Any, Protocol, cast

import numpy as np

from ...cascades.model import Model, Options
from ...cascades.presets import Preset
from ...cascades.scan import Box, Scan
from .frame import Frame
from .groups import Group, Groups, Rectangle, bound_size, suppress
from .trace import Trace


class Family(Protocol):
    """What the module named after a family has."""

    def sweep(self, classifier: Any, frame: Frame, index: int, groups: Groups) -> None:
        """Try every window of one scale, row by row, and add those that pass to `groups`."""
        ...

    def refine(
        self, classifier: Any, frame: Frame, group: Group, box: Rectangle, score: float
    ) -> tuple[Rectangle, float]:
        """A group's final box and score. A negative score drops it."""
        ...

    def step_name(self, classifier: Any, preset: Preset, step: int) -> str:
        """What a step of the trace is, for people."""
        ...


def family_of(model: Model) -> Family:
    return cast(Family, importlib.import_module(f".{model.classifier.family}", __package__))


def detect(model: Model, pixels: np.ndarray, scan: Scan, trace: Trace | None = None) -> list[Box]:
    """The boxes in a 2-D uint8 frame, best first. It has no work limit."""
    family, preset, options = family_of(model), model.presets[scan.preset], model.options(scan)
    frame = Frame(pixels, preset, trace or Trace(enabled=False))
    groups = Groups(preset, pixels.size)
    for index in reversed(range(frame.scale_count)):
        if _wanted(preset, index, options):
            family.sweep(model.classifier, frame, index, groups)
    boxes = []
    for group in groups.groups:
        box, score = group.summary(preset.merge)
        frame.trace.group(box[0], box[1])
        box, score = family.refine(model.classifier, frame, group, box, score)
        bounded = bound_size(box, options)
        if bounded is not None and score >= 0:
            boxes.append(Box(*(int(value) for value in (*bounded, score))))
    return [box for box in suppress(boxes, preset.merge) if box.score >= options.threshold]


def _wanted(preset: Preset, index: int, options: Options) -> bool:
    """A scale is left out only if its neighbour already reaches the bound that it is beyond."""
    side, others = preset.scales[index].side, [scale.side for scale in preset.scales]
    too_small = side < options.min_size and any(
        other <= options.min_size for other in others[index + 1 : index + 2]
    )
    too_large = 0 < options.max_size < side and index > 0 and others[index - 1] >= options.max_size
    return not (too_small or too_large)
