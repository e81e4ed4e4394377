"""Label: read a study's runs, group the notes into modes, and label with one key a run."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from pages.components.address import parameter, parameters, replace_address, set_address
from pages.components.annotator_picker import annotator_picker
from pages.components.captions import distinct
from pages.components.label_queue.view import show_label_queue
from pages.components.links import IMPORT, LIBRARY
from pages.components.session import current_lab, literal, reported
from pages.components.study_form import study_form
from pages.components.watch.view import rerun_on
from pages.label.pickers import captioned, study_picker, view_picker
from pages.label.study_menu import study_menu
from react_core.common.errors import LabError
from react_core.common.language import _, ngettext, pgettext
from react_core.records.filters import RunFilter
from react_core.records.studies import Study
from react_core.services.lab import Lab
from react_core.services.labels.label_sets import runs_to_review
from react_core.services.labels.studies import (
    batch_sizes,
    opening_study,
    studies,
    study_named,
    study_run_ids,
    whole_batch_study,
)


def ways_to_begin(lab: Lab) -> None:
    batches = batch_sizes(lab)
    if not batches:
        st.info(_("There is no batch to label yet. Import some runs or run a batch, then come back."))
        IMPORT.link(_("Import runs"), primary=True)
        return

    def chosen() -> RunFilter:
        names = st.multiselect(
            _("Batches"), list(batches), list(batches)[:1], distinct(captioned(batches)), placeholder=_("All")
        )
        return RunFilter(batch=names or list(batches))

    st.markdown(
        _("Say why each run went as it did, in a note or with one key. A study is the runs that everyone reads.")
    )
    sample, everything = st.columns([3, 2], gap="large")
    with sample:
        st.subheader(_("Label a fair sample"), anchor=False)
        if study := study_form(lab, chosen):
            set_address(study=study.name, view=None, new=None)
            st.rerun()
    with everything:
        st.subheader(_("Or label a whole batch"), anchor=False)
        batch = st.selectbox(_("Batch"), list(batches), format_func=distinct(captioned(batches)))
        st.button(_("Label everything in this batch"), on_click=lambda: set_address(batch=batch, view=None, new=None))
        st.caption(_("Both leave out Standard runs, which have nothing to read."))
        LIBRARY.link(_("Or start from a filter in the Library"), icon="filter_alt")


def queue(lab: Lab, study: Study, top_row: DeltaGenerator) -> None:
    waiting = runs_to_review(lab, study)
    if parameter("review"):
        with st.container(horizontal=True, vertical_alignment="center"):
            changed = _(", ").join(dict.fromkeys(mode.shown_title for why in waiting.values() for mode in why.before))
            advice = _(
                "Changed since you labelled these runs: {changed}. Choose again, or the same to confirm.",
                changed=changed,
            )
            st.caption(literal(advice) if waiting else _("You have no run to look at again."), width="content")
            st.button(_("Back to the whole study"), on_click=set_address, kwargs={"review": None}, type="tertiary")
        if waiting:
            show_label_queue(lab, study, list(waiting), again=True)
    elif run_ids := study_run_ids(lab, study):
        if waiting:
            caption = ngettext("Look again at {n:,} run", "Look again at {n:,} runs", len(waiting))
            top_row.button(caption, on_click=set_address, kwargs={"review": 1}, icon=":material/history:")
        show_label_queue(lab, study, run_ids)
    else:
        st.info(_("This study's runs have been deleted. Choose another study, or make a new one."))


lab = current_lab()
if batch := parameter("batch"):
    replace_address(batch=None, study=None, new=1)
    with reported():
        replace_address(study=whole_batch_study(lab, batch).name, new=None)
elif not parameters("study") and not parameters("new") and (opening := opening_study(lab)):
    replace_address(study=opening.name)

study = None
if parameters("study"):
    try:
        replace_address(study=study_named(lab, parameter("study")).name)
        rerun_on(lab, "study", f"study:{parameter('study')}")
        study = study_named(lab, parameter("study"))
    except LabError:
        replace_address(study=None, new=1)
        st.warning(_("That study is not in this lab. It may have been deleted. Choose another, or make one."))

names = list(reversed(studies(lab)))
if study is None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.title(pgettext("page", "Label"), anchor=False, width="stretch")
        if names:
            study_picker(names, None, width=300)
    if lab.role == "owner":
        ways_to_begin(lab)
    else:
        st.info(_("Choose a study above.") if names else _("The host has not made a study yet."))
else:
    with (top_row := st.container(horizontal=True, vertical_alignment="center")):
        study_picker(names, study.name)
        annotator = annotator_picker(lab, study)
        view = view_picker(lab)
        if lab.role == "owner":
            study_menu(lab, study)
    # The other views are imported when they are wanted: a room that only labels should not wait for Plotly.
    if view == "judge":
        from pages.label.suggestions import judge_view

        judge_view(lab, study)
    elif annotator is None:
        st.info(_("Type your name above and press Enter. Each person sees only their own labels, and resumes by name."))
    elif view == "notes":
        from pages.label.notes import notes_view

        notes_view(annotator, study)
    elif view == "modes":
        from pages.label.modes import modes_view

        modes_view(annotator, study)
    else:
        queue(annotator, study, top_row)
