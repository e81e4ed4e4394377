"""What a span's input and output hold: a request, a reply, a tool's arguments or its result."""

import ast
import json
import re
import warnings
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from react_core.common.language import N_
from react_core.files.json_values import parsed
from react_core.importers.conversation import tool_schemas
from react_core.importers.messages import Call, Message, Role, is_message, messages_in, text_of
from react_core.importers.spans.span import Span, first
from react_core.styles.text_calls import joined

UNREADABLE = N_("Inputs and outputs of model calls that are cut short or in an unknown form")
_HIDDEN = ("", "{}", "[]", "null", "__REDACTED__", "<elided>", "<not specified>")
_REQUEST = ("messages", "contents", "new_message", "input", "inputs", "prompt", "prompts", "args")
_REPLY = ("messages", "message", "output", "outputs", "content", "text", "completion", "response", "result", "data")
_TASK = ("question", "query", "task", "user_input", "user_msg", "message", "text")
_ANSWER = ("answer", "final_output", "final_answer", "raw")
_SYSTEM = ("system", "instructions", "system_instruction", "systemInstruction", "system_prompt")
_ENVELOPE = ("model", "messages", "prompts", "kwargs", "finish_reason", "generation_info", "usage", "usage_metadata")
_BLOCK_KEYS = {"text", "toolUse", "toolResult", "reasoningContent", "image"}
_BLOCK_TYPES = re.compile(r"(?:input_|output_)?(?:text|image(?:_url)?)|thinking|tool[_-](?:use|call|result)")
_RESTATED = re.compile(r"^(?:Called Tool: '.*\n)?Calling tools:\n(\[.*\])\Z", re.MULTILINE)
_PRINTED_CALL = re.compile(
    r"ResponseFunctionToolCall\(arguments=(?P<arguments>'(?:[^'\\]|\\.)*'),"
    r" call_id='(?P<id>[^']*)', name='(?P<name>[^']*)'"
)
_CUT_JSON = re.compile(r'\s*(?:\[\s*\{\s*"|\{\s*"(?:messages|model|id|role)")')
_PRINTED = re.compile(r"\[?[A-Z]\w*\(\w+=|\w+=['\[<{][^\n]*? \w+=|<[\w.]+ object at ")
"""A tracer that cannot write an object as JSON prints it."""
_ROLE_LINE = re.compile(r"^(system|user|assistant|tool): ", re.MULTILINE)
_LONGEST_LITERAL = 100_000


def loaded(value: Any) -> Any:
    """JSON text, which a tracer may have encoded more than once. None for what it was told to hide."""
    while isinstance(value, str):
        if (text := value.strip()) in _HIDDEN:
            return None
        try:
            value = parsed(text) if text[0] in '[{"' else value
        except (ValueError, RecursionError):
            break
        if text[0] not in '[{"':
            break
    return value


def _literal(value: Any, opening: str | tuple[str, ...] = ("{'", "[{'")) -> Any:
    """Some tracers print a Python value. It is parsed, never run."""
    if isinstance(value, str) and value.startswith(opening) and len(value) < _LONGEST_LITERAL:
        try:
            with warnings.catch_warnings(action="ignore"):
                return parsed(json.dumps(ast.literal_eval(value)))
        except (ValueError, SyntaxError, TypeError, MemoryError, RecursionError):
            pass
    return value


def _is_block(value: Any) -> bool:
    if not isinstance(value, dict):
        return False
    return _BLOCK_TYPES.fullmatch(str(value["type"])) is not None if "type" in value else value.keys() <= _BLOCK_KEYS


def _content(value: Any) -> Any:
    """An attribute holds only text, so a list of blocks comes as JSON."""
    if isinstance(value, dict) and value.keys() <= {"content", "message", "finish_reason", "id", "role"}:
        value = first(value, "content", "message") or value
    blocks = loaded(value) if isinstance(value, str) and value.startswith("[") else value
    if isinstance(blocks, list) and blocks and all(map(_is_block, blocks)):
        return blocks
    return "" if value is None or value in ("__REDACTED__", "<elided>") else value


def _mended(raw: dict[str, Any]) -> dict[str, Any]:
    if "role" not in raw:
        return raw
    if isinstance(content := raw.get("content"), dict) and "parts" in content:
        raw = {"role": raw["role"]} | content
    raw = raw | {"role": str(raw["role"]).removeprefix("MessageRole.")}
    if isinstance(parts := raw.get("parts") or raw.get("blocks"), list):
        return raw | {"parts": [_part(each) for each in parts]}
    content = first(raw, "content", "text")
    calls = loaded(content) if raw["role"] != "user" and str(content).startswith("[{") else None
    if isinstance(calls, list) and all(isinstance(each, dict) and {"id", "function"} <= each.keys() for each in calls):
        return {"role": "assistant", "tool_calls": calls}
    return raw | {"content": _content(content)}


