"""Messages saved one a line, as are the sessions of Claude Code and Codex."""

from collections import Counter
from dataclasses import dataclass, field, replace
from typing import Any

from react_core.common.errors import LabError
from react_core.common.language import N_, _, english
from react_core.files.json_records import JsonRecord
from react_core.files.problems import Problem
from react_core.importers.base import MESSAGE_FIELD, ImportedRun, JsonReader, JsonRecords, drafted
from react_core.importers.chats import read_chat
from react_core.importers.fields import TRACE
from react_core.importers.messages import is_message, text_of

TITLE = N_("one message a line, as in Claude Code and Codex sessions")
_SESSION = ("sessionId", "session_id", "conversation_id", "thread_id")
_HOLDS_MORE = {*TRACE, "prompt", "chat_history", "choices", "request", "response", "completion"}
_EVENTS = {
    "payload": ("session_meta", "turn_context", "event_msg", "compacted"),
    "sessionId": ("system", "progress", "attachment", "queue-operation", "last-prompt", "custom-title"),
    "leafUuid": ("summary",),
    "snapshot": ("file-history-snapshot",),
}
"""The types of a session's other lines, by a field that they have."""
_MOST_MESSAGES = 10_000


@dataclass
class MessageLines:
    messages: list[dict[str, Any]] = field(default_factory=list)
    fields: dict[str, Any] = field(default_factory=dict)
    left_out: Counter[str] = field(default_factory=Counter)

    def is_ended_by(self, line: dict[str, Any]) -> bool:
        """A system prompt, or another session's id, begins the next conversation."""
        last = self.messages[-1] if self.messages else line
        if any(name in line and last.get(name, line[name]) != line[name] for name in _SESSION):
            return True
        opens = line.get("type") == "session_meta" or line.get("role") == "system" != last.get("role")
        return opens and bool(self.messages)

    def add(self, line: dict[str, Any]) -> None:
        is_event, inner = _is_event(line), line.get("payload") or line.get("message")
        about = line | inner if isinstance(inner, dict) else line
        prompt = about.get("base_instructions") or about.get("instructions") if is_event else None
        session = next(filter(None, map(about.get, ("id",) if line.get("type") == "session_meta" else _SESSION)), None)
        for name, value in {"model": about.get("model"), "system": prompt and text_of(prompt), "id": session}.items():
            self.fields[name] = self.fields.get(name) or value
        if is_event:
            self.left_out[english("Lines of the type {type}", type=line["type"])] += 1
        elif line.get("isSidechain") and self.messages and not self.messages[0].get("isSidechain"):
            self.left_out[N_("Messages of sub-agents")] += 1
        else:
            self.messages.append(line)


def _is_event(line: dict[str, Any]) -> bool:
    return any(name in line and line.get("type") in kinds for name, kinds in _EVENTS.items())


def _is_line(value: object) -> bool:
    if not isinstance(value, dict) or not _HOLDS_MORE.isdisjoint(value) or value.get("object") == "response":
        return False
    return _is_event(value) or is_message(value, named=False)


def _is_session(value: object) -> bool:
    """Its lines, saved as one array."""
    return isinstance(value, list) and any(isinstance(each, dict) and _is_event(each) for each in value[:20])


def _lines(records: JsonRecords) -> JsonRecords:
    for record in records:
        if isinstance(record, Problem) or not _is_session(record.value):
            yield record
            continue
        for line in record.value:
            is_known = _is_line(line)
            yield (
                replace(record, value=line, key=None) if is_known else Problem(record.line, _("An item is no message."))
            )


def _conversations(records: JsonRecords) -> JsonRecords:
    chat: JsonRecord | None = None
    for record in _lines(records):
        if isinstance(record, Problem) or not _is_line(record.value):
            yield record
            continue
        if record.key is not None:
            yield Problem(record.line, _("This is a single message, and no conversation. Save the messages as a list."))
            continue
        if chat is None or chat.value.is_ended_by(record.value):
            yield from [chat] if chat else []
            chat = replace(record, value=MessageLines())
        if len(chat.value.messages) == _MOST_MESSAGES:
            raise LabError(
                _(
                    "Over {most:,} messages follow line {line:,}. Save one conversation a line.",
                    most=_MOST_MESSAGES,
                    line=chat.line,
                )
            )
        chat.value.add(record.value)
    yield from [chat] if chat else []


def _read(record: JsonRecord) -> ImportedRun:
    lines: MessageLines = record.value
    if not lines.messages:
        raise LabError(_("This session has no messages."))
    draft = read_chat(replace(record, value=lines.fields | {"messages": lines.messages}))
    draft.left_out += lines.left_out
    del draft.left_out[f"{MESSAGE_FIELD}model"]
    return drafted(N_("chat messages"), draft)


def _fits(value: object) -> bool:
    return isinstance(value, MessageLines) or _is_line(value) or _is_session(value)


READERS = [JsonReader(_fits, _read, _conversations)]
