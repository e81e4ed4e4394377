"""The same style under several orderings of its examples: the best ordering, and apart from it the average."""

import re
from collections.abc import Iterable, Sequence
from statistics import fmean

from react_core.analysis.paper import paper
from react_core.common.language import N_, NP_, _, pgettext
from react_core.files.tables import Chart, Field, Row, Table, figure, percent
from react_core.records.setups import Arm
from react_core.services.reports.arms import setup_cells
from react_core.services.reports.results import Questions, Result
from react_core.services.reports.score_tables import arm_fields, kind_title, row_bar, score_of

_ORDERING = re.compile(r"(paper-)?(order-\d-\d)(?:, (.*))?")
_TITLE = N_("Best and average of the orderings")
_MEASURES = {"best": NP_("ordering", "Best"), "average": NP_("ordering", "Average")}


def _measure_title(measure: str) -> str:
    return pgettext("ordering", _MEASURES[measure])


def _families(results: Sequence[Result]) -> dict[Arm, dict[str, Result]]:
    """Results that differ in their ordering alone."""
    found: dict[Arm, dict[str, Result]] = {}
    for each in results:
        if each.questions.score and (named := _ORDERING.fullmatch(each.arm.variant)):
            rest = ", ".join(filter(None, [named[1] and "paper", named[3]]))
            found.setdefault(each.arm._replace(variant=rest), {})[named[2]] = each
    return {arm: family for arm, family in found.items() if len(family) > 1}


def _mean(groups: Iterable[Questions | None]) -> float | None:
    scores = [each.score.value for each in groups if each and each.score]
    return fmean(scores) if scores else None


def _rows(arm: Arm, head: Row, family: dict[str, Result], kinds: Sequence[str]) -> list[Row]:
    best = max(family, key=lambda name: _mean([family[name].questions]) or 0)
    # The dataset that bears a task's name holds our own games, of which the paper has no figure.
    task = next((run.question.task for run in family[best].examples if run.question.task != arm.dataset), "")
    quoted = paper().orderings.get(task, {}).get(arm.style, {}) if arm.variant in ("", "paper") else {}
    return [
        dict(head)
        | {"measure": measure, "orderings": len(family), "ordering": best if measure == "best" else None}
        | {f"kind:{kind}": _mean(each.kinds.get(kind) for each in among) for kind in kinds}
        | {"all": _mean(each.questions for each in among), "questions": min(each.questions.count for each in among)}
        | {"paper": quoted[measure] / 100 if measure in quoted else None}
        for measure, among in (("best", [family[best]]), ("average", list(family.values())))
    ]


def orderings_table(results: Sequence[Result]) -> Table:
    families = _families(results)
    members = [each for family in families.values() for each in family.values()]
    kinds = sorted({kind for each in members for kind in each.kinds if kind})
    rows = [row for arm, head in setup_cells(families).items() for row in _rows(arm, head, families[arm], kinds)]
    fields = [
        *(
            *arm_fields(rows),
            Field("measure", pgettext("column", "Measure"), _measure_title),
            figure("orderings", pgettext("ordering", "Of")),
        ),
        *(
            Field("ordering", pgettext("column", "Ordering")),
            *(figure(f"kind:{kind}", kind_title(kind).capitalize(), percent) for kind in kinds),
        ),
        figure("all", pgettext("count", "All"), percent),
    ]
    notes = [
        _(
            "The best ordering has the highest success rate over all the games, and its row shows that "
            "one ordering. It is picked on the games that it is scored on, which flatters it: expect the "
            "average."
        ),
    ]
    if any(row["paper"] for row in rows):
        fields.append(figure("paper", _("In the paper"), percent))
        notes.append(
            _(
                "The paper's figures are {model}'s on the 134 official games, with the paper's examples.",
                model=paper().model,
            )
        )
    if len({(each.arm.dataset, each.questions.count) for each in members}) > len(
        {each.arm.dataset for each in members}
    ):
        notes.append(_("The orderings have not all been scored on the same games, so they cannot yet be ranked."))
    return Table("orderings", _(_TITLE), fields, rows, notes)


def orderings_chart(table: Table) -> Chart:
    bars = [
        row_bar(row, _measure_title(row["measure"]), row["all"], score_of(row["all"], row["questions"]))
        for row in table.rows
    ]
    quoted = any(bar.reference is not None for bar in bars)
    return Chart(_(_TITLE), _("Success rate"), bars, _("the paper's {model}", model=paper().model) if quoted else "")
