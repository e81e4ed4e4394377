"""How the class is doing in a lesson: who is on which part, who has done it, and what they answered."""

from collections import Counter
from dataclasses import dataclass

from react_core.common.language import N_
from react_core.lessons.records import Lesson, Part
from react_core.records.room import Place
from react_core.scoring.answer_match import answer_form
from react_core.services.lab import Lab
from react_core.services.lessons.lesson_progress import Answer, my_answers
from react_core.services.workshop.access import people
from react_core.store.room import PLACES


@dataclass(frozen=True)
class AnswerCount:
    given: str
    count: int
    right: bool


@dataclass(frozen=True)
class PartProgress:
    number: int
    part: Part
    here: list[str]
    """Those who opened this part last."""
    done: list[str]
    answers: list[AnswerCount]
    """Empty for a part with no question."""


@dataclass(frozen=True)
class ClassProgress:
    everyone: list[str]
    parts: list[PartProgress]
    finished: list[str]
    elsewhere: list[str]
    """Those who are not in the lesson, and have not finished it."""


def note_place(lab: Lab, place: Place | None) -> None:
    """None for someone who has left the lessons."""
    if PLACES.get(lab.db, lab.user) != place:
        with lab.db.write() as connection:
            PLACES.remove_within(connection, lab.user)  # So that it has a new time, and counts as a change.
            if place:
                PLACES.put_within(connection, lab.user, place, lab.user, replace=True)


def _counted(part: Part, answers: list[Answer]) -> list[AnswerCount]:
    """Choices keep their order. Typed answers that say the same are one, and the commonest come first."""
    if (check := part.check) is None:
        return []
    if check.choices:
        chosen = Counter(answer.given for answer in answers)
        return [AnswerCount(choice, chosen[choice], choice == check.answer) for choice in check.choices]
    spellings: dict[str, str] = {}
    typed = Counter(
        (check.answer if each.right else spellings.setdefault(answer_form(each.given), each.given), each.right)
        for each in answers
    )
    return [AnswerCount(given, count, right) for (given, right), count in typed.most_common()]


def class_progress(lab: Lab, lesson: Lesson) -> ClassProgress:
    lab.require_owner(N_("see how the class is doing"))
    answers = {person.name: my_answers(lab.as_user(person.name), lesson) for person in people(lab)}
    last, places = len(lesson.parts), PLACES.all(lab.db)
    at = {name: min(place.part, last) for name, place in places.items() if place.lesson == lesson.id}
    parts = []
    for number, part in enumerate(lesson.parts, 1):
        given = {name: theirs[number] for name, theirs in answers.items() if number in theirs}
        here = [name for name in answers if at.get(name) == number]
        parts.append(PartProgress(number, part, here, list(given), _counted(part, list(given.values()))))
    # A lesson that checks nothing is finished by reaching its end.
    needed = [each.done for each in parts if each.part.checked] or [parts[-1].here]
    finished = [name for name in answers if all(name in names for names in needed)]
    elsewhere = [name for name in answers if name not in at and name not in finished]
    return ClassProgress(list(answers), parts, finished, elsewhere)
