"""Shows each visitor the pages that are theirs. This is for tidiness: the library's calls do the refusing."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Literal

import streamlit as st

from pages.components import links
from pages.components.address import current_address
from pages.components.follow.view import follow_host
from pages.components.history.view import EndOfPage, sync_history
from pages.components.language.view import language_switch
from pages.components.links import STEP, AppPage
from pages.components.model_download.view import show_model_downloads
from pages.components.session import reported, visitor
from pages.navigation.admission import in_turn
from pages.navigation.alerts import host_alerts
from pages.navigation.join_screen import join_screen
from react_core.common.language import NP_, _, pgettext
from react_core.services.lab import Lab
from react_core.services.workshop.access import in_workshop
from react_core.services.workshop.limits import revealed_studies

_STYLE = """<style>
div:has(> [class*="st-key-unseen-"]) { display: none }
.st-key-model-download { position: absolute }
[class*="st-key-primary-link-"] a { background: #5A52D5 !important; margin: 0; padding: .25rem .75rem }
[class*="st-key-primary-link-"] a * { color: white }
</style>"""


@dataclass(frozen=True)
class MenuItem:
    page: AppPage[Any]
    open_to: Literal["all", "host", "all once revealed"] = "host"
    listed: Literal["always", "in a workshop", "never"] = "always"

    def admits(self, lab: Lab) -> bool:
        if lab.role == "owner" or self.open_to == "all":
            return True
        return self.open_to == "all once revealed" and bool(revealed_studies(lab))

    def is_listed(self, lab: Lab) -> bool:
        return self.admits(lab) and (self.listed == "always" or (self.listed != "never" and in_workshop(lab.db)))

    def registered(self, lab: Lab | None) -> st.Page:
        page, home = self.page, self.page is STEP
        visibility: Literal["visible", "hidden"] = "visible" if lab and self.is_listed(lab) else "hidden"
        path = "home" if home else page.path
        return st.Page(page.script, title=page.shown_title, url_path=path, default=home, visibility=visibility)


MENU = {
    "": [MenuItem(links.LIBRARY, open_to="all"), MenuItem(links.IMPORT, listed="never")],
    NP_("menu", "Running"): [
        MenuItem(links.STEP, open_to="all"),
        MenuItem(links.COMPARE, open_to="all"),
        MenuItem(links.EXPERIMENTS),
    ],
    NP_("menu", "Labelling"): [
        MenuItem(links.LABEL, open_to="all"),
        MenuItem(links.FAILURE_MODES, open_to="all once revealed"),  # not translated
        MenuItem(links.AGREEMENT),
        MenuItem(links.DIAGNOSE, open_to="all"),
    ],
    NP_("menu", "Teaching"): [
        MenuItem(links.LESSONS, open_to="all"),
        MenuItem(links.ROOM, open_to="all", listed="in a workshop"),  # not translated
    ],
}


@reported()
@in_turn()
def navigate() -> None:
    """Every page is registered for everyone, so that a deep link outlasts the join screen."""
    lab = visitor()
    groups = {title: [item.registered(lab) for item in items] for title, items in MENU.items()}
    # Streamlit serves the home page at the root alone. Last, since a link goes to the first page with its script.
    # not translated
    groups["Teaching"].append(st.Page(STEP.script, title=STEP.shown_title, url_path=STEP.path, visibility="hidden"))
    shown = {pgettext("menu", title): pages for title, pages in groups.items()}
    page = st.navigation(shown, position="top" if lab else "hidden")
    st.html(_STYLE)
    language_switch()
    if lab is None:
        return join_screen()
    item = next(item for items in MENU.values() for item in items if item.page.path == (page.url_path or STEP.path))
    current_address(item.page)
    last = st.container(key="unseen-history")
    if in_workshop(lab.db):
        follow_host(lab)
        host_alerts(lab)
    show_model_downloads(lab)
    if item.admits(lab):
        with reported(), suppress(EndOfPage):
            page.run()
    else:
        st.title(item.page.shown_title, anchor=False)
        for_now = _("This page is the host's until they reveal the room's labels.")
        st.info(_("This page is the host's.") if item.open_to == "host" else for_now)
        STEP.link(_("Go to Step"), icon="arrow_forward")
    with last:
        return sync_history(page.url_path)
