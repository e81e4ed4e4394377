"""Carries out a diagnosis of a stored run, within a budget, and resumes it from its stored forks."""

import threading
from collections.abc import Callable, Sequence
from typing import Any

from react_core.common.errors import OverBudget
from react_core.common.language import N_, _
from react_core.common.progress import SILENT, Watcher
from react_core.diagnosis.procedure import Sampler, carry_out, expected_calls, plan
from react_core.diagnosis.records import TITLE_OF, Diagnosis, DiagnosisRequest, Trial, name_of
from react_core.diagnosis.trials import Attempt
from react_core.envs.base import Environment
from react_core.models.base import Model, Request
from react_core.services.jobs import submit
from react_core.services.lab import Lab
from react_core.services.runs.facts import with_known_facts
from react_core.services.runs.settings import environment_in
from react_core.services.runs.stepping import ModelAndWiki, model_for, setup_with
from react_core.services.threads import each_in_order
from react_core.services.workshop.limits import require_rooms_model, require_rooms_wiki
from react_core.store.diagnoses import DIAGNOSES, diagnoses_of, latest_diagnoses, remove_orphans
from react_core.store.runs import add_run, find_run, load_run
from react_core.trace import ModelSpec, Reply, Run, now

_CONCURRENCY = 4
_ARMS = {"repair": N_("repair"), "control": N_("control"), "placebo": N_("placebo")}


class BudgetSpent(OverBudget):
    """This diagnosis's own budget, as against a room's."""


class TrialRunner:
    """Plays attempts, stores their forks and counts the calls. It is also the model that they are given."""

    def __init__(self, lab: Lab, watcher: Watcher, model: Model, budget: int) -> None:
        self._lab, self._watcher, self._model, self._budget = lab, watcher, model, budget
        self._lock = threading.Lock()
        self._trials: dict[str, Trial] = {}
        self.open_environment: Callable[[Run], Environment] = lambda run: environment_in(lab, run)
        self.calls = 0
        self.expected = budget

    @property
    def spec(self) -> ModelSpec:
        return self._model.spec

    def complete(self, request: Request, watcher: Watcher = SILENT) -> Reply:
        with self._lock:
            if self.calls >= self._budget:
                raise BudgetSpent(_("The budget of {budget} calls is spent. Raise it to go on.", budget=self._budget))
            self.calls += 1
        return self._model.complete(request, watcher)

    def _trial(self, attempt: Attempt, watcher: Watcher) -> Trial:
        if attempt.id in self._trials:
            return self._trials[attempt.id]
        if stored := find_run(self._lab.db, attempt.id):
            trial = attempt.result(stored)
            with self._lock:
                self.calls += trial.calls
        else:
            note = _(
                "{our_repair}, turn {turn}: {our_arm}. {calls} of at most {budget} calls.",
                our_repair=TITLE_OF[attempt.repair.kind],
                turn=attempt.repair.turn,
                our_arm=_ARMS[attempt.arm],
                calls=self.calls,
                budget=self._budget,
            )
            watcher.on_note(note, min(self.calls / max(self.expected, 1), 0.95))
            ended = attempt.play(self, self.open_environment(attempt.start()), watcher)
            add_run(self._lab.db, ended.but(created_by=self._lab.user))
            trial = attempt.result(ended)
        return self._trials.setdefault(attempt.id, trial)

    def play(self, attempts: Sequence[Attempt]) -> list[Trial]:
        trials: list[Trial] = []
        at_once = 1 if self.spec.backend == "local" else min(_CONCURRENCY, len(attempts))
        each_in_order(attempts, self._trial, trials.append, at_once, self._watcher)
        return trials


def subject(lab: Lab, run_id: str) -> Run:
    """The stored run, with whatever supporting facts are known for its question."""
    run = load_run(lab.db, run_id)
    return run.but(question=with_known_facts(run.question))


def sampler_for(run: Run, request: DiagnosisRequest, runner: TrialRunner) -> Sampler:
    return Sampler(run, setup_with(run, ModelAndWiki(request.model, request.wiki)), runner.play)


def _trials_in(diagnosis: Diagnosis) -> int:
    return sum(len(cell.trials) for cell in diagnosis.cells)


def diagnose(
    lab: Lab, run_id: str, request: DiagnosisRequest, watcher: Watcher = SILENT, runner: TrialRunner | None = None
) -> Diagnosis:
    require_rooms_model(lab, request.model)
    require_rooms_wiki(lab, request.wiki)
    run = subject(lab, run_id)
    diagnosis = planned = plan(run, request)
    name = name_of(planned)
    stored = DIAGNOSES.get(lab.db, name)
    same_plan = stored is not None and [c.repair for c in stored.cells] == [c.repair for c in planned.cells]
    if stored and same_plan and stored.state == "complete":
        return stored

    def saved(latest: Diagnosis, calls: int) -> Diagnosis:
        latest = latest.but(calls=calls, updated_at=now())
        # A resumed diagnosis goes through its stored forks again, and must not seem to lose them meanwhile.
        if not (same_plan and stored and _trials_in(latest) < _trials_in(stored)):
            DIAGNOSES.put(lab.db, name, latest, by=lab.user)
        return latest

    if not planned.cells:
        return saved(planned, 0)
    runner = runner or TrialRunner(lab, watcher, model_for(lab, request.model), request.budget)
    runner.expected = expected_calls(run, planned)
    try:
        for latest in carry_out(planned, sampler_for(run, request, runner)):
            diagnosis = saved(latest, runner.calls)
    except BudgetSpent:
        return saved(diagnosis.but(state="out_of_budget"), runner.calls)
    return diagnosis


def job_key(run_id: str) -> str:
    return f"diagnosis:{run_id}"


def _diagnose_job(lab: Lab, watcher: Watcher, run_id: str, order: dict[str, Any]) -> None:
    try:
        diagnose(lab, run_id, DiagnosisRequest.model_validate(order), watcher)
    finally:
        if find_run(lab.db, run_id) is None:
            remove_orphans(lab.db)


def prepare(lab: Lab, run_id: str, request: DiagnosisRequest) -> None:
    """Stores the plan, so that it outlives the page. No model is called."""
    require_rooms_model(lab, request.model)
    require_rooms_wiki(lab, request.wiki)
    planned = plan(subject(lab, run_id), request)
    DIAGNOSES.put(lab.db, name_of(planned), planned, by=lab.user, replace=False)


def start_diagnosis(lab: Lab, run_id: str, request: DiagnosisRequest) -> None:
    """In the background. Bad input is refused here and now."""
    prepare(lab, run_id, request)
    submit(lab, job_key(run_id), "diagnosis", run_id=run_id, order=request.model_dump(mode="json"))


def find_diagnosis(lab: Lab, name: str) -> Diagnosis | None:
    return DIAGNOSES.get(lab.db, name)


def run_diagnoses(lab: Lab, run_id: str) -> list[Diagnosis]:
    """Latest first."""
    return diagnoses_of(lab.db, run_id)


def recent_diagnoses(lab: Lab, limit: int, *, recorded: bool) -> list[Diagnosis]:
    return latest_diagnoses(lab.db, limit, recorded=recorded)
