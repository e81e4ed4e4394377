"""Where the host can send the room: each place's title, and a link to it."""

from pages.components.links import LESSONS, ROOM, STEP
from pages.components.vote.content import question_of
from react_core.common.language import _
from react_core.lessons.files import course
from react_core.records.room import AnswerChart, Destination
from react_core.services.lab import Lab
from react_core.services.runs.queries import find_run
from react_core.services.workshop.room_votes import load_vote


def title_of(lab: Lab, place: Destination | AnswerChart) -> str:
    if place.kind == "vote":
        return question_of(load_vote(lab, place.id))
    if place.kind == "run":
        run = find_run(lab, place.id)
        return run.question.text if run else _("A deleted run")
    if (lesson := course().lessons.get(place.id)) is None:
        return _("A deleted lesson")
    if place.part and place.part <= len(lesson.parts):
        return lesson.parts[place.part - 1].wording().title
    return lesson.wording().title


def link_to(place: Destination | AnswerChart, caption: str, *, primary: bool = False) -> None:
    match place.kind:
        case "run":
            STEP.link(caption, {"run": place.id}, icon="arrow_forward", primary=primary)
        case "lesson" | "chart":
            LESSONS.link(caption, {"lesson": place.id, "part": place.part}, icon="arrow_forward", primary=primary)
        case "vote":
            ROOM.link(caption, {"vote": place.id}, icon="arrow_forward", primary=primary)
