"""Import: runs, questions and labels from elsewhere."""

import streamlit as st

from pages.components.address import choice
from pages.components.links import IMPORT, LIBRARY
from pages.components.session import current_lab
from pages.importing.runs import runs_from, runs_packs
from pages.importing.sheets import labels_from_file, questions_from_file
from react_core.common.language import N_, _

SOURCES = {
    "runs": _("Runs"),
    "paste": _("Paste"),
    "packs": _("Packs"),
    "questions": _("Questions"),
    "labels": _("Labels"),
}

lab = current_lab()
with st.container(horizontal=True, vertical_alignment="center"):
    st.title(IMPORT.shown_title, anchor=False, width="stretch")
    LIBRARY.link(LIBRARY.shown_title, icon="arrow_back")
lab.require_owner(N_("import"))
source = choice(
    _("What to import"), "what", SOURCES, widget=st.segmented_control, required=True, label_visibility="collapsed"
)
if source == "packs":
    runs_packs(lab)
elif source == "questions":
    questions_from_file(lab)
elif source == "labels":
    labels_from_file(lab)
else:
    runs_from(lab, paste=source == "paste")
