"""What one paired comparison shows: its sentence, its table and its interval."""

from functools import partial
from html import escape

import plotly.graph_objects as go
import streamlit as st

from pages.components.address import set_address
from pages.components.chart.figures import ACCENT, INK, show_figure, wrapped
from pages.components.session import literal
from react_core.common.language import _, pgettext
from react_core.files.tables import percent
from react_core.services.reports.comparing import Comparison, p_value, points, points_range
from react_core.services.reports.paired_tables import REPEATS

_STYLE = """<style>
.conclusion { max-width: 62rem; margin: .6rem 0; font-size: 1.2rem; line-height: 1.45; overflow-wrap: anywhere }
.st-key-cells { display: grid; grid-template-columns: minmax(0, 1fr) repeat(2, minmax(0, 2fr)); align-items: center }
.st-key-cells > * { width: auto }
.st-key-cells .heading { font-size: .9rem; text-align: center; overflow-wrap: anywhere }
.st-key-cells button { min-height: 6.5rem; background: #8888981a }
.st-key-cells button p { white-space: normal }
.st-key-cells button strong { display: block; font-size: 1.9rem; line-height: 1.2 }
.st-key-cell-first_only button { background: #0072b22e }
.st-key-cell-second_only button { background: #e69f0038 }
</style>"""


def cell_titles(comparison: Comparison) -> dict[str, str]:
    first, second = comparison.names
    return {
        "both": _("Both right"),
        "first_only": pgettext("cell", "Only {name}", name=first),
        "second_only": pgettext("cell", "Only {name}", name=second),
        "neither": pgettext("count", "Neither"),
    }


def _table(comparison: Comparison) -> None:
    titles, (first, second) = cell_titles(comparison), comparison.names
    right, wrong = _("✓ right"), _("✗ wrong")

    def heading(name: str, verdict: str) -> None:
        st.html(f'<div class="heading"><b>{escape(name)}</b><br>{verdict}</div>')

    with st.container(key="cells", gap="xsmall"):
        heading("", "")
        heading(second, right)
        heading(second, wrong)
        for verdict, cells in ((right, ("both", "first_only")), (wrong, ("second_only", "neither"))):
            heading(first, verdict)
            for cell in cells:
                count = comparison.result.cells[cell]
                st.button(
                    f"**{count:,}** {literal(titles[cell])}",
                    key=f"cell-{cell}",
                    width="stretch",
                    disabled=not count,
                    on_click=set_address,
                    kwargs={"cell": cell, "at": None, "forks": None},
                )
    st.caption(_("Click a cell to read its questions side by side."))


def _interval(comparison: Comparison, width: int) -> go.Figure:
    first, second, interval = comparison.leader_first
    low, high, middle = (100 * each for each in (*interval, abs(comparison.result.difference)))
    reach = 1.25 * max(-low, high)
    figure = go.Figure(layout={"height": 190, "showlegend": False, "margin": {"t": 40, "b": 50, "l": 8, "r": 8}})
    figure.add_scatter(x=[low, high], y=[0, 0], mode="lines", line={"color": ACCENT, "width": 4}, hoverinfo="skip")
    figure.add_scatter(x=[middle], y=[0], mode="markers", marker={"color": ACCENT, "size": 15}, hoverinfo="skip")
    figure.add_vline(0, line={"color": INK, "dash": "dot", "width": 1.5})
    for text, x, anchor in (
        (_("← {name} better", name=second), 0, "left"),
        (_("{name} better →", name=first), 1, "right"),
    ):
        figure.add_annotation(
            text=wrapped(text, width // 15, 3), x=x, xref="paper", xanchor=anchor, y=0.8, showarrow=False
        )
    figure.update_xaxes(range=[-reach, reach], title=_("Percentage points"), zeroline=False)
    return figure.update_yaxes(visible=False, range=[-0.7, 1.1])


def _left_out(comparison: Comparison) -> str:
    alone = zip(comparison.unpaired, comparison.names, strict=True)
    parts = [pgettext("questions", "{count:,} of {name}", count=count, name=name) for count, name in alone if count]
    counts = pgettext("counts", " and ").join(parts)
    return (
        _("Questions left out, as the other side has no scored run for them: {counts}.", counts=counts)
        if counts
        else ""
    )


def show_conclusion(text: str) -> None:
    st.html(f'{_STYLE}<p class="conclusion">{escape(text)}</p>')


def summary(comparison: Comparison) -> None:
    result = comparison.result
    show_conclusion(comparison.conclusion)
    left, right = st.columns(2, gap="large")
    with left:
        _table(comparison)
    with right:
        with st.container(horizontal=True):
            for name, share in zip(comparison.names, result.shares, strict=True):
                st.metric(literal(name), percent(share))
            st.metric(_("p, {test}", test=comparison.test), literal(p_value(result.p)))
        *_unused, interval = comparison.leader_first
        title = _(
            "Difference {difference}, 95% interval {interval}",
            difference=points(abs(result.difference)),
            interval=points_range(interval),
        )
        show_figure(partial(_interval, comparison), "difference", title)
    if notes := " ".join(filter(None, [_left_out(comparison), _(REPEATS) if result.repeated else ""])):
        st.caption(literal(notes))
