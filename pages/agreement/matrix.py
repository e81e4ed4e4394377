"""Two annotators' labels against each other. A cell lists its runs."""

from collections.abc import Sequence
from functools import partial

import streamlit as st

from pages.components.address import choice, parameter, set_address
from pages.components.chart.confusion import confusion_figure
from pages.components.chart.figures import show_figure
from pages.components.hidden_labels import visible
from pages.components.run_list import pager, run_list
from pages.components.session import literal
from react_core.analysis.agreement import confusions
from react_core.common.language import _
from react_core.records.filters import RunRow
from react_core.services.lab import Lab
from react_core.services.labels.agreement import RunVotes
from react_core.services.labels.failure_modes import Scope, reveal
from react_core.trace import stable_id


def _runs(lab: Lab, scope: Scope, inside: Sequence[RunVotes], pair: tuple[str, str]) -> None:
    given = (_("{name}: {label}", name=name, label=scope.mode(inside[0].votes[name]).shown_title) for name in pair)
    st.markdown(literal(_(", ").join(given)))
    by_id = {each.run_id: each for each in inside}

    def beside(row: RunRow) -> None:
        if (ballot := by_id[row.id]).disputed:
            ruling = ballot.ruling and scope.mode(ballot.ruling).shown_title
            caption = literal(_("Ruled: {label}", label=ruling)) if ruling else _("Adjudicate")
            st.button(caption, key=f"rule:{row.id}", on_click=set_address, kwargs={"view": "disputes", "run": row.id})

    ids = visible(lab, scope.runs, list(by_id))
    run_list(reveal(lab, ids[pager(len(ids))]), beside, others=True)


def matrix_view(lab: Lab, scope: Scope, cast: Sequence[RunVotes]) -> None:
    matrices = confusions(each.votes for each in cast)
    if not matrices:
        st.info(_("No run has independent labels from two people."))
        return
    pairs = {stable_id(*pair)[:10]: pair for pair in matrices}
    options = {name: _("{first} and {last}", first=pair[0], last=pair[1]) for name, pair in pairs.items()}
    left, right = st.columns(2, gap="large")
    with left:
        pair = pairs[choice(_("Annotators"), "pair", options, clears=("cell", "page"), label_visibility="collapsed")]
        used = {label for cell in matrices[pair] for label in cell}
        modes = [scope.mode(label) for label in dict.fromkeys([*scope.modes, *sorted(used)]) if label in used]
        picked = parameter("cell")
        figure = partial(confusion_figure, matrices[pair], modes, pair, picked)
        title = _("Labels on {total:,} shared runs", total=matrices[pair].total())
        show_figure(figure, "matrix", title, on_click=lambda cell: set_address(cell=cell, page=None))
    with right:
        if inside := [each for each in cast if [each.votes.get(name) for name in pair] == picked.split(" ")]:
            _runs(lab, scope, inside, pair)
        else:
            st.info(_("Click a cell to list its runs. Green cells are agreements, and orange cells are disputes."))
