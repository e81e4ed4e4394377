"""The parts of a lesson in which everyone labels the same runs, and then compares."""

import streamlit as st

from pages.components.annotator_picker import annotator_picker
from pages.components.chart.figures import file_stem
from pages.components.class_count import labelled_so_far
from pages.components.label_queue.view import show_label_queue
from pages.components.session import literal
from pages.components.tables import show_table
from pages.components.watch.view import rerun_on
from react_core.analysis.agreement import Agreement
from react_core.common.language import _, in_english
from react_core.files.tables import decimal, decimal_range
from react_core.lessons.records import Lesson
from react_core.services.lab import Lab
from react_core.services.lessons.lesson_labels import (
    gathered,
    labels_shown,
    lesson_study,
    paper_table,
    run_table,
    show_labels,
)
from react_core.services.transfer.label_sheets import label_lines
from react_core.services.workshop.access import current_room


def label_runs(lab: Lab, lesson: Lesson, *, done: bool) -> None:
    study, run_ids = lesson_study(lab, lesson)
    annotator: Lab | None = lab
    with st.container(horizontal=True, vertical_alignment="center"):
        if lab.role == "owner":
            with st.container(width=240):
                annotator = annotator_picker(lab, study)
        if done:
            st.badge(_("Every run has your label"), color="green", icon=":material/check:")
        if lab.role == "owner" and current_room(lab):
            labelled_so_far(lab, lesson)
    if annotator is None:
        st.info(_("Type your name above and press Enter. It keeps your labels apart from everyone else’s."))
    else:
        show_label_queue(annotator, study, run_ids, in_lesson=True)


def _in_words(agreement: Agreement) -> str:
    words = _(
        "Two people gave a run the same label {share:.0%} of the time, over {runs} runs.",
        share=agreement.raw,
        runs=agreement.runs,
    )
    if agreement.coefficient is None:
        return words
    interval = _(" (95% interval {range})", range=decimal_range(agreement.interval)) if agreement.interval else ""
    return _(
        "{words} Krippendorff's alpha is {alpha}{interval}; chance gives 0.",
        words=words,
        alpha=decimal(agreement.coefficient),
        interval=interval,
    )


def _label_sheet(lab: Lab) -> str:
    with in_english():
        return "".join(label_lines(lab))


def _hosts_buttons(lab: Lab, lesson: Lesson, name: str) -> None:
    shown = labels_shown(lab, lesson)
    caption = _("Hide everyone's labels") if shown else _("Show everyone's labels")
    st.button(caption, on_click=show_labels, args=(lab, lesson, not shown))
    if current_room(lab):
        labelled_so_far(lab, lesson)
    else:
        st.download_button(
            _("Save labels for the teacher"),
            lambda: _label_sheet(lab),
            f"labels-{file_stem(name)}.csv",
            "text/csv",
            on_click="ignore",
            icon=":material/download:",
        )


def compare_labels(lab: Lab, lesson: Lesson) -> None:
    rerun_on(lab, "revealed", "revealed")
    study, _unused = lesson_study(lab, lesson)
    with st.container(horizontal=True, vertical_alignment="center"):
        if lab.role == "owner":
            with st.container(width=240):
                annotator = annotator_picker(lab, study) or lab
            _hosts_buttons(lab, lesson, annotator.user)
        else:
            annotator = lab
            if not labels_shown(lab, lesson):
                st.caption(_("The room's labels appear when the host shows them."), width="content")
        st.button(_("Refresh"), icon=":material/refresh:", type="tertiary")
    labelled, agreement = gathered(annotator, lesson)
    if agreement:
        st.markdown(literal(_in_words(agreement)))
    by_run, by_mode = st.columns([3, 2], gap="large")
    with by_run:
        show_table(run_table(labelled), stacks=True)
    with by_mode:
        show_table(paper_table(labelled))
