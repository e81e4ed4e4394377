"""Batches as background jobs: start, watch, cancel and resume."""

import json
from collections import Counter
from dataclasses import dataclass

from react_core.common.errors import LabError
from react_core.common.language import N_, _
from react_core.common.progress import Watcher
from react_core.records.filters import RunFilter
from react_core.records.jobs import Job
from react_core.services.batches.caps import Cap, Spending, spending_of
from react_core.services.batches.plans import (
    BATCHES,
    Plan,
    check_batch_name,
    check_plan,
    claim_name,
    run_batch,
    store_plan,
)
from react_core.services.jobs import job_status, job_statuses, submit
from react_core.services.lab import Lab
from react_core.services.runs.recordings import RECORDED_BATCH
from react_core.store.listing import batch_names, count_by, list_runs
from react_core.store.runs import load_runs
from react_core.store.setups import server_of, training_of
from react_core.trace import Run, Setup

_OPEN = ("running", "paused")


@dataclass(frozen=True)
class BatchProgress:
    plan: Plan
    complete: bool
    job: Job | None
    ended: Counter[tuple[str, ...]]
    """By style, variant, model, server and training."""
    paused: int
    spent: Spending

    @property
    def running(self) -> bool:
        return self.job is not None and self.job.active

    def done_in(self, setup: Setup) -> int:
        model = setup.model
        ended = self.ended[setup.style, setup.variant, model.title, server_of(model), training_of(model)]
        return min(ended, self.plan.runs_per_setup)

    @property
    def done(self) -> int:
        return sum(map(self.done_in, self.plan.setups))


def job_key(name: str) -> str:
    return f"batch:{name}"


def experiment_names(lab: Lab) -> list[str]:
    """Newest first, with those that have no run yet."""
    stored = batch_names(lab.db)
    waiting = [name for name, batch in BATCHES.all(lab.db).items() if batch.plan and name not in stored]
    return [*reversed(waiting), *stored]


def first_experiment(lab: Lab) -> str:
    """The one to open on: the newest that is running, else the newest that was run here, else the recordings."""
    names, planned = experiment_names(lab), BATCHES.all(lab.db)
    keys = {job_key(name): name for name in names}
    if running := [job for job in job_statuses(lab.db, list(keys)).values() if job.active]:
        return keys[max(running, key=lambda job: job.created_at).key]
    own = (name for name in names if name in planned)
    return next(own, RECORDED_BATCH if RECORDED_BATCH in names else "")


def _plan_of(lab: Lab, name: str) -> Plan:
    batch = BATCHES.get(lab.db, name)
    if batch is None or batch.plan is None:
        raise LabError(_("The batch {name} has no plan to resume. Set up a new experiment.", name=name))
    return batch.plan.but(name=name)


class _NotesOnly(Watcher):
    """The words of many replies at once are no use to anyone."""

    def __init__(self, watcher: Watcher) -> None:
        self._watcher = watcher

    def on_note(self, note: str, share: float | None = None) -> None:
        self._watcher.on_note(note if share is None else "", share)

    def check(self) -> None:
        self._watcher.check()


def work_on(lab: Lab, watcher: Watcher, name: str) -> None:
    lab.require_owner(N_("run a batch"))
    run_batch(lab, _NotesOnly(watcher), _plan_of(lab, name))


def _submit(lab: Lab, plan: Plan) -> str:
    _unused, plan = store_plan(lab, plan)
    submit(lab, job_key(plan.name), "batch", name=plan.name)
    return plan.name


def start(lab: Lab, plan: Plan) -> str:
    """Gives the batch's name, a new one if the plan has none. The same plan twice, as after a double click, is one."""
    lab.require_owner(N_("run a batch"))
    plan = plan.without_trained()
    if not plan.name:
        check_plan(lab, plan.but(name="unnamed"))
        return _submit(lab, plan.but(name=claim_name(lab, plan, once=True)))
    name = check_batch_name(plan.name)
    if name not in experiment_names(lab):
        return _submit(lab, plan)
    if (batch := BATCHES.get(lab.db, name)) and batch.plan == plan.but(name=name):
        return name
    raise LabError(_("There is already a batch named {name!r}. Choose another name.", name=name))


def resume(lab: Lab, name: str, cap: Cap | None = None) -> None:
    """Takes up the runs that are missing, unfinished or paused. None keeps the cap."""
    lab.require_owner(N_("run a batch"))
    job = job_status(lab, job_key(name))
    if not (job and job.active):
        _submit(lab, _plan_of(lab, name).but(cap=cap or Cap()))


def progress_of(lab: Lab, name: str) -> BatchProgress | None:
    """None for a batch that was imported or recorded."""
    # The job first: once it has ended, all that is read after it is final.
    job, batch = job_status(lab, job_key(name)), BATCHES.get(lab.db, name)
    if batch is None or batch.plan is None:
        return None
    counts = count_by(lab.db, RunFilter(batch=[name]), "style", "variant", "model", "settings", "status")
    ended: Counter[tuple[str, ...]] = Counter()
    for (style, variant, model, settings, status), count in counts.items():
        own = json.loads(settings)
        ended[style, variant, model, own["server"], own.get("training", "")] += 0 if status in _OPEN else count
    paused = sum(count for key, count in counts.items() if key[-1] == "paused")
    return BatchProgress(batch.plan.but(name=name), batch.complete, job, ended, paused, spending_of(lab, batch.uid))


def paused_runs(lab: Lab, name: str, limit: int, status: str = "paused") -> list[Run]:
    rows = list_runs(lab.db, RunFilter(batch=[name], status=[status]), limit)
    return list(load_runs(lab.db, (row.id for row in rows)))
