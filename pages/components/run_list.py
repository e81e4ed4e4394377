"""Runs in brief, a page at a time. Each one opens in Step."""

from collections.abc import Callable, Sequence
from html import escape

import streamlit as st

from pages.components.address import number_in_address, set_address
from pages.components.links import STEP
from pages.components.session import current_lab, literal
from pages.components.trace.view import model_name
from react_core.common.errors import one_line
from react_core.common.language import N_, _, ngettext, pgettext
from react_core.common.names import same_person
from react_core.records.filters import RunRow
from react_core.records.label_set import Mode
from react_core.records.labels import Label
from react_core.services.labels.notes import notes_on
from react_core.styles.catalog import style_title

PAGE_SIZE = 10
_NOTES_SHOWN = 5
# not translated
_NOTE_STYLE = (
    "margin-top: .4em; padding-left: .6em; border-left: 3px solid #ec4899; font-size: .87em; overflow-wrap: anywhere"
)
_VERDICTS = {"right": ("green", N_("✓ Right")), "wrong": ("red", N_("✗ Wrong")), "open": ("gray", N_("In progress"))}
_NO_REMARKS = N_("No remarks.")
"""The label queue's own note, on a run that needed none."""


def swatch(mode: Mode) -> str:
    """A label's colour and title, for st.html."""
    return f'<span style="color: {escape(mode.colour)}">■</span> {escape(mode.shown_title)}'


def pager(total: int, name: str = "page", size: int = PAGE_SIZE) -> slice:
    """Which part of a list to show. `name` is the page number's name in the address."""
    last = max(1, -(-total // size))
    page = min(max(number_in_address(name, 1), 1), last)
    part = slice((page - 1) * size, min(page * size, total))
    if last > 1:
        with st.container(horizontal=True, vertical_alignment="center"):
            for caption, way in ((pgettext("page of a list", "Previous"), -1), (pgettext("page of a list", "Next"), 1)):
                to = page + way
                off = not 1 <= to <= last
                st.button(caption, key=f"{name}:{way}", on_click=set_address, kwargs={name: to}, disabled=off)
            st.caption(_("{first:,}–{last:,} of {total:,}", first=part.start + 1, last=part.stop, total=total))
    return part


def _facts(row: RunRow) -> str:
    answers = [
        pgettext("fact", "{name}: **{text}**", name=name, text=literal(one_line(text, 80)))
        for name, text in ((_("Answer"), row.answer), (_("Gold"), row.gold))
        if text and text.strip()
    ]
    setup = [
        style_title(row.style),
        model_name(row.model),
        row.batch,
        ngettext("{n:,} turn", "{n:,} turns", row.turns),
    ]
    colour, words = _VERDICTS.get(row.outcome, ("gray", N_("Unscored")))
    verdict = f":{colour}-badge[{_(words)}]"
    # Not a caption, which would fade the verdict too.
    return f":small[{verdict} :gray[{' · '.join([*answers, *map(literal, filter(None, setup))])}]]"


def _notes(given: Sequence[Label], reader: str) -> str:
    """For st.html."""
    lines = []
    for label in given:
        by = _("Your note") if same_person(label.annotator, reader) else label.annotator
        for note in label.notes:
            where = "" if note.turn is None else _(", turn {n}", n=note.turn)
            text = _(_NO_REMARKS) if note.text == _NO_REMARKS else one_line(note.text, 300)
            lines.append(f"<b>{escape(by)}{where}:</b> <bdi>{escape(text)}</bdi>")
    more = [pgettext("notes", "And {n:,} more.", n=len(lines) - _NOTES_SHOWN)] if len(lines) > _NOTES_SHOWN else []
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
            STEP.link(_("Open"), {"run": row.id}, icon="open_in_new")
