"""Counts what a batch spends, and keeps it under its cap however many calls are in flight."""

import math
import threading
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from react_core.common.errors import LabError, OverBudget
from react_core.common.language import _
from react_core.common.progress import SILENT, Watcher
from react_core.models.base import Model, Request
from react_core.models.hosted import THINKING_ROOM, WRITING_ROOM
from react_core.services.batches.prices import Price, dollars, price_of
from react_core.services.lab import Lab
from react_core.store.budgets import balance, reserve, settle
from react_core.trace import ModelSpec, Record, Reply

_NANO = 10**9
_MOST = 10**9
_FRAMING_TOKENS = 1000
"""Room for what a provider adds to a request, such as its own instructions on tools."""
_LIMIT_NAMES = ("max_tokens", "max_completion_tokens", "max_output_tokens")


class Cap(Record):
    """For the batch's whole life. Cached replies are free."""

    calls: int | None = None
    dollars: float | None = None


@dataclass(frozen=True)
class Spending:
    calls: int
    dollars: float
    """On the models whose price is known."""


def check_cap(lab: Lab, cap: Cap, models: Iterable[ModelSpec]) -> None:
    if not all(each is None or 0 < each <= _MOST for each in (cap.calls, cap.dollars)):
        raise LabError(_("A cap must be above 0 and at most {most:,}. Type another, or leave it out.", most=_MOST))
    for model in models:
        if cap.dollars is not None and price_of(lab, model) is None:
            raise LabError(
                _(
                    "The price of {name} is unknown, so a cap on cost could not hold. Cap the calls instead, or "
                    "type its price on the Experiments page.",
                    name=model.name,
                )
            )


def _keys(uid: str) -> tuple[str, str]:
    return f"batch:{uid}:calls", f"batch:{uid}:nanodollars"


def spending_of(lab: Lab, uid: str) -> Spending:
    calls, cost = (balance(lab.db, key).spent for key in _keys(uid))
    return Spending(calls, cost / _NANO)


class SpendingMeter:
    """One for all of a batch's threads."""

    def __init__(self, lab: Lab, uid: str, cap: Cap) -> None:
        self._db, self._cap = lab.db, cap
        self._calls, self._cost = _keys(uid)
        limits = {self._calls: cap.calls, self._cost: None if cap.dollars is None else int(cap.dollars * _NANO)}
        self._limits = {key: limit for key, limit in limits.items() if limit is not None}
        self._in_flight = 0
        self._settled = threading.Condition()

    def _amounts(self, cost: float) -> dict[str, int]:
        return {self._calls: 1, self._cost: math.ceil(cost * _NANO)}

    def hold(self, highest_cost: Callable[[], float], watcher: Watcher) -> float:
        """Calls in flight mostly cost less than is held for them, so the cap is reached only once they are in.

        Their replies may also lower this call's highest cost, which is therefore asked again. Returns what is held.
        """
        if not self._limits:
            return highest_cost()
        with self._settled:
            while full := reserve(self._db, self._amounts(most := highest_cost()), self._limits):
                if not self._in_flight:
                    raise self._reached(full, most)
                self._settled.wait(1)
                watcher.check()
            self._in_flight += 1
            return most

    def pay(self, most: float, cost: float | None) -> None:
        """`cost` is None for a call that the service turned away."""
        spent = {} if cost is None else self._amounts(cost)
        if not self._limits:
            settle(self._db, {}, spent)
            return
        with self._settled:
            self._in_flight -= 1
            self._settled.notify()
            settle(self._db, self._amounts(most), spent)

    def _reached(self, key: str, most: float) -> OverBudget:
        if key == self._calls:
            return OverBudget(_("The cap of {calls:,} calls is reached. Raise it to go on.", calls=self._cap.calls))
        cap = dollars(self._cap.dollars)
        return OverBudget(
            _(
                "The next call could cost {most} and pass the cap of {cap}. Raise it to go on.",
                most=dollars(most),
                cap=cap,
            )
        )


class _Listener(Watcher):
    def __init__(self, watcher: Watcher) -> None:
        self._watcher = watcher
        self.heard = False

    def on_text(self, text: str) -> None:
        self.heard = True
        self._watcher.on_text(text)

    def on_note(self, note: str, share: float | None = None) -> None:
        self._watcher.on_note(note, share)

    def check(self) -> None:
        self._watcher.check()


@dataclass
class MeteredModel:
    """Belongs under the cache, where only the calls that are paid for pass."""

    model: Model
    price: Price | None
    meter: SpendingMeter
    _thinks: bool | None = None
    """None until a reply has shown the token limit that is really sent."""

    @property
    def spec(self) -> ModelSpec:
        return self.model.spec

    def _most(self, request: Request) -> float:
        if self.price is None:
            return 0.0
        # No token is shorter than a byte.
        read = len(repr(request).encode(errors="replace")) + _FRAMING_TOKENS
        # A reply that was spoiled is asked for a second time, with more room. Any model may turn out to think.
        first, second = (THINKING_ROOM * (self._thinks is not False), THINKING_ROOM + WRITING_ROOM)
        return sum(self.price.at_most(read, request.max_tokens + room) for room in (first, second))

    def complete(self, request: Request, watcher: Watcher = SILENT) -> Reply:
        most, listener = self.meter.hold(lambda: self._most(request), watcher), _Listener(watcher)
        try:
            reply = self.model.complete(request, listener)
        except BaseException:
            # A reply that broke off is billed, and its counts never came.
            self.meter.pay(most, most if listener.heard else None)
            raise
        self._thinks = bool(self._thinks) or any(reply.sent.get(name, 0) > request.max_tokens for name in _LIMIT_NAMES)
        if self.price and reply.input_tokens is not None and reply.output_tokens is not None:
            self.meter.pay(most, self.price.at_most(reply.input_tokens, reply.output_tokens, reply.cached_tokens))
        else:
            self.meter.pay(most, most)
        return reply
