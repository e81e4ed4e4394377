"""A JSON record that holds a chat: a list of messages, bare or with fields beside it.

LangChain's `intermediate_steps` are read too.
"""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from react_core.common.errors import LabError, one_line
from react_core.common.language import N_, _
from react_core.files.json_records import JsonRecord
from react_core.importers.base import MESSAGE_FIELD, JsonReader, drafted
from react_core.importers.conversation import read_conversation
from react_core.importers.draft import DraftRun, decoded
from react_core.importers.fields import MAY_BE_TRACE, TRACE, Fields, fields_of, fill_in, keep_metadata, question_in
from react_core.importers.messages import (
    READ_FIELDS,
    Call,
    Message,
    as_message,
    is_message,
    messages_in,
    speaker_of,
    text_of,
)
from react_core.importers.text_protocols import has_tags, template_messages

TITLE = N_("chat messages (OpenAI, Anthropic, LangChain, ShareGPT, named agents, search tags)")
_SENT = ("chat_history", "prompt", "input")
_REPLIED = ("output", "response", "responses", "completion", "choices", "message", "new_items")
_WHOLE = (*TRACE, "contents", *(name for name in MAY_BE_TRACE if name not in (*_SENT, *_REPLIED)))
_SYSTEM = ("system", "system_prompt", "instructions", "system_instruction", "systeminstruction")
_TASK = ("task", "problem_statement", "instruction", "goal")
"""A team's log may have no user's message."""
_TOOLS = ("tools", "functions", "toolconfig")
_HOLDERS = ("request", "body", "state", "values", "channel_values", "data", "result", "run", "session", "traj")
"""A record's own fields may stand one level down, under these."""
_PARTS = ("input", "inputs", "output", "outputs", "kwargs", "attributes", "metadata", "config", "extra", "payload")
_OF_A_SPAN = {
    "span_id",
    "spanid",
    "parent_span_id",
    "parentspanid",
    "parent_run_id",
    "parentobservationid",
    "span_data",
}


def _chat(value: object) -> list[Any] | None:
    value = decoded(value)
    if not isinstance(value, list):
        return None
    if any(is_message(each, named=False) for each in value[:3]):
        return value
    return value if len(value) > 1 and all(map(is_message, value[:3])) else None


def _is_text(value: object) -> bool:
    return isinstance(value, str) or (isinstance(value, list) and all(isinstance(each, str) for each in value))


def _alone(value: Any) -> Any:
    return value[0] if isinstance(value, list) and len(value) == 1 and isinstance(value[0], str) else value


def _tagged(value: object) -> bool:
    return isinstance(value, str) and "<" in value and ("</answer>" in value or has_tags(value))


def _lifted(record: dict[str, Any]) -> dict[str, Any]:
    for name in (*_HOLDERS, "output", "answer_generation"):
        if not isinstance(inner := record.get(name), dict):
            continue
        if name == "output":  # FlashRAG's.
            holds_chat = any(map(_tagged, inner.values()))
        elif name == "answer_generation" and (holds_chat := bool(inner.get("train_messages"))):
            # ToolBench lists the conversation anew at each of its turns.
            moved = {"messages": inner["train_messages"][-1], "tools": inner.get("function")}
            inner = inner | moved | {"train_messages": None, "function": None}
        else:
            inner = _lifted(inner)
            sent = inner.get("messages") or inner.get("contents") or inner.get("input")
            holds_chat = bool(_chat(sent)) or (name == "request" and isinstance(sent, str))
        if holds_chat:
            return {key: value for key, value in record.items() if key != name} | inner
    return record


def _reply(name: str, value: Any) -> list[Any]:
    """What a logged request got back."""
    value = decoded(value) if name == "response" else value
    if isinstance(value, dict) and not is_message(value):
        first = candidates[0] if isinstance(candidates := value.get("candidates"), list) and candidates else {}
        value = value.get("body") or value.get("output") or (isinstance(first, dict) and first.get("content"))
    value = {"choices": value} if name == "choices" else value
    return _chat(value) or ([value] if is_message(value, named=False) else [])


