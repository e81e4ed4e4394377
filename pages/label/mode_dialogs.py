"""The forms that change a study's label set."""

from collections.abc import Callable

import streamlit as st

from pages.components.address import current_address
from pages.components.captions import distinct
from pages.components.session import literal, reported
from react_core.common.language import N_, _, pgettext
from react_core.records.label_set import LONGEST_DEFINITION, LONGEST_TITLE, Fits, Mode
from react_core.records.studies import Study
from react_core.services.lab import Lab
from react_core.services.labels import label_sets

FITS: dict[Fits, str] = {"wrong": N_("Wrong runs"), "right": N_("Right runs"), "any": N_("Any run")}
_MOST_PARTS = 6
_OPEN = "mode:dialog"


def open_dialog(dialog: Callable[..., None], *arguments: object) -> None:
    st.session_state[_OPEN] = current_address(), _TITLES[dialog], dialog, arguments


def show_dialog(lab: Lab, study: Study) -> None:
    """The page runs again when someone else changes the study, which must not close a form that is half filled in."""
    address, title, dialog, arguments = st.session_state.get(_OPEN, (None, "", None, ()))
    if dialog and address is current_address():
        st.dialog(_(title), on_dismiss=_forget)(dialog)(lab, study, *arguments)


def _forget() -> None:
    st.session_state.pop(_OPEN, None)


def _close() -> None:
    _forget()
    st.rerun()


def _wording(mode: Mode | None = None, name: str = "", key: str = "") -> tuple[str, str]:
    """What is left untouched comes back as it is stored, and not as its translation."""
    title, definition = (mode.shown_title, mode.shown_definition) if mode else ("", "")
    longest_title, longest = max(LONGEST_TITLE, len(title)), max(LONGEST_DEFINITION, len(definition))
    named = st.text_input(name or _("Name"), title, longest_title, key=f"mode:title:{key}")
    defined = st.text_area(
        _("Definition"), definition, 68, longest, key=f"mode:definition:{key}", placeholder=_("When does it apply?")
    )
    if mode is None:
        return named, defined
    return mode.title if named == title else named, mode.definition if defined == definition else defined


def _fits(default: Fits) -> Fits:
    return st.radio(
        pgettext("mode", "For"),
        list(FITS),
        list(FITS).index(default),
        format_func=distinct({fits: _(words) for fits, words in FITS.items()}),
        horizontal=True,
    )


def ask_to_add(lab: Lab, study: Study) -> None:
    with st.form("mode:add", border=False), reported():
        (title, definition), fits = _wording(), _fits("wrong")
        if st.form_submit_button(_("Add"), type="primary"):
            label_sets.add_mode(lab, study.name, title, definition, fits=fits)
            _close()


def ask_to_edit(lab: Lab, study: Study, mode: Mode) -> None:
    with st.form("mode:edit", border=False), reported():
        (title, definition), fits = _wording(mode, key=f"edit:{mode.id}"), _fits(mode.fits)
        st.caption(_("A new name changes no label. After a new definition, each person looks at its runs again."))
        if st.form_submit_button(_("Save"), type="primary"):
            # Only what was typed here, so that what someone else has changed meanwhile stays.
            if title != mode.title:
                label_sets.rename_mode(lab, study.name, mode.id, title)
            if (definition, fits) != (mode.definition, mode.fits):
                typed = None if definition == mode.definition else definition
                label_sets.redefine_mode(lab, study.name, mode.id, typed, None if fits == mode.fits else fits)
            _close()


def ask_to_merge(lab: Lab, study: Study, mode: Mode) -> None:
    titles = {each.id: each.shown_title for each in study.modes if each.id != mode.id}
    st.markdown(
        _(
            "**{title}** takes in the runs of the others. No label is erased, and you can undo it.",
            title=literal(mode.shown_title),
        )
    )
    others = st.pills(
        _("Merge with"),
        list(titles),
        selection_mode="multi",
        format_func=distinct({name: literal(title) for name, title in titles.items()}),
        key=f"mode:others:{mode.id}",
    )
    with st.form("mode:merge", border=False), reported():
        title, definition = _wording(mode, _("Name of the merged mode"), f"merge:{mode.id}")
        if st.form_submit_button(_("Merge"), type="primary"):
            typed = "" if title == mode.title else title, "" if definition == mode.definition else definition
            label_sets.merge_modes(lab, study.name, [mode.id, *others], *typed)
            _close()


def ask_to_split(lab: Lab, study: Study, mode: Mode) -> None:
    st.markdown(
        _(
            "Each person looks at their **{title}** runs again and picks a part. One part may keep the name.",
            title=literal(mode.shown_title),
        )
    )
    with reported():
        count = st.number_input(pgettext("mode", "Parts"), 2, _MOST_PARTS, width=140)
        with st.form("mode:split", border=False):
            parts = [
                _wording(name=pgettext("mode", "Part {number}", number=number), key=f"split:{mode.id}:{number}")
                for number in range(1, count + 1)
            ]
            if st.form_submit_button(pgettext("mode", "Split"), type="primary"):
                label_sets.split_mode(lab, study.name, mode.id, parts)
                _close()


_TITLES: dict[Callable[..., None], str] = {
    ask_to_add: N_("Add a mode"),
    ask_to_edit: N_("Rename or redefine"),
    ask_to_merge: N_("Merge modes"),
    ask_to_split: N_("Split a mode"),
}
