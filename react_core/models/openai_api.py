"""OpenAI's models, and servers that speak its Chat Completions API."""

# not translated: the whole file, whose words name features of the API.

import re

from react_core.models.base import Exchange, Request, ToolSpec
from react_core.models.draft import PartialReply
from react_core.models.faults import Service
from react_core.models.hosted import (
    NO_THINKING,
    QUIET,
    REPLAY,
    WRITING_ROOM,
    ApiCall,
    HostedModel,
    Lacks,
    opening,
    reminder_of,
    results_of,
    schema_of,
    token_limit,
)
from react_core.models.openai_responses import responses_call
from react_core.models.wire import Json

MOST_STOPS = 4

_CAN_REASON = re.compile(r"gpt-[5-9]|o\d")
_TAKES_NO_STOP = re.compile(r"gpt-6-luna|gpt-6\.3-astra|gpt-5(\.[12])?(-|$)")
_TOOLS_NEED_RESPONSES = re.compile(r"gpt-6-astra|gpt-6\.1-sol")
_TAKES_BREAKPOINTS = re.compile(r"gpt-(5\.[6-9]|[6-9])")
_THINKS_UNASKED = re.compile(r":11434/|deepseek|gemini|qwen-?3|gpt-oss", re.IGNORECASE)
# Each server has a switch of its own. Most pass over the others, and those that don't name the one that they reject.
_THINKING_OFF: Json = {
    "reasoning_effort": "none",  # Ollama, Gemini, OpenRouter
    "chat_template_kwargs": {"enable_thinking": False},  # vLLM, llama.cpp
    "enable_thinking": False,  # DashScope
    "thinking": {"type": "disabled"},  # DeepSeek
}
_UNSIGNED = {"google": {"thought_signature": "skip_thought_signature_validator"}}
"""What Gemini takes for a call that it did not make, such as an edited one."""


def messages_of(exchange: Exchange) -> list[Json]:
    said: Json = {"role": "assistant", "content": exchange.text}
    if not exchange.uses:
        return [said] * (exchange.text is not None) + [{"role": exchange.role, "content": reminder_of(exchange)}]
    said["tool_calls"] = [
        {"id": use.id, "type": "function", "function": {"name": use.name, "arguments": use.arguments}}
        for use in exchange.uses
    ]
    return [said, *({"role": "tool", "tool_call_id": use.id, "content": text} for use, text in results_of(exchange))]


def _with_reasoning(exchange: Exchange, lacks: Lacks) -> list[Json]:
    """DeepSeek and Gemini reject a tool call that comes back without the reasoning behind it."""
    said, *results = messages_of(exchange)
    kept = {name: value for block in exchange.thinking if REPLAY not in lacks for name, value in block.items()}
    if said["role"] == "assistant" and ("reasoning_content" in kept or "calls without reasoning" in lacks):
        said["reasoning_content"] = kept.get("reasoning_content", "")
    for place, call in enumerate(said.get("tool_calls", ())):
        if signed := kept.get(f"extra_content:{place}") or (place == 0 and "unsigned calls" in lacks and _UNSIGNED):
            call["extra_content"] = signed
    return [said, *results]


def tool_of(tool: ToolSpec) -> Json:
    function = {"name": tool.name, "description": tool.description, "parameters": schema_of(tool)}
    return {"type": "function", "function": function}


def _messages(request: Request, lacks: Lacks) -> list[Json]:
    content: str | list[Json] = request.shared_text + opening(request)
    if request.shared_text and "breakpoint" not in lacks:
        shared = {"type": "text", "text": request.shared_text, "prompt_cache_breakpoint": {"mode": "explicit"}}
        content = [shared, {"type": "text", "text": opening(request)}]
    system = [{"role": "system", "content": request.instruction}] if request.instruction.strip() else []
    later = [message for exchange in request.exchanges for message in _with_reasoning(exchange, lacks)]
    return [*system, *[{"role": "user", "content": content}] * bool(content), *later]


def _extend_tool_use(draft: PartialReply, piece: Json) -> None:
    # Some servers number every call 0, so a new id starts a new call.
    index, call_id, function = piece.get("index"), piece.get("id"), piece.get("function") or {}
    same = (use for use in reversed(draft.tool_uses.values()) if use["index"] == index)
    use = next(same, None)
    if use is None or (call_id and call_id != use["id"]):
        use = draft.tool_uses[len(draft.tool_uses)] = {"index": index, "id": call_id or "", "name": "", "arguments": ""}
    use["name"] = function.get("name") or use["name"]
    use["arguments"] += function.get("arguments") or ""
    if signed := piece.get("extra_content"):
        place = list(draft.tool_uses.values()).index(use)
        draft.thinking[place] = {f"extra_content:{place}": signed}


