"""Changes a study's label set, and with it what the study's labels come to."""

from collections.abc import Callable

from sqlalchemy import Connection, func, select

from react_core.common.errors import LabError, one_line
from react_core.common.language import _
from react_core.common.storable import plain
from react_core.records.labels import Label
from react_core.records.set_revisions import SetChange
from react_core.records.studies import Study
from react_core.store.annotators import spelling_of
from react_core.store.database import Database, from_json
from react_core.store.labels import settle_run
from react_core.store.schema import labels, study_runs
from react_core.store.studies import STUDIES, with_pooled_ids


def _settle(connection: Connection, study: str, among: set[str | None] | None = None) -> None:
    theirs = select(labels.c.run_id).where(labels.c.study == plain(study)).distinct().order_by(labels.c.run_id)
    for run_id in (
        connection.execute(theirs if among is None else theirs.where(labels.c.label.in_(among))).scalars().all()
    ):
        settle_run(connection, run_id)


def settle_study(db: Database, study: str) -> None:
    """For labels that were stored before their study was."""
    with db.write() as connection:
        _settle(connection, study)


def change_set(db: Database, name: str, plan: Callable[[Study], SetChange | None]) -> Study:
    """`plan` sees the set as it stands, and nobody else can change it meanwhile. None changes nothing."""
    with db.write() as connection:
        if (old := STUDIES.get_within(connection, name)) is None:
            raise LabError(
                _("There is no study {name!r}. It may have been renamed or deleted.", name=one_line(name, 80))
            )
        if (change := plan(old)) is None:
            return old
        new = with_pooled_ids(connection, old.but(modes=old.listed_after(change), changes=(*old.changes, change)))
        STUDIES.put_within(connection, name, new, change.by, replace=True)

        def counted(study: Study, label: str) -> tuple[str | None, str]:
            return study.pooled_as(label), study.mode(label).fits

        _settle(
            connection, name, {old.pooled_as(each) for each in new.known if counted(old, each) != counted(new, each)}
        )
    return new


def count_given(db: Database, study: str, annotator: str) -> dict[str | None, int]:
    """One person's standing labels, by what they count as outside the study."""
    theirs = (labels.c.study == plain(study), labels.c.annotator == spelling_of(annotator), labels.c.current)
    statement = select(labels.c.label, func.count()).where(*theirs, ~labels.c.adjudication).group_by(labels.c.label)
    return dict(db.rows(statement))


def labels_given(db: Database, study: Study, modes: set[str]) -> list[Label]:
    """The standing labels that count as these modes, as they were given, in the order of labelling."""
    drawn = (study_runs.c.run_id == labels.c.run_id) & (study_runs.c.study == labels.c.study)
    standing = (
        labels.c.study == plain(study.name),
        labels.c.current,
        labels.c.label.in_([*map(study.pooled_as, modes)]),
    )
    statement = select(labels.c.annotator, labels.c.body).join(study_runs, drawn).where(*standing)
    found = db.rows(statement.order_by(study_runs.c.position))
    return [from_json(Label, body).but(annotator=annotator) for annotator, body in found]
