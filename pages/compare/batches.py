"""Batches on their common questions: the paired table, what it shows, and the runs behind each cell."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from pages.compare.changes import IN_FLOW, changes_view
from pages.compare.pair_reader import IN_GROUP, read_pair, step_through
from pages.compare.summary import cell_titles, summary
from pages.components.address import (
    choice,
    choices,
    parameter,
    parameters,
    replace_address,
    set_address,
    widget_key,
)
from pages.components.downloads import offer_pack
from pages.components.session import literal
from pages.components.tables import show_table
from react_core.analysis.paired import CELLS
from react_core.common.language import _, pgettext
from react_core.records.filters import RunFilter
from react_core.records.setups import Arm
from react_core.services.lab import Lab
from react_core.services.reports.comparing import (
    MOST_SIDES,
    Comparison,
    compare,
    runs_in_cell,
    side_names,
    sides_of,
    suggested_sides,
)
from react_core.services.reports.paired_tables import paired_table

_SAMPLE_PACK = "hotpotqa-runs"
_IN_PAIR = ("cell", *IN_FLOW)


def _captions(sides: dict[Arm, int]) -> dict[str, str]:
    batches: dict[str | None, list[Arm]] = {}
    for side in sides:
        batches.setdefault(side.batch, []).append(side)
    return {side.id: f"{name} · {batch}" for batch, own in batches.items() for side, name in side_names(own).items()}


def _choose_sides(lab: Lab, sides: dict[Arm, int], view: str) -> list[Arm]:
    """In the address, `batch=NAME` stands for all the set-ups of that batch."""
    if named := parameters("batch"):
        replace_address(view=view, batch=None, sides=[side.id for side in sides if side.batch in named][:MOST_SIDES])
    elif not parameters("sides") and st.session_state.get(widget_key("sides")) != []:
        replace_address(sides=[side.id for side in suggested_sides(lab, list(sides))])
    chosen = choices(
        _("Set-ups"),
        "sides",
        _captions(sides),
        clears=("pair", *_IN_PAIR),
        max_selections=MOST_SIDES,
        placeholder=_("Choose two or more set-ups"),
        label_visibility="collapsed",
        width=1000 if view == "batches" else 700,
    )
    by_id = {side.id: side for side in sides}
    return [by_id[each] for each in chosen]


def _cell_view(lab: Lab, comparison: Comparison, cell: str) -> None:
    counts = comparison.result.cells
    titles = {name: literal(f"{title} ({counts[name]:,})") for name, title in cell_titles(comparison).items()}
    with st.container(horizontal=True, vertical_alignment="center"):
        st.button(
            pgettext("back to", "Table"),
            icon=":material/arrow_back:",
            on_click=set_address,
            kwargs=dict.fromkeys(_IN_PAIR),
        )
        filled = {name: title for name, title in titles.items() if counts[name]}
        choice(
            pgettext("table", "Cell"),
            "cell",
            filled,
            clears=IN_GROUP,
            widget=st.pills,
            required=True,
            label_visibility="collapsed",
        )
        at = step_through(counts[cell])
    read_pair(lab, runs_in_cell(lab, comparison, cell, at))


def _pair(comparisons: list[Comparison]) -> Comparison:
    by_id = {each.id: each for each in comparisons}
    if len(by_id) == 1:
        return comparisons[0]
    names = side_names(list(dict.fromkeys(side for each in comparisons for side in each.sides)))
    options = {
        each.id: _("{first} against {second}", first=names[each.sides[0]], second=names[each.sides[1]])
        for each in comparisons
    }
    usual = next((each.id for each in comparisons if {side.style for side in each.sides} == {"cot", "react"}), None)
    return by_id[
        choice(
            pgettext("set-ups", "Pair"),
            "pair",
            options,
            default=usual,
            clears=_IN_PAIR,
            label_visibility="collapsed",
            width=340,
        )
    ]


def batches_view(lab: Lab, top: DeltaGenerator, view: str) -> None:
    sides = sides_of(lab, RunFilter())
    with top:
        chosen = _choose_sides(lab, sides, view)
        comparisons = compare(lab, chosen)
        comparison = _pair(comparisons) if comparisons else None
    if view == "changes" and (comparison or len(chosen) == 2):
        changes_view(lab, top, comparison.sides if comparison else chosen)
        return
    cell = parameter("cell")
    if comparison and cell in CELLS and comparison.result.cells[cell]:
        _cell_view(lab, comparison, cell)
        return
    if comparison:
        summary(comparison)
        if len(comparisons) > 1:
            show_table(paired_table(comparisons))
    elif len(chosen) > 1:
        st.info(_("These set-ups have no scored question in common. Choose ones that ran the same questions."))
    else:
        st.info(_("Choose two or more set-ups above. A set-up is one style and model in one batch."))
    if lab.role == "owner" and all(side.batch != _SAMPLE_PACK for side in sides):
        st.caption(_("For a larger comparison, fetch another group's runs on the paper's 500 questions."))
        offer_pack(lab, _SAMPLE_PACK, primary=not comparison)
