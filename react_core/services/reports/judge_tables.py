"""The judges against people, and the corrected shares, for the pages and the report alike."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from react_core.analysis.corrected import Estimated
from react_core.analysis.failure_modes import ABSTAINED, GROUPINGS
from react_core.analysis.judge_scores import Rate, score_judge
from react_core.common.language import _, ngettext, pgettext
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

_PEOPLE = "people's label"  # not translated: a key, which is no label's id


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
        *(Field("source", _("Suggested by"), source_title), figure("compared", _("Labels compared"))),
        *(figure("agreed", pgettext("count", "Agreed")), figure("raw", _("Share"), percent)),
        *(figure("interval", _("95% interval"), percent_range), figure("abstained", pgettext("count", "Abstained"))),
        *(figure("kappa", _("Kappa"), decimal), figure("kappa_interval", _("95% interval"), decimal_range)),
        figure("kappa_within_wrong", _("Within wrong runs"), decimal),
    ]
    notes = [
        _(
            "Against labels made before any hint, apart from Unsure. A run counts once for each person "
            "who labelled it. Intervals take the questions as the sample. The outcome gives half a label "
            "away, so quote kappa within the wrong runs."
        )
    ]
    if any(each.examples for each in compared):
        fields.append(figure("examples", pgettext("count", "Examples")))
        notes.append(_("A judge's examples, and their repeats, are kept out of its score."))
    return Table("suggestion_agreement", _("How well suggestions agree with people"), fields, rows, notes)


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
        {_PEOPLE: first.shown_title} | {second.id: cells[first.id, second.id] for second in modes}
        for first in modes
        if first != ABSTAINED
    ]
    records = [
        {"source": compared.source, "people": first, "judge": None if second == ABSTAINED.id else second, "count": n}
        for (first, second), n in sorted(cells.items())
    ]
    fields = [Field(_PEOPLE, pgettext("column", "People")), *(figure(mode.id, mode.shown_title) for mode in modes)]
    return Table("confusion", _("People against {judge}", judge=compared.title), fields, rows, (), records)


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
            rows.append({"label": mode.shown_title, "precision": _rate(precision), "recall": _rate(recall)})
            records.append(
                {"source": compared.source, "label": mode.id, "agreed": recall.count}
                | {"by_judge": precision.of, "precision": precision.share, "precision_interval": precision.interval}
                | {"by_people": recall.of, "recall": recall.share, "recall_interval": recall.interval}
            )
    fields = [Field("label", _("Label")), figure("precision", _("Precision"), str), figure("recall", _("Recall"), str)]
    notes = [
        _(
            "Precision: how often people gave the label where it was suggested. Recall: how often it was "
            "suggested where people gave it; an abstention is a miss. With 95% intervals, among the "
            "labelled runs as they were drawn."
        )
    ]
    title = _("Precision and recall of {judge}", judge=compared.title)
    return Table("precision_recall", title, fields, rows, notes, records)


def cautions(correction: Correction) -> list[str]:
    """What could make the estimates wrong."""
    found = []
    if correction.not_random:
        found.append(
            _(
                "The labelled runs were not drawn at random, as far as the lab knows: {names}. The estimates "
                "hold only if they are like the other runs.",
                names="; ".join(correction.not_random),
            )
        )
    if correction.assisted:
        found.append(
            _(
                "Labels given after seeing a suggestion, a diagnosis or others' labels: {assisted:,}. They "
                "are counted, and any error that they took over from the judge goes uncorrected.",
                assisted=correction.assisted,
            )
        )
    return found


def progress_note(correction: Correction) -> str:
    judge = correction.title
    if correction.read == correction.runs:
        return _("All {runs:,} runs have been read by {judge}.", runs=correction.runs, judge=judge)
    return _(
        "So far {read:,} of the {runs:,} runs have been read by {judge}. The intervals allow for "
        "that, if those were chosen at random, as the lab's own judges choose them.",
        read=correction.read,
        runs=correction.runs,
        judge=judge,
    )


def _corrected_title(correction: Correction) -> str:
    return _("{share}, corrected with {judge}", share=share_of(correction.counted), judge=correction.title)


def corrected_table(correction: Correction, key: str = "corrected") -> Table:
    counted, by = correction.counted, correction.by
    titles, rows, records = group_titles(counted, by), list[Row](), list[Row]()
    for each in sorted(correction.shares, key=lambda each: each.group):
        corrected, people, more = each.found.corrected, each.found.people, each.found.more_labels
        beyond = "*" if counted.scope.study and more and more > each.waiting else ""
        cells: dict[str, Any] = {"judge": each.judge, "labelled": each.labelled, "population": each.population}
        rows.append(
            {"group": titles(each.group), "label": each.mode.shown_title, "corrected": corrected, "people": people}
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
        *(
            Field("group", _(GROUPINGS[by]).capitalize()),
            Field("label", _("Label")),
            figure("corrected", pgettext("count", "Corrected"), shown),
        ),
        *(figure("people", _("People alone"), shown), figure("judge", _("Judge alone"), percent)),
        *(
            figure("labelled", pgettext("count", "Labelled")),
            figure("population", _("All runs")),
            figure("more", _("Labels to halve"), str),
        ),
    ]
    notes = [
        *cautions(correction),
        progress_note(correction),
        _(
            "Corrected: the judge's count, less its errors on the labelled runs (prediction-powered "
            "inference), with a 95% interval. Where the judge does not help, it is people's alone. Labels "
            "to halve: about how many more, of that row's runs, would halve the interval."
        ),
    ]
    if any(str(row["more"]).endswith("*") for row in rows):
        notes.append(_("* The study has too few runs left for that, so it takes a larger one."))
    if any(each.found.corrected.share is None for each in correction.shares):
        notes.append(
            _("A label that could occur in a stratum with no labels gets only limits. Label some of its runs.")
        )
    if correction.examples:
        notes.append(
            ngettext(
                "The judge's {n:,} example count only for themselves.",
                "The judge's {n:,} examples count only for themselves.",
                correction.examples,
            )
        )
    return Table(key, _corrected_title(correction), fields, rows, notes, records)


def corrected_chart(correction: Correction) -> Chart:
    """One bar for each share, in the same order."""
    titles = group_titles(correction.counted, correction.by)
    bars = [
        Bar(
            *(titles(each.group), "", each.mode.shown_title, each.mode.colour, share, interval),
            *(_("no estimate") if share is None else percent(share), each.judge),
        )
        for each in correction.shares
        for share, interval in [each.found.corrected]
    ]
    title = _corrected_title(correction)
    return Chart(title, _("Corrected share of all runs"), bars, _("the judge alone"))
