"""The form for a new study, on the Label page and in the Library."""

from collections.abc import Callable
from itertools import count

import streamlit as st

from pages.components.captions import distinct
from pages.components.session import reported
from react_core.records.filters import RunFilter
from react_core.records.set_revisions import LabelSet
from react_core.records.studies import Study
from react_core.services.lab import Lab
from react_core.services.labels.studies import DEFAULT_SEED, PAPER_SIZE, draw_study, studies


def study_form(lab: Lab, runs: Callable[[], RunFilter], *, sampled: bool = True) -> Study | None:
    """`runs` may add fields to the form, and says what to draw from. Returns the study once it has been made."""
    taken = studies(lab)
    with st.form("new study", border=False):
        unused = next(name for number in count(1) if (name := f"Study {number}") not in taken)
        name = st.text_input("Name of the study", placeholder=unused, key="study:title").strip() or unused
        only, size, seed = runs(), PAPER_SIZE, DEFAULT_SEED
        if sampled:
            with st.container(horizontal=True, vertical_alignment="bottom"):
                size = st.number_input("Right and wrong runs per style, each", 1, 1_000_000, size)
                seed = st.number_input("Seed", 0, 2**31, seed)
        sets: dict[str, LabelSet | None] = {"paper": None, "none": LabelSet(modes=())}
        sets |= {f"study:{each.name}": each for each in reversed(taken.values()) if each.changes or each.own()}
        captions = {key: f"Those of {key.partition(':')[2]}" for key in sets}
        captions |= {"paper": "The paper's", "none": "None yet: begin with notes"}
        modes = st.selectbox("Modes", list(sets), format_func=distinct(captions))
        shown = st.checkbox("Show suggestions first", help="Labels made after seeing one are left out of agreement.")
        if st.form_submit_button("Draw the sample" if sampled else "Make the study", type="primary"):
            with reported():
                return draw_study(lab, name, only, size=size, seed=seed, label_set=sets[modes], show_suggestions=shown)
    return None
