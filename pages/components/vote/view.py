"""Puts a vote on the page. From then on the browser keeps it up to date, with no rerun."""

import streamlit as st

from pages.components.mount import mount
from pages.components.session import reported
from pages.components.watch.view import rerun_on
from react_core.common.language import N_, _
from react_core.records.room import VoteKind
from react_core.services.lab import Lab
from react_core.services.workshop import room_votes
from react_core.services.workshop.access import in_workshop
from react_core.trace import Record, Run

VOTE_STYLES = ("shared/base.css", "trace/turns.css", "vote/style.css")
_ASK = {
    "label": N_("Ask the room for a label"),
    "action": N_("Ask the room to predict"),
    "edit": N_("Ask the room for edits"),
}


class VoteProps(Record):
    vote: str
    projected: bool
    with_trace: bool


def show_vote(vote_id: str, *, projected: bool = False, with_trace: bool = True) -> None:
    mount("vote", "vote", VoteProps(vote=vote_id, projected=projected, with_trace=with_trace), VOTE_STYLES)


def ask_the_room(lab: Lab, kind: VoteKind, run: Run, turn: int | None = None) -> None:
    """For a page that shows `run` itself: the host's button, and the vote once there is one. Nothing when alone."""
    if in_workshop(lab.db):
        _asking(lab, kind, run, turn)


@st.fragment
def _asking(lab: Lab, kind: VoteKind, run: Run, turn: int | None) -> None:
    if lab.role == "owner":
        rerun_on(lab, "asking", "stage")
    if vote := room_votes.find_vote(lab, kind, run.id, turn):
        show_vote(vote.id, with_trace=False)
    if lab.role == "owner" and (vote is None or vote.phase == "revealed"):
        caption = _("Ask the room again") if vote else _(_ASK[kind])
        if st.button(caption, icon=":material/how_to_vote:", key=f"ask:{kind}:{run.id}:{turn}"):
            with reported():
                room_votes.open_vote(lab, kind, run.id, turn)
                st.rerun()
