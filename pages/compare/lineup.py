"""The columns that the address names: `styles=cot,react` and `runs=ID,ID`, where an empty place is yet to be run."""

from dataclasses import dataclass

import streamlit as st

from pages.components.address import joined, listed, replace_address, set_address
from react_core.common.language import _
from react_core.services.lab import Lab
from react_core.services.runs.queries import find_run
from react_core.trace import Run

FEWEST, MOST = 2, 4
_USUAL = ("cot", "react", "act", "standard")


@dataclass(frozen=True)
class LineupColumn:
    style: str
    run: Run | None = None


def _padded(values: list[str], count: int) -> list[str]:
    return (values + [""] * count)[:count]


def unused_style(taken: list[str], allowed: tuple[str, ...]) -> str:
    return next((style for style in (*_USUAL, *allowed) if style in allowed and style not in taken), allowed[0])


def read_lineup(lab: Lab) -> list[LineupColumn]:
    """A fork that is named alone gets its parent beside it. A style may still be empty or unfit."""
    ids, styles = listed("runs"), listed("styles")
    if max(len(ids), len(styles)) > MOST:
        st.warning(_("At most {most} runs fit side by side. These are the first {most}.", most=MOST))
    runs = [find_run(lab, each) if each else None for each in ids[:MOST]]
    if any(each and not run for each, run in zip(ids, runs, strict=False)):
        st.warning(_("A run in this address is not in this lab. It may have been deleted."))
    if len(runs) == 1 and not styles and runs[0] and runs[0].branch:
        runs.insert(0, find_run(lab, runs[0].branch.parent_id))
    count = min(max(len(runs), len(styles), FEWEST), MOST)
    runs += [None] * (count - len(runs))
    return [
        LineupColumn(run.setup.style if run else style, run)
        for style, run in zip(_padded(styles, count), runs, strict=True)
    ]


def with_styles(places: list[LineupColumn], allowed: tuple[str, ...]) -> list[LineupColumn]:
    """Gives a style that fits to each column that is yet to be run."""
    styles = [place.style for place in places]
    for number, place in enumerate(places):
        if not place.run and place.style not in allowed:
            styles[number] = unused_style(styles, allowed)
            if place.style:
                st.toast(
                    _(
                        "Column {number} had a style that does not fit this question, and now has another.",
                        number=number + 1,
                    )
                )
    return [LineupColumn(style, place.run) for style, place in zip(styles, places, strict=True)]


def write_lineup(places: list[LineupColumn]) -> None:
    # An imported run's style can be any text.
    styles = [place.style.replace(",", " ") for place in places]
    replace_address(styles=",".join(styles), runs=joined([place.run.id if place.run else "" for place in places]))


def remove_column(number: int) -> None:
    set_address(**{name: joined(listed(name)[:number] + listed(name)[number + 1 :]) for name in ("styles", "runs")})
