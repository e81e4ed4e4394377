"""What the page offers until a run is chosen."""

from collections.abc import Sequence
from typing import Literal

import streamlit as st

from pages.components.address import set_address
from pages.components.links import STEP
from pages.components.run_list import run_list
from pages.components.session import literal
from react_core.common.language import N_, _
from react_core.diagnosis.records import Diagnosis, key_of
from react_core.diagnosis.verdict import verdict
from react_core.records.filters import RunFilter, RunRow
from react_core.services.diagnosis.diagnosing import recent_diagnoses
from react_core.services.lab import Lab
from react_core.services.runs.queries import list_runs
from react_core.services.workshop.limits import as_seen_by

_LISTED = 5


def _offer(lab: Lab, title: str, diagnoses: Sequence[Diagnosis], *, primary: bool = False) -> None:
    """The verdicts stay out of the list, since seeing one makes a later label assisted."""
    keys = {each.run_id: key_of(each.order) for each in reversed(diagnoses)}
    rows = list_runs(lab, as_seen_by(lab, RunFilter(id=list(keys), purpose=())), len(keys)) if keys else []
    # The primary button should lead a newcomer to a diagnosis that found something.
    telling = {each.run_id for each in diagnoses if primary and verdict(each).causes}
    rows.sort(key=lambda row: (row.outcome == "right", row.id not in telling))

    def show(row: RunRow) -> None:
        address = {"run": row.id, "diagnosis": keys[row.id]}
        kind: Literal["primary", "secondary"] = "primary" if primary and row is rows[0] else "secondary"
        st.button(_("See the diagnosis"), key=f"{title}:{row.id}", type=kind, on_click=set_address, kwargs=address)

    if rows:
        st.subheader(literal(_(title)), anchor=False)
        run_list(rows, show)


def offer_recorded(lab: Lab, *, primary: bool) -> None:
    _offer(lab, N_("Recorded diagnoses"), recent_diagnoses(lab, 2 * _LISTED, recorded=True), primary=primary)


def start_view(lab: Lab) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.title(_("Diagnose"), anchor=False, width="stretch")
        if lab.role == "owner":
            st.button(_("Repair a whole batch"), on_click=set_address, kwargs={"batch": ""})
    st.markdown(
        _(
            "Why did a run fail? A label is a guess. A diagnosis tests the guess: it repairs one thing "
            "at a time, lets the model go on, and sets each repair beside a control."
        )
    )
    offer_recorded(lab, primary=True)
    _offer(lab, N_("Latest diagnoses"), recent_diagnoses(lab, _LISTED, recorded=False))
    if failed := list_runs(lab, as_seen_by(lab, RunFilter(outcome=["wrong"], touched=False)), _LISTED, newest=True):
        st.subheader(_("Latest failed runs"), anchor=False)
        run_list(failed, lambda row: st.button(_("Diagnose"), key=row.id, on_click=set_address, kwargs={"run": row.id}))
    else:
        st.info(_("No run has failed yet. Run a question to its end, then press “Why did it fail?”."))
        STEP.link(_("Go to Step"), icon="arrow_forward")
