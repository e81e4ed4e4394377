"""Compare: runs of one question side by side, or batches on their common questions."""

import streamlit as st

from pages.compare.batches import batches_view
from pages.compare.question import question_view
from pages.components.address import choice, parameters
from pages.components.session import current_lab
from react_core.common.language import _, pgettext

lab = current_lab()
top = st.container(horizontal=True, vertical_alignment="center")
with top:
    view = choice(
        pgettext("page", "Compare"),
        "view",
        {"question": _("One question"), "batches": _("Batches")}
        | ({"changes": _("What changed")} if lab.role == "owner" else {}),
        default="batches" if parameters("batch") else None,
        widget=st.segmented_control,
        required=True,
        label_visibility="collapsed",
    )
if view == "question":
    question_view(lab, top)
else:
    batches_view(lab, top, view)
