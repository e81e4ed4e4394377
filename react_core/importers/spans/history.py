"""One conversation, from model calls that each repeat its history and from the spans of its tools."""

import json
import math
import re
from bisect import bisect_right
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from itertools import pairwise

from react_core.common.language import N_
from react_core.importers.draft import decoded
from react_core.importers.messages import Call, Message, text_of
from react_core.importers.spans.span import Span

OTHER_FORM = N_("Outputs of tools that the model was shown in another form, which is kept")
_OBSERVES = re.compile(r"(?:Call id: \S+\s*)?(?:Observation ?\d*:\s*|(?=Error:))")
_CUE = re.compile(r"Thought ?\d{0,4}:\Z")
_INTERPRETER = "python_interpreter"
"""What smolagents calls a reply's code when it sends it back."""
_MOST_GLUE = 60
"""The characters that a framework may put around the results that it joins."""


def squashed(text: str | None) -> str:
    """For telling whether two texts are one. A framework may trim a text, or quote it as JSON or as Python does."""
    bare = (text or "").replace("\\n", "").replace("\\t", "").replace("\\", "")
    return "".join(bare.replace('"', "").replace("'", "").split())


def signature(call: Call) -> str:
    """Leaves out the id, which differs between a reply and the history in some tracers, and a lone argument's name."""
    given = decoded(call.arguments) or ""
    given = next(iter(given.values())) if isinstance(given, dict) and len(given) == 1 else given
    return f"{call.name} {given if isinstance(given, str) else json.dumps(given, sort_keys=True, ensure_ascii=False)}"


@dataclass(slots=True, eq=False)
class Spoken:
    message: Message
    time: float
    place: float
    agent: str = ""
    is_heard: bool = False
    """It is known from a history, so it may have been said in another conversation of the trace."""


@dataclass(slots=True, eq=False)
class Made:
    """A call, and the time in which it can have run."""

    call: Call
    entry: Spoken
    start: float
    end: float = math.inf
    is_heard: bool = False
    """A history has shown its result."""
    span: Span | None = None


