"""Sorts model calls and tool calls into conversations, and puts a sub-agent's under the call that started it."""

import heapq
import math
from bisect import bisect_right
from collections import Counter, defaultdict, deque
from collections.abc import Iterator
from dataclasses import dataclass, field

from react_core.importers.conversation import tool_schemas
from react_core.importers.draft import decoded
from react_core.importers.messages import Call, Message
from react_core.importers.spans.history import OTHER_FORM, History, Made, Spoken, signature, squashed
from react_core.importers.spans.payloads import call_of
from react_core.importers.spans.span import Span
from react_core.trace import ToolSchema

SIDE_CALL, SUB_AGENT = "side call", "sub-agent"  # not translated
_SHORTEST_EVIDENCE = 8
_MOST_RUNNING = 100
"""A call that is never answered runs for ever. Weighing all such would take quadratic time."""


def _marks(messages: list[Message]) -> Iterator[str]:
    """What a later history would show of these messages, the last first."""
    for each in reversed(messages):
        if each.role == "assistant":
            yield from (call.id for call in each.calls if call.id)
            yield from map(signature, each.calls)
        yield each.call_id if each.role == "tool" else squashed(each.text) if each.role == "assistant" else ""


def _opening(span: Span) -> tuple[str, ...]:
    return tuple(next((each.text for each in span.sent if each.role == role), "") for role in ("system", "user"))


def _histories(models: list[Span]) -> list[History]:
    """A model call goes on with the conversation whose reply it was sent."""
    found: list[History] = []
    by_reply: dict[tuple[object, str], History] = {}
    by_opening: dict[object, History] = {}
    for span in models:
        marks, opening = list(filter(None, _marks(span.sent))), _opening(span)
        keys = ((start, mark) for start in ((opening, span.within), opening, None) for mark in marks)
        history = next(filter(None, map(by_reply.get, keys)), by_opening.get(opening) if marks else None)
        if history is None and found:
            last = found[-1].spans[-1]
            is_retry = span.within is last.within and (not span.sent or (not last.reply and opening == _opening(last)))
            history = found[-1] if is_retry or found[-1].grown_by(span) is not None else None
        if history is None:
            found.append(history := History())
        by_opening[opening] = history
        for mark in filter(None, _marks(span.reply)):
            by_reply |= dict.fromkeys((((opening, span.within), mark), (opening, mark), (None, mark)), history)
        history.add_model_call(span)
    return found


def _next_open(waiting: deque[Made], span: Span) -> Made | None:
    while waiting and (waiting[0].span or waiting[0].end < span.start):
        waiting.popleft()
    return waiting[0] if waiting and waiting[0].start <= span.start else None


def _strings(value: object) -> Iterator[str]:
    if isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from _strings(each)
    elif isinstance(value, str):
        yield squashed(value)


def _evidence(history: History, call: Call) -> int:
    """Whether its task is among the call's arguments, and its last words are in the result."""
    task = squashed(_opening(history.spans[0])[1])
    said = squashed(history.entries[-1].message.text) if history.entries else ""
    given = _strings(decoded(call.arguments))
    is_asked = any(each == task or (len(each) >= _SHORTEST_EVIDENCE and each in task) for each in given if each)
    return is_asked + bool(said and said in squashed(call.result))


def _key(message: Message) -> tuple[str, ...]:
    return (squashed(message.text), *map(signature, message.calls))


