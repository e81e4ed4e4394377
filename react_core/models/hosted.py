"""What the models behind an API share: finding the key, streaming, and learning what a server will not take."""

import re
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from contextlib import closing
from dataclasses import dataclass, field

from react_core.common.errors import Outage, RunOutage
from react_core.common.language import _
from react_core.common.progress import SILENT, Watcher
from react_core.common.prompt_templates import say
from react_core.common.remarks import remark
from react_core.models.base import Exchange, Request, ToolSpec
from react_core.models.draft import PartialReply
from react_core.models.faults import Service
from react_core.models.keys import check_base_url, key_for, url_for
from react_core.models.spoiled import is_blank, prompt_was_cut, said, split_thinking, was_cut_short
from react_core.models.wire import Json, Rejected, events
from react_core.trace import ModelSpec, Reply, ToolUse

Lacks = frozenset[str]
"""Names of the features that a model does without."""

NO_THINKING = "no thinking"  # not translated
"""The feature of replying without thinking first."""
QUIET = "quiet"
"""The feature of not thinking unless asked to. Without it, the server is told not to let the model think."""
REPLAY = "replay"
"""The feature of taking earlier thinking back. Whether it does depends on the history, so this is never remembered."""
THINKING_ROOM = 8192
"""Tokens added to the limit of a model that thinks, since thinking counts against it."""
WRITING_ROOM = 1024
"""Tokens added when the limit has cut off a turn."""

_CONTENT = ("messages", "system", "input", "instructions", "tools", "stream", "stream_options")
_ABOUT_A_VALUE = re.compile(r"too (large|long|many)|(less|greater) than|m(ax|in)imum|range|exceed", re.IGNORECASE)
_MALFORMED = (AttributeError, LookupError, TypeError, ValueError, RecursionError)
_learned: dict[tuple[str, str, str], Lacks] = {}


@dataclass(frozen=True)
class ApiCall:
    """A request in one API's own shape."""

    path: str
    body: Json
    read: Callable[[PartialReply, Json], None]
    optional: Mapping[str, str]
    """Each feature in use that can be done without, and a pattern that matches a server's complaint about it."""
    headers: Mapping[str, str] = field(default_factory=dict)
    can_quieten: bool = False
    """There are ways to switch thinking off that this call does not use."""
    too_long: str | None = None
    """The feature to do without when the server finds the token limit too large."""


def token_limit(request: Request, lacks: Lacks) -> int:
    return request.max_tokens + (THINKING_ROOM if NO_THINKING in lacks else 0)


def opening(request: Request) -> str:
    """What follows the shared text. With native tools, the history and the cue travel as exchanges."""
    return request.question if request.tools else request.own_text


def schema_of(tool: ToolSpec) -> Json:
    if tool.parameters is not None:
        return tool.parameters
    properties = {tool.parameter: {"type": "string"}}
    return {"type": "object", "properties": properties, "required": [tool.parameter], "additionalProperties": False}


def results_of(exchange: Exchange) -> list[tuple[ToolUse, str]]:
    """The APIs reject a tool call that has no result."""
    return list(zip(exchange.uses, (*exchange.results, *[""] * len(exchange.uses)), strict=False))


def reminder_of(exchange: Exchange) -> str:
    """What answers a turn without a tool call. A conversation that ended on the model's turn would be a prefill."""
    return "\n".join(exchange.results).strip() or say("loop", "act_on_thought")


def _unsent(request: Request, sent: Json) -> tuple[str, ...]:
    notes = []
    if "temperature" not in sent:
        notes.append(remark("temperature_unsent", temperature=request.temperature))
    if request.stop and not sent.keys() & {"stop", "stop_sequences"}:
        notes.append(remark("stop_unsent"))
    return tuple(notes)


def _with_cost_of(earlier: Reply, reply: Reply) -> Reply:
    counts = ("input_tokens", "output_tokens", "cached_tokens")
    totals = {n: getattr(reply, n) + (getattr(earlier, n) or 0) for n in counts if getattr(reply, n) is not None}
    note = remark("asked_twice")
    return reply.but(notes=(*reply.notes, note), **totals)


def _stream(service: Service, call: ApiCall, stop: tuple[str, ...], watcher: Watcher) -> PartialReply:
    # The stream is read past a stop sequence, because the token counts come last.
    draft, length, shown = PartialReply(), 0, ""
    try:
        with closing(events(service, call.path, call.body, call.headers)) as stream:
            for event in stream:
                try:
                    call.read(draft, event)
                except _MALFORMED:
                    raise service.garbled() from None
                if len(draft.text) > length:
                    length, text = len(draft.text), said(draft.so_far(service.key), stop)
                    if text != shown:
                        watcher.on_text(shown := text)
        if draft.ending is None:
            raise service.broke_off()
    except Outage:
        if draft.ending is None and said(draft.text, stop) == said(draft.text, ()):
            raise
        draft.ending = draft.ending or "stop"
        draft.notes.append(remark("stream_failed"))
    return draft


