"""One chat message, in whatever form its maker saves it: OpenAI, Anthropic, LangChain, ShareGPT and their like.

LangChain's are read as `dumpd`, `messages_to_dict` or `model_dump` save them. An agent's name may be the `role`,
`speaker` or `name`, and `Planner (-> Coder)` also says to whom it speaks.
"""

import json
import re
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any, Literal

from react_core.common.errors import LabError, one_line
from react_core.common.language import N_, _, english, pgettext
from react_core.importers.draft import decoded
from react_core.styles.text_calls import joined, json_calls, literal

Role = Literal["system", "user", "assistant", "tool"]
Json = dict[str, Any]


@dataclass(slots=True)
class Call:
    name: str
    arguments: object = None
    """A dictionary, JSON text, or whatever else the model wrote."""
    id: str = ""
    result: str | None = None
    """Where it is known already. Otherwise a tool's message brings it."""
    error: bool = False
    invalid: bool = False
    """It was not fit to run."""
    inner: list["Message"] = field(default_factory=list)
    """The sub-agent that it started."""
    in_text: bool = False


@dataclass(slots=True)
class Message:
    role: Role
    text: str = ""
    thinking: str = ""
    name: str = ""
    """Of the agent or the user; for a result, of the tool."""
    calls: list[Call] = field(default_factory=list)
    call_id: str = ""
    error: bool = False
    left_out: list[str] = field(default_factory=list)
    """What it held that a run cannot, each as a plural: `Images`."""
    to: str = ""
    invalid: bool = False
    """For a result: its call was not fit to run."""
    raw: str | None = None
    """The text as logged, once thinking or calls have been read out of it."""


EXIT = "exit"
"""The role of mini-swe-agent's last message, which is the result of its last command unless that has one."""
# not translated
_ROLE_NAMES: dict[Role, str] = {
    "system": "system developer",
    "user": "user human request",
    "assistant": "assistant ai gpt model bot chatgpt agent response function_call tool_call tool-call",
    "tool": "tool function observation ipython environment tool_response tool-response tool_result toolresult"
    " function_response function-response functionexecutionresult exit",
}
_ROLES = {name: role for role, names in _ROLE_NAMES.items() for name in names.split()}
_LANGCHAIN_TYPES = ("human", "ai", "system", "tool", "function", "user", "assistant", "functionexecutionresult")
_AUTOGEN_TYPES = re.compile(r"[A-Z]\w+(?:Message|Event)")
_CONTENT = ("content", "value", "parts", "text", "contents", "system_prompt", "message")
_SPEAKER = ("speaker", "sender", "agent", "agent_name")
_CALLS = ("tool_calls", "toolCalls", "toolInvocations")
_THINKING = ("reasoning_content", "reasoning", "thinking", "reasoning_details", "thinking_blocks")
_ARGUMENTS = ("arguments", "input", "args", "parameters", "action", "operation", "code", "queries", "query")
_RESULT = ("content", "output", "result", "response", "tools")
_CALL_ID = ("tool_call_id", "call_id", "tool_use_id", "toolCallId", "toolUseId", "callId", "id")
_NAME = ("name", "tool_name", "toolName", "function")
_IS_CALL = re.compile(r"(?:\w*tool_use|\w+_call|(?:builtin-)?tool-call|toolCall|tool-invocation)")
_IS_RESULT = re.compile(
    r"\w*tool_result|\w+_call_output|tool_search_output|tool_call_response|tool-result|(?:builtin-)?tool-return"
    r"|retry-prompt"
)
_OTHER_ITEMS = re.compile(r"reasoning|item_reference|compaction|mcp_list_tools|mcp_approval_re\w+")
"""The items of OpenAI's Responses API that have no role, and are neither call nor result."""
READ_FIELDS = {
    *(*_CONTENT, *_SPEAKER, *_CALLS, *_THINKING, *_ARGUMENTS, *_RESULT, *_CALL_ID, *_NAME),
    *("role", "from", "type", "kind", "source", "summary", "status", "error", "is_error", "isError", "refusal"),
    *("function_call", "invalid_tool_calls", "tool_call_ids", "tool_responses", "channel", "recipient", "artifact"),
    *("outputs", "results", "additional_kwargs", "target", "instructions", "thought"),
}
"""Of a message. What else it has, such as its time and cost, is not kept."""
_KEYED = {
    "functionCall": "tool_use",
    "function_call": "tool_use",
    "toolUse": "tool_use",
    "functionResponse": "tool_result",
    "function_response": "tool_result",
    "toolResult": "tool_result",
    "reasoningContent": "thinking",
    "inlineData": "file",
    "inline_data": "file",
    "image": "image",
}
"""Gemini and Bedrock give a block no type, and put it under a key."""
_OF_A_TEXT = {"text", "thought", "thoughtSignature", "thought_signature"}
_ASIDE = re.compile(r"(.+?) \((?:(thought)|-> ?(.+)|.+)\)")
_PERSON = re.compile(r"(?:end.?)?(?:user|human|customer)(?:.?(?:proxy|sim\w*)\w*|.?[0-9]*)", re.IGNORECASE)


