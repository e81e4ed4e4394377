"""Starts a judge or the rules on a study's runs, and checks each against the people's labels so far."""

import streamlit as st

from pages.components.downloads import job_progress
from pages.components.hidden_labels import stop_if_still_labelling
from pages.components.judge_check import judge_check
from pages.components.links import FAILURE_MODES, IMPORT
from pages.components.model_picker import model_picker
from pages.components.session import literal, reported
from react_core.common.language import _, ngettext, pgettext
from react_core.records.studies import Study
from react_core.services.batches.prices import dollars
from react_core.services.lab import Lab
from react_core.services.labels.failure_modes import Scope
from react_core.services.labels.judges import outdated_judges
from react_core.services.labels.suggesting import (
    MOST_EXAMPLES,
    Judge,
    estimate_judging,
    examples_in_use,
    job_key,
    judge_for,
    runs_left_for,
    start_suggesting,
)
from react_core.trace import ModelSpec


def _start(lab: Lab, study: Study, judge: ModelSpec | None, **choices: int) -> None:
    with reported():
        start_suggesting(lab, (), judge, study.name, **choices)
        st.rerun()


def _offer(lab: Lab, study: Study, judge: Judge, waiting: list[str], *, everything: bool, primary: bool) -> None:
    found = estimate_judging(lab, judge, waiting)
    if found.cost is None:
        cost = _("About {time}, at an unknown price.", time=found.time)
    else:
        cost = (
            pgettext("estimate", "About {time} and {cost}.", time=found.time, cost=dollars(found.cost))
            if found.cost
            else pgettext("estimate", "About {time}.", time=found.time)
        )
    aim = (
        _("All that the study was drawn from, for corrected shares.")
        if everything
        else _("The sample, to check the judge.")
    )
    with st.container(horizontal=True, vertical_alignment="center"):
        if st.button(
            ngettext("Judge {n:,} run", "Judge {n:,} runs", len(waiting)),
            key=f"judge:{everything}",
            type="primary" if primary else "secondary",
        ):
            _start(lab, study, judge.spec, everything=everything, examples=len(judge.examples))
        st.caption(literal(f"{aim} {cost}"), width="content")


def _model(lab: Lab, study: Study) -> None:
    st.markdown(_("**A model** reads each run in one call, under this study's modes."))
    if job_progress(lab, job_key((), True, study.name)):
        st.caption(_("It reads the sample first. Cancel keeps what it has read."))
        return
    if not study.modes:
        st.info(_("This study has no modes yet. Make some from your notes, or under Modes."))
        return
    with st.container(horizontal=True, vertical_alignment="bottom"):
        spec = model_picker(lab, "judge")
        wanted = st.number_input(
            _("Your labels as examples"),
            *(0, MOST_EXAMPLES, examples_in_use(lab, study, spec), 4),
            key=f"examples:{study.name}:{spec.name}",
            help=_("The study's first labels. They are kept out of the judge's score."),
            width=200,
        )
    judge = judge_for(lab, spec, study, wanted)
    if len(judge.examples) < wanted:
        st.caption(
            ngettext(
                "The study has {n:,} label to show it so far.",
                "The study has {n:,} labels to show it so far.",
                len(judge.examples),
            )
        )
    sample, everything = (runs_left_for(lab, study, judge.source, everything=each) for each in (False, True))
    if sample and len(sample) < len(everything):
        _offer(lab, study, judge, sample, everything=False, primary=True)
    if everything:
        _offer(lab, study, judge, everything, everything=True, primary=len(sample) in (0, len(everything)))
    else:
        st.caption(_("This judge has read every run."))
    if names := outdated_judges(lab, study):
        st.caption(
            literal(_("Left out, as their labels are of another label set: {names}.", names=_(", ").join(names)))
        )


def _rules(lab: Lab, study: Study) -> None:
    st.markdown(_("**The rules** are free, and speak only where the signs are clear."))
    if job_progress(lab, job_key((), False, study.name)):
        return
    if not (left := len(runs_left_for(lab, study, "rules", everything=True))):
        st.caption(_("The rules have read every run."))
    elif st.button(ngettext("Apply the rules to {n:,} run", "Apply the rules to {n:,} runs", left), key="judge:rules"):
        _start(lab, study, None, everything=True)
    IMPORT.link(_("Import an outside judge's labels"), {"what": "labels"}, icon="upload")


def judge_view(lab: Lab, study: Study) -> None:
    scope = Scope(study)
    left, right = st.columns([3, 2], border=True)
    with left:
        _model(lab, study)
    with right:
        _rules(lab, study)
    FAILURE_MODES.link(
        _("See the corrected shares"),
        {"of": f"study:{study.name}", "from": "people", "view": "estimates"},
        icon="arrow_forward",
    )
    stop_if_still_labelling(lab, scope.runs)
    judge_check(lab, scope)
