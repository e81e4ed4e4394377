"""Where the host has sent the room, and what is on the projector."""

from react_core.common.errors import LabError
from react_core.common.language import N_, _
from react_core.lessons.files import course
from react_core.lessons.records import Lesson
from react_core.records.filters import RunFilter, RunRow
from react_core.records.room import AnswerChart, Destination, Lead, Stage
from react_core.services.lab import Lab
from react_core.services.workshop.access import in_workshop, people
from react_core.services.workshop.limits import as_seen_by
from react_core.store.documents import DocumentCollection
from react_core.store.listing import list_runs
from react_core.store.room import VOTES, NoSuchVote, change_stage, stage_of
from react_core.store.runs import find_run, load_run
from react_core.trace import Record


class _Followed(Record):
    sendings: int


_FOLLOWED = DocumentCollection("followed", _Followed)


def _check(lab: Lab, place: Destination | AnswerChart) -> None:
    if place.kind == "run":
        load_run(lab.db, place.id)
    elif place.kind == "vote" and VOTES.get(lab.db, place.id) is None:
        raise NoSuchVote
    elif place.kind in ("lesson", "chart"):
        if (lesson := course().lessons.get(place.id)) is None:
            raise LabError(_("There is no such lesson. Choose one from the list."))
        if place.part is not None and not 1 <= place.part <= len(lesson.parts):
            raise LabError(_("This lesson has no such part. Choose one from the list."))


def send_everyone(lab: Lab, place: Destination) -> None:
    """Everyone's page goes there once, and so does the projector. People are free to move on afterwards."""
    lab.require_owner(N_("send the room somewhere"))
    _check(lab, place)
    root = load_run(lab.db, place.id).root_id if place.kind == "run" else ""

    def sent(stage: Stage) -> Stage:
        stage = stage.but(sent_to=place, sendings=stage.sendings + 1, projected=place, projected_turns=None)
        if place.kind == "run":
            return stage.but(lead=Lead(sending=stage.sendings, root=root, run=place.id))
        return stage.but(lead=None, lesson=place.id) if place.kind == "lesson" else stage

    change_stage(lab.db, sent, lab.user)


def project(lab: Lab, place: Destination | AnswerChart | None) -> None:
    """With None, the projector shows how to join."""
    lab.require_owner(N_("choose what the projector shows"))
    if place:
        _check(lab, place)
    change_stage(lab.db, lambda stage: stage.but(projected=place, projected_turns=None), lab.user)


def _wall_follows(lab: Lab, stage: Stage, root: str) -> bool:
    """A vote stays on the wall until its reveal."""
    if (place := stage.projected) and place.kind == "run":
        return bool((run := find_run(lab.db, place.id)) and run.root_id == root)
    vote = VOTES.get(lab.db, place.id) if place and place.kind == "vote" else None
    return bool(vote and vote.phase == "revealed" and stage.lead and stage.lead.root == root)


def lead_to(lab: Lab, run_id: str, turns: int | None) -> None:
    """The host has moved to this run, or replays this many of its turns. Whoever was on one of its family follows."""
    lab.require_owner(N_("lead the room"))
    root, before = load_run(lab.db, run_id).root_id, stage_of(lab.db)
    place, wall = Destination(kind="run", id=run_id), _wall_follows(lab, before, root)

    def led(stage: Stage) -> Stage:
        if wall and stage.projected == before.projected:
            stage = stage.but(projected=place, projected_turns=turns)
        if stage.lead is None or stage.lead.root != root:
            return stage
        sent_to = place if stage.sendings == stage.lead.sending else stage.sent_to
        return stage.but(lead=stage.lead.but(run=run_id, turns=turns), sent_to=sent_to)

    if led(before) != before:
        change_stage(lab.db, led, lab.user)


def hide_gold(lab: Lab, *, hidden: bool) -> None:
    lab.require_owner(N_("lead the room"))
    if stage_of(lab.db).gold_hidden != hidden:
        change_stage(lab.db, lambda stage: stage.but(gold_hidden=hidden), lab.user)


def send_to_labels(lab: Lab, lesson: Lesson) -> None:
    """To the part of a lesson that compares everyone's labels."""
    lab.require_owner(N_("send the room somewhere"))
    part = next((number for number, each in enumerate(lesson.parts, 1) if each.show == "labels"), None)
    if part and in_workshop(lab.db):
        send_everyone(lab, Destination(kind="lesson", id=lesson.id, part=part))


def sendings_followed(lab: Lab) -> int:
    """Stored, so that a phone that slept catches up and a refresh drags nobody back."""
    followed = _FOLLOWED.get(lab.db, lab.user)
    return followed.sendings if followed else 0


def note_followed(lab: Lab, sendings: int) -> None:
    """A late word from another tab takes nobody back."""
    if sendings_followed(lab) < sendings <= stage_of(lab.db).sendings:
        _FOLLOWED.put(lab.db, lab.user, _Followed(sendings=sendings), lab.user)


def participants_forks(lab: Lab, limit: int) -> list[RunRow]:
    """Newest first."""
    lab.require_owner(N_("list the participants' forks"))
    names = [person.name for person in people(lab)]
    theirs = as_seen_by(lab, RunFilter(created_by=names, purpose=["fork"]))
    return list_runs(lab.db, theirs, limit, newest=True) if names else []


def current_stage(lab: Lab) -> Stage:
    return stage_of(lab.db)
