"""Reads named columns from CSV, TSV, xlsx, JSON or JSON Lines, a row at a time."""

import csv
import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import Any, Literal, TextIO

from react_core.common.errors import LabError, one_line
from react_core.common.language import _
from react_core.files.columns import folded
from react_core.files.json_records import json_records
from react_core.files.problems import Problem
from react_core.files.text import checked_size, is_zip, open_text, share_read
from react_core.files.workbook import worksheets

LONGEST_CELL = 16 << 20
_HEADER_WITHIN = 50
# A tab comes first, so that a sheet of one column keeps its commas.
_DELIMITERS = "\t,;|"
_JSON_START = re.compile(r'\s*(\{\s*["}]|\[\s*[\[\]{"])')
_FENCED_JSON = re.compile(rf"^ *(?:```|~~~).*\n{_JSON_START.pattern}", re.MULTILINE)

Cells = tuple[int, Sequence[Any]]
"""A line's number and its values."""


@dataclass(frozen=True)
class Row:
    line: int
    values: dict[str, Any]
    """By field. A field with no column in the file is absent."""
    share: float = 0.0
    """How much of the file has been read."""
    headings: Mapping[str, str] | None = None
    """By field, as the file spells them."""

    def text(self, field: str) -> str:
        value = self.values.get(field)
        if isinstance(value, float) and value.is_integer():
            value = int(value)
        return "" if value is None else unicodedata.normalize("NFC", str(value)).strip()


@dataclass(frozen=True)
class Columns:
    headings: Mapping[str, Sequence[str]]
    """For each field, the headings that it goes by, best first and folded."""
    needed: Sequence[Sequence[str]]
    """The file has to hold one field of each group."""

    def places(self, headings: Iterable[object]) -> dict[str, int]:
        """Empty unless the needed columns are there."""
        given = [folded(heading) for heading in headings]
        found: dict[str, int] = {}
        for field, names in self.headings.items():
            if name := next((name for name in names if name in given), None):
                found[field] = given.index(name)
        return found if all(found.keys() & group for group in self.needed) else {}

    def missing(self, path: Path, top: Iterable[Sequence[Any]]) -> LabError:
        wanted = _(" and ").join(_(" or ").join(group) for group in self.needed)
        row = next((text for cells in top if (text := ", ".join(str(cell) for cell in cells if cell))), "")
        return LabError(
            _(
                "{file} has no row of headings with {wanted}. It starts {row!r}. Add one.",
                file=path.name,
                wanted=wanted,
                row=one_line(row, 80),
            )
        )


def _is_blank(cell: object) -> bool:
    return cell is None or not str(cell).strip()


def _lines(stream: TextIO) -> Iterator[str]:
    """Of a line that is too long, only enough is kept to tell that it is."""
    while line := stream.readline(LONGEST_CELL + 1):
        rest = line
        while rest and not rest.endswith("\n"):
            rest = stream.readline(1 << 20)
        yield line


def _split(lines: Iterable[str], delimiter: str) -> Iterator[Cells | Problem]:
    taken: list[str] = []

    def feed(line: str) -> str:
        taken.append(line)
        if len(line) > LONGEST_CELL:
            raise csv.Error
        return line

    # Strictly, or a stray quote would make one cell of many rows without a word.
    reader = csv.reader(map(feed, lines), delimiter=delimiter, strict=True, skipinitialspace=True)
    number = 1
    while True:
        try:
            yield number, next(reader)
        except StopIteration:
            return
        except csv.Error:
            if len(taken[-1]) > LONGEST_CELL:
                yield Problem(number, _("A line here is longer than {n} MB.", n=LONGEST_CELL >> 20))
            elif len(taken) > 1:
                last = number + len(taken) - 1
                yield Problem(
                    number,
                    _(
                        "A quote is not closed, so the lines up to {last} are left out. "
                        "Close it, or save the file from a spreadsheet.",
                        last=last,
                    ),
                )
            elif taken[0].count('"') % 2:
                yield Problem(number, _("A quote is not closed. Close it, or save the file from a spreadsheet."))
            else:
                # In `"Hey Jude" is by whom?` the quotes belong to the text.
                is_text = re.search(f'(^|[{delimiter}]) *"[^"]*" *[^ "\n{delimiter}]', taken[0])
                quoting: Literal[0, 3] = csv.QUOTE_NONE if is_text else csv.QUOTE_MINIMAL
                yield number, next(csv.reader(taken, delimiter=delimiter, quoting=quoting, skipinitialspace=True))
        number += len(taken)
        taken.clear()


