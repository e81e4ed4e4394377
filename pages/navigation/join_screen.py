"""All that a stranger sees at a workshop."""

import streamlit as st

from pages.components.session import reported, ticket
from react_core.common.language import _
from react_core.services.lab import LONGEST_NAME, open_lab
from react_core.services.workshop.joining import join


def join_screen() -> None:
    with st.container(horizontal_alignment="center"), st.container(width=420):
        st.space("large")
        st.title(_("Join the room"), anchor=False)
        if (mine := ticket()) is None:
            st.warning(_("This browser has to keep a cookie, to know you after a refresh. Allow it, then reload."))
            return
        with st.form("join"):
            name = st.text_input(_("Your name"), max_chars=LONGEST_NAME, autocomplete="nickname")
            linked = st.query_params.get("code", "")[:40]
            code = st.text_input(_("Room code"), linked, 40, placeholder=_("On the host's screen"), autocomplete="off")
            asked = st.form_submit_button(_("Join"), type="primary", width="stretch")
        if asked:
            with reported():
                join(open_lab(), mine, code, name, st.context.ip_address or "loopback")
                st.rerun()
        st.caption(_("The room sees your name beside your runs. This browser remembers you, so keep to it."))
