"""What a study was drawn from, and the way to rename or delete it."""

import streamlit as st

from pages.components.address import replace_address, set_address
from pages.components.session import literal, reported
from react_core.common.language import _, ngettext
from react_core.records.studies import Study
from react_core.services.lab import Lab
from react_core.services.labels.studies import drawn_in_words, outcome_in_words, progress
from react_core.services.labels.study_changes import delete_study, rename_study
from react_core.styles.catalog import style_title


def _ask_to_rename(lab: Lab, study: Study) -> None:
    with st.form("rename", border=False), reported():
        name = st.text_input(_("New name"), study.name)
        st.caption(_("Its labels follow it. So do sheets and Label addresses that have the old name."))
        if st.form_submit_button(_("Rename"), type="primary"):
            replace_address(study=rename_study(lab, study, name).name)
            st.rerun()


def _ask_to_delete(lab: Lab, study: Study) -> None:
    lost = [
        _(
            "{name}'s work: {labels}, and notes on {runs}.",
            name=literal(name),
            labels=ngettext("{n:,} label", "{n:,} labels", done.labelled),
            runs=ngettext("{n:,} run", "{n:,} runs", done.noted),
        )
        for name, done in progress(lab, study).items()
        if done.labelled or done.noted
    ]
    first = ngettext(
        "This deletes **{name}**, with its {n:,} mode and any rulings.",
        "This deletes **{name}**, with its {n:,} modes and any rulings.",
        len(study.modes),
        name=literal(study.shown_name),
    )
    st.markdown("\n- ".join([first, *lost]))
    st.caption(_("It cannot be undone. The runs stay, with their suggestions and the labels given outside this study."))
    with st.container(horizontal=True), reported():
        if st.button(_("Delete"), type="primary"):
            delete_study(lab, study.name)
            replace_address(study=None, view=None, review=None, new=1)
            st.rerun()
        if st.button(_("Keep")):
            st.rerun()


def study_menu(lab: Lab, study: Study) -> None:
    with st.popover(_("Study")):
        st.text(_("{drawn}. Its shares are of those runs.", drawn=drawn_in_words(lab, study)))
        # Not a data frame, for which a whole room would wait while pandas loads.
        rows = (
            f"| {literal(style_title(each.style))} | {outcome_in_words(each.outcome)} "
            f"| {each.population:,} | {each.sampled:,} |"
            for each in study.strata
        )
        st.markdown("\n".join((_("| Style | Outcome | Runs | Sampled |"), "|---|---|--:|--:|", *rows)))
        with st.container(horizontal=True):
            st.button(_("New study"), on_click=lambda: set_address(study=None, view=None, review=None, new=1))
            if not study.is_built_in and st.button(_("Rename")):
                st.dialog(_("Rename the study"))(_ask_to_rename)(lab, study)
            if st.button(_("Delete study")):
                st.dialog(_("Delete for good?"))(_ask_to_delete)(lab, study)
