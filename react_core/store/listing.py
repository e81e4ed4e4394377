"""Finds and counts runs without loading their turns."""

from collections.abc import Iterator, Sequence
from dataclasses import fields
from typing import Any

from sqlalchemy import ColumnElement, Select, case, cast, func, literal_column, null, or_, select, union_all

from react_core.common.storable import plain
from react_core.records.filters import METADATA, RunFilter, RunRow
from react_core.store.annotators import given_by_others, spelling_of
from react_core.store.database import Database
from react_core.store.run_metadata import has_metadata, metadata_value
from react_core.store.schema import labels, run_metadata, runs, study_runs
from react_core.store.search import matching, noted_with

# With nothing to score it by, a run takes its outcome from its label.
_BY_VERDICT = runs.c.scorer.is_(None) & (runs.c.outcome != literal_column("'open'"))
_UNLABELLED: dict[str, ColumnElement[Any]] = {
    "outcome": case((_BY_VERDICT, literal_column("'unscored'")), else_=runs.c.outcome).label("blind_outcome"),
    **{name: cast(null(), runs.c[name].type).label(f"blind_{name}") for name in ("label", "label_step", "settled")},
}


def _seen_by(viewer: str, name: str) -> ColumnElement[Any]:
    """On a run that others have labelled, the viewer's own label alone, and no verdict that rests on labels."""
    shared = runs.c.settled.is_not(None) & runs.c.id.in_(given_by_others(viewer))
    given = (labels.c.annotator == spelling_of(viewer), labels.c.current, labels.c.label.is_not(None))
    mine = select(labels.c.label).where(labels.c.run_id == runs.c.id, *given).order_by(labels.c.seq.desc()).limit(1)
    if name == "outcome":
        return case((_BY_VERDICT & shared, "unscored"), else_=runs.c.outcome).label("seen_outcome")
    instead = mine.correlate(runs).scalar_subquery() if name == "label" else null()
    return case((shared, instead), else_=runs.c[name]).label(f"seen_{name}")


def column_of(only: RunFilter, name: str) -> ColumnElement[Any]:
    if name.startswith(METADATA):
        return metadata_value(name.removeprefix(METADATA)).label("metadata_value")
    if only.viewer and name in _UNLABELLED:
        return _seen_by(only.viewer, name)
    return _UNLABELLED.get(name, runs.c[name]) if only.blind else runs.c[name]


def _drawn_by(study: str) -> ColumnElement[bool]:
    return runs.c.id.in_(select(study_runs.c.run_id).where(study_runs.c.study == plain(study)))


def _holding(only: RunFilter, db: Database) -> ColumnElement[bool]:
    in_trace = matching(only.text, is_sqlite=db.is_sqlite)
    if only.blind and not only.searcher:
        return runs.c.seq.in_(in_trace)
    return runs.c.seq.in_(union_all(noted_with(only.text, only.searcher or only.viewer), in_trace))


def conditions_of(only: RunFilter, db: Database) -> list[ColumnElement[bool]]:
    conditions: list[ColumnElement[bool]] = []
    kept = [_drawn_by(only.drawn_by)] if only.drawn_by else []
    for field in fields(only):
        wanted = getattr(only, field.name)
        if field.name == "text":
            conditions += [or_(_holding(only, db), *kept)] if wanted.strip() else []
        elif field.name == "metadata":
            conditions += [has_metadata(key, [value for of, value in wanted if of == key]) for key in dict(wanted)]
        elif field.name == "study":
            conditions += [_drawn_by(wanted)] if wanted else []
        elif field.name == "idle_recordings":
            conditions += [] if wanted else [or_(~runs.c.recorded, column_of(only, "settled").is_not(None))]
        elif field.name in ("blind", "viewer", "searcher", "drawn_by"):
            continue
        elif isinstance(wanted, bool):
            conditions.append(runs.c[field.name] == wanted)
        elif wanted:
            named = column_of(only, field.name).in_([plain(each) for each in wanted if each is not None])
            lacking = [column_of(only, field.name).is_(None)] if None in wanted else []
            by_label = field.name == "label" or (field.name == "outcome" and "unscored" in wanted)
            conditions.append(or_(named, *lacking, *kept * by_label))
    return conditions


def _brief(db: Database, only: RunFilter) -> "Select[*tuple[Any, ...]]":
    return select(*(column_of(only, field.name) for field in fields(RunRow))).where(*conditions_of(only, db))


def list_runs(db: Database, only: RunFilter, limit: int, offset: int = 0, *, newest: bool = False) -> list[RunRow]:
    order = runs.c.seq.desc() if newest else runs.c.seq
    found = db.rows(_brief(db, only).order_by(order).limit(limit).offset(offset))
    return [RunRow(*row) for row in found]


def paged(db: Database, statement: "Select[*tuple[Any, ...]]") -> Iterator[Any]:
    """Oldest run first, in flat memory and with no transaction held open. The statement selects `runs.seq`."""
    last = 0
    while rows := list(db.rows(statement.where(runs.c.seq > last).order_by(runs.c.seq).limit(2000))):
        yield from rows
        last = rows[-1].seq


def each_run(db: Database, only: RunFilter) -> Iterator[RunRow]:
    return (RunRow(*row) for row in paged(db, _brief(db, only)))


def run_ids(db: Database, only: RunFilter) -> list[str]:
    """In no order."""
    return db.column(select(runs.c.id).where(*conditions_of(only, db)))


def count_runs(db: Database, only: RunFilter) -> int:
    return db.value(select(func.count()).select_from(runs).where(*conditions_of(only, db))) or 0


def count_by(db: Database, only: RunFilter, *columns: str) -> dict[tuple[Any, ...], int]:
    grouped = [column_of(only, name) for name in columns]
    statement = select(*grouped, func.count()).where(*conditions_of(only, db)).group_by(*grouped)
    return {tuple(row[:-1]): row[-1] for row in db.rows(statement)}


def metadata_keys(db: Database, only: RunFilter) -> dict[str, int]:
    """How many values each key has among these runs. Having none counts as one more."""
    chosen, rows = select(runs.c.id).where(*conditions_of(only, db)), run_metadata.c
    counts = select(rows.key, func.count(rows.value.distinct()), func.count()).where(rows.run_id.in_(chosen))
    if not db.value(select(rows.key).limit(1)):
        return {}
    total = count_runs(db, only)
    return {key: values + (having < total) for key, values, having in sorted(db.rows(counts.group_by(rows.key)))}


def metadata_values(db: Database, only: RunFilter, keys: Sequence[str]) -> list[tuple[str, str, int]]:
    """Each key and value, and how many of these runs have it."""
    chosen, rows = select(runs.c.id).where(*conditions_of(only, db)), run_metadata.c
    counts = select(rows.key, rows.value, func.count()).where(rows.key.in_(map(plain, keys)), rows.run_id.in_(chosen))
    return list(db.rows(counts.group_by(rows.key, rows.value)))


def values_by_run(db: Database, only: RunFilter, key: str) -> dict[str, str]:
    """Runs that lack the key are left out."""
    found = select(runs.c.id, run_metadata.c.value).join_from(runs, run_metadata)
    return dict(db.rows(found.where(run_metadata.c.key == plain(key), *conditions_of(only, db))))


def batch_names(db: Database) -> list[str]:
    """Newest first."""
    statement = select(runs.c.batch).where(runs.c.batch.is_not(None)).group_by(runs.c.batch)
    return db.column(statement.order_by(func.min(runs.c.seq).desc()))
