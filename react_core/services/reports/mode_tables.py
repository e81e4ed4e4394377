"""The failure modes as tables and charts, for the page and the report alike."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from react_core.analysis.failure_modes import GROUPINGS, Estimate, Share, beside_paper, estimates, fault_turns, shares
from react_core.analysis.paper import paper
from react_core.common.language import N_, NP_, _, ngettext, pgettext
from react_core.files.tables import MISSING, Bar, Chart, Field, Row, Table, figure, percent, percent_range
from react_core.models.registry import model_title
from react_core.records.filters import METADATA, metadata_title
from react_core.records.studies import study_title
from react_core.services.labels.failure_modes import LabelCounts
from react_core.services.labels.judges import source_title
from react_core.services.labels.studies import filter_in_words, without_hints
from react_core.services.reports.comparing import side_names
from react_core.styles.catalog import style_title
from react_core.styles.variants import variant_title

_OUTCOMES = {"right": NP_("outcome", "right"), "wrong": NP_("outcome", "wrong"), "unscored": NP_("outcome", "unscored")}
_STATES = {
    "adjudicated": N_("Settled by adjudication"),
    "unanimous": N_("Settled by everyone who labelled them"),
    "majority": N_("Settled by the most votes"),
    "single": N_("Settled by one person alone"),
    "tied": N_("Tied"),
    "skipped": N_("Skipped"),
    "unlabelled": N_("Unlabelled"),
}


def _outcome_title(outcome: str) -> str:
    return pgettext("outcome", _OUTCOMES.get(outcome, outcome))


def _shares_note(counted: LabelCounts) -> str:
    if counted.source:
        among = _("Shares are of the examined runs of each outcome, with 95% intervals.")
    else:
        among = _("Shares are of the labelled runs of each outcome, with 95% intervals.")
    return " ".join([among, _("Each question weighs the same, however many of the runs are its repeats or forks.")])


def group_titles(counted: LabelCounts, by: str) -> Callable[[str], str]:
    if by.startswith(METADATA):
        return lambda group: metadata_title(by.removeprefix(METADATA), group)
    if by == "setup":
        names = side_names(list(counted.setups.values()))
        return lambda group: names[counted.setups[group]] if group in counted.setups else style_title(group)
    blank = {"batch": _("In no batch"), "prompt": _("Default prompt")}.get(by, "")
    title = {"style": style_title, "prompt": variant_title, "model": model_title}.get(by, str)
    return lambda group: title(group) or blank


def group_cells(counted: LabelCounts, group: str, by: str) -> dict[str, Any]:
    """What names a group in JSON."""
    if by.startswith(METADATA):
        return {"key": by.removeprefix(METADATA), "value": group or None}
    if by != "setup":
        return {by: group or None}
    setup = counted.setups.get(group)
    return (
        {name: getattr(setup, name) for name in ("style", "batch", "model", "variant")} if setup else {"style": group}
    )


def _pooling(counted: LabelCounts, by: str) -> list[str]:
    setups = {(kind.group(by), kind.setup) for kind in counted.tally if kind.label}
    title, counts = group_titles(counted, by), Counter(group for group, _unused in setups)
    pooled = _(", ").join(f"{title(group)} ({count:,})" for group, count in sorted(counts.items()) if count > 1)
    return [_("These pool several set-ups: {pooled}.", pooled=pooled)] if pooled and not by.startswith(METADATA) else []


def titled(counted: LabelCounts, title: str) -> str:
    if counted.scope.model_labelled:
        return _("{title}, model-labelled", title=title)
    return (
        _("{title}, as suggested by {source}", title=title, source=source_title(counted.source))
        if counted.source
        else title
    )


def share_of(counted: LabelCounts) -> str:
    """Names what a study's estimates are shares of, since its filter may have left runs out."""
    within = ""
    if study := counted.scope.study:
        # A revealed study's charts are the room's too.
        shown = without_hints(study)
        within = filter_in_words(shown) + "…" * (shown.filter != study.filter)
    return _("Share of the filter's runs ({within})", within=within) if within else _("Share of all runs")


