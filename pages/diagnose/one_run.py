"""One run: what a diagnosis would cost, its progress, and what it found."""

import streamlit as st

from pages.components.address import choice, set_address
from pages.components.diagnosis_grid.view import show_grid
from pages.components.downloads import job_progress
from pages.components.model_picker import model_caption
from pages.components.run_list import run_list
from pages.components.session import literal, reported
from pages.components.watch.view import rerun_on
from pages.diagnose.findings import show_verdict
from pages.diagnose.ordering import lacks_model, order_picker
from pages.diagnose.own import own_edits, own_repair
from pages.diagnose.start import offer_recorded
from react_core.common.language import NP_, _, pgettext, reworded
from react_core.diagnosis.procedure import expected_calls, obstacle, plan
from react_core.diagnosis.records import Diagnosis, DiagnosisRequest, key_of, name_of
from react_core.records.filters import RunRow
from react_core.records.jobs import Job
from react_core.services import jobs
from react_core.services.diagnosis import diagnosing
from react_core.services.diagnosis.diagnosing import find_diagnosis, run_diagnoses
from react_core.services.lab import Lab
from react_core.services.labels.blindness import note_seen
from react_core.trace import Run

_STATES = {
    "planned": NP_("diagnosis", "not begun"),
    "running": NP_("diagnosis", "unfinished"),
    "out_of_budget": NP_("diagnosis", "out of budget"),
    "complete": NP_("diagnosis", "complete"),
}


def _caption(diagnosis: Diagnosis) -> str:
    order = diagnosis.order
    own = _("{count} of your own", count=len(order.own)) if order.own else ""
    state = pgettext("diagnosis", "recorded") if diagnosis.recorded else pgettext("diagnosis", _STATES[diagnosis.state])
    return " · ".join(
        filter(None, [model_caption(order.model), pgettext("diagnosis", "{n} samples", n=order.samples), own, state])
    )


def _key_of_job(job: Job) -> str:
    return key_of(DiagnosisRequest.model_validate(job.payload["order"]))


def _chosen(stored: dict[str, Diagnosis]) -> Diagnosis | None:
    if len(stored) < 2:
        return next(iter(stored.values()), None)
    options = {key: _caption(each) for key, each in stored.items()}
    begun = next((key for key, each in stored.items() if each.state != "planned"), None)
    return stored[choice(_("Diagnosis"), "diagnosis", options, default=begun, label_visibility="collapsed", width=420)]


def _estimate(run: Run, planned: Diagnosis, earlier: Diagnosis | None) -> str:
    order, calls = planned.order, expected_calls(run, planned)
    model = literal(model_caption(order.model))
    if earlier and earlier.state == "complete":
        return _("This diagnosis is complete. For another, change the model or the samples, or add a repair.")
    if earlier and earlier.state == "out_of_budget" and order.budget <= earlier.order.budget:
        return _("The budget is spent. Raise it to go on.")
    words = [
        _(
            "**About {calls:,} calls** to {model} if the first account holds, and at most {budget:,}.",
            calls=calls,
            model=model,
            budget=order.budget,
        )
    ]
    if calls >= order.budget:
        words = [
            _(
                "**Up to {budget:,} calls** to {model}. That may not be enough for every repair.",
                budget=order.budget,
                model=model,
            )
        ]
    words += [_("Forks that were already made are not paid for again.")] if earlier and earlier.calls else []
    words += [
        _("The run was made by another model, {original_model}.", original_model=literal(planned.original_model))
    ] * bool(planned.original_model)
    return " ".join(words)


def _controls(lab: Lab, run: Run, stored: dict[str, Diagnosis], shown: Diagnosis | None) -> Diagnosis:
    """The plan for what is chosen here."""
    with st.container(border=True):
        words = st.container()
        with st.container(horizontal=True, vertical_alignment="bottom"):
            key = name_of(shown) if shown else run.id
            order = order_picker(lab, shown.order if shown else None, key, offline=run.setup.wiki == "offline")
            place = st.container(width="content")
        planned, earlier = plan(run, order), stored.get(key_of(order))
        words.markdown(_estimate(run, planned, earlier) if planned.cells else _("There is no repair to try yet."))
        state = earlier.state if earlier else "planned"
        spent = earlier is not None and state == "out_of_budget" and order.budget <= earlier.order.budget
        off = not planned.cells or state == "complete" or spent or lacks_model(lab, order.model)
        begin = _("Run the test") if planned.reverse else _("Diagnose")
        settled = shown is not None and shown.state == "complete"
        job = jobs.job_status(lab, diagnosing.job_key(run.id))
        broken_off = job is not None and job.state != "done" and _key_of_job(job) == key_of(order)
        caption = _("Resume") if broken_off or state in ("running", "out_of_budget") else begin
        if place.button(caption, type="secondary" if settled or off else "primary", disabled=off):
            with reported():
                diagnosing.start_diagnosis(lab, run.id, order)
                set_address(diagnosis=key_of(order))
                st.rerun()
    return planned


@st.fragment
def _live(lab: Lab, run: Run, name: str) -> None:
    rerun_on(lab, "diagnosis", f"job:{diagnosing.job_key(run.id)}", "runs", rest=1)
    if diagnosis := find_diagnosis(lab, name):
        show_grid(run, diagnosis)


def _not_tried(diagnosis: Diagnosis) -> None:
    if diagnosis.not_tried:
        st.subheader(_("Repairs that were left out"), anchor=False)
        reasons = (reason.partition(": ") for reason in diagnosis.not_tried)
        lines = (
            _("**{repair}:** {why}", repair=literal(reworded(repair)), why=literal(reworded(why)))
            for repair, _colon, why in reasons
        )
        st.markdown("\n".join(f"- {line}" for line in lines))


def run_view(lab: Lab, row: RunRow) -> None:
    run, key = diagnosing.subject(lab, row.id), diagnosing.job_key(row.id)
    # The job is read first: if it has ended, the diagnoses that are read next hold all its work.
    job = jobs.job_status(lab, key)
    stored = {key_of(each.order): each for each in run_diagnoses(lab, run.id)}
    working = _key_of_job(job) if job and job.active else None
    with st.container(horizontal=True, vertical_alignment="center"):
        st.title(
            _("Why was it right?") if run.outcome == "right" else _("Why did it fail?"), anchor=False, width="stretch"
        )
        shown = stored.get(working) if working else _chosen(stored)
    run_list([row])
    if reason := obstacle(run):
        st.info(reason)
        offer_recorded(lab, primary=True)
        return
    note_seen(lab, [run.id])
    if job_progress(lab, key) and shown:
        _live(lab, run, name_of(shown))
        return
    if working:
        st.rerun()
    if shown and shown.state == "complete":
        show_verdict(lab, shown)
        show_grid(run, shown)
        planned = _controls(lab, run, stored, shown)
    else:
        account = st.container()
        planned = _controls(lab, run, stored, shown)
        shown = shown if shown and shown.state != "planned" else planned
        with account:
            show_verdict(lab, shown)
        show_grid(run, shown)
    left, right = st.columns(2, gap="large") if shown.not_tried else (st.container(), st.container())
    with left:
        _not_tried(shown)
    with right:
        own_repair(lab, run, planned.order)
        own_edits(lab, run, planned.order)
    if not stored:
        offer_recorded(lab, primary=False)