def _first(raw: Json, names: tuple[str, ...]) -> Any:
    for name in names:
        if (value := raw.get(name)) is not None:
            return value
    return None


def _word(raw: Json, names: tuple[str, ...]) -> str:
    for name in names:
        if (value := raw.get(name)) and isinstance(value, str | int):
            return str(value)
    return ""


def _as_json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def unwrapped(raw: Json) -> Json:
    """LangChain's serialised forms, a whole reply of an API, and the lines of a coding agent's log."""
    if "role" in raw or "from" in raw:
        return raw
    if isinstance(fields := raw.get("kwargs"), dict) and isinstance(path := raw.get("id"), list) and path:
        kind = re.fullmatch(r"(\w+?)Message(?:Chunk)?", str(path[-1]))
        return fields | {"type": kind[1].lower()} if kind else raw
    if isinstance(fields := raw.get("data"), dict) and "content" in fields:
        return fields | {"type": raw.get("type")}
    if isinstance(choices := raw.get("choices"), list) and choices and isinstance(choices[0], dict):
        return unwrapped(choices[0])
    if raw.get("object") == "response" and isinstance(raw.get("output"), list):
        return {"role": "assistant", "content": raw["output"]}
    inner = _first(raw, ("message", "payload", "raw_item"))
    return inner if isinstance(inner, dict) and ("role" in inner or _is_item(inner)) else raw


def _is_item(raw: Json) -> bool:
    kind = raw.get("type")
    if not isinstance(kind, str) or "role" in raw:
        return False
    if _OTHER_ITEMS.fullmatch(kind):
        return "summary" in raw or "id" in raw or "approve" in raw
    is_call_or_result = kind.endswith(("_call", "_call_output", "tool_search_output"))
    return is_call_or_result and ("call_id" in raw or "status" in raw or "arguments" in raw)


def _role(raw: Json) -> str:
    """As it is written. Empty for what is no message."""
    if "role" in raw or "from" in raw:
        role = raw.get("role") or raw.get("from")
        if not isinstance(role, str):
            return ""
        if role.strip().lower() in _ROLES:
            return role if not raw.keys().isdisjoint((*_CONTENT, "tool_calls", "function_call", "extra")) else ""
        is_named = "@" not in role and isinstance(raw.get("content" if "role" in raw else "value"), str | list)
        return role if is_named else ""
    if (kind := raw.get("type") or raw.get("kind")) is None:
        name, has_text = _first(raw, _SPEAKER), isinstance(_first(raw, ("content", "text", "message")), str)
        return name if isinstance(name, str) and has_text and "@" not in name and len(name) <= 60 else ""
    if not isinstance(kind, str) or not ("content" in raw or "parts" in raw or "tool_calls" in raw):
        return ""
    if isinstance(source := raw.get("source"), str) and _AUTOGEN_TYPES.fullmatch(kind):
        return source
    kind = kind.lower().removesuffix("chunk").removesuffix("message")
    return kind if kind in _LANGCHAIN_TYPES or ("parts" in raw and kind in _ROLES) else ""


def is_message(value: object, *, named: bool = True) -> bool:
    """Unless `named`, an agent's name does not pass for a role."""
    role = _role(raw := as_message(value))
    return (named or role.strip().lower() in _ROLES) if role else _is_item(raw)


def speaker_of(message: object) -> tuple[str, str]:
    return _role(raw := as_message(message)), _word(raw, ("name",))


