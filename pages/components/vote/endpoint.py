"""The route of a vote. It takes ballots and the host's commands, and answers with the vote as it then stands."""

import threading
from functools import lru_cache
from typing import Literal

from pydantic import Field

from pages.components.outbox import Action, carry_out
from pages.components.vote.content import bar_key, vote_content
from pages.components.vote.records import OwnView, Turnout, VoteAnswer, VoteTrace, VoteView
from react_core.common.language import _, current_language
from react_core.records.room import Vote
from react_core.services.changes import current_states
from react_core.services.jobs import job_status
from react_core.services.lab import Lab
from react_core.services.runs.stepping import job_key
from react_core.services.workshop import room_votes
from react_core.services.workshop.access import people
from react_core.trace import Record, stable_id


class VoteAction(Action):
    type: Literal["show", "cast", "propose", "start", "reveal", "run"]
    text: str = ""
    chosen: tuple[str, ...] = ()


class VoteRequest(Record):
    vote: str
    actions: list[VoteAction] = Field(max_length=100)
    projected: bool
    """Leaves out all that is personal."""
    trace_version: str | None
    """Of the trace that the browser holds. None where it shows no trace."""
    whole: tuple[str, ...]


REQUEST, RESPONSE = VoteRequest, VoteAnswer
_BUILDING = threading.Lock()


def _handle(lab: Lab, vote_id: str, action: VoteAction) -> None:
    match action.type:
        case "cast":
            room_votes.cast(lab, vote_id, action.text)
        case "propose":
            room_votes.propose(lab, vote_id, action.text)
        case "start":
            room_votes.start_voting(lab, vote_id, action.chosen)
        case "reveal":
            room_votes.reveal(lab, vote_id)
        case "run":
            room_votes.run_winner(lab, vote_id)


@lru_cache(maxsize=8)
def _content(nobody: Lab, vote_id: str, whole: tuple[str, ...], version: str) -> tuple[Vote, VoteView, VoteTrace]:
    """Built once for the whole room, and so with no more rights than a participant. `version` is the cache's key."""
    vote = room_votes.load_vote(nobody, vote_id)
    return vote, *vote_content(nobody, vote, whole)


def _hosts_view(lab: Lab, vote: Vote, *, projected: bool) -> OwnView:
    if vote.tally:
        job = None if projected else job_status(lab, job_key(room_votes.fork_id(vote)))
        note = (job.note or _("The model is at work…") if job.active else job.error) if job else ""
        return OwnView(leads=not projected, working=bool(job and job.active), job_note=note)
    count = room_votes.handed_in(lab, vote)
    proposals = room_votes.proposed_so_far(lab, vote.id) if vote.phase == "proposing" and not projected else []
    turnout = Turnout(count=count, everyone=max(len(people(lab)), count))
    return OwnView(turnout=turnout, leads=not projected, proposals=proposals)


def respond(lab: Lab, request: VoteRequest) -> VoteAnswer:
    refusals = carry_out(request.actions, lambda action: _handle(lab, request.vote, action))
    vote = room_votes.load_vote(lab, request.vote)
    fork = [room_votes.fork_id(vote)] if vote.kind == "edit" else []
    states = current_states(lab, ["stage", *(f"run:{each}" for each in (vote.run_id, *fork))])
    version = stable_id(vote.id, current_language(), *states.values(), *request.whole)
    with _BUILDING:
        vote, view, trace = _content(Lab(lab.db, "", "participant"), vote.id, request.whole, version)
    if lab.role == "owner":
        states |= current_states(lab, ["ballots", "people", *(f"job:{job_key(each)}" for each in fork)])
        own = _hosts_view(lab, vote, projected=request.projected)
    else:
        choice = room_votes.my_choice(lab, vote)
        own = OwnView(choice=choice, bar=choice and bar_key(vote, choice))
    unsent = None if request.trace_version in (None, version) else trace
    return VoteAnswer(refusals=refusals, vote=view, own=own, trace=unsent, trace_version=version, states=states)
