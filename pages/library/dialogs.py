"""The Library's questions before it changes anything."""

from collections.abc import Sequence

import streamlit as st

from pages.components.address import replace_address
from pages.components.links import LABEL
from pages.components.session import literal, reported
from pages.components.study_form import study_form
from react_core.common.counts import count_of
from react_core.records.filters import RunFilter
from react_core.records.studies import Loss, StudyLoss
from react_core.services.lab import Lab
from react_core.services.labels.studies import drawable, drawn_in_words
from react_core.services.runs.library import delete_batch, delete_runs, rename_batch, what_goes
from react_core.services.runs.queries import count_runs

_MADE = "library:study"


@st.dialog("Rename the batch")
def ask_to_rename(lab: Lab, batch: str) -> None:
    with st.form("rename", border=False), reported():
        name = st.text_input("New name", batch)
        if st.form_submit_button("Rename", type="primary"):
            replace_address(batch=rename_batch(lab, batch, name))
            st.rerun()


@st.dialog("Start a study", on_dismiss="rerun")
def _study_dialog(lab: Lab, only: RunFilter, ticked: set[str]) -> None:
    if (study := st.session_state.get(_MADE)) is None:
        runs, among = count_runs(lab, drawable(lab, only)), count_runs(lab, only)
        if only.id:
            st.markdown(f"Of the {count_of(runs, 'run')} that you picked. Its shares will say nothing of other runs.")
        else:
            st.markdown(f"A random sample of the **{count_of(runs, 'run')}** that this filter finds.")
        if runs < among:
            st.caption(f"Left out: {among - runs:,} that are unfinished, edited, or Standard and not asked for.")
        if study := study_form(lab, lambda: only, sampled=not only.id):
            st.session_state[_MADE] = study
            ticked.clear()
            st.rerun(scope="fragment")
    else:
        st.markdown(literal(f"{study.name} has {count_of(study.sampled, 'run')}. {drawn_in_words(lab, study)}."))
        LABEL.link("Start reading", {"study": study.name}, icon="arrow_forward", primary=True)


def ask_for_study(lab: Lab, only: RunFilter, ticked: set[str]) -> None:
    st.session_state.pop(_MADE, None)
    _study_dialog(lab, only, ticked)


def _fate(loss: StudyLoss) -> str:
    study, labels = f"The study **{literal(loss.study.name)}**", count_of(loss.labels, "label")
    if not loss.runs:
        return f"{study} keeps its sample and its labels, and its estimates will cover only the runs that are left."
    if loss.runs >= loss.study.sampled:
        return f"{study} is deleted, with its {labels}."
    lost = f"{loss.runs:,} of its {count_of(loss.study.sampled, 'run')} and {labels}"
    return f"{study} loses {lost}. Its figures will cover only the runs that are left."


def _in_words(loss: Loss, batch: str | None) -> str:
    where = f" of **{literal(batch)}**" if batch else ""
    whose = ", ".join(f"{count:,} by {literal(name)}" for name, count in loss.labels.items())
    labels = count_of(sum(loss.labels.values()), "label")
    lines = [*([f"Labels: {whose}."] if whose else []), *map(_fate, loss.studies)]
    return "\n- ".join([f"This deletes {count_of(loss.runs, 'run')}{where} and {labels}.", *lines])


@st.dialog("Delete for good?")
def ask_to_delete(lab: Lab, batch: str | None = None, run_ids: Sequence[str] = ()) -> None:
    """The whole batch, or else the runs named."""
    only = RunFilter(batch=[batch], recorded=False) if batch else RunFilter(id=run_ids, recorded=False)
    loss = what_goes(lab, only)
    st.markdown(_in_words(loss, batch))
    st.caption("It cannot be undone. Their diagnoses go too. People's forks stay, and so do the shipped recordings.")
    with st.container(horizontal=True), reported():
        if st.button("Delete", type="primary", disabled=not loss.runs):
            if batch:
                delete_batch(lab, batch)
                replace_address(batch=None)
            else:
                delete_runs(lab, only)
            st.rerun()
        if st.button("Keep"):
            st.rerun()
