"""The host's page."""

import streamlit as st

from pages.components.address import choice, parameter, replace_address, set_address
from pages.components.links import ROOM
from pages.components.model_picker import model_picker
from pages.components.session import literal
from pages.components.vote.view import show_vote
from pages.components.watch.view import rerun_on
from pages.room import lead
from pages.room.class_view import with_lesson
from pages.room.destinations import link_to, title_of
from pages.room.joining import budgets_menu, join_card, who_is_here
from react_core.common.errors import one_line
from react_core.common.language import _
from react_core.records.room import Destination
from react_core.services.lab import Lab
from react_core.services.workshop.access import Room
from react_core.services.workshop.room_export import room_archive
from react_core.services.workshop.room_stage import current_stage, project, send_everyone
from react_core.services.workshop.room_votes import load_vote

_WAYS = {"runs": lead.with_run, "lessons": with_lesson, "forks": lead.with_fork, "votes": lead.earlier_votes}


@st.fragment
def _stage_card(lab: Lab) -> None:
    # Not for the whole page, whose rerun could cross the opening of a vote and bring back the old address.
    rerun_on(lab, "stage", "stage")
    stage = current_stage(lab)
    if not (stage.sent_to or stage.projected):
        return
    with st.container(border=True, gap="xsmall"):
        for caption, place in ((_("Everyone was sent to"), stage.sent_to), (_("The projector shows"), stage.projected)):
            if place:
                st.caption(caption)
                link_to(place, literal(one_line(title_of(lab, place), 44)))
        if stage.projected:
            st.button(_("Project the join code"), on_click=project, args=(lab, None))


def _toolbar(lab: Lab, room: Room) -> None:
    model_picker(lab)
    budgets_menu(lab, room)
    st.link_button(_("Projector view"), ROOM.href({"view": "projector"}), icon=":material/present_to_all:")
    st.download_button(
        _("Export everything"),
        lambda: room_archive(lab),
        "workshop.zip",
        "application/zip",
        icon=":material/download:",
        on_click="ignore",
    )


def _vote(lab: Lab, vote_id: str) -> None:
    place, stage = Destination(kind="vote", id=vote_id), current_stage(lab)
    with st.container(horizontal=True):
        st.button(_("Back to the room"), icon=":material/arrow_back:", on_click=set_address, kwargs={"vote": None})
        vote = load_vote(lab, vote_id)
        if not stage.sent_to == stage.projected == place:
            st.button(_("Send everyone here"), on_click=send_everyone, args=(lab, place))
    show_vote(vote.id)


def host_view(lab: Lab, room: Room) -> None:
    if vote_id := parameter("vote"):
        _vote(lab, vote_id)
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        ways = {"runs": _("Runs"), "lessons": _("Lessons"), "forks": _("Forks"), "votes": _("Votes")}
        stage = current_stage(lab)
        in_lesson = stage.lesson and not stage.lead and not parameter("run")
        way = choice(
            _("Lead with"),
            "show",
            ways,
            default="lessons" if in_lesson else "runs",
            clears=["page"],
            widget=st.segmented_control,
            required=True,
            label_visibility="collapsed",
        )
        replace_address(show=way)  # The default changes as the room is sent on.
        st.space("stretch")
        _toolbar(lab, room)
    leading, joining = st.columns([7, 3], gap="medium")
    with joining:
        join_card(lab, room)
        _stage_card(lab)
        who_is_here(lab)
    with leading:
        _WAYS[way](lab)
