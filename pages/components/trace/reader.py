"""A trace to read, with no controls, and POST /api/unfold, which sends its long fields in full."""

import secrets
from collections.abc import Mapping, Sequence
from weakref import WeakValueDictionary

import streamlit as st

from pages.components.mount import TRACE_STYLES, mount
from pages.components.trace.records import RunView
from pages.components.trace.view import run_view
from react_core.common.errors import LabError
from react_core.common.language import _
from react_core.services.lab import Lab
from react_core.trace import Record, Run

_on_show: WeakValueDictionary[str, Run] = WeakValueDictionary()
"""By a secret token, for as long as a session holds them. The store won't do: a page may show an upload that is not
yet imported, or a run with its ending hidden."""


class ReaderProps(Record):
    run: RunView
    token: str
    flags: dict[int, list[str]]
    on_wall: bool
    gold_hidden: bool


def show_trace(
    run: Run,
    key: str = "reader",
    flags: Mapping[int, Sequence[str]] | None = None,
    *,
    on_wall: bool = False,
    gold_hidden: bool = False,
) -> None:
    """`flags` holds short remarks to pin on turns, by turn number."""
    token = st.session_state.setdefault(f"{key}:token", secrets.token_hex(16))
    _on_show[token] = st.session_state[f"{key}:run"] = run
    pinned = {turn: list(remarks) for turn, remarks in (flags or {}).items()}
    props = ReaderProps(run=run_view(run), token=token, flags=pinned, on_wall=on_wall, gold_hidden=gold_hidden)
    mount("trace", key, props, TRACE_STYLES)


class UnfoldRequest(Record):
    token: str
    whole: list[str]
    """The keys of the fields."""


REQUEST, RESPONSE = UnfoldRequest, RunView


def respond(lab: Lab, request: UnfoldRequest) -> RunView:
    if (run := _on_show.get(request.token)) is None:
        raise LabError(_("This page is out of date. Reload it."))
    return run_view(run, request.whole)
