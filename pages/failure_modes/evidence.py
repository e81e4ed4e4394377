"""Which labels the evidence supports, which it contradicts, and which are untested."""

from collections import Counter

import streamlit as st

from pages.components.address import choice
from pages.components.hidden_labels import visible
from pages.components.links import DIAGNOSE
from pages.components.run_list import pager, run_list
from pages.components.session import literal
from pages.components.tables import show_table
from react_core.common.language import N_, _
from react_core.files.tables import Field, Table, figure
from react_core.records.filters import RunRow
from react_core.services.diagnosis.evidence import STANDINGS, Tested, standings
from react_core.services.lab import Lab
from react_core.services.labels.failure_modes import LabelCounts, reveal
from react_core.services.reports.mode_tables import titled

_NOTE = N_(
    "Supported: a diagnosis confirmed the label's repair, or found a near miss. By an edit "
    "alone: an attached fork changed the outcome, with no control. Contradicted: the forks ruled "
    "out every repair for the label."
)


def _table(counted: LabelCounts, tested: dict[str, Tested]) -> Table:
    counts = Counter((each.label, each.standing) for each in tested.values())
    rows = [
        {"label": mode.shown_title} | {name: counts[mode.id, name] for name in STANDINGS}
        for mode in counted.modes.values()
        if any(counts[mode.id, name] for name in STANDINGS)
    ]
    fields = [Field("label", _("Label")), *(figure(name, _(title)) for name, title in STANDINGS.items())]
    title = _("Evidence for the suggestions") if counted.source else titled(counted, _("Evidence for the labels"))
    return Table("evidence", title, fields, rows, [_(_NOTE)])


def evidence_view(lab: Lab, counted: LabelCounts) -> None:
    tested = standings(lab, counted)
    show_table(_table(counted, tested))
    totals = Counter(each.standing for each in tested.values())
    # Nothing is listed unasked, since seeing a run's label makes one's own assisted.
    lists = {"": _("No list")} | {
        name: f"{_(title)} ({totals[name]:,})" for name, title in STANDINGS.items() if totals[name]
    }
    scope = counted.scope
    batch = next(iter(scope.study.batches if scope.study else scope.batches), "")
    with st.container(horizontal=True, vertical_alignment="center", horizontal_alignment="distribute"):
        settings = {"required": True, "label_visibility": "collapsed"}
        listed = choice(_("List"), "bar", lists, clears=("page",), widget=st.segmented_control, default="", **settings)
        DIAGNOSE.link(_("Repair a whole batch"), {"batch": batch}, icon="build")

    def beside(row: RunRow) -> None:
        label, _unused, why = tested[row.id]
        st.caption(_("**{label}.** {why}", label=literal(scope.mode(label).shown_title), why=literal(why)), width=360)
        if row.outcome != "unscored":
            DIAGNOSE.link(_("See why") if why else _("Test it"), {"run": row.id})

    ids = [run_id for run_id, each in tested.items() if each.standing == listed]
    ids = visible(lab, scope.runs, ids) if ids and counted.by_people else ids
    run_list(reveal(lab, ids[pager(len(ids))]), beside, others=counted.by_people)
