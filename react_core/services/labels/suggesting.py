"""Has the rules or a judge look at stored runs."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import count
from statistics import mean
from typing import Any

from react_core.analysis import rules
from react_core.analysis.judge import JudgeExample, request_for, source_of
from react_core.analysis.judge import judge as ask_judge
from react_core.analysis.settling import settle
from react_core.common.chunks import chunks
from react_core.common.errors import LabError
from react_core.common.language import N_, _
from react_core.common.progress import Watcher
from react_core.models.registry import PERSON
from react_core.records.filters import RunFilter
from react_core.records.label_set import Mode, modes
from react_core.records.labels import Suggestion
from react_core.records.studies import Study
from react_core.services.batches.estimates import CHARACTERS_A_TOKEN, CostEstimate
from react_core.services.batches.prices import price_of
from react_core.services.jobs import submit
from react_core.services.lab import Lab
from react_core.services.labels.judges import judge_name, sources_for
from react_core.services.labels.studies import study_named
from react_core.services.runs.facts import with_known_facts
from react_core.services.runs.stepping import model_for
from react_core.services.threads import each_in_order
from react_core.store.hints import note_hints
from react_core.store.labels import labels_of
from react_core.store.runs import load_runs
from react_core.store.studies import members
from react_core.store.suggestions import (
    count_suggestions,
    each_suggestion,
    examples_of,
    save_examples,
    save_suggestions,
    suggestions_for,
    unsuggested_runs,
)
from react_core.styles.tuned import require_prompted
from react_core.trace import ModelSpec, Run, stable_id

MOST_EXAMPLES = 12
_HOSTED_CONCURRENCY = 4
# For the estimate. The local speeds are SmolLM3-3B's on two cores, in tokens a second.
_REPLY_TOKENS, _HOSTED_SECONDS, _LOCAL_READING, _LOCAL_WRITING = 50, 2.0, 60, 6


@dataclass(frozen=True)
class Judge:
    """A model, and all that it is told."""

    spec: ModelSpec
    modes: Sequence[Mode]
    examples: Sequence[JudgeExample] = ()

    @property
    def source(self) -> str:
        return source_of(self.spec, self.modes, self.examples)


def job_key(batches: Sequence[str | None], by_judge: bool = False, study: str = "") -> str:
    """One judge works on some runs at a time, so that its progress shows whichever model is chosen."""
    return f"suggest:{stable_id('judge' if by_judge else rules.SOURCE, study, *sorted(map(repr, set(batches))))}"


def _check(lab: Lab, judge: ModelSpec | None) -> None:
    lab.require_owner(N_("apply the rules to many runs") if judge is None else N_("ask a judge"))
    if judge == PERSON:
        raise LabError(_("A judge has to be a model. Choose one."))
    require_prompted(judge)


def _by_rules(run: Run) -> Suggestion:
    return rules.suggest(run.but(question=with_known_facts(run.question)))


def _apply_rules(lab: Lab, watcher: Watcher, waiting: list[str]) -> None:
    done = 0
    for some in chunks(load_runs(lab.db, waiting)):
        watcher.check()
        save_suggestions(lab.db, [_by_rules(run) for run in some])
        done += len(some)
        watcher.on_note(_("Read {done:,} of {count:,} runs", done=done, count=len(waiting)), done / len(waiting))


def _apply_judge(lab: Lab, watcher: Watcher, waiting: list[str], judge: Judge) -> None:
    model, counter = model_for(lab, judge.spec), count(1)
    shown = [
        Suggestion(run_id=each.run.id, source="", label=each.label, step=each.step, evidence=each.note)
        for each in judge.examples
    ]
    save_examples(lab.db, judge.source, shown)

    def ask(run: Run, own: Watcher) -> Suggestion:
        return ask_judge(run, model, judge.modes, judge.examples, own)

    def keep(suggestion: Suggestion) -> None:
        save_suggestions(lab.db, [suggestion])
        done = next(counter)
        watcher.on_note(_("Judged {done:,} of {count:,} runs", done=done, count=len(waiting)), done / len(waiting))

    concurrency = 1 if judge.spec.backend == "local" else _HOSTED_CONCURRENCY
    each_in_order(load_runs(lab.db, waiting), ask, keep, concurrency, watcher)


def _first_labels(lab: Lab, study: Study, most: int) -> list[Suggestion]:
    """A quarter are of right runs. Choosing them by their labels would leave the others no random sample."""
    drawn = dict(members(lab.db, study.name))
    given, offered = labels_of(lab.db, list(drawn)), {mode.id for mode in study.modes} - {"unsure"}
    right: list[Suggestion] = []
    others: list[Suggestion] = []
    for run_id, stratum in drawn.items():
        labels = [each for each in given.get(run_id, ()) if each.study == study.name]
        if (settled := settle(labels)).label in offered:
            note = next((each.note for each in labels if each.label == settled.label and each.note), "")
            found = Suggestion(run_id=run_id, source="", label=settled.label, step=settled.step, evidence=note)
            (right if study.strata[stratum].outcome == "right" else others).append(found)
    return (right[: most // 4] + others + right[most // 4 :])[:most]


def judge_for(lab: Lab, spec: ModelSpec, study: Study | None = None, examples: int = 0) -> Judge:
    """One that has begun on the study with as many examples keeps them, so that it goes on where it stopped."""
    _check(lab, spec)
    if not 0 <= examples <= MOST_EXAMPLES or (examples and not study):
        raise LabError(
            _(
                "A judge takes up to {most_examples} examples, from a study's labels. Name a study, or ask for fewer.",
                most_examples=MOST_EXAMPLES,
            )
        )
    judge = Judge(spec, study.modes if study else tuple(modes().values()))
    if not judge.modes:
        raise LabError(_("This study has no modes for a judge to choose from. Add some first."))
    if not study or not examples:
        return judge

    def shown(labels: Sequence[Suggestion]) -> Judge:
        by_run = {each.run_id: each for each in labels}
        pairs = ((run, by_run[run.id]) for run in load_runs(lab.db, sorted(by_run)))
        return replace(
            judge, examples=[JudgeExample(run, each.label or "", each.step, each.evidence) for run, each in pairs]
        )

    drawn = dict(members(lab.db, study.name))
    for source in sources_for(lab, RunFilter(study=study.name), study):
        kept = [each for each in examples_of(lab.db, source) if each.run_id in drawn]
        if len(kept) == examples and (earlier := shown(kept)).source == source:
            return earlier
    return shown(_first_labels(lab, study, examples))


def examples_in_use(lab: Lab, study: Study, spec: ModelSpec) -> int:
    """By this model as a judge of the study. Of several, the one that has read most."""
    _check(lab, spec)
    sources = (each for each in sources_for(lab, RunFilter(study=study.name), study) if judge_name(each) == spec.name)
    busiest = max(sources, key=lambda each: sum(count_suggestions(lab.db, study.population, each).values()), default="")
    return len(examples_of(lab.db, busiest))


def _in_order(lab: Lab, waiting: Sequence[str], study: str) -> list[str]:
    """The study's sample first, and the rest shuffled: what a judge has read is then always a random sample."""
    places = {run_id: place for place, (run_id, _unused) in enumerate(members(lab.db, study))}
    return sorted(waiting, key=lambda run_id: (places.get(run_id, len(places)), stable_id(run_id)))


