"""Renames and deletes studies, with all that is stored under their names."""

import json

from sqlalchemy import Connection, delete, select, update

from react_core.common.errors import LabError, one_line
from react_core.common.language import _
from react_core.records.studies import Study
from react_core.store.database import Database
from react_core.store.labels import settle_run
from react_core.store.schema import documents, labels, study_runs
from react_core.store.studies import STUDIES


def _held(connection: Connection, name: str) -> Study:
    if (study := STUDIES.get_within(connection, name)) is None:
        raise LabError(_("There is no study {name!r}. It may have been renamed or deleted.", name=one_line(name, 80)))
    return study


def move_study(db: Database, old: str, new: str, kinds: tuple[str, ...]) -> Study:
    """The documents of these `kinds` that bear the study's name go with it."""
    with db.write() as connection:
        study = _held(connection, old)
        if STUDIES.get_within(connection, new):
            raise LabError(_("There is already a study named {new!r}. Choose another name.", new=new))
        moving = (documents.c.kind.in_((STUDIES.kind, *kinds)), documents.c.name == old)
        connection.execute(update(documents).where(*moving).values(name=new))
        former = tuple(name for name in dict.fromkeys((*study.former_names, old)) if name != new)
        STUDIES.put_within(connection, new, study := study.but(name=new, former_names=former), "", replace=True)
        connection.execute(update(study_runs).where(study_runs.c.study == old).values(study=new))
        given = connection.execute(select(labels.c.seq, labels.c.run_id, labels.c.body).where(labels.c.study == old))
        run_ids = set()
        for seq, run_id, body in given.all():
            body = json.dumps(json.loads(body) | {"study": new}, ensure_ascii=False)
            connection.execute(update(labels).where(labels.c.seq == seq).values(study=new, body=body))
            run_ids.add(run_id)
        for run_id in sorted(run_ids):
            settle_run(connection, run_id)
    return study


def remove_study(db: Database, name: str, kinds: tuple[str, ...]) -> None:
    """With its labels and notes. Its runs stay, and so do hints: what a person has seen, they have seen."""
    with db.write() as connection:
        _held(connection, name)
        connection.execute(
            delete(documents).where(documents.c.kind.in_((STUDIES.kind, *kinds)), documents.c.name == name)
        )
        connection.execute(delete(study_runs).where(study_runs.c.study == name))
        gone = connection.execute(delete(labels).where(labels.c.study == name).returning(labels.c.run_id))
        for run_id in sorted(set(gone.scalars())):
            settle_run(connection, run_id)
