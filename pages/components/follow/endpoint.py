"""The route that tells a browser where the host has sent the room, and notes how far it has followed."""

from pydantic import Field

from pages.components.links import LESSONS, STEP
from pages.components.outbox import Action
from react_core.services.lab import Lab
from react_core.services.workshop.room_stage import current_stage, note_followed
from react_core.trace import Record


class FollowAction(Action):
    followed: int | None
    """None only asks."""


class FollowRequest(Record):
    actions: list[FollowAction] = Field(max_length=100)


class FollowAnswer(Record):
    refusals: dict[str, str]
    sendings: int
    vote: str | None
    run: str | None
    href: str | None


REQUEST, RESPONSE = FollowRequest, FollowAnswer


def respond(lab: Lab, request: FollowRequest) -> FollowAnswer:
    if followed := max((action.followed or 0 for action in request.actions), default=0):
        note_followed(lab, followed)
    stage = current_stage(lab)
    place = {stage.sent_to.kind: stage.sent_to.id} if stage.sent_to else {}
    href = STEP.href({"run": place["run"]}) if "run" in place else None
    if stage.sent_to and "lesson" in place:
        href = LESSONS.href({"lesson": place["lesson"], "part": stage.sent_to.part})
    return FollowAnswer(refusals={}, sendings=stage.sendings, vote=place.get("vote"), run=place.get("run"), href=href)
