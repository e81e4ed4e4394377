"""Says that some of a chart's labels are older than a split or a new definition."""

from collections.abc import Sequence

import streamlit as st

from pages.components.links import LABEL
from pages.components.session import literal
from react_core.common.language import _, ngettext, pgettext
from react_core.common.names import same_person
from react_core.records.studies import Study, study_title
from react_core.services.lab import Lab
from react_core.services.labels.label_sets import waiting_reviews


def _waiting(name: str | None, count: int, mine: str) -> str:
    if not name:
        return ngettext("{n:,} ruling on Agreement", "{n:,} rulings on Agreement", count)
    return (
        ngettext("{n:,} run for you", "{n:,} runs for you", count)
        if name == mine
        else ngettext("{n:,} run for {name}", "{n:,} runs for {name}", count, name=literal(name))
    )


def review_notice(lab: Lab, study: Study | None, batches: Sequence[str] = ()) -> None:
    for number, (title, waiting) in enumerate(waiting_reviews(lab, study, batches).items()):
        mine = next((name for name in waiting if name and same_person(name, lab.user)), "")
        parts = _(", ").join(_waiting(name, count, mine) for name, count in waiting.most_common())
        if not study:
            parts = pgettext("study", "{waiting} in {study}", waiting=parts, study=literal(study_title(title)))
        with st.container(border=True, horizontal=True, vertical_alignment="center", key=f"review-{number}"):
            st.markdown(
                _(
                    ":orange-badge[:material/history: To look at again] {parts}. :gray[Until then, they count as "
                    "they were labelled.]",
                    parts=parts,
                )
            )
            if mine:
                LABEL.link(_("Look again"), {"study": title, "review": 1}, icon="arrow_forward")
