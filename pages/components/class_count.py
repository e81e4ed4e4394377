"""How many of the class have done a part of a lesson."""

import streamlit as st

from pages.components.watch.view import rerun_on
from react_core.common.language import _
from react_core.lessons.records import Lesson
from react_core.services.lab import Lab
from react_core.services.workshop.class_progress import PartProgress, class_progress

CLASS_TOPICS = ("progress", "labels", "people")
REST = 2
"""Seconds between redraws, however quickly the answers come."""


def count_done(progress: PartProgress, everyone: int) -> str:
    counts = {"done": len(progress.done), "everyone": everyone}
    if progress.part.show == "label":
        return _("{done} of {everyone} have labelled every run", **counts)
    if progress.part.check:
        return _("{done} of {everyone} have answered", **counts)
    return _("{done} of {everyone} have done it", **counts)


@st.fragment
def labelled_so_far(lab: Lab, lesson: Lesson) -> None:
    """For the host's own page of a lesson."""
    rerun_on(lab, "labelled", "labels", "people", rest=REST)
    progress = class_progress(lab, lesson)
    for part in progress.parts:
        if part.part.show == "label":
            st.markdown(f"**{count_done(part, len(progress.everyone))}**", width="content")
