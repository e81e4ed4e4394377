"""Gives callers the model one at a time, in the order they came."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from react_core.common.language import ngettext
from react_core.common.progress import Watcher


class WaitingLine:
    def __init__(self) -> None:
        self._moved = threading.Condition()
        self._tickets: list[object] = []

    @contextmanager
    def turn(self, watcher: Watcher) -> Iterator[None]:
        ticket, told = object(), 0
        try:
            with self._moved:
                self._tickets.append(ticket)
            while ahead := self._ahead_of(ticket, told):
                watcher.check()
                if ahead != told:
                    watcher.on_note(
                        ngettext(
                            "Waiting for the local model: {n} request ahead",
                            "Waiting for the local model: {n} requests ahead",
                            ahead,
                        )
                    )
                    told = ahead
            watcher.check()
            yield
        finally:
            with self._moved:
                self._tickets.remove(ticket)
                self._moved.notify_all()

    def _ahead_of(self, ticket: object, before: int) -> int:
        """Waits a moment for the line to move, and no longer, so that the caller can be cancelled."""
        with self._moved:
            if before and self._tickets.index(ticket) == before:
                self._moved.wait(0.2)
            return self._tickets.index(ticket)