def sample_note(counted: LabelCounts) -> str:
    """What the counted runs are a sample of."""
    if counted.source:
        return _("Suggested by {source}. These are not people's labels.", source=source_title(counted.source))
    if labelled := counted.scope.model_labelled:
        gone = sum(len(stratum.labels) for stratum in labelled.file.strata) - counted.labelled
        runs = ngettext("{n:,} run", "{n:,} runs", gone)
        missing = " " + _("Not in this lab, and so left out: {runs}.", runs=runs) if gone else ""
        return (
            _(
                "Model-labelled: {about}. A model read each one, and no person has checked.",
                about=_(labelled.file.about),
            )
            + missing
        )
    if counted.scope.study:
        return _(
            "From the study's own labels, on {labelled:,} of its {sampled:,} runs.",
            labelled=counted.labelled,
            sampled=counted.scope.study.sampled,
        )
    stray = sum(count for kind, count in counted.tally.items() if kind.label and not kind.in_batch)
    mixed = (
        " "
        + _(
            "Interactive runs and forks are counted too: {stray:,} of the {labelled:,}.",
            stray=stray,
            labelled=counted.labelled,
        )
        if stray
        else ""
    )
    return _("A convenience sample: whichever runs were labelled, so no estimate for all runs follows.") + mixed


def _count(share: Share) -> str:
    count = f"{share.count:,}/{share.of:,}" if share.of else MISSING
    if share.questions < share.of:
        return ngettext("{count} in {n:,} question", "{count} in {n:,} questions", share.questions, count=count)
    return count


def _cell(share: Share) -> str:
    if share.share is None or share.interval is None:
        return MISSING
    return f"{_count(share)}, {share.share:.0%} ({100 * share.interval[0]:.0f}–{100 * share.interval[1]:.0f})"


def _shares_title(by: str) -> str:
    grouping = _(GROUPINGS[by]) if by in GROUPINGS else by.removeprefix(METADATA)
    return _("Failure modes by {grouping}", grouping=grouping)


def _record(counted: LabelCounts, share: Share, by: str) -> dict[str, Any]:
    where = group_cells(counted, share.group, by) | {"outcome": share.outcome, "label": share.mode.id}
    counts = {"count": share.count, "of": share.of, "questions": share.questions}
    return where | counts | {"share": share.share, "interval": share.interval}


def _across(found: Sequence[Share], titles: Callable[[str], str], *, quoted: bool) -> tuple[list[Field], list[Row]]:
    """A row for each label and a column for each group, as in the paper."""
    fields = {
        "outcome": Field("outcome", _("Runs"), lambda outcome: _outcome_title(outcome).capitalize()),
        "label": Field("label", _("Label")),
    }
    rows: dict[tuple[str, str], dict[str, Any]] = {}
    for share in found:
        row = rows.setdefault(
            (share.outcome, share.mode.id), {"outcome": share.outcome, "label": share.mode.shown_title}
        )
        ours, theirs, title = f"ours:{share.group}", f"paper:{share.group}", titles(share.group)
        fields[ours], row[ours] = figure(ours, title, str), _cell(share)
        if quoted:
            fields[theirs], row[theirs] = (
                figure(theirs, _("{title} in the paper", title=title), "{:.0%}".format),
                share.paper,
            )
    return list(fields.values()), list(rows.values())


def share_table(counted: LabelCounts, by: str = "") -> Table:
    by = by or counted.by
    found = shares(counted.tally, counted.modes, by)
    notes = [_shares_note(counted), sample_note(counted), *_pooling(counted, by)]
    if counted.scope.study and by not in ("style", "setup"):
        notes.append(_("The study was drawn by style, so a group's shares mix its styles as the sample does."))
    key, title = "suggestions" if counted.source else "labels", titled(counted, _shares_title(by))
    key += "_by_metadata" * by.startswith(METADATA)
    source = {"source": counted.source} if counted.source else {}
    records = [_record(counted, share, by) | source for share in found if share.of]
    return Table(key, title, *_across(found, group_titles(counted, by), quoted=False), notes, records)


