"""Which requirements the runs missed, for any environment that lists them."""

import json
from collections import Counter, defaultdict
from collections.abc import Sequence

from react_core.common.language import N_, NP_, _, pgettext
from react_core.files.tables import Chart, Field, Table, figure, percent
from react_core.records.filters import RunFilter
from react_core.records.setups import Arm
from react_core.services.lab import Lab
from react_core.services.reports.results import Result
from react_core.services.reports.score_tables import arm_fields, row_bar
from react_core.store.results import requirement_counts

_TITLE = N_("Missed requirements")
_UNCHECKED = NP_("requirement", "never checked")
_KINDS = (
    NP_("requirement", "attribute"),
    NP_("requirement", "option"),
    NP_("requirement", "price"),
    NP_("requirement", "type"),
)


def _requirement_title(kind: str) -> str:
    return (pgettext("requirement", kind) if kind in (*_KINDS, _UNCHECKED) else kind).capitalize()


def requirements_table(lab: Lab, only: RunFilter, results: Sequence[Result]) -> Table:
    counts: defaultdict[Arm, Counter[tuple[str, bool]]] = defaultdict(Counter)
    checked: Counter[Arm] = Counter()
    for *setup, met, runs in requirement_counts(lab.db, only):
        checked[Arm(*setup)] += runs
        counts[Arm(*setup)].update(dict.fromkeys(json.loads(met).items(), runs))
    rows = []
    for each in (each for each in results if each.arm in checked):
        found, total = counts[each.arm], max(each.scored, checked[each.arm])
        missed = {kind: (found[kind, False], found[kind, False] + found[kind, True]) for kind, _unused in sorted(found)}
        missed[_UNCHECKED] = (total - checked[each.arm], total)
        rows += [
            each.head | {"requirement": kind, "missed": n, "of": of, "share": n / of}
            for kind, (n, of) in missed.items()
        ]
    fields = [*arm_fields(rows), Field("requirement", _("Requirement"), _requirement_title)]
    fields += [
        figure("missed", pgettext("count", "Runs")),
        figure("of", pgettext("count", "Of")),
        figure("share", _("Share"), percent),
    ]
    notes = [
        _(
            "Each row counts the runs that missed a requirement of that kind, among those that were "
            "checked for one. A run can miss several kinds. A run that was never checked ended first, as "
            "by running out of turns."
        )
    ]
    return Table("requirements", _(_TITLE), fields, rows, notes)


def requirements_chart(table: Table) -> Chart:
    bars = [
        row_bar(
            row,
            _requirement_title(row["requirement"]),
            row["share"],
            _("{count:,} of {total:,}", count=row["missed"], total=row["of"]),
        )
        for row in table.rows
    ]
    return Chart(_(_TITLE), _("Share of the runs"), bars)
