"""Renames and deletes what is in the library."""

from dataclasses import replace

from react_core.common.errors import LabError
from react_core.common.language import N_, _
from react_core.records.filters import RunFilter
from react_core.records.studies import Loss, Study
from react_core.services import jobs
from react_core.services.batches.plans import BATCHES, check_batch_name
from react_core.services.diagnosis import batch_repairs, diagnosing
from react_core.services.lab import Lab
from react_core.services.runs.recordings import SHIPPED_BATCHES
from react_core.services.transfer.exports import in_batch
from react_core.services.workshop.limits import REVEALED
from react_core.store.diagnoses import remove_orphans
from react_core.store.housekeeping import loss_of, move_batch, remove_runs
from react_core.store.jobs import active_jobs
from react_core.store.listing import batch_names
from react_core.store.runs import find_run
from react_core.store.studies import STUDIES

_BATCH_DOCUMENTS = (
    BATCHES,
    batch_repairs.EFFECTS,
)


def _check_changeable(lab: Lab, name: str, *, if_shipped: str, if_running: str) -> None:
    in_batch(lab, name)
    if name in SHIPPED_BATCHES:
        raise LabError(if_shipped)
    if any(job.key in (f"batch:{name}", batch_repairs.job_key(name)) for job in active_jobs(lab.db)):
        raise LabError(if_running)


def rename_batch(lab: Lab, old: str, new: str) -> str:
    lab.require_owner(N_("rename a batch"))
    _check_changeable(
        lab,
        old,
        if_shipped=_("The recorded runs ship with the app, so you cannot rename them."),
        if_running=_("This batch is still running. Cancel it, then rename it."),
    )
    new = check_batch_name(new)
    if new == old:
        return new
    if new in batch_names(lab.db):
        raise LabError(_("There is already a batch named {name!r}. Choose another name.", name=new))
    move_batch(lab.db, old, new, tuple(collection.kind for collection in _BATCH_DOCUMENTS))

    def renamed(study: Study) -> Study:
        return study.but(batches=tuple(new if batch == old else batch for batch in study.batches))

    for name, study in STUDIES.all(lab.db).items():
        if old in study.batches:
            STUDIES.update(lab.db, name, renamed)
    return new


def _drop_diagnoses(lab: Lab) -> None:
    for job in active_jobs(lab.db):
        run_id = job.payload.get("run_id", "")
        if job.key == diagnosing.job_key(run_id) and find_run(lab.db, run_id) is None:
            jobs.stop(lab, job.key)
    remove_orphans(lab.db)
    for name in batch_repairs.EFFECTS.all(lab.db).keys() - batch_names(lab.db):
        batch_repairs.EFFECTS.remove(lab.db, name)


def what_goes(lab: Lab, only: RunFilter) -> Loss:
    """What `delete_runs` would take away."""
    lab.require_owner(N_("delete runs"))
    return loss_of(lab.db, replace(only, recorded=False))


def delete_runs(lab: Lab, only: RunFilter) -> int:
    """With their labels and diagnoses, and any study that has no run left. Recorded runs stay."""
    lab.require_owner(N_("delete runs"))
    deleted = remove_runs(lab.db, replace(only, recorded=False))
    _drop_diagnoses(lab)
    for name in REVEALED.all(lab.db).keys() - STUDIES.all(lab.db).keys():
        REVEALED.remove(lab.db, name)
    return deleted


def delete_batch(lab: Lab, name: str) -> int:
    lab.require_owner(N_("delete a batch"))
    _check_changeable(
        lab,
        name,
        if_shipped=_("The recorded runs ship with the app, so you cannot delete them."),
        if_running=_("This batch is still running. Cancel it, then delete it."),
    )
    deleted = delete_runs(lab, RunFilter(batch=[name]))
    for collection in _BATCH_DOCUMENTS:
        collection.remove(lab.db, name)
    return deleted
