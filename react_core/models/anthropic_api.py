"""Claude, and servers that speak Anthropic's Messages API."""

import json
import re

from react_core.common.errors import Outage
from react_core.common.language import _
from react_core.common.prompt_templates import say
from react_core.common.remarks import remark
from react_core.models.base import Exchange, Request
from react_core.models.draft import PartialReply
from react_core.models.faults import Service
from react_core.models.hosted import (
    NO_THINKING,
    REPLAY,
    ApiCall,
    HostedModel,
    Lacks,
    opening,
    reminder_of,
    results_of,
    schema_of,
    token_limit,
)
from react_core.models.wire import Json

VERSION_WITH_TEMPERATURE = "2023-06-01"
"""The version of the API that the SDK asks for has no temperature."""

_TAKES_TEMPERATURE = re.compile(r"claude-(3|\w+-4-([0156]\b|\d{8}))")
_THINKS_ONLY_IF_ASKED = re.compile(r"claude-(3|\w+-4\b)")
_ALWAYS_THINKS = re.compile(r"claude-(fable|mythos|sonnet-5-6|opus-5-[56])")
_THINKS_BETWEEN_TOOLS = re.compile(r"claude-sonnet-5-5")
_CACHED = {"cache_control": {"type": "ephemeral"}}
_INPUT_COUNTS = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")


def _text(text: str) -> list[Json]:
    """The API rejects a block of blank text."""
    return [{"type": "text", "text": text}] if text.strip() else []


def _tool_id(given: str) -> str:
    """A run may have begun with another provider, whose ids hold characters that this API rejects."""
    return re.sub(r"[^A-Za-z0-9_-]", "_", given)


def _prose_in(thinking: list[Json]) -> str:
    return "\n".join(block["thinking"] for block in thinking if block.get("thinking")).strip()


def _turn(exchange: Exchange, replay: bool) -> list[Json]:
    thinking = list(exchange.thinking) if replay else []
    said = [] if exchange.text == _prose_in(thinking) else _text(exchange.text or "")
    results = []
    for use, result in results_of(exchange):
        said.append({"type": "tool_use", "id": _tool_id(use.id), "name": use.name, "input": json.loads(use.arguments)})
        results.append({"type": "tool_result", "tool_use_id": _tool_id(use.id), "content": _text(result)})
    answer = {"role": "user", "content": results or _text(reminder_of(exchange))}
    return [{"role": "assistant", "content": thinking + said}, answer] if said else [answer]


def _messages(request: Request, lacks: Lacks) -> list[Json]:
    # A start that is too short to cache is simply read afresh, at the plain price.
    mark = {} if "cache_control" in lacks else _CACHED
    shared = [block | mark for block in _text(request.shared_text)]
    first = shared + _text(opening(request))
    messages: list[Json] = [{"role": "user", "content": first}] if first else []
    for exchange in request.exchanges:
        messages += _turn(exchange, REPLAY not in lacks)
    if messages and messages[0]["role"] == "assistant":  # A log may open with a greeting, and a request may not.
        messages.insert(0, {"role": "user", "content": _text(say("loop", "go_on"))})
    if request.exchanges:
        messages[-1]["content"][-1] |= mark
    return messages


def _count(draft: PartialReply, usage: Json) -> None:
    if usage.get("input_tokens") is not None:
        # The last event may repeat the uncached count alone.
        draft.input_tokens = max(draft.input_tokens or 0, sum(usage.get(name) or 0 for name in _INPUT_COUNTS))
    draft.cached_tokens = usage.get("cache_read_input_tokens") or draft.cached_tokens


def _begin_block(draft: PartialReply, index: int, block: Json) -> None:
    if block["type"] == "text":
        draft.text += block.get("text") or ""
    elif block["type"] == "tool_use":
        given = json.dumps(block["input"]) if block.get("input") else ""
        draft.tool_uses[index] = {"id": block["id"], "name": block["name"], "arguments": given}
    elif block["type"] in ("thinking", "redacted_thinking"):
        draft.thinking[index], draft.has_thought = block, True


