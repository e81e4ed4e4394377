"""How to join, and who has."""

from html import escape

import streamlit as st

from pages.components.session import reported
from pages.components.watch.view import rerun_on
from react_core.common.language import _
from react_core.services.lab import Lab
from react_core.services.workshop import access
from react_core.services.workshop.access import Budgets, Room


def qr_code(lab: Lab, width: str) -> str:
    """For st.html. Black on white in the dark theme too, since not every camera reads the reverse."""
    import segno

    image = segno.make_qr(access.join_link(lab)).svg_data_uri(light="#fff", omitsize=True)
    name = escape(_("QR code of the join link"))
    return f'<img src="{escape(image)}" alt="{name}" style="width: {width}; border-radius: .5rem">'


def code_in_large(room: Room, size: str) -> str:
    return f'<div style="font: 700 {size}/1.2 monospace; letter-spacing: .08em">{escape(room.code)}</div>'


def join_card(lab: Lab, room: Room) -> None:
    with st.container(border=True):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.html(qr_code(lab, "9rem"), width="content")
            with st.container(gap="xsmall"):
                st.caption(_("Scan, or type the code"))
                st.html(code_in_large(room, "1.6rem"))
                hint = _("Those who have joined stay in.")
                st.button(_("Change the code"), type="tertiary", help=hint, on_click=access.change_code, args=(lab,))
        st.code(access.join_link(lab), language=None, wrap_lines=True)


@st.fragment
def who_is_here(lab: Lab) -> None:
    rerun_on(lab, "who", "people", "calls", rest=1)
    everyone, total = access.everyones_spending(lab), access.spending(lab)
    with st.container(border=True):
        st.subheader(_("{n} joined", n=len(everyone)) if everyone else _("Nobody has joined yet"), anchor=False)
        st.progress(
            min(total.used / max(total.limit, 1), 1.0),
            _("{used:,} of {limit:,} model calls used", used=total.used, limit=total.limit),
        )
        if not everyone:
            st.caption(_("Put the projector view on the wall. It shows the code until you send the room somewhere."))
            return
        rows = []
        for name, spent in everyone.items():
            calls = _("{used:,} of {limit:,}", used=spent.used, limit=spent.limit)
            cell = (
                calls
                if spent.left
                else "<b>" + _("{used:,} of {limit:,}, none left", used=spent.used, limit=spent.limit) + "</b>"
            )
            rows.append(f"<span dir='auto'>{escape(name)}</span><span style='text-align: right'>{cell}</span>")
        # not translated
        layout = "display: grid; grid-template-columns: 1fr auto; gap: .2rem 1rem; max-height: 20rem; overflow-y: auto"
        st.html(f"<div style='{layout}; overflow-wrap: anywhere'>{''.join(rows)}</div>")


def budgets_menu(lab: Lab, room: Room) -> None:
    with st.popover(_("Budgets"), icon=":material/savings:"), st.form("budgets", border=False, width=300), reported():
        person = st.number_input(_("Model calls for each person"), 0, access.MOST_CALLS, room.budgets.person, 10)
        whole = st.number_input(_("Model calls for the room"), 0, access.MOST_CALLS, room.budgets.room, 100)
        st.caption(_("Stored replies are free, and your own calls are not counted."))
        if st.form_submit_button(_("Save")):
            access.set_budgets(lab, Budgets(person=person, room=whole))
            st.rerun()
