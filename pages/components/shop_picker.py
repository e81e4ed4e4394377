"""Chooses a WebShop server, and one of its goals."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import streamlit as st

from pages.components.address import number, on_this_page, set_address
from pages.components.session import literal, reported
from react_core.common.errors import LabError, Outage
from react_core.common.language import _
from react_core.datasets.catalog import BUILT_IN, DatasetInfo
from react_core.envs.webshop.server import MOST_GOALS, USUAL_ADDRESS
from react_core.services.lab import Lab
from react_core.services.runs.shop_server import chosen_shop, server_goal, set_shop
from react_core.tasks.catalog import SERVER_DATASET
from react_core.trace import Question


def dataset_titles(infos: Iterable[DatasetInfo]) -> dict[str, str]:
    """With a server's goals after the built-in shop's."""
    titles = {}
    for info in infos:
        titles[info.name] = _(info.title) if info.name in BUILT_IN else info.title
        if info.name == "webshop":
            titles[SERVER_DATASET] = _("WebShop (server)")
    return titles


@dataclass(frozen=True)
class NoGoal:
    """Why the server gave none. With no error, no server has been chosen."""

    error: LabError | None = None

    def show(self, lab: Lab) -> None:
        if self.error:
            st.error(literal(self.error), icon=":material/error:")
            if isinstance(self.error, Outage):
                st.button(_("Try again"), icon=":material/refresh:")
        elif lab.role == "owner":
            st.info(_("Type the address of a running WebShop server above. It holds for everyone in this lab."))
        else:
            st.info(_("This room has no WebShop server. Only the host can choose one."))


def shop_box(lab: Lab, *, labelled: bool = False) -> None:
    def changed() -> None:
        with reported():
            set_shop(lab, st.session_state["shop"])

    st.session_state["shop"] = chosen_shop(lab) or ""
    st.text_input(
        _("The WebShop server's address"),
        key="shop",
        placeholder=_("Such as {example}", example=USUAL_ADDRESS),
        on_change=on_this_page(changed),
        label_visibility="visible" if labelled else "collapsed",
        icon=":material/dns:",
    )


def goal_picker(lab: Lab, clears: Sequence[str], stored: Question | None) -> Question | NoGoal:
    """While a stored run is on show the server is not asked, so that it can be read with the server down."""
    index = number(
        _("Goal"),
        "q",
        0,
        MOST_GOALS - 1,
        clears,
        least=0,
        label_visibility="collapsed",
        icon=":material/tag:",
        width=150,
    )
    if lab.role == "owner":
        shop_box(lab)
    if chosen_shop(lab):  # The way on for a run whose goal has another price cap by now.
        st.button(_("New run"), icon=":material/restart_alt:", on_click=lambda: set_address(**dict.fromkeys(clears)))
    if stored:
        return stored
    try:
        return server_goal(lab, index) if chosen_shop(lab) else NoGoal()
    except LabError as error:
        return NoGoal(error)
