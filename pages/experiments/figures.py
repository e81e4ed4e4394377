"""The charts of an experiment's results. Each is drawn from the rows of its table."""

from collections.abc import Sequence
from math import ceil
from typing import Any

import plotly.graph_objects as go
from plotly.subplots import make_subplots

from pages.components.chart.figures import EDGE, INK, NARROW, SERIES, chart_text, wrapped
from react_core.common.language import _, pgettext
from react_core.files.tables import Row, percent, percent_range
from react_core.services.reports.effort_tables import ENDINGS
from react_core.services.reports.score_tables import style_colour

_SYMBOLS = ("circle", "square", "diamond", "triangle-up", "triangle-down", "cross", "x", "star")
_ENDING_COLOURS = dict(zip(ENDINGS, ("#009E73", "#D55E00", "#7B5EA7", "#56B4E9", INK), strict=True))
_MARGIN = {"t": 56, "b": 50, "l": 0, "r": 8}


def _series(rows: Sequence[Row]) -> list[tuple[list[Row], dict[str, Any]]]:
    """Each name's rows and its marker. A style keeps its colour, unless it is there twice."""
    named: dict[str, list[Row]] = {}
    for row in rows:
        named.setdefault(row["name"], []).append(row)
    by_style = len({row["style"] for row in rows}) == len(named)
    colours = [style_colour(own[0]["style"]) if by_style else SERIES[n % 8] for n, own in enumerate(named.values())]
    return [(own, {"color": colours[n], "symbol": _SYMBOLS[(n + n // 8) % 8]}) for n, own in enumerate(named.values())]


def _hover(row: Row, about: str, score: str = "em", interval: str = "interval") -> str:
    lines = (
        row["name"],
        about,
        _("{share}, 95% interval {range}", share=percent(row[score]), range=percent_range(row[interval])),
    )
    return "<br>".join(map(chart_text, lines))


def _framed(figure: go.Figure, x: str, y: str) -> go.Figure:
    figure.update_xaxes(title=x, zeroline=False).update_yaxes(title=y, tickformat=".0%", zeroline=False)
    legend = {"itemclick": False, "itemdoubleclick": False, "tracegroupgap": 0}
    return figure.update_layout(height=420, margin=_MARGIN, showlegend=True, legend=legend)


def samples_figure(points: Sequence[Row]) -> go.Figure:
    figure = go.Figure()
    for own, marker in _series(points):
        flat = own[0]["style"] == "react"
        figure.add_scatter(
            x=[row["samples"] for row in own],
            y=[row["em"] for row in own],
            name=chart_text(own[0]["name"], 50),
            mode="lines" if flat and len(own) > 1 else "lines+markers",
            line={"color": marker["color"], "dash": "dash" if flat else "solid"},
            marker=marker | {"size": 7},
            hovertext=[_hover(row, _("Samples: {samples}", samples=row["samples"])) for row in own],
            hoverinfo="text",
        )
    most = max(row["samples"] for row in points)
    return _framed(figure, _("CoT-SC samples"), _("Success rate")).update_xaxes(tick0=1, dtick=ceil(most / 12))


def cost_figure(rows: Sequence[Row], measure: str, title: str) -> go.Figure:
    figure = go.Figure()
    for (row, *_unused), marker in _series(rows):
        low, high = row["interval"]
        figure.add_scatter(
            x=[row[measure]],
            y=[row["em"]],
            name=chart_text(row["name"], 50),
            mode="markers",
            marker=marker | {"size": 13},
            error_y={"array": [high - row["em"]], "arrayminus": [row["em"] - low], "color": marker["color"]},
            hovertext=[_hover(row, f"{title}: {row[measure]:,.5g}")],
            hoverinfo="text",
        )
    least, most = min(row[measure] for row in rows), max(row[measure] for row in rows)
    wide = 0 < least < most / 10
    axis = (
        _("{measure} for one run, on a log scale", measure=title) if wide else _("{measure} for one run", measure=title)
    )
    _framed(figure, axis, _("Success rate, with its 95% interval"))
    figure.update_traces(error_y_thickness=1.2, cliponaxis=False).update_yaxes(range=[0, 1.03])
    figure.update_xaxes(exponentformat="none")
    return figure.update_xaxes(
        {"type": "log", "dtick": "D2", "minorloglabels": "complete"} if wide else {"rangemode": "tozero"}
    )


def repeats_figure(rows: Sequence[Row], _width: int) -> go.Figure:
    figure = go.Figure()
    for own, marker in _series(rows):
        for key, title, dash in (("pass_at_k", "pass@", "solid"), ("pass_hat_k", "pass^", "dot")):
            figure.add_scatter(
                x=[row["k"] for row in own],
                y=[row[key] for row in own],
                name=f"{chart_text(own[0]['name'], 50)}: {title}k",
                mode="lines+markers",
                line={"color": marker["color"], "dash": dash},
                marker=marker | {"size": 7},
                hovertext=[_hover(row, f"{title}{row['k']}", key, f"{key}_interval") for row in own],
                hoverinfo="text",
            )
    _framed(figure, _("Runs of each question (k)"), _("Share of questions")).update_yaxes(range=[-0.03, 1.03])
    return figure.update_xaxes(tick0=1, dtick=ceil(max(row["k"] for row in rows) / 12))


def turns_figure(rows: Sequence[Row], width: int) -> go.Figure:
    """A style that always takes one turn has nothing to show, unless all do."""
    rows = [row for row in rows if row["most"] > 1] or rows
    across = 1 if width < NARROW else len(rows) if len(rows) < 4 else 2 if len(rows) == 4 else 3
    down, most = ceil(len(rows) / across), max(row["most"] for row in rows)
    titles = [f"<b>{wrapped(row['name'], width // across // 10)}</b>" for row in rows]
    figure = make_subplots(down, across, shared_yaxes="all", subplot_titles=titles, vertical_spacing=0.36 / down)
    names = {"right": _("Right"), "wrong": _("Wrong")}
    hover = _("Turns: {turns}<br>Runs: {runs}", turns="%{x}", runs="%{y}")
    for place, row in enumerate(rows):
        for outcome, colour in (("right", _ENDING_COLOURS["right"]), ("wrong", _ENDING_COLOURS["wrong_answer"])):
            turns, runs = ([each[key] for each in row["by_turns"]] for key in ("turns", outcome))
            bar = go.Bar(x=turns, y=runs, name=names[outcome], marker_color=colour, showlegend=not place)
            bar.update(width=0.7, hovertemplate=hover, legendgroup=outcome)
            figure.add_trace(bar, place // across + 1, place % across + 1)
    figure.update_annotations(font_size=14).update_yaxes(title=pgettext("count", "Runs"), col=1)
    figure.update_xaxes(range=[0.5, most + 0.5], dtick=ceil(most / 10)).update_xaxes(
        title=pgettext("count", "Turns"), row=down
    )
    figure.update_yaxes(dtick=1 if max(row["runs"] for row in rows) < 6 else None)
    return figure.update_layout(barmode="stack", height=130 + 200 * down, margin=_MARGIN | {"t": 70})


def endings_figure(rows: Sequence[Row], width: int) -> go.Figure:
    figure, places = go.Figure(), list(range(len(rows)))
    for ending, title in ENDINGS.items():
        figure.add_bar(
            x=[row[ending] / row["runs"] for row in rows],
            y=places,
            orientation="h",
            name=_(title),
            marker_color=_ENDING_COLOURS[ending],
            text=[f"{row[ending]:,}" if row[ending] else "" for row in rows],
            textposition="inside",
            insidetextanchor="middle",
            textangle=0,
            hovertext=[
                _("{title}: {count:,} of {total:,}", title=_(title), count=row[ending], total=row["runs"])
                for row in rows
            ],
            hoverinfo="text",
        )
    figure.update_yaxes(
        tickvals=places, ticktext=[wrapped(row["name"], width // 20) for row in rows], autorange="reversed"
    )
    figure.update_yaxes(title=EDGE).update_xaxes(title=_("Share of runs"), tickformat=".0%", range=[0, 1])
    height = max(110 + 36 * len(rows), 250)
    return figure.update_layout(barmode="stack", height=height, margin=_MARGIN, legend_traceorder="normal")
