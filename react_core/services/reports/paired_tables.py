"""Paired tests as a table, for the Compare page and the report alike."""

from collections.abc import Sequence
from dataclasses import replace

from react_core.analysis.paired import RESAMPLES
from react_core.common.language import N_, _, pgettext
from react_core.files.tables import Field, Row, Section, Table, figure
from react_core.records.filters import RunFilter
from react_core.services.lab import Lab
from react_core.services.reports.arms import setup_cells
from react_core.services.reports.comparing import (
    MOST_SIDES,
    Comparison,
    compare,
    p_value,
    points,
    points_range,
    side_names,
    sides_of,
    significance,
)

REPEATS = N_(
    "Where a question has repeats, its score is its share of right runs, and the test flips the "
    "signs of the questions' differences. In the counts, a question is right when more than half "
    "of its runs are."
)
_SENTENCES = 12


def _record(each: Comparison) -> Row:
    result = each.result
    first, second = setup_cells(each.sides).values()
    return {
        "first": first,
        "second": second,
        "questions": result.questions,
        **result.cells,
        "first_share": result.shares[0],
        "second_share": result.shares[1],
        "difference": result.difference,
        "interval": result.interval,
        "test": each.test,
        "p": result.p,
        "p_holm": each.p_holm,
        "significant": each.significant,
        "first_unpaired": each.unpaired[0],
        "second_unpaired": each.unpaired[1],
        "conclusion": each.conclusion,
    }


def paired_table(comparisons: Sequence[Comparison]) -> Table:
    names = side_names(list(dict.fromkeys(side for each in comparisons for side in each.sides)))
    records = [_record(each) for each in comparisons]
    rows = [
        {**record, "first": names[each.sides[0]], "second": names[each.sides[1]]}
        for each, record in zip(comparisons, records, strict=True)
    ]
    fields = [
        *(
            Field("first", pgettext("column", "First")),
            Field("second", pgettext("column", "Second")),
            figure("questions", pgettext("count", "Questions")),
        ),
        *(
            figure("both", _("Both right")),
            figure("first_only", _("First only")),
            figure("second_only", _("Second only")),
        ),
        *(figure("neither", pgettext("count", "Neither")), figure("difference", _("Difference"), points)),
        *(figure("interval", _("95% interval"), points_range), figure("p", "p", p_value)),
        *([figure("p_holm", _("Holm's p"), p_value)] if len(rows) > 1 else []),
        Field("significant", pgettext("column", "Lead"), significance),
    ]
    notes = [
        _(
            "The difference is the first less the second, in percentage points, and p is from the exact "
            "McNemar test. Intervals come from {resamples:,} seeded resamples of the questions. Not "
            "significant does not mean equal.",
            resamples=RESAMPLES,
        )
    ]
    if len(rows) > 1:
        notes.append(
            _("Holm's p corrects for these {count:,} comparisons; the intervals are not corrected.", count=len(rows))
        )
    if any(each.result.repeated for each in comparisons):
        notes.append(_(REPEATS))
    return Table("paired", _("Each pair on its common questions"), fields, rows, notes, records)


def paired_section(lab: Lab, only: RunFilter) -> Section:
    lab.require_owner(N_("make a report"))
    sides = list(sides_of(lab, only))
    comparisons = compare(lab, sides[:MOST_SIDES], only.metadata)
    table = paired_table(comparisons)
    notes = [each.conclusion for each in comparisons] if len(comparisons) <= _SENTENCES else []
    if len({side.dataset for each in comparisons for side in each.sides}) > 1:
        notes = [f"{each.sides[0].dataset}: {note}" for each, note in zip(comparisons, notes, strict=False)]
    empty = _("No two set-ups have a scored question in common.")
    if len(sides) > MOST_SIDES:
        notes.append(
            _(
                "Only the newest {most_sides} of {count:,} set-ups are compared. Choose batches with --name.",
                most_sides=MOST_SIDES,
                count=len(sides),
            )
        )
        empty = notes[-1]
    return Section(_("Paired tests"), [replace(table, notes=[*notes, *table.notes])], empty=empty)
