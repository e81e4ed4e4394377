"""Tries each kind of repair on all the failed runs of a batch."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from react_core.common.errors import LabError
from react_core.common.language import N_, _
from react_core.common.progress import SILENT, Watcher
from react_core.diagnosis.effects import BatchEffects, effect_of
from react_core.diagnosis.procedure import calls_per_trial, check_request, obstacle, plan
from react_core.diagnosis.records import Cell, DiagnosisRequest, Kind, Repair
from react_core.records.filters import RunFilter
from react_core.services.diagnosis.diagnosing import BudgetSpent, TrialRunner, sampler_for, subject
from react_core.services.jobs import submit
from react_core.services.lab import Lab
from react_core.services.runs.stepping import model_for
from react_core.store.documents import DocumentCollection
from react_core.store.listing import count_by, count_runs, run_ids
from react_core.trace import Run, stable_id

EFFECTS = DocumentCollection("batch-repairs", BatchEffects)
"""By batch name."""


def _scored(batch: str, *outcomes: str) -> RunFilter:
    return RunFilter(batch=[batch], touched=False, outcome=outcomes or ["right", "wrong"])


def count_outcomes(lab: Lab, batch: str) -> tuple[int, int]:
    """Its scored runs, and how many of them failed."""
    lab.require_owner(N_("repair a whole batch"))
    return count_runs(lab.db, _scored(batch)), count_runs(lab.db, _scored(batch, "wrong"))


def _failures(lab: Lab, batch: str, request: DiagnosisRequest) -> Iterator[tuple[Run, list[Repair]]]:
    """Each with its likeliest repair of every kind. Shuffled, so that a budget that runs out leaves a fair sample."""
    for run_id in sorted(run_ids(lab.db, _scored(batch, "wrong")), key=stable_id):
        run = subject(lab, run_id)
        cells = () if obstacle(run) else plan(run, request).cells
        # Any thought can be taken again, so with no sign that is a mere retry.
        cells = tuple(cell for cell in cells if cell.sign or cell.repair.kind != "rethink")
        yield run, list({cell.repair.kind: cell.repair for cell in reversed(cells)}.values())


def expected_batch_calls(lab: Lab, batch: str, request: DiagnosisRequest) -> int:
    """Stops counting once the budget is passed."""
    lab.require_owner(N_("repair a whole batch"))
    check_request(request)
    calls = 0
    for run, repairs in _failures(lab, batch, request):
        calls += sum(request.samples * calls_per_trial(run, each) * (1 + (each.kind != "turns")) for each in repairs)
        if calls > request.budget:
            break
    return calls


def repair_batch(
    lab: Lab, batch: str, request: DiagnosisRequest, watcher: Watcher = SILENT, runner: TrialRunner | None = None
) -> BatchEffects:
    lab.require_owner(N_("repair a whole batch"))
    check_request(request)
    scores: dict[str, list[int]] = defaultdict(lambda: [0, 0])
    for (question, outcome), count in sorted(count_by(lab.db, _scored(batch), "question_key", "outcome").items()):
        scores[question][0] += count * (outcome == "right")
        scores[question][1] += count
    if not scores:
        raise LabError(_("This batch has no scored runs. Choose one whose questions have gold answers."))
    runner = runner or TrialRunner(lab, watcher, model_for(lab, request.model), request.budget)
    tried: dict[Kind, list[tuple[str, Cell]]] = defaultdict(list)
    examined = 0
    with suppress(BudgetSpent):
        for run, repairs in _failures(lab, batch, request):
            sampler = sampler_for(run, request, runner)
            cells = [sampler.grown(Cell(repair=each), "repair", request.samples) for each in repairs]
            for cell in [sampler.grown(each, "control", request.samples) for each in cells]:
                tried[cell.repair.kind].append((run.question.key, cell))
            examined += 1
    right, runs = map(sum, zip(*scores.values(), strict=True))
    effects = tuple(effect_of(kind, scores, tried[kind]) for kind in sorted(tried))
    found = BatchEffects(
        order=request, runs=runs, failed=runs - right, examined=examined, calls=runner.calls, effects=effects
    )
    EFFECTS.put(lab.db, batch, found, by=lab.user)
    return found


def job_key(batch: str) -> str:
    return f"batch-repairs:{batch}"


def _repair_job(lab: Lab, watcher: Watcher, batch: str, order: dict[str, Any]) -> None:
    repair_batch(lab, batch, DiagnosisRequest.model_validate(order), watcher)


def start_batch_repairs(lab: Lab, batch: str, request: DiagnosisRequest) -> None:
    lab.require_owner(N_("repair a whole batch"))
    check_request(request)
    # not translated
    submit(lab, job_key(batch), "batch repairs", batch=batch, order=request.model_dump(mode="json"))


def stored_effects(lab: Lab, batch: str) -> BatchEffects | None:
    lab.require_owner(N_("repair a whole batch"))
    return EFFECTS.get(lab.db, batch)