def _read(draft: PartialReply, event: Json) -> None:
    if usage := event.get("usage"):
        draft.input_tokens, draft.output_tokens = usage.get("prompt_tokens"), usage.get("completion_tokens")
        draft.cached_tokens = (usage.get("prompt_tokens_details") or {}).get("cached_tokens") or 0
        draft.has_thought |= bool((usage.get("completion_tokens_details") or {}).get("reasoning_tokens"))
        # Gemini's thinking shows only in the total.
        if draft.input_tokens and (usage.get("total_tokens") or 0) > draft.input_tokens + (draft.output_tokens or 0):
            draft.has_thought, draft.output_tokens = True, usage["total_tokens"] - draft.input_tokens
    for choice in event.get("choices") or ():
        delta, reason = choice.get("delta") or {}, choice.get("finish_reason")
        draft.text += delta.get("content") or delta.get("refusal") or ""
        draft.refusing |= bool(delta.get("refusal"))
        draft.has_thought |= bool(delta.get("reasoning_content") or delta.get("reasoning"))
        if reasoning := delta.get("reasoning_content"):
            draft.thinking.setdefault("text", {"reasoning_content": ""})["reasoning_content"] += reasoning
        for piece in delta.get("tool_calls") or ():
            _extend_tool_use(draft, piece)
        if reason == "content_filter" or (reason and draft.refusing):
            draft.refuse(reason if reason == "content_filter" else None)
        elif reason:
            draft.ending = "length" if reason == "length" else "stop"


class OpenAIModel(HostedModel):
    def _known_lacks(self, service: Service) -> Lacks:
        name = self.spec.name.rpartition("/")[2]  # OpenRouter puts the maker first.
        known = {
            QUIET: _THINKS_UNASKED.search(f"{service.url} {self.spec.name}"),
            "stop": _TAKES_NO_STOP.match(name),
            "chat with tools": _TOOLS_NEED_RESPONSES.match(self.spec.name),
            "breakpoint": not (service.official and _TAKES_BREAKPOINTS.match(name)),
            # Other servers may ignore the newer name in silence, and then write without a limit.
            "max_tokens": service.official or _CAN_REASON.match(name),
        }
        return frozenset(feature for feature, lacking in known.items() if lacking)

    def _call(self, request: Request, lacks: Lacks) -> ApiCall:
        name = self.spec.name
        can_reason = bool(_CAN_REASON.match(name.rpartition("/")[2]))
        reasons = can_reason and NO_THINKING in lacks
        if "chat" in lacks or (request.tools and ("chat with tools" in lacks or (reasons and "/" not in name))):
            return responses_call(name, request, lacks)
        body: Json = {"model": name, "messages": _messages(request, lacks), "stream": True}
        optional = {"chat with tools" if request.tools else "chat": r"v1/responses|responses api"}
        optional["breakpoint"] = "prompt_cache"
        newer = "max_tokens" in lacks and "max_completion_tokens" not in lacks
        limit = "max_completion_tokens" if newer else "max_tokens"
        # Given no limit, a server with a small context lets the model fill what is left of it.
        roomy = token_limit(request, lacks) > WRITING_ROOM
        if not (roomy and "room" in lacks):
            body[limit], optional[limit] = token_limit(request, lacks), limit
        if "stream_options" not in lacks:
            body["stream_options"], optional["stream_options"] = {"include_usage": True}, "stream_options|include_usage"
        if request.stop and not lacks & {"stop", NO_THINKING}:  # A stop sequence fires inside the thinking too.
            body["stop"], optional["stop"] = list(request.stop[:MOST_STOPS]), r"\bstop\b"
        if "temperature" not in lacks and not reasons:
            body["temperature"], optional["temperature"] = request.temperature, "temperature"
        if can_reason and not reasons:
            # The reasoning under study is the one written in the trace. This also allows a temperature.
            body["reasoning_effort"], optional[NO_THINKING] = "none", "reasoning.effort"
        if request.exchanges:
            optional["unsigned calls"] = "thought_signature"
            optional["calls without reasoning"] = (
                "reasoning_content.*(back|missing|required)|missing.*reasoning_content"
            )
            optional[REPLAY] = "reasoning_content|extra_content"
        if QUIET in lacks and not can_reason and "switches" not in lacks:
            switches = {switch: off for switch, off in _THINKING_OFF.items() if switch not in lacks}
            body |= switches
            optional |= {switch: rf"\b{switch.replace('_', '.')}\b" for switch in switches}
            optional["switches"] = ""  # Last, for a server that rejects one without naming it.
        if request.tools:
            body["tools"] = [tool_of(tool) for tool in request.tools]
        can_quieten, too_long = not can_reason and QUIET not in lacks, "room" if roomy and limit in body else None
        return ApiCall("/chat/completions", body, _read, optional, can_quieten=can_quieten, too_long=too_long)
