"""What rules and judges make of runs: one suggestion for each run and source, apart from people's labels."""

from collections.abc import Iterator, Sequence

from sqlalchemy import ColumnElement, exists, func, select

from react_core.common.chunks import chunks
from react_core.common.storable import plain
from react_core.records.filters import RunFilter
from react_core.records.labels import Suggestion
from react_core.store.database import Database, upsert
from react_core.store.listing import conditions_of, paged
from react_core.store.schema import runs, suggestions

_WITH_RUNS = suggestions.join(runs, runs.c.id == suggestions.c.run_id)
_EXAMPLE = "example for "  # not translated
"""Before a judge's source, it marks the labels that the judge was shown. They travel and go with their runs."""


def save_suggestions(db: Database, made: Sequence[Suggestion]) -> None:
    """Replaces what the same source said before. A run that has been deleted meanwhile is passed over."""
    rows = {
        (each.run_id, each.source): each.model_dump() | {"source": plain(each.source), "evidence": plain(each.evidence)}
        for each in made
    }
    if not rows:
        return
    with db.write() as connection:
        held = select(runs.c.id).where(runs.c.id.in_([each.run_id for each in made]))
        stored = set(connection.execute(held.with_for_update(read=True, key_share=True)).scalars())
        statement = upsert(connection, suggestions)
        changes = {name: statement.excluded[name] for name in ("label", "step", "evidence")}
        if kept := [row for (run_id, _), row in sorted(rows.items()) if run_id in stored]:
            connection.execute(statement.on_conflict_do_update(index_elements=["run_id", "source"], set_=changes), kept)


def suggestions_for(db: Database, run_ids: Sequence[str]) -> dict[str, list[Suggestion]]:
    """Abstentions too. The rules come first, then the judges by name."""
    found: dict[str, list[Suggestion]] = {}
    statement = select(suggestions).order_by(suggestions.c.source != "rules", suggestions.c.source)
    for some in chunks(run_ids, 500):
        for row in db.rows(statement.where(suggestions.c.run_id.in_(some))):
            found.setdefault(row.run_id, []).append(Suggestion(**row._mapping))
    return found


def _from(db: Database, only: RunFilter, source: str) -> list[ColumnElement[bool]]:
    return [suggestions.c.source == plain(source), *conditions_of(only, db)]


def each_suggestion(db: Database, only: RunFilter, source: str) -> Iterator[Suggestion]:
    """Oldest run first."""
    statement = select(runs.c.seq, suggestions).select_from(_WITH_RUNS).where(*_from(db, only, source))
    return (Suggestion(**row._mapping) for row in paged(db, statement))


def count_suggestions(db: Database, only: RunFilter, source: str) -> dict[str | None, int]:
    """By label, where None is an abstention."""
    # An outer join, so that the database goes through the runs in order. From the other side it jumps among them.
    theirs = runs.outerjoin(suggestions, (suggestions.c.run_id == runs.c.id) & (suggestions.c.source == plain(source)))
    statement = select(suggestions.c.label, func.count(suggestions.c.source)).select_from(theirs)
    return {
        label: n for label, n in db.rows(statement.where(*conditions_of(only, db)).group_by(suggestions.c.label)) if n
    }


def suggestion_sources(db: Database, only: RunFilter) -> list[str]:
    """The rules come first, then the judges by name."""
    first = select(runs.c.seq).select_from(_WITH_RUNS).limit(1)
    known = db.column(select(suggestions.c.source).distinct().where(~suggestions.c.source.startswith(_EXAMPLE)))
    found = [source for source in known if db.column(first.where(*_from(db, only, source)))]
    return sorted(found, key=lambda source: (source != "rules", source))


def unsuggested_runs(db: Database, only: RunFilter, source: str) -> list[str]:
    """The ids of the ended runs that this source has yet to see, oldest first."""
    has_one = exists().where(suggestions.c.run_id == runs.c.id, suggestions.c.source == plain(source))
    statement = select(runs.c.id).where(*conditions_of(only, db), runs.c.outcome != "open", ~has_one)
    return db.column(statement.order_by(runs.c.seq))


def save_examples(db: Database, source: str, shown: Sequence[Suggestion]) -> None:
    save_suggestions(db, [each.but(source=_EXAMPLE + source) for each in shown])


def examples_of(db: Database, source: str) -> list[Suggestion]:
    """The labels that a judge was shown, with their notes as evidence."""
    statement = select(suggestions).where(suggestions.c.source == plain(_EXAMPLE + source))
    return [Suggestion(**row._mapping) for row in db.rows(statement.order_by(suggestions.c.run_id))]
