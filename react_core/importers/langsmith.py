"""LangSmith: its runs, one a record or nested in their parents, and the `post` and `patch` halves of each."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any

from react_core.common.language import N_
from react_core.files.json_records import JsonRecord
from react_core.importers.base import ImportedRun
from react_core.importers.spans.conventions import Fields
from react_core.importers.spans.gathering import Alias, Piece, links, trace_reader
from react_core.importers.spans.payloads import loaded
from react_core.importers.spans.span import Span, first, graph_node, kind_named, seconds, word
from react_core.importers.spans.tree import SCORE, read_trace

TITLE = N_("LangSmith exports")
_ID = ("id", "run_id")
_CHILDREN = ("child_runs", "children")
_NOT_THE_USERS = ("ls_", "LANGSMITH_", "LANGCHAIN_", "langgraph_")
"""The client's own settings, which it copies from the environment."""


def _fits(value: Any) -> bool:
    if not isinstance(value, dict) or value.keys().isdisjoint(_ID):
        return False
    is_run = "run_type" in value and not value.keys().isdisjoint(("inputs", "outputs", "start_time", "trace_id"))
    return is_run or "dotted_order" in value or value.get("operation") == "patch"


def _pieces(raw: Fields, parent: str, trace: str) -> Iterator[Piece]:
    own, parent = word(raw, *_ID), word(raw, "parent_run_id") or parent
    trace = word(raw, "trace_id") or word(raw, "dotted_order").partition(".")[0].partition("Z")[2] or trace
    # Older runs name only their parent, and a patch may name only its run.
    if (parent and not trace) or (trace not in ("", own) and raw.get("operation") == "post"):
        yield own, Alias(trace or parent)
    fields = {key: value for key, value in raw.items() if key not in _CHILDREN and value is not None}
    yield trace or own, fields | {"id": own} | ({"parent_run_id": parent} if parent else {})
    if not parent and raw.get("run_type") == "llm":
        yield from links(trace or own, lambda: _span(fields | {"id": own}))
    for each in first(raw, *_CHILDREN) or ():
        yield from _pieces(each, own, trace)


def _split(record: JsonRecord) -> Iterator[Piece]:
    return _pieces(record.value, "", "")


def _span(raw: Fields) -> Span:
    start, end = seconds(raw.get("start_time")), seconds(raw.get("end_time"))
    span = Span(raw["id"], word(raw, "parent_run_id"), word(raw, "name"), start, end, kind_named(raw.get("run_type")))
    span.inputs, span.outputs = ([raw[name]] if loaded(raw.get(name)) else [] for name in ("inputs", "outputs"))
    extra = loaded(raw.get("extra")) or {}
    about = extra.get("metadata") or first(raw, "custom_metadata", "metadata") or {}
    settings = extra.get("invocation_params") or {}
    span.tools = [settings[name] for name in ("tools", "functions") if settings.get(name)]
    span.model = word(about, "ls_model_name") or word(settings, "model", "model_name")
    span.agent, span.call_id = graph_node(about), word(extra, "tool_call_id")
    span.error = word(raw, "error") or None
    span.tokens = raw.get("prompt_tokens"), raw.get("completion_tokens")
    span.metadata = {key: value for key, value in about.items() if not key.startswith(_NOT_THE_USERS)}
    span.metadata |= {name: raw[name] for name in ("tags", "reference_example_id") if raw.get(name)}
    span.metadata |= {SCORE + name: each.get("avg") for name, each in (loaded(raw.get("feedback_stats")) or {}).items()}
    return span


def _read(trace_id: str, pieces: list[Any]) -> ImportedRun:
    runs = defaultdict[str, Fields](dict)
    for raw in sorted(pieces, key=lambda each: each.get("operation") == "patch"):
        runs[raw["id"]] |= raw | {
            "extra": (loaded(runs[raw["id"]].get("extra")) or {}) | (loaded(raw.get("extra")) or {})
        }
    listed = {each for raw in runs.values() for each in raw.get("child_run_ids") or ()}
    left_out = Counter({N_("Child runs that a run lists, but the file lacks"): len(listed - runs.keys())})
    return read_trace("LangSmith", trace_id, [_span(each) for each in runs.values()], left_out)


READERS = [trace_reader(_fits, _split, _read)]