def paper_table(counted: LabelCounts) -> Table:
    by = counted.sampled_by
    found = beside_paper(counted.tally, counted.modes, by)
    notes = [
        _(
            "The paper labelled HotpotQA runs of {model}, so only runs of its HotpotQA questions count "
            "here. Loops count as reasoning errors, as they do there.",
            model=paper().model,
        ),
        _shares_note(counted),
        sample_note(counted),
    ]
    records = [_record(counted, share, by) | {"paper": share.paper} for share in found]
    title = titled(counted, _("Beside the paper's Table 2"))
    return Table("beside_paper", title, *_across(found, group_titles(counted, by), quoted=True), notes, records)


def share_chart(counted: LabelCounts, found: Sequence[Share], by: str) -> Chart:
    """One bar for each share, in the same order."""
    titles = group_titles(counted, by)
    bars = [
        Bar(
            *(
                titles(each.group),
                pgettext("outcome", "{outcome} runs", outcome=_outcome_title(each.outcome).capitalize()),
                each.mode.shown_title,
                each.mode.colour,
            ),
            *(each.share, each.interval, f"{each.count:,}/{each.of:,}" if each.of else MISSING, each.paper),
        )
        for each in found
    ]
    quoted = any(each.paper is not None for each in found)
    title = titled(counted, _("Beside the paper's Table 2") if quoted else _shares_title(by))
    axis = (
        _("Share of the examined runs of each outcome")
        if counted.source
        else _("Share of the labelled runs of each outcome")
    )
    return Chart(
        title, axis, bars, _("the paper's {model}", model=paper().model) if quoted else "", bool(counted.source)
    )


def default_chart(counted: LabelCounts) -> Chart:
    return share_chart(counted, shares(counted.tally, counted.modes, counted.by), counted.by)


def study_estimates(counted: LabelCounts) -> list[Estimate]:
    return estimates(counted.tally, counted.modes, counted.populations, counted.sampled_by)


def estimate_table(counted: LabelCounts) -> Table:
    """Empty for runs that are no sample."""
    found, by = study_estimates(counted), counted.sampled_by
    titles = group_titles(counted, by)
    rows = [
        group_cells(counted, each.group, by)
        | {"name": titles(each.group), "label": each.mode.id, "title": each.mode.shown_title, "count": each.count}
        | {"labelled": each.labelled, "population": each.population, "share": each.share, "interval": each.interval}
        for each in sorted(found, key=lambda each: each.group)
    ]
    fields = [
        *(
            Field("name", _(GROUPINGS[by]).capitalize()),
            Field("title", _("Label")),
            figure("count", pgettext("count", "Count")),
        ),
        *(figure("labelled", pgettext("count", "Labelled")), figure("population", _("All runs"))),
        *(figure("share", _("Share of all runs"), percent), figure("interval", _("95% interval"), percent_range)),
    ]
    notes = [_("Each stratum is weighted by its size. Where every run is labelled, the share is exact.")]
    if any(each.share is None for each in found):
        notes.append(
            _("A group with a stratum that has no labels gets no estimate, only limits. Label some of its runs.")
        )
    if any(kind.label is None for kind in counted.tally):
        notes.append(_("Skipped, tied and unlabelled runs are taken to be like the labelled runs of their stratum."))
    if counted.scope.model_labelled:
        notes.append(sample_note(counted))
    return Table("estimates", titled(counted, _("{share}, reweighted", share=share_of(counted))), fields, rows, notes)


