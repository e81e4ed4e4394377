"""Each mode's share of all runs: corrected, by people alone, and by the judge alone."""

from functools import partial

import plotly.graph_objects as go
import streamlit as st

from pages.components.address import choice, parameter
from pages.components.chart.figures import INK, bar_figure, show_figure
from pages.components.downloads import job_progress
from pages.components.links import AGREEMENT, LABEL
from pages.components.session import literal
from pages.components.tables import show_table
from pages.failure_modes.views import CLEARS, estimates_view, list_runs_of, picking
from react_core.common.language import N_, _, pgettext
from react_core.files.tables import Chart
from react_core.services.lab import Lab
from react_core.services.labels.failure_modes import LabelCounts, Scope, Selection
from react_core.services.labels.judge_checks import Correction, correct, correcting_sources
from react_core.services.labels.judges import judge_title
from react_core.services.labels.suggesting import job_key, runs_left_for, start_suggesting
from react_core.services.reports import judge_tables, mode_tables

_KEY = N_("Bars: corrected, with 95% intervals. ○ on a dotted line: people alone. ◇ The judge alone.")


def has_estimates(lab: Lab, counted: LabelCounts) -> bool:
    scope = counted.scope
    return not counted.source and bool(scope.strata or (lab.role == "owner" and correcting_sources(lab, scope)))


def _figure(correction: Correction, chart: Chart, picked: int | None, width: int) -> go.Figure:
    figure = bar_figure(chart, picked, width)
    tracks = [trace for trace in figure.data if trace.customdata is not None]
    figure.update_traces(width=0.4, selector={"type": "bar", "hoverinfo": "skip"})
    for lines in figure.select_traces({"mode": "lines+markers"}):
        lines.y = [row - 0.17 for row in lines.y]
    for track in tracks:
        people = [correction.shares[place].found.people for place in track.customdata]
        rows = [row + 0.29 for row in track.y]
        inert = {"xaxis": track.xaxis, "yaxis": track.yaxis, "hoverinfo": "skip", "showlegend": False}
        ends = [x for each in people for x in (*each.interval, None)]
        dotted = {"color": INK, "width": 1.5, "dash": "2px,2px"}
        figure.add_scatter(x=ends, y=[row for row in rows for _unused in range(3)], mode="lines", line=dotted, **inert)
        ring = {"size": 7, "color": "#FFFFFF", "line": {"color": INK, "width": 1.5}}
        inert |= {"marker": ring, "cliponaxis": False, "unselected": {"marker": {"opacity": 1}}}
        figure.add_scatter(x=[each.share for each in people], y=rows, mode="markers", **inert)
    return figure.update_layout(height=round(figure.layout.height * 1.2))


def _rules_are_reading(lab: Lab, scope: Scope) -> bool:
    """They cost nothing, so they start unasked: once, so that Cancel holds."""
    if not scope.study:
        return False
    key = job_key((), False, scope.study.name)
    if job_progress(lab, key):
        return True
    if f"all:{key}" not in st.session_state and runs_left_for(lab, scope.study, "rules", everything=True):
        st.session_state[f"all:{key}"] = start_suggesting(lab, (), None, scope.study.name, everything=True)
        st.rerun()
    return False


def corrected_view(lab: Lab, counted: LabelCounts) -> None:
    scope = counted.scope
    if lab.role != "owner" or scope.model_labelled:
        estimates_view(lab, counted)
        return
    sources = dict.fromkeys([*correcting_sources(lab, scope), *["rules"] * bool(scope.study)])
    options = {source: pgettext("corrected", "With {judge}", judge=judge_title(lab, source)) for source in sources}
    options |= {"people": _("People alone")} if scope.study else {}
    with st.container(horizontal=True, vertical_alignment="center"):
        source = choice(_("Judge"), "judge", options, clears=CLEARS, label_visibility="collapsed", width=320)
        judge = source if source in sources else None
        if scope.study:
            LABEL.link(
                _("Run or check a judge"), {"study": scope.study.name, "view": "judge", "judge": judge}, icon="gavel"
            )
        else:
            AGREEMENT.link(
                _("Check the judge"), {"of": parameter("of"), "view": "judges", "judge": judge}, icon="gavel"
            )
    if source == "people":
        estimates_view(lab, counted)
        return
    if source == "rules" and _rules_are_reading(lab, scope):
        return
    correction = correct(lab, counted, source)
    for caution in judge_tables.cautions(correction):
        st.warning(literal(caution), icon=":material/warning:")
    if correction.read < correction.runs:
        st.info(literal(judge_tables.progress_note(correction)), icon=":material/hourglass_top:")
    bars = [Selection(correction.by, each.group, (each.mode.id,)) for each in correction.shares]
    (picked, pick), chart = picking(bars), judge_tables.corrected_chart(correction)
    if bars:
        show_figure(
            partial(_figure, correction, chart, picked), "corrected", chart.title, subtitle=_(_KEY), on_click=pick
        )
        list_runs_of(lab, counted, bars, picked)
    show_table(judge_tables.corrected_table(correction))
    show_table(mode_tables.strata_table(counted))
