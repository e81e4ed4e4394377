"""What became of each question, and of each mode, between two set-ups."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations
from typing import NamedTuple

from react_core.analysis.mode_changes import Ending, Endings, ModeChange, mode_change, tally_of
from react_core.analysis.paired import holm
from react_core.common.language import N_
from react_core.records.filters import RunFilter
from react_core.records.label_set import Mode
from react_core.records.setups import Arm
from react_core.services.lab import Lab
from react_core.services.labels.failure_modes import LabelCounts, Scope, counted_labels, is_fair_sample, scope_named
from react_core.services.labels.model_labels import model_labelled
from react_core.services.labels.studies import progress, studies
from react_core.store.listing import count_by
from react_core.store.pairs import arms_in, asked_runs

Answers = list[tuple[str, Ending]]
"""One side's runs of one question, by id, oldest first."""


class Band(NamedTuple):
    """The questions that ended one way on the first side, and another on the second."""

    first: Ending
    second: Ending


def _typical(runs: Answers) -> tuple[str, Ending]:
    """Of repeats: right if most are, as in the paired table, and otherwise the commonest label."""
    right = [run for run in runs if run[1].outcome == "right"]
    if 2 * len(right) > len(runs):
        return right[0][0], Ending("right", "")
    others = [run for run in runs if run[1].outcome != "right"]
    counts = Counter(ending for _, ending in others)
    return max(others, key=lambda run: (bool(run[1].label), counts[run[1]]))


@dataclass(frozen=True)
class SetupChanges:
    sides: tuple[Arm, Arm]
    questions: list[tuple[Answers, Answers]]
    """Those that both sides ran."""
    modes: dict[str, Mode]
    drawn: bool
    """The labelled runs are a random sample of each style and outcome."""

    @cached_property
    def endings(self) -> Endings:
        def ends(runs: Answers) -> tuple[Ending, ...]:
            return tuple(sorted(ending for _, ending in runs))

        return Counter((ends(ours), ends(theirs)) for ours, theirs in self.questions)

    @cached_property
    def tallies(self) -> list[Counter[Ending]]:
        return [tally_of(self.endings, side) for side in (0, 1)]

    @cached_property
    def by_mode(self) -> dict[str, ModeChange | None]:
        """For each mode that either side was given. None where there are too few labels for an estimate."""
        used = {run.label for tally in self.tallies for run in tally}
        return {
            name: mode_change(self.endings, mode, drawn=self.drawn) for name, mode in self.modes.items() if name in used
        }

    @cached_property
    def tested(self) -> list[tuple[ModeChange, float]]:
        """With p after Holm's correction for all of them. Failures come first."""
        found = sorted(filter(None, self.by_mode.values()), key=lambda each: each.mode.fits == "right")
        return list(zip(found, holm([each.p for each in found]), strict=True))

    @cached_property
    def bands(self) -> dict[Band, list[tuple[str, str]]]:
        """For each of a band's questions, the ids of two runs."""
        found: dict[Band, list[tuple[str, str]]] = {}
        for runs in self.questions:
            (ours, first), (theirs, second) = map(_typical, runs)
            found.setdefault(Band(first, second), []).append((ours, theirs))
        return found


def _common(*sides: dict[str, dict[str, Answers]]) -> list[tuple[Answers, Answers]]:
    """As in the paired tests, the gold answer counts only where one side has two for the same words."""
    found: list[tuple[Answers, Answers]] = []
    for question, ours in sides[0].items():
        if theirs := sides[1].get(question):
            if len(ours) == len(theirs) == 1:
                found += zip(ours.values(), theirs.values(), strict=True)
            else:
                found += [(runs, theirs[gold]) for gold, runs in ours.items() if gold in theirs]
    return found


def changes_between(lab: Lab, counted: LabelCounts, sides: Sequence[Arm]) -> list[SetupChanges]:
    """Each pair with a question in common, in the order of the paired tests. Of more than two, those with labels."""
    lab.require_owner(N_("compare people's labels"))
    labels, scope = counted_labels(lab, counted), counted.scope
    drawn = is_fair_sample(lab, scope)
    found: dict[Arm, dict[str, dict[str, Answers]]] = {side: {} for side in sides}
    labelled = set()
    for side, questions in found.items():
        for run_id, question, gold, outcome in asked_runs(lab.db, side, scope.metadata):
            ending = Ending(outcome, labels.get(run_id, ""))
            questions.setdefault(question, {}).setdefault(gold, []).append((run_id, ending))
            labelled |= {side} if ending.label else set()
    return [
        SetupChanges((one, other), common, counted.modes, drawn)
        for one, other in combinations(found, 2)
        if (len(found) == 2 or labelled & {one, other}) and (common := _common(found[one], found[other]))
    ]


def labelled_sides(lab: Lab, scope: Scope) -> list[Arm]:
    """The batches' set-ups that have a labelled run in the scope, oldest first."""
    lab.require_owner(N_("compare people's labels"))
    only = replace(scope.runs, touched=False)
    counts = count_by(lab.db, only, *Arm._fields, "label")
    labelled = {Arm(*key) for *key, label in counts if label or scope.model_labelled}
    batches = RunFilter(batch=list({side.batch for side in labelled}))
    return [side for side in arms_in(lab.db, batches) if side in labelled] if labelled else []


def scopes_for(lab: Lab, sides: Sequence[Arm]) -> dict[str, Scope]:
    """Whose labels can compare these sides, the likeliest first. The keys are as in the address of Failure modes."""
    lab.require_owner(N_("compare people's labels"))
    scopes = {
        f"study:{name}": Scope(study)
        for name, study in reversed(studies(lab).items())
        if any(each.labelled for each in progress(lab, study).values())
    }
    scopes["all"] = scope_named(lab, [side.batch for side in sides if side.batch])
    scopes |= {f"model:{name}": Scope(model_labelled=each) for name, each in model_labelled(lab).items()}
    reach = {name: len({*sides} & {*labelled_sides(lab, scope)}) for name, scope in scopes.items()}
    return {
        name: scopes[name] for name in sorted(scopes, key=lambda name: -reach[name]) if reach[name] or name == "all"
    }
