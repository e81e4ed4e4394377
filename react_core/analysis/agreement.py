"""How well annotators agree. docs/statistics.md gives the formulas and the reasons.

A label that was changed after a hint still counts as it was: dropping it would drop the very runs on which people
differed.
"""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import NamedTuple

from react_core.analysis.intervals import Interval
from react_core.common.language import N_, _

Votes = Mapping[str, str]
"""One run's labels, by annotator."""
Confusion = Mapping[tuple[str, str], int]
"""How many runs got each pair of labels from two annotators."""

RESAMPLES = 2000
_SEED = 233
_ONE_CATEGORY = N_("Undefined: only one label was used.")


class Revision(NamedTuple):
    annotator: str
    study: str
    label: str | None
    adjudication: bool
    assisted: bool
    step: int | None = None
    skipped: bool = False


@dataclass(frozen=True)
class Agreement:
    runs: int
    raw: float | None = None
    coefficient: float | None = None
    interval: Interval | None = None
    note: str = ""
    """Why a figure is missing."""


def independent_votes(history: Iterable[Revision]) -> tuple[dict[str, str], int]:
    """From one run's revisions, oldest first: each person's last independent label, and how many people have none.

    Someone who changes their mind after a hint, or after their own ruling, keeps their earlier view. Dropping it would
    drop the very runs on which people differed. Another's ruling matters only once seen, and seeing it is a hint.
    """
    blind: dict[tuple[str, str], str] = {}
    adjudicators: set[str] = set()
    latest: dict[tuple[str, str], str | None] = {}
    for annotator, study, label, adjudication, assisted, *_unused in history:
        if adjudication:
            adjudicators.add(annotator)
            continue
        key = annotator, study
        latest[key] = label
        if assisted or annotator in adjudicators:
            continue
        blind.pop(key, None)
        if label is not None:
            blind[key] = label
    people = {annotator for (annotator, _unused), label in latest.items() if label is not None}
    votes = {key[0]: label for key, label in blind.items() if latest[key] is not None}
    return votes, len(people - votes.keys())


def standing(history: Sequence[Revision]) -> list[Revision]:
    """The revisions that no later one outranks, oldest first."""
    places = {(each.annotator, each.study, each.adjudication): place for place, each in enumerate(history)}
    return [history[place] for place in sorted(places.values())]


def _patterns(runs: Iterable[Votes]) -> Counter[tuple[tuple[str, str], ...]]:
    """However many runs there are, they were labelled in few different ways."""
    return Counter(tuple(votes.items()) for votes in runs)


def confusions(runs: Iterable[Votes]) -> dict[tuple[str, str], Counter[tuple[str, str]]]:
    """For each pair of annotators who share a run, in the order of their names."""
    pairs: dict[tuple[str, str], Counter[tuple[str, str]]] = {}
    for votes, count in _patterns(runs).items():
        for (first, firsts), (second, seconds) in combinations(sorted(votes), 2):
            pairs.setdefault((first, second), Counter())[firsts, seconds] += count
    return dict(sorted(pairs.items()))


def kappa(confusion: Confusion) -> Agreement:
    """Cohen's, unweighted."""
    runs = sum(confusion.values())
    if not runs:
        return Agreement(0, note=_("Undefined: no run has a label from both."))
    firsts, seconds = Counter[str](), Counter[str]()
    for (first, second), count in confusion.items():
        firsts[first] += count
        seconds[second] += count
    same = sum(count for (first, second), count in confusion.items() if first == second)
    chance = sum(firsts[label] * seconds[label] for label in firsts)
    if chance == runs**2:
        return Agreement(runs, same / runs, note=_(_ONE_CATEGORY))
    return Agreement(runs, same / runs, (runs * same - chance) / (runs**2 - chance))


def _mismatches(labels: Sequence[str]) -> float:
    """One run's part of the coincidence matrix, off the diagonal."""
    return (len(labels) ** 2 - sum(count**2 for count in Counter(labels).values())) / (len(labels) - 1)


def _bootstrap(questions: Iterable[Sequence[tuple[str, ...]]], categories: Sequence[str]) -> Interval | None:
    """Resamples whole questions, each given as its runs' labels. Only how often each pattern is drawn matters."""
    import numpy as np

    patterns = dict(sorted(Counter(tuple(sorted(runs)) for runs in questions).items()))
    drawn = sum(patterns.values())
    parts = np.array(
        [
            np.sum([[_mismatches(labels), *map(labels.count, categories)] for labels in runs], axis=0)
            for runs in patterns
        ]
    )
    chances = np.array(list(patterns.values())) / drawn
    # RandomState, because numpy promises never to change its stream.
    random = np.random.RandomState(_SEED)
    sums = np.array([random.multinomial(drawn, chances) @ parts for _unused in range(RESAMPLES)])
    mismatches, totals = sums[:, 0], sums[:, 1:]
    expected = totals.sum(axis=1) ** 2 - (totals**2).sum(axis=1)
    defined = expected > 0
    if defined.mean() < 0.975:
        return None
    alphas = 1 - (totals.sum(axis=1)[defined] - 1) * mismatches[defined] / expected[defined]
    low, high = np.quantile(alphas, [0.025, 0.975])
    return (float(low), float(high)) if high - low > 1e-9 else None


def alpha(runs: Sequence[Votes], questions: Sequence[str] | None = None) -> Agreement:
    """Krippendorff's, for nominal labels. Raw agreement is the share of agreeing pairs in a run, averaged over runs.

    `questions` names each run's. Without it, every run is of a question of its own.
    """
    by_question: dict[object, list[tuple[str, ...]]] = {}
    for votes, question in zip(runs, questions or range(len(runs)), strict=True):
        if len(votes) > 1:
            by_question.setdefault(question, []).append(tuple(sorted(votes.values())))
    patterns = dict(sorted(Counter(labels for each in by_question.values() for labels in each).items()))
    shared = sum(patterns.values())
    if not shared:
        return Agreement(0, note=_("Undefined: no run has labels from two annotators."))
    totals = Counter[str]()
    for labels, count in patterns.items():
        for label in labels:
            totals[label] += count
    raw = 1 - sum(count * _mismatches(labels) / len(labels) for labels, count in patterns.items()) / shared
    if len(totals) == 1:
        return Agreement(shared, raw, note=_(_ONE_CATEGORY))
    mismatches = sum(count * _mismatches(labels) for labels, count in patterns.items())
    value = 1 - (totals.total() - 1) * mismatches / (totals.total() ** 2 - sum(count**2 for count in totals.values()))
    if not mismatches:
        return Agreement(shared, raw, value, note=_("No interval: there is no disagreement to resample."))
    interval = _bootstrap(by_question.values(), sorted(totals))
    return Agreement(shared, raw, value, interval, "" if interval else _("No interval: too few questions differ."))
