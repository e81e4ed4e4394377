"""The row above the queue: which study, and which view of it."""

from typing import Any, Literal

import streamlit as st

from pages.components.address import choice, on_this_page, set_address
from pages.components.captions import distinct
from react_core.common.language import _, pgettext
from react_core.records.studies import study_title
from react_core.services.lab import Lab


def study_picker(names: list[str], chosen: str | None, width: int | Literal["stretch"] = "stretch") -> None:
    key = "label:study"
    st.session_state[key] = chosen

    def changed() -> None:
        name = st.session_state[key]
        set_address(study=name, review=None, new=None if name else 1)

    st.selectbox(
        _("Study"),
        names,
        index=None,
        format_func=distinct({name: study_title(name) for name in names}),
        key=key,
        on_change=on_this_page(changed),
        placeholder=_("Choose a study"),
        label_visibility="collapsed",
        width=width,
    )


def captioned(batches: dict[str, int]) -> dict[str, str]:
    return {batch: f"{batch} ({runs:,})" for batch, runs in batches.items()}


def view_picker(lab: Lab) -> str:
    views = {"read": pgettext("view", "Read"), "notes": _("Notes"), "modes": _("Modes")} | (
        {"judge": _("Judge")} if lab.role == "owner" else {}
    )
    settings: dict[str, Any] = {"required": True, "label_visibility": "collapsed"}
    return choice(
        pgettext("noun", "View"),
        "view",
        views,
        clears=("review", "cell", "page"),
        widget=st.segmented_control,
        **settings,
    )
