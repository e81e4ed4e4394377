"""Each view is a chart, the runs behind the bar that was clicked, and the same figures as a table."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import streamlit as st

from pages.components.address import choice, parameter, set_address
from pages.components.chart.figures import show_chart, show_figure
from pages.components.hidden_labels import visible
from pages.components.run_list import pager, run_list
from pages.components.session import literal
from pages.components.tables import show_table
from pages.failure_modes.turns import turn_figure
from react_core.analysis.failure_modes import GROUPINGS, Share, beside_paper, fault_turns, shares
from react_core.analysis.settling import WAYS
from react_core.common.language import _, ngettext, pgettext
from react_core.records.filters import METADATA, RunRow
from react_core.services.lab import Lab
from react_core.services.labels.failure_modes import LabelCounts, Selection, reveal, runs_behind
from react_core.services.labels.suggesting import reasons_given
from react_core.services.reports import mode_tables
from react_core.services.runs.metadata import metadata_keys
from react_core.trace import stable_id

CLEARS = ("bar", "page")
_MOST_PANELS = 12


def group_picker(lab: Lab, counted: LabelCounts, buttons: dict[str, Any]) -> str:
    """Offers what tells these runs apart. `buttons` are the settings of the picker, while it has only two choices."""
    telling = {by for by in ("batch", "prompt") if len({kind.group(by) for kind in counted.tally if kind.label}) > 1}
    options = {
        by: pgettext("grouping", "By {name}", name=_(name))
        for by, name in GROUPINGS.items()
        if by in {counted.by, "style", "model", *telling}
    }
    options |= {
        METADATA + key: pgettext("grouping by a key", "By {name}", name=key)
        for key in metadata_keys(lab, counted.scope.ended, _MOST_PANELS)
    }
    menu = {"clears": CLEARS, "label_visibility": "collapsed", "width": 220}
    return choice(pgettext("verb", "Group"), "by", options, default=counted.by, **menu if len(options) > 2 else buttons)


def settling(counted: LabelCounts) -> str:
    table = mode_tables.settling_table(counted)
    return " ".join(pgettext("count", "{state}: {runs}.", state=state, runs=runs) for state, runs in table.cells())


def picking(bars: Sequence[Selection]) -> tuple[int | None, Callable[[int | None], None]]:
    """The bar that the address names, and what a click does. A bar keeps its name when others come and go."""
    names = [stable_id(*bar)[:10] for bar in bars]
    wanted = parameter("bar")

    def pick(place: int | None) -> None:
        set_address(bar=None if place is None else names[place], page=None)

    return names.index(wanted) if wanted in names else None, pick


def list_runs_of(lab: Lab, counted: LabelCounts, bars: Sequence[Selection], picked: int | None) -> None:
    if picked is None:
        cost = [] if counted.by_people else [_("A label that you then give one of them is left out of agreement.")]
        st.caption(" ".join([_("Click a bar to list its runs."), *cost]))
        return
    bar = bars[picked]
    found = runs_behind(lab, counted, bar)
    labels = _(" or ").join(counted.modes[label].shown_title for label in bar.labels) or _("No label")
    runs = (
        ngettext("{n:,} model-labelled run", "{n:,} model-labelled runs", len(found))
        if counted.scope.model_labelled
        else ngettext("{n:,} run", "{n:,} runs", len(found))
    )
    group = mode_tables.group_titles(counted, bar.by)(bar.group)
    title = pgettext("bar", "{labels} in {group}: {runs}", labels=labels, group=group, runs=runs)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.subheader(literal(title), anchor=False, width="stretch")
        st.button(_("Close the list"), on_click=set_address, kwargs=dict.fromkeys(CLEARS), type="tertiary")
    ids = visible(lab, counted.scope.runs, list(found)) if counted.by_people else list(found)
    rows = reveal(lab, ids[pager(len(ids))])
    reasons = reasons_given(lab, counted.source, [row.id for row in rows]) if counted.source else {}
    if labelled := counted.scope.model_labelled:
        reasons = {row.id: labelled.runs[row.id][1].reason for row in rows}

    def beside(row: RunRow) -> None:
        kind = found[row.id]
        evidence = [reasons[row.id]] if row.id in reasons else []
        why = evidence or ([_("Settled {our_way}.", our_way=WAYS[kind.how])] if kind.how in WAYS else [])
        st.caption(literal(" ".join(["" if kind.step is None else _("Turn {turn}.", turn=kind.step), *why])), width=300)

    run_list(rows, beside, others=counted.by_people)


def _share_chart(lab: Lab, counted: LabelCounts, found: Sequence[Share], by: str, *, on_hotpotqa: bool = False) -> None:
    bars = [Selection(by, share.group, share.labels, share.outcome, (), on_hotpotqa) for share in found]
    picked, pick = picking(bars)
    show_chart(mode_tables.share_chart(counted, found, by), "shares", picked=picked, on_click=pick)
    list_runs_of(lab, counted, bars, picked)


def shares_view(lab: Lab, counted: LabelCounts, by: str) -> None:
    found, sizes = shares(counted.tally, counted.modes, by), Counter[str]()
    for share in found:
        sizes[share.group] += share.count
    if len(sizes) > _MOST_PANELS:
        st.caption(
            _(
                "The chart has the {most_panels} largest of {count:,} groups. The table has them all.",
                most_panels=_MOST_PANELS,
                count=len(sizes),
            )
        )
    largest = dict(sizes.most_common(_MOST_PANELS))
    _share_chart(lab, counted, [share for share in found if share.group in largest], by)
    show_table(mode_tables.share_table(counted, by))


def paper_view(lab: Lab, counted: LabelCounts) -> None:
    by = counted.sampled_by
    _share_chart(lab, counted, beside_paper(counted.tally, counted.modes, by), by, on_hotpotqa=True)
    show_table(mode_tables.paper_table(counted))


def estimates_view(lab: Lab, counted: LabelCounts) -> None:
    bars = [Selection(counted.sampled_by, each.group, (each.mode.id,)) for each in mode_tables.study_estimates(counted)]
    picked, pick = picking(bars)
    show_chart(mode_tables.estimate_chart(counted), "estimates", picked=picked, on_click=pick)
    list_runs_of(lab, counted, bars, picked)
    show_table(mode_tables.estimate_table(counted))
    show_table(mode_tables.strata_table(counted))


def turns_view(lab: Lab, counted: LabelCounts, by: str) -> None:
    turns, table = fault_turns(counted.tally, by), mode_tables.turn_table(counted, by)
    if all(step is None for _group, _label, step in turns):
        st.info(_("No wrong run here has a turn at fault yet. Mark the turn as you label."))
        return
    bars = [Selection(by, group, (label,), "wrong", (step,)) for group, label, step in turns]
    picked, pick = picking(bars)
    show_figure(partial(turn_figure, counted, turns, by), "turns", table.title, on_click=pick)
    list_runs_of(lab, counted, bars, picked)
    show_table(table)
