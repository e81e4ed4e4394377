"""The two charts of what changed: each mode's difference, and which ending became which."""

from collections import Counter
from collections.abc import Iterator
from math import ceil

import plotly.graph_objects as go

from pages.components.chart.figures import EDGE, INK, NARROW, chart_text, wrapped
from react_core.analysis.mode_changes import Ending
from react_core.analysis.paired import LEVEL
from react_core.common.language import NP_, _, ngettext
from react_core.records.label_set import Mode, unknown_mode
from react_core.services.labels.mode_changes import Band, SetupChanges
from react_core.services.reports.change_tables import names_of
from react_core.services.reports.comparing import points, points_range
from react_core.trace import stable_id

_UNLABELLED = {
    "right": Mode(id="right", title=NP_("label right", "Right"), colour="#009E73"),
    "wrong": Mode(id="wrong", title=NP_("label wrong", "Wrong, no label"), colour="#9AA1AE"),
    "unscored": Mode(id="unscored", title=NP_("label unscored", "Unscored"), colour="#C5CAD3"),
}
# In pixels.
_FLOW, _LEAST_NODE, _GAP, _ROW, _TARGET = 320, 20, 6, 40, 12
_STEPS = [step / 16 for step in range(17)]


def _mode(changes: SetupChanges, ending: Ending) -> Mode:
    return changes.modes.get(ending.label) or _UNLABELLED.get(ending.outcome) or unknown_mode(ending.label)


def band_name(band: Band) -> str:
    return stable_id(*band.first, *band.second)[:8]


def band_title(changes: SetupChanges, band: Band) -> str:
    return " → ".join(_mode(changes, ending).shown_title for ending in band)


