"""A batch's score under each repair."""

import streamlit as st

from pages.components.address import choice, parameter, replace_address, set_address
from pages.components.chart.figures import ACCENT, INK, SERIES, show_chart
from pages.components.downloads import job_progress
from pages.components.links import IMPORT
from pages.components.model_picker import model_caption
from pages.components.session import literal, reported
from pages.diagnose.ordering import lacks_model, order_picker
from react_core.common.language import _
from react_core.diagnosis.effects import BatchEffects
from react_core.diagnosis.records import TITLE_OF
from react_core.files.tables import Bar, Chart
from react_core.services import jobs
from react_core.services.diagnosis import batch_repairs
from react_core.services.lab import Lab
from react_core.services.runs.queries import batch_names


def _chart(found: BatchEffects) -> Chart:
    bars = [
        Bar("", _(TITLE_OF[effect.kind]), name, colour, score.value, score.interval, f"{score.value:.0%}")
        for effect in found.effects
        for name, colour, score in (
            (_("As it ran"), INK, effect.before),
            (_("Control"), SERIES[1], effect.control),
            (_("Repaired"), ACCENT, effect.repaired),
        )
    ]
    return Chart(_("The score under each repair"), _("Share of runs that are right"), bars)


def _controls(lab: Lab, batch: str, found: BatchEffects | None, *, finished: bool) -> None:
    with st.container(border=True):
        words = st.container()
        with st.container(horizontal=True, vertical_alignment="bottom"):
            job = jobs.job_status(lab, batch_repairs.job_key(batch))
            order = order_picker(lab, found.order if found else None, batch)
            place = st.container(width="content")
        calls, model = batch_repairs.expected_batch_calls(lab, batch, order), literal(model_caption(order.model))
        if calls > order.budget:
            words.markdown(
                _(
                    "**Up to {budget:,} calls** to {model}. That covers only some of the failed runs.",
                    budget=order.budget,
                    model=model,
                )
            )
        else:
            words.markdown(
                _(
                    "**About {calls:,} calls** to {model}, and at most {budget:,}.",
                    calls=calls,
                    model=model,
                    budget=order.budget,
                )
            )
        begun = (found and not finished) or (job and job.state != "done")
        off = not calls or lacks_model(lab, order.model)
        if place.button(
            _("Resume") if begun else _("Try the repairs"),
            type="secondary" if finished or off else "primary",
            disabled=off,
        ):
            with reported():
                batch_repairs.start_batch_repairs(lab, batch, order)
                st.rerun()


def _findings(found: BatchEffects, *, stale: bool) -> None:
    order = found.order
    st.caption(
        _(
            "{examined:,} of {failed:,} failed runs examined, with {samples} samples a cell and "
            "{calls:,} calls to {model}. Right runs are taken to stay right.",
            examined=found.examined,
            failed=found.failed,
            samples=order.samples,
            calls=found.calls,
            model=literal(model_caption(order.model)),
        )
    )
    if stale:
        st.warning(_("The batch has changed since. Try the repairs again; stored forks are not paid for twice."))
    elif found.examined < found.failed:
        st.warning(_("The budget ran out, so these gains are too low. Raise it to go on."))
    elif not found.effects:
        st.info(_("None of the repairs fits these runs."))
    if any(effect.before.interval[0] == effect.before.interval[1] for effect in found.effects):
        st.warning(_("The questions are too few or too alike for resampling, so these intervals are too narrow."))
    words, picture = st.columns(2, gap="large")
    for effect in found.effects:
        with words.container(border=True, gap="xsmall"):
            st.markdown(literal(effect.sentence))
            said = [
                _(
                    "Gain over the control: {gain}. Runs tried: {tried:,}.",
                    gain=literal(effect.gain),
                    tried=effect.tried,
                )
            ]
            said += [
                _("In {holding_answer:,} the repair held the gold answer.", holding_answer=effect.holding_answer)
            ] * bool(effect.holding_answer)
            st.caption(" ".join(said))
    with picture:
        show_chart(_chart(found), "repairs")


def batch_view(lab: Lab) -> None:
    names = batch_names(lab)
    if parameter("batch") not in ("", *names):
        st.warning(_("That batch is not in this lab. It may have been renamed or deleted."))
    with st.container(horizontal=True, vertical_alignment="center"):
        st.title(_("What would repairs gain?"), anchor=False, width="stretch")
        if names:
            batch = choice(_("Batch"), "batch", {name: name for name in names}, label_visibility="collapsed", width=280)
        st.button(_("Diagnose one run"), on_click=set_address, kwargs={"batch": None})
    if not names:
        st.info(_("There is no batch yet. Run one, or import some runs."))
        IMPORT.link(_("Import runs"), icon="arrow_forward")
        return
    replace_address(batch=batch)
    runs, failed = batch_repairs.count_outcomes(lab, batch)
    if not failed:
        st.info(_("No run in this batch failed.") if runs else _("This batch has no scored runs. Choose another."))
        return
    st.markdown(
        _(
            "{failed:,} of its {runs:,} scored runs failed. Each gets every repair that fits it, and a control.",
            failed=failed,
            runs=runs,
        )
    )
    working = job_progress(lab, batch_repairs.job_key(batch))
    found = batch_repairs.stored_effects(lab, batch)
    stale = found is not None and (found.runs, found.failed) != (runs, failed)
    if lab.role == "owner" and not working:
        _controls(lab, batch, found, finished=found is not None and found.examined == failed and not stale)
    if found:
        _findings(found, stale=stale)
    elif lab.role != "owner":
        st.info(_("The host has not tried the repairs on this batch yet."))