def _part(part: Any) -> Any:
    """Gemini's SDK dumps every field that a part could have, and LlamaIndex has a name of its own for the type."""
    if not isinstance(part, dict):
        return part
    if isinstance(text := part.get("content"), str) and (printed := _PRINTED_CALL.match(text)):
        return {"type": "tool_call"} | printed.groupdict() | {"arguments": _literal(printed[1], "'")}
    if part.get("type") == "reasoning" and isinstance(summary := loaded(text), list):
        return part | {"content": summary}
    if (kind := part.get("type")) in ("server_tool_call", "server_tool_call_response") and kind in part:
        field_name = "response" if kind.endswith("response") else "arguments"
        return part | {"type": kind.removeprefix("server_"), field_name: part[kind]}
    unread = ("thought_signature", "thoughtSignature")
    return {key.removeprefix("block_"): each for key, each in part.items() if each is not None and key not in unread}


@dataclass
class _Payload:
    """Of one input or output."""

    role: Role
    is_model: bool
    """All that a model is sent is a message. Any other span's data is one only under a name that says so."""
    raws: list[Any] = field(default_factory=list)
    system: Any = None
    tools: list[Any] = field(default_factory=list)
    is_structured: bool = False
    is_whole: bool = True

    def add(self, value: Any, *, is_inner: bool = False) -> None:
        given, value = value, _literal(loaded(value))
        if isinstance(value, list):
            self._add_list(value, given, is_inner=is_inner)
        elif isinstance(value, dict):
            self._add_object(value, given)
        elif isinstance(value, str) and (_CUT_JSON.match(value) or (not self.is_model and _PRINTED.match(value))):
            self.is_whole = False
        elif isinstance(value, str) and self.is_model and self.role == "user" and _ROLE_LINE.match(value):
            parts = _ROLE_LINE.split(value)  # OpenLIT joins a request's messages.
            self.raws += ({"role": role, "content": text} for role, text in zip(parts[1::2], parts[2::2], strict=True))
        elif value is not None:
            self._add_text(value)

    def _add_text(self, content: Any) -> None:
        self.raws.append({"role": self.role, "content": content if isinstance(content, list) else text_of(content)})

    def _add_list(self, values: list[Any], given: Any, *, is_inner: bool) -> None:
        calls = [each for each in values if isinstance(each, dict) and each.keys() & {"tool.name", "toolName"}]
        if values and len(calls) == len(values) and self.role == "assistant":
            calls = [{"name": each.get("tool.name"), "arguments": each.get("tool.args")} | each for each in calls]
            self.raws.append({"role": self.role, "tool_calls": calls})
        elif len(values) == 2 and values[0] in ("user", "human", "assistant", "ai", "system"):
            self._add_object({"role": values[0], "content": values[1]}, given)
        elif values and all(map(_is_block, values)):
            self._add_text(values)
        elif any(isinstance(each, list) or _is_message(each) for each in values) or is_inner or len(values) == 1:
            for each in values:
                self.add(each, is_inner=True)
        elif values and self.is_model:
            self._add_text(text_of(given))

    def _add_object(self, fields: dict[str, Any], given: Any) -> None:
        for name in ("choices", "candidates", "generations"):
            if isinstance(listed := fields.get(name), list) and listed and self.role == "assistant":
                self.is_whole &= len(listed) == 1
                self.add(listed[0], is_inner=True)
                return
        if fields.get("role") == "tool" and isinstance(tool := fields.get("content"), dict) and "function" in tool:
            self.tools.append(tool)  # Langfuse lists LangChain's tools among the messages.
        elif _is_message(fields):
            self.raws.append(_mended(fields))
            self.is_structured = True
            self.system = self.system or fields.get("instructions")
        elif self.role == "assistant" and fields.keys() >= {"thought", "content", "finish_reason"}:  # AutoGen's.
            self._add_object({"role": self.role, "content": fields["content"], "reasoning": fields["thought"]}, given)
        elif fields.keys() & {"tool_calls", "toolCalls", "parts"}:
            self._add_object(fields | {"role": self.role}, given)
        elif (inner := self._inside(fields)) is not None:
            self.add(inner, is_inner=self.role == "user" or not isinstance(inner, list))
        elif fields.keys() & {"model", "finish_reason", "usage_metadata"}:
            self.is_whole &= self.role == "assistant"
        elif fields and self.is_model:
            self._add_text(given if isinstance(given, str) else fields)

    def _inside(self, fields: dict[str, Any]) -> Any:
        if self.role == "assistant":
            inner = first(fields, *_REPLY, *(() if self.is_model else _ANSWER))
        else:
            for each in (fields, fields.get("config"), fields.get("kwargs")):
                if isinstance(each, dict):
                    self.system = self.system or first(each, *_SYSTEM)
                    self.tools += filter(None, [each.get("tools"), each.get("functions"), each.get("toolConfig")])
            names = (*_REQUEST, "kwargs", *(() if self.is_model else _TASK))
            inner = next(filter(None, map(fields.get, names)), None)
        # A model may be sent, or may write, an object that has one of these names among others.
        is_envelope = len(fields) == 1 or not fields.keys().isdisjoint((*_ENVELOPE, *_SYSTEM))
        holds_messages = any(map(_is_message, inner if isinstance(inner, list) else [inner]))
        return inner if not self.is_model or is_envelope or holds_messages else None


