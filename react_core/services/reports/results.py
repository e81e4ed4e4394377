"""Gathers what each set-up scored and used. score_tables.py and effort_tables.py lay it out."""

import json
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from react_core.analysis.scores import Mean, pass_at, question_mean
from react_core.common.language import N_
from react_core.common.plain_values import value_order
from react_core.records.filters import RunFilter
from react_core.records.setups import Arm
from react_core.services.lab import Lab
from react_core.services.reports.arms import setup_cells
from react_core.store.results import ending_counts, question_counts
from react_core.store.runs import load_runs
from react_core.store.setups import SETUP_COLUMNS
from react_core.store.tallies import score_counts
from react_core.styles.catalog import STYLES
from react_core.trace import Run


@dataclass
class Questions:
    """Counts questions by how they went."""

    tries: Counter[tuple[int, int]] = field(default_factory=Counter)
    rewards: Counter[float] = field(default_factory=Counter)

    def add(self, row: Any) -> None:
        """A row of `question_counts`."""
        self.tries[row.hits, row.runs] += row.questions
        if row.reward is not None:
            self.rewards[row.reward] += row.questions

    @property
    def count(self) -> int:
        return self.tries.total()

    @cached_property
    def score(self) -> Mean | None:
        return pass_at(self.tries, 1) if self.tries else None

    @cached_property
    def reward(self) -> Mean | None:
        return question_mean(self.rewards) if self.rewards else None


@dataclass
class Result:
    arm: Arm
    counts: dict[str, Any]
    """Its runs by outcome, as `score_counts` gives them."""
    head: dict[str, Any] = field(default_factory=dict)
    """The first cells of its rows."""
    questions: Questions = field(default_factory=Questions)
    kinds: dict[str, Questions] = field(default_factory=dict)
    endings: list[Any] = field(default_factory=list)
    """As `ending_counts` gives them."""
    examples: list[Run] = field(default_factory=list)
    """A few of its runs, which show the settings."""

    @property
    def name(self) -> str:
        return str(self.head["name"])

    def total(self, column: str) -> float:
        return sum(float(getattr(row, column) or 0) for row in self.endings)

    @property
    def scored(self) -> int:
        return int(self.total("runs"))


def _order(arm: Arm) -> tuple[object, ...]:
    place = list(STYLES).index(arm.style) if arm.style in STYLES else len(STYLES)
    base = json.loads(arm.settings).get("base")  # A tuned model follows its base's row of the same style.
    return arm.batch or "", arm.dataset, base or arm.model, place, arm.style, bool(base), arm.variant, arm.settings


def gather(lab: Lab, only: RunFilter) -> list[Result]:
    """Every set-up that has a run, in the order of the paper's table."""
    lab.require_owner(N_("see an experiment's results"))
    found = {
        (arm := Arm(*(counts[name] for name in SETUP_COLUMNS))): Result(arm, counts)
        for counts in score_counts(lab.db, only)
    }

    def results_of(rows: Sequence[Any]) -> list[tuple[Result, Any]]:
        # A batch that is under way may have begun another set-up since the first query.
        return [(found[arm], row) for row in rows if (arm := Arm(*row[: len(Arm._fields)])) in found]

    for result, row in results_of(question_counts(lab.db, only)):
        for questions in (result.questions, result.kinds.setdefault(row.kind, Questions())):
            questions.add(row)
    for result, row in results_of(ending_counts(lab.db, only)):
        result.endings.append(row)
    for result, head in zip(found.values(), setup_cells(found).values(), strict=True):
        result.head = head
        result.examples = list(load_runs(lab.db, [row.example for row in result.endings[:8]]))
    return [found[arm] for arm in sorted(found, key=_order)]


Split = list[tuple[Result, str, Questions]]
"""Set-ups' questions, in named parts."""


def split_by(lab: Lab, only: RunFilter, results: Sequence[Result], key: str) -> Split:
    """By the values of a key of the metadata. Runs that lack it come last, under an empty value."""
    lab.require_owner(N_("see an experiment's results"))
    parts: defaultdict[Arm, defaultdict[str, Questions]] = defaultdict(lambda: defaultdict(Questions))
    for row in question_counts(lab.db, only, key):
        parts[Arm(*row[: len(Arm._fields)])][row.kind or ""].add(row)
    return [
        (each, value, parts[each.arm][value]) for each in results for value in sorted(parts[each.arm], key=value_order)
    ]
