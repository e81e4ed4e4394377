"""How much commoner a mode is in one set-up than in another, when only some of their runs are labelled.

Every run's outcome is known. An unlabelled run counts for the mode's share among the labelled runs of its set-up and
outcome. The variance is that of each question's influence on the estimate, so it takes in the draw of the questions,
the draw of the labelled runs, the repeats and the pairing.
"""

from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from math import sqrt
from statistics import NormalDist
from typing import NamedTuple

from react_core.analysis.intervals import Interval
from react_core.analysis.paired import LEVEL, Score, paired
from react_core.records.label_set import Mode


class Ending(NamedTuple):
    """Of one run."""

    outcome: str
    """Before anyone labelled."""
    label: str
    """Empty for none."""


Endings = Mapping[tuple[tuple[Ending, ...], tuple[Ending, ...]], int]
"""How many questions have these runs on the first side, and those on the second."""


@dataclass(frozen=True)
class ModeChange:
    mode: Mode
    counts: tuple[int, int]
    """How many runs of each side have the label."""
    shares: tuple[float, float]
    interval: Interval
    p: float
    estimated: bool
    """Some runs that could have the label have none."""

    @property
    def difference(self) -> float:
        return self.shares[0] - self.shares[1]


def tally_of(endings: Endings, side: int) -> Counter[Ending]:
    found = Counter[Ending]()
    for runs, questions in endings.items():
        for run in runs[side]:
            found[run] += questions
    return found


def _outcomes_of(mode: Mode, tallies: Collection[Counter[Ending]], *, drawn: bool) -> set[str]:
    """Those in which an unlabelled run may have the mode. A right run that nobody labelled is no failure."""
    given = {run.outcome for tally in tallies for run in tally if run.label == mode.id}
    if mode.fits != "any":
        return {mode.fits, "unscored", *(given if drawn else ())}
    return given | set.intersection(*({run.outcome for run in tally if run.label} for tally in tallies))


def _influences(endings: Endings, side: int, label: str, outcomes: Collection[str]) -> list[float]:
    """One for each item of `endings`. Their mean over the questions is the side's share."""
    everyone, labelled, hits = (dict.fromkeys(outcomes, 0.0) for _ in range(3))
    for runs, questions in endings.items():
        for run in runs[side]:
            if run.outcome in outcomes:
                weight = questions / len(runs[side])
                everyone[run.outcome] += weight
                labelled[run.outcome] += weight * bool(run.label)
                hits[run.outcome] += weight * (run.label == label)

    def influence(run: Ending) -> float:
        if run.outcome not in outcomes:
            return run.label == label
        share, stands_for = (each[run.outcome] / labelled[run.outcome] for each in (hits, everyone))
        return share + stands_for * ((run.label == label) - share) * bool(run.label)

    return [sum(map(influence, runs[side])) / len(runs[side]) for runs in endings]


def _mean(values: list[float], endings: Endings) -> float:
    return sum(value * count for value, count in zip(values, endings.values(), strict=True)) / sum(endings.values())


def _estimated(endings: Endings, label: str, outcomes: Collection[str], open_: set[str]) -> tuple[Interval, float]:
    """Each side gets one more win, as in `paired`, or a mode that is yet to be seen would seem surely absent."""
    padded = Counter(endings)
    for outcome in sorted(open_):
        # The new questions have as large a part of their runs labelled as the others.
        parts = [
            (sum(run.outcome == outcome and bool(run.label) for run in runs) / len(runs), questions)
            for sides, questions in endings.items()
            for runs in sides
        ]
        repeats = sum(questions for part, questions in parts if part) / sum(
            part * questions for part, questions in parts
        )
        rest = (Ending(outcome, ""),) * (round(repeats) - 1)
        hit, miss = (Ending(outcome, label), *rest), (Ending(outcome, f"not {label}"), *rest)  # not translated
        padded.update([(hit, miss), (miss, hit)])
    leads = [a - b for a, b in zip(*(_influences(padded, side, label, outcomes) for side in (0, 1)), strict=True)]
    centre, square, questions = _mean(leads, padded), _mean([lead**2 for lead in leads], padded), padded.total()
    reach = NormalDist().inv_cdf(1 - LEVEL / 2) * sqrt((square - centre**2) / questions)
    # The test takes the variance about zero, as McNemar's does.
    p = 2 * NormalDist().cdf(-abs(centre) / sqrt(square / questions))
    return (max(centre - reach, -1.0), min(centre + reach, 1.0)), p


def mode_change(endings: Endings, mode: Mode, *, drawn: bool) -> ModeChange | None:
    """None where a side has runs that may have the mode, and no labelled one of their outcome.

    `drawn` says that the labelled runs were drawn at random.
    """
    tallies = [tally_of(endings, side) for side in (0, 1)]
    outcomes, open_ = _outcomes_of(mode, tallies, drawn=drawn), set[str]()
    for tally in tallies:
        unlabelled = {run.outcome for run in tally if not run.label} & outcomes
        if unlabelled - {run.outcome for run in tally if run.label}:
            return None
        open_ |= unlabelled
    ours, theirs = (sum(count for run, count in tally.items() if run.label == mode.id) for tally in tallies)
    if not open_:
        joint = Counter[tuple[Score, Score]]()
        for sides, questions in endings.items():
            first, second = (Score(sum(run.label == mode.id for run in runs), len(runs)) for runs in sides)
            joint[first, second] += questions
        result = paired(joint)
        return ModeChange(mode, (ours, theirs), result.shares, result.interval, result.p, estimated=False)
    one, other = (min(max(_mean(_influences(endings, side, mode.id, outcomes), endings), 0.0), 1.0) for side in (0, 1))
    (low, high), p = _estimated(endings, mode.id, outcomes, open_)
    return ModeChange(mode, (ours, theirs), (one, other), (min(low, one - other), max(high, one - other)), p, True)
