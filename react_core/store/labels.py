"""Labels are appended, never changed. Each run keeps a copy of what its labels come to.

A label's body has the mode that was given. A run's `history` has the one that it counts as in its study, after merges,
and the `label` columns have the one that it counts as outside it.
"""

import json
from collections.abc import Callable, Sequence
from functools import cache

from sqlalchemy import Connection, bindparam, select, update

from react_core.analysis.agreement import Revision
from react_core.analysis.settling import settle
from react_core.common.chunks import chunks
from react_core.common.storable import as_json, plain
from react_core.records.labels import Label
from react_core.records.set_revisions import LabelSet, default_set
from react_core.store import schema
from react_core.store.annotators import register_annotator
from react_core.store.database import Database, from_json, upsert
from react_core.store.runs import NoSuchRun
from react_core.store.search import words_to_find
from react_core.store.studies import STUDIES

_LABELS, _RUNS = schema.labels, schema.runs
# Built once, since building a statement takes longer than running it, and an import holds the write lock meanwhile.
_OF_RUN = _RUNS.c.id == bindparam("run")
_SCORED_BY = select(_RUNS.c.gold, _RUNS.c.reward, _RUNS.c.scorer).where(_OF_RUN).with_for_update()
_SETTLE = update(_RUNS).where(_OF_RUN)
# By time, not by arrival: an import may bring an older revision after a newer one.
_REVISIONS = (
    select(_LABELS.c.seq, _LABELS.c.current, _LABELS.c.label, _LABELS.c.annotator, _LABELS.c.body)
    .where(_LABELS.c.run_id == bindparam("run"))
    .order_by(_LABELS.c.created_at, _LABELS.c.seq)
)


def revisions_in(history: str | None, study: str = "") -> list[Revision]:
    """Reads a run's `history`, oldest first. With a study named, that study's alone."""
    revisions = (Revision(*each) for each in json.loads(history or "[]"))
    return [each for each in revisions if not study or each.study == study]


def _read(annotator: str, body: str) -> Label:
    """The body keeps the name as it was typed."""
    label = from_json(Label, body)
    return label if label.annotator == annotator else label.but(annotator=annotator)


def _sets_within(connection: Connection) -> Callable[[str], LabelSet]:
    return cache(lambda study: (study and STUDIES.get_within(connection, study, shared=True)) or default_set())


def insert_label(connection: Connection, label: Label) -> bool:
    """False when this very revision is already stored."""
    set_of = _sets_within(connection)
    set_of(label.study)  # The study before the run, as a change of its set takes them.
    if connection.execute(_SCORED_BY, {"run": plain(label.run_id)}).first() is None:
        raise NoSuchRun(label.run_id)
    row = label.model_dump(include={column.name for column in _LABELS.c})
    row = {name: plain(value) if isinstance(value, str) else value for name, value in row.items()}
    row |= {"annotator": register_annotator(connection, label.annotator), "current": True, "body": as_json(label)}
    row["note_words"] = words_to_find("\n".join(each.text for each in label.notes)) if label.notes else None
    row["noted"] = bool(label.notes)
    statement = upsert(connection, _LABELS).on_conflict_do_nothing().returning(_LABELS.c.seq)
    if connection.execute(statement, row).scalar() is None:
        return False
    settle_run(connection, plain(label.run_id), set_of)
    return True


def settle_run(connection: Connection, run_id: str, set_of: Callable[[str], LabelSet] | None = None) -> None:
    """Works out which revisions stand, and the run's copy of what they come to."""
    of_run, set_of = {"run": run_id}, set_of or _sets_within(connection)
    latest: dict[tuple[str, str, bool], tuple[int, Label]] = {}
    history, fits = [], dict[str | None, str]()
    for seq, current, stored, annotator, body in connection.execute(_REVISIONS, of_run).all():
        each = _read(annotator, body)
        label_set = set_of(each.study)
        each = label_set.read(each)
        history.append([getattr(each, name) for name in Revision._fields])
        if each.label:
            fits[label_set.pooled_as(each.label)] = label_set.mode(each.label).fits
            each = each.but(label=label_set.pooled_as(each.label))
        if each.label != stored:
            connection.execute(update(_LABELS).where(_LABELS.c.seq == seq).values(label=each.label))
        if not current:
            continue
        if outranked := latest.pop((each.annotator, each.study, each.adjudication), None):
            connection.execute(update(_LABELS).where(_LABELS.c.seq == outranked[0]).values(current=False))
        latest[each.annotator, each.study, each.adjudication] = seq, each
    settled = settle([each for _, each in latest.values()])
    values = {
        "label": settled.label,
        "label_step": settled.step,
        "settled": settled.how,
        "history": json.dumps(history),
    }
    if all(each is None for each in connection.execute(_SCORED_BY, of_run).one()):
        # With nothing to score it by, a run is right or wrong when its label says so.
        verdict = fits.get(settled.label, "any")
        values["outcome"] = "unscored" if verdict == "any" else verdict
    connection.execute(_SETTLE, values | of_run)


def add_labels(db: Database, labels: Sequence[Label]) -> int:
    """All or none. Returns how many were new."""
    with db.write() as connection:
        return sum(insert_label(connection, label) for label in labels)


def labels_of(
    db: Database, run_ids: Sequence[str], *, history: bool = False, as_given: bool = False
) -> dict[str, list[Label]]:
    """Oldest first. Without `history`, only the revisions that stand. Each person has one spelling.

    A merged mode is named as the one that it counts as, unless the labels are wanted `as_given`.
    """
    study_of = cache(lambda name: STUDIES.get(db, name) if name and not as_given else None)
    found: dict[str, list[Label]] = {}
    statement = select(_LABELS.c.annotator, _LABELS.c.body).order_by(_LABELS.c.created_at, _LABELS.c.seq)
    statement = statement if history else statement.where(_LABELS.c.current)
    for some in chunks(map(plain, run_ids), 500):
        for annotator, body in db.rows(statement.where(_LABELS.c.run_id.in_(some))):
            label = _read(annotator, body)
            study = study_of(label.study)
            found.setdefault(label.run_id, []).append(study.read(label) if study else label)
    return found
