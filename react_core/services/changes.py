"""Tells subscribers what has changed. One thread a process reads each topic once, however many listen to it.

A topic has a state, and no history: a subscriber gets the present state and then each new one. So one that was away
catches up by subscribing again.
"""

import logging
import threading
import time
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Literal

from react_core.common.errors import LabError, NotAllowed, one_line
from react_core.common.language import N_, _, current_language, speaking
from react_core.records.jobs import Job
from react_core.records.room import Lead
from react_core.services.jobs import job_statuses
from react_core.services.lab import Lab
from react_core.services.workshop.access import PEOPLE, ROOM_CALLS
from react_core.services.workshop.joining import CLAIMANT, CLAIMS
from react_core.services.workshop.limits import REVEALED
from react_core.services.workshop.troubles import job_as_told_to
from react_core.store.budgets import totals
from react_core.store.changes import (
    documents_checksum,
    documents_extent,
    failures_checksum,
    newest_label,
    newest_run,
    run_revisions,
    study_checksums,
)
from react_core.store.database import Database
from react_core.store.room import BALLOTS, PLACES, stage_of
from react_core.trace import Record

MOST_TOPICS = 32
_LONGEST_TOPIC = 1000
_OTHER_PROCESSES_SECONDS = 0.4
_LEAST_REST_SECONDS = 0.03
_OPEN_JOBS = ("job:run:", "job:diagnosis:", "job:batch-repairs:")
_LOG = logging.getLogger(__name__)


class JobProgress(Record):
    state: Literal["active", "done", "failed", "stopped"]
    stop_asked: bool
    text: str
    note: str
    share: float | None
    error: str
    error_kind: str
    created_at: str


States = dict[str, JobProgress | Lead | int | None]
"""By topic. A number differs after each change, and None is a job or a run that is not there."""
_Stored = dict[str, Job | Lead | int | None]

# Topics such as `run:ID` and `job:KEY`, which are read together.
_NAMED: dict[str, Callable[[Database, Sequence[str]], dict[str, int] | dict[str, Job]]] = {
    "run": run_revisions,
    "job": job_statuses,
    "study": study_checksums,
}
_SINGLE: dict[str, Callable[[Database], Lead | int | None]] = {
    "runs": newest_run,
    "labels": newest_label,
    "stage": lambda db: stage_of(db).revision,
    "sendings": lambda db: stage_of(db).sendings,
    "calls": lambda db: sum(totals(db, ROOM_CALLS).values()),
    "ballots": lambda db: documents_checksum(db, BALLOTS.kind),
    "people": lambda db: documents_checksum(db, PEOPLE.kind),
    "lead": lambda db: stage_of(db).lead,
    "hidden": lambda db: int(stage_of(db).gold_hidden),
    "revealed": lambda db: documents_checksum(db, REVEALED.kind),
    "claims": lambda db: documents_checksum(db, CLAIMS.kind),
    # not translated
    "progress": lambda db: documents_extent(db, ["lesson answer", PLACES.kind]),
    "failures": failures_checksum,
}


def _read(db: Database, topics: Collection[str]) -> _Stored:
    states: _Stored = {topic: read(db) for topic, read in _SINGLE.items() if topic in topics}
    for kind, read_all in _NAMED.items():
        if names := [topic.removeprefix(f"{kind}:") for topic in topics if topic.startswith(f"{kind}:")]:
            found = read_all(db, names)
            states |= {f"{kind}:{name}": found.get(name) for name in names}
    return states


def _as_told_to(lab: Lab, stored: _Stored) -> States:
    def progress(job: Job) -> JobProgress:
        return JobProgress.model_validate(job_as_told_to(lab, job), from_attributes=True)

    return {topic: progress(state) if isinstance(state, Job) else state for topic, state in stored.items()}


def check_topics(lab: Lab, topics: Collection[str]) -> None:
    if lab.role == CLAIMANT and set(topics) - {"claims"}:
        raise NotAllowed(_("Join the room first. Reload the page to be asked for the code."))
    if len(topics) > MOST_TOPICS:
        raise LabError(_("A page can follow at most {most} things.", most=MOST_TOPICS))
    for topic in topics:
        known = topic in _SINGLE or topic.startswith(tuple(f"{kind}:" for kind in _NAMED))
        if not known or len(topic) > _LONGEST_TOPIC:
            raise LabError(_("There is no topic {topic!r}.", topic=one_line(topic, 40)))
        if topic.startswith("job:") and not topic.startswith(_OPEN_JOBS):
            lab.require_owner(N_("follow that job"))


def current_states(lab: Lab, topics: Collection[str]) -> States:
    check_topics(lab, topics)
    return _as_told_to(lab, _read(lab.db, topics))


@dataclass(eq=False)
class _Subscription:
    lab: Lab
    topics: frozenset[str]
    notify: Callable[[States], None]
    language: str = field(default_factory=current_language)
    sent: _Stored = field(default_factory=dict)

    def update(self, states: _Stored) -> None:
        news = {each: states[each] for each in self.topics if each not in self.sent or self.sent[each] != states[each]}
        if news:
            self.sent |= news
            with speaking(self.language):
                self.notify(_as_told_to(self.lab, news))


class _Feed:
    def __init__(self, db: Database) -> None:
        self._db = db
        self.subscriptions: set[_Subscription] = set()
        threading.Thread(target=self._watch, daemon=True, name="changes").start()

    def _watch(self) -> None:
        while True:
            self._db.changed.wait(_OTHER_PROCESSES_SECONDS if self.subscriptions else None)
            self._db.changed.clear()
            began, subscriptions = time.thread_time(), list(self.subscriptions)
            try:
                states = _read(self._db, {topic for each in subscriptions for topic in each.topics})
                for subscription in subscriptions:
                    subscription.update(states)
            except LabError:
                pass  # The database may be back by the next round.
            except Exception:  # If this thread ended, no tab would hear of anything again.
                _LOG.exception("Could not look for changes")
            # At most a twentieth of a core, so that under load the news comes in fewer and larger pieces.
            time.sleep(max(_LEAST_REST_SECONDS, 19 * (time.thread_time() - began)))


_STARTING = threading.Lock()
_feed_of = cache(_Feed)


def subscribe(lab: Lab, topics: Collection[str], notify: Callable[[States], None]) -> Callable[[], None]:
    """`notify` is called on the watching thread, and must not block. Returns what ends the subscription."""
    check_topics(lab, topics)
    with _STARTING:
        feed = _feed_of(lab.db)
    subscription = _Subscription(lab, frozenset(topics), notify)
    feed.subscriptions.add(subscription)
    lab.db.changed.set()
    return lambda: feed.subscriptions.discard(subscription)
