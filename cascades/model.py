"""A model: a classifier of any family, and the presets that it is scanned with."""

from typing import NamedTuple, TypeAlias

from .base import MAX_SIDE, Part, require, require_range
from .bhog import BinaryHog
from .haar import Haar
from .lbp import Lbp
from .presets import Preset
from .scan import PRESETS, Scan
from .trees import Trees

Classifier: TypeAlias = Trees | BinaryHog | Haar | Lbp


class Options(NamedTuple):
    """A Scan with the model's defaults filled in; `ucascade_options` in C. 0 is no limit."""

    min_size: int
    max_size: int
    threshold: int
    work_limit: int


class Model(Part, frozen=True):
    """Everything that a model file holds."""

    name: str
    classifier: Classifier
    presets: dict[str, Preset]
    min_size: int  # the default lower bound on a box's short side
    notes: dict[str, str] = {}  # for people: where it came from  # noqa: RUF012

    def __post_init__(self) -> None:
        require_range("the length of the name", len(self.name), 1, 255)
        require_range("min_size", self.min_size, 1, MAX_SIDE - 1)
        require(set(self.presets) == set(PRESETS), f"the presets are not {', '.join(PRESETS)}")
        for preset in self.presets.values():
            self.classifier.check(preset)

    def options(self, scan: Scan) -> Options:
        default_threshold = self.presets[scan.preset].threshold
        return Options(
            min_size=int(scan.min_size or min(self.min_size, scan.max_size or MAX_SIDE)),
            max_size=int(scan.max_size or 0),
            threshold=int(default_threshold if scan.threshold is None else scan.threshold),
            work_limit=int(scan.work_limit or 0),
        )
