"""Opens a file, be it a zip, JSON, a notebook or a log, and hands its parts to the formats that fit them."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import Any, TextIO

from react_core.common.errors import LabError
from react_core.common.language import _, english
from react_core.exporters.native import WORKSHOP_RUNS
from react_core.files.json_records import json_records
from react_core.files.problems import Problem
from react_core.files.text import checked_size, is_zip, open_text, share_read
from react_core.importers import archives
from react_core.importers.base import ArchiveReader, Found, JsonReader, JsonRecords, TextReader, attempt
from react_core.importers.langchain import starts_agent, without_colour
from react_core.importers.printed import LONGEST_RUN
from react_core.importers.registry import readers
from react_core.importers.transcript import labelled

_START = 1 << 16
_OPENING_LINES, _OPENING_CHARACTERS = 500, 200_000
_OPENS_JSON = re.compile(r'^[ \t]{0,40}(?:\{\s*["}]|\[\s*[\[{\]])', re.MULTILINE)


def _log(lines: Iterable[str]) -> Iterator[Found]:
    rest, opening, size = iter(lines), [], 0
    for line in islice(rest, _OPENING_LINES):
        opening.append(line)
        if (size := size + len(line)) > _OPENING_CHARACTERS:
            break
    reader = next(each for each in readers(TextReader) if each.fits(opening))
    return reader.read(chain(opening, rest), opening)


def _is_cell(value: object) -> bool:
    return isinstance(value, dict) and "cell_type" in value


def _cell(cell: dict[str, Any], line: int) -> Iterator[Found]:
    pieces: list[str] = []
    outputs = cell.get("outputs")
    for output in outputs if isinstance(outputs, list) else ():
        if not isinstance(output, dict) or output.get("name") == "stderr":
            continue
        text, data = output.get("text"), output.get("data")
        if text is None and isinstance(data, dict):
            pieces.append("\n")
            text = data.get("text/plain")
        pieces += [piece for piece in (text if isinstance(text, list) else [text]) if isinstance(piece, str)]
    for found in _log("".join(pieces).split("\n")):
        if isinstance(found, Problem):
            yield Problem(
                line, _("In this cell's output, at line {line}: {our_cause}", line=found.line, our_cause=found.reason)
            )
        else:
            yield replace(found, format=english("{our_format} in a notebook", our_format=found.format))


def _json(stream: TextIO) -> Iterator[Found]:
    known = readers(JsonReader)
    records: JsonRecords = json_records(stream, lambda value: _is_cell(value) or any(r.fits(value) for r in known))
    for reader in known:
        records = reader.regroup(records)
    for record in records:
        if isinstance(record, Problem):
            yield record
        elif _is_cell(record.value):
            yield from _cell(record.value, record.line)
        else:
            reader = next(each for each in known if each.fits(record.value))
            yield attempt(record.line, reader.read_with_digest, record)


def _is_json(path: Path) -> bool:
    """Not by the first character: a log may open with a line of settings, and JSON Lines with a stray heading."""
    with open_text(path) as stream:
        start = stream.read(_START)
    lines = map(without_colour, start.split("\n"))
    return _OPENS_JSON.search(start) is not None and not any(labelled(line) or starts_agent(line) for line in lines)


def _text(path: Path) -> Iterator[tuple[Found, float]]:
    is_json = _is_json(path)
    with open_text(path) as stream:
        for each in _json(stream) if is_json else _log(iter(partial(stream.readline, LONGEST_RUN + 1), "")):
            yield each, share_read(stream)


def _archive(path: Path) -> Iterator[tuple[Found, float]]:
    with archives.opened(path) as archive:
        if WORKSHOP_RUNS in archive.names:
            with archive.unpacked(WORKSHOP_RUNS) as runs:
                yield from _text(runs)
        elif reader := next((each for each in readers(ArchiveReader) if each.fits(archive)), None):
            yield from reader.read(archive)
        else:
            raise LabError(
                _(
                    "{file} is a zip archive or a workbook, not an Inspect log. Unpack it, or save as text.",
                    file=path.name,
                )
            )


def read_traces(path: Path) -> Iterator[tuple[Found, float]]:
    """Each run or unreadable record, with the share of the file that has been read."""
    checked_size(path)
    yield from _archive(path) if is_zip(path) else _text(path)
