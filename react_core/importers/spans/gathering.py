"""Sorts a file's spans into traces. They may stand in any order, so they wait on disk until the file has ended."""

import pickle
import tempfile
from array import array
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, suppress
from dataclasses import dataclass, replace
from typing import Any

from react_core.common.errors import LabError, one_line
from react_core.common.language import N_, _
from react_core.files.json_records import JsonRecord
from react_core.files.problems import Problem
from react_core.importers.base import ImportedRun, JsonReader, JsonRecords, attempt
from react_core.importers.spans.payloads import read_messages
from react_core.importers.spans.span import NO_AGENT, Span

FAULTS = (KeyError, IndexError, TypeError, ValueError, AttributeError, ArithmeticError, RecursionError)
_SHORTEST_UNIQUE_ID = 16

Piece = tuple[str, Any]
"""A trace's id, with a span or something else of that trace."""
Read = Callable[[str, list[Any]], ImportedRun]


@dataclass(frozen=True)
class Alias:
    """A piece which says that what is filed under its id belongs to another trace."""

    of: str
    is_call: bool = False
    """It names a call, and counts only if some trace made that call."""


@dataclass(frozen=True)
class _Trace:
    read: Read
    found: ImportedRun


def links(trace: str, root: Callable[[], Span]) -> Iterator[Piece]:
    """Where only the model's client is traced, each request is a trace. The ids of its calls lead to the next."""
    # A fault in the span is reported when its trace is read.
    with suppress(LabError, *FAULTS):
        if (span := root()).kind == "model":
            read_messages(span, Counter())
            sent, made = (
                [call.id for each in said for call in each.calls if len(call.id) >= _SHORTEST_UNIQUE_ID]
                for said in (span.sent, span.reply)
            )
            yield from ((call_id, Alias(trace)) for call_id in made)
            yield from ((trace, Alias(call_id, is_call=True)) for call_id in sent[-1:])


class Spool(ExitStack):
    """Values on disk, in a nameless file that nobody else can write to. All are put before any is got."""

    def __init__(self) -> None:
        super().__init__()
        self._file = self.enter_context(tempfile.TemporaryFile())  # noqa: SIM115

    def put(self, value: object) -> int:
        place = self._file.tell()
        pickle.dump(value, self._file)
        return place

    def get(self, place: int) -> Any:
        self._file.seek(place)
        return pickle.load(self._file)


def _resolved(key: str, aliases: dict[str, str]) -> str:
    path = {key}
    while key in aliases and aliases[key] not in path:
        path.add(key := aliases[key])
    aliases.update(dict.fromkeys(path, key))
    return key


def _runs(read: Read, traces: Iterable[tuple[str, list[tuple[int, Any]]]]) -> JsonRecords:
    """A service traces much besides its agent. Such traces are counted, so that they do not bury the real faults."""
    last: JsonRecord | None = None
    idle, idle_count = list[Problem](), 0
    for key, pieces in traces:
        found = attempt(line := pieces[0][0], read, key, [piece for _unused, piece in pieces])
        if not isinstance(found, Problem):
            yield from [last] if last else []
            last = JsonRecord(line, _Trace(read, found), None, {})
        elif found.reason.endswith(_(NO_AGENT)):
            idle, idle_count = idle or [found], idle_count + 1
        else:
            yield found
    if last and idle:
        left_out = {**last.value.found.left_out, N_("Traces with no span of a model, tool or agent"): idle_count}
        last = replace(last, value=_Trace(read, replace(last.value.found, left_out=left_out)))
    yield from [last] if last else idle


def trace_reader(fits: Callable[[Any], bool], split: Callable[[JsonRecord], Iterable[Piece]], read: Read) -> JsonReader:
    """`split` takes apart each record that fits, and `read` is given all the pieces of one trace."""

    def regroup(records: JsonRecords) -> JsonRecords:
        places = defaultdict[str, "array[int]"](lambda: array("q"))
        given: dict[str, Alias] = {}
        with Spool() as spool:
            for record in records:
                if isinstance(record, Problem) or not fits(record.value):
                    yield record
                    continue
                try:
                    pieces = list(split(record))
                except FAULTS as error:
                    yield Problem(
                        record.line, _("This record's spans cannot be read ({error}).", error=one_line(error, 80))
                    )
                    continue
                for key, piece in pieces:
                    if isinstance(piece, Alias):
                        given[key] = piece
                    else:
                        places[key].append(spool.put((record.line, piece)))
            aliases = {key: each.of for key, each in given.items() if each.of in given or not each.is_call}
            for key in list(places) if aliases else ():
                if (root := _resolved(key, aliases)) != key:
                    places[root].extend(places.pop(key))
            yield from _runs(read, ((key, list(map(spool.get, sorted(each)))) for key, each in places.items()))

    return JsonReader(
        lambda value: value.read is read if isinstance(value, _Trace) else fits(value),
        lambda record: record.value.found,
        regroup,
    )