def _header(top: Iterable[Cells | Problem], columns: Columns) -> Cells | None:
    """The row that names most fields, since a title above it may be the word "Questions"."""
    rows = [row for row in top if not isinstance(row, Problem) and columns.places(row[1])]
    return max(rows, key=lambda row: len(columns.places(row[1])), default=None)


def _under(header: Cells, rows: Iterable[Cells | Problem], columns: Columns) -> Iterator[Row | Problem]:
    start, headings = header
    places, names = columns.places(headings), [folded(heading) for heading in headings]
    spelt = {name: str(headings[at]).strip() for name, at in places.items()}
    for place in places.values():
        if names.count(names[place]) > 1:
            raise LabError(
                _("Two columns are headed {name!r}. Rename or remove one.", name=one_line(headings[place], 40))
            )
    for row in rows:
        if isinstance(row, Problem):
            yield from [row] if row.line > start else []
            continue
        line, cells = row
        # The headings come again where files have been joined.
        if line <= start or all(map(_is_blank, cells)) or all(_at(cells, at, names) for at in places.values()):
            continue
        if list(cells) == ["```"]:  # Ends a table that was copied from a chat.
            continue
        if all(map(_is_blank, cells[len(headings) :])):
            yield Row(line, {name: cells[at] if at < len(cells) else None for name, at in places.items()}, 0, spelt)
        else:
            yield Problem(line, _("This row has more cells than headings. Quote any text that holds the separator."))


def _at(cells: Sequence[Any], place: int, names: Sequence[str]) -> bool:
    return place < len(cells) and folded(str(cells[place])[:200]) == names[place]


def _delimited(path: Path, columns: Columns) -> Iterator[Row | Problem]:
    csv.field_size_limit(max(csv.field_size_limit(), LONGEST_CELL))
    with open_text(path) as stream:
        top = list(islice(iter(lambda: stream.readline(1 << 16), ""), _HEADER_WITHIN))
    found = [(header, mark) for mark in _DELIMITERS if (header := _header(_split(top, mark), columns))]
    if not found:
        raise columns.missing(path, ([line.strip()] for line in top))
    header, delimiter = max(found, key=lambda each: (len(columns.places(each[0][1])), len(each[0][1])))
    with open_text(path) as stream:
        for row in _under(header, _split(_lines(stream), delimiter), columns):
            yield row if isinstance(row, Problem) else replace(row, share=share_read(stream))


def _workbook(path: Path, columns: Columns) -> Iterator[Row | Problem]:
    with worksheets(path) as sheets:
        tops = {name: list(islice(rows(), _HEADER_WITHIN)) for name, rows in sheets.items()}
        found = {name: header for name, top in tops.items() if (header := _header(top, columns))}
        if not found:
            raise columns.missing(path, (cells for top in tops.values() for _unused, cells in top))
        name = max(found, key=lambda name: len(columns.places(found[name][1])))
        yield from _under(found[name], sheets[name](), columns)
        for other in [other for other in found if other != name]:
            yield Problem(
                found[other][0],
                _("The sheet {other!r} was not read, only {name!r}. Save it as its own file.", other=other, name=name),
            )


def _json(path: Path, columns: Columns) -> Iterator[Row | Problem]:
    def is_record(value: Any) -> bool:
        places = columns.places(value) if isinstance(value, dict) else {}
        # A wrapper such as {"questions": [...]} has the name of a column too.
        inner = [list(value.values())[places[field]] for field in columns.needed[0] if field in places]
        return any(not isinstance(each, list | dict) for each in inner)

    with open_text(path) as stream:
        for record in json_records(stream, is_record):
            if isinstance(record, Problem):
                yield record
                continue
            keys = list(record.value)
            spelt = {name: keys[at] for name, at in columns.places(keys).items()}
            yield Row(record.line, {name: record.value[key] for name, key in spelt.items()}, share_read(stream), spelt)


def _is_json(start: str) -> bool:
    """A chat's reply puts it in a code fence. After an open quote, a fence is only the text of a cell."""
    fence = _FENCED_JSON.search(start)
    return bool(
        _JSON_START.match(re.sub(r"\A(\s*//.*\n)+", "", start))
        or (fence and start.count('"', 0, fence.start()) % 2 == 0)
    )


def read_rows(path: Path, columns: Columns) -> Iterator[Row | Problem]:
    """The format is told from the content. Raises LabError for a file that cannot be read at all."""
    checked_size(path)
    if is_zip(path):
        return _workbook(path, columns)
    with open_text(path) as stream:
        is_json = _is_json(stream.read(4096))
    return _json(path, columns) if is_json else _delimited(path, columns)
