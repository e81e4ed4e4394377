"""All that a stranger sees at a workshop."""

import streamlit as st

from pages.components.session import literal, reported, ticket
from pages.components.watch.view import rerun_on
from react_core.common.language import _
from react_core.services.lab import LONGEST_NAME, Lab, open_lab
from react_core.services.workshop import joining

_TAKEN = "join:taken"
# Safari zooms in on a box with smaller type.
_STYLE = """<style>
div:has(> [class*="st-key-unseen-"]) { display: none }
input { font-size: 16px !important }
</style>"""


def _wait_for_host(lab: Lab, claimant: Lab, mine: str) -> None:
    rerun_on(claimant, "claim", "claims")
    if (claim := joining.claim_of(lab, mine)) is None:
        st.rerun()
    if claim.refused:
        st.warning(
            _(
                "The host did not give you the name {name}. Talk to them, or join under another.",
                name=literal(claim.name),
            )
        )
    else:
        st.markdown(
            _(
                "The host has been asked to let you be **{name}** again. Show them this number:",
                name=literal(claim.name),
            )
        )
        st.html(f'<div style="font: 700 3rem/1.2 monospace; letter-spacing: .1em">{claim.number}</div>')
        st.caption(_("This page opens by itself once they agree, with your runs, labels and answers."))
    st.button(_("Use another name"), on_click=joining.withdraw_claim, args=(lab, mine), width="stretch")


def _form(lab: Lab, mine: str) -> None:
    source = st.context.ip_address or "loopback"
    with st.form("join"):
        name = st.text_input(_("Your name"), max_chars=LONGEST_NAME, autocomplete="nickname")
        linked = st.query_params.get("code", "")[:40]
        code = st.text_input(_("Room code"), linked, 40, placeholder=_("On the host's screen"), autocomplete="off")
        asked = st.form_submit_button(_("Join"), type="primary", width="stretch")
    if asked:
        st.session_state[_TAKEN] = False
        with reported():
            try:
                joining.join(lab, mine, code, name, source)
            except joining.NameTaken:
                st.session_state[_TAKEN] = True
                raise
            st.rerun()
    if st.session_state.get(_TAKEN) and st.button(_("It is my name: ask the host"), width="stretch"):
        with reported():
            joining.claim_name(lab, mine, code, name, source)
            st.session_state[_TAKEN] = False
            st.rerun()
    st.caption(_("The room sees your name beside your runs. This browser remembers you, so keep to it."))


def join_screen() -> None:
    lab = open_lab()
    st.html(_STYLE)
    with st.container(horizontal_alignment="center"), st.container(width=420):
        st.space("small")
        st.title(_("Join the room"), anchor=False)
        if (mine := ticket()) is None:
            st.warning(_("This browser has to keep a cookie, to know you after a refresh. Allow it, then reload."))
        elif claimant := joining.as_claimant(lab, mine):
            _wait_for_host(lab, claimant, mine)
        elif joining.identify(lab, mine):  # The host agreed just now.
            st.rerun()
        else:
            _form(lab, mine)
