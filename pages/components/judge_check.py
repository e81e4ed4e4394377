"""The rules and the judges against people's labels. A cell of the matrix lists its runs."""

from functools import partial

import streamlit as st

from pages.components.address import choice, parameter, set_address
from pages.components.chart.confusion import confusion_figure
from pages.components.chart.figures import show_figure
from pages.components.hidden_labels import visible
from pages.components.run_list import pager, run_list
from pages.components.session import literal
from pages.components.tables import show_table
from react_core.analysis.failure_modes import ABSTAINED
from react_core.common.language import _, ngettext, pgettext
from react_core.records.filters import RunRow
from react_core.services.lab import Lab
from react_core.services.labels.failure_modes import Scope, reveal
from react_core.services.labels.judge_checks import JudgeCheck, comparisons
from react_core.services.labels.suggesting import reasons_given
from react_core.services.reports import judge_tables


def _runs(lab: Lab, scope: Scope, compared: JudgeCheck, picked: str) -> None:
    person, _unused, judge = picked.partition(" ")
    inside = (each for each in compared.verdicts if (each.person, each.judge or ABSTAINED.id) == (person, judge))
    if not (ids := list(dict.fromkeys(each.run_id for each in inside))):
        st.caption(_("Click a cell to list its runs. A label that you then give one of them is left out of agreement."))
        return
    said = _("no suggestion") if judge == ABSTAINED.id else _("suggested {label}", label=scope.mode(judge).shown_title)
    label = scope.mode(person).shown_title
    with st.container(horizontal=True, vertical_alignment="center"):
        title = ngettext(
            "Labelled {label}, {said}: {n:,} run",
            "Labelled {label}, {said}: {n:,} runs",
            len(ids),
            label=label,
            said=said,
        )
        st.markdown(f"**{literal(title)}**", width="stretch")
        st.button(_("Close the list"), on_click=lambda: set_address(cell=None, page=None), type="tertiary")
    ids = visible(lab, scope.runs, ids)
    rows = reveal(lab, ids[pager(len(ids))])
    reasons = reasons_given(lab, compared.source, [row.id for row in rows])

    def beside(row: RunRow) -> None:
        if reasons.get(row.id):
            st.caption(literal(reasons[row.id]), width=300)

    run_list(rows, beside, others=True)


def judge_check(lab: Lab, scope: Scope) -> None:
    found = {each.source: each for each in comparisons(lab, scope) if each.verdicts}
    if not found:
        st.caption(
            _("No run here has both a suggestion and a label made before seeing one, so no judge is checked yet.")
        )
        return
    show_table(judge_tables.agreement_table(list(found.values())))
    options = {source: each.title[0].upper() + each.title[1:] for source, each in reversed(found.items())}
    source = next(iter(options))
    if len(options) > 1:
        source = choice(_("Judge"), "judge", options, clears=("cell", "page"), label_visibility="collapsed", width=320)
    compared, picked = found[source], parameter("cell")
    left, right = st.columns(2, gap="large")
    with left:
        cells, modes = judge_tables.confusion_of(compared), judge_tables.modes_compared(scope, compared)
        figure = partial(confusion_figure, cells, modes, (pgettext("annotators", "People"), options[source]), picked)
        title = ngettext("{n:,} label, and what was suggested", "{n:,} labels, and what was suggested", cells.total())
        show_figure(figure, "judge-matrix", title, on_click=lambda cell: set_address(cell=cell, page=None))
    with right:
        _runs(lab, scope, compared, picked)
        show_table(judge_tables.precision_table(scope, compared))
