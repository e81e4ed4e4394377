"""A lesson's runs, and how far each person has come."""

import re

from react_core.common.errors import LabError, one_line
from react_core.common.language import N_, _
from react_core.lessons.records import Lesson, Part
from react_core.records.filters import RunFilter
from react_core.scoring.answer_match import tokens
from react_core.services.lab import LONGEST_NAME, Lab
from react_core.services.runs import recordings
from react_core.store.annotators import known_as
from react_core.store.documents import DocumentCollection
from react_core.store.listing import list_runs
from react_core.store.runs import find_run
from react_core.store.studies import marks_of
from react_core.trace import Record, Run, stable_id

LONGEST_ANSWER = 300
_FEW_RUNS = 20
# Chinese and Japanese put no spaces between words.
_UNSPACED = re.compile("[\u3040-\u9fff]")


class RunMissing(LabError):
    """A lesson names a run that the store lacks."""


class Answer(Record):
    given: str
    right: bool


# not translated
_ANSWERS = DocumentCollection("lesson answer", Answer)


def _run_id(name: str) -> str:
    is_recording = re.fullmatch(r"([^/]+/){1,2}\d+(/[^/]+){1,2}", name)
    return recordings.recording_id(name) if is_recording else name


def run_named(lab: Lab, name: str) -> Run:
    run = recordings.find_stored_or_shipped(lab.db, _run_id(name))
    if run is None:
        raise RunMissing(
            _(
                "This part needs the run {name!r}, which is not in this lab. Correct the lesson's file, import the "
                "run, or restore the recordings if they were deleted.",
                name=one_line(name, 60),
            )
        )
    return run


def restore_recordings(lab: Lab) -> None:
    lab.require_owner(N_("restore the recordings"))
    for name in ("runs.jsonl", "lessons.jsonl"):
        recordings.seed_runs(lab.db, recordings.RECORDINGS / name)


def _prefix(name: str) -> str:
    return f"{stable_id(name)}/"


def _key(name: str, lesson: Lesson, part: Part) -> str:
    """By what is asked, so that an answer stays with its part when parts move, and lapses when the check changes."""
    asked = part.check and (part.check.question, part.check.answer)
    return _prefix(name) + stable_id(lesson.id, part.title, part.runs, part.goal, asked)


# not translated: it is stored, and the same on every computer
def study_name(lesson: Lesson) -> str:
    return f"Lesson {lesson.id}"[:LONGEST_NAME]


def _has_labelled(lab: Lab, lesson: Lesson) -> bool:
    marks = marks_of(lab.db, study_name(lesson), known_as(lab.db, lab.user))
    return all(marks.get(_run_id(name)) == "labelled" for name in lesson.runs_to_label)


def my_answers(lab: Lab, lesson: Lesson) -> dict[int, Answer]:
    """By the part's number, which counts from 1. A part for labelling is done while every run has their label."""
    answers: dict[int, Answer] = {}
    for name in lab.names:
        stored = _ANSWERS.all(lab.db, _prefix(name))
        keys = {number: _key(name, lesson, part) for number, part in enumerate(lesson.parts, 1)}
        answers = {number: stored[key] for number, key in keys.items() if key in stored} | answers
    for number, part in enumerate(lesson.parts, 1):
        if part.show == "label":
            answers.pop(number, None)
            if _has_labelled(lab, lesson):
                answers[number] = Answer(given=lab.user, right=True)
    return dict(sorted(answers.items()))


def is_newcomer(lab: Lab) -> bool:
    """Has answered nothing in any lesson, and has made only a few runs."""
    made = list_runs(lab.db, RunFilter(created_by=lab.names, recorded=False), _FEW_RUNS)
    return len(made) < _FEW_RUNS and not any(_ANSWERS.all(lab.db, _prefix(name)) for name in lab.names)


def note_answer(lab: Lab, lesson: Lesson, part: Part, answer: Answer) -> None:
    """The first answer stands, because giving it reveals the right one."""
    _ANSWERS.put(lab.db, _key(lab.user, lesson, part), answer, lab.user, replace=False)


def answer_check(lab: Lab, lesson: Lesson, part: Part, given: str | None) -> None:
    if part.check is None:
        raise LabError(_("This part has no question. Reload the page."))
    if not given or not given.strip():
        raise LabError(_("Choose an answer first.") if part.check.choices else _("Type an answer first."))
    given = part.as_stored(given)
    note_answer(lab, lesson, part, Answer(given=one_line(given, LONGEST_ANSWER), right=part.check.accepts(given)))


def _words(text: str) -> str:
    """Between spaces. A minus sign is part of its number, and a dash between two numbers is not."""
    spaced = " ".join(["", *tokens(_UNSPACED.sub(r" \g<0> ", text)), ""])
    return re.sub("(?<![0-9]) - ", " -", spaced)


def _is_grounded(run: Run) -> bool:
    """Whether an observation that nobody edited holds the answer, as whole words."""
    honest = (step for step in run.steps if all(change.field != "observation" for change in step.changes))
    seen = [_words(call.observation) for step in honest for call in step.tool_calls if call.observation]
    return any(_words(answer) in text for answer in (run.answer, *run.question.golds) if answer for text in seen)


def reach_goal(lab: Lab, lesson: Lesson, part: Part, run_id: str) -> None:
    """Raises LabError with what is still lacking."""
    run, start = find_run(lab.db, run_id), run_named(lab, part.runs[0])
    if run is None or run.question.key != start.question.key or not run.done:
        raise LabError(_("Not yet: take the run below to its end, then check again."))
    if not run.em:
        raise LabError(_("Not yet: the run below ends without the right answer. Edit a turn, and check again."))
    if part.goal == "grounded" and not _is_grounded(run):
        raise LabError(_("Not yet: the answer is right, but no unedited observation shows it. Go back and find it."))
    note_answer(lab, lesson, part, Answer(given=run.id, right=True))


def start_over(lab: Lab, lesson: Lesson) -> None:
    """Forgets this person's own answers. Runs and labels stay."""
    for name in lab.names:
        for part in lesson.parts:
            _ANSWERS.remove(lab.db, _key(name, lesson, part))
