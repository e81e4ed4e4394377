"""A prompted model beside its fine-tuned self, on the questions that both were scored on."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from statistics import fmean
from typing import NamedTuple

from react_core.analysis.paired import Paired, Score, paired
from react_core.analysis.scores import RESAMPLES, Mean, question_mean


class Measured(NamedTuple):
    """One scored run."""

    question: str
    right: bool
    broken: bool
    """A reply could not be read, or an action was invalid."""
    tokens: int | None
    seconds: float


@dataclass(frozen=True)
class Performance:
    right: Mean
    broken: Mean
    tokens: Mean | None
    seconds: Mean


@dataclass(frozen=True)
class TuningEffect:
    prompted: Performance
    tuned: Performance
    test: Paired
    """Its first set-up is the tuned one."""


@lru_cache(maxsize=256)  # A page asks again at every click.
def resampled_mean(values: tuple[float, ...]) -> Mean:
    """With a seeded percentile bootstrap, since tokens and seconds are skewed and have no upper bound."""
    import numpy as np

    random, pool = np.random.default_rng(0), np.sort(values)
    means = [pool[random.integers(len(pool), size=len(pool))].mean() for _draw in range(RESAMPLES)]
    low, high = np.quantile(means, [0.025, 0.975])
    return Mean(fmean(values), (float(low), float(high)))


def _by_question(runs: Iterable[Measured]) -> dict[str, list[Measured]]:
    found = defaultdict(list)
    for run in runs:
        found[run.question].append(run)
    return found


def _performance(questions: Sequence[list[Measured]]) -> Performance:
    def means(name: str) -> tuple[float, ...]:
        return tuple(fmean(getattr(run, name) for run in runs) for runs in questions)

    metered = all(run.tokens is not None for runs in questions for run in runs)
    right, broken = (question_mean(Counter(means(name))) for name in ("right", "broken"))
    tokens = resampled_mean(means("tokens")) if metered else None
    return Performance(right, broken, tokens, resampled_mean(means("seconds")))


def _score(runs: list[Measured]) -> Score:
    return Score(sum(run.right for run in runs), len(runs))


def tuning_effect(prompted: Iterable[Measured], tuned: Iterable[Measured]) -> TuningEffect:
    """They must have a question in common."""
    before, after = _by_question(prompted), _by_question(tuned)
    common = sorted(before.keys() & after.keys())
    return TuningEffect(
        _performance([before[question] for question in common]),
        _performance([after[question] for question in common]),
        paired(Counter((_score(after[question]), _score(before[question])) for question in common)),
    )
