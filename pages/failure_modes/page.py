"""Failure modes: what the labels come to, or the model-labelled runs until there are any."""

from typing import Any

import streamlit as st

from pages.components.address import choice
from pages.components.hidden_labels import stop_if_still_labelling
from pages.components.history.view import EndOfPage
from pages.components.review_notice import review_notice
from pages.components.scope_picker import report_button, reveal_switch, scope_picker
from pages.components.session import current_lab, literal
from pages.failure_modes.corrected import corrected_view, has_estimates
from pages.failure_modes.evidence import evidence_view
from pages.failure_modes.sources import (
    compare_link,
    label_link,
    model_labelled_links,
    nothing_yet,
    source_picker,
    suggest_the_rest,
)
from pages.failure_modes.views import (
    CLEARS,
    group_picker,
    paper_view,
    settling,
    shares_view,
    turns_view,
)
from react_core.analysis.failure_modes import beside_paper
from react_core.common.language import _, pgettext
from react_core.services.labels.failure_modes import count_labels, count_suggested, regrouped
from react_core.services.labels.model_labels import model_labelled
from react_core.services.reports.mode_tables import sample_note
from react_core.services.runs.recordings import RECORDED_BATCH

lab = current_lab()
shipped = model_labelled(lab) if lab.role == "owner" else {}
with (top := st.container(horizontal=True, vertical_alignment="center")):
    st.title(pgettext("page", "Failure modes"), anchor=False, width="stretch")
    scope = scope_picker(lab, CLEARS, shipped.values())
    labels = count_labels(lab, scope)
    source = source_picker(lab, labels) if labels.by_people else None
    reveal_switch(lab, scope)

if labels.by_people and not source:
    stop_if_still_labelling(lab, scope.runs)
with top:
    report_button(lab, scope)
counted = count_suggested(lab, scope, source) if source else labels
if not labels.tally or not (source or counted.labelled):
    nothing_yet(lab, labels)
    raise EndOfPage

if source:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.warning(literal(sample_note(counted)), icon=":material/lightbulb:")
        label_link(scope)
    if not scope.idle_recordings:
        st.caption(
            _(
                "The shipped recordings count here once labelled. For all of them, choose Batch: {recorded_batch}.",
                recorded_batch=RECORDED_BATCH,
            )
        )
    suggest_the_rest(lab, counted, sum(labels.tally.values()))
elif scope.model_labelled:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.info(literal(sample_note(counted)), icon=":material/smart_toy:")
        label_link(scope)
else:
    st.caption(f"{literal(sample_note(counted))} {literal(settling(counted))}")

if counted.by_people and lab.role == "owner":
    review_notice(lab, scope.study, scope.batches)

if counted.labelled:
    views = {
        "shares": _("Shares"),
        "paper": _("Beside the paper"),
        "turns": _("Turn at fault"),
        "evidence": _("Evidence"),
    }
    if not beside_paper(counted.tally, counted.modes):
        del views["paper"]
    views |= {"estimates": _("Share of all runs")} if has_estimates(lab, counted) else {}
    buttons: dict[str, Any] = {
        "widget": st.segmented_control,
        "required": True,
        "label_visibility": "collapsed",
        "clears": CLEARS,
    }
    with st.container(horizontal=True, horizontal_alignment="distribute", vertical_alignment="center"):
        view = choice(
            pgettext("noun", "View"), "view", views, default="paper" if scope.model_labelled else None, **buttons
        )
        compare_link(lab, labels)
        by = group_picker(lab, counted, buttons) if view in ("shares", "turns") else "style"
    counted = regrouped(lab, counted, by)
    if view == "shares":
        shares_view(lab, counted, by)
    elif view == "paper":
        paper_view(lab, counted)
    elif view == "turns":
        turns_view(lab, counted, by)
    elif view == "evidence":
        evidence_view(lab, counted)
    else:
        corrected_view(lab, counted)

if lab.role == "owner":
    model_labelled_links(lab, scope, shipped)
