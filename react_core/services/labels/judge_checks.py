"""Measures the rules and the judges against people, and corrects their counts with people's labels."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import NamedTuple

from react_core.analysis import rules
from react_core.analysis.agreement import independent_votes, standing
from react_core.analysis.corrected import ABSTAINED, Checked, Corrected, JudgedStratum, corrected_share
from react_core.analysis.failure_modes import Kind
from react_core.analysis.judge_scores import LabelPair
from react_core.analysis.settling import settle
from react_core.common.language import N_, _, ngettext
from react_core.records.filters import RunFilter
from react_core.records.label_set import Mode
from react_core.services.lab import Lab
from react_core.services.labels.failure_modes import LabelCounts, Scope, kind_maker
from react_core.services.labels.judges import judge_title, reader_of, sources_for
from react_core.store.labels import revisions_in
from react_core.store.studies import members
from react_core.store.suggestions import count_suggestions, examples_of
from react_core.store.tallies import judged_runs


@dataclass(frozen=True)
class JudgeCheck:
    source: str
    title: str
    verdicts: list[LabelPair]
    """One for each person and run."""
    examples: int
    """How many labels the judge was shown."""


def compare_with_people(lab: Lab, scope: Scope, source: str) -> JudgeCheck:
    """On labels made before any hint. Unsure is left out, and so are the judge's examples and their repeats."""
    lab.require_owner(N_("compare people's labels"))
    shown, read = {each.run_id for each in examples_of(lab.db, source)}, reader_of(source, scope.label_set)
    rows = list(judged_runs(lab.db, scope.runs, source, labelled=True))
    taught = {(row.question, row.style) for row in rows if row.id in shown}

    @cache
    def votes_in(history: str) -> list[str]:
        votes = independent_votes(revisions_in(history, scope.runs.study))[0]
        return [label for label in votes.values() if label != "unsure"]

    verdicts = [
        LabelPair(row.question, label, read(row.said), row.id, row.outcome)
        for row in rows
        if row.is_read and (row.question, row.style) not in taught
        for label in votes_in(row.history)
    ]
    return JudgeCheck(source, judge_title(lab, source), verdicts, len(shown))


def comparisons(lab: Lab, scope: Scope) -> list[JudgeCheck]:
    lab.require_owner(N_("compare people's labels"))
    return [compare_with_people(lab, scope, source) for source in sources_for(lab, scope.runs, scope.study)]


def population(scope: Scope) -> RunFilter:
    """The runs that corrected shares are of."""
    if scope.study:
        return scope.study.population
    return replace(scope.ended, touched=False, recorded=None if scope.idle_recordings else False)


def correcting_sources(lab: Lab, scope: Scope) -> list[str]:
    """Judges before the rules, and the one that has read most first. Choosing by the result would flatter it."""
    lab.require_owner(N_("count suggestions"))
    only = population(scope)

    def rank(source: str) -> tuple[bool, int]:
        return source == rules.SOURCE, -sum(count_suggestions(lab.db, only, source).values())

    return sorted(sources_for(lab, only, scope.study), key=rank)


class ModeShare(NamedTuple):
    group: str
    mode: Mode
    found: Corrected
    judge: float | None
    """None where it has not read enough, or has no name for the mode."""
    labelled: int
    population: int
    waiting: int
    """How many of the group's runs the study still has for people to label."""


@dataclass(frozen=True)
class Correction:
    counted: LabelCounts
    source: str
    title: str
    by: str
    shares: list[ModeShare]
    read: int
    runs: int
    examples: int
    not_random: list[str]
    """Why the labelled runs may be no random sample."""
    assisted: int


class _JudgedRun(NamedTuple):
    id: str
    kind: Kind
    said: str | None
    assisted: bool


def _runs(lab: Lab, scope: Scope, source: str) -> Iterator[_JudgedRun]:
    """A study's runs keep the strata that drew them. Runs that came after the draw are left out."""
    study, place, read = scope.study, kind_maker(lab, scope), reader_of(source, scope.label_set)
    strata = study.strata if study else ()
    drawn = dict(members(lab.db, study.name)) if study else {}
    room = Counter({(each.style, each.outcome): each.population - each.sampled for each in strata})

    @cache
    def labelled(history: str | None) -> tuple[str | None, str | None, bool]:
        revisions = revisions_in(history, scope.runs.study)
        settled = settle(labels := standing(revisions))
        how = settled.how or ("skipped" if any(each.skipped for each in labels) else None)
        unaided = settled.how == "adjudicated" or settled.label in independent_votes(revisions)[0].values()
        return settled.label, how, bool(settled.label) and not unaided

    for row in judged_runs(lab.db, population(scope), source):
        outcome = strata[drawn[row.id]].outcome if row.id in drawn else row.outcome
        if study and row.id not in drawn:
            room[row.style, outcome] -= 1
            if room[row.style, outcome] < 0:
                continue
        label, how, assisted = labelled(row.history if row.id in drawn or not study else None)
        kind = place(row[7:], outcome, label if study else row.label, None, how, stratum=drawn.get(row.id))
        # What the rules find still tells runs apart where the set has no mode for it. No mode's id holds a space.
        said = read(row.said) or (f"sign {row.said}" if row.said else ABSTAINED)  # not translated
        yield _JudgedRun(row.id, kind, said if row.is_read else None, assisted)


