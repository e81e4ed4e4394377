"""Stored diagnoses. Their forks are ordinary runs."""

from sqlalchemy import delete, exists, func, select

from react_core.common.storable import plain
from react_core.diagnosis.records import Diagnosis
from react_core.records.labels import Label
from react_core.records.set_revisions import own_id
from react_core.store.annotators import spelling_of
from react_core.store.database import Database, from_json
from react_core.store.documents import DocumentCollection
from react_core.store.schema import documents, labels, runs
from react_core.trace import stable_id

DIAGNOSES = DocumentCollection("diagnosis", Diagnosis)


def diagnoses_of(db: Database, run_id: str) -> list[Diagnosis]:
    """Latest first."""
    found = (each for each in DIAGNOSES.all(db, f"{run_id}:").values() if each.run_id == run_id)
    return sorted(found, key=lambda each: each.updated_at, reverse=True)


def latest_diagnoses(db: Database, limit: int, *, recorded: bool) -> list[Diagnosis]:
    shipped = documents.c.created_by == ""
    statement = select(documents.c.body).where(documents.c.kind == DIAGNOSES.kind, shipped if recorded else ~shipped)
    found = db.column(statement.order_by(documents.c.created_at.desc()).limit(limit))
    return [from_json(Diagnosis, body) for body in found]


def attached_forks(
    db: Database, run_id: str | None = None, by: str | None = None
) -> dict[tuple[str, str], tuple[str, ...]]:
    """By run and label, from every revision: adding a note to a label does not drop its evidence."""
    statement = (
        select(labels.c.label, labels.c.body).where(labels.c.body.like('%"evidence":%["%')).order_by(labels.c.seq)
    )
    if run_id is not None:
        statement = statement.where(labels.c.run_id == plain(run_id))
    if by is not None:
        statement = statement.where(labels.c.annotator == spelling_of(by))
    found: dict[tuple[str, str], tuple[str, ...]] = {}
    for counted, body in db.rows(statement):
        label = from_json(Label, body)
        key = label.run_id, own_id(counted) or ""
        found[key] = tuple(dict.fromkeys([*found.get(key, ()), *label.evidence]))
    return found


def remove_orphans(db: Database) -> None:
    """The diagnoses of runs that are gone, and their forks."""
    parents = runs.alias()
    orphans = delete(runs).where(runs.c.purpose == "diagnosis", ~exists().where(parents.c.id == runs.c.parent_id))
    subject = func.substr(documents.c.name, 1, func.length(documents.c.name) - len(f":{stable_id()}"))
    with db.write() as connection:
        while connection.execute(orphans).rowcount:
            pass  # A fork may have been diagnosed in its turn.
        gone = ~exists().where(runs.c.id == subject)
        connection.execute(delete(documents).where(documents.c.kind == DIAGNOSES.kind, gone))