def runs_left_for(lab: Lab, study: Study, source: str, *, everything: bool) -> list[str]:
    """Of its sample, or of all the runs that it was drawn from."""
    return unsuggested_runs(lab.db, study.population if everything else RunFilter(study=study.name), source)


def suggest_runs(
    lab: Lab,
    watcher: Watcher,
    batches: Sequence[str | None],
    judge: ModelSpec | dict[str, Any] | None = None,
    *,
    recorded: bool | None = None,
    study: str = "",
    everything: bool = False,
    examples: int = 0,
) -> int:
    """Looks at the ended runs that this source has yet to see, and returns their number. No batches means all runs."""
    spec = None if judge is None else ModelSpec.model_validate(judge)
    _check(lab, spec)
    drawn = study_named(lab, study) if study else None
    asked = judge_for(lab, spec, drawn, examples) if spec else None
    source = asked.source if asked else rules.SOURCE
    if drawn:
        waiting = runs_left_for(lab, drawn, source, everything=everything)
    else:
        waiting = unsuggested_runs(lab.db, RunFilter(batch=batches, recorded=recorded), source)
    if asked is None:
        _apply_rules(lab, watcher, _in_order(lab, waiting, drawn.name) if drawn else waiting)
    elif waiting:
        _apply_judge(lab, watcher, _in_order(lab, waiting, drawn.name if drawn else ""), asked)
    return len(waiting)


