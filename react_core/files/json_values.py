"""Reads JSON text as a stream of values, each with its line: JSON Lines by `json`, and whole documents by `ijson`."""

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from decimal import Decimal
from itertools import chain
from typing import Any, TextIO

import ijson

from react_core.common.errors import one_line
from react_core.common.language import _
from react_core.files.problems import Problem

LARGEST_RECORD = 128_000_000
"""In characters."""
DEEPEST_NESTING = 100
DEEPEST_WRAPPING = 3
MOST_HELD = 16_000_000
"""In characters. A part of a document that is larger is taken for a wrapper, and handed over piece by piece."""
PARTIAL: Any = object()

_PIECE = 1 << 16
_AROUND = " \t\r\n,\ufeff\x1e"
_FENCE = re.compile(r" *(?:```|~~~)[`~]*[ \t]*\w*\s*$")
_ESCAPE = re.compile(r"(\\\\|\\ud[89ab]..\\ud[c-f]..)|\\ud[89a-f]..", re.IGNORECASE)
# Python writes NaN and Infinity, which ijson refuses. Each becomes null and a comment, and is put back inside texts.
_CONSTANT, _MARKED = re.compile("NaN|-Infinity|Infinity"), re.compile(r"null/\*(NaN|-?Infinity)\*/")
# OpenTelemetry puts a whole file's spans in the members of these lists, so they are wrappers too.
_SPAN_GROUPS = ("resourceSpans", "batches", "scopeSpans", "instrumentationLibrarySpans")
_DEEPEST_SPANS = 7
_OPENS_SPANS = re.compile(r'\{\s*"(?:resourceSpans|batches|data)":\s*\[')


@dataclass(frozen=True, slots=True)
class Node:
    line: int
    key: str | None
    value: Any
    """PARTIAL for a container that is too large to hold, or that a fault cut short."""
    parts: Iterable["Node | Problem"] | None = None

    def inside(self) -> Iterable["Node | Problem"]:
        """A partial container's can be gone through only once, before anything else is read."""
        if self.parts is not None:
            return self.parts
        if isinstance(self.value, dict):
            return (Node(self.line, key, inner) for key, inner in self.value.items())
        return (Node(self.line, None, inner) for inner in self.value) if isinstance(self.value, list) else ()


def _whole_characters(text: str) -> str:
    """Half of a surrogate pair is valid JSON, and cannot be stored."""
    return _ESCAPE.sub(lambda found: found[1] or "\ufffd", text) if "\\ud" in text or "\\uD" in text else text


def _nested_too_deep() -> str:
    return _("This record is nested more than {most} deep.", most=DEEPEST_NESTING)


def _too_long() -> str:
    return _("This record is longer than {most:,} characters.", most=LARGEST_RECORD)


def _too_deep(value: Any) -> bool:
    level = [value]
    for _unused in range(DEEPEST_NESTING + 1):
        containers = [each.values() if type(each) is dict else each for each in level if type(each) in (dict, list)]
        if not containers:
            return False
        level = [inner for container in containers for inner in container]
    return True


def parsed(text: str) -> Any:
    """One value, in which NaN and Infinity are None. Raises ValueError, or RecursionError if it is nested too deep."""
    value = json.loads(_whole_characters(text), parse_constant=lambda _unused: None)
    if text.count("[") + text.count("{") > DEEPEST_NESTING and _too_deep(value):
        raise RecursionError
    return value


class _BrokenDocument(Exception):
    """Ends a document, since no parser can find its place again."""


