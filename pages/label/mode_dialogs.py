"""The forms that change a study's label set."""

from collections.abc import Callable

import streamlit as st

from pages.components.address import current_address
from pages.components.captions import distinct
from pages.components.session import literal, reported
from react_core.records.label_set import LONGEST_DEFINITION, LONGEST_TITLE, Fits, Mode
from react_core.records.studies import Study
from react_core.services.lab import Lab
from react_core.services.labels import label_sets

FITS: dict[Fits, str] = {"wrong": "Wrong runs", "right": "Right runs", "any": "Any run"}
_MOST_PARTS = 6
_OPEN = "mode:dialog"


def open_dialog(dialog: Callable[..., None], *arguments: object) -> None:
    st.session_state[_OPEN] = current_address(), dialog, arguments


def show_dialog(lab: Lab, study: Study) -> None:
    """The page runs again when someone else changes the study, which must not close a form that is half filled in."""
    address, dialog, arguments = st.session_state.get(_OPEN, (None, None, ()))
    if dialog and address is current_address():
        dialog(lab, study, *arguments)


def _forget() -> None:
    st.session_state.pop(_OPEN, None)


def _close() -> None:
    _forget()
    st.rerun()


def _wording(mode: Mode | None = None, name: str = "Name", key: str = "") -> tuple[str, str]:
    title, definition = (mode.title, mode.definition) if mode else ("", "")
    longest_title, longest = max(LONGEST_TITLE, len(title)), max(LONGEST_DEFINITION, len(definition))
    return (
        st.text_input(name, title, longest_title, key=f"mode:title:{key}"),
        st.text_area(
            "Definition", definition, 68, longest, key=f"mode:definition:{key}", placeholder="When does it apply?"
        ),
    )


def _fits(default: Fits) -> Fits:
    return st.radio("For", list(FITS), list(FITS).index(default), format_func=FITS.__getitem__, horizontal=True)


@st.dialog("Add a mode", on_dismiss=_forget)
def ask_to_add(lab: Lab, study: Study) -> None:
    with st.form("mode:add", border=False), reported():
        (title, definition), fits = _wording(), _fits("wrong")
        if st.form_submit_button("Add", type="primary"):
            label_sets.add_mode(lab, study.name, title, definition, fits=fits)
            _close()


@st.dialog("Rename or redefine", on_dismiss=_forget)
def ask_to_edit(lab: Lab, study: Study, mode: Mode) -> None:
    with st.form("mode:edit", border=False), reported():
        (title, definition), fits = _wording(mode, key=f"edit:{mode.id}"), _fits(mode.fits)
        st.caption("A new name changes no label. After a new definition, each person looks at its runs again.")
        if st.form_submit_button("Save", type="primary"):
            # Only what was typed here, so that what someone else has changed meanwhile stays.
            if title != mode.title:
                label_sets.rename_mode(lab, study.name, mode.id, title)
            if (definition, fits) != (mode.definition, mode.fits):
                typed = None if definition == mode.definition else definition
                label_sets.redefine_mode(lab, study.name, mode.id, typed, None if fits == mode.fits else fits)
            _close()


@st.dialog("Merge modes", on_dismiss=_forget)
def ask_to_merge(lab: Lab, study: Study, mode: Mode) -> None:
    titles = {each.id: each.title for each in study.modes if each.id != mode.id}
    st.markdown(f"**{literal(mode.title)}** takes in the runs of the others. No label is erased, and you can undo it.")
    others = st.pills(
        "Merge with",
        list(titles),
        selection_mode="multi",
        format_func=lambda name: literal(distinct(titles)(name)),
        key=f"mode:others:{mode.id}",
    )
    with st.form("mode:merge", border=False), reported():
        title, definition = _wording(mode, "Name of the merged mode", f"merge:{mode.id}")
        if st.form_submit_button("Merge", type="primary"):
            typed = "" if title == mode.title else title, "" if definition == mode.definition else definition
            label_sets.merge_modes(lab, study.name, [mode.id, *others], *typed)
            _close()


@st.dialog("Split a mode", on_dismiss=_forget)
def ask_to_split(lab: Lab, study: Study, mode: Mode) -> None:
    st.markdown(
        f"Each person looks at their **{literal(mode.title)}** runs again and picks a part. One part may keep the name."
    )
    with reported():
        count = st.number_input("Parts", 2, _MOST_PARTS, width=140)
        with st.form("mode:split", border=False):
            parts = [_wording(name=f"Part {number}", key=f"split:{mode.id}:{number}") for number in range(1, count + 1)]
            if st.form_submit_button("Split", type="primary"):
                label_sets.split_mode(lab, study.name, mode.id, parts)
                _close()