def _names_a_chat(fields: Fields) -> bool:
    held = (fields[name] for name in (*_WHOLE, *_SENT, *_REPLIED) if name in fields)
    if "intermediate_steps" in fields or any(_chat(each) or _tagged(_alone(each)) for each in held):
        return True
    was_sent = any(isinstance(fields.get(name), str) for name in _SENT)
    return was_sent and any(_reply(name, fields[name]) for name in _REPLIED if isinstance(fields.get(name), dict))


def _is_bare_chat(value: object) -> bool:
    """With no name to say so, it takes two who speak: one in a usual role, or in turns."""
    listed = (_chat(value) if isinstance(value, list) else None) or []
    speakers = [speaker_of(each) for each in listed[:20] if is_message(each)]
    if len(set(speakers)) < 2 or as_message(listed[0]).keys().isdisjoint(("role", "from", "type", "kind", "speaker")):
        return False
    return len(set(speakers)) < len(speakers) or any(is_message(each, named=False) for each in listed[:20])


def _holds_chat(value: object, depth: int) -> bool:
    if not isinstance(value, dict) or not depth:
        return _is_bare_chat(value)
    return any(_holds_chat(each, depth - 1) for each in value.values())


def _other_objects(record: dict[str, Any], holding: list[str]) -> list[dict[str, Any]]:
    """The first of each list of objects beside the messages. They may be runs, or the calls that the messages lack."""
    lists = (value for name, value in record.items() if name not in (*holding, *_TOOLS) and isinstance(value, list))
    return [each[0] for each in lists if each and isinstance(each[0], dict)]


def _odd_field(record: dict[str, Any]) -> str | None:
    """The one field that holds messages or tags, in an object that is no collection of records."""
    holding = [name for name, value in record.items() if _holds_chat(value, 2 if name in _PARTS else 1)]
    holding = holding or [name for name, value in record.items() if _tagged(value) and has_tags(value)]
    if not holding or len(holding) == len(record) or holding[0].isdecimal():
        return None
    if (listed := _other_objects(record, holding)) and (any(map(_fits, listed)) or not _chat(record[holding[0]])):
        return None
    return holding[0] if len(holding) == 1 or holding[0] in _PARTS else None


def _fits(value: object) -> bool:
    if not isinstance(value, dict):
        return _is_bare_chat(value)
    return _names_a_chat(fields_of(lifted := _lifted(value))) or _odd_field(lifted) is not None


def _agent_steps(steps: list[Any]) -> Iterator[Message]:
    """The pairs of action and observation that LangChain's AgentExecutor returns."""
    for step in steps:
        action, seen = (step["action"], step["observation"]) if isinstance(step, dict) else step
        action = action.get("kwargs", action)
        call = Call(action["tool"], action["tool_input"], action.get("tool_call_id", ""), text_of(seen))
        yield Message("assistant", text_of(action.get("log")), calls=[call])


def _as_listed(value: object) -> list[Any]:
    return _chat(value) or (template_messages(str(value)) if _tagged(value) else [])


def _logged(fields: Fields, listed: list[Any]) -> tuple[list[Any], list[Any], list[str]]:
    """What was sent, what came back, and the names of the fields that they are from."""
    used = list[str]()
    for name in _WHOLE:
        if not listed and (listed := _as_listed(fields.get(name))):
            used.append(name)
    is_whole = bool(listed)
    for name in () if is_whole else _SENT:
        value = fields.get(name)
        if sent := _chat(value) or (template_messages(value, "user") if isinstance(value, str) else []):
            listed, used = listed + sent, [*used, name]
    wants_reply = not is_whole or all(speaker_of(each)[0] in ("system", "user", "human") for each in listed)
    others = (name for name, value in fields.items() if name not in used and wants_reply and _tagged(value))
    for name in (*_REPLIED, *others):
        if not (value := _alone(fields.get(name))):
            continue
        replied = _reply(name, value) or (template_messages(value) if wants_reply and isinstance(value, str) else [])
        # Some logs repeat the last message as the reply, and some all that was sent.
        if replied and not (is_whole and as_message(replied[-1]) == listed[-1]):
            opens_alike = listed and as_message(replied[0]) == as_message(listed[0])
            return [] if opens_alike else listed, replied, [*used, name]
    return listed, [], used