@dataclass
class Agents:
    spans: dict[Span | None, list[Span]]
    """The model calls and tool calls, in order, by the tool's span that they are inside."""
    left_out: Counter[str]
    tools: dict[tuple[str, str], ToolSchema] = field(default_factory=dict)
    main: History = field(default_factory=History)
    _called: dict[Made, list[History]] = field(default_factory=lambda: defaultdict(list))
    _said: set[tuple[str, ...]] = field(default_factory=set)

    def _join(self, made: Made, ran: Call, span: Span) -> None:
        """What the model wrote and was shown stands, and the tool's span fills the gaps."""
        call, made.span = made.call, span
        call.arguments = call.arguments if decoded(call.arguments) else ran.arguments or call.arguments
        if call.result and ran.result and not ran.error:
            shown = squashed(call.result)
            differs = any(
                len(each) >= _SHORTEST_EVIDENCE and each not in shown for each in _strings(decoded(ran.result))
            )
            self.left_out[OTHER_FORM] += differs
        call.result = call.result or (call.result if ran.result is None else ran.result)
        call.error |= ran.error

    def _add_tools(self, histories: list[History], spans: list[Span]) -> None:
        calls = sorted((each for history in histories for each in history.made), key=lambda each: each.start)
        left = [(span, call_of(span, self.left_out)) for span in spans]
        for key in (lambda call: call.id and f"{call.id} {call.name}", signature, lambda call: call.name):
            waiting = defaultdict[str, deque[Made]](deque)
            for each in calls:
                waiting[key(each.call)].append(each)
            unmatched = []
            for span, call in left:
                alike = waiting[key(call)] if key(call) else deque()
                # An id that only one call has is trusted above the clocks of two machines.
                is_sure = len(alike) == 1 and call.id and alike[0].call.id == call.id and not alike[0].span
                if made := alike[0] if is_sure else _next_open(alike, span):
                    self._join(made, call, span)
                else:
                    unmatched.append((span, call))
            left = unmatched
        turns = defaultdict[Span | None, list[tuple[float, History]]](list)
        for start, _, model, history in sorted((s.start, s.id, s, h) for h in histories for s in h.spans):
            for within in {model.within, None}:
                turns[within].append((start, history))
        if left and not histories:
            histories.append(History())
        for span, call in left:
            near = turns[span.within] or turns[None] or [(0, histories[0])]
            near[max(bisect_right(near, span.start, key=lambda each: each[0]) - 1, 0)][1].add_tool_call(call, span)

    def _nest(self, histories: list[History]) -> list[History]:
        """Many tracers do not make a sub-agent's spans children of the call. They still fall within its time."""
        calls = deque(sorted(((m, n) for n, h in enumerate(histories) for m in h.made), key=lambda each: each[0].start))
        running: list[tuple[Made, int]] = []
        peers = histories[:1]
        for number, history in list(enumerate(histories))[1:]:
            start, end = history.spans[0].start, history.spans[-1].end
            while calls and calls[0][0].start <= start:
                running.append(calls.popleft())
            running = [(made, owner) for made, owner in running if (made.span or made).end >= start][-_MOST_RUNNING:]
            ranks = {}
            for made, owner in running:
                window, own = made.span or made, history.spans[0].within
                began = own.start if own and own is not histories[owner].spans[0].within else start
                if owner < number and window.start <= began and 0 < end <= window.end:
                    evidence = _evidence(history, made.call)
                    if evidence or window.end < math.inf:
                        ranks[made] = (evidence, owner, evidence and made not in self._called)
            best = heapq.nlargest(2, ranks, key=ranks.__getitem__)
            if best and (len(best) == 1 or ranks[best[0]][0] or ranks[best[0]] > ranks[best[1]]):
                self._called[best[0]].append(history)
            else:
                peers.append(history)
        return peers

    def _inside(self, tool: Span | None) -> list[History]:
        spans = self.spans.get(tool, [])
        histories = _histories([each for each in spans if each.kind != "tool"])
        self._add_tools(histories, [each for each in spans if each.kind == "tool"])
        for history in histories:
            history.close()
        return self._nest(histories)

    def _add_schemas(self, history: History, owner: str, own: str) -> None:
        """Those that the model was offered, then what the tools' spans say of themselves."""
        before, owners = None, dict[str, str]()
        for span in (*history.spans, *(made.span for made in history.made if made.span)):
            if (offered := (span.agent, span.tools)) != before:
                for schema in tool_schemas(span.tools):
                    agent = owner if span.agent in ("", own) else span.agent
                    owners[schema.name] = agent = owners.get(schema.name, agent) if span.kind == "tool" else agent
                    known = self.tools.get((agent, schema.name))
                    if not known or (schema.parameters and not known.parameters):
                        self.tools[agent, schema.name] = schema.but(agent=agent)
            before = offered

    def _merged(self, histories: list[History], *, is_inner: bool) -> list[Message]:
        """The conversations at one level, as one."""
        if not histories:
            return []
        # With no loop among them, they are the stages of a chain.
        is_chain = all(len(each.spans) == 1 and not each.made for each in histories)
        main = histories[0] if is_chain else _main(histories)
        self.main = self.main if is_inner else main
        own = (main.spans or main.entries)[0].agent
        is_team = len({entry.agent for history in histories for entry in history.entries} - {""}) > 1
        entries: list[tuple[Spoken, History]] = []
        for history in histories:
            is_aside = not is_chain and _identity(history) != _identity(main) and history.spans[0].agent in ("", own)
            self._add_schemas(history, SIDE_CALL if is_aside else (own or SUB_AGENT) if is_inner else "", own)
            for entry in history.entries:
                _address(entry, SIDE_CALL if is_aside else entry.agent, own, is_named=is_team or is_inner)
            entries += [(entry, history) for entry in history.entries]
        # The agent's own prompt and task open the run, though a plan may have been made before them.
        turns = (number for number, each in enumerate(main.entries) if each.message.role not in ("system", "user"))
        opening = set(main.entries[: next(turns, None)])
        entries.sort(key=lambda each: (each[0] not in opening, each[0].time))
        is_copy = is_inner and any(each.is_heard and each.message.role == "assistant" for each in main.entries)
        sayers = dict.fromkeys(self._said if is_copy else (), History())
        kept = []
        for entry, history in entries:
            if sayers.setdefault(_key(entry.message), history) is history or not entry.is_heard:
                kept.append(entry.message)
        self._said |= sayers.keys()
        for made in (each for history in histories for each in history.made):
            inner = self._called.get(made, []) + (self._inside(made.span) if made.span else [])
            made.call.inner = self._merged(inner, is_inner=True)
        return kept

    def messages(self) -> list[Message]:
        return self._merged(self._inside(None), is_inner=False)


def _identity(history: History) -> tuple[str, str]:
    return (history.spans[0].agent, _opening(history.spans[0])[0]) if history.spans else ("", "")


def _main(histories: list[History]) -> History:
    """The first agent's conversation, and not a call of its framework's to plan, route or write a title."""
    if len(histories) == 1:
        return histories[0]
    own = [each for each in histories if _identity(each)[0] == _identity(histories[0])[0]]
    longest = max(own, key=lambda each: (bool(each.made), len(each.spans), each.spans[-1].end - each.spans[0].start))
    return next(each for each in own if _identity(each) == _identity(longest))


def _address(entry: Spoken, agent: str, own: str, *, is_named: bool) -> None:
    message = entry.message
    if message.role == "assistant" and not (entry.is_heard and message.name and is_named):
        message.name = agent if is_named or agent == SIDE_CALL else ""
    elif agent == SIDE_CALL or (message.role == "system" and entry.agent not in ("", own)):
        message.to = agent
