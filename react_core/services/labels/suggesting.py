"""Has the rules or a judge look at stored runs, and measures them against people."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import count
from typing import Any

from react_core.analysis import rules
from react_core.analysis.intervals import Interval, design_effect, wilson
from react_core.analysis.judge import judge as ask_judge
from react_core.analysis.judge import source_of
from react_core.common.chunks import chunks
from react_core.common.errors import LabError
from react_core.common.progress import Watcher
from react_core.models.registry import PERSON
from react_core.records.filters import RunFilter
from react_core.records.label_set import modes
from react_core.records.labels import Suggestion
from react_core.services.jobs import submit
from react_core.services.lab import Lab
from react_core.services.runs.facts import with_known_facts
from react_core.services.runs.stepping import model_for
from react_core.services.threads import each_in_order
from react_core.store.hints import note_hints
from react_core.store.runs import load_runs
from react_core.store.suggestions import (
    count_suggestions,
    each_suggestion,
    save_suggestions,
    suggested_and_chosen,
    suggestion_sources,
    suggestions_for,
    unsuggested_runs,
)
from react_core.trace import ModelSpec, Run, stable_id

_HOSTED_CONCURRENCY = 4


def source_for(judge: ModelSpec | None) -> str:
    return rules.SOURCE if judge is None else source_of(judge, modes().values())


def job_key(batches: Sequence[str | None], judge: ModelSpec | None = None, study: str = "") -> str:
    return f"suggest:{stable_id(source_for(judge), study, *sorted(map(repr, set(batches))))}"


def _check(lab: Lab, judge: ModelSpec | None) -> None:
    lab.require_owner("apply the rules to many runs" if judge is None else "ask a judge")
    if judge == PERSON:
        raise LabError("A judge has to be a model. Choose one.")


def _by_rules(run: Run) -> Suggestion:
    return rules.suggest(run.but(question=with_known_facts(run.question)))


def _apply_rules(lab: Lab, watcher: Watcher, waiting: list[str]) -> None:
    done = 0
    for some in chunks(load_runs(lab.db, waiting)):
        watcher.check()
        save_suggestions(lab.db, [_by_rules(run) for run in some])
        done += len(some)
        watcher.on_note(f"Read {done:,} of {len(waiting):,} runs", done / len(waiting))


def _apply_judge(lab: Lab, watcher: Watcher, waiting: list[str], spec: ModelSpec) -> None:
    model, counter, offered = model_for(lab, spec), count(1), list(modes().values())

    def keep(suggestion: Suggestion) -> None:
        save_suggestions(lab.db, [suggestion])
        done = next(counter)
        watcher.on_note(f"Judged {done:,} of {len(waiting):,} runs", done / len(waiting))

    concurrency = 1 if spec.backend == "local" else _HOSTED_CONCURRENCY
    each_in_order(
        load_runs(lab.db, waiting),
        lambda run, each: ask_judge(run, model, offered, (), each),
        keep,
        concurrency,
        watcher,
    )


def suggest_runs(
    lab: Lab,
    watcher: Watcher,
    batches: Sequence[str | None],
    judge: ModelSpec | dict[str, Any] | None = None,
    *,
    recorded: bool | None = None,
    study: str = "",
) -> int:
    """Looks at the ended runs that this source has yet to see, and returns their number. No batches means all runs."""
    spec = None if judge is None else ModelSpec.model_validate(judge)
    _check(lab, spec)
    waiting = unsuggested_runs(lab.db, RunFilter(batch=batches, recorded=recorded, study=study), source_for(spec))
    if spec is None:
        _apply_rules(lab, watcher, waiting)
    elif waiting:
        _apply_judge(lab, watcher, waiting, spec)
    return len(waiting)


def start_suggesting(lab: Lab, batches: Sequence[str | None], judge: ModelSpec | None = None, study: str = "") -> str:
    """`suggest_runs`, in the background. Returns the job's key."""
    _check(lab, judge)
    key = job_key(batches, judge, study)
    submit(lab, key, "suggestions", batches=list(batches), judge=judge and judge.model_dump(), study=study)
    return key


def runs_left_for(lab: Lab, study: str, judge: ModelSpec | None = None) -> int:
    return len(unsuggested_runs(lab.db, RunFilter(study=study), source_for(judge)))


def rule_suggestions(lab: Lab, runs: Sequence[Run]) -> dict[str, Suggestion]:
    """By run id, for the runs that have ended. Whoever shows one to a person has to call `note_hints`."""
    made = {run.id: _by_rules(run) for run in runs if run.done}
    stored = suggestions_for(lab.db, list(made))
    save_suggestions(lab.db, [each for each in made.values() if each not in stored.get(each.run_id, ())])
    return made


def stored_suggestions(lab: Lab, only: RunFilter, source: str) -> Iterator[Suggestion]:
    lab.require_owner("export suggestions")
    return each_suggestion(lab.db, only, source)


@dataclass(frozen=True)
class SuggestionAgreement:
    """Counts people's independent labels, so a run that two people labelled counts twice."""

    n: int
    """Labels on runs for which the source named a label."""
    agreed: int
    abstentions: int
    """Labels on runs for which it named none. They are not part of `n`."""
    interval: Interval | None = field(default=None, compare=False)
    """Of `raw`, with questions as the sample."""

    @property
    def raw(self) -> float | None:
        return self.agreed / self.n if self.n else None


def suggestion_agreement(lab: Lab, only: RunFilter, source: str = rules.SOURCE) -> SuggestionAgreement:
    """A person's "unsure" is left out, since no suggestion could agree with it."""
    lab.require_owner("compare people's labels")
    compared, agreed, abstentions = Counter[str](), 0, 0
    for (question, suggested, chosen), labels in suggested_and_chosen(lab.db, only, source).items():
        if chosen == "unsure":
            continue
        if suggested is None:
            abstentions += labels
        else:
            compared[question] += labels
            agreed += labels * (suggested == chosen)
    n, alike = compared.total(), design_effect(compared.values())
    return SuggestionAgreement(n, agreed, abstentions, wilson(agreed / alike, n / alike) if n else None)


def study_agreements(lab: Lab, study: str) -> dict[str, SuggestionAgreement]:
    """By source."""
    only = RunFilter(study=study)
    return {source: suggestion_agreement(lab, only, source) for source in suggestion_sources(lab.db, only)}


def sources_for(lab: Lab, only: RunFilter) -> list[str]:
    """Who has made suggestions for these runs: the rules first, then the judges by name."""
    return suggestion_sources(lab.db, only)


def reasons_given(lab: Lab, source: str, run_ids: Sequence[str]) -> dict[str, str]:
    """By run id. Reading one is a hint."""
    note_hints(lab.db, lab.user, run_ids)
    made = suggestions_for(lab.db, run_ids)
    return {run_id: each.evidence for run_id in made for each in made[run_id] if each.source == source}


def suggested_counts(lab: Lab, only: RunFilter, source: str) -> dict[str | None, int]:
    """By label, where None is an abstention."""
    lab.require_owner("count suggestions")
    return count_suggestions(lab.db, only, source)
