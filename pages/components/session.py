"""Who is at the page, and the one way in which a page reports an error."""

import re
import string
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from react_core.common.errors import NotAllowed, explain
from react_core.common.language import N_, _, find_language_with, language_for
from react_core.envs.wiki.api import use_contact
from react_core.services.jobs import keep_working
from react_core.services.lab import Lab, open_lab
from react_core.services.runs.settings import chosen_wiki
from react_core.services.workshop.joining import TICKET_COOKIE, identify, is_ticket, keep_name, own_name

VISITOR, _NAMED = "visitor", "visitor:named"
LANGUAGE_COOKIE = "react_lab_language"
"""Written by the switch, in language/main.js."""
_PUNCTUATION = re.compile(f"[{re.escape(string.punctuation)}]")
_WORD_JOINER = "\u2060"


_script_thread = threading.local()


def _sessions_language() -> str | None:
    """Callbacks, fragments and dialogs run without app.py, so each message asks whose script this thread runs."""
    if (context := get_script_run_ctx(suppress_warning=True)) is None:
        return None
    if getattr(_script_thread, "context", None) is not context:
        _script_thread.language = language_for(st.context.cookies.get(LANGUAGE_COOKIE), st.context.locale)
        _script_thread.context = context
    return str(_script_thread.language)


find_language_with(_sessions_language)


@cache
def _start_serving(lab: Lab) -> None:
    use_contact(chosen_wiki(lab).contact)
    keep_working(lab.db)


def ticket() -> str | None:
    """This browser's, which join/gate.py gave it with the first page."""
    found = st.context.cookies.get(TICKET_COOKIE)
    return found if is_ticket(found) else None


def visitor() -> Lab | None:
    """None for someone who has yet to join the workshop."""
    if (lab := st.session_state.get(VISITOR)) is None:
        own = open_lab()
        _start_serving(own)
        lab = st.session_state[VISITOR] = identify(own, ticket())
    assert lab is None or isinstance(lab, Lab)
    # The host may have given the name to another browser.
    if lab and lab.role != "owner" and ticket():
        lab = st.session_state[VISITOR] = identify(open_lab(), ticket())
    # The name may have been typed in another tab.
    if lab and lab.role == "owner" and _NAMED not in st.session_state and own_name(lab, ticket()):
        lab = st.session_state[VISITOR] = identify(open_lab(), ticket())
        st.session_state[_NAMED] = True
    return lab


def current_lab() -> Lab:
    """Under the one name that this person has on every page."""
    if (lab := visitor()) is None:
        raise NotAllowed(_("Join the room first. Reload the page to be asked for the code."))
    return lab


def has_given_name() -> bool:
    """False while an owner still goes by the name of the computer's account."""
    return current_lab().role != "owner" or _NAMED in st.session_state


def go_by(name: str, *, with_unnamed_work: bool = False) -> None:
    """An owner's name from now on, in this browser."""
    current_lab().require_owner(N_("act under another name"))
    st.session_state[VISITOR] = keep_name(open_lab(), ticket(), name, with_unnamed_work=with_unnamed_work)
    st.session_state[_NAMED] = True


def literal(text: object) -> str:
    """For the places where Streamlit reads Markdown and offers no way to turn that off.

    Escapes alone still leave links, arrows and emoji codes; an invisible joiner before the mark stops those too.
    """
    line = " ".join(str(text).split())
    return _PUNCTUATION.sub(lambda mark: f"{_WORD_JOINER if mark[0] in ':.@-<>=~' else ''}\\{mark[0]}", line)


@contextmanager
def reported() -> Iterator[None]:
    """Shows a user's error or a service's failure in place. Bugs go on up."""
    try:
        yield
    except Exception as error:
        if (message := explain(error)) is None:
            raise
        st.error(literal(message), icon=":material/error:")
