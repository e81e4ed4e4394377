"""The report: one section for each function in SECTIONS. WRITERS write it out."""

from collections.abc import Callable
from dataclasses import replace

from react_core.analysis.failure_modes import GROUPINGS, shares
from react_core.common.language import N_, _, pgettext
from react_core.files import tables
from react_core.files.tables import Report, Section, Table
from react_core.records.filters import METADATA, RunFilter
from react_core.services.lab import Lab
from react_core.services.labels.agreement import ballots
from react_core.services.labels.failure_modes import LabelCounts, Scope, count_labels, count_suggested
from react_core.services.labels.judge_checks import comparisons, correct, correcting_sources
from react_core.services.labels.judges import sources_for
from react_core.services.labels.label_sets import waiting_reviews
from react_core.services.labels.mode_changes import changes_between
from react_core.services.labels.model_labels import model_labelled
from react_core.services.reports import effort_tables, judge_tables, mode_tables, score_tables
from react_core.services.reports.agreement_tables import alpha_table, pair_table
from react_core.services.reports.change_tables import change_table
from react_core.services.reports.comparing import MOST_SIDES, sides_of
from react_core.services.reports.ordering_tables import orderings_table
from react_core.services.reports.paired_tables import paired_section
from react_core.services.reports.requirement_tables import requirements_table
from react_core.services.reports.results import gather, split_by
from react_core.services.reports.sample_tables import samples_table
from react_core.services.reports.tuning_tables import tuned_pairs, tuning_cost_table, tuning_table
from react_core.services.runs.metadata import check_grouping
from react_core.store.listing import count_runs, metadata_keys


def scored_runs(scope: Scope) -> RunFilter:
    """A study's sample is half right by design, so its scores are those of the batches that it was drawn from."""
    return RunFilter(batch=scope.study.batches) if scope.study else scope.runs


def _scores(lab: Lab, scope: Scope) -> Section:
    only = scored_runs(scope)
    results = gather(lab, only)
    notes = [_("These are the scores of the study's whole batches, not of its sample.")] if scope.study else []
    found = [
        *(score_tables.score_table(results, notes), score_tables.differences_table(results)),
        *(score_tables.kind_table(results), samples_table(lab, only), effort_tables.cost_table(lab, results)),
        *(effort_tables.turns_table(results), effort_tables.endings_table(results)),
        *(score_tables.repeat_table(results), orderings_table(results), requirements_table(lab, only, results)),
        *(tuning_table(pairs := tuned_pairs(lab, results)), tuning_cost_table(pairs)),
    ]
    empty = _(
        "There are no runs yet. Make some with react-lab run, or report on the shipped ones with --name recorded-3b."
    )
    return Section(_("Scores"), found, [score_tables.score_chart(results)], empty)


def _paired(lab: Lab, scope: Scope) -> Section:
    return paired_section(lab, scored_runs(scope))


def _changes(lab: Lab, counted: LabelCounts) -> Table:
    sides = list(sides_of(lab, scored_runs(counted.scope)))[:MOST_SIDES] if counted.labelled else []
    return change_table(counted, changes_between(lab, counted, sides) if len(sides) > 1 else [])


def _labels(lab: Lab, scope: Scope) -> Section:
    counted = count_labels(lab, scope)
    beside = mode_tables.paper_table(counted)
    if not any(record["of"] for record in beside.records or ()):
        beside = replace(beside, rows=(), records=())
    found = [
        *(mode_tables.share_table(counted), beside, mode_tables.estimate_table(counted), _changes(lab, counted)),
        *(mode_tables.strata_table(counted), mode_tables.turn_table(counted), mode_tables.settling_table(counted)),
        mode_tables.review_table(waiting_reviews(lab, scope.study, scope.batches)),
    ]
    charts = [mode_tables.default_chart(counted), mode_tables.estimate_chart(counted)]
    return Section(_("Labels"), found, charts, _("No run has a label yet."))


def _agreement(lab: Lab, scope: Scope) -> Section:
    cast = ballots(lab, scope)
    return Section(_("Agreement"), [alpha_table(cast), pair_table(cast)], empty=_("Undefined: no run has a label yet."))


