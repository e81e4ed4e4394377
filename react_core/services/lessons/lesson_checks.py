"""What is wrong with a lesson that only its runs can show. The file's own form is checked in lessons/files.py."""

from collections.abc import Iterator
from functools import lru_cache

from react_core.common.errors import LabError, one_line
from react_core.common.language import N_, _, current_language, pgettext
from react_core.lessons.files import Course
from react_core.lessons.records import Lesson, Part
from react_core.lessons.translations import TABLES
from react_core.records.room import Vote
from react_core.scoring.scorers import VERDICTS
from react_core.services.lab import Lab
from react_core.services.lessons.lesson_progress import LONGEST_ANSWER, run_named
from react_core.services.workshop.room_choices import check_subject
from react_core.store.database import Database
from react_core.styles.catalog import CLOSED_BOOK, STYLES
from react_core.tasks.catalog import TASKS
from react_core.trace import Run


def _check_vote(part: Part, run: Run) -> None:
    if part.vote_turn and part.vote != "label" and part.vote_turn > len(run.steps):
        raise LabError(
            _(
                "vote_turn is {vote_turn}, but the run ends at turn {count}. Lower it.",
                vote_turn=part.vote_turn,
                count=len(run.steps),
            )
        )
    if part.vote == "thought":
        check_subject(Vote(id="", kind="edit", run_id=run.id, turn=part.vote_turn, field="thought"), run)
    elif part.vote:
        check_subject(Vote(id="", kind=part.vote, run_id=run.id, turn=part.vote_turn), run)


def _check_goal(part: Part, run: Run) -> None:
    golds, task = run.question.golds, TASKS.get(run.question.task)
    if not golds and not (task and task.rewarded):
        raise LabError(_("The goal can't be met, since the question has no gold answer. Choose a run that has one."))
    if part.goal != "grounded":
        return
    if run.setup.style in CLOSED_BOOK:
        raise LabError(_('The goal can\'t be met, since this style observes nothing. Write goal = "right".'))
    if golds and all(gold.strip().casefold() in VERDICTS for gold in golds):
        raise LabError(_('The goal can\'t be met, since no observation states such an answer. Write goal = "right".'))


@lru_cache(maxsize=1000)
def _check(db: Database, part: Part, language: str) -> None:
    """Only a sound part is remembered, so a fault is gone as soon as its run is imported."""
    nobody = Lab(db, "", "participant")
    runs, forks = ({name: run_named(nobody, name) for name in names} for names in (part.runs, part.forks))
    if part.check and len(part.check.answer) > LONGEST_ANSWER and not part.check.choices:
        raise LabError(
            _(
                "The answer is longer than {longest_answer} characters. Shorten it, or offer choices.",
                longest_answer=LONGEST_ANSWER,
            )
        )
    if not runs:
        return
    first = runs[part.runs[0]]
    for name, fork in forks.items():
        if fork.question.key != first.question.key:
            raise LabError(
                _("The fork {name!r} is a run of another question. Take it out of forks.", name=one_line(name, 60))
            )
    for name, run in runs.items():
        if part.show == "label" and not run.done:
            raise LabError(
                _("The run {name!r} has not ended, so it can't be labelled. Take it out.", name=one_line(name, 60))
            )
    if part.turns and part.turns > len(first.steps):
        raise LabError(
            _("turns is {turns}, but the run ends at turn {count}. Lower it.", turns=part.turns, count=len(first.steps))
        )
    if part.show == "play" and first.setup.style in STYLES and STYLES[first.setup.style].phases[0] == "cot-sc":
        raise LabError(_("Nobody can play a vote among samples. Choose a run of another style."))
    _check_vote(part, first)
    if part.goal:
        _check_goal(part, first)


def _outdated(translated: Lesson | Part) -> Iterator[str]:
    for table in TABLES.values():
        if (each := getattr(translated, table)) and not each.fits(translated.original):
            yield (
                _(
                    "The {table} translation is of other words or choices than these, so it is not shown. Bring it up"
                    ' to date, and write of = "{stamp}" in it.',
                    table=table,
                    stamp=translated.original.stamp,
                )
            )


def faults(lab: Lab, course: Course, lesson: Lesson) -> list[str]:
    """What will not work as written. The shipped lessons are checked by the tests instead."""
    lab.require_owner(N_("check a lesson's file"))
    if (file := course.own.get(lesson.id)) is None:
        return []
    found = [pgettext("lesson file", "In {file}: {fault}", file=file, fault=fault) for fault in _outdated(lesson)]
    for number, part in enumerate(lesson.parts, 1):
        wrong = list(_outdated(part))
        try:
            _check(lab.db, part, current_language())
        except LabError as error:
            wrong.append(str(error))
        found += [_("In {file}, part {number}: {fault}", file=file, number=number, fault=fault) for fault in wrong]
    return found
