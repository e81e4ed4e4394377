"""One look for every chart. Streamlit's Plotly theme supplies the light and dark colours."""

import html
import re
from collections.abc import Callable, Sequence
from functools import partial
from math import ceil
from typing import Any

import plotly.graph_objects as go
import streamlit as st
from plotly.subplots import make_subplots

from pages.components.chart.text import lines_of, width_of
from pages.components.chart.view import save_buttons
from pages.components.width.view import known_width, measure_width
from react_core.common.language import _
from react_core.files.tables import Bar, Chart, percent, percent_range

# These read on a light and on a dark page.
INK, TRACK, ACCENT = "#7C8494", "rgba(128,136,152,0.10)", "#6C63E8"
SERIES = ("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#7B5EA7", "#8C6D4F")
"""For things other than labels, which have colours of their own."""
HATCHED = {"shape": "/", "solidity": 0.55, "size": 6}
"""The fill of whatever is only suggested."""
NARROW = 650
"""Below this many pixels, panels and legends go under each other."""
EDGE = {"text": " ", "font_size": 4, "standoff": 0}
"""As the title of an axis that has none. Without it, the longest name touches the edge."""
_PICKED = "rgba(108,99,232,0.28)"
_ROW, _GAP, _PANELS_ACROSS = 34, 80, 4


def chart_text(text: object, longest: int = 200) -> str:
    """Plotly reads tags in names, ticks and hover text. Give hover text as `hovertext`, never in a template."""
    line = " ".join(str(text).split())
    return html.escape(line if len(line) <= longest else f"{line[: longest - 1]}…", quote=False)


def file_stem(title: str) -> str:
    return re.sub(r"\W+", "-", title.lower().replace("'", "")).strip("-")[:80]


def wrapped(text: object, across: int, lines: int = 2) -> str:
    """As `chart_text`, in lines of at most `across` letters. Plotly wraps nothing itself."""
    return "<br>".join(map(chart_text, lines_of(str(text), across, lines)))


