"""Finds the labels that hold notes."""

from sqlalchemy import func, select

from react_core.common.storable import plain
from react_core.store.annotators import spelling_of
from react_core.store.database import Database
from react_core.store.schema import labels


def noted_runs(db: Database, study: str, person: str | None, limit: int) -> list[str]:
    """The latest to be written on, oldest first. With no person, by anyone."""
    standing = (labels.c.study == plain(study), labels.c.current, labels.c.note_words.is_not(None))
    whose = () if person is None else (labels.c.annotator == spelling_of(person),)
    statement = select(labels.c.run_id).where(*standing, *whose).group_by(labels.c.run_id)
    return db.column(statement.order_by(func.max(labels.c.seq).desc()).limit(limit))[::-1]


def reading_order(db: Database, study: str, person: str) -> list[str]:
    """The runs of which this person has said anything, by when they first did."""
    theirs = (labels.c.study == plain(study), labels.c.annotator == spelling_of(person), ~labels.c.adjudication)
    statement = select(labels.c.run_id).where(*theirs).group_by(labels.c.run_id)
    return db.column(statement.order_by(func.min(labels.c.created_at), labels.c.run_id))
