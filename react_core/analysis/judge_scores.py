"""How well a judge's labels match people's. docs/judges.md gives the reasons."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from react_core.analysis.agreement import RESAMPLES, Agreement, kappa
from react_core.analysis.intervals import Interval, design_effect, wilson


class LabelPair(NamedTuple):
    """A person's label and the judge's, for one run."""

    question: str
    person: str
    judge: str | None
    """None is an abstention."""
    run_id: str = ""
    outcome: str = ""


@dataclass(frozen=True)
class Rate:
    count: int
    of: int
    interval: Interval | None
    """With questions as the sample."""

    @property
    def share(self) -> float | None:
        return self.count / self.of if self.of else None


@dataclass(frozen=True)
class JudgeScore:
    agreed: Rate
    """Of the labels on runs for which the judge named one."""
    abstained: Rate
    kappa: Agreement
    precision: dict[str, Rate]
    recall: dict[str, Rate]
    """An abstention is a miss."""


def rate(verdicts: Iterable[LabelPair], hit: Callable[[LabelPair], bool]) -> Rate:
    among = list(verdicts)
    count, alike = sum(map(hit, among)), design_effect(Counter(each.question for each in among).values())
    return Rate(count, len(among), wilson(count / alike, len(among) / alike) if among else None)


def agrees(verdict: LabelPair) -> bool:
    return verdict.person == verdict.judge


def _kappa_interval(spoken: Sequence[LabelPair], labels: Sequence[str]) -> Interval | None:
    """Resamples whole questions."""
    import numpy as np

    by_question: dict[str, list[tuple[str, str]]] = {}
    for each in spoken:
        by_question.setdefault(each.question, []).append((each.person, each.judge or ""))
    patterns = dict(sorted(Counter(tuple(sorted(pairs)) for pairs in by_question.values()).items()))
    sides = [
        np.array([[sum(pair[side] == label for pair in pairs) for label in labels] for pairs in patterns])
        for side in (0, 1)
    ]
    chances = np.array(list(patterns.values())) / len(by_question)
    draws = np.random.RandomState(233).multinomial(len(by_question), chances, RESAMPLES).astype(float)
    people, judged = (draws @ side for side in sides)
    same = draws @ np.array([sum(first == second for first, second in pairs) for pairs in patterns])
    runs, chance = people.sum(axis=1), (people * judged).sum(axis=1)
    defined = chance < runs**2
    if defined.mean() < 0.975:
        return None
    low, high = np.quantile((runs * same - chance)[defined] / (runs**2 - chance)[defined], [0.025, 0.975])
    return (float(low), float(high)) if high - low > 1e-9 else None


def score_judge(verdicts: Sequence[LabelPair]) -> JudgeScore:
    spoken = [each for each in verdicts if each.judge]
    labels = sorted({label for each in verdicts for label in (each.person, each.judge) if label})
    agreement = kappa(Counter((each.person, each.judge or "") for each in spoken))
    if agreement.coefficient is not None:
        agreement = replace(agreement, interval=_kappa_interval(spoken, labels))
    return JudgeScore(
        agreed=rate(spoken, agrees),
        abstained=rate(verdicts, lambda each: each.judge is None),
        kappa=agreement,
        precision={label: rate((each for each in spoken if each.judge == label), agrees) for label in labels},
        recall={label: rate((each for each in verdicts if each.person == label), agrees) for label in labels},
    )
