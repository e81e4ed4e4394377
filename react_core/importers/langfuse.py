"""Langfuse: a downloaded trace, the API's traces and observations, table exports, and ingestion events."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any

from react_core.common.language import N_
from react_core.files.json_records import JsonRecord
from react_core.importers.base import ImportedRun
from react_core.importers.spans.conventions import Fields, describe
from react_core.importers.spans.gathering import Piece, links, trace_reader
from react_core.importers.spans.payloads import loaded
from react_core.importers.spans.span import Span, first, kind_named, seconds, word
from react_core.importers.spans.tree import SCORE, WHOLE, read_trace

TITLE = N_("Langfuse exports")
_TRACE = ("traceId", "trace_id")
_PARENT = ("parentObservationId", "parent_observation_id")
_START = ("startTime", "start_time")
_TYPES = "span generation event agent tool chain retriever evaluator embedding guardrail".split()  # noqa: SIM905
_INGESTED = re.compile(r"([a-z]+)-(?:create|update)")
_ONLY_OF_TRACES = ("htmlPath", "html_path", "bookmarked", "observations", "projectId", "project_id")
_NOT_THE_USERS = ("attributes", "resourceAttributes", "scope", "tools")
_ABOUT = {
    "session_id": ("sessionId", "session_id"),
    "user_id": ("userId", "user_id"),
    **{name: (name,) for name in ("tags", "release", "version", "environment")},
}


def _what(value: Any) -> str:
    """Which of Langfuse's records it is, if any."""
    if not isinstance(value, dict):
        return ""
    if isinstance(value.get("body"), dict) and _INGESTED.fullmatch(str(value.get("type"))):
        return "event"
    if "id" not in value:
        listed = value.get("observations")
        holds = isinstance(listed, list) and listed and _what(listed[0]) == "observation"
        return "download" if holds or _what(value.get("trace")) == "trace" else ""
    if value.keys().isdisjoint(_TRACE):
        return "trace" if "timestamp" in value and "name" in value and value.keys() & _ONLY_OF_TRACES else ""
    if str(value.get("type")).lower() in _TYPES and not value.keys().isdisjoint(_START):
        return "observation"
    return "score" if "name" in value and value.keys() & {"dataType", "data_type"} else ""


def _pieces(what: str, raw: Fields, trace: str) -> Iterator[Piece]:
    if what == "event":
        kind = raw["type"].partition("-")[0]
        what, raw = kind if kind in ("trace", "score") else "observation", {"type": kind} | raw["body"]
    trace = word(raw, "id") if what == "trace" else word(raw, *_TRACE) or trace
    if what == "download" and raw.get("trace"):
        yield from _pieces("trace", raw["trace"], trace := word(raw["trace"], "id"))
    lists = {"observations": "observation", "children": "observation", "scores": "score"}
    lists = {name: kind for name, kind in lists.items() if isinstance(raw.get(name), list)}
    if what != "download":
        yield trace, (what, {key: value for key, value in raw.items() if key not in lists and value is not None})
    if what == "observation" and not first(raw, *_PARENT):
        yield from links(trace, lambda: _span(raw))
    for name, kind in lists.items():
        for each in raw[name]:
            # not translated
            yield from _pieces(kind, each, trace) if isinstance(each, dict) else [(trace, (f"{kind} id", {"id": each}))]


def _split(record: JsonRecord) -> Iterator[Piece]:
    return _pieces(_what(record.value), record.value, "")


def _span(raw: Fields) -> Span:
    parent = word(raw, *_PARENT)
    start, end = seconds(first(raw, *_START, "timestamp")), seconds(first(raw, "endTime", "end_time"))
    span = Span(word(raw, "id"), parent or WHOLE, word(raw, "name"), start, end, kind_named(raw.get("type")))
    span.inputs, span.outputs = ([raw[name]] if name in raw else [] for name in ("input", "output"))
    about = found if isinstance(found := loaded(raw.get("metadata")), dict) else {}
    span.metadata = {key: value for key, value in about.items() if key not in _NOT_THE_USERS}
    span.metadata |= {key: value for key, names in _ABOUT.items() if (value := first(raw, *names))}
    if span.id == WHOLE:  # A trace's attributes are a medley of its spans'.
        span.parent = ""
        return span
    span.tools = [about["tools"]] if about.get("tools") else []
    span.model = word(raw, "model", "providedModelName", "provided_model_name")
    span.call_id = word(about, "tool_call_id")
    span.error = word(raw, "statusMessage", "status_message") if raw.get("level") == "ERROR" else None
    usage = loaded(first(raw, "usageDetails", "usage_details") or raw.get("usage")) or {}
    span.tokens = usage.get("input"), usage.get("output")
    flat = {key.removeprefix("attributes."): value for key, value in about.items() if key.startswith("attributes.")}
    return describe(span, loaded(about.get("attributes")) or flat)


def _read(trace_id: str, pieces: list[Any]) -> ImportedRun:
    records = defaultdict[str, dict[str, Fields]](lambda: defaultdict(dict))
    for what, raw in pieces:
        records[what][word(raw, "id") or word(raw, "name")] |= raw
    spans = [_span(each) for each in records["observation"].values()]
    whole = _span(records["trace"][trace_id] | {"id": WHOLE, "type": ""})
    if top := min((each for each in spans if each.parent == WHOLE), key=lambda each: each.start, default=None):
        whole.name, whole.start = whole.name or top.name, whole.start or top.start
        whole.metadata, whole.error = top.metadata | whole.metadata, top.error
    whole.end = max((each.end for each in spans), default=0)
    for score in records["score"].values():
        if not first(score, "observationId", "observation_id"):
            whole.metadata[SCORE + word(score, "name")] = first(score, "stringValue", "string_value", "value")
    left_out = Counter[str]()
    # not translated
    left_out[N_("Observations that a trace lists, but the file lacks")] = len(
        records["observation id"].keys() - records["observation"].keys()
    )
    left_out[N_("Model calls and tool calls of traces that were exported without observations")] = not spans
    return read_trace("Langfuse", trace_id, [whole, *spans], left_out)  # not translated


READERS = [trace_reader(lambda value: bool(_what(value)), _split, _read)]
