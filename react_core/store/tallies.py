"""The queries behind the scores, the failure modes and the agreement."""

from collections.abc import Iterator, Sequence
from typing import Any

from sqlalchemy import case, func, select

from react_core.common.storable import plain
from react_core.records.filters import RunFilter
from react_core.store.database import Database
from react_core.store.listing import conditions_of
from react_core.store.schema import runs, study_runs, suggestions
from react_core.store.setups import SETUP_COLUMNS

# What a failure mode's count tells runs apart by, besides their outcomes and labels.
_PLACED = runs.c[*SETUP_COLUMNS, "scorer", "question_key", "gold_key"]
_BY_VERDICT = runs.c.scorer.is_(None)
_BEFORE_LABELS = case((_BY_VERDICT, "unscored"), else_=runs.c.outcome)


def score_counts(db: Database, only: RunFilter) -> list[dict[str, Any]]:
    """One row for each set-up. Each run is in one of right, wrong, unscored, unfinished and touched."""
    setup = [runs.c[name] for name in SETUP_COLUMNS]
    own = ~runs.c.touched
    outcomes = {"right": "right", "wrong": "wrong", "unscored": "unscored", "unfinished": "open"}
    statement = select(
        *setup,
        func.count().label("runs"),
        *(func.count().filter(own, runs.c.outcome == outcome).label(name) for name, outcome in outcomes.items()),
        func.count().filter(runs.c.touched).label("touched"),
        func.count().filter(own, _BY_VERDICT, runs.c.outcome.in_(["right", "wrong"])).label("by_verdict"),
        func.avg(runs.c.f1).filter(own).label("f1"),
    )
    found = db.rows(statement.where(*conditions_of(only, db)).group_by(*setup))
    return sorted((row._asdict() for row in found), key=lambda row: [row[name] or "" for name in SETUP_COLUMNS])


def study_members(db: Database, study: str) -> Iterator[Sequence[Any]]:
    """Each run's id, stratum, outcome before anyone labelled, history and `_PLACED`, in the order of labelling."""
    drawn = select(runs.c.id, study_runs.c.stratum, _BEFORE_LABELS, runs.c.history, *_PLACED)
    drawn = drawn.join_from(study_runs, runs)
    return db.rows(drawn.where(study_runs.c.study == plain(study)).order_by(study_runs.c.position))


def label_histories(db: Database, only: RunFilter) -> Iterator[tuple[str, str, str, str]]:
    """Each labelled run's id, its question, its outcome before anyone labelled, and its history. Oldest run first."""
    statement = select(runs.c.id, runs.c.question_key + runs.c.gold_key, _BEFORE_LABELS, runs.c.history)
    statement = statement.where(runs.c.history.is_not(None), *conditions_of(only, db))
    return db.rows(statement.order_by(runs.c.seq))


def settled_runs(db: Database, only: RunFilter) -> Iterator[Sequence[Any]]:
    """Each labelled run's id, outcome, label, turn, way of settling, purpose and `_PLACED`. Oldest run first."""
    statement = select(*runs.c["id", "outcome", "label", "label_step", "settled", "purpose"], *_PLACED)
    statement = statement.where(runs.c.label.is_not(None), *conditions_of(only, db))
    # The sum keeps SQLite on the index, where it would read every run to save itself the sorting.
    return db.rows(statement.order_by(runs.c.seq + 0))


def suggested_runs(db: Database, only: RunFilter, source: str) -> Iterator[Sequence[Any]]:
    """Each run's id, outcome, suggested label and turn, and `_PLACED`. Oldest run first."""
    statement = select(runs.c.id, runs.c.outcome, suggestions.c.label, suggestions.c.step, *_PLACED)
    statement = statement.join_from(suggestions, runs).where(suggestions.c.source == plain(source))
    return db.rows(statement.where(*conditions_of(only, db)).order_by(runs.c.seq))


def judged_runs(db: Database, only: RunFilter, source: str, *, labelled: bool = False) -> Iterator[Any]:
    """Seven things about each run's labels and suggestion, and then `_PLACED`. Oldest run first."""
    theirs = runs.outerjoin(suggestions, (suggestions.c.run_id == runs.c.id) & (suggestions.c.source == plain(source)))
    statement = select(
        *(runs.c.id, (runs.c.question_key + runs.c.gold_key).label("question"), _BEFORE_LABELS.label("outcome")),
        *(runs.c.history, runs.c.label, suggestions.c.source.is_not(None).label("is_read")),
        *(suggestions.c.label.label("said"), *_PLACED),
    )
    conditions = [*conditions_of(only, db), *[runs.c.history.is_not(None)] * labelled]
    return db.rows(statement.select_from(theirs).where(*conditions).order_by(runs.c.seq))


def runs_by_stem(db: Database, stems: Sequence[str]) -> dict[str, str]:
    """For each stem of 16 characters, the id of one run that begins with it. Two files may hold the same run."""
    stem = func.substr(runs.c.id, 1, 16)
    return dict(sorted(db.rows(select(stem, runs.c.id).where(stem.in_(stems))), reverse=True))


def placed_runs(db: Database, only: RunFilter) -> Iterator[Sequence[Any]]:
    """Each run's id and `_PLACED`. Oldest run first."""
    return db.rows(select(runs.c.id, *_PLACED).where(*conditions_of(only, db)).order_by(runs.c.seq))
