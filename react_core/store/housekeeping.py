"""Renames and deletes runs, and adds to what is known of their questions."""

import json
from collections import Counter
from collections.abc import Callable, Sequence

from sqlalchemy import Column, ColumnElement, Connection, delete, func, select, update

from react_core.common.chunks import chunks
from react_core.common.storable import as_json
from react_core.records.filters import RunFilter
from react_core.records.labels import Label
from react_core.records.studies import Loss, StudyLoss
from react_core.store.database import Database, from_json
from react_core.store.listing import conditions_of
from react_core.store.runs import refresh_columns
from react_core.store.schema import documents, labels, runs, study_runs
from react_core.store.shrinking import recount_studies
from react_core.store.studies import STUDIES
from react_core.trace import Question


def move_batch(db: Database, old: str, new: str, kinds: tuple[str, ...]) -> None:
    """The documents of these `kinds` that bear the batch's name go with it."""
    of_kinds = documents.c.kind.in_(kinds)
    with db.write() as connection:
        connection.execute(update(runs).where(runs.c.batch == old).values(batch=new))
        connection.execute(delete(documents).where(of_kinds, documents.c.name == new))
        connection.execute(update(documents).where(of_kinds, documents.c.name == old).values(name=new))


def _counts(connection: Connection, column: Column[str], *conditions: ColumnElement[bool]) -> dict[str, int]:
    statement = select(column, func.count()).where(*conditions).group_by(column).order_by(column)
    return {row[0]: row[1] for row in connection.execute(statement)}


def loss_of(db: Database, only: RunFilter) -> Loss:
    """What `remove_runs` would take away."""
    studies, chosen = STUDIES.all(db).values(), conditions_of(only, db)
    going = select(runs.c.id).where(*chosen)
    with db.read() as connection:
        batches = _counts(connection, runs.c.batch, *chosen)
        members = _counts(connection, study_runs.c.study, study_runs.c.run_id.in_(going))
        standing = select(labels.c.annotator, labels.c.body).where(labels.c.current, labels.c.run_id.in_(going))
        read = [(name, from_json(Label, body)) for name, body in connection.execute(standing)]
    given = [(name, label.study) for name, label in read if label.label or label.notes]
    by_study = Counter(study for _, study in given)
    touched = (
        each
        for each in studies
        if each.name in members or (each.size and db.value(going.where(*conditions_of(each.population, db)).limit(1)))
    )
    losses = tuple(StudyLoss(each, members.get(each.name, 0), by_study[each.name]) for each in touched)
    return Loss(sum(batches.values()), dict(Counter(name for name, _ in given).most_common()), losses)


def remove_runs(db: Database, only: RunFilter) -> int:
    """Their turns, labels and suggestions go with them, and studies shrink. Forks hold their own turns, and stay."""
    touched = [each.study.name for each in loss_of(db, only).studies]
    with db.write() as connection:
        removed = connection.execute(delete(runs).where(*conditions_of(only, db))).rowcount
        recount_studies(db, connection, touched)
    return removed


def restate_questions(db: Database, run_ids: Sequence[str], restated: Callable[[Question, bool], Question]) -> int:
    """`restated` is told whether the run was imported, and must keep the text and the gold answer."""
    changed = 0
    for ids in chunks(run_ids):
        some = select(runs.c.id, runs.c.imported, runs.c.body).where(runs.c.id.in_(ids))
        with db.write() as connection:
            for run_id, imported, text in connection.execute(some.with_for_update()).all():
                body = json.loads(text)
                old = Question.model_validate(body["question"])
                if (new := restated(old, imported)) == old:
                    continue
                text = json.dumps(body | {"question": json.loads(as_json(new))}, ensure_ascii=False)
                change = update(runs).where(runs.c.id == run_id).values(body=text, revision=runs.c.revision + 1)
                changed += connection.execute(change).rowcount
                refresh_columns(connection, [run_id])
    return changed
