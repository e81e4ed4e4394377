"""The model as the lab calls it: no request is paid for twice, and passing outages are waited out."""

import random
import time
from dataclasses import dataclass
from functools import partial

from react_core.common.errors import Outage
from react_core.common.language import _
from react_core.common.progress import SILENT, Watcher
from react_core.common.storable import as_json
from react_core.models.base import Model, Request
from react_core.models.local.files import known_models
from react_core.services.lab import Lab
from react_core.services.threads import until_stopped
from react_core.store.leases import leases_on
from react_core.store.replies import find_reply, insert_reply
from react_core.trace import ModelSpec, Reply

LONGEST_WAIT = 60.0
FIRST_WAIT = 1.0


def pause(seconds: float, watcher: Watcher) -> None:
    """Sleep, but let the user stop."""
    until = time.monotonic() + seconds
    while (left := until - time.monotonic()) > 0:
        watcher.check()
        time.sleep(min(left, 0.1))


@dataclass
class PacedModel:
    """Shared by many threads. When the service tells one of them to wait, they all do."""

    model: Model
    _not_before: float = 0.0

    @property
    def spec(self) -> ModelSpec:
        return self.model.spec

    def complete(self, request: Request, watcher: Watcher = SILENT) -> Reply:
        while (left := self._not_before - time.monotonic()) > 0:
            pause(left * random.uniform(1, 1.2), watcher)
        try:
            return self.model.complete(request, watcher)
        except Outage as outage:
            if outage.retry_after and outage.retry_after <= LONGEST_WAIT:
                self._not_before = max(self._not_before, time.monotonic() + outage.retry_after)
            raise


@dataclass(frozen=True)
class CachedModel:
    lab: Lab
    model: Model
    retries: int = 2
    batch: str = ""
    """A batch's uid. It takes no sample from outside itself, and no reply of a model that may have been swapped."""

    @property
    def spec(self) -> ModelSpec:
        return self.model.spec

    def _is_repeatable(self, request: Request) -> bool:
        if request.temperature == 0 and self.spec.backend == "local" and self.spec.name in known_models():
            return True
        stored = find_reply(self.lab.db, request.key(self.spec)) if self.spec.backend == "local" else None
        return stored is not None and stored.origin == "recorded"

    def complete(self, request: Request, watcher: Watcher = SILENT) -> Reply:
        if self.batch and not self._is_repeatable(request):
            request = request.but(sample=f"{self.batch}/{request.sample}")
        db, key = self.lab.db, request.key(self.spec)
        leases = leases_on(db)
        while (reply := find_reply(db, key)) is None:
            if not leases.take(f"reply:{key}"):
                watcher.on_note(_("The same request is already on its way"))
                pause(0.15, watcher)
                continue
            call = partial(self._call_once, request, key, watcher)
            # The local model heeds Stop by itself, and must not be left running when the process ends.
            if fresh := call() if self.spec.backend == "local" else until_stopped(call, watcher):
                return fresh
        return reply if reply.origin == "recorded" else reply.but(origin="cached")

    def _call_once(self, request: Request, key: str, watcher: Watcher) -> Reply | None:
        """Gives up the lease at its end. None when the last holder finished between our look and our lease."""
        db = self.lab.db
        try:
            if find_reply(db, key) is not None:
                return None
            reply = self._complete_with_retries(request, watcher)
            with db.write() as connection:
                insert_reply(connection, key, reply)
            # As stored: half a surrogate pair in a reply could not be sent in the next request.
            return Reply.model_validate_json(as_json(reply))
        finally:
            leases_on(db).release(f"reply:{key}")

    def _complete_with_retries(self, request: Request, watcher: Watcher) -> Reply:
        for attempt in range(self.retries):
            try:
                return self.model.complete(request, watcher)
            except Outage as outage:
                wait = outage.retry_after or min(FIRST_WAIT * 2**attempt * random.uniform(0.5, 1), LONGEST_WAIT)
                if not outage.passing or wait > LONGEST_WAIT:
                    raise
                watcher.on_text("")
                if self.lab.role == "owner":
                    watcher.on_note(_("{our_outage} Trying again in {wait:.0f} s.", our_outage=outage, wait=wait))
                else:
                    watcher.on_note(_("The room's model did not answer. Trying again in {wait:.0f} s.", wait=wait))
                pause(wait, watcher)
        return self.model.complete(request, watcher)
