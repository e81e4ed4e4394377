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
from react_core.services.labels.studies import studies


def review_notice(lab: Lab, study: Study | None, batches: Sequence[str] = ()) -> None:
    """With no study, for each one that was drawn from these batches, or from any."""
    drawn = (
        [study] if study else [each for each in studies(lab).values() if not batches or {*batches} & {*each.batches}]
    )
    for number, each in enumerate(drawn):
        if not (waiting := waiting_reviews(lab, each)):
            continue
        mine = next((name for name in waiting if name and same_person(name, lab.user)), "")
        parts = [
            f"{count_of(count, 'run')} for {'you' if name == mine else literal(name)}"
            if name
            else f"{count_of(count, 'ruling')} on Agreement"
            for name, count in waiting.most_common()
        ]
        where = "" if study else f" in {literal(each.name)}"
        with st.container(border=True, horizontal=True, vertical_alignment="center", key=f"review-{number}"):
            st.markdown(
                f":orange-badge[:material/history: To look at again] {', '.join(parts)}{where}. "
                ":gray[Until then, they count as they were labelled.]"
            )
            if mine:
                LABEL.link("Look again", {"study": each.name, "review": 1}, icon="arrow_forward")
