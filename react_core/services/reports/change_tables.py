"""Each mode's change between two set-ups, for the Compare page and the report alike."""

from collections.abc import Sequence

from react_core.analysis.mode_changes import ModeChange
from react_core.analysis.paired import LEVEL
from react_core.common.counts import count_of
from react_core.files.tables import Field, Row, Table, figure, percent
from react_core.records.setups import Arm
from react_core.services.labels.failure_modes import LabelCounts
from react_core.services.labels.mode_changes import SetupChanges
from react_core.services.reports.arms import setup_cells
from react_core.services.reports.comparing import p_value, points, points_range, side_names
from react_core.services.reports.mode_tables import sample_note, titled

_METHOD = (
    "Shares are of all a set-up's runs on the common questions. The difference is the first less the second, in "
    "percentage points. Holm's p corrects for the number of modes; the intervals are not corrected. Not significant "
    "does not mean equal."
)


def names_of(changes: SetupChanges) -> tuple[str, str]:
    names = side_names(changes.sides)
    return names[changes.sides[0]], names[changes.sides[1]]


def conclusion(changes: SetupChanges) -> str:
    first, second = names_of(changes)

    def clause(each: ModeChange) -> str:
        shares = f"{each.shares[0]:.0%} of runs in {first} and {each.shares[1]:.0%} in {second}"
        return f"{each.mode.title}: {shares}, or {points(each.difference)} points ({points_range(each.interval)})."

    tested = changes.tested
    clear = sorted((each for each, p in tested if p < LEVEL), key=lambda each: -abs(each.difference))
    where = f"on {count_of(len(changes.questions), 'common question')}"
    where += f", after correcting for {len(tested):,} modes" * (len(tested) > 1)
    if not clear:
        return f"No mode differs significantly between {first} and {second} {where}. That does not make them equal."
    verb = "differs" if len(clear) == 1 else "differ"
    return " ".join([f"{count_of(len(clear), 'mode')} {verb} significantly {where}.", *map(clause, clear[:3])])


def caution(changes: SetupChanges) -> str:
    """Empty where the estimates rest on a random sample, or on every run."""
    if changes.drawn or not any(each.estimated for each, _ in changes.tested):
        return ""
    return (
        "The labelled runs are no random sample of these set-ups, so the shares hold only if the unlabelled runs are "
        "like them. Label the rest, or a study of the whole batches."
    )


def coverage(changes: SetupChanges, names: Sequence[str]) -> str:
    """How much is labelled, and which modes that leaves with no estimate."""
    parts = []
    for name, tally in zip(names, changes.tallies, strict=True):
        for outcome in ("wrong", "unscored"):
            if runs := sum(count for run, count in tally.items() if run.outcome == outcome):
                labelled = sum(count for run, count in tally.items() if run.outcome == outcome and run.label)
                parts.append(f"{labelled:,} of {count_of(runs, f'{outcome} run')} of {name}")
    said = [f"Labelled: {', '.join(parts)}."] if parts else []
    if any(each.estimated for each, _ in changes.tested):
        said.append("Each labelled run stands for the unlabelled ones of its set-up and outcome.")
    if lacking := [changes.modes[name].title for name, found in changes.by_mode.items() if not found]:
        said.append(f"No estimate until both sides have labelled runs of that outcome: {', '.join(lacking)}.")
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
    records, rows, notes = [], [], [_METHOD]
    for changes in pairs:
        first, second = (names[side] for side in changes.sides)
        records += (own := [_record(changes, *each) for each in changes.tested])
        rows += [{**record, "first": first, "second": second} for record in own]
        notes += [coverage(changes, (first, second)), caution(changes)]
    titles = list(names.values()) if len(pairs) == 1 else ["First's share", "Second's share"]
    fields = [
        *([] if len(pairs) == 1 else [Field("first", "First"), Field("second", "Second")]),
        *(
            Field("title", "Mode"),
            figure("first_share", titles[0], percent),
            figure("second_share", titles[1], percent),
        ),
        *(figure("difference", "Difference", points), figure("interval", "95% interval", points_range)),
        *(figure("p", "p", p_value), figure("p_holm", "Holm's p", p_value)),
        Field("significant", "Change", lambda significant: "significant" if significant else "not significant"),
    ]
    notes += [sample_note(counted)] if counted.scope.strata else []
    title = titled(counted, "Each mode's change")
    return Table("label_changes", title, fields, rows, list(dict.fromkeys(filter(None, notes))), records)
