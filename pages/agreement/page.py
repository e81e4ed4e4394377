"""Agreement: how far annotators agree, where they don't, and the rulings that settle it."""

import streamlit as st

from pages.agreement.disputes import disputes_view
from pages.agreement.matrix import matrix_view
from pages.components.address import choice
from pages.components.hidden_labels import stop_if_still_labelling
from pages.components.judge_check import judge_check
from pages.components.label_download import labels_button
from pages.components.links import LABEL
from pages.components.scope_picker import report_button, scope_picker
from pages.components.session import current_lab
from pages.components.tables import show_table
from react_core.common.language import _, pgettext
from react_core.services.labels.agreement import ballots
from react_core.services.reports.agreement_tables import alpha_table, pair_table

CLEARS = ("cell", "page", "run")

lab = current_lab()
with (top := st.container(horizontal=True, vertical_alignment="center")):
    st.title(pgettext("page", "Agreement"), anchor=False, width="stretch")
    scope = scope_picker(lab, (*CLEARS, "pair"))

cast = ballots(lab, scope)
stop_if_still_labelling(lab, scope.runs)
with top:
    report_button(lab, scope)
    labels_button(lab, scope)
if any(len(each.votes) > 1 or each.disputed or each.ruling for each in cast):
    views = {
        "figures": pgettext("statistics", "Figures"),
        "matrix": _("Confusion matrix"),
        "disputes": _("Adjudicate"),
        "judges": _("Judges"),
    }
    view = choice(
        pgettext("noun", "View"),
        "view",
        views,
        clears=CLEARS,
        widget=st.segmented_control,
        required=True,
        label_visibility="collapsed",
    )
    if view == "matrix":
        matrix_view(lab, scope, cast)
    elif view == "disputes":
        disputes_view(lab, scope, cast)
    elif view == "judges":
        judge_check(lab, scope)
    else:
        for table in (alpha_table(cast), pair_table(cast)):
            show_table(table)
else:
    cause = _("no run has independent labels from two people") if cast else _("no run has a label yet")
    st.info(
        _("Nothing to compare: {cause}. Have two people label the same study, each under their own name.", cause=cause)
    )
    if hinted := sum(each.left_out for each in cast):
        st.caption(
            _(
                "Labels left out, as made after seeing a suggestion, a diagnosis or others' labels: {hinted:,}.",
                hinted=hinted,
            )
        )
    LABEL.link(_("Label runs"), {"study": scope.study and scope.study.name}, primary=True)
    if cast:
        judge_check(lab, scope)
