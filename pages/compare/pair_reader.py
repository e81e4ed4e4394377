"""Goes through some questions, with two runs of each side by side."""

from collections.abc import Sequence

import streamlit as st

from pages.components.address import number_in_address, set_address
from pages.components.hidden_labels import verdicts_visible
from pages.components.run_view.view import Column, show_runs
from react_core.common.language import _, pgettext
from react_core.services.lab import Lab
from react_core.services.runs.settings import chosen_model, chosen_wiki
from react_core.services.runs.stepping import ModelAndWiki

IN_GROUP = ("at", "forks")


def step_through(questions: int) -> int:
    """Draws the buttons, and returns the place of the question to show, from 0."""
    at = min(max(number_in_address("at", 1), 1), questions)
    st.space("stretch")
    st.caption(_("Question {place:,} of {total:,}", place=at, total=questions), width="content")
    for caption, to, key in (
        (pgettext("question", "Previous"), at - 1, "K"),
        (pgettext("question", "Next"), at + 1, "J"),
    ):
        off = not 1 <= to <= questions
        st.button(caption, on_click=set_address, kwargs={"at": to, "forks": None}, disabled=off, shortcut=key)
    return at - 1


def read_pair(lab: Lab, ids: Sequence[str]) -> None:
    model_and_wiki = ModelAndWiki(chosen_model(lab), chosen_wiki(lab).wiki)
    if ids and verdicts_visible(lab, ids):
        show_runs([Column("forks", model_and_wiki, run_id=run_id, place=place) for place, run_id in enumerate(ids)])