@dataclass(eq=False)
class History:
    spans: list[Span] = field(default_factory=list)
    entries: list[Spoken] = field(default_factory=list)
    made: list[Made] = field(default_factory=list)
    _replies: list[Spoken] = field(default_factory=list)
    _counts: Counter[tuple[str, str]] = field(default_factory=Counter)
    _by_signature: dict[str, list[Made]] = field(default_factory=lambda: defaultdict(list))
    _by_id: dict[str, Made] = field(default_factory=dict)
    _open: list[Made] = field(default_factory=list)
    """The calls of the last reply."""

    def _add(self, message: Message, time: float, *, is_heard: bool) -> Spoken:
        time = max(time, self.entries[-1].time) if self.entries else time
        agent = self.spans[-1].agent if self.spans else ""
        self.entries.append(entry := Spoken(message, time, len(self.entries), agent, is_heard))
        if message.role == "assistant":
            self._replies.append(entry)
        return entry

    def _register(self, call: Call, entry: Spoken, start: float, end: float = math.inf) -> Made:
        self.made.append(made := Made(call, entry, start, end))
        self._by_signature[signature(call)].append(made)
        self._by_id[call.id] = made
        return made

    def _take_result(self, result: Message, turn: list[Made], *, is_alone: bool) -> bool:
        """False for one that is of no call, or of several."""
        if not (result.call_id or result.name) and (_OBSERVES.match(result.text) or (is_alone and len(turn) > 1)):
            return False
        made = self._by_id.get(result.call_id) if result.call_id else None
        if made not in turn:
            same_id = [each for each in turn if each.call.id == result.call_id != ""]
            named = [each for each in turn if each.call.name == result.name]
            made = next(iter(same_id or ([made] if made else named or turn)), None)
        if made is None:
            return False
        if made in turn:
            turn.remove(made)
        if not made.is_heard:
            made.call.result, made.call.error, made.is_heard = result.text, result.error, True
            made.entry.message.left_out += result.left_out
        return True

    def _known_call(self, call: Call, left: Counter[str], total: Counter[str]) -> Made | None:
        """A history may have lost its start, so equal calls are counted from its end."""
        key = signature(call)
        alike = self._by_signature[key]
        place = max(len(alike), total[key]) - left[key]
        left[key] -= 1
        if place < len(alike):
            return alike[place]
        made = self._by_id.get(call.id) if call.id else None
        if made and made in self._open and made.call.name == call.name and not made.is_heard:
            alike.append(made)
            return made
        return None

    def _rewritten(self, text: str, time: float) -> Spoken | None:
        """The last reply, if this is that with its reasoning cut off or something joined to it."""
        if not self.entries or (last := self.entries[-1]).is_heard or last.message.role != "assistant":
            return None
        said = last.message.text
        if not said or squashed(said) not in squashed(text):
            return last if squashed(text) in squashed(said) else None
        if _OBSERVES.match(rest := text.partition(said)[2].strip()):
            self._add(Message("user", _CUE.sub("", rest).strip()), time, is_heard=True)
        else:
            last.message.text = text
        return last

    def _hear_turn(self, said: Message, known: list[Made | None], span: Span, *, is_new: bool) -> list[Made]:
        entry = next((each.entry for each in known if each), None)
        if is_new:
            entry = self._rewritten(said.text, span.start) or entry
        elif said.text and not all(known) and not entry and self._replies:
            last = self._replies[-1]
            entry = last if not last.message.calls and squashed(last.message.text) == squashed(said.text) else None
        calls, said.calls = said.calls, []
        if entry:
            entry.message.text = entry.message.text or said.text
            entry.message.thinking = entry.message.thinking or said.thinking
        elif is_new or not all(known):
            entry = self._add(said, span.start, is_heard=True)
        turn = []
        for call, found in zip(calls, known, strict=True):
            if found is None and entry:
                entry.message.calls.append(call)
                before = self.spans[-2].start if self.spans[1:] else -math.inf
                turn.append(self._register(call, entry, before, span.start))
            elif found:
                turn.append(found)
            self._by_id[call.id] = turn[-1]
        return turn

    def _hear(self, span: Span) -> None:
        sent, seen, turn = span.sent, Counter[tuple[str, str]](), list(self._open)
        total = Counter(signature(call) for each in sent for call in each.calls)
        left = total.copy()
        replies = [number for number, each in enumerate(sent) if each.role == "assistant"]
        # In a history that was trimmed, counting would miss a user who says the same thing again.
        is_trimmed = 0 < len(replies) < len(self._replies) and self.entries[-1].message.role == "assistant"
        for number, each in enumerate(sent):
            is_alone = sum(other.role == "tool" for other in sent[max(number - 1, 0) : number + 2]) == 1
            if each.role == "tool" and self._take_result(each, turn, is_alone=is_alone):
                continue
            seen[key := (each.role, squashed(each.text))] += 1
            is_new = bool(each.text) and seen[key] > self._counts[key]
            self._counts[key] += is_new
            if each.role == "assistant":
                known = [self._known_call(call, left, total) for call in each.calls]
                turn = self._hear_turn(each, known, span, is_new=is_new)
            elif is_new or (is_trimmed and number > replies[-1] and each.role != "system"):
                self._add(each, span.start, is_heard=True)

    def grown_by(self, span: Span) -> str | None:
        """For an agent that keeps its whole history in one prompt: what follows the last reply there."""
        before = self.spans[-1]
        if not (before.sent and before.reply and len(span.sent) == len(before.sent)):
            return None
        old, new, said = before.sent[-1].text, span.sent[-1].text, before.reply[-1].text
        if not (said and old and new.startswith(old) and said in new[len(old) :]):
            return None
        return _CUE.sub("", new[len(old) :].partition(said)[2]).strip()

    def add_model_call(self, span: Span) -> None:
        grown = self.grown_by(span) if self.spans else None
        self.spans.append(span)
        for made in self._open:
            made.end = min(made.end, span.start)
        if grown is None:
            self._hear(span)
        elif grown:
            self._add(Message("user", grown), span.start, is_heard=True)
        turn: list[Made] = []
        self._open = [] if span.reply else self._open
        for each in span.reply:
            if each.role != "tool" or not self._take_result(each, turn, is_alone=False):
                self._counts[each.role, squashed(each.text)] += 1
                entry = self._add(each, span.end, is_heard=False)
                self._open = [self._register(call, entry, span.start) for call in each.calls]
                turn = list(self._open)

    def add_tool_call(self, call: Call, span: Span) -> Made:
        """One that no reply holds as a native call. It goes with the reply before it, if that names the tool."""
        number = bisect_right(self._replies, span.start, key=lambda entry: entry.time)
        entry = self._replies[number - 1] if number else None
        if entry is None or call.name not in entry.message.text:
            opening = not self._replies or self._replies[0].time > span.start
            place = math.inf if opening or entry is None else entry.place + 0.5
            self.entries.append(entry := Spoken(Message("assistant"), span.start, place, span.agent))
        entry.message.calls.append(call)
        self.made.append(made := Made(call, entry, span.start, span.end, span=span))
        return made

    def close(self) -> None:
        """Puts the turns in order, and gives results that came as plain messages to their calls."""
        self.entries.sort(key=lambda entry: (entry.time, entry.place))
        taken = {
            after
            for before, after in pairwise(self.entries)
            if before.message.calls and _is_taken(after.message, before.message)
        }
        self.entries = [each for each in self.entries if each not in taken]
        self.made = [each for each in self.made if any(call is each.call for call in each.entry.message.calls)]


def _is_taken(result: Message, turn: Message) -> bool:
    label = _OBSERVES.match(result.text)
    if not (result.role == "user" and label) and not (result.role == "tool" and not result.call_id):
        return False
    text = result.text[label.end() :] if label else result.text
    ran = [call for call in turn.calls if call.result is not None]
    waiting = [call for call in turn.calls if call.result is None]
    whole, parts = squashed(text), [squashed(text_of(call.result)) for call in ran]
    is_shown = all(part in whole for part in parts)
    repeats = ran and (is_shown or len(turn.calls) == 1) and all(call.name == _INTERPRETER for call in waiting)
    if repeats and (len(ran) == 1 or len(whole) - sum(map(len, parts)) < _MOST_GLUE):
        turn.calls, turn.left_out = ran, turn.left_out + [OTHER_FORM] * (not is_shown)
        ran[0].result = text if len(ran) == 1 else ran[0].result
    elif waiting:
        waiting[-1].result = text
    else:
        return False
    turn.left_out += result.left_out
    return True
