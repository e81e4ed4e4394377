"""The cells of an xlsx file. A formula gives the value that was saved with it, and is never computed."""

import datetime
import re
import warnings
import zipfile
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from react_core.common.errors import LabError, one_line
from react_core.common.language import _
from react_core.files.cell_formats import shown_date, shown_number

LARGEST_WORKBOOK = 512 << 20
"""In bytes, unpacked. A workbook's texts are all held in memory."""
_MOST_EXPANSION, _ALWAYS_UNPACKED = 100, 4 << 20
_LAST_ROW = 1 << 20

Rows = Iterator[tuple[int, list[Any]]]


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except LabError:
        raise
    # A damaged workbook fails in zipfile, zlib, the XML parser or openpyxl, each with errors of its own.
    except Exception as error:
        cause = one_line(error, 80)
        raise LabError(
            _(
                "{file} cannot be read as an xlsx workbook ({cause}). Save it as xlsx or CSV.",
                file=path.name,
                cause=cause,
            )
        ) from error


def _value(cell: Any) -> Any:
    """As the sheet shows it. A date stays a date where the file does not say how it is shown."""
    value = cell.value
    if isinstance(value, str):
        return re.sub("(?:_x000D_|\r)\n?", "\n", value)
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int | float):
        return shown_number(value, cell.number_format)
    if isinstance(value, datetime.date | datetime.time):
        return shown_date(value, cell.number_format) or value
    return value


def _rows(path: Path, sheet: Any) -> Rows:
    with _explained(path):
        # Some programs write a wrong size, which would cut the sheet short.
        sheet.reset_dimensions()
        for number, row in enumerate(sheet.iter_rows(), 1):
            # openpyxl counts up to any row number that a file gives.
            if number > _LAST_ROW:
                raise LabError(_("{file} has more rows than a spreadsheet can hold. Save it as CSV.", file=path.name))
            yield number, [_value(cell) for cell in row]


@contextmanager
def worksheets(path: Path) -> Iterator[dict[str, Callable[[], Rows]]]:
    """By name. Each function reads its sheet from the top."""
    from openpyxl import load_workbook

    # Given a path, openpyxl would go by the file's ending.
    with path.open("rb") as content:
        with _explained(path), warnings.catch_warnings(action="ignore"):
            most = min(LARGEST_WORKBOOK, max(_ALWAYS_UNPACKED, path.stat().st_size * _MOST_EXPANSION))
            if sum(part.file_size for part in zipfile.ZipFile(content).infolist()) > most:
                raise LabError(_("{file} unpacks to more than {n} MB. Save it as CSV.", file=path.name, n=most >> 20))
            book = load_workbook(content, read_only=True, data_only=True, keep_links=False)
        with closing(book):
            yield {sheet.title: partial(_rows, path, sheet) for sheet in book.worksheets}