def _suggestions(lab: Lab, scope: Scope) -> Section:
    counts = [count_suggested(lab, scope, source) for source in sources_for(lab, scope.runs, scope.study) or ["rules"]]
    found = list(map(mode_tables.share_table, counts))
    charts = [mode_tables.default_chart(each) for each in counts]
    return Section(_("Suggestions"), found, charts, _("Nothing has been suggested yet. Run react-lab suggest."))


def _judges(lab: Lab, scope: Scope) -> Section:
    compared = comparisons(lab, scope)
    found = [judge_tables.agreement_table(compared)]
    for each in compared:
        found += [judge_tables.confusion_table(scope, each), judge_tables.precision_table(scope, each)]
    sources, counted = correcting_sources(lab, scope), count_labels(lab, scope)
    corrections = [correct(lab, counted, source) for source in sources]
    # A program finds one row for each label and group under the first key.
    keys = ["corrected", *["corrected_by_others"] * len(corrections)]
    found += map(judge_tables.corrected_table, corrections, keys)
    found += [Table(key, "", (), ()) for key in ("confusion", "precision_recall", "corrected", "corrected_by_others")]
    charts = [judge_tables.corrected_chart(each) for each in corrections[:1]]
    return Section(_("Judges"), found, charts, _("Checking a judge takes its suggestions and people's labels."))


def _by_metadata(lab: Lab, scope: Scope) -> Section:
    if not (key := scope.split_by):
        return Section("", [])
    only, by = scored_runs(scope), METADATA + key
    check_grouping(lab, only, key)
    split = split_by(lab, only, gather(lab, only), key)
    sources = sources_for(lab, scope.runs, scope.study)
    counts = [count_labels(lab, scope), *(count_suggested(lab, scope, source) for source in sources)]
    found = [score_tables.metadata_table(split, key), *(mode_tables.share_table(each, by) for each in counts)]
    charts = [mode_tables.share_chart(each, shares(each.tally, each.modes, by), by) for each in counts]
    return Section(
        pgettext("metadata", "By {key}", key=key),
        found,
        [score_tables.metadata_chart(split, key), *charts],
        _("No run is scored yet."),
    )


def _of_set(name: str, table: Table) -> Table:
    """Under a key of its own, so that no program takes its rows for people's."""
    records = [{"set": name, **row} for row in (table.rows if table.records is None else table.records)]
    return replace(table, key=f"model_{table.key}", records=records)


def _model_labelled(lab: Lab, scope: Scope) -> Section:
    """The sets that lie wholly within the scope, since a part of one is no fair sample."""
    makers = (mode_tables.share_table, mode_tables.paper_table, mode_tables.estimate_table, mode_tables.turn_table)
    found, charts = [], []
    for name, each in model_labelled(lab).items():
        ids = list(each.runs)
        within = count_runs(lab.db, replace(scope.runs, id=ids)) == len(ids)
        if name == scope.model_labelled.name if scope.model_labelled else within:
            counted = count_labels(lab, Scope(model_labelled=each))
            found += [_of_set(name, make(counted)) for make in makers] + [_of_set(name, _changes(lab, counted))]
            charts.append(mode_tables.default_chart(counted))
    return Section(_("Model-labelled"), found, charts)


SECTIONS: list[Callable[[Lab, Scope], Section]] = [
    _scores,
    _by_metadata,
    _paired,
    _labels,
    _agreement,
    _model_labelled,
    _suggestions,
    _judges,
]


def build_report(lab: Lab, scope: Scope) -> Report:
    lab.require_owner(N_("make a report"))
    if scope.split_by in GROUPINGS and scope.split_by not in metadata_keys(lab.db, scored_runs(scope)):
        scope = replace(scope, by=scope.split_by, split_by="")
    sections = (section(lab, scope) for section in ([_model_labelled] if scope.model_labelled else SECTIONS))
    return Report(
        _("ReAct Lab report"),
        _("{sentence}.", sentence=scope.title),
        [each for each in sections if each.tables or each.empty],
    )


WRITERS = {"markdown": tables.markdown, "latex": tables.latex, "html": tables.html, "json": tables.json_text}
