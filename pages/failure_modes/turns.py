"""The chart of the turn at which runs go wrong."""

from collections.abc import Mapping
from math import ceil

import plotly.graph_objects as go
from plotly.subplots import make_subplots

from pages.components.chart.figures import HATCHED, NARROW, chart_text, wrapped
from react_core.common.language import _
from react_core.common.plain_values import value_order
from react_core.services.labels.failure_modes import LabelCounts
from react_core.services.reports.mode_tables import group_titles

_PANEL, _GAP, _TICK = 170, 70, 28


def turn_figure(
    counted: LabelCounts, turns: Mapping[tuple[str, str, int | None], int], by: str, width: int
) -> go.Figure:
    """A bar's `customdata` is its place in `turns`."""
    groups = sorted({group for group, _label, _step in turns}, key=value_order)
    named_turns = {step for _group, _label, step in turns if step is not None}
    first, last = min({1} | named_turns), max(named_turns, default=1)
    across = min(len(groups), 1 if width < NARROW else 2)
    every = ceil((last + 1) * across * _TICK / width)
    unnamed = last + 2 * every - 1
    down = ceil(len(groups) / across)
    height = down * (_PANEL + _GAP)
    titles = [f"<b>{wrapped(title, width // across // 11)}</b>" for title in map(group_titles(counted, by), groups)]
    figure = make_subplots(
        down, across, shared_yaxes="all", subplot_titles=titles, horizontal_spacing=0.04, vertical_spacing=_GAP / height
    )
    figure.update_annotations(font_size=14)
    for mode in counted.modes.values():
        named = False
        for panel, group in enumerate(groups):
            own = [(place, key[2], turns[key]) for place, key in enumerate(turns) if key[:2] == (group, mode.id)]
            if not own:
                continue
            places, steps, counts = map(list, zip(*own, strict=True))
            x = [unnamed if step is None else step for step in steps]
            bar = go.Bar(x=x, y=counts, customdata=places, hoverinfo="text", width=0.7)
            bar.update(
                hovertext=[f"{chart_text(mode.shown_title)}: {count:,}" for count in counts], marker_color=mode.colour
            )
            bar.update(name=chart_text(mode.shown_title), legendgroup=mode.id, showlegend=not named)
            bar.update(marker_pattern=HATCHED if counted.source else None)
            figure.add_trace(bar, panel // across + 1, panel % across + 1)
            named = True
    has_room = last * across < width // 70
    steps_shown = (step for step in range(first, last + 1) if step % every == 0)
    ticks = {step: _("Turn {turn}", turn=step) if has_room else str(step) for step in steps_shown}
    ticks |= {unnamed: _("None<br>named")} if any(step is None for _group, _label, step in turns) else {}
    ends = [first - 0.5, max(last, *ticks) + every / 2]
    figure.update_xaxes(tickvals=list(ticks), ticktext=list(ticks.values()), tickangle=0, range=ends)
    figure.update_yaxes(dtick=1 if max(turns.values()) < 5 else None).update_yaxes(title=_("Wrong runs"), col=1)
    figure.update_layout(barmode="stack", height=height + 40, margin={"t": 70, "b": 34, "l": 0, "r": 8})
    return figure.update_layout(showlegend=True, legend={"tracegroupgap": 0, "itemclick": False})