def _extend_block(draft: PartialReply, index: int, delta: Json) -> None:
    if delta["type"] == "text_delta":
        draft.text += delta["text"]
    elif delta["type"] == "input_json_delta" and index in draft.tool_uses:
        draft.tool_uses[index]["arguments"] += delta["partial_json"]
    elif delta["type"] in ("thinking_delta", "signature_delta"):
        name, block = delta["type"].removesuffix("_delta"), draft.thinking[index]
        block[name] = (block.get(name) or "") + delta[name]


def _end(draft: PartialReply, reason: str, details: Json) -> None:
    if reason == "pause_turn":
        raise Outage(_("The service paused the model's turn before it was whole. Try again."), passing=True)
    draft.ending = "length" if reason in ("max_tokens", "model_context_window_exceeded") else "stop"
    if reason == "refusal":
        draft.refuse(details.get("category"))
        draft.tool_uses.clear()
    elif reason == "schema_enforcement_failed":
        draft.notes.append(remark("calls_unfit"))
        draft.tool_uses.clear()
    elif reason == "model_context_window_exceeded":
        draft.notes.append(remark("context_full"))
    if draft.tool_uses and not draft.text.strip() and (prose := _prose_in(list(draft.thinking.values()))):
        draft.text = prose
        draft.notes.append(remark("thought_from_thinking"))


def _read(draft: PartialReply, event: Json) -> None:
    match event.get("type"):
        case "content_block_delta":
            _extend_block(draft, event.get("index", 0), event["delta"])
        case "content_block_start":
            _begin_block(draft, event.get("index", 0), event["content_block"])
        case "message_start":
            _count(draft, event["message"].get("usage") or {})
        case "message_delta":
            usage, delta = event.get("usage") or {}, event["delta"]
            _count(draft, usage)
            draft.output_tokens = usage.get("output_tokens", draft.output_tokens)
            if delta.get("stop_reason"):
                _end(draft, delta["stop_reason"], delta.get("stop_details") or {})


class AnthropicModel(HostedModel):
    def _known_lacks(self, service: Service) -> Lacks:
        name = self.spec.name
        known = {
            "temperature": "claude-" in name and not _TAKES_TEMPERATURE.search(name),
            NO_THINKING: _ALWAYS_THINKS.search(name) or _THINKS_BETWEEN_TOOLS.search(name),
        }
        return frozenset(feature for feature, lacking in known.items() if lacking)

    def _thinking(self, lacks: Lacks) -> Json | None:
        """As little as the model allows, since the reasoning under study is the one written in the trace."""
        name = self.spec.name
        if "claude-" not in name or _THINKS_ONLY_IF_ASKED.search(name) or "thinking" in lacks:
            return None
        if _THINKS_BETWEEN_TOOLS.search(name):
            return {"type": "between_tools"}
        return {"type": "adaptive", "display": "summarized"} if NO_THINKING in lacks else {"type": "disabled"}

    def _call(self, request: Request, lacks: Lacks) -> ApiCall:
        body: Json = {"model": self.spec.name, "max_tokens": token_limit(request, lacks), "stream": True}
        body["messages"] = _messages(request, lacks)
        optional, headers = {"cache_control": "cache_control"}, {}
        if request.instruction.strip():
            body["system"] = request.instruction
        if request.tools:
            body["tools"] = [
                {"name": tool.name, "description": tool.description, "input_schema": schema_of(tool)}
                for tool in request.tools
            ]
        if any(exchange.thinking for exchange in request.exchanges):
            optional[REPLAY] = r"signature|thinking\W* block"
        if "stop" not in lacks and (stop := [each for each in request.stop if each.strip()]):
            body["stop_sequences"], optional["stop"] = stop, "stop.sequence"
        if "temperature" not in lacks:
            body["temperature"], optional["temperature"] = request.temperature, "temperature|version"
            headers["anthropic-version"] = VERSION_WITH_TEMPERATURE
        if thinking := self._thinking(lacks):
            body["thinking"] = thinking
            optional[NO_THINKING if thinking["type"] == "disabled" else "thinking"] = "thinking"
        return ApiCall("/v1/messages", body, _read, optional, headers)
