"""What the room needs of the host, on whichever page they are: a name to give back, or a failure to cure."""

import streamlit as st

from pages.components.address import current_address, parameter
from pages.components.links import ROOM
from pages.components.session import literal
from pages.components.watch.view import rerun_on
from react_core.common.errors import one_line
from react_core.common.language import _
from react_core.services.lab import Lab
from react_core.services.workshop.joining import Claim, settle_claim, waiting_claims
from react_core.services.workshop.troubles import Trouble, dismiss_troubles, retry_troubles, room_troubles

_MOST_CLAIMS = 3
# In a corner, so that it is seen however far the page is scrolled, and moves nothing under the pointer.
_STYLE = """<style>
div:has(> .st-key-alerts) { position: fixed; right: 1rem; bottom: 1rem; z-index: 99; width: min(26rem, 100vw - 2rem) }
[class*="st-key-alert-"] {
  padding: .7rem 1rem; border: 1px solid #e58a1f; border-radius: .5rem; box-shadow: 0 .2rem 1rem #0003;
  background: light-dark(#fdf3e6, #33281a); overflow-wrap: anywhere;
}
</style>"""


def _claim(lab: Lab, claim_id: str, claim: Claim) -> None:
    with st.container(key=f"alert-{claim_id}"):
        st.markdown(
            _(
                "Someone asks to be **{name}** again. Check that their screen shows **{number}**. The browser that "
                "has the name now will lose it.",
                name=literal(claim.name),
                number=claim.number,
            )
        )
        buttons = st.container(horizontal=True)
        for caption, granted in ((_("Give the name back"), True), (_("Refuse"), False)):
            key = f"claim:{claim_id}:{granted}"
            buttons.button(caption, key=key, on_click=settle_claim, args=(lab, claim_id), kwargs={"granted": granted})


def _trouble(trouble: Trouble) -> None:
    count = len(trouble.people)
    match trouble.kind:
        case "ModelMissing":
            what = _(
                "**People waiting for a model: {count}.** Download one, or choose another, on the Room page.",
                count=count,
            )
        case "OverBudget":
            what = _("**People out of model calls: {count}.** Raise the budgets on the Room page.", count=count)
        case "WikiOutage":
            what = _("**People stopped by the live wiki: {count}.** {error}", count=count, error=literal(trouble.error))
        case "ShopOutage":
            what = _("**People stopped by the shop: {count}.** {error}", count=count, error=literal(trouble.error))
        case _:
            what = _("**People stopped by the model: {count}.** {error}", count=count, error=literal(trouble.error))
    st.markdown(what)
    st.caption(literal(one_line(_(", ").join(trouble.people), 160)))


@st.fragment
def _alerts(lab: Lab) -> None:
    rerun_on(lab, "alerts", "claims", "failures", rest=1)
    claims, troubles = waiting_claims(lab), room_troubles(lab)
    if troubles:
        with st.container(key="alert-troubles", gap="xsmall"):
            for trouble in troubles:
                _trouble(trouble)
            buttons = st.container(horizontal=True, vertical_alignment="center")
            buttons.button(_("Try their runs again"), on_click=retry_troubles, args=(lab,))
            buttons.button(_("Dismiss"), type="tertiary", on_click=dismiss_troubles, args=(lab,))
    # The pile grows upwards, or a new claim would take the place of the one that the host is about to grant.
    for claim_id, claim in reversed(list(claims.items())[:_MOST_CLAIMS]):
        _claim(lab, claim_id, claim)


def host_alerts(lab: Lab) -> None:
    """Call it before the page runs."""
    if lab.role == "owner" and not (current_address().page is ROOM and parameter("view") == "projector"):
        st.html(_STYLE)
        with st.container(key="alerts"):
            _alerts(lab)
