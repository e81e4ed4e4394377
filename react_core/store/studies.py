"""Stored studies, their members, and how far each annotator has come."""

from collections.abc import Sequence

from sqlalchemy import Connection, case, delete, func, insert, select

from react_core.common.storable import plain
from react_core.records.set_revisions import pooled_ids
from react_core.records.studies import AnnotatorProgress, Member, Study
from react_core.store.database import Database
from react_core.store.documents import DocumentCollection
from react_core.store.schema import labels, study_runs

STUDIES = DocumentCollection("study", Study)


def with_pooled_ids(connection: Connection, study: Study) -> Study:
    others = (each for name, each in STUDIES.all_within(connection).items() if name != study.name)
    return study.but(pooled=pooled_ids(study, others))


def put_study(db: Database, study: Study, sample: Sequence[Member], by: str, *, replace: bool = False) -> bool:
    """The study and its members, or neither. False when the name is taken and `replace` is off.

    A study that is replaced keeps its label set, which only `change_set` changes.
    """
    rows = [
        {"study": study.name, "position": position, "run_id": run_id, "stratum": stratum}
        for position, (run_id, stratum) in enumerate(sample)
    ]
    with db.write() as connection:
        if stored := STUDIES.get_within(connection, study.name):
            study = study.but(modes=stored.modes, changes=stored.changes, pooled=stored.pooled)
        else:
            study = with_pooled_ids(connection, study)
        if not STUDIES.put_within(connection, study.name, study, by, replace=replace):
            return False
        connection.execute(delete(study_runs).where(study_runs.c.study == study.name))
        connection.execute(insert(study_runs), rows)
    return True


def members(db: Database, study: str) -> list[Member]:
    """In the order of labelling, which is shuffled. Runs that have been deleted are gone from it."""
    statement = select(study_runs.c.run_id, study_runs.c.stratum).where(study_runs.c.study == plain(study))
    return [(run_id, stratum) for run_id, stratum in db.rows(statement.order_by(study_runs.c.position))]


def studies_holding(db: Database, run_id: str) -> set[str]:
    return set(db.column(select(study_runs.c.study).where(study_runs.c.run_id == plain(run_id))))


def study_called(db: Database, name: str) -> Study | None:
    """By its name, or else by one that it has had."""
    if study := STUDIES.get(db, name):
        return study
    return next((each for each in reversed(STUDIES.all(db).values()) if name in each.former_names), None)


def marks_of(db: Database, study: str, annotator: str) -> dict[str, str]:
    """`labelled`, `skipped` or `noted`, for each run that this person has dealt with."""
    theirs = (labels.c.study == plain(study), labels.c.annotator == plain(annotator), labels.c.current)
    mark = case(
        (labels.c.label.is_not(None), "labelled"),
        (labels.c.skipped, "skipped"),
        (labels.c.noted, "noted"),
    )
    found = db.rows(select(labels.c.run_id, mark).where(*theirs, ~labels.c.adjudication))
    return {run_id: mark for run_id, mark in found if mark}


def progress_by_annotator(db: Database, study: str) -> dict[str, AnnotatorProgress]:
    standing = (labels.c.study == plain(study), labels.c.current, ~labels.c.adjudication)
    counts = (func.count(labels.c.label), func.count().filter(labels.c.skipped), func.count().filter(labels.c.noted))
    statement = select(labels.c.annotator, *counts).where(*standing).group_by(labels.c.annotator)
    return {
        name: AnnotatorProgress(labelled=labelled, skipped=skipped, noted=noted)
        for name, labelled, skipped, noted in sorted(db.rows(statement))
    }
