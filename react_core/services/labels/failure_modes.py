"""Counts what runs were labelled, or what was suggested for them, and finds the runs behind a count."""

import json
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from typing import Any, NamedTuple

from react_core.analysis.agreement import standing
from react_core.analysis.failure_modes import ABSTAINED, Kind, Tally, modes_in
from react_core.analysis.settling import settle
from react_core.common.errors import LabError
from react_core.common.language import _, pgettext
from react_core.records.filters import METADATA, Metadata, RunFilter, RunRow
from react_core.records.label_set import Mode, modes, shipped_modes
from react_core.records.set_revisions import LabelSet, default_set
from react_core.records.setups import Arm
from react_core.records.studies import Study
from react_core.scoring.scorers import ANSWER_MATCH, PAPER_DATASETS
from react_core.services.lab import Lab
from react_core.services.labels.judges import reader_of
from react_core.services.labels.label_sets import lab_set
from react_core.services.labels.model_labels import ModelLabelled
from react_core.services.labels.studies import filter_in_words, narrowed, study_named
from react_core.services.reports.arms import variants_among
from react_core.services.runs.metadata import conditions_in
from react_core.services.transfer.exports import in_batch
from react_core.services.workshop.limits import require_revealed
from react_core.store.hints import note_hints
from react_core.store.labels import revisions_in
from react_core.store.listing import count_by, list_runs, values_by_run
from react_core.store.tallies import placed_runs, settled_runs, study_members, suggested_runs

ENDED = ("right", "wrong", "unscored")


@dataclass(frozen=True)
class Scope:
    """Which runs a figure is about: a study's, some batches', all, or a model-labelled set."""

    study: Study | None = None
    batches: tuple[str, ...] = ()
    idle_recordings: bool = True
    model_labelled: ModelLabelled | None = None
    """Its labels are counted in place of people's."""
    metadata: Metadata = ()
    """Narrows batches, or all runs."""
    split_by: str = ""
    """A key of the metadata, by whose values the counts can be grouped."""
    by: str = ""
    """One of GROUPINGS, to group by in place of the default."""
    pooled: LabelSet | None = field(default=None, compare=False)
    """The modes of all the lab's studies, whose labels count outside them too."""

    @property
    def runs(self) -> RunFilter:
        if self.model_labelled:
            return RunFilter(id=list(self.model_labelled.runs))
        study = self.study.name if self.study else ""
        return RunFilter(batch=self.batches, study=study, idle_recordings=self.idle_recordings, metadata=self.metadata)

    @property
    def ended(self) -> RunFilter:
        return replace(self.runs, outcome=ENDED)

    @property
    def strata(self) -> list[tuple[str, int]]:
        """The style and population of each. Empty for runs that are no sample."""
        drawn = self.model_labelled.file if self.model_labelled else self.study
        return [(stratum.style, stratum.population) for stratum in drawn.strata] if drawn else []

    @property
    def label_set(self) -> LabelSet:
        if self.model_labelled:
            return LabelSet(modes=tuple(shipped_modes().values()))
        return self.study or self.pooled or default_set()

    @property
    def modes(self) -> dict[str, Mode]:
        """Those on offer."""
        return {mode.id: mode for mode in self.label_set.modes} if self.study or self.model_labelled else modes()

    def mode(self, label: str) -> Mode:
        return self.label_set.mode(label)

    @property
    def title(self) -> str:
        if self.model_labelled:
            return _("Model-labelled: {title}", title=_(self.model_labelled.file.title))
        if self.study:
            study, source = self.study, _(", ").join(self.study.batches) or _("runs in no batch")
            source = narrowed(source, filter_in_words(study))
            if study.picked:
                return _(
                    "Study {name}, picked by hand from {source}, not at random", name=study.shown_name, source=source
                )
            return _(
                "Study {name}, drawn from {source} with seed {seed}",
                name=study.shown_name,
                source=source,
                seed=study.seed,
            )
        if not (self.batches or self.metadata or self.idle_recordings):
            return _("All runs, except shipped recordings that nobody has labelled")
        runs, names = _("All runs"), _(", ").join(self.batches)
        if self.batches:
            runs = (
                pgettext("scope", "Batch {names}", names=names)
                if len(self.batches) == 1
                else pgettext("scope", "Batches {names}", names=names)
            )
        where = _(", ").join(map("=".join, self.metadata))
        return pgettext("metadata", "{runs} with {values}", runs=runs, values=where) if where else runs


