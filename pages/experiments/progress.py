"""How far an experiment has come, its outages, and the buttons that cancel and resume it."""

from collections import defaultdict

import streamlit as st

from pages.components.downloads import offer_model
from pages.components.links import STEP
from pages.components.model_picker import key_box, model_caption
from pages.components.session import literal, reported
from pages.components.watch.view import rerun_on
from pages.experiments.spending import cap_fields
from react_core.common.errors import one_line
from react_core.common.language import _, pgettext, reworded
from react_core.models.catalog import BACKENDS
from react_core.models.keys import lacks_key
from react_core.models.local.files import is_ready
from react_core.records.jobs import Job
from react_core.services import jobs
from react_core.services.batches import experiments
from react_core.services.batches.experiments import BatchProgress, progress_of
from react_core.services.batches.presets import arm_title, presets
from react_core.services.batches.prices import dollars, price_of
from react_core.services.lab import Lab

_LISTED = 40


def _capped(spent: str, cap: str) -> str:
    return _("{spent} (cap {cap})", spent=spent, cap=cap) if cap else spent


def _spent(lab: Lab, progress: BatchProgress) -> str:
    cap, spent, models = progress.plan.cap, progress.spent, {setup.model for setup in progress.plan.setups}
    calls = _capped(_("Model calls: {calls:,}", calls=spent.calls), f"{cap.calls:,}" if cap.calls else "")
    if all(model.backend == "local" for model in models):
        return calls
    cost = dollars(spent.dollars if all(price_of(lab, model) for model in models) else None)
    return " · ".join([calls, _capped(_("Cost: {cost}", cost=cost), dollars(cap.dollars) if cap.dollars else "")])


def _bars(progress: BatchProgress) -> None:
    plan = progress.plan
    if len(plan.setups) == 1:
        return
    several = len({setup.model for setup in plan.setups}) > 1
    for start in range(0, len(plan.setups), 4):
        for column, setup in zip(st.columns(4), plan.setups[start : start + 4], strict=False):
            done = progress.done_in(setup)
            title = arm_title(setup.style, setup.variant) + (f", {model_caption(setup.model)}" if several else "")
            told = _("{title}: {count:,} of {total:,}", title=title, count=done, total=plan.runs_per_setup)
            column.progress(done / plan.runs_per_setup, literal(told))


def _outages(lab: Lab, progress: BatchProgress) -> None:
    if not progress.paused:
        return
    by_cause = defaultdict(list)
    for run in experiments.paused_runs(lab, progress.plan.name, _LISTED):
        by_cause[run.outage].append(run)
    with st.expander(
        _("Paused by an outage, and not scored: {paused:,}", paused=progress.paused), expanded=not progress.running
    ):
        for cause, runs in by_cause.items():
            st.text(reworded(cause or ""))
            with st.container(horizontal=True, gap="xsmall"):
                for run in runs:
                    label = f"{arm_title(run.setup.style, run.setup.variant)}: {one_line(run.question.text, 40)}"
                    STEP.link(literal(label), {"run": run.id})
        if progress.paused > _LISTED:
            st.caption(_("These are the first {listed}.", listed=_LISTED))


def _waiting(lab: Lab, name: str) -> None:
    if runs := experiments.paused_runs(lab, name, _LISTED, "needs_input"):
        count = f"{len(runs)}{'+' * (len(runs) == _LISTED)}"
        with st.expander(_("Needing a person's input, and not scored: {count}", count=count)):
            for run in runs:
                # After an outage the words are ours, and otherwise the model's.
                asking = reworded(run.asking or "") if run.outage else run.asking
                label = f"{one_line(run.question.text, 50)} · {one_line(asking, 80)}"
                STEP.link(literal(label), {"run": run.id})


def _headline(lab: Lab, progress: BatchProgress, state: str) -> None:
    counts = _(
        "{done:,} of {total:,} runs · {spent}",
        done=progress.done,
        total=progress.plan.size,
        spent=_spent(lab, progress),
    )
    st.progress(progress.done / progress.plan.size, f"**{state}** · {literal(counts)}")


def _watch(lab: Lab, progress: BatchProgress, job: Job) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        _headline(lab, progress, _("Stopping") if job.stop_asked else _("Running"))
        st.button(_("Cancel"), on_click=jobs.stop, args=(lab, job.key), disabled=job.stop_asked)
    _bars(progress)
    st.caption(literal(_("You can close this tab. The experiment goes on while the app runs. {note}", note=job.note)))
    _outages(lab, progress)


def _offer_resume(lab: Lab, progress: BatchProgress) -> None:
    job, plan = progress.job, progress.plan
    _headline(lab, progress, _("Cancelled") if job and job.state == "stopped" else _("Unfinished"))
    _bars(progress)
    if job and job.state == "failed":
        (st.warning if job.error_kind == "OverBudget" else st.error)(literal(job.error))
    _outages(lab, progress)
    models = list(dict.fromkeys(setup.model for setup in plan.setups))
    for model in models:
        if model.backend == "local" and job and job.error_kind == "ModelMissing" and not is_ready(model.name):
            offer_model(lab, model.name, "resume")
    services = {(model.backend, model.base_url): model for model in models if BACKENDS[model.backend].url}
    with st.container(width=560, gap="xsmall"):
        for number, model in enumerate(services.values()):
            key_box(
                model,
                f"resume:{number}",
                optional=not lacks_key(model),
                label=_("API key for {model}", model=model_caption(model)),
            )
    with st.container(horizontal=True, vertical_alignment="bottom", width=560):
        cap = cap_fields(plan.cap, plan.name)
        clicked = st.button(pgettext("batch", "Resume"), type="primary", icon=":material/play_arrow:")
    if clicked:
        with reported():
            experiments.resume(lab, plan.name, cap)
            st.rerun()


@st.fragment
def _status(lab: Lab, name: str, was_running: bool) -> None:
    rerun_on(lab, "experiment", f"job:{experiments.job_key(name)}", *["runs"] * was_running, rest=1)
    progress = progress_of(lab, name)
    if progress is None or progress.running != was_running:
        st.rerun()
    if progress.complete and not progress.running:
        st.caption(
            literal(_("Finished · {total:,} runs · {spent}", total=progress.plan.size, spent=_spent(lab, progress)))
        )
        _waiting(lab, name)
        return
    with st.container(border=True):
        if progress.job and progress.running:
            _watch(lab, progress, progress.job)
        else:
            _offer_resume(lab, progress)


def show_progress(lab: Lab, name: str) -> bool:
    """Whether the results should follow."""
    progress = progress_of(lab, name)
    if progress is None:
        return True
    if preset := presets().get(progress.plan.preset or ""):
        st.markdown(_("**{title}.** {tests}", title=_(preset.title), tests=literal(_(preset.tests))))
    _status(lab, name, progress.running)
    return not progress.running or st.toggle(_("Show the results so far"))
