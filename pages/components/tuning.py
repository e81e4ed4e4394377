"""The paper's Figure 3, for Experiments and the lessons."""

from collections.abc import Sequence
from functools import partial

import plotly.graph_objects as go

from pages.components.chart.figures import ACCENT, INK, NARROW, chart_text, show_figure, wrapped
from pages.components.tables import show_table
from react_core.common.language import _, pgettext
from react_core.files.tables import Row, percent, percent_range
from react_core.services.reports.tuning_tables import METHODS, TunedPair, tuning_cost_table, tuning_table

# The bars are translucent, so that an interval shows inside them on a light and on a dark page.
_FILLS = {"prompted": "rgba(124,132,148,0.35)", "tuned": "rgba(108,99,232,0.55)"}
_LINES = {"prompted": INK, "tuned": ACCENT}


def _figure(rows: Sequence[Row], width: int) -> go.Figure:
    """The axis ends near the highest interval, since a small model's scores are low."""
    figure, places = go.Figure(), list(range(len(rows)))
    for (key, title), side in zip(METHODS.items(), (-0.18, 0.18), strict=True):
        means, name, x = [row[key] for row in rows], pgettext("method", title), [place + side for place in places]
        reach = {
            "array": [mean.interval[1] - mean.value for mean in means],
            "arrayminus": [mean.value - mean.interval[0] for mean in means],
        }
        hover = [
            f"{chart_text(row['name'])} · {name}<br>"
            + _("{share}, 95% interval {range}", share=percent(mean.value), range=percent_range(mean.interval))
            for row, mean in zip(rows, means, strict=True)
        ]
        bars = go.Bar(x=x, y=[mean.value for mean in means], name=name, width=0.34, marker_color=_FILLS[key])
        figure.add_trace(
            bars.update(error_y=reach | {"color": _LINES[key], "thickness": 1.8}, hovertext=hover, hoverinfo="text")
        )
        labels = go.Scatter(x=x, y=[0] * len(x), mode="markers+text", cliponaxis=False)
        labels.update(text=[f"{mean.value:.0%}" for mean in means], textposition="bottom center")  # not translated
        figure.add_trace(
            labels.update(marker={"size": 7, "opacity": 0}, textfont_color=INK, showlegend=False, hoverinfo="skip")
        )
    top = max(row[key].interval[1] for row in rows for key in METHODS)
    names = [wrapped(row["name"], max(width // len(rows) // 9, 8), 3) for row in rows]
    figure.update_xaxes(
        tickvals=places, ticktext=names, tickangle=0, ticklabelstandoff=20, range=[-0.6, len(rows) - 0.4]
    )
    figure.update_yaxes(title="" if width < NARROW else _("Success rate"), tickformat=".0%", range=[0, top * 1.05])
    figure.update_layout(legend={"itemclick": False, "itemdoubleclick": False}, showlegend=True)
    return figure.update_layout(barmode="overlay", height=340, margin={"t": 56, "b": 52, "l": 0, "r": 8})


def show_tuning(pairs: Sequence[TunedPair]) -> None:
    table = tuning_table(pairs)
    bases, datasets = (", ".join(dict.fromkeys(pair.head[key] for pair in pairs)) for key in ("base", "dataset"))
    subtitle = _("Right answers of {model} on {dataset}. Lines: 95% intervals.", model=bases, dataset=datasets)
    show_figure(partial(_figure, table.rows), "tuning", table.title, subtitle=subtitle)
    show_table(table, stacks=True)
    show_table(tuning_cost_table(pairs), stacks=True)