def scope_named(lab: Lab, batches: Sequence[str] = (), study: str | None = None, where: Sequence[str] = ()) -> Scope:
    """With no name given, the shipped recordings that nobody has labelled are left out. `where` holds KEY=VALUE."""
    if study is not None and batches:
        raise LabError(_("A study has its own batches. Name a study or batches, not both."))
    if study is not None and where:
        raise LabError(_("A part of a study is no fair sample. Filter its batches, or group the study with --by."))
    if study is not None:
        return Scope(study=study_named(lab, " ".join(study.split())))
    names = tuple(dict.fromkeys(name for batch in batches for name in in_batch(lab, batch).batch if name))
    metadata = conditions_in(lab, RunFilter(batch=names), where)
    return Scope(batches=names, idle_recordings=bool(names), metadata=metadata, pooled=lab_set(lab))


@dataclass(frozen=True)
class LabelCounts:
    scope: Scope
    tally: Tally
    source: str | None = None
    """Whose suggestions were counted. None for labels."""
    populations: Mapping[tuple[str, int], int] = field(default_factory=dict)
    """For a sample: how many runs it stands for, by group of `sampled_by` and stratum."""

    @property
    def by_people(self) -> bool:
        return not self.source and not self.scope.model_labelled

    @cached_property
    def modes(self) -> dict[str, Mode]:
        """Those in use, and those that were on offer: not being given a mode says something only then."""
        used, offered = {kind.label for kind in self.tally if kind.label}, self.scope.modes
        if self.by_people and not self.scope.study and used and used.isdisjoint(offered):
            offered = {}
        known = self.scope.label_set.counted
        return modes_in(self.tally, (mode for name, mode in known.items() if name in used or name in offered))

    @property
    def labelled(self) -> int:
        return sum(count for kind, count in self.tally.items() if kind.label)

    @cached_property
    def setups(self) -> dict[str, Arm]:
        """By their groups."""
        return {
            kind.group("setup"): kind.setup for kind in {each.setup: each for each in self.tally}.values() if kind.setup
        }

    @property
    def sampled_by(self) -> str:
        """The coarsest grouping that pools no two set-ups."""
        return "setup" if len({each.style for each in self.setups.values()}) < len(self.setups) else "style"

    @property
    def by(self) -> str:
        return self.scope.by or self.sampled_by


def _bare_kinds(lab: Lab, scope: Scope) -> dict[Arm, Kind]:
    """What each set-up's runs have in common. A study's are named among all that it was drawn from."""
    among = [scope.runs, scope.study.population] if scope.study else [scope.runs]
    arms = {Arm(*key) for only in among for key in count_by(lab.db, only, *Arm._fields)}
    settings = {arm: json.loads(arm.settings) for arm in arms}
    # Two servers may hold different models under one name.
    named = Counter(model for model, _unused in {(arm.model, own.get("server")) for arm, own in settings.items()})
    texts = {
        arm: arm._replace(settings=json.dumps({name: own[name] for name in own if name.startswith("prompt")}))
        for arm, own in settings.items()
    }
    variants, prompts = variants_among(arms), variants_among(texts.values())
    # not translated: groups are told apart by these.
    return {
        arm: Kind(
            *(arm.style, f"{arm.model} at {own.get('server')}" if named[arm.model] > 1 else arm.model, "", None, None),
            setup=Arm(arm.batch, "", arm.style, arm.model, variants[arm]),
            prompt=prompts[texts[arm]],
        )
        for arm, own in settings.items()
    }


def kind_maker(lab: Lab, scope: Scope) -> Callable[..., Kind]:
    known = _bare_kinds(lab, scope)

    def place(placed: Sequence[Any], *labelled: Any, stratum: int | None = None, in_batch: bool = True) -> Kind:
        *setup, scorer, question, gold = placed
        arm = Arm(*setup)
        # A set-up's first run may have arrived since they were listed.
        bare = known.get(arm) or Kind(arm.style, arm.model, "", None, None, setup=arm)
        # A typed question only borrows its dataset's wiki, and is scored as people's own are.
        on_hotpotqa = PAPER_DATASETS.get(arm.dataset) == "hotpotqa" and scorer not in (None, ANSWER_MATCH.name)
        outcome, label, step, how = labelled
        return Kind(
            *(bare.style, bare.model, outcome, label, step, how, stratum, in_batch, question + gold, on_hotpotqa),
            setup=bare.setup,
            prompt=bare.prompt,
        )

    return place


