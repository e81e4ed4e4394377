"""Lists people's notes, and turns them into labels."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from react_core.analysis.saturation import Saturation, saturation
from react_core.common.errors import LabError
from react_core.common.language import _
from react_core.common.names import same_person
from react_core.records.labels import Label, Note
from react_core.records.studies import Study
from react_core.services.lab import Lab
from react_core.services.labels.labelling import keeping_given, my_labels, save_labels
from react_core.store.hints import note_hints
from react_core.store.labels import labels_of
from react_core.store.notes import noted_runs, reading_order
from react_core.store.studies import members
from react_core.trace import Record, new_id, now

MOST_NOTES = 1000
"""That are grouped at once."""


class StudyNote(NamedTuple):
    note: Note
    label: Label
    """That holds it."""


class Group(NamedTuple):
    words: tuple[str, ...]
    """Empty for the notes that are like no other."""
    notes: list[StudyNote]


class NotePlace(Record):
    run_id: str
    turn: int | None


def notes_on(lab: Lab, run_ids: Sequence[str], *, others: bool = False, study: str | None = None) -> list[Label]:
    """The standing labels that hold notes. Others' are for an owner who asks, and are then a hint."""
    others = others and lab.role == "owner"
    found = labels_of(lab.db, run_ids)
    given = [each for run_id in run_ids for each in found.get(run_id, ()) if each.notes and study in (None, each.study)]
    shown = [each for each in given if others or same_person(each.annotator, lab.user)]
    note_hints(lab.db, lab.user, [each.run_id for each in shown if not same_person(each.annotator, lab.user)])
    return shown


def grouped_notes(lab: Lab, study: Study, *, others: bool = False) -> list[Group]:
    """Groups in which a run still lacks a label come first."""
    from react_core.analysis.note_groups import group_notes  # Every list of runs loads this module, and needs no NumPy.

    run_ids = set(noted_runs(lab.db, study.name, None if others else lab.user, MOST_NOTES))
    # In the study's order, so that labelling a run moves no note.
    ordered = [run_id for run_id, _unused in members(lab.db, study.name) if run_id in run_ids]
    given = notes_on(lab, ordered, others=others, study=study.name)
    notes = [StudyNote(note, each) for each in given if not each.adjudication for note in each.notes][-MOST_NOTES:]
    found = group_notes(tuple(each.note.text for each in notes))
    groups = [Group(group.words, [notes[place] for place in group.members]) for group in found]
    grouped = {place for group in found for place in group.members}
    if alone := [each for place, each in enumerate(notes) if place not in grouped]:
        groups.append(Group((), alone))
    return sorted(groups, key=lambda group: all(each.label.label for each in group.notes))


def _with_mode(before: Label, mode_id: str, turn: int | None) -> Label:
    """Of a run's several faults, the earliest is its label."""
    others = tuple(each for each in before.secondary if each != mode_id)
    if before.label in (None, mode_id) or len(before.notes) < 2:
        return before.but(label=mode_id, step=before.step if turn is None else turn, secondary=others)
    if turn is not None and (before.step is None or turn < before.step):
        return before.but(label=mode_id, step=turn, secondary=(before.label, *others))
    return before.but(secondary=(*others, mode_id))


def label_from_notes(lab: Lab, study: Study, mode_id: str, places: Iterable[NotePlace]) -> None:
    """Gives the notes' runs this mode, as this person's label, at the earliest of the turns. Deleted runs get none."""
    if mode_id not in {mode.id for mode in study.modes}:
        raise LabError(_("That is not among this study's modes now. Someone may have changed them: choose again."))
    held = dict(members(lab.db, study.name))
    latest_first = sorted(places, key=lambda place: (place.turn is None, place.turn), reverse=True)
    turns = {place.run_id: place.turn for place in latest_first if place.run_id in held}
    mine, changed = my_labels(lab, list(turns), study.name, as_given=True), []
    for run_id, turn in turns.items():
        given = mine.get(run_id) or Label(run_id=run_id, annotator=lab.user, label=None, study=study.name)
        if (label := _with_mode(before := study.read(given), mode_id, turn)) != before:
            label = keeping_given(study, given, label if label.label == before.label else label.but(evidence=()))
            changed.append(label.but(id=new_id(), created_at=now(), skipped=False))
    save_labels(lab, changed)


def my_saturation(lab: Lab, study: Study) -> Saturation:
    """Over the runs that this person has labelled or noted."""
    order = reading_order(lab.db, study.name, lab.user)
    mine = my_labels(lab, order, study.name)
    read = (mine[run_id] for run_id in order if mine[run_id].label or (mine[run_id].notes and not mine[run_id].skipped))
    return saturation([*filter(None, [each.label]), *each.secondary] for each in read)