def _is_message(value: Any) -> bool:
    return isinstance(value, dict) and (isinstance(value.get("role"), str) or is_message(value))


def _joined(messages: list[Message]) -> Iterator[Message]:
    """Some tracers give a reply's reasoning, text and calls as messages of their own."""
    last = None
    for each in messages:
        # smolagents sends a call back to the model as text.
        found = _RESTATED.search(each.text) if each.role == "assistant" else None
        if found and isinstance(calls := _literal(found[1]), list):
            each.calls = messages_in({"role": "assistant", "tool_calls": calls})[0].calls
            each.text = each.text[: found.start()].strip()
        if last and last.role == each.role == "assistant" and not (each.text and (last.text or last.calls)):
            last.text, last.thinking = last.text or each.text, joined(last.thinking, each.thinking)
            last.calls, last.left_out = last.calls + each.calls, last.left_out + each.left_out
        elif each.text or each.calls or each.thinking or each.role == "tool":
            yield (last := each)


def _size(messages: list[Message]) -> int:
    said = (each for each in messages if each.role != "system")
    return sum(bool(each.text) + bool(each.thinking) + len(each.calls) + (each.role == "tool") for each in said)


def _fullest(span: Span, forms: list[Any], role: Role, left_out: Counter[str]) -> list[Message]:
    """An SDK drops attributes past its limit and cuts long ones, so the first form may not be whole."""
    best: list[Message] = []
    rank, is_whole = (False, 0), True
    for form in forms:
        (reading := _Payload(role, span.kind == "model")).add(form)
        known = [each for each in reading.raws if is_message(each)]
        messages = list(_joined(messages_in(known)))
        span.tools += reading.tools
        span.system = span.system or reading.system or "\n\n".join(m.text for m in messages if m.role == "system")
        is_sound = reading.is_whole and len(known) == len(reading.raws)
        if messages and (reading.is_structured, _size(messages)) > rank:
            best, rank, is_whole = messages, (reading.is_structured, _size(messages)), is_sound
        elif not best:
            is_whole &= is_sound
    left_out[UNREADABLE] += not is_whole and span.kind == "model"
    return best


def read_messages(span: Span, left_out: Counter[str]) -> None:
    """Fills in what it was sent and what it replied."""
    span.sent = _fullest(span, span.inputs, "user", left_out)
    span.reply = _fullest(span, span.outputs, "assistant", left_out)


def system_text(system: Any) -> str:
    blocks = loaded(system)
    blocks = blocks.get("parts") if isinstance(blocks, dict) else blocks
    return text_of([_part(each) for each in blocks] if isinstance(blocks, list) else system)


def _arguments(given: Any, names: list[str]) -> Any:
    """`names` are the tool's parameters, for arguments that were given by position."""
    value = _literal(loaded(given))
    if isinstance(value, list) and value and is_message(value[0]):
        said = messages_in(value[0])[0]
        return said.calls[0].arguments if said.calls else _arguments(said.text, names)
    if not isinstance(value, dict):
        return value
    if "input_str" in value and "kwargs" in value:
        return value.get("inputs") or _arguments(value["input_str"], names)
    placed = [] if len(value) == 1 else value.get("args")
    if isinstance(placed, list) and isinstance(value.get("kwargs"), dict):
        if len(placed) <= len(names):
            return dict(zip(names, placed, strict=False)) | value["kwargs"]
        return placed[0] if len(placed) == 1 and not value["kwargs"] else {"args": placed} | value["kwargs"]
    if value.get("type") == "tool_call":
        return value.get("args")
    inner = _literal(loaded(value["input"])) if value.keys() == {"input"} else ""
    return inner if isinstance(inner, dict | None) else value


def _result(given: Any) -> Message:
    value = loaded(given)
    if isinstance(value, dict):
        if value.keys() in ({"output"}, {"output", "kwargs"}):
            return _result(value["output"])
        if value.keys() >= {"tool_name", "raw_output"}:
            return Message("tool", text_of(value["raw_output"]), error=bool(value.get("is_error")))
        if value.keys() in ({"name", "response"}, {"id", "name", "response"}):
            return Message("tool", text_of(value["response"]))
    listed = value if isinstance(value, list) else [value]
    if len(listed) == 1 and is_message(listed[0], named=False) and (said := messages_in(listed[0])[0]).role == "tool":
        return said
    result = Message("tool")
    content = given if isinstance(given, str) and isinstance(value, dict | list | None) else value
    result.text = text_of(_content(content), result.left_out)
    return result


def call_of(span: Span, left_out: Counter[str]) -> Call:
    """What a tool's span says of its call."""
    names = [name for each in tool_schemas(span.tools)[:1] for name in each.parameters.get("properties", ())]
    call = Call(span.tool or span.name, _arguments(span.inputs[0], names) if span.inputs else None, span.call_id)
    if span.outputs and span.outputs[0] != "__REDACTED__":
        result = _result(span.outputs[0])
        call.result, call.error, call.id = result.text, result.error, call.id or result.call_id
        left_out.update(result.left_out)
    if span.error is not None:
        call.result, call.error = call.result or span.error or None, True
    return call
