"""A batch's results: each view is a chart, and the same figures as a table."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from pages.components.address import choice
from pages.components.chart.figures import show_chart, show_figure
from pages.components.tables import show_table
from pages.components.tuning import show_tuning
from pages.experiments import figures
from react_core.common.language import NP_, _, current_language, pgettext
from react_core.files.tables import Table
from react_core.records.filters import RunFilter, scored
from react_core.services.lab import Lab
from react_core.services.lessons.lesson_scores import FULLY_RECORDED
from react_core.services.reports import effort_tables, score_tables
from react_core.services.reports.ordering_tables import orderings_chart, orderings_table
from react_core.services.reports.requirement_tables import requirements_chart, requirements_table
from react_core.services.reports.results import Result, gather, split_by
from react_core.services.reports.sample_tables import samples_table
from react_core.services.reports.tuning_tables import is_tuned, tuned_pairs
from react_core.services.runs.metadata import metadata_keys
from react_core.services.runs.queries import count_by, results_version
from react_core.services.runs.recordings import SHIPPED_BATCHES
from react_core.tasks.catalog import TASKS

_BUTTONS: dict[str, Any] = {"widget": st.segmented_control, "required": True, "label_visibility": "collapsed"}
_MEASURES = {
    "dollars": NP_("count", "Dollars"),
    "tokens": NP_("count", "Tokens"),
    "seconds": NP_("count", "Seconds"),
    "calls": NP_("count", "Calls"),
}


def _scores(results: Sequence[Result]) -> None:
    show_chart(score_tables.score_chart(results), "scores")
    table = score_tables.score_table(results)
    show_table(replace(table, fields=[each for each in table.fields if each.key not in ("batch", "dataset")]))
    show_table(score_tables.differences_table(results))


@st.cache_resource(max_entries=8, show_spinner=False)
def _samples_table(_lab: Lab, only: RunFilter, state: object) -> Table:
    return samples_table(_lab, only)


def _samples(lab: Lab, only: RunFilter) -> None:
    with st.spinner(_("Recounting the votes…")):
        table = _samples_table(lab, only, (results_version(lab, only), current_language()))
    points = table.records or ()
    if not points:
        st.info(_("This figure is made from CoT-SC's stored samples. Run CoT-SC and ReAct on the same questions."))
        return
    show_figure(lambda _unused: figures.samples_figure(points), "samples", table.title)
    show_table(table)


def _tuning(lab: Lab, results: Sequence[Result]) -> None:
    if pairs := tuned_pairs(lab, results):
        show_tuning(pairs)
    else:
        st.info(_("To see what fine-tuning changed, run the base model on the same questions, in the same style."))


def _cost(lab: Lab, results: Sequence[Result]) -> None:
    table = effort_tables.cost_table(lab, results)
    if measures := {
        key: pgettext("count", title) for key, title in _MEASURES.items() if any(row[key] for row in table.rows)
    }:
        measure = choice(_("Measure of cost"), "cost", measures, **_BUTTONS)
        known = [row for row in table.rows if row[measure] is not None and row["em"] is not None]
        show_figure(lambda _unused: figures.cost_figure(known, measure, measures[measure]), "cost", table.title)
    else:
        st.info(_("These runs hold no record of their calls, so their cost is unknown."))
    show_table(table)


def _by_metadata(lab: Lab, only: RunFilter, results: Sequence[Result], keys: Sequence[str]) -> None:
    key = choice(
        pgettext("metadata", "Key"),
        "by",
        {key: pgettext("metadata", "By {key}", key=key) for key in keys},
        label_visibility="collapsed",
        width=260,
    )
    split = split_by(lab, only, results, key)
    show_chart(score_tables.metadata_chart(split, key), "metadata")
    show_table(score_tables.metadata_table(split, key))


def _plotted(table: Table, draw: Any, empty: str = "") -> None:
    if not table.rows:
        st.info(empty)
        return
    show_figure(partial(draw, table.rows), table.key.replace("_", "-"), table.title)
    show_table(table)


def show_results(lab: Lab, batch: str) -> None:
    counts = count_by(lab, scored(RunFilter(batch=[batch])), "dataset")
    if not counts:
        st.info(_("Results appear here once a run has ended and has a gold answer or a reward to be scored by."))
        return
    bar = st.container(horizontal=True, horizontal_alignment="distribute")
    views_place, datasets = bar.container(width="content"), {name: name for (name,) in sorted(counts)}
    with bar:
        named = (
            choice(_("Dataset"), "on", datasets, label_visibility="collapsed", width=200) if len(counts) > 1 else None
        )
    only = RunFilter(batch=[batch], dataset=[named] if named else ())
    shipped = batch in SHIPPED_BATCHES
    if shipped:
        st.caption(_("Real runs of a small local model, shipped with the app. **New experiment** runs your own."))
    results = gather(lab, replace(only, style=FULLY_RECORDED) if shipped else only)
    kinds, orderings = score_tables.kind_chart(results), orderings_table(results)
    views = {
        "scores": _("Scores"),
        **({"kinds": _("By kind")} if kinds.bars else {}),
        "samples": pgettext("view", "Samples"),
    }
    if keys := metadata_keys(lab, scored(only)):
        views["metadata"] = _("By metadata")
    if orderings.rows:
        views = {"orderings": _("Orderings")} | views
    if any(is_tuned(each.arm) for each in results):
        views = {"tuning": _("Fine-tuning")} | views
    tasks = [TASKS.get(run.question.task) for each in results for run in each.examples[:1]]
    if not any(task and "cot-sc" in task.styles for task in tasks):
        del views["samples"]
    checked = any(task and task.rewarded for task in tasks)
    missed = requirements_table(lab, only, results) if checked else None
    if missed and missed.rows:
        views["missed"] = _("Missed requirements")
    views |= {
        "cost": _("Cost"),
        "turns": pgettext("count", "Turns"),
        "endings": _("Format errors"),
        "repeats": pgettext("view", "Repeats"),
    }
    with views_place:
        view = choice(_("Results"), "result", views, **_BUTTONS)
    if view == "scores":
        _scores(results)
    elif view == "tuning":
        _tuning(lab, results)
    elif view == "kinds":
        show_chart(kinds, "kinds")
        show_table(score_tables.kind_table(results))
    elif view == "metadata":
        _by_metadata(lab, only, results, keys)
    elif view == "orderings":
        show_chart(orderings_chart(orderings), "orderings")
        show_table(orderings)
    elif view == "missed" and missed:
        show_chart(requirements_chart(missed), "missed")
        show_table(missed)
    elif view == "samples":
        _samples(lab, only)
    elif view == "cost":
        _cost(lab, results)
    elif view == "turns":
        _plotted(effort_tables.turns_table(results), figures.turns_figure)
    elif view == "endings":
        _plotted(effort_tables.endings_table(results), figures.endings_figure)
    else:
        empty = _("pass@k and pass^k need two runs or more of every question. Run an experiment with repeats.")
        _plotted(score_tables.repeat_table(results), figures.repeats_figure, empty)
