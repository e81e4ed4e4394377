"""The queries behind an experiment's results. Runs that are open, unscored, edited or played are in none."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import ColumnElement, case, func, select

from react_core.common.storable import plain
from react_core.records.filters import RunFilter, scored
from react_core.store.database import Database
from react_core.store.listing import conditions_of
from react_core.store.schema import run_metadata, runs
from react_core.store.setups import SETUP_COLUMNS

_SETUP = [runs.c[name] for name in SETUP_COLUMNS]
_RIGHT = runs.c.outcome == "right"
_ENDING = case(
    (_RIGHT, "right"),
    (runs.c.status == "finished", "wrong_answer"),
    (runs.c.status == "refused", "no_answer"),
    (runs.c.format_errors > 0, "format_error"),
    (runs.c.status == "limit", "out_of_turns"),
    else_="no_answer",
)


def _where(db: Database, only: RunFilter) -> list[ColumnElement[bool]]:
    return conditions_of(scored(only), db)


def stamp(db: Database, only: RunFilter) -> tuple[int, ...]:
    """Changes whenever the results do."""
    statement = select(func.count(), func.count().filter(_RIGHT), func.sum(runs.c.seq), func.max(runs.c.created_at))
    with db.read() as connection:
        return tuple(connection.execute(statement.where(*_where(db, only))).one())


def question_counts(db: Database, only: RunFilter, key: str | None = None) -> Sequence[Any]:
    """For each set-up and kind, how many `questions` had so many `runs`, so many `hits` and such a mean `reward`.

    With a key of the metadata, its value takes the place of the kind.
    """
    kind = runs.c.kind if key is None else run_metadata.c.value
    keyed = (run_metadata.c.run_id == runs.c.id) & (run_metadata.c.key == plain(key or ""))
    figures = (func.count().label("runs"), func.count().filter(_RIGHT).label("hits"))
    # Two games, or two claims, may read alike and still be two questions.
    each = (
        select(*_SETUP, kind.label("kind"), *figures, func.avg(runs.c.reward).label("reward"))
        .select_from(runs if key is None else runs.outerjoin(run_metadata, keyed))
        .where(*_where(db, only))
        .group_by(*_SETUP, kind, runs.c.question_key, runs.c.gold_key, runs.c.question_index)
        .subquery()
    )
    return list(db.rows(select(*each.c, func.count().label("questions")).group_by(*each.c)))


def ending_counts(db: Database, only: RunFilter) -> Sequence[Any]:
    """For each set-up, `ending`, `scorer` and number of `turns`: the runs, and the sums of what they used."""
    used = ("calls", "reused", "input_tokens", "cached_tokens", "output_tokens", "seconds")
    columns = (*used, "format_errors", "turns", "scorer", "overruled", "hidden_thinking", "id")
    each = select(*_SETUP, _ENDING.label("ending"), *(runs.c[name] for name in columns))
    inner = each.where(*_where(db, only)).subquery().c
    groups = [inner[name] for name in (*SETUP_COLUMNS, "ending", "turns", "scorer")]
    statement = select(
        *groups,
        func.count().label("runs"),
        func.count().filter(inner.format_errors > 0).label("broken"),
        func.count().filter(inner.overruled).label("overruled"),
        func.count().filter(inner.hidden_thinking).label("hidden_thinking"),
        func.count(inner.input_tokens + inner.output_tokens).label("metered"),
        *(func.sum(inner[name]).label(name) for name in used),
        func.min(inner.id).label("example"),
    )
    return list(db.rows(statement.group_by(*groups)))


def run_measures(db: Database, only: RunFilter) -> Sequence[Any]:
    """Each run's question in three columns, whether it is right, whether it broke the format, its tokens and time."""
    question = (runs.c.question_key, runs.c.gold_key, runs.c.question_index)
    figures = (_RIGHT, runs.c.format_errors > 0, runs.c.input_tokens + runs.c.output_tokens, runs.c.seconds)
    return list(db.rows(select(*question, *figures).where(*_where(db, only))))


def requirement_counts(db: Database, only: RunFilter) -> Sequence[Any]:
    """For each set-up and pattern of requirements met, the number of runs."""
    groups = (*_SETUP, runs.c.requirements)
    statement = select(*groups, func.count()).where(*_where(db, only), runs.c.requirements.is_not(None))
    return list(db.rows(statement.group_by(*groups)))
