"""Fitting a preset to a budget: the strides, floors and length that find the most for the cost."""

import bisect
from dataclasses import dataclass

import numpy as np
from msgspec.structs import asdict, replace

from ....cascades.base import MAX_SCORE
from ....cascades.model import Model
from ....cascades.presets import Merge, Preset
from ....cascades.scan import PRESETS, Scan
from ....cascades.trees import Trees, Tuning
from ....codegen.library import Scanner
from ....codegen.tables import build_tables
from ..budget import Budget
from ..finishing import MODULE_GLUE
from ..material import Material
from ..validation import Validation
from .layout import STEP, Layout
from .network import SCORE_UNIT

EVEN_ODDS = 7 * SCORE_UNIT
"""The score of a box that the judge cannot decide on. One 7 units of log odds lower is dropped."""

_STRIDES = (0.08, 0.1, 0.125, 0.15, 0.175, 0.2, 0.23, 0.26, 0.3, 0.35, 0.42)
_RAISES = range(-64, 257, 4)  # of the first stage's floors
_SPARE = 0.97  # of the budget is aimed at, on held-out scenes, which are busier than most
_CODE_BYTES = 7900  # of the scanner on a Cortex-M0+ ...
_HEAD_NODE_BYTES = 22  # ... and of each node that is written out
_LEAN = 2e6  # instructions from which doubtful boxes are worth a second look ...
_RICH = 5e6  # ... and from which all are, by the larger judge
_NEVER = MAX_SCORE + 1


@dataclass(frozen=True)
class Tuner:
    trees: Trees
    layout: Layout
    material: Material
    validation: Validation

    @property
    def _trusting(self) -> bool:
        """Whether there is enough real background to tell what background never scores."""
        return self.material.real_frames > 2000

    @property
    def _size_gain(self) -> int:
        """The log odds that a box gains from one scale to the next: windows become fewer, and
        the labels say whether objects do."""
        per_octave, material = 0.7, self.material
        if material.whole_scenes:
            octaves = np.log2(np.maximum(material.sides / material.min_size, 1)).astype(int)
            counts = np.bincount(octaves, minlength=3) + 3
            per_octave = 1.25 * (np.log(4) + np.log(counts[2] / counts[0]) / 2)
        return round(np.clip(per_octave, 0, 3) * SCORE_UNIT * np.log2(STEP))

    def _model(self, stride: float, tuning: Tuning, pooled: bool = True) -> Model:
        # A weak model often fires on a part of the object, which must not hide the whole.
        merge = Merge(join=6 if self._trusting else 7, pooled=pooled, mutual=self._trusting)
        scales = self.layout.scales(stride)
        preset = Preset(scales=scales, threshold=0, merge=merge, tuning=asdict(tuning))
        presets = dict.fromkeys(PRESETS, preset)
        return Model(
            name="draft", classifier=self.trees, presets=presets, min_size=self.layout.min_size
        )

    def _scanner(self, stride: float, tuning: Tuning, pooled: bool = True) -> Scanner:
        return Scanner(self._model(stride, tuning, pooled), Scan())

    def _size(self, tuning: Tuning) -> int:
        tables = build_tables(self._model(0.2, tuning), PRESETS[0])
        code = _CODE_BYTES + _HEAD_NODE_BYTES * self.trees.stages[0].scores.nodes[..., 0].size
        data = 4 * len(tables.words) + 2 * len(tables.halves) + len(tables.bytes)
        return code + MODULE_GLUE + data + self._scanner(0.2, tuning).workspace_size(320, 240)

    def _fitting(self, budget: Budget) -> Tuning:
        """The judge and the length that fit in the memory."""
        doubt = {"doubt_from": EVEN_ODDS - 2 * SCORE_UNIT, "doubt_to": EVEN_ODDS + 5 * SCORE_UNIT}
        tuning = Tuning(judge=0, length=1, bias=EVEN_ODDS, best_gain=40, total_gain=8, **doubt)
        tuning = replace(tuning, size_gain=self._size_gain)
        if budget.instructions >= _LEAN:
            tuning = replace(tuning, second=0)
        if budget.instructions >= _RICH:
            large = replace(
                tuning, second=1, doubt_from=EVEN_ODDS - 3 * SCORE_UNIT, doubt_to=_NEVER
            )
            tuning = large if self._size(replace(large, length=40)) <= budget.size else tuning
        lengths = range(1, max(len(self.trees.stages[-1].scores), 1) + 1)
        fit = bisect.bisect(
            lengths, budget.size, key=lambda n: self._size(replace(tuning, length=n))
        )
        return replace(tuning, length=max(fit, min(len(lengths), 8)))

    def _with_short_cuts(self, tuning: Tuning, budget: Budget) -> Tuning:
        """Scores that background seldom reaches, from which an object needs no more work."""
        validation, alone = self.validation, replace(tuning, judge=-1, second=-1)
        best = validation.false_scores(self._scanner(0.2, alone, pooled=False))
        lean = (2.8e6 / budget.instructions) ** 1.5
        tuning = replace(
            tuning, sure=int(max(validation.threshold(best, 0.02), 150) * 2 / lean**0.4)
        )
        if not self._trusting or budget.instructions >= _RICH:
            return tuning
        trust = max(validation.threshold(best, 0.003 * lean), 100)
        return replace(tuning, trust=trust, trusted_score=5 * SCORE_UNIT)

    def preset(self, budget: Budget) -> Preset:
        """The best preset within the budget, or the cheapest if none is."""
        validation, goal = self.validation, _SPARE * budget.instructions
        base = self._with_short_cuts(self._fitting(budget), budget)

        def raised(head: int, extra: int) -> Tuning:
            tail = head // 2 + extra
            # Hits' scores count from the last floor, and the short cuts are to stay where they are.
            sure, trust = (
                max(base.sure - 2 * tail, 1),
                min(max(base.trust - tail, 1), _NEVER),
            )
            return replace(base, head=head, tail=tail, sure=sure, trust=trust)

        def least_raise(stride: float, extra: int) -> int:
            def saving(head: int) -> float:
                return -validation.work(self._scanner(stride, raised(head, extra)))

            return bisect.bisect_left(_RAISES, -goal, key=saving)

        # The densest stride that fits with the floors as trained, and those next to it.
        start = bisect.bisect_left(
            _STRIDES, -goal, key=lambda stride: -validation.work(self._scanner(stride, base))
        )
        start = min(start, _STRIDES.index(0.3))
        options = [
            (stride, raised(_RAISES[index], extra))
            for stride in _STRIDES[max(start - 2, 0) : start + 2]
            for extra in (-30, 0, 30, 70)[: 4 if goal < 2e6 else 3]
            if (index := least_raise(stride, extra)) < len(_RAISES)
        ] or [(_STRIDES[-1], raised(_RAISES[-1], 70))]

        def merit(option: tuple[float, Tuning]) -> float:
            scores = validation.object_scores(self._scanner(*option))
            return float(np.clip((scores - EVEN_ODDS) / (4 * SCORE_UNIT) + 0.5, 0, 1).mean())

        return self._model(*max(options, key=merit)).presets[PRESETS[0]]
