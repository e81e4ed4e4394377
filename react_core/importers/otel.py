"""OpenTelemetry: OTLP's JSON, Tempo, Jaeger, Zipkin, and the lists of spans that SDKs and Phoenix save."""

import base64
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from react_core.common.errors import LabError
from react_core.common.language import N_, _
from react_core.files.json_records import JsonRecord
from react_core.importers.base import Found, ImportedRun, TextReader
from react_core.importers.spans.conventions import Event, Fields, describe
from react_core.importers.spans.gathering import Piece, links, trace_reader
from react_core.importers.spans.payloads import loaded
from react_core.importers.spans.span import Span, first, kind_named, seconds, word
from react_core.importers.spans.tree import read_trace

TITLE = N_("OpenTelemetry (GenAI and OpenInference)")
_GROUPS = (
    "resourceSpans",
    "resource_spans",
    "scopeSpans",
    "scope_spans",
    "instrumentationLibrarySpans",
    "resourceLogs",
    "resource_logs",
    "scopeLogs",
    "scope_logs",
    "logRecords",
    "log_records",
)
_LOOSE_GROUPS = ("batches", "spans")
_CHILDREN = ("child_spans", "children")
_TRACE = ("traceId", "trace_id", "traceID", "context.trace_id", "TraceId")
_SPAN = ("spanId", "span_id", "spanID", "context.span_id", "SpanId")
_PARENT = ("parentSpanId", "parent_span_id", "parent_id", "parentId", "parentSpanID", "ParentSpanId")
_NAME = ("name", "operationName", "span_name", "SpanName")
# not translated
_START = ("startTimeUnixNano", "start_time_unix_nano", "start_time", "startTime", "timestamp", "Timestamp")
_END = ("endTimeUnixNano", "end_time_unix_nano", "end_time", "endTime")
_ATTRIBUTES = ("attributes", "span_attributes", "tags", "fields", "SpanAttributes", "Attributes")  # not translated
_EVENT_TIME = ("timeUnixNano", "time_unix_nano", "observedTimeUnixNano", "timestamp")
_BASE64 = re.compile(r"[A-Za-z0-9+/]{11}=|[A-Za-z0-9+/]{22}==")
_PERIOD = re.compile(r"PT(?:(\d+)H)?(?:(\d+)M)?(?:([\d.]+)S)?")
_SERVICE = ("service.name", "service.version", "deployment.environment", "deployment.environment.name")


def _id(fields: Mapping[str, Any], names: tuple[str, ...]) -> str:
    """In hexadecimal, as tracers show it. Protobuf's own JSON has base64."""
    given = word(fields, *names)
    return base64.b64decode(given).hex() if _BASE64.fullmatch(given) else given.removeprefix("0x")


def _ids(raw: Fields) -> Fields:
    context = first(raw, "context", "_spanContext", "spanContext")
    return raw | context if isinstance(context, dict) else raw


def _span_id(raw: Fields) -> str:
    is_zipkin = "traceId" in raw and "duration" in raw
    return _id(_ids(raw), (*_SPAN, "id") if is_zipkin else _SPAN)


def _parent(raw: Fields) -> str:
    above = first(raw, "parent", "parentSpanContext") or next(iter(raw.get("references") or ()), None)
    parent = _id(raw, _PARENT) or (_id(above, _SPAN) if isinstance(above, dict) else "")
    return parent if parent.strip("0") else ""


def _is_log(raw: Fields) -> bool:
    return "body" in raw or "eventName" in raw or "event_name" in raw


def _is_span(value: Any) -> bool:
    """A chat that is filed under the span that made it is still a chat."""
    if not isinstance(value, dict) or "messages" in value or "run_type" in value:
        return False
    is_named = not value.keys().isdisjoint(_NAME) and not value.keys().isdisjoint((*_START, *_ATTRIBUTES))
    return (is_named or _is_log(value)) and bool(_span_id(value))


def _unwrapped(record: Fields) -> Fields:
    """MLflow keeps a trace's spans beside its summary."""
    return record["data"] if record.keys() == {"info", "data"} and isinstance(record["data"], dict) else record


def _fits(value: Any) -> bool:
    if not isinstance(value, dict):
        return False
    if not value.keys().isdisjoint(_GROUPS):
        return True
    value = _unwrapped(value)
    listed = first(value, *_LOOSE_GROUPS)
    return any(map(_fits, listed[:3])) if isinstance(listed, list) else _is_span(value)


def _value(given: Any) -> Any:
    """OTLP's AnyValue."""
    if not isinstance(given, dict) or len(given) > 1:
        return given
    for key, inner in given.items():
        if key in ("arrayValue", "array_value"):
            return [_value(each) for each in inner.get("values", ())]
        if key in ("kvlistValue", "kvlist_value"):
            return _attributes(inner.get("values"))
        if key in ("intValue", "int_value"):
            return int(inner)
        return inner if key.endswith(("Value", "_value")) else given
    return None


