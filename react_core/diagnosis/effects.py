"""What each repair would do to a batch's score."""

from collections.abc import Mapping, Sequence

import numpy as np

from react_core.analysis.intervals import Interval
from react_core.common.language import N_, _
from react_core.diagnosis.records import Cell, DiagnosisRequest, Kind
from react_core.trace import Record

_RESAMPLES = 2000
_WITH: dict[Kind, str] = {
    "page": N_("With a missing supporting paragraph supplied"),
    "correct": N_("With a doubtful observation corrected"),
    "withhold": N_("With a doubtful observation withheld"),
    "rethink": N_("With a doubtful thought taken again"),
    "verify": N_("With guessing forbidden"),
    "nudge": N_("With a nudge in place of the first repeat"),
    "remind": N_("With the facts that were seen shown again"),
    "facts": N_("With the supporting facts supplied"),
    "tolerant": N_("With rejected actions read tolerantly"),
    "turns": N_("With more turns"),
}


class EffectSize(Record):
    value: float
    interval: Interval

    def __str__(self) -> str:
        return _("{value:.0%} ({low:.0%} to {high:.0%})", value=self.value, low=self.interval[0], high=self.interval[1])


class RepairEffect(Record):
    kind: Kind
    tried: int
    """Failed runs that the repair was tried on. All others keep their outcome."""
    holding_answer: int
    before: EffectSize
    repaired: EffectSize
    control: EffectSize
    gain: EffectSize
    """Of the repair over its control."""

    @property
    def sentence(self) -> str:
        return _(
            "{our_repair}, the score goes from {before} to {repaired}; retrying with the fault kept gives {control}.",
            our_repair=_WITH[self.kind],
            before=self.before,
            repaired=self.repaired,
            control=self.control,
        )


class BatchEffects(Record):
    order: DiagnosisRequest
    runs: int
    failed: int
    examined: int
    """Fewer than `failed` while it is under way, or when the budget ran out."""
    calls: int
    effects: tuple[RepairEffect, ...]


def effect_of(kind: Kind, scores: Mapping[str, Sequence[int]], cells: Sequence[tuple[str, Cell]]) -> RepairEffect:
    """`scores` gives each question's right runs and all its runs. Questions are resampled, not runs."""
    place = {question: number for number, question in enumerate(scores)}
    table = np.array([(right, right, right, 0, runs) for right, runs in scores.values()], float)
    for question, cell in cells:
        repaired_share, control_share = cell.arm("repair").share, cell.arm("control").share
        table[place[question], 1:4] += repaired_share, control_share, repaired_share - control_share
    rows, counts = np.unique(table, axis=0, return_counts=True)
    sums = np.random.default_rng(0).multinomial(len(table), counts / len(table), _RESAMPLES) @ rows
    lows, highs = np.quantile(sums[:, :4] / sums[:, 4:], [0.025, 0.975], axis=0)
    values = table[:, :4].sum(axis=0) / table[:, 4].sum()
    before, repaired, control, gain = (
        EffectSize(value=value, interval=(low, high)) for value, low, high in zip(values, lows, highs, strict=True)
    )
    shares = {"before": before, "repaired": repaired, "control": control, "gain": gain}
    holding = sum(cell.repair.holds_answer for _unused, cell in cells)
    return RepairEffect(kind=kind, tried=len(cells), holding_answer=holding, **shares)
