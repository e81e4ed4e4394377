"""Has a participant's browser follow the host. A vote opens over their page, so that it costs no rerun."""

import streamlit as st

from pages.components.address import current_address, number_in_address, parameter
from pages.components.links import LESSONS
from pages.components.mount import mount
from pages.components.vote.view import VOTE_STYLES
from react_core.lessons.files import course
from react_core.records.room import Place
from react_core.services.lab import Lab
from react_core.services.workshop.class_progress import note_place
from react_core.services.workshop.room_stage import sendings_followed
from react_core.trace import Record

_FOLLOWED = "room:followed"


class FollowProps(Record):
    followed: int


def _place() -> Place | None:
    if current_address().page is not LESSONS or parameter("lesson") not in course().lessons:
        return None
    return Place(lesson=parameter("lesson"), part=max(number_in_address("part", 1), 1))


def follow_host(lab: Lab) -> None:
    """Call it before the page runs."""
    if lab.role == "owner":
        return
    note_place(lab, _place())
    if _FOLLOWED not in st.session_state:
        st.session_state[_FOLLOWED] = sendings_followed(lab)
    st.html("<style>.st-key-follow { position: absolute }</style>")
    mount("follow", "follow", FollowProps(followed=st.session_state[_FOLLOWED]), VOTE_STYLES)