def estimate_chart(counted: LabelCounts) -> Chart:
    titles = group_titles(counted, counted.sampled_by)
    bars = [
        Bar(
            *(titles(each.group), "", each.mode.shown_title, each.mode.colour, each.share, each.interval),
            _("no estimate") if each.share is None else percent(each.share),
        )
        for each in study_estimates(counted)
    ]
    return Chart(
        titled(counted, _("{share}, reweighted", share=share_of(counted))), _("Estimated share of all runs"), bars
    )


def strata_table(counted: LabelCounts) -> Table:
    study = counted.scope.study
    states = Counter[tuple[int | None, str]]()
    for kind, count in counted.tally.items():
        states[kind.stratum, "labelled" if kind.label else kind.how or "unlabelled"] += count
    rows = []
    for place, stratum in enumerate(study.strata if study else ()):
        counts = {state: states[place, state] for state in ("labelled", "tied", "skipped", "unlabelled")}
        notes = (
            [_("Short of the {size:,} asked for.", size=study.size)]
            if study and stratum.sampled < (study.size or 0)
            else []
        )
        rows.append(stratum.model_dump() | counts | {"note": " ".join(notes)})
    fields = [
        *(
            Field("style", _("Style"), style_title),
            Field("outcome", _("Outcome"), _outcome_title),
            figure("population", _("All runs")),
        ),
        *(figure("sampled", pgettext("count", "Sampled")), figure("labelled", pgettext("count", "Labelled"))),
        *(figure(key, _(_STATES[key])) for key in ("tied", "skipped", "unlabelled")),
        Field("note", pgettext("column", "Note")),
    ]
    return Table("strata", _("The study's strata"), fields, rows)


def settling_table(counted: LabelCounts) -> Table:
    counts = Counter[str]()
    for kind, count in counted.tally.items():
        counts[kind.how or "unlabelled"] += count
    stated = ("tied", "unlabelled") if counts else ()
    rows = [{"how": how, "runs": counts[how]} for how in _STATES if counts[how] or how in stated]
    fields = [
        Field("how", pgettext("column", "State"), lambda how: _(_STATES[how])),
        figure("runs", pgettext("count", "Runs")),
    ]
    return Table("settled", _("How the labels were settled"), fields, rows)


def review_table(waiting: Mapping[str, Counter[str | None]]) -> Table:
    """`waiting` is by study and annotator, where None stands for rulings."""
    rows = [
        {"study": study, "annotator": name, "runs": runs}
        for study, counts in waiting.items()
        for name, runs in counts.most_common()
    ]
    fields = [
        Field("study", _("Study"), study_title),
        Field("annotator", _("Annotator"), lambda name: name or _("Rulings")),
    ]
    notes = [_("These were labelled before a split or a new definition, and count as they were labelled.")]
    return Table(
        "to_review", _("Runs to look at again"), [*fields, figure("runs", pgettext("count", "Runs"))], rows, notes
    )


def turn_table(counted: LabelCounts, by: str = "") -> Table:
    by = by or counted.by
    turns, modes, titles = fault_turns(counted.tally, by), counted.modes, group_titles(counted, by)
    ordered = sorted(turns, key=lambda key: (key[0], key[2] is None, key[2], key[1]))
    records = [
        group_cells(counted, key[0], by) | {"step": key[2], "label": key[1], "count": turns[key]} for key in ordered
    ]
    steps = sorted({step for _unused, _unused, step in turns}, key=lambda step: (step is None, step))
    rows = [
        {"group": titles(group), "label": modes[label].shown_title}
        | {str(step): turns[group, label, step] for step in steps}
        for group, label in sorted({key[:2] for key in turns})
    ]
    fields = [
        Field("group", _(GROUPINGS[by]).capitalize() if by in GROUPINGS else pgettext("column", "Group")),
        Field("label", _("Label")),
    ]
    fields += [figure(str(step), _("No turn named") if step is None else _("Turn {n}", n=step)) for step in steps]
    title = titled(counted, _("The turn at which wrong runs went wrong"))
    return Table("turns", title, fields, rows, [sample_note(counted), *_pooling(counted, by)], records)
