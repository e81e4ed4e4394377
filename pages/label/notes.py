"""A study's notes, to be grouped into modes, and the curve that says when to stop reading."""

from collections.abc import Sequence
from functools import partial

import plotly.graph_objects as go
import streamlit as st

from pages.components.address import set_address
from pages.components.chart.figures import ACCENT, show_figure
from pages.components.downloads import job_progress
from pages.components.hidden_labels import asks_to_see
from pages.components.model_picker import model_picker
from pages.components.note_board.view import show_note_board
from pages.components.session import reported
from pages.components.watch.view import rerun_on
from react_core.analysis.saturation import ENOUGH, Saturation
from react_core.common.language import _, ngettext
from react_core.records.studies import Study
from react_core.services.lab import Lab
from react_core.services.labels.blindness import is_shared
from react_core.services.labels.mode_naming import groups_to_name, naming_key, start_naming
from react_core.services.labels.notes import MOST_NOTES, Group, grouped_notes, my_saturation


def _figure(curve: Sequence[int], width: int) -> go.Figure:
    figure = go.Figure(layout={"height": 230, "showlegend": False, "margin": {"t": 40, "b": 40, "l": 0, "r": 8}})
    hover = _("{modes} after {runs} runs", modes="%{y}", runs="%{x}") + "<extra></extra>"
    figure.add_scatter(y=[0, *curve], mode="lines", line={"shape": "hv", "color": ACCENT}, hovertemplate=hover)
    figure.update_xaxes(title=_("Runs read"), dtick=1 if len(curve) < 8 else None)
    return figure.update_yaxes(title=_("Modes"), range=[0, curve[-1] + 0.5], dtick=1 + curve[-1] // 8)


def _advice(found: Saturation) -> str:
    if found.unlabelled:
        return ngettext(
            "With a note and no label: {n:,} run. Any of them may hold a new mode, so label them before "
            "you judge the curve.",
            "With a note and no label: {n:,} runs. Any of them may hold a new mode, so label them before "
            "you judge the curve.",
            found.unlabelled,
        )
    if not found.reached:
        return _(
            "Read on: {quiet} of the {enough} runs in a row without a new mode that suggest you can stop.",
            quiet=found.quiet,
            enough=ENOUGH,
        )
    # The exact upper bound for no event in so many draws.
    bound = 1 - 0.05 ** (1 / found.quiet)
    return _(
        "You can stop looking for modes: the last {quiet:,} runs brought no new one. A mode of more "
        "than {bound:.0%} of such runs would most likely have shown (95%).",
        quiet=found.quiet,
        bound=bound,
    )


def _naming(lab: Lab, study: Study, groups: Sequence[Group]) -> None:
    if not any(group.words for group in groups) or job_progress(lab, naming_key(lab, study.name)):
        return
    st.caption(_("A model can propose a name and a definition for each group, with one call a group."))
    with st.container(horizontal=True, vertical_alignment="center"):
        model = model_picker(lab, "judge")
        waiting = groups_to_name(lab, groups, model)
        if st.button(_("Propose names"), disabled=not waiting):
            with reported():
                start_naming(lab, study.name, waiting, model)
                st.rerun()


def notes_view(lab: Lab, study: Study) -> None:
    rerun_on(lab, "notes", "labels", rest=1)
    board, beside = st.columns([5, 3], gap="large")
    is_host = lab.role == "owner"
    with board:
        others = is_host and is_shared(lab) and asks_to_see(lab, "notes")
        if groups := grouped_notes(lab, study, others=others):
            show_note_board(lab, study, groups)
        else:
            st.info(_("You have no notes in this study yet. Read some runs, and write down what went wrong in each."))
        if sum(len(group.notes) for group in groups) == MOST_NOTES:
            st.caption(
                _(
                    "At most {most_notes:,} notes are shown, from the runs that were last written on.",
                    most_notes=MOST_NOTES,
                )
            )
    with beside:
        if (found := my_saturation(lab, study)).curve and found.curve[-1]:
            show_figure(partial(_figure, found.curve), "saturation", _("Modes found against runs read"))
            st.markdown(_advice(found))
        with st.container(horizontal=True):
            st.button(_("Go on reading"), on_click=set_address, kwargs={"view": None}, icon=":material/arrow_back:")
            if is_host and study.modes:
                st.button(_("Have a judge label the rest"), on_click=set_address, kwargs={"view": "judge"})
        if is_host:
            _naming(lab, study, groups)