def _study_kinds(lab: Lab, study: Study) -> Iterator[tuple[str, Kind]]:
    fits, place = {name: mode.fits for name, mode in study.known.items()}, kind_maker(lab, Scope(study))

    @cache
    def labelled(outcome: str, history: str | None) -> tuple[str, str | None, int | None, str | None]:
        labels = standing(revisions_in(history, study.name))
        settled = settle(labels)
        verdict = fits.get(settled.label or "", "any")
        if outcome == "unscored" and verdict != "any":
            outcome = verdict
        how = settled.how or ("skipped" if any(label.skipped for label in labels) else None)
        return outcome, settled.label, settled.step, how

    # A run that has been scored anew since the draw counts by its outcome today, and still weighs as it was drawn.
    for run_id, stratum, outcome, history, *placed in study_members(lab.db, study.name):
        yield run_id, place(placed, *labelled(outcome, history), stratum=stratum)


def _unsplit_kinds(lab: Lab, scope: Scope, source: str | None, only: RunFilter) -> Iterator[tuple[str, Kind]]:
    if scope.study and not source:
        yield from _study_kinds(lab, scope.study)
        return
    place = kind_maker(lab, scope)
    if scope.model_labelled:
        for run_id, *placed in placed_runs(lab.db, scope.runs):
            stratum, given = scope.model_labelled.runs[run_id]
            outcome = scope.model_labelled.file.strata[stratum].outcome
            yield run_id, place(placed, outcome, given.label, given.step, "model", stratum=stratum)
    elif source:
        read = reader_of(source, scope.label_set)
        for run_id, outcome, label, step, *placed in suggested_runs(lab.db, only, source):
            yield run_id, place(placed, outcome, read(label) or ABSTAINED.id, step, "suggested")
    else:
        for run_id, outcome, label, step, how, purpose, *placed in settled_runs(lab.db, only):
            yield run_id, place(placed, outcome, label, step, how, in_batch=purpose == "batch")


def _kinds(lab: Lab, scope: Scope, source: str | None, only: RunFilter) -> Iterator[tuple[str, Kind]]:
    """Each run's id and kind. It may give more runs than were asked for."""
    values = values_by_run(lab.db, scope.runs, scope.split_by) if scope.split_by else {}
    for run_id, kind in _unsplit_kinds(lab, scope, source, only):
        yield run_id, kind._replace(value=values[run_id]) if run_id in values else kind


def _by_stratum(lab: Lab, study: Study, only: RunFilter) -> dict[tuple[Arm, int], int] | None:
    """How many of these runs each set-up has in each stratum. None unless they are as many as the study drew from."""
    places = {(stratum.style, stratum.outcome): place for place, stratum in enumerate(study.strata)}
    found, sizes = {}, Counter[int]()
    for (*setup, outcome), count in count_by(lab.db, replace(only, blind=True), *Arm._fields, "outcome").items():
        if (place := places.get(((arm := Arm(*setup)).style, outcome))) is not None:
            found[arm, place] = count
            sizes[place] += count
    return found if all(sizes[place] == each.population for place, each in enumerate(study.strata)) else None


def is_fair_sample(lab: Lab, scope: Scope) -> bool:
    """Whether its runs were drawn at random from all that their set-ups now have of each outcome."""
    require_revealed(lab, scope.study.name if scope.study else None)
    if not (study := scope.study):
        return bool(scope.model_labelled)
    batches = [*study.batches, *[None] * study.filter.loose]
    return bool(_by_stratum(lab, study, RunFilter(batch=batches, model=study.filter.model, touched=False)))


