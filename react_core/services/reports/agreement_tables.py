"""Agreement as tables, for the pages and the report alike."""

from collections.abc import Sequence

from react_core.analysis.agreement import RESAMPLES, alpha, confusions, kappa
from react_core.common.language import N_, _, pgettext
from react_core.files.tables import Field, Table, decimal, decimal_range, figure, percent
from react_core.services.labels.agreement import RunVotes

WITHIN = {"wrong": N_("Wrong runs"), "right": N_("Right runs"), "unscored": N_("Unscored runs"), "all": N_("Pooled")}


def _within() -> Field:
    return Field("within", pgettext("column", "Within"), lambda within: _(WITHIN[within]))


def _parts(ballots: Sequence[RunVotes]) -> dict[str, list[RunVotes]]:
    parts = {within: [each for each in ballots if within in ("all", each.outcome)] for within in WITHIN}
    return {within: part for within, part in parts.items() if part or (ballots and within != "unscored")}


def alpha_table(ballots: Sequence[RunVotes]) -> Table:
    rows = [
        {"within": within, "runs": found.runs, "raw": found.raw, "alpha": found.coefficient}
        | {"interval": found.interval, "note": found.note}
        for within, part in _parts(ballots).items()
        for found in [alpha([each.votes for each in part], [each.question for each in part])]
    ]
    fields = [
        *(_within(), figure("runs", _("Shared runs")), figure("raw", _("Raw agreement"), percent)),
        *(
            figure("alpha", pgettext("coefficient", "Alpha"), decimal),
            figure("interval", _("95% interval"), decimal_range),
            Field("note", pgettext("column", "Note"), _),
        ),
    ]
    notes = [
        _(
            "Quote the figures within the wrong and the right runs: the outcome gives half a label away, "
            "so pooling inflates agreement. Intervals come from {resamples:,} seeded resamples of the "
            "questions.",
            resamples=RESAMPLES,
        ),
        _(
            "Labels are from before adjudication. Left out, as made only after seeing a suggestion, a "
            "diagnosis or others' labels: {count:,}.",
            count=sum(each.left_out for each in ballots),
        ),
    ]
    return Table("agreement", _("Krippendorff's alpha, for all annotators"), fields, rows, notes)


def pair_table(ballots: Sequence[RunVotes]) -> Table:
    parts = {within: confusions(each.votes for each in part) for within, part in _parts(ballots).items()}
    rows = [
        {"first": pair[0], "second": pair[1], "within": within, "runs": found.runs, "raw": found.raw}
        | {"kappa": found.coefficient, "note": found.note}
        for pair in parts.get("all", ())
        for within, pairs in parts.items()
        for found in [kappa(pairs.get(pair, {}))]
    ]
    fields = [
        *(
            Field("first", _("Annotator")),
            Field("second", pgettext("column", "With")),
            _within(),
            figure("runs", _("Shared runs")),
        ),
        *(
            figure("raw", _("Raw agreement"), percent),
            figure("kappa", _("Kappa"), decimal),
            Field("note", pgettext("column", "Note"), _),
        ),
    ]
    return Table("annotator_pairs", _("Cohen's kappa, for each pair"), fields, rows)
