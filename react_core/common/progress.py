"""How slow work reports its progress, and learns that it should stop."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from math import ceil

from react_core.common.language import _


class Watcher:
    """Hears how slow work is going. This one ignores it."""

    def on_text(self, text: str) -> None:
        """The reply so far."""

    def on_note(self, note: str, share: float | None = None) -> None:
        """What is happening, and what share of it is done."""

    def on_wait(self, reason: str, seconds: float) -> None:
        """A service's limit holds the work up for so much longer. 0 ends the wait."""
        self.on_note(_("Waiting {n} s. {our_reason}", n=ceil(seconds), our_reason=reason) if seconds else "")

    def check(self) -> None:
        """Raises Cancelled if the user has asked to stop."""


SILENT = Watcher()
current_watcher = ContextVar("current_watcher", default=SILENT)
"""For what an environment calls, which is handed no watcher."""


@contextmanager
def watched_by(watcher: Watcher) -> Iterator[None]:
    token = current_watcher.set(watcher)
    try:
        yield
    finally:
        current_watcher.reset(token)
