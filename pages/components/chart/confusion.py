"""The chart of one annotator's labels against another's, or against a judge's."""

from collections.abc import Sequence

import plotly.graph_objects as go

from pages.components.chart.figures import ACCENT, NARROW, TRACK, chart_text, wrapped
from pages.components.chart.text import width_of
from react_core.analysis.agreement import Confusion
from react_core.analysis.failure_modes import ABSTAINED
from react_core.records.label_set import Mode

_AGREED, _DISPUTED, _SILENT, _COUNT = (0, 158, 115), (230, 130, 0), (138, 147, 160), "#1D2230"
_LEFT, _LETTER = 120, 7


def _tint(hue: tuple[int, int, int], strength: float) -> str:
    """Opaque, so that a dark count reads on it whether the page is light or dark."""
    return "#" + "".join(f"{round(255 - (255 - part) * strength):02X}" for part in hue)


def confusion_figure(
    confusion: Confusion, modes: Sequence[Mode], pair: tuple[str, str], picked: str, width: int
) -> go.Figure:
    """The cells are bars, since a heat map's cells cannot be selected. A cell's `customdata` is its two labels."""
    rows = [mode for mode in modes if mode != ABSTAINED]
    most = max(confusion.values())
    figure = go.Figure(layout={"barmode": "overlay", "showlegend": False, "height": 190 + 50 * len(rows)})
    for row, first in enumerate(rows):
        counts = [confusion.get((first.id, second.id), 0) for second in modes]
        cells = [f"{first.id} {second.id}" for second in modes]
        hues = [_AGREED if second == first else _SILENT if second == ABSTAINED else _DISPUTED for second in modes]
        fills = [_tint(hue, 0.25 + 0.45 * n / most) if n else TRACK for hue, n in zip(hues, counts, strict=True)]
        figure.add_bar(
            x=list(range(len(modes))),
            y=[0.92] * len(modes),
            base=row - 0.46,
            width=0.95,
            customdata=cells,
            text=[f"{count:,}" if count else "" for count in counts],
            textposition="inside",
            insidetextanchor="middle",
            textfont={"size": 15, "color": _COUNT},
            hoverinfo="text",
            hovertext=[
                f"{chart_text(f'{pair[0]}: {first.shown_title}')}<br>{chart_text(f'{pair[1]}: {second.shown_title}')}"
                for second in modes
            ],
            marker={"color": fills, "line": {"color": ACCENT, "width": [3 * (cell == picked) for cell in cells]}},
            unselected_marker_opacity=1,
        )
    ticks, titles = list(range(len(modes))), [wrapped(mode.shown_title, 14 if width < NARROW else 24) for mode in modes]
    axes = {"tickvals": ticks, "showgrid": False, "zeroline": False}
    # Chinese reads badly on its side, and can break anywhere.
    across = (width - _LEFT) // len(modes) // _LETTER
    upright = across >= 4 and all(len(mode.shown_title) < width_of(mode.shown_title) <= 2 * across for mode in modes)
    below = [wrapped(mode.shown_title, across) for mode in modes] if upright else titles
    angle = 0 if upright else -90
    figure.update_xaxes(
        title=chart_text(pair[1], width // 12), ticktext=below, tickangle=angle, ticklabeloverflow="allow", **axes
    )
    figure.update_yaxes(title=chart_text(pair[0], 30), ticktext=titles, range=[len(rows) - 0.5, -0.5], **axes)
    return figure.update_layout(margin={"t": 44, "b": 60, "l": 0, "r": 8})