def _typed(block: Json) -> tuple[str, Json]:
    if isinstance(kind := block.get("type") or block.get("part_kind"), str):
        if "toolCallId" in block and "state" in block:  # The AI SDK puts the tool's name into the type.
            return "tool_use", {"name": block.get("toolName") or kind.removeprefix("tool-")} | block
        inner = _first(block, ("toolInvocation", "tool_call"))
        return kind, inner if isinstance(inner, dict) else block
    for key, kind in _KEYED.items():
        if isinstance(block.get(key), dict):
            return kind, block[key]
    if isinstance(block.get("text"), str) and not any(map(block.get, block.keys() - _OF_A_TEXT)):
        return "thinking" if block.get("thought") else "text", block
    if "name" in block and ("arguments" in block or "call_id" in block):
        return "tool_use" if "arguments" in block else "tool_result", block
    return "", block


def text_of(content: object, left_out: list[str] | None = None) -> str:
    """Data that is not text is written as JSON."""
    if content is None or isinstance(content, str):
        return (content or "").strip()
    blocks = content if isinstance(content, list) else [content]
    typed = [_typed(each) if isinstance(each, dict) else ("text", {"text": each}) for each in blocks]
    texts = [_block_text(kind, block, [] if left_out is None else left_out) for kind, block in typed]
    if all(text is None for text in texts):
        return _as_json(content) if blocks else "[]"
    return joined(*(_as_json(each) if text is None else text for each, text in zip(blocks, texts, strict=True)))


def _block_text(kind: str, block: Json, left_out: list[str]) -> str | None:
    if kind in ("text", "input_text", "output_text", "summary_text", "refusal", "user-prompt", "system-prompt"):
        text = _first(block, ("text", "content", "value", "refusal"))
        text = text.get("value") if isinstance(text, dict) else text
        return text if isinstance(text, str) else text_of(text, left_out) if kind == "user-prompt" else None
    if re.fullmatch(r"(?:input_|output_|computer_)?(?:image(?:_url)?|screenshot)", kind):
        left_out.append(N_("Images"))
        return "(image)"
    holds_bytes = not block.keys().isdisjoint(("source", "data", "file", "file_id", "file_data", "input_audio", "uri"))
    if holds_bytes and kind.removeprefix("input_") in ("document", "file", "audio", "video", "blob", "uri"):
        if isinstance(source := block.get("source"), dict) and source.get("type") == "text":
            return str(source.get("data"))
        left_out.append(N_("Attached files"))
        return f"({kind.removeprefix('input_')})"
    return None


def _thinking(value: object) -> str:
    if isinstance(value, list):
        return joined(*map(_thinking, value))
    if isinstance(value, dict):
        # Inspect's `reasoning` is a cipher where it is redacted.
        names = ("summary",) if value.get("redacted") else ("thinking", "reasoning", "text", "content", "summary")
        return next(filter(None, (_thinking(value.get(name)) for name in (*names, "reasoningText"))), "")
    return value.strip() if isinstance(value, str) else ""


def _call(raw: object, kind: str = "") -> Call:
    if not isinstance(raw, dict):
        raise LabError(_("A tool call is not an object with a name and arguments."))
    inner = next((raw[key] for key in ("function", "custom") if isinstance(raw.get(key), dict)), raw)
    name = _word(inner, _NAME) or kind.removesuffix("_call") or "unknown"
    call = Call(name, _first(inner, _ARGUMENTS), _word(raw, _CALL_ID))
    call.invalid = raw.get("type") == "invalid_tool_call" or bool(raw.get("parse_error"))
    # A tool that the provider runs has its result in the call, and so have some home-made logs.
    errors = () if call.invalid else ("error", "errorText")
    if (result := _first(raw, ("output", "outputs", "results", "result", "response", *errors))) is not None:
        call.result = "(image)" if kind == "image_generation_call" else text_of(result)
        call.error = any(map(raw.get, errors))
    return call


def _result(raw: Json, content: object) -> Message:
    result = Message("tool", name=_word(raw, _NAME), call_id=_word(raw, _CALL_ID))
    if isinstance(ids := raw.get("tool_call_ids"), list) and ids:
        result.call_id = str(ids[0])
    if isinstance(content, dict) and content.keys() == {"type", "value"}:
        content = content["value"]
    result.text, error = text_of(content, result.left_out), _first(raw, ("error", "is_error", "isError"))
    result.error = bool(error) or raw.get("status") == "error"
    result.invalid = raw.get("part_kind") == "retry-prompt"
    if isinstance(error, dict):
        result.invalid, error = error.get("type") in ("parsing", "approval"), error.get("message")
    if isinstance(error, str) and error not in result.text:
        result.text = joined(result.text, error)
    if raw.get("artifact"):
        result.left_out.append(N_("Artifacts of tools, which the model did not see"))
    return result


