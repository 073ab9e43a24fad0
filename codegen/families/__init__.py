"""One emitter for each detector family, in a module named as the family is."""

import importlib
from typing import TYPE_CHECKING, Any, Protocol, cast

from ...cascades.model import Model
from ...cascades.presets import Preset
from ..ranges import Proof

if TYPE_CHECKING:
    from ..tables import Tables


class Family(Protocol):
    """What such a module has. Its scanner is firmware/scanner/<family>.h, which defines
    `uc_<family>_bind`. Functions that only training calls are in <family>_probe.h here."""

    BORDER: int  # pixels that repeat the edge of each pyramid level above 0
    ONE_REGION: bool  # whether a tracker should join its regions, as windows share their work

    def fill(self, tables: "Tables", classifier: Any, preset: Preset) -> None:
        """Append the family's part of the tables."""
        ...

    def group_work(self, classifier: Any, preset: Preset) -> int:
        """The work of finishing one group."""
        ...

    def prove(self, proof: Proof, classifier: Any, preset: Preset) -> None:
        """Bound every quantity that depends on the model."""
        ...

    def specialise(self, classifier: Any, preset: Preset, function: str) -> str | None:
        """C that defines `function`, a sweep that is quicker for this model; None for none."""
        ...


def family_of(model: Model) -> Family:
    return cast(Family, importlib.import_module(f".{model.classifier.family}", __package__))
