"""Puts a study's notes on the page. main.js labels them through label_queue/mode_route.py."""

from collections.abc import Iterable, Sequence

from pages.components.mount import TRACE_STYLES, mount
from react_core.common.errors import one_line
from react_core.common.names import same_person
from react_core.records.filters import RunFilter
from react_core.records.label_set import Mode
from react_core.records.studies import Study
from react_core.services.lab import Lab
from react_core.services.labels.mode_naming import Proposal, proposal_for
from react_core.services.labels.notes import Group, StudyNote
from react_core.services.runs.queries import list_runs
from react_core.trace import Record, stable_id


class NoteView(Record):
    key: str
    run: str
    question: str
    outcome: str
    turn: int | None
    quote: str
    text: str
    by: str
    """Empty for one's own."""
    modes: list[Mode]
    """That its writer has given the run."""


class GroupView(Record):
    words: list[str]
    notes: list[NoteView]
    proposal: Proposal | None


class NoteBoardProps(Record):
    study: str
    annotator: str
    groups: list[GroupView]
    modes: list[Mode]
    may_add: bool


def _shown(modes: Iterable[Mode]) -> list[Mode]:
    return [mode.but(title=mode.shown_title, definition=mode.shown_definition) for mode in modes]


def show_note_board(lab: Lab, study: Study, groups: Sequence[Group]) -> None:
    ids = list({each.label.run_id for group in groups for each in group.notes})
    rows = {row.id: row for row in list_runs(lab, RunFilter(id=ids, purpose=(), blind=True), len(ids))}

    def note_view(each: StudyNote) -> NoteView:
        note, label = each
        return NoteView(
            key=stable_id(label.run_id, label.annotator, note.id),
            run=label.run_id,
            question=one_line(rows[label.run_id].question, 160),
            outcome=rows[label.run_id].outcome,
            turn=note.turn,
            quote=note.quote,
            text=note.text.strip(),
            by="" if same_person(label.annotator, lab.user) else label.annotator,
            modes=_shown(study.mode(name) for name in (label.label, *label.secondary) if name),
        )

    views = [
        GroupView(
            words=list(group.words),
            notes=[note_view(each) for each in group.notes if each.label.run_id in rows],
            proposal=None if all(each.label.label for each in group.notes) else proposal_for(lab, group),
        )
        for group in groups
    ]
    props = NoteBoardProps(
        study=study.name, annotator=lab.user, groups=views, modes=_shown(study.modes), may_add=lab.role == "owner"
    )
    mount("note_board", f"notes-{stable_id(study.name, lab.user)}", props, (*TRACE_STYLES, "note_board/style.css"))
