"""Each mode's change between two set-ups, for the Compare page and the report alike."""

from collections.abc import Sequence

from react_core.analysis.mode_changes import ModeChange
from react_core.analysis.paired import LEVEL
from react_core.common.language import N_, _, ngettext, pgettext
from react_core.files.tables import Field, Row, Table, figure, percent
from react_core.records.setups import Arm
from react_core.services.labels.failure_modes import LabelCounts
from react_core.services.labels.mode_changes import SetupChanges
from react_core.services.reports.arms import setup_cells
from react_core.services.reports.comparing import p_value, points, points_range, side_names, significance
from react_core.services.reports.mode_tables import sample_note, titled

_METHOD = N_(
    "Shares are of all a set-up's runs on the common questions. The difference is the first less "
    "the second, in percentage points. Holm's p corrects for the number of modes; the intervals "
    "are not corrected. Not significant does not mean equal."
)


def names_of(changes: SetupChanges) -> tuple[str, str]:
    names = side_names(changes.sides)
    return names[changes.sides[0]], names[changes.sides[1]]


def conclusion(changes: SetupChanges) -> str:
    first, second = names_of(changes)

    def clause(each: ModeChange) -> str:
        return _(
            "{mode}: {first_share:.0%} of runs in {first} and {second_share:.0%} in {second}, "
            "or {difference} points ({interval}).",
            mode=each.mode.shown_title,
            first=first,
            second=second,
            first_share=each.shares[0],
            second_share=each.shares[1],
            difference=points(each.difference),
            interval=points_range(each.interval),
        )

    tested = changes.tested
    clear = sorted((each for each, p in tested if p < LEVEL), key=lambda each: -abs(each.difference))
    where = ngettext("on {n:,} common question", "on {n:,} common questions", len(changes.questions))
    if len(tested) > 1:
        where = _("{where}, after correcting for {count:,} modes", where=where, count=len(tested))
    if not clear:
        return _(
            "No mode differs significantly between {first} and {second} {where}. That does not make them equal.",
            first=first,
            second=second,
            where=where,
        )
    opening = ngettext(
        "{n:,} mode differs significantly {where}.",
        "{n:,} modes differ significantly {where}.",
        len(clear),
        where=where,
    )
    return " ".join([opening, *map(clause, clear[:3])])


def caution(changes: SetupChanges) -> str:
    """Empty where the estimates rest on a random sample, or on every run."""
    if changes.drawn or not any(each.estimated for each, _unused in changes.tested):
        return ""
    return _(
        "The labelled runs are no random sample of these set-ups, so the shares hold only if the "
        "unlabelled runs are like them. Label the rest, or a study of the whole batches."
    )


def _counted(runs: int, outcome: str) -> str:
    if outcome == "wrong":
        return ngettext("{n:,} wrong run", "{n:,} wrong runs", runs)
    return ngettext("{n:,} unscored run", "{n:,} unscored runs", runs)


def coverage(changes: SetupChanges, names: Sequence[str]) -> str:
    """How much is labelled, and which modes that leaves with no estimate."""
    parts = []
    for name, tally in zip(names, changes.tallies, strict=True):
        for outcome in ("wrong", "unscored"):
            if runs := sum(count for run, count in tally.items() if run.outcome == outcome):
                labelled = sum(count for run, count in tally.items() if run.outcome == outcome and run.label)
                parts.append(
                    _("{labelled:,} of {runs} of {name}", labelled=labelled, runs=_counted(runs, outcome), name=name)
                )
    said = [_("Labelled: {counts}.", counts=pgettext("clauses", ", ").join(parts))] if parts else []
    if any(each.estimated for each, _unused in changes.tested):
        said.append(_("Each labelled run stands for the unlabelled ones of its set-up and outcome."))
    if lacking := [changes.modes[name].shown_title for name, found in changes.by_mode.items() if not found]:
        said.append(
            _("No estimate until both sides have labelled runs of that outcome: {modes}.", modes=_(", ").join(lacking))
        )
    return " ".join(said)


def _record(changes: SetupChanges, each: ModeChange, p_holm: float) -> Row:
    first, second = setup_cells(changes.sides).values()
    return {
        "first": first,
        "second": second,
        "label": each.mode.id,
        "title": each.mode.title,
        "questions": len(changes.questions),
        "first_count": each.counts[0],
        "second_count": each.counts[1],
        "first_share": each.shares[0],
        "second_share": each.shares[1],
        "difference": each.difference,
        "interval": each.interval,
        "p": each.p,
        "p_holm": p_holm,
        "significant": p_holm < LEVEL,
        "estimated": each.estimated,
    }


def change_table(counted: LabelCounts, pairs: Sequence[SetupChanges]) -> Table:
    pairs = [changes for changes in pairs if changes.tested]
    names: dict[Arm, str] = side_names(list(dict.fromkeys(side for changes in pairs for side in changes.sides)))
    records, rows, notes = [], [], [_(_METHOD)]
    for changes in pairs:
        first, second = (names[side] for side in changes.sides)
        records += (own := [_record(changes, *each) for each in changes.tested])
        rows += [
            {**record, "first": first, "second": second, "title": each.mode.shown_title}
            for record, (each, _p) in zip(own, changes.tested, strict=True)
        ]
        notes += [coverage(changes, (first, second)), caution(changes)]
    titles = list(names.values()) if len(pairs) == 1 else [_("First's share"), _("Second's share")]
    fields = [
        *(
            []
            if len(pairs) == 1
            else [Field("first", pgettext("column", "First")), Field("second", pgettext("column", "Second"))]
        ),
        *(
            Field("title", _("Mode")),
            figure("first_share", titles[0], percent),
            figure("second_share", titles[1], percent),
        ),
        *(figure("difference", _("Difference"), points), figure("interval", _("95% interval"), points_range)),
        *(figure("p", "p", p_value), figure("p_holm", _("Holm's p"), p_value)),
        Field("significant", pgettext("column", "Change"), significance),
    ]
    notes += [sample_note(counted)] if counted.scope.strata else []
    title = titled(counted, _("Each mode's change"))
    return Table("label_changes", title, fields, rows, list(dict.fromkeys(filter(None, notes))), records)