class _Document:
    """From a line that is no value by itself, to the end of the text or of its code fence."""

    def __init__(self, start: Iterable[str], stream: TextIO, line: int) -> None:
        self.line, self._size, self._is_marked = line, 0, False
        self.fault: Problem | None = None
        self._events = self._parse(chain(start, iter(lambda: stream.readline(_PIECE), ""), " "))

    def _parse(self, pieces: Iterable[str]) -> Iterator[tuple[str, Any]]:
        events, held = ijson.sendable_list(), ""
        parser = ijson.basic_parse_coro(events, multiple_values=True, allow_comments=True)
        try:
            for piece in pieces:
                if not held and _FENCE.match(piece):
                    self.line += 1
                    break
                # A long line comes in pieces, which must not end within a word or an escape.
                end = len(piece) if piece.endswith("\n") else max(map(piece.rfind, ' ,"[]{}')) + 1
                piece, held = (held + piece[:end], piece[end:]) if end else ("", held + piece)
                self._size += len(piece)
                if len(held) > LARGEST_RECORD:
                    raise _BrokenDocument(_too_long())
                if "NaN" in piece or "Infinity" in piece:
                    piece, self._is_marked = _CONSTANT.sub(r"null/*\g<0>*/", piece), True
                if piece:
                    parser.send(_whole_characters(piece).encode())
                yield from events
                events.clear()
                self.line += piece.endswith("\n")
        except (SystemError, ArithmeticError) as error:  # How ijson's C code passes on Python's limit on digits.
            raise _BrokenDocument(_("A number here has too many digits.")) from error
        except ijson.JSONError as error:
            yield from events
            cause = one_line(str(error).partition("\n")[0].rpartition("error: ")[2].rstrip("."), 80)
            raise _BrokenDocument(_("This is not valid JSON ({cause}).", cause=cause)) from error

    def _value(self, event: str, value: Any, depth: int, limit: int) -> Any:
        if event == "string":
            return _MARKED.sub(r"\1", value) if self._is_marked else value
        if event not in ("start_map", "start_array"):
            return float(value) if type(value) is Decimal else value
        if depth >= DEEPEST_NESTING:
            raise _BrokenDocument(_nested_too_deep())
        made: Any = {} if event == "start_map" else []
        for key, inner, value in self._members():
            if self._size > limit:
                raise _BrokenDocument(_too_long())
            if key is None:
                made.append(self._value(inner, value, depth + 1, limit))
            else:
                made[key] = self._value(inner, value, depth + 1, limit)
        return made

    def _members(self) -> Iterator[tuple[str | None, str, Any]]:
        """Of the container that has just opened: each member's key, and the event that it starts with."""
        key = None
        for event, value in self._events:
            if event in ("end_map", "end_array"):
                return
            if event == "map_key":
                key = _MARKED.sub(r"\1", value) if self._is_marked else value
            else:
                yield key, event, value
        raise _BrokenDocument(_("The file ends before its closing bracket."))

    def _nodes(
        self, members: Iterator[tuple[str | None, str, Any]], depth: int, name: str | None = None
    ) -> Iterator[Node | Problem]:
        try:
            for key, event, value in members:
                line, start = self.line, self._size
                may_wrap = event.startswith("start") and (depth == 0 or key is not None) and depth < DEEPEST_WRAPPING
                is_group = name in _SPAN_GROUPS or key in (*_SPAN_GROUPS, "spans")
                if not (may_wrap or (is_group and event.startswith("start") and depth < _DEEPEST_SPANS)):
                    yield Node(line, key, self._value(event, value, depth, start + LARGEST_RECORD))
                    continue
                held, rest = [], self._nodes(self._members(), depth + 1, key)
                for part in rest:
                    held.append(part)
                    if isinstance(part, Problem) or part.value is PARTIAL or self._size - start > MOST_HELD:
                        yield Node(line, key, PARTIAL, chain(held, rest))
                        break
                else:
                    values = [(part.key, part.value) for part in held if isinstance(part, Node)]
                    yield Node(
                        line, key, dict(values) if event == "start_map" else [each for _unused, each in values], held
                    )
                if self.fault:
                    return
        except _BrokenDocument as fault:
            self.fault = Problem(
                self.line, _("{our_cause} Nothing after this was read. Mend the file here.", our_cause=fault)
            )
            yield self.fault

    def nodes(self) -> Iterator[Node | Problem]:
        return self._nodes(((None, event, value) for event, value in self._events), 0)


def _longest(line: str) -> int:
    """Only a line that opens an object can be one large record."""
    return LARGEST_RECORD if line.startswith("{") and not _OPENS_SPANS.match(line) else MOST_HELD


def _line(stream: TextIO) -> str:
    line = stream.readline(_PIECE)
    return line if line.endswith("\n") else line + stream.readline(max(0, _longest(line) - len(line)))


def _value_of(text: str, number: int, *, is_cut: bool) -> Node | Problem:
    try:
        if text[0] not in "[{":
            return Problem(number, _("This line is not a JSON record."))
        return Problem(number, _too_long()) if is_cut else Node(number, None, parsed(text))
    except RecursionError:
        return Problem(number, _nested_too_deep())
    except json.JSONDecodeError as error:
        return Problem(number, _("This is not valid JSON ({cause}).", cause=error.msg.removesuffix(" at")))
    except ValueError:
        return Problem(number, _("A number here has too many digits."))


def json_values(stream: TextIO) -> Iterator[Node | Problem]:
    """In JSON Lines a fault costs only its own line. In a document it costs what follows, and says so."""
    number, is_lines, ahead = 0, False, ""
    while line := ahead or _line(stream):
        number, ahead, text = number + 1, "", line.strip(_AROUND)
        if not text or text.startswith("//") or _FENCE.match(line):
            continue
        is_cut = len(line) >= _longest(line) and not line.endswith("\n")
        found = _value_of(text, number, is_cut=is_cut)
        if isinstance(found, Problem) and text[0] in "[{":
            ahead = "" if is_cut else _line(stream)
            is_among_lines = is_lines or (ahead[:1] == text[0] and text[-1] not in "[{")
            if len(text) == 1 or not is_among_lines or (is_cut and _OPENS_SPANS.match(line)):
                start = (each[at : at + _PIECE] for each in (line, ahead) for at in range(0, len(each), _PIECE))
                yield from (document := _Document(start, stream, number)).nodes()
                if document.fault:
                    return
                number, ahead = document.line - 1, ""
                continue
        while is_cut and line and not line.endswith("\n"):
            line = stream.readline(_PIECE)
        is_lines |= isinstance(found, Node)
        yield found
