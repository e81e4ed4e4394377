"""The one job runner. A job works on a thread and writes to the store, so it outlives the page that began it.

A handler is a function `(lab, watcher, **payload)`, listed in HANDLERS. After a crash it is called again, perhaps by
another process, so it must pick up from what is stored.
"""

import atexit
import logging
import pkgutil
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from typing import Any

from react_core.common.errors import Cancelled, LabError, NotAllowed, StoreError, explain
from react_core.common.language import _, in_english
from react_core.common.progress import Watcher
from react_core.records.jobs import Job
from react_core.services.lab import Lab
from react_core.services.workshop.troubles import job_as_told_to
from react_core.store.database import Database
from react_core.store.jobs import active_jobs, ask_to_stop, find_job, find_jobs, open_job, update_job
from react_core.store.leases import leases_on

_LOG = logging.getLogger(__name__)
_BEAT = 1.0

# not translated
HANDLERS = {
    "run": "react_core.services.runs.stepping:run_on",
    "batch": "react_core.services.batches.experiments:work_on",
    "diagnosis": "react_core.services.diagnosis.diagnosing:_diagnose_job",
    "batch repairs": "react_core.services.diagnosis.batch_repairs:_repair_job",
    "suggestions": "react_core.services.labels.suggesting:suggest_runs",
    "mode names": "react_core.services.labels.mode_naming:propose_modes",
    "import": "react_core.services.transfer.uploads:import_upload",
    "pack download": "react_core.services.transfer.downloads:fetch_pack",
    "model download": "react_core.services.transfer.downloads:fetch_model",
}
"""Unfinished jobs are stored under these names, so a name stays when its function moves."""


class _RunningJob(Watcher):
    """A job that runs in this process. Its progress is read from here, and stored once a beat for other processes."""

    def __init__(self, db: Database, job: Job) -> None:
        self._db, self.job = db, job
        self.stopping = job.stop_asked
        self.ended = threading.Event()

    def on_text(self, text: str) -> None:
        self.job = self.job.but(text=text)
        self._db.changed.set()

    def on_note(self, note: str, share: float | None = None) -> None:
        self.job = self.job.but(note=note, share=share)
        self._db.changed.set()

    def check(self) -> None:
        if self.stopping:
            raise Cancelled
        if _closing.is_set():
            raise SystemExit  # Ends the thread alone. The job stays active, for the next process.


_working: dict[tuple[Database, str], _RunningJob] = {}
_closing = threading.Event()


@atexit.register
def _close() -> None:
    """A thread that is cut off inside the local model's native code aborts the whole process."""
    _closing.set()
    deadline = time.monotonic() + 5
    for working in list(_working.values()):
        working.ended.wait(deadline - time.monotonic())


def _outcome(db: Database, working: _RunningJob) -> dict[str, str]:
    job = working.job
    try:
        working.check()
        if job.handler not in HANDLERS:
            raise LabError(_("This job was begun by another release of ReAct Lab. Start it again."))
        pkgutil.resolve_name(HANDLERS[job.handler])(Lab(db, job.created_by, job.role), working, **job.payload)
    except Cancelled:
        return {"state": "stopped"}
    except Exception as error:
        if (message := explain(error)) is None:
            _LOG.exception("The job %s failed", job.key)
            message = _(
                "ReAct Lab met a fault of its own ({kind}). The server's log has the details.",
                kind=type(error).__name__,
            )
        return {"state": "failed", "error": message, "error_kind": type(error).__name__}
    return {"state": "done"}


def _work(db: Database, working: _RunningJob) -> None:
    key = working.job.key
    try:
        with in_english():  # Anybody may read what it stores, its notes and its error.
            outcome = _outcome(db, working)
        update_job(db, working.job.but(text="", **outcome))
        _working.pop((db, key))
        leases_on(db).release(f"job:{key}")
        _take_up(db, key)  # The next job may have been submitted while this one held the lease.
    except StoreError as error:
        # Kept in memory, so that the page can still say what happened.
        working.job = working.job.but(state="failed", error=str(error), error_kind=type(error).__name__)
        with suppress(StoreError):
            leases_on(db).release(f"job:{key}")
    finally:
        working.ended.set()
        db.changed.set()


def _take_up(db: Database, key: str) -> None:
    leases = leases_on(db)
    while (job := find_job(db, key)) and job.active and leases.take(f"job:{key}"):
        # The last holder may have finished between our look and our lease.
        if (job := find_job(db, key)) and job.active:
            working = _working[db, key] = _RunningJob(db, job)
            threading.Thread(target=_work, args=(db, working), daemon=True, name=key).start()
            return
        leases.release(f"job:{key}")


def _beat(db: Database) -> None:
    while not _closing.is_set():
        with suppress(LabError):
            for job in active_jobs(db):
                working = _working.get((db, job.key))
                if working is None or working.ended.is_set():
                    _take_up(db, job.key)
                elif job.stop_asked:
                    working.stopping = True
                elif (progress := working.job) != job and not working.stopping:
                    update_job(db, progress)
        time.sleep(_BEAT)


@cache
def keep_working(db: Database) -> None:
    """From now on, this process shares its jobs' progress and takes up the jobs that others left unfinished."""
    threading.Thread(target=_beat, args=(db,), daemon=True, name="jobs").start()


def submit(lab: Lab, key: str, handler: str, **payload: Any) -> bool:
    """Start a job. False when one with this key is already under way, as after a double click."""
    opened = open_job(lab.db, Job(key=key, handler=handler, payload=payload, created_by=lab.user, role=lab.role))
    _take_up(lab.db, key)
    return opened


def job_status(lab: Lab, key: str, wait: float = 0) -> Job | None:
    """The latest job with this key, after giving it up to `wait` seconds to end. It is worded for its reader."""
    working = _working.get((lab.db, key))
    if working and wait:
        working.ended.wait(wait)
        working = _working.get((lab.db, key))
    job = working.job.but(stop_asked=working.stopping) if working else find_job(lab.db, key)
    return job and job_as_told_to(lab, job)


def job_statuses(db: Database, keys: Sequence[str]) -> dict[str, Job]:
    here = {key: working for key in keys if (working := _working.get((db, key)))}
    stored = find_jobs(db, [key for key in keys if key not in here])
    return stored | {key: working.job.but(stop_asked=working.stopping) for key, working in here.items()}


def stop(lab: Lab, key: str) -> None:
    """A paid call that is under way is not waited for, but its reply is kept in the cache."""
    job = job_status(lab, key)
    if job is None or not job.active:
        return
    if lab.role != "owner" and job.created_by != lab.user:
        raise NotAllowed(_("Only the host can stop someone else's work."))
    if working := _working.get((lab.db, key)):
        working.stopping = True
    ask_to_stop(lab.db, key)
