"""The judges against people, and the corrected shares, for the pages and the report alike."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from react_core.analysis.corrected import Estimated
from react_core.analysis.failure_modes import ABSTAINED, GROUPINGS
from react_core.analysis.judge_scores import Rate, score_judge
from react_core.common.counts import count_of
from react_core.files.tables import (
    MISSING,
    Bar,
    Chart,
    Field,
    Row,
    Table,
    decimal,
    decimal_range,
    figure,
    percent,
    percent_range,
)
from react_core.records.label_set import Mode
from react_core.services.labels.failure_modes import Scope
from react_core.services.labels.judge_checks import Correction, JudgeCheck
from react_core.services.labels.judges import source_title
from react_core.services.reports.mode_tables import group_cells, group_titles, share_of


def agreement_table(compared: Sequence[JudgeCheck]) -> Table:
    rows: list[Row] = []
    for each in compared:
        if each.verdicts:
            score, wrong = score_judge(each.verdicts), score_judge([v for v in each.verdicts if v.outcome == "wrong"])
            rows.append(
                {"source": each.source, "compared": score.agreed.of, "agreed": score.agreed.count}
                | {"raw": score.agreed.share, "interval": score.agreed.interval, "abstained": score.abstained.count}
                | {"kappa": score.kappa.coefficient, "kappa_interval": score.kappa.interval}
                | {"kappa_within_wrong": wrong.kappa.coefficient, "examples": each.examples}
            )
    fields = [
        *(Field("source", "Suggested by", source_title), figure("compared", "Labels compared")),
        *(figure("agreed", "Agreed"), figure("raw", "Share", percent)),
        *(figure("interval", "95% interval", percent_range), figure("abstained", "Abstained")),
        *(figure("kappa", "Kappa", decimal), figure("kappa_interval", "95% interval", decimal_range)),
        figure("kappa_within_wrong", "Within wrong runs", decimal),
    ]
    notes = [
        "Against labels made before any hint, apart from Unsure. A run counts once for each person who labelled it. "
        "Intervals take the questions as the sample. The outcome gives half a label away, so quote kappa within "
        "the wrong runs."
    ]
    if any(each.examples for each in compared):
        fields.append(figure("examples", "Examples"))
        notes.append("A judge's examples, and their repeats, are kept out of its score.")
    return Table("suggestion_agreement", "How well suggestions agree with people", fields, rows, notes)


def confusion_of(compared: JudgeCheck) -> Counter[tuple[str, str]]:
    """People's label, then the judge's."""
    return Counter((each.person, each.judge or ABSTAINED.id) for each in compared.verdicts)


def modes_compared(scope: Scope, compared: JudgeCheck) -> list[Mode]:
    used = {label for cell in confusion_of(compared) for label in cell}
    names = dict.fromkeys([*scope.modes, *sorted(used - {ABSTAINED.id})])
    return [scope.mode(name) for name in names if name in used] + [ABSTAINED] * (ABSTAINED.id in used)


def confusion_table(scope: Scope, compared: JudgeCheck) -> Table:
    cells, modes = confusion_of(compared), modes_compared(scope, compared)
    rows = [
        {"people's label": first.title} | {second.id: cells[first.id, second.id] for second in modes}
        for first in modes
        if first != ABSTAINED
    ]
    records = [
        {"source": compared.source, "people": first, "judge": None if second == ABSTAINED.id else second, "count": n}
        for (first, second), n in sorted(cells.items())
    ]
    fields = [Field("people's label", "People"), *(figure(mode.id, mode.title) for mode in modes)]
    return Table("confusion", f"People against {compared.title}", fields, rows, (), records)


def _with_interval(share: float | None, interval: Sequence[float] | None) -> str:
    if interval is None:
        return MISSING
    return f"{MISSING if share is None else percent(share)} ({100 * interval[0]:.1f}–{100 * interval[1]:.1f})"


def _rate(rate: Rate) -> str:
    if not rate.interval:
        return MISSING
    return f"{rate.count:,}/{rate.of:,}, {rate.share:.0%} ({100 * rate.interval[0]:.0f}–{100 * rate.interval[1]:.0f})"


def precision_table(scope: Scope, compared: JudgeCheck) -> Table:
    score, rows, records = score_judge(compared.verdicts), list[Row](), list[Row]()
    for mode in modes_compared(scope, compared):
        if mode != ABSTAINED:
            precision, recall = score.precision[mode.id], score.recall[mode.id]
            rows.append({"label": mode.title, "precision": _rate(precision), "recall": _rate(recall)})
            records.append(
                {"source": compared.source, "label": mode.id, "agreed": recall.count}
                | {"by_judge": precision.of, "precision": precision.share, "precision_interval": precision.interval}
                | {"by_people": recall.of, "recall": recall.share, "recall_interval": recall.interval}
            )
    fields = [Field("label", "Label"), figure("precision", "Precision", str), figure("recall", "Recall", str)]
    notes = [
        "Precision: how often people gave the label where it was suggested. Recall: how often it was suggested where "
        "people gave it; an abstention is a miss. With 95% intervals, among the labelled runs as they were drawn."
    ]
    title = f"Precision and recall of {compared.title}"
    return Table("precision_recall", title, fields, rows, notes, records)


def cautions(correction: Correction) -> list[str]:
    """What could make the estimates wrong."""
    found = []
    if correction.not_random:
        found.append(
            f"The labelled runs were not drawn at random, as far as the lab knows: {'; '.join(correction.not_random)}. "
            "The estimates hold only if they are like the other runs."
        )
    if correction.assisted:
        found.append(
            f"Labels given after seeing a suggestion, a diagnosis or others' labels: {correction.assisted:,}. They are "
            "counted, and any error that they took over from the judge goes uncorrected."
        )
    return found


def progress_note(correction: Correction) -> str:
    judge = correction.title
    if correction.read == correction.runs:
        return f"All {correction.runs:,} runs have been read by {judge}."
    return (
        f"So far {correction.read:,} of the {correction.runs:,} runs have been read by {judge}. The intervals allow "
        "for that, if those were chosen at random, as the lab's own judges choose them."
    )


def corrected_table(correction: Correction, key: str = "corrected") -> Table:
    counted, by = correction.counted, correction.by
    titles, rows, records = group_titles(counted, by), list[Row](), list[Row]()
    for each in sorted(correction.shares, key=lambda each: each.group):
        corrected, people, more = each.found.corrected, each.found.people, each.found.more_labels
        beyond = "*" if counted.scope.study and more and more > each.waiting else ""
        cells: dict[str, Any] = {"judge": each.judge, "labelled": each.labelled, "population": each.population}
        rows.append(
            {"group": titles(each.group), "label": each.mode.title, "corrected": corrected, "people": people}
            | cells
            | {"more": more and f"{more:,}{beyond}"}
        )
        records.append(
            group_cells(counted, each.group, by)
            | {
                "label": each.mode.id,
                "title": each.mode.title,
                "share": corrected.share,
                "interval": corrected.interval,
            }
            | {"people": people.share, "people_interval": people.interval, **cells, "source": correction.source}
            | {"labels_to_halve": more, "random": not correction.not_random}
        )

    def shown(share: Estimated) -> str:
        return _with_interval(*share)

    fields = [
        *(Field("group", GROUPINGS[by].capitalize()), Field("label", "Label"), figure("corrected", "Corrected", shown)),
        *(figure("people", "People alone", shown), figure("judge", "Judge alone", percent)),
        *(figure("labelled", "Labelled"), figure("population", "All runs"), figure("more", "Labels to halve", str)),
    ]
    notes = [
        *cautions(correction),
        progress_note(correction),
        "Corrected: the judge's count, less its errors on the labelled runs (prediction-powered inference), with a 95% "
        "interval. Where the judge does not help, it is people's alone. Labels to halve: about how many more, of that "
        "row's runs, would halve the interval.",
    ]
    if any(str(row["more"]).endswith("*") for row in rows):
        notes.append("* The study has too few runs left for that, so it takes a larger one.")
    if any(each.found.corrected.share is None for each in correction.shares):
        notes.append("A label that could occur in a stratum with no labels gets only limits. Label some of its runs.")
    if correction.examples:
        notes.append(f"The judge's {count_of(correction.examples, 'example')} count only for themselves.")
    return Table(
        key, f"{share_of(correction.counted)}, corrected with {correction.title}", fields, rows, notes, records
    )


def corrected_chart(correction: Correction) -> Chart:
    """One bar for each share, in the same order."""
    titles = group_titles(correction.counted, correction.by)
    bars = [
        Bar(
            *(titles(each.group), "", each.mode.title, each.mode.colour, share, interval),
            *("no estimate" if share is None else percent(share), each.judge),
        )
        for each in correction.shares
        for share, interval in [each.found.corrected]
    ]
    title = f"{share_of(correction.counted)}, corrected with {correction.title}"
    return Chart(title, "Corrected share of all runs", bars, "the judge alone")
