"""What the scores cost, how many turns they took, and how the runs ended."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from react_core.common.language import N_, _, pgettext
from react_core.files.tables import Table, decimal, figure, percent
from react_core.services.batches.prices import dollars, price_of
from react_core.services.lab import Lab
from react_core.services.reports.results import Result
from react_core.services.reports.score_tables import arm_fields, mean_cells

ENDINGS = {
    "right": N_("Right"),
    "wrong_answer": N_("Wrong answer"),
    "format_error": N_("Format error"),
    "out_of_turns": N_("Out of turns"),
    "no_answer": N_("Refused or stopped"),
}


def _heads(results: Sequence[Result]) -> list[tuple[Result, dict[str, Any]]]:
    return [(each, each.head | {"runs": each.scored}) for each in results if each.scored]


def _used(lab: Lab, result: Result) -> dict[str, Any]:
    """For one run, on average. A figure that some runs lack is unknown, since the others may be the cheap ones."""
    used = {name: result.total(name) / result.scored for name in ("calls", "seconds")}
    if not used["calls"]:
        return dict.fromkeys(("calls", "seconds", "tokens", "dollars", "priced"))
    if result.total("metered") < result.scored:
        return used | dict.fromkeys(("tokens", "dollars", "priced"))
    sent, written, cached = (result.total(f"{part}_tokens") / result.scored for part in ("input", "output", "cached"))
    price = price_of(lab, result.examples[0].setup.model if result.examples else result.arm.model)
    cost = {"dollars": price and price.cost(sent, written, cached), "priced": price and price.dated}
    return used | {"tokens": sent + written} | cost


def cost_table(lab: Lab, results: Sequence[Result]) -> Table:
    rows = [
        head | mean_cells("em", each.questions.score, "interval") | _used(lab, each) for each, head in _heads(results)
    ]
    fields = [
        *(
            *arm_fields(rows),
            figure("em", _("Success rate"), percent),
            figure("calls", pgettext("count", "Calls"), "{:,.1f}".format),
        ),
        *(
            figure("tokens", pgettext("count", "Tokens"), "{:,.0f}".format),
            figure("seconds", pgettext("count", "Seconds"), "{:,.1f}".format),
        ),
        figure("dollars", _("Cost"), dollars),
    ]
    notes = [_("Means for one run. A cached or shared reply counts in full, so this is a method's cost, not the bill.")]
    if dates := sorted({row["priced"] for row in rows if row["priced"]}):
        notes.append(
            _(
                "Prices are dated {names}, and leave out any charge for writing to a prompt cache.",
                names=", ".join(dates),
            )
        )
    if any(row["dollars"] is None for row in rows):
        notes.append(_("A dash is a price or a count that is unknown."))
    return Table("costs", _("Score against cost"), fields, rows, notes)


def _mean_turns(counts: Counter[int]) -> float | None:
    return sum(turns * runs for turns, runs in counts.items()) / counts.total() if counts else None


def turns_table(results: Sequence[Result]) -> Table:
    rows = []
    for each, head in _heads(results):
        right, wrong = Counter[int](), Counter[int]()
        for row in each.endings:
            (right if row.ending == "right" else wrong)[row.turns] += row.runs
        both = right + wrong
        means = {"mean": _mean_turns(both), "mean_right": _mean_turns(right), "mean_wrong": _mean_turns(wrong)}
        spread = [{"turns": turns, "right": right[turns], "wrong": wrong[turns]} for turns in sorted(both)]
        rows.append(head | means | {"most": max(both), "by_turns": spread})
    fields = [
        *(*arm_fields(rows), figure("runs", pgettext("count", "Runs")), figure("mean", _("Mean turns"), decimal)),
        *(figure("mean_right", _("When right"), decimal), figure("mean_wrong", _("When wrong"), decimal)),
        figure("most", pgettext("count", "Most")),
    ]
    return Table("turns_used", _("Turns used"), fields, rows, [_("A vote is one turn, however many samples it takes.")])


def endings_table(results: Sequence[Result]) -> Table:
    rows = [
        head
        | {ending: sum(row.runs for row in each.endings if row.ending == ending) for ending in ENDINGS}
        | {"broke_format": int(each.total("broken"))}
        for each, head in _heads(results)
    ]
    fields = [
        *arm_fields(rows),
        figure("runs", pgettext("count", "Runs")),
        *(figure(key, _(title)) for key, title in ENDINGS.items()),
    ]
    fields.append(figure("broke_format", _("Any broken turn")))
    notes = [
        _(
            "A format error is a run that ended with no answer after a reply that could not be read or an "
            "invalid action. The last column also counts the runs that recovered from one."
        )
    ]
    return Table("endings", _("Format errors apart from wrong answers"), fields, rows, notes)