def _populations(lab: Lab, counted: LabelCounts) -> dict[tuple[str, int], int]:
    """A stratum is of one style. Its set-ups are counted, or failing that share it as they do its sample."""
    strata, by = counted.scope.strata, counted.sampled_by
    if by == "style":
        return {(style, place): population for place, (style, population) in enumerate(strata)}
    sampled, sizes = Counter[tuple[str, int]](), Counter[int]()
    for kind, count in counted.tally.items():
        sampled[kind.group(by), kind.stratum or 0] += count
        sizes[kind.stratum or 0] += count
    if not (study := counted.scope.study) or not (whole := _by_stratum(lab, study, study.population)):
        return {(group, place): round(n * strata[place][1] / sizes[place]) for (group, place), n in sampled.items()}
    bare, found = _bare_kinds(lab, counted.scope), Counter[tuple[str, int]]()
    for (arm, place), count in whole.items():
        if arm in bare:
            found[bare[arm].group(by), place] += count
    return dict(found | sampled)


def count_labels(lab: Lab, scope: Scope) -> LabelCounts:
    """A study's count rests on that study's labels alone."""
    require_revealed(lab, scope.study.name if scope.study else None)
    tally = Counter(kind for _unused, kind in _kinds(lab, scope, None, scope.ended))
    if not scope.study and not scope.model_labelled:
        rest = count_by(lab.db, replace(scope.ended, label=[None]), "style", "model", "outcome", "settled")
        for (style, model, outcome, how), count in rest.items():
            tally[Kind(style, model, outcome, None, None, how)] += count
    counted = LabelCounts(scope, tally)
    return replace(counted, populations=_populations(lab, counted)) if scope.strata else counted


def count_suggested(lab: Lab, scope: Scope, source: str) -> LabelCounts:
    """Abstentions are counted too: a share among the few runs that a rule recognises would mislead."""
    require_revealed(lab, scope.study.name if scope.study else None)
    return LabelCounts(scope, Counter(kind for _unused, kind in _kinds(lab, scope, source, scope.ended)), source)


def regrouped(lab: Lab, counted: LabelCounts, by: str) -> LabelCounts:
    """The same count, fit to be grouped as `Kind.group` does."""
    require_revealed(lab, counted.scope.study.name if counted.scope.study else None)
    if not by.startswith(METADATA):
        return counted
    scope = replace(counted.scope, split_by=by.removeprefix(METADATA))
    return count_suggested(lab, scope, counted.source) if counted.source else count_labels(lab, scope)


class Selection(NamedTuple):
    """The runs that one bar counts."""

    by: str
    group: str
    labels: tuple[str, ...]
    outcome: str | None = None
    steps: tuple[int | None, ...] = ()
    """Empty for any turn."""
    on_hotpotqa: bool = False
    """True leaves out the runs of other questions."""

    def holds(self, kind: Kind) -> bool:
        placed = kind.group(self.by) == self.group and self.outcome in (None, kind.outcome)
        placed = placed and (kind.on_hotpotqa or not self.on_hotpotqa)
        return placed and kind.label in self.labels and (not self.steps or kind.step in self.steps)


def runs_behind(lab: Lab, counted: LabelCounts, bar: Selection) -> dict[str, Kind]:
    """By run id. Show the runs through `reveal`."""
    require_revealed(lab, counted.scope.study.name if counted.scope.study else None)
    only = replace(counted.scope.runs, outcome=[bar.outcome] if bar.outcome else ENDED)
    only = replace(only, style=[bar.group] if bar.by == "style" else (), label=() if counted.source else bar.labels)
    return {run_id: kind for run_id, kind in _kinds(lab, counted.scope, counted.source, only) if bar.holds(kind)}


def counted_labels(lab: Lab, counted: LabelCounts) -> dict[str, str]:
    """By run id, with no abstentions."""
    require_revealed(lab, counted.scope.study.name if counted.scope.study else None)
    labels = [name for name in counted.modes if name != ABSTAINED.id]
    kinds = _kinds(lab, counted.scope, counted.source, counted.scope.ended)
    return {run_id: kind.label for run_id, kind in kinds if kind.label is not None and kind.label in labels}


def reveal(lab: Lab, run_ids: Sequence[str]) -> list[RunRow]:
    """Runs to show beside their label or suggestion. What this person later makes of them is not independent."""
    if not run_ids:
        return []
    note_hints(lab.db, lab.user, run_ids)
    only = RunFilter(id=run_ids, blind=lab.role != "owner")
    rows = {row.id: row for row in list_runs(lab.db, only, len(run_ids))}
    return [rows[run_id] for run_id in run_ids if run_id in rows]