def _fit(figure: go.Figure, title: str, subtitle: str, width: int) -> None:
    """Adds the height that the headings take, and on a narrow page puts the legend underneath."""
    heading, below = wrapped(title, int(width / 8), 4), wrapped(subtitle, int(width / 6.4), 5)
    more = 21 * heading.count("<br>") + (17 * below.count("<br>") + 22 if below else 0)
    # Plotly hangs a title of one line from its top, and a longer one from its first baseline.
    place = {"x": 0, "xref": "container", "y": 1, "yref": "container", "yanchor": "top"}
    figure.update_layout(
        title=place | {"text": heading, "font_size": 16, "pad": {"t": 20 if "<br>" in heading else 8, "l": 2}}
    )
    figure.update_layout(title_subtitle={"text": below, "font": {"size": 13, "color": INK}})
    figure.update_layout(margin_t=figure.layout.margin.t + more, height=figure.layout.height + more)
    named = [trace for trace in figure.data if trace.name and trace.showlegend is not False]
    if width < NARROW and figure.layout.showlegend is not False and named:
        for trace in named:
            trace.name = wrapped(html.unescape(trace.name), width // 9, 3)
        legend = 16 + sum(21 + 16 * trace.name.count("<br>") for trace in named)
        margin, height = figure.layout.margin, figure.layout.height
        under = (margin.b + 16) / (height - margin.t - margin.b)
        figure.update_layout(legend={"x": 0, "y": -under, "yanchor": "top"})
        figure.update_layout(height=height + legend + 16, margin_b=margin.b + legend + 16)


def show_figure(
    draw: Callable[[int], go.Figure],
    key: str,
    title: str,
    *,
    subtitle: str = "",
    on_click: Callable[[Any], None] | None = None,
) -> None:
    """Shows what `draw` makes for a width in pixels, with buttons that save it. `key` has letters, digits and hyphens.

    `on_click` gets the clicked point's `customdata`, or None when the point is let go.
    """
    figure = draw(width := known_width(key))
    _fit(figure, title, subtitle, width)
    figure.update_layout(font_size=13, dragmode=False, hovermode="closest", hoverlabel_align="left")
    figure.update_xaxes(fixedrange=True, automargin=True, tickfont_size=13)
    figure.update_yaxes(fixedrange=True, automargin=True, tickfont_size=13)

    def clicked() -> None:
        points = st.session_state[f"figure-{key}"]["selection"]["points"]
        if on_click:
            on_click(points[0].get("customdata") if points else None)

    with st.container(key=f"chart-{key}", gap=None):
        measure_width(key)
        st.plotly_chart(
            figure,
            key=f"figure-{key}",
            height=figure.layout.height,
            on_select=clicked if on_click else "ignore",
            selection_mode="points",
            config={"displayModeBar": False, "doubleClick": False, "showTips": False},
        )
        save_buttons(f"chart-{key}", file_stem(title), _PICKED, TRACK)


def _rows(bars: Sequence[Bar]) -> dict[tuple[str, str | None], int]:
    """Each band has a row for its heading, and then one for each name."""
    keys: list[tuple[str, str | None]] = []
    for band in dict.fromkeys(bar.band for bar in bars):
        keys += [(band, None)] if band else []
        keys += dict.fromkeys((band, bar.name) for bar in bars if bar.band == band)
    return {key: row for row, key in enumerate(keys)}


def _hover(bar: Bar, reference: str) -> str:
    lines = [" · ".join(filter(None, (bar.name, bar.panel, bar.band))), bar.text]
    lines += [f"{percent(bar.share)}"] if bar.share is not None and percent(bar.share) != bar.text else []
    lines += [_("95% interval {range}", range=percent_range(bar.interval))] if bar.interval else []
    if bar.reference is not None:
        lines.append(_("{share:.0%} for {reference}", share=bar.reference, reference=reference))
    return "<br>".join(map(chart_text, lines))


def _panel(chart: Chart, panel: str, picked: int | None) -> list[Any]:
    places = [place for place, bar in enumerate(chart.bars) if bar.panel == panel]
    bars, rows = [chart.bars[place] for place in places], _rows(chart.bars)
    y = [rows[bar.band, bar.name] for bar in bars]
    steady = {"unselected": {"marker": {"opacity": 1}}, "showlegend": False}
    inert = steady | {"hoverinfo": "skip", "y": y}
    # The whole row takes the click, since a short bar is hard to hit.
    track = go.Bar(x=[1] * len(y), y=y, orientation="h", width=0.84, customdata=places, hoverinfo="text", **steady)
    track.update(marker_color=[_PICKED if place == picked else TRACK for place in places])
    track.update(hovertext=[_hover(bar, chart.reference) for bar in bars])
    filled = go.Bar(x=[bar.share for bar in bars], orientation="h", width=0.48, offset=-0.42, **inert)
    filled.update(marker_color=[bar.colour for bar in bars])
    if chart.tentative:
        filled.update(marker_pattern=HATCHED)
    spans = [bar.interval or (None, None) for bar in bars]
    lines = go.Scatter(x=[x for span in spans for x in (*span, None)], mode="lines+markers", **inert)
    lines.update(y=[row + 0.25 for row in y for _point in range(3)], line={"color": INK, "width": 1.5})
    lines.update(marker={"symbol": "line-ns-open", "size": 5, "color": INK})
    rings = go.Scatter(x=[bar.reference for bar in bars], mode="markers", cliponaxis=False, **inert)
    rings.update(
        y=[row - 0.18 for row in y],
        marker={"symbol": "diamond", "size": 10, "color": "#FFFFFF", "line": {"color": "#1D2230", "width": 2}},
    )
    counts = go.Scatter(x=[1.02] * len(y), text=[chart_text(bar.text) for bar in bars], mode="text", **inert)
    # not translated
    counts.update(textposition="middle right", cliponaxis=False, unselected_textfont_color=INK, textfont_color=INK)
    return [track, filled, lines, rings, counts]


def bar_figure(chart: Chart, picked: int | None, width: int) -> go.Figure:
    """Shares with their intervals, a panel for each group. A bar's `customdata` is its place in `chart.bars`."""
    panels, rows = list(dict.fromkeys(bar.panel for bar in chart.bars)), _rows(chart.bars)
    letters = 18 if width < NARROW else 30
    room = width - 7 * min(letters, max(width_of(name or band) for band, name in rows))
    counts = 12 + 7 * max(width_of(bar.text) for bar in chart.bars)
    down = ceil(len(panels) / min(max(room // (counts + 130), 1), _PANELS_ACROSS))
    across = ceil(len(panels) / down)
    height = down * len(rows) * _ROW + (down - 1) * _GAP
    titles = [f"<b>{wrapped(panel, room // across // 8)}</b>" for panel in panels]
    spacing = {"horizontal_spacing": 0.03, "vertical_spacing": _GAP / height if down > 1 else 0}
    figure = make_subplots(down, across, shared_yaxes=True, subplot_titles=titles, **spacing)
    figure.update_annotations(font_size=14)
    for place, panel in enumerate(panels):
        figure.add_traces(_panel(chart, panel, picked), rows=place // across + 1, cols=place % across + 1)
    names = [f"<b>{wrapped(band, letters)}</b>" if name is None else wrapped(name, letters) for band, name in rows]
    figure.update_yaxes(tickvals=list(rows.values()), ticktext=names, range=[len(rows) - 0.5, -0.5])
    figure.update_yaxes(showgrid=False, zeroline=False).update_yaxes(title=EDGE, col=1)
    figure.update_xaxes(
        range=[0, 1.02 / max(1 - counts * across / room, 0.3)], tickvals=[0, 0.5, 1], tickformat=".0%", zeroline=False
    )
    return figure.update_layout(barmode="overlay", height=height + 104, margin={"t": 70, "b": 34, "l": 0, "r": 8})


def show_chart(
    chart: Chart, key: str, *, picked: int | None = None, on_click: Callable[[int | None], None] | None = None
) -> None:
    """`picked` and what `on_click` gets are places in `chart.bars`."""
    if chart.bars:
        parts = [chart.axis, _("Lines: 95% intervals")] if any(bar.interval for bar in chart.bars) else [chart.axis]
        parts += [f"◇ {chart.reference}"] if chart.reference else []
        subtitle = " ".join(_("{sentence}.", sentence=part) for part in parts)
        show_figure(partial(bar_figure, chart, picked), key, chart.title, subtitle=subtitle, on_click=on_click)