def _add_blocks(found: list[Message], role: Role, blocks: list[Any]) -> None:
    """A result parts what comes before it from what follows."""
    # Anthropic cuts a sentence into blocks at each citation.
    if any(isinstance(each, dict) and each.get("citations") for each in blocks):
        runs = groupby(blocks, lambda each: each.get("type") == "text")
        blocks = [one for is_text, run in runs for one in (["".join(b["text"] for b in run)] if is_text else run)]
        found.append(Message(role, left_out=[N_("Citations")]))
    for each in blocks:
        kind, block = _typed(each) if isinstance(each, dict) else ("text", {"text": each})
        if kind == "message" and isinstance(block.get("content"), list):
            _add_blocks(found, role, block["content"])
            continue
        if _IS_RESULT.fullmatch(kind):
            found.append(_result(block, _first(block, _RESULT)))
            continue
        speaks: Role = "system" if kind == "system-prompt" else role
        is_call = _IS_CALL.fullmatch(kind) is not None
        last = found[-1] if found else None
        if not last or last.role != speaks or (last.calls and last.calls[-1].result is not None and not is_call):
            found.append(last := Message(speaks))
        if is_call:
            last.calls.append(_call(block, kind))
        elif "thinking" in kind or "reasoning" in kind or kind == "ThoughtEvent":
            last.thinking = joined(last.thinking, thinking := _thinking(block))
            last.left_out += [] if thinking else [N_("Encrypted or empty reasoning")]
        elif (text := _block_text(kind, block, last.left_out)) is not None or not kind:
            last.text = joined(last.text, _as_json(each) if text is None else text)
        elif kind != "step-start":
            last.left_out.append(english("Content of the type {kind}", kind=one_line(kind, 40)))


def _add_fields(said: Message, raw: Json, calls: list[Call]) -> None:
    """What stands beside the content. LangChain has the same call in up to three places."""
    extra = more if isinstance(more := raw.get("additional_kwargs"), dict) else {}
    listed = decoded(next(filter(None, map(raw.get, _CALLS)), []))
    beside = [_call(each) for each in (listed if isinstance(listed, list) else [listed])]
    for each in raw.get("invalid_tool_calls") or ():
        beside.append(_call(each | {"type": "invalid_tool_call"}))
    if not beside:
        older = [*(extra.get("tool_calls") or ()), raw.get("function_call") or extra.get("function_call")]
        beside = [_call(decoded(each)) for each in older if each]
    known = {call.id or call.name for call in calls if call.arguments}
    if beside := [call for call in beside if (call.id or call.name) not in known]:
        ids = {call.id for call in beside}
        said.calls = [call for call in said.calls if call.id not in ids] + beside
    for name in (*_THINKING, *["thought"] * ("action" not in raw)):  # SWE-agent's is a copy of the text.
        if not said.thinking and (thinking := raw.get(name) or extra.get(name)):
            said.thinking = _thinking(thinking)
    if isinstance(refusal := raw.get("refusal"), str):
        said.text = joined(said.text, refusal)
    # The harmony format of gpt-oss.
    if raw.get("channel") and raw.get("recipient") not in (None, "all"):
        said.calls, said.text = [Call(raw["recipient"].removeprefix("functions."), said.text)], ""
    elif raw.get("channel") == "analysis":
        said.thinking, said.text = joined(said.thinking, said.text), ""