def _not_random(lab: Lab, scope: Scope, runs: Sequence[_JudgedRun]) -> list[str]:
    if all(run.kind.label for run in runs):
        return []
    if not scope.study:
        return [_("no study of their own drew them")]
    kinds = {run.id: run.kind for run in runs}
    queue = [kinds[run_id] for run_id, _unused in members(lab.db, scope.study.name) if run_id in kinds]
    reached = queue[: max((place for place, kind in enumerate(queue) if kind.label), default=0)]
    skipped, tied = (sum(kind.how == how for kind in queue) for how in ("skipped", "tied"))
    passed = sum(not kind.how for kind in reached)
    reasons = [
        (scope.study.picked, _("the study's runs were picked by hand")),
        (skipped, ngettext("{n:,} run was skipped", "{n:,} runs were skipped", skipped)),
        (tied, ngettext("{n:,} run was left tied", "{n:,} runs were left tied", tied)),
        (
            passed,
            ngettext(
                "{n:,} run was passed over in the study's order",
                "{n:,} runs were passed over in the study's order",
                passed,
            ),
        ),
    ]
    return [reason for holds, reason in reasons if holds]


def _judge_alone(strata: dict[str, JudgedStratum], mode: Mode) -> float | None:
    if any(not each.said and mode.fits in (outcome, "any") for outcome, each in strata.items()):
        return None
    hits = sum(each.population * each.said[mode.id] / each.said.total() for each in strata.values() if each.said)
    return hits / sum(each.population for each in strata.values())


def correct(lab: Lab, counted: LabelCounts, source: str) -> Correction:
    """`counted` is of people's labels. The strata are each set-up's right, wrong and unscored runs."""
    lab.require_owner(N_("count suggestions"))
    scope, shown = counted.scope, {each.run_id for each in examples_of(lab.db, source)}
    runs = list(_runs(lab, scope, source)) if counted.labelled else []
    setups = {(run.kind.style, run.kind.setup) for run in runs}
    by = "setup" if len(dict(setups)) < len(setups) else "style"
    groups: dict[str, dict[str, JudgedStratum]] = {}
    waiting = Counter[str]()
    for run_id, kind, said, _unused in runs:
        stratum = groups.setdefault(group := kind.group(by), {}).setdefault(kind.outcome, JudgedStratum())
        stratum.population += 1
        waiting[group] += kind.stratum is not None and not kind.label
        is_example = run_id in shown and kind.label
        if kind.label:
            (stratum.examples if is_example else stratum.checked).append(Checked(kind.question, kind.label, said))
        if said is not None and not is_example:
            stratum.said[said] += 1
    spoken, given = {run.said for run in runs}, {run.kind.label for run in runs}
    modes = scope.label_set.counted | counted.modes
    shares = []
    for mode in modes.values():
        if mode.id not in given | spoken and (mode.id not in counted.modes or mode.fits == "any"):
            continue
        for group, strata in sorted(groups.items()):
            parts = list(strata.values())
            fits = [outcome == "unscored" or mode.fits in (outcome, "any") for outcome in strata]
            labelled = [each.label for part in parts for each in part.labelled]
            if mode.id in labelled or any(fit and part.labelled for fit, part in zip(fits, parts, strict=True)):
                found = corrected_share(parts, mode.id, mode.id if mode.id in spoken else None, fits)
                judge = _judge_alone(strata, mode) if source != rules.SOURCE or mode.signs else None
                size = sum(part.population for part in parts)
                shares.append(ModeShare(group, mode, found, judge, len(labelled), size, waiting[group]))
    return Correction(
        *(counted, source, judge_title(lab, source), by, shares),
        *(sum(run.said is not None for run in runs), len(runs), len(shown)),
        *(_not_random(lab, scope, runs), sum(run.assisted for run in runs)),
    )
