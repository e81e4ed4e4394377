"""Keeps all the threads of a process within what a wiki's servers allow."""

import threading
import time
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from urllib.parse import urlsplit

from react_core.common.errors import WikiOutage
from react_core.common.language import _
from react_core.common.progress import current_watcher

# Wikimedia's published limits, which count over all its sites together.
ANONYMOUS_PER_MINUTE = 10
IDENTIFIED_PER_MINUTE = 200
AT_ONCE = 3
LONGEST_WAIT = 60.0
"""A server that asks for a longer pause is reported, not waited for."""

_WIKIMEDIA = (
    *("wikipedia", "wikimedia", "wiktionary", "wikibooks", "wikinews", "wikiquote", "wikisource", "wikiversity"),
    *("wikivoyage", "wikidata", "wikifunctions", "mediawiki"),
)


def allowance(per_minute: int) -> str:
    """The limit in words, and the way to a higher one."""
    if per_minute > ANONYMOUS_PER_MINUTE:
        return _("Wikipedia allows {per_minute} requests a minute.", per_minute=per_minute)
    return _(
        "Wikipedia allows {per_minute} requests a minute, or {most} with your email address. "
        "Set REACT_LAB_CONTACT, or in the app type it under Options on Step.",
        per_minute=per_minute,
        most=IDENTIFIED_PER_MINUTE,
    )


class RateLimiter:
    """Lets requests through to one operator's servers. All obey `hold`; only a metered one counts requests."""

    def __init__(self, *, metered: bool) -> None:
        self.metered = metered
        self._lock = threading.Lock()
        self._slots = threading.Semaphore(AT_ONCE) if metered else nullcontext()
        self._sent: deque[float] = deque(maxlen=IDENTIFIED_PER_MINUTE)
        self._held_until = 0.0

    def hold(self, seconds: float) -> None:
        with self._lock:
            self._held_until = max(self._held_until, time.monotonic() + seconds)

    @contextmanager
    def entered(self, per_minute: int) -> Iterator[None]:
        """Waits with no slot held, so that everyone who is held up hears why, and can stop."""
        watcher, waited = current_watcher.get(), False
        while True:
            with self._slots:
                if not (wait := self._claim(per_minute)):
                    if waited:
                        watcher.on_wait("", 0)
                    yield
                    return
            held = self._held_until > time.monotonic()
            watcher.on_wait(_("The wiki is busy, and asked for a pause.") if held else allowance(per_minute), wait)
            watcher.check()
            time.sleep(min(wait, 1))
            waited = True

    def _claim(self, per_minute: int) -> float:
        """Counts a request and gives 0, or gives the seconds to wait before asking again."""
        with self._lock:
            now = time.monotonic()
            wait = self._held_until - now
            if wait > LONGEST_WAIT:
                message = _(
                    "The wiki asked for a pause, of which {wait:.0f} s remain. Wait, or use the offline wiki.",
                    wait=wait,
                )
                raise WikiOutage(message, passing=True, retry_after=wait)
            if self.metered and len(self._sent) >= per_minute:
                wait = max(wait, self._sent[-per_minute] + 60 - now)
            if wait > 0:
                return wait
            self._sent.append(now)
            return 0


_LIMITERS = {"wikimedia": RateLimiter(metered=True)}


def limiter_for(url: str) -> RateLimiter:
    parts = urlsplit(url)
    host = f".{(parts.hostname or '').rstrip('.')}"
    if host.endswith(tuple(f".{site}.org" for site in _WIKIMEDIA)):
        return _LIMITERS["wikimedia"]
    return _LIMITERS.setdefault(f"{host}:{parts.port}", RateLimiter(metered=False))
