"""Everything that a workshop made, as one ZIP file."""

import io
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

from react_core.common.language import N_, in_english
from react_core.exporters.label_rows import csv_line
from react_core.exporters.native import WORKSHOP_RUNS
from react_core.lessons.files import course
from react_core.services.lab import Lab
from react_core.services.lessons.lesson_progress import my_answers
from react_core.services.transfer.exports import run_lines
from react_core.services.transfer.label_sheets import label_lines
from react_core.services.workshop import room_votes
from react_core.services.workshop.access import people, spending

Rows = Iterator[Sequence[object]]


def _people(lab: Lab) -> Rows:
    yield "person", "joined_at", "calls"
    for person in people(lab):
        yield person.name, person.joined_at, spending(lab, person.name).used


def _ballots(lab: Lab) -> Rows:
    yield "vote", "kind", "run_id", "turn", "field", "person", "choice", "assisted", "cast_at"
    for vote in room_votes.all_votes(lab):
        for ballot in room_votes.revealed_ballots(lab, vote.id) if vote.phase == "revealed" else ():
            subject = vote.id, vote.kind, vote.run_id, vote.turn, vote.field
            yield *subject, ballot.person, ballot.choice, ballot.assisted, ballot.created_at


def _tallies(lab: Lab) -> Rows:
    yield "vote", "kind", "run_id", "turn", "field", "choice", "votes", "fork_id"
    for vote in room_votes.all_votes(lab):
        fork = room_votes.winning_fork(lab, vote)
        for place, (choice, count) in enumerate(vote.tally):
            ran = fork.id if fork and place == 0 else None
            yield vote.id, vote.kind, vote.run_id, vote.turn, vote.field, choice, count, ran


def _answers(lab: Lab) -> Rows:
    yield "person", "lesson", "part", "answer", "right"
    lessons = course().lessons.values()
    for person in people(lab):
        for lesson in lessons:
            for part, answer in my_answers(lab.as_user(person.name), lesson).items():
                yield person.name, lesson.id, part, answer.given, answer.right


def room_archive(lab: Lab) -> bytes:
    """The ballots of a vote that is not yet revealed stay out of it."""
    lab.require_owner(N_("export the room"))
    sheets = {"people": _people, "ballots": _ballots, "tallies": _tallies, "lesson-answers": _answers}
    # The mark at the start tells Excel that a sheet is UTF-8.
    files: dict[str, Iterable[str]] = {
        # The usual export leaves out unlabelled recordings, but a vote needs the run that it was about.
        WORKSHOP_RUNS: run_lines(lab, also={vote.run_id for vote in room_votes.all_votes(lab)}),
        "labels.csv": chain("\ufeff", label_lines(lab)),
        **{f"{name}.csv": chain("\ufeff", map(csv_line, rows(lab))) for name, rows in sheets.items()},
    }
    packed = io.BytesIO()
    with in_english(), zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, lines in files.items():
            with archive.open(name, "w", force_zip64=True) as file:
                file.writelines(line.encode(errors="replace") for line in lines)
    return packed.getvalue()
