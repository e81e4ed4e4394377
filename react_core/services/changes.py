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

from react_core.common.errors import LabError, one_line
from react_core.common.language import N_, _, current_language, reworded, speaking
from react_core.services.jobs import job_statuses
from react_core.services.lab import Lab
from react_core.services.workshop.access import PEOPLE, ROOM_CALLS
from react_core.store.budgets import totals
from react_core.store.changes import documents_checksum, newest_label, newest_run, run_revisions, study_checksums
from react_core.store.database import Database
from react_core.store.room import BALLOTS, stage_of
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


States = dict[str, JobProgress | int | None]
"""By topic. A number differs after each change, and None is a job or a run that is not there."""


def _jobs(db: Database, keys: Sequence[str]) -> dict[str, JobProgress]:
    return {key: JobProgress.model_validate(job, from_attributes=True) for key, job in job_statuses(db, keys).items()}


# Topics such as `run:ID` and `job:KEY`, which are read together.
_NAMED: dict[str, Callable[[Database, Sequence[str]], dict[str, int] | dict[str, JobProgress]]] = {
    "run": run_revisions,
    "job": _jobs,
    "study": study_checksums,
}
_SINGLE: dict[str, Callable[[Database], int]] = {
    "runs": newest_run,
    "labels": newest_label,
    "stage": lambda db: stage_of(db).revision,
    "sendings": lambda db: stage_of(db).sendings,
    "calls": lambda db: sum(totals(db, ROOM_CALLS).values()),
    "ballots": lambda db: documents_checksum(db, BALLOTS.kind),
    "people": lambda db: documents_checksum(db, PEOPLE.kind),
}


def _read(db: Database, topics: Collection[str]) -> States:
    states: States = {topic: read(db) for topic, read in _SINGLE.items() if topic in topics}
    for kind, read_all in _NAMED.items():
        if names := [topic.removeprefix(f"{kind}:") for topic in topics if topic.startswith(f"{kind}:")]:
            found = read_all(db, names)
            states |= {f"{kind}:{name}": found.get(name) for name in names}
    return states


def _for_reader(states: States) -> States:
    jobs = {topic: job for topic, job in states.items() if isinstance(job, JobProgress)}
    return states | {topic: job.but(note=reworded(job.note), error=reworded(job.error)) for topic, job in jobs.items()}


def check_topics(lab: Lab, topics: Collection[str]) -> None:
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
    return _for_reader(_read(lab.db, topics))


@dataclass(eq=False)
class _Subscription:
    topics: frozenset[str]
    notify: Callable[[States], None]
    language: str = field(default_factory=current_language)
    sent: States = field(default_factory=dict)

    def update(self, states: States) -> None:
        news = {each: states[each] for each in self.topics if each not in self.sent or self.sent[each] != states[each]}
        if news:
            self.sent |= news
            with speaking(self.language):
                self.notify(_for_reader(news))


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
    subscription = _Subscription(frozenset(topics), notify)
    feed.subscriptions.add(subscription)
    lab.db.changed.set()
    return lambda: feed.subscriptions.discard(subscription)