def _system(fields: Fields, messages: list[Message]) -> tuple[list[Message], list[str]]:
    for name in _SYSTEM:
        if not (value := fields.get(name)):
            continue
        if isinstance(value, dict) and "parts" not in value:
            if any(each.name in value for each in messages):
                return [Message("system", text_of(text), to=agent) for agent, text in value.items()], [name]
            continue
        text = text_of(value["parts"] if isinstance(value, dict) else value)
        return [Message("system", text)] * (not messages or messages[0].text != text), [name]
    return [], []


def unread_fields(logged: list[Any]) -> Counter[str]:
    """Of messages, for `left_out`."""
    messages = map(as_message, logged)
    names = Counter(name for each in messages for name in each.keys() - READ_FIELDS if each[name])
    return Counter({MESSAGE_FIELD + one_line(name, 40): count for name, count in sorted(names.items())})


def _unknown(name: str, record: dict[str, Any]) -> LabError:
    return LabError(
        _(
            "The messages under {name} are one part of a record of an unknown kind (its fields: {names}). "
            "Save each run as an object with its own messages.",
            name=one_line(name, 40),
            names=one_line(", ".join(record), 80),
        )
    )


def read_chat(record: JsonRecord) -> DraftRun:
    """A number that a record is filed under is its question's index. A file's header may hold the prompt and tools."""
    value = _lifted(record.value) if isinstance(record.value, dict) else {"messages": record.value}
    header = {name: each for name, each in record.wrapper.items() if name in (*_SYSTEM, *_TOOLS)}
    fields: Fields = {"index": record.key} | header | fields_of(value)
    odd = None
    if isinstance(record.value, list) and record.key in (*_WHOLE, *_SENT, *_REPLIED):
        raise LabError(
            _("The record around these {key} is damaged, or too long. Save it whole, on one line.", key=record.key)
        )
    if record.key in _PARTS:
        raise _unknown(record.key, {**record.wrapper, record.key: value})
    if not _OF_A_SPAN.isdisjoint((*fields, *map(str.lower, record.wrapper), record.key)):
        raise LabError(_("This is one span of a trace in an unknown format. Export the trace as OpenTelemetry JSON."))
    if not _names_a_chat(fields):
        odd = _odd_field(value) or "messages"
        has_more = _other_objects(value, [odd]) or any(is_message(each) for each in value.values())
        if odd in _PARTS or has_more or not _as_listed(value.get(odd)):
            raise _unknown(odd, value)
    sent, replied, used = _logged(fields, _chat(value[odd]) or [] if odd else [])
    steps = list(_agent_steps(fields.get("intermediate_steps") or []))
    messages = [*messages_in(sent), *steps, *messages_in(replied)] if steps else messages_in(sent + replied)
    system, given = _system(fields, messages)
    # An `input` that holds all that was sent is the first message, which the question may be cut from.
    others = {name: each for name, each in fields.items() if name not in used}
    asked, tools = question_in(others), next((name for name in _TOOLS if fields.get(name)), "")
    is_filed = record.key is not None and not record.key.isdecimal() and record.key not in (*_WHOLE, *_HOLDERS)
    if is_filed and not asked and not any(each.role == "user" or each.name for each in messages):
        raise _unknown(record.key or "", {**record.wrapper, record.key or "": value})
    if not asked and not any(each.role == "user" for each in messages):
        asked = next((text_of(fields[name]) for name in _TASK if _is_text(fields.get(name) or None)), "")
    draft = fill_in(read_conversation([*system, *messages], asked, fields.get(tools)), others)
    used += [tools] if draft.tools or fields.get(tools) == "[]" else []
    keep_metadata(draft, value, (*used, *given, "intermediate_steps", odd or ""))
    draft.left_out += unread_fields(sent + replied)
    choices = (each.get("choices") or () for each in replied if isinstance(each, dict))
    draft.left_out[N_("Further choices of a reply")] += sum(len(each[1:]) for each in choices)
    if is_filed and not draft.source_id:
        draft.metadata.setdefault("key", record.key)
    return draft


READERS = [JsonReader(_fits, lambda record: drafted(N_("chat messages"), read_chat(record)))]
