"""Finds the records in JSON of any layout: an array, a wrapping or keyed object, JSON Lines, or values in a row."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, TextIO

from react_core.common.errors import one_line
from react_core.common.language import _
from react_core.files.json_values import DEEPEST_WRAPPING, PARTIAL, Node, json_values
from react_core.files.problems import Problem

_MOST_WRAPPER_FIELDS = 100


@dataclass(frozen=True)
class JsonRecord:
    line: int
    value: Any
    key: str | None
    """Its key, when an object holds it directly."""
    wrapper: Mapping[str, Any]
    """The fields that came before it in the objects around it, such as a log's header."""


def json_records(stream: TextIO, is_record: Callable[[Any], bool]) -> Iterator[JsonRecord | Problem]:
    """`is_record` is asked about values of any type, outermost first. Those that it declines are searched inside."""
    walk = _Walk(is_record)
    for node in json_values(stream):
        yield from [node] if isinstance(node, Problem) else walk.records(node, {}, 0)


def _unknown_record(node: Node) -> Problem:
    first = node.value[0] if isinstance(node.value, list) and node.value else node.value
    names = ", ".join(first) if isinstance(first, dict) else ""
    said = [_("This is not a record of a known kind.")]
    if names:
        names = one_line(names, 120)
        said.append(
            _("Its fields: {names}.", names=names)
            if first is node.value
            else _("The fields of its first item: {names}.", names=names)
        )
    return Problem(node.line, " ".join(said))


@dataclass
class _Walk:
    is_record: Callable[[Any], bool]

    def _holds_records(self, value: Any, depth: int) -> bool:
        if depth >= DEEPEST_WRAPPING or not isinstance(value, dict | list):
            return value is PARTIAL
        inner = value.values() if isinstance(value, dict) else value
        return any(self.is_record(each) or self._holds_records(each, depth + 1) for each in inner)

    def records(self, node: Node, wrapper: Mapping[str, Any], depth: int) -> Iterator[JsonRecord | Problem]:
        if node.value is not PARTIAL and self.is_record(node.value):
            yield JsonRecord(node.line, node.value, node.key, wrapper)
        elif self._holds_records(node.value, depth):
            yield from self._inside(node, wrapper, depth + 1)
        else:
            yield _unknown_record(node)

    def _inside(self, node: Node, wrapper: Mapping[str, Any], depth: int) -> Iterator[JsonRecord | Problem]:
        # Beside a keyed record, a value of the same type is a bad record. Elsewhere it is the wrapper's own field.
        record_type: type | None = None
        doubtful: list[Node] = []
        for part in node.inside():
            if isinstance(part, Problem):
                yield part
            elif part.value is PARTIAL and record_type:
                yield from _faults_in(part)
            elif part.key is None or part.value is PARTIAL:
                yield from self.records(part, wrapper, depth)
            elif self.is_record(part.value):
                record_type = type(part.value)
                yield from (_unknown_record(other) for other in doubtful if type(other.value) is record_type)
                doubtful = []
                yield JsonRecord(part.line, part.value, part.key, wrapper)
            elif type(part.value) is record_type or self._holds_records(part.value, depth):
                yield from self.records(part, wrapper, depth)
            elif len(wrapper) < _MOST_WRAPPER_FIELDS:
                wrapper = {**wrapper, part.key: part.value}
                doubtful.append(part)


def _faults_in(record: Node) -> Iterator[Problem]:
    """Of a keyed record that is not whole, no part is passed off as a record."""
    yield Problem(record.line, _("This record is cut short, or too long to be read."))
    for part in record.inside():
        if isinstance(part, Problem):
            yield part
        elif part.value is PARTIAL:
            yield from list(_faults_in(part))[1:]