def _messages(raw: Json) -> list[Message]:
    written = _role(raw).strip()
    role = _ROLES.get(word := written.lower(), "assistant")
    content = _first(raw, _CONTENT) if role != "system" else next(filter(None, map(raw.get, _CONTENT)), "")
    blocks = content if isinstance(content, list) else [content] if isinstance(content, dict) else None
    if raw.get("tool_responses"):  # AutoGen 0.2 repeats them all as the content.
        return [_result(each, each.get("content")) for each in raw["tool_responses"]]
    if role == "tool" and not any(isinstance(b, dict) and _IS_RESULT.fullmatch(_typed(b)[0]) for b in blocks or ()):
        return [_result(raw | {"name": EXIT} if word == EXIT else raw, content)]
    found: list[Message] = []
    if word in ("function_call", "tool_call"):
        text = content if isinstance(content, str) else _as_json(content)
        before, brace, rest = text.partition("</think>") if text.startswith("<think>") else ("", "", text)
        found.append(Message(role, before + brace, calls=[Call(*each) for each in json_calls(rest)]))
    elif word == "tool-call" and isinstance(listed := literal(text_of(content).removeprefix("Calling tools:")), list):
        found.append(Message(role, calls=list(map(_call, listed))))  # smolagents prints them.
    elif blocks is None:
        found.append(Message(role, text_of(content)))
    else:
        _add_blocks(found, role, blocks)
    if not found:
        found.append(Message(role))
    name = _word(raw, ("name",)) if word in _ROLES else written
    spoken = [each for each in found if each.role == role != "tool"]
    # AutoGen's summary repeats the calls that it is about.
    if spoken and len(raw) > 2 - (content is None) and raw.get("type") != "ToolCallSummaryMessage":
        _add_fields(spoken[-1], raw, [call for each in spoken for call in each.calls])
    for each in spoken:
        each.name, each.to = name, _word(raw, ("target",)) if "source" in raw else ""
        if aside := word not in _ROLES and _ASIDE.fullmatch(name):
            each.name, each.to = aside[1], aside[3] or ""
        if raw.get("type") == "ThoughtEvent" or (aside and aside[2]):
            each.text, each.thinking, each.raw = "", each.text, each.text
    return found


def _name_agents(messages: list[Message]) -> None:
    """In a team's log, each member hears the others as users. The person is whoever opens it."""
    spoken = [each for each in messages if each.role in ("user", "assistant")]
    for each in spoken:
        if each.name and _PERSON.fullmatch(each.name) and not each.calls:
            each.role = "user"
    person = spoken[0].name if spoken and spoken[0].role == "user" else ""
    replies = [each for each in spoken if each.role == "assistant"]
    if person and replies and not any(each.name for each in replies):
        return
    for each in spoken:
        if each.name and each.name != person and not _PERSON.fullmatch(each.name):
            each.role = "assistant"


def _one_for_each(result: Message, calls: list[Call]) -> list[Message]:
    """LLaMA-Factory's ShareGPT has the results of parallel calls in one list."""
    listed = literal(result.text) if len(calls) > 1 else None
    if isinstance(listed, list) and len(listed) == len(calls):
        return [Message("tool", text_of(each)) for each in listed]
    return [result]


def as_message(value: object) -> Json:
    """LangChain also takes a pair of role and text."""
    if isinstance(value, dict):
        return unwrapped(value)
    is_pair = isinstance(value, list) and len(value) == 2 and isinstance(value[0], str) and value[0] in _ROLES
    return dict(zip(("role", "content"), value, strict=True)) if isinstance(value, list) and is_pair else {}


def messages_in(value: object) -> list[Message]:
    """From one message or a list of them. The parts of one reply that were saved apart are joined."""
    found: list[Message] = []
    previous: object = None
    instructions = ""
    items: list[Json] = []
    for number, each in enumerate(value if isinstance(value, list) else [value], 1):
        if _is_item(raw := as_message(each)):
            items.append(raw)
            continue
        if not _role(raw):
            fields = one_line(", ".join(raw), 60) or pgettext("fields", "none")
            raise LabError(
                _("Message {number} has no role or no content. Its fields: {fields}.", number=number, fields=fields)
            )
        _add_blocks(found, "assistant", items)
        new, last = _messages(raw), found[-1] if found else None
        reply = raw.get("id") or (raw.get("role", raw.get("from")) in ("function_call", "tool_call"))
        is_apart = bool(items) or raw.get("role") == "tool-call"
        goes_on = (is_apart and last and not last.calls) or (reply and reply == previous)
        # Pydantic AI repeats them in every request.
        if (told := raw.get("instructions")) and raw.get("kind") == "request" and told != instructions:
            found.append(Message("system", text_of(instructions := told)))
        if goes_on and last and last.role == new[0].role == "assistant":
            part = new.pop(0)
            last.text, last.thinking = joined(last.text, part.text), joined(last.thinking, part.thinking)
            last.calls += part.calls
            last.left_out += part.left_out
        found += _one_for_each(new[0], last.calls) if last and raw.get("from") == "observation" else new
        previous, items = reply, []
    _add_blocks(found, "assistant", items)
    _name_agents(found)
    return found
