"""Runs in brief, a page at a time. Each one opens in Step."""

from collections.abc import Callable, Sequence
from html import escape

import streamlit as st

from pages.components.address import number_in_address, set_address
from pages.components.links import STEP
from pages.components.session import current_lab, literal
from react_core.common.counts import count_of
from react_core.common.errors import one_line
from react_core.common.names import same_person
from react_core.records.filters import RunRow
from react_core.records.label_set import Mode
from react_core.records.labels import Label
from react_core.services.labels.notes import notes_on
from react_core.styles.catalog import style_title

PAGE_SIZE = 10
_NOTES_SHOWN = 5
_NOTE_STYLE = (
    "margin-top: .4em; padding-left: .6em; border-left: 3px solid #ec4899; font-size: .87em; overflow-wrap: anywhere"
)
_VERDICTS = {"right": ":green-badge[✓ Right]", "wrong": ":red-badge[✗ Wrong]", "open": ":gray-badge[In progress]"}


def swatch(mode: Mode) -> str:
    """A label's colour and title, for st.html."""
    return f'<span style="color: {escape(mode.colour)}">■</span> {escape(mode.title)}'


def pager(total: int, name: str = "page", size: int = PAGE_SIZE) -> slice:
    """Which part of a list to show. `name` is the page number's name in the address."""
    last = max(1, -(-total // size))
    page = min(max(number_in_address(name, 1), 1), last)
    part = slice((page - 1) * size, min(page * size, total))
    if last > 1:
        with st.container(horizontal=True, vertical_alignment="center"):
            for caption, to in (("Previous", page - 1), ("Next", page + 1)):
                off = not 1 <= to <= last
                st.button(caption, key=f"{name}:{caption}", on_click=set_address, kwargs={name: to}, disabled=off)
            st.caption(f"{part.start + 1:,}–{part.stop:,} of {total:,}")
    return part


def _facts(row: RunRow) -> str:
    answers = [
        f"{name}: **{literal(one_line(text, 80))}**"
        for name, text in (("Answer", row.answer), ("Gold", row.gold))
        if text and text.strip()
    ]
    setup = [style_title(row.style), row.model, row.batch, count_of(row.turns, "turn")]
    verdict = _VERDICTS.get(row.outcome, ":gray-badge[Unscored]")
    # Not a caption, which would fade the verdict too.
    return f":small[{verdict} :gray[{' · '.join([*answers, *map(literal, filter(None, setup))])}]]"


def _notes(given: Sequence[Label], reader: str) -> str:
    """For st.html."""
    lines = []
    for label in given:
        by = "Your note" if same_person(label.annotator, reader) else label.annotator
        for note in label.notes:
            where = "" if note.turn is None else f", turn {note.turn}"
            lines.append(f"<b>{escape(by)}{where}:</b> <bdi>{escape(one_line(note.text, 300))}</bdi>")
    more = [f"And {len(lines) - _NOTES_SHOWN:,} more."] if len(lines) > _NOTES_SHOWN else []
    return f'<div style="{_NOTE_STYLE}">{"<br>".join([*lines[:_NOTES_SHOWN], *more])}</div>'


def run_list(rows: Sequence[RunRow], beside: Callable[[RunRow], object] | None = None, *, others: bool = False) -> None:
    """`beside` draws whatever a page adds at the end of a run's row. Fetch only the rows that `pager` asks for.

    One's own notes always show. `others` adds everyone's, for a list that shows their labels.
    """
    lab = current_lab()
    noted = notes_on(lab, [row.id for row in rows], others=others)
    for row in rows:
        with st.container(border=True, horizontal=True, vertical_alignment="center"):
            with st.container(gap=None):
                st.markdown(literal(one_line(row.question, 240)))
                st.markdown(_facts(row))
                if given := [each for each in noted if each.run_id == row.id]:
                    st.html(_notes(given, lab.user))
            if beside:
                beside(row)
            STEP.link("Open", {"run": row.id}, icon="open_in_new")