def start_suggesting(
    lab: Lab, batches: Sequence[str | None], judge: ModelSpec | None = None, study: str = "", **choices: int
) -> str:
    """`suggest_runs`, in the background. Returns the job's key."""
    _check(lab, judge)
    key = job_key(batches, judge is not None, study)
    submit(lab, key, "suggestions", batches=list(batches), judge=judge and judge.model_dump(), study=study, **choices)
    return key


def estimate_judging(lab: Lab, judge: Judge, waiting: Sequence[str]) -> CostEstimate:
    """From the requests for a few of the runs. It takes nothing off for what a provider may cache."""
    _check(lab, judge.spec)
    runs, tried = len(waiting), load_runs(lab.db, waiting[:: len(waiting) // 20 + 1])
    requests = [request_for(run, judge.spec, judge.modes, judge.examples) for run in tried]
    own = mean([len(each.own_text) for each in requests] or [0]) / CHARACTERS_A_TOKEN
    shared = mean([len(each.instruction + each.examples) for each in requests] or [0]) / CHARACTERS_A_TOKEN
    seconds = runs * _HOSTED_SECONDS / _HOSTED_CONCURRENCY
    if judge.spec.backend == "local":
        seconds = (2 * shared + runs * own) / _LOCAL_READING + runs * _REPLY_TOKENS / _LOCAL_WRITING
    read, written, price = round(runs * (own + shared)), runs * _REPLY_TOKENS, price_of(lab, judge.spec)
    cost = price.cost(read, written) if price else None
    return CostEstimate(runs, runs, runs, read, written, seconds, cost, (), 0, wiki_is_slower=False)


def rule_suggestions(lab: Lab, runs: Sequence[Run]) -> dict[str, Suggestion]:
    """By run id, for the runs that have ended. Whoever shows one to a person has to call `note_hints`."""
    made = {run.id: _by_rules(run) for run in runs if run.done}
    stored = suggestions_for(lab.db, list(made))
    save_suggestions(lab.db, [each for each in made.values() if each not in stored.get(each.run_id, ())])
    return made


def stored_suggestions(lab: Lab, only: RunFilter, source: str) -> Iterator[Suggestion]:
    lab.require_owner(N_("export suggestions"))
    return each_suggestion(lab.db, only, source)


def reasons_given(lab: Lab, source: str, run_ids: Sequence[str]) -> dict[str, str]:
    """By run id. Reading one is a hint."""
    note_hints(lab.db, lab.user, run_ids)
    made = suggestions_for(lab.db, run_ids)
    return {run_id: each.shown_evidence for run_id in made for each in made[run_id] if each.source == source}


def suggested_counts(lab: Lab, only: RunFilter, source: str) -> dict[str | None, int]:
    """By label, where None is an abstention."""
    lab.require_owner(N_("count suggestions"))
    return count_suggestions(lab.db, only, source)
