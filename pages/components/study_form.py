"""The form for a new study, on the Label page and in the Library."""

from collections.abc import Callable
from itertools import count

import streamlit as st

from pages.components.captions import distinct
from pages.components.session import reported
from react_core.common.language import _, english, pgettext
from react_core.records.filters import RunFilter
from react_core.records.set_revisions import LabelSet
from react_core.records.studies import Study, study_title
from react_core.services.lab import Lab
from react_core.services.labels.studies import DEFAULT_SEED, PAPER_SIZE, draw_study, studies


def study_form(lab: Lab, runs: Callable[[], RunFilter], *, sampled: bool = True) -> Study | None:
    """`runs` may add fields to the form, and says what to draw from. Returns the study once it has been made."""
    taken = studies(lab)
    form = "new study"  # not translated
    with st.form(form, border=False):
        unused = next(name for number in count(1) if (name := english("Study {n}", n=number)) not in taken)
        name = (
            st.text_input(_("Name of the study"), placeholder=study_title(unused), key="study:title").strip() or unused
        )
        only, size, seed = runs(), PAPER_SIZE, DEFAULT_SEED
        if sampled:
            with st.container(horizontal=True, vertical_alignment="bottom"):
                size = st.number_input(_("Right and wrong runs per style, each"), 1, 1_000_000, size)
                seed = st.number_input(_("Seed"), 0, 2**31, seed)
        sets: dict[str, LabelSet | None] = {"paper": None, "none": LabelSet(modes=())}
        sets |= {f"study:{each.name}": each for each in reversed(taken.values()) if each.changes or each.own()}
        captions = {
            key: pgettext("modes", "Those of {study}", study=study_title(key.partition(":")[2])) for key in sets
        }
        captions |= {"paper": pgettext("modes", "The paper's"), "none": _("None yet: begin with notes")}
        modes = st.selectbox(_("Modes"), list(sets), format_func=distinct(captions))
        shown = st.checkbox(
            _("Show suggestions first"), help=_("Labels made after seeing one are left out of agreement.")
        )
        if st.form_submit_button(_("Draw the sample") if sampled else _("Make the study"), type="primary"):
            with reported():
                return draw_study(lab, name, only, size=size, seed=seed, label_set=sets[modes], show_suggestions=shown)
    return None