def _attributes(given: Any) -> Fields:
    if isinstance(given := loaded(given), list):
        return {each["key"]: _value(each.get("value")) for each in given if isinstance(each, dict)}
    return dict(given or {})


def _service(resource: Any) -> Fields:
    if not isinstance(resource, dict):
        return {}
    known = {"service.name": resource.get("serviceName")} | resource | _attributes(first(resource, *_ATTRIBUTES))
    return {name: known[name] for name in _SERVICE if known.get(name) and "unknown_service" not in str(known[name])}


def _pieces(raw: Fields, trace: str, service: Fields, processes: Fields) -> Iterator[Piece]:
    processes = raw.get("processes") or processes
    resource = first(raw, "resource", "process") or processes.get(word(raw, "processID"))
    trace, service = _id(_ids(raw), _TRACE) or trace, _service(resource) or service
    groups = [raw[name] for name in (*_GROUPS, *_LOOSE_GROUPS, *_CHILDREN) if raw.get(name)]
    if _span_id(raw) or (not groups and not raw.keys().isdisjoint(_NAME)):
        yield trace, ({key: value for key, value in raw.items() if key not in _CHILDREN}, service)
        yield from () if _is_log(raw) or _parent(raw) else links(trace, lambda: _span(raw, {}, []))
    for group in groups:
        for each in group:
            yield from _pieces(each, trace, service, processes)


def _split(record: JsonRecord) -> Iterator[Piece]:
    return _pieces(_unwrapped(record.value), _id(record.wrapper, _TRACE), _service(record.wrapper.get("resource")), {})


def _event(raw: Fields) -> Event:
    fields = _attributes(first(raw, *_ATTRIBUTES))
    body = _value(raw.get("body"))
    fields |= inner if isinstance(inner := loaded(body), dict) else {"content": body} if body else {}
    # not translated
    return word(raw, "eventName", "event_name", "name", "Name") or word(fields, "event.name", "event"), fields


def _error(raw: Fields, attributes: Fields) -> str | None:
    status = raw["status"] if isinstance(raw.get("status"), dict) else {"code": raw.get("status")}
    fields = attributes | raw | status
    code = word(fields, "code", "status_code", "StatusCode", "otel.status_code").upper()
    if code == "2" or code.endswith("ERROR") or attributes.get("error") is True:
        return word(fields, "message", "description", "status_message", "StatusMessage", "otel.status_description")
    return None


def _duration(given: object) -> float:
    if period := _PERIOD.fullmatch(str(given)):
        return sum(float(count or 0) * unit for count, unit in zip(period.groups(), (3600, 60, 1), strict=True))
    return given / 1e6 if isinstance(given, int | float) else 0


def _span(raw: Fields, service: Fields, logs: list[Fields]) -> Span:
    attributes = _attributes(first(raw, *_ATTRIBUTES))
    attributes |= {
        key.removeprefix("attributes."): value for key, value in raw.items() if key.startswith("attributes.")
    }
    start, end = seconds(first(raw, *_START)), seconds(first(raw, *_END))
    end = end or start + _duration(raw.get("duration"))
    span = Span(_span_id(raw), _parent(raw), word(raw, *_NAME), start, end)
    span.kind, span.error, span.metadata = kind_named(raw.get("span_kind")), _error(raw, attributes), dict(service)
    events = [*(loaded(first(raw, "events", "span_events", "logs")) or ()), *sorted(logs, key=_time)]
    return describe(span, attributes, map(_event, events))


def _time(log: Fields) -> float:
    return seconds(first(log, *_EVENT_TIME))


def _read(trace_id: str, pieces: list[Any]) -> ImportedRun:
    logs = defaultdict[str, list[Fields]](list)
    for raw, _unused in pieces:
        if _is_log(raw):
            logs[_span_id(raw)].append(raw)
    spans = [_span(raw, service, logs[_span_id(raw)]) for raw, service in pieces if not _is_log(raw)]
    for span_id in logs.keys() - {span.id for span in spans}:
        times = [_time(each) for each in logs[span_id]]
        spans.append(_span({"span_id": span_id, "start_time": min(times), "end_time": max(times)}, {}, logs[span_id]))
    return read_trace("OpenTelemetry", trace_id, spans, Counter())


def _is_table(opening: Sequence[str]) -> bool:
    """As Langfuse, LangSmith and Phoenix save one. Its cells may hold labelled text, which would pass for a log."""
    names = {name.strip('"\r\n ') for line in opening[:1] for name in re.split("[,;\t]", line)}
    return not (names.isdisjoint(_START) or names.isdisjoint((*_TRACE, "run_type", "sessionId")))


def _refuse_table(lines: Iterable[str], opening: Sequence[str]) -> Iterator[Found]:
    raise LabError(_("This is a table of spans or traces, which is not read. Export them as JSON or JSON Lines."))


READERS = [trace_reader(_fits, _split, _read), TextReader(_is_table, _refuse_table)]
