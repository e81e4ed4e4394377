"""Says that some of a chart's labels are older than a split or a new definition."""

from collections.abc import Sequence

import streamlit as st

from pages.components.links import LABEL
from pages.components.session import literal
from react_core.common.counts import count_of
from react_core.common.names import same_person
from react_core.records.studies import Study
from react_core.services.lab import Lab
from react_core.services.labels.label_sets import waiting_reviews


def review_notice(lab: Lab, study: Study | None, batches: Sequence[str] = ()) -> None:
    for number, (title, waiting) in enumerate(waiting_reviews(lab, study, batches).items()):
        mine = next((name for name in waiting if name and same_person(name, lab.user)), "")
        parts = [
            f"{count_of(count, 'run')} for {'you' if name == mine else literal(name)}"
            if name
            else f"{count_of(count, 'ruling')} on Agreement"
            for name, count in waiting.most_common()
        ]
        where = "" if study else f" in {literal(title)}"
        with st.container(border=True, horizontal=True, vertical_alignment="center", key=f"review-{number}"):
            st.markdown(
                f":orange-badge[:material/history: To look at again] {', '.join(parts)}{where}. "
                ":gray[Until then, they count as they were labelled.]"
            )
            if mine:
                LABEL.link("Look again", {"study": title, "review": 1}, icon="arrow_forward")
