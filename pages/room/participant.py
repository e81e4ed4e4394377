"""What a participant sees of the room: a vote, or where the host is."""

import streamlit as st

from pages.components.address import parameter
from pages.components.links import LESSONS, STEP
from pages.components.session import literal
from pages.components.vote.view import show_vote
from pages.components.watch.view import rerun_on
from pages.room.destinations import link_to, title_of
from react_core.common.errors import one_line
from react_core.common.language import _
from react_core.services.lab import Lab
from react_core.services.workshop.access import spending
from react_core.services.workshop.room_stage import current_stage


@st.fragment
def _where_to_go(lab: Lab) -> None:
    rerun_on(lab, "sent", "sendings", "lead")
    if place := current_stage(lab).sent_to:
        captions = {
            "run": _("Go to the host's run"),
            "lesson": _("Go to the host's lesson"),
            "vote": _("Go to the host's vote"),
        }
        with st.container(border=True, width=560):
            st.markdown(f"**{literal(one_line(title_of(lab, place), 200))}**")
            link_to(place, captions[place.kind], primary=True)


def participant_view(lab: Lab) -> None:
    if vote_id := parameter("vote"):
        show_vote(vote_id)
        return
    st.header(_("You are in, {user}", user=literal(lab.user)), anchor=False)
    st.write(_("Look around. Whichever page you are on, it follows when the host opens a run, a lesson or a vote."))
    _where_to_go(lab)
    with st.container(horizontal=True):
        LESSONS.link(_("Open the lessons"), icon="school")
        STEP.link(_("Step through a run"), icon="arrow_forward")
    mine = spending(lab, lab.user)
    st.caption(
        _(
            "You have {left:,} of {limit:,} model calls left. A reply that is already stored is free.",
            left=mine.left,
            limit=mine.limit,
        )
    )