def difference_figure(changes: SetupChanges, width: int) -> go.Figure:
    (first, second), tested = names_of(changes), changes.tested
    reach = 110 * max(abs(end) for each, _unused in tested for end in each.interval)
    figure = go.Figure(layout={"showlegend": False, "margin": {"t": 84, "b": 44, "l": 0, "r": 8}})
    for row, (each, p) in enumerate(tested):
        colour, interval = each.mode.colour, points_range(each.interval)
        text = _("{difference} points ({interval})", difference=points(each.difference), interval=interval)
        span = [100 * end for end in each.interval]
        figure.add_scatter(x=span, y=[row] * 2, mode="lines", line={"color": colour, "width": 3}, hoverinfo="skip")
        marker = {"color": colour, "size": 13, "symbol": "circle" if p < LEVEL else "circle-open", "line_width": 2}
        hover = {"hoverinfo": "text", "hovertext": f"{chart_text(each.mode.shown_title)}<br>{text}"}
        figure.add_scatter(x=[100 * each.difference], y=[row], mode="markers", marker=marker, **hover)
    figure.add_vline(0, line={"color": INK, "dash": "dot", "width": 1.5})
    for text, x, anchor in (
        (_("← more in {name}", name=second), 0, "left"),
        (_("more in {name} →", name=first), 1, "right"),
    ):
        place = {"x": x, "xref": "paper", "xanchor": anchor, "y": 1, "yref": "paper", "yanchor": "bottom"}
        figure.add_annotation(text=wrapped(text, width // 23), showarrow=False, **place)
    names = [wrapped(each.mode.shown_title, 16 if width < NARROW else 26) for each, _unused in tested]
    figure.update_yaxes(tickvals=list(range(len(names))), ticktext=names, range=[len(names) - 0.5, -0.5], title=EDGE)
    figure.update_xaxes(range=[-reach, reach], title=_("Percentage points of all runs"))
    return (
        figure.update_xaxes(zeroline=False).update_yaxes(zeroline=False).update_layout(height=128 + _ROW * len(names))
    )


def _curve(start: float, end: float) -> list[float]:
    return [start + (end - start) * x * x * (3 - 2 * x) for x in _STEPS]


def _targets(start: float, end: float, thickness: float) -> Iterator[tuple[float, float]]:
    """Plotly reports clicks on points and not on areas, so each band is strewn with points that cannot be seen."""
    rows = ceil(thickness / _TARGET)
    for x, y in zip(_STEPS, _curve(start, end), strict=True):
        yield from ((x, y + thickness * (row + 0.5) / rows) for row in range(rows))


def flow_figure(changes: SetupChanges, width: int) -> go.Figure:
    """A point's `customdata` is its band's name."""
    ranks = {name: rank for rank, name in enumerate([*changes.modes, ""])}

    def order(ending: Ending) -> tuple[bool, int, str]:
        return ending.outcome != "right", ranks[ending.label], ending.outcome

    sizes = {band: len(runs) for band, runs in changes.bands.items()}
    scale, letters = _FLOW / len(changes.questions), max(width // 30, 12)
    figure, height = go.Figure(layout={"showlegend": False, "hoverdistance": 24}), 0.0
    tops: list[dict[Band, float]] = [{}, {}]
    for side, name in enumerate(names_of(changes)):
        totals, y = Counter[Ending](), 0.0
        for band, size in sizes.items():
            totals[band[side]] += size
        beside = {"x": side, "xanchor": "left" if side else "right", "align": "left" if side else "right"}
        beside |= {"xshift": 12 if side else -12, "showarrow": False}
        # Plotly leaves out what stands beyond an axis's range, so this is placed on the paper.
        above = {"y": 1, "yref": "paper", "yanchor": "bottom", "yshift": 4}
        figure.add_annotation(text=f"<b>{wrapped(name, letters, 3)}</b>", **above, **beside)
        for ending in sorted(totals, key=order):
            mode, thickness = _mode(changes, ending), totals[ending] * scale
            text = f"{wrapped(mode.shown_title, letters)} <b>{totals[ending]:,}</b>"
            room = max(thickness, _LEAST_NODE + 16 * text.count("<br>"))
            top = y + (room - thickness) / 2
            line = {"color": mode.colour, "width": 10}
            figure.add_shape(type="line", x0=side, x1=side, y0=top, y1=top + max(thickness, 1.5), line=line, opacity=1)
            figure.add_annotation(text=text, y=y + room / 2, **beside)
            for band in sorted(
                (each for each in sizes if each[side] == ending), key=lambda each: order(each[1 - side])
            ):
                tops[side][band], top = top, top + sizes[band] * scale
            y += room + _GAP
        height = max(height, y)
    for band in sorted(sizes, key=sizes.__getitem__, reverse=True):
        start, end, thickness = tops[0][band], tops[1][band], max(sizes[band] * scale, 1)
        # A band takes the colour of its more telling end.
        colour = _mode(changes, max(band, key=lambda ending: (bool(ending.label), ending.outcome != "right"))).colour
        outline = [*_curve(start, end), *_curve(end + thickness, start + thickness)]
        area = {"fill": "toself", "fillcolor": colour, "opacity": 0.5 if any(each.label for each in band) else 0.25}
        figure.add_scatter(x=[*_STEPS, *_STEPS[::-1]], y=outline, mode="none", hoverinfo="skip", **area)
        x, y_values = zip(*_targets(start, end, thickness), strict=True)
        questions = ngettext("{n:,} question", "{n:,} questions", sizes[band])
        hover = f"{chart_text(band_title(changes, band))}<br>{questions}"
        targets = {
            "mode": "markers",
            "marker_color": "rgba(0,0,0,0)",
            "hoverlabel_bgcolor": colour,
            "hoverinfo": "text",
        }
        figure.add_scatter(x=x, y=y_values, customdata=[band_name(band)] * len(x), hovertext=hover, **targets)
    margin = 7 * letters + 40
    figure.update_xaxes(visible=False, range=[0, 1]).update_yaxes(visible=False, range=[height, 0])
    return figure.update_layout(height=ceil(height) + 92, margin={"t": 84, "b": 8, "l": margin, "r": margin})
