"""What a study was drawn from, and the way to rename or delete it."""

import streamlit as st

from pages.components.address import replace_address, set_address
from pages.components.session import literal, reported
from react_core.common.counts import count_of
from react_core.records.studies import Study
from react_core.services.lab import Lab
from react_core.services.labels.studies import drawn_in_words, progress
from react_core.services.labels.study_changes import delete_study, rename_study
from react_core.styles.catalog import style_title


@st.dialog("Rename the study")
def _ask_to_rename(lab: Lab, study: Study) -> None:
    with st.form("rename", border=False), reported():
        name = st.text_input("New name", study.name)
        st.caption("Its labels follow it. So do sheets and Label addresses that have the old name.")
        if st.form_submit_button("Rename", type="primary"):
            replace_address(study=rename_study(lab, study, name).name)
            st.rerun()


@st.dialog("Delete for good?")
def _ask_to_delete(lab: Lab, study: Study) -> None:
    lost = [
        f"{literal(name)}'s work: {count_of(done.labelled, 'label')}, and notes on {count_of(done.noted, 'run')}."
        for name, done in progress(lab, study).items()
        if done.labelled or done.noted
    ]
    first = f"This deletes **{literal(study.name)}**, with its {count_of(len(study.modes), 'mode')} and any rulings."
    st.markdown("\n- ".join([first, *lost]))
    st.caption("It cannot be undone. The runs stay, with their suggestions and the labels given outside this study.")
    with st.container(horizontal=True), reported():
        if st.button("Delete", type="primary"):
            delete_study(lab, study.name)
            replace_address(study=None, view=None, review=None, new=1)
            st.rerun()
        if st.button("Keep"):
            st.rerun()


def study_menu(lab: Lab, study: Study) -> None:
    with st.popover("Study"):
        st.text(f"{drawn_in_words(lab, study)}. Its shares are of those runs.")
        # Not a data frame, for which a whole room would wait while pandas loads.
        rows = (
            f"| {literal(style_title(each.style))} | {each.outcome} | {each.population:,} | {each.sampled:,} |"
            for each in study.strata
        )
        st.markdown("\n".join(("| Style | Outcome | Runs | Sampled |", "|---|---|--:|--:|", *rows)))
        if lab.role == "owner":
            with st.container(horizontal=True):
                st.button("New study", on_click=lambda: set_address(study=None, view=None, review=None, new=1))
                if not study.is_built_in and st.button("Rename"):
                    _ask_to_rename(lab, study)
                if st.button("Delete study"):
                    _ask_to_delete(lab, study)