def _culprit(call: ApiCall, lacks: Lacks, rejected: Rejected) -> str:
    """The feature to try without. A value that is out of bounds is the user's to change."""
    if _ABOUT_A_VALUE.search(rejected.complaint):
        if call.too_long and re.search("token", rejected.complaint, re.IGNORECASE):
            return call.too_long
    else:
        for feature, pattern in call.optional.items():
            if feature not in lacks and re.search(pattern, rejected.complaint, re.IGNORECASE):
                return feature
    raise rejected.outage from None


def _second_try(request: Request, reply: Reply, call: ApiCall, learned: Lacks) -> Request | None:
    """What to ask in place of a request whose reply was not the model's best. `learned` is what that reply showed."""
    if QUIET in learned:  # The server may let it think all the same.
        return request.but(stop=(), max_tokens=request.max_tokens + THINKING_ROOM)
    if was_cut_short(reply, request):
        return request if NO_THINKING in learned else request.but(max_tokens=request.max_tokens + WRITING_ROOM)
    return request.but(stop=()) if is_blank(reply) and call.body.keys() & {"stop", "stop_sequences"} else None


def _check_usable(reply: Reply, request: Request, service: Service) -> None:
    if not service.official and prompt_was_cut(reply, request):
        raise RunOutage(
            _(
                "{url} read only {input_tokens:,} tokens of a longer prompt. Raise the server's context "
                "length, which for Ollama is OLLAMA_CONTEXT_LENGTH.",
                url=service.url,
                input_tokens=reply.input_tokens,
            )
        )
    if reply.hidden_thinking and reply.ending == "length" and is_blank(reply):
        raise RunOutage(_("The model was still thinking at the token limit. Try again, or choose another model."))


class HostedModel(ABC):
    """Cheap to make and safe to share between threads. It never waits and retries: that is for the caller."""

    def __init__(self, spec: ModelSpec) -> None:
        self.spec = spec

    @abstractmethod
    def _known_lacks(self, service: Service) -> Lacks:
        """What the model's name tells. The rest is learned from the server's complaints."""

    @abstractmethod
    def _call(self, request: Request, lacks: Lacks) -> ApiCall: ...

    def _service(self) -> Service:
        backend, key = self.spec.backend, key_for(self.spec)
        url, variable = url_for(backend, self.spec.base_url), f"{backend.upper()}_API_KEY"
        check_base_url(url)
        if key is None:
            raise Outage(
                _(
                    "There is no key for {url}. Set {variable} in the environment or in a .env file, type a key "
                    "into the app, or choose the local model.",
                    url=url,
                    variable=variable,
                )
            )
        if not re.fullmatch(r"[!-~]+", key):
            raise Outage(
                _(
                    "The key holds a space or a character that no key has. Copy it again, into {variable}.",
                    variable=variable,
                )
            )
        return Service(backend, url, key)

    def _ask(self, service: Service, request: Request, lacks: Lacks, watcher: Watcher) -> tuple[Reply, ApiCall, Lacks]:
        """One paid call, after any that the server turned away. Also gives what the model is now known to lack."""
        while True:
            call = self._call(request, lacks)
            try:
                draft = _stream(service, call, request.stop, watcher)
                break
            except Rejected as rejected:
                if rejected.filtered:
                    draft = PartialReply()
                    draft.refuse("content_filter")
                    break
                lacks |= {_culprit(call, lacks, rejected)}
        try:
            reply = draft.reply(service.key)
        except _MALFORMED:
            raise service.garbled() from None
        inline = split_thinking(reply.text)[0]
        if thought := bool(draft.has_thought or inline):
            lacks |= {QUIET if call.can_quieten else NO_THINKING}
        if inline is not None:
            lacks |= {"stop"}  # It would fire between the tags.
        sent = {name: value for name, value in call.body.items() if name not in _CONTENT} | dict(call.headers)
        return reply.but(sent=sent, hidden_thinking=thought), call, lacks

    def complete(self, request: Request, watcher: Watcher = SILENT) -> Reply:
        """At most two paid calls."""
        service, began = self._service(), time.monotonic()
        place = (service.backend, service.url, self.spec.name)
        known = self._known_lacks(service) | _learned.get(place, frozenset())
        reply, call, lacks = self._ask(service, request, known, watcher)
        wasted = None
        if reply.ending != "refusal" and (again := _second_try(request, reply, call, lacks - known)):
            wasted = reply
            reply, call, lacks = self._ask(service, again, lacks, watcher)
        # Remembered only now that the server has taken a request without them.
        _learned[place] = _learned.get(place, frozenset()) | lacks - {REPLAY}
        _check_usable(reply, request, service)
        notes = _unsent(request, reply.sent) + reply.notes
        if REPLAY in lacks:
            notes += (remark("thinking_rejected"),)
        reply = reply.but(notes=notes, seconds=time.monotonic() - began)
        return _with_cost_of(wasted, reply) if wasted else reply
