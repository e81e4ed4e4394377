"""What a format has to provide: for each shape that it comes in, whether a file fits, and how to read it."""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from react_core.common.errors import LabError, one_line
from react_core.common.language import _
from react_core.exporters.native import ExportedRun
from react_core.files.json_records import JsonRecord
from react_core.files.problems import Problem
from react_core.importers.archives import Archive
from react_core.importers.draft import DraftRun
from react_core.trace import Run, stable_id


@dataclass(frozen=True)
class ImportedRun:
    format: str
    run: Run
    packed: ExportedRun | None = None
    """For our own export: the run with all that travels with it."""
    trial: int | None = None
    """Reflexion's, whose later trials copy runs of earlier ones."""
    rating: float | None = None
    """The `score` field, where the run's score rests on that alone."""
    digest: str = ""
    """Of the whole record, with the fields that are not read."""
    left_out: Mapping[str, int] = field(default_factory=dict)


MESSAGE_FIELD = "Message field "  # not translated
"""Opens a key of `left_out`, before the field's name."""
Found = ImportedRun | Problem
JsonRecords = Iterable[JsonRecord | Problem]


def drafted(format_name: str, draft: DraftRun) -> ImportedRun:
    return ImportedRun(
        format_name, draft.to_run(), trial=draft.trial, rating=draft.rating, left_out=dict(+draft.left_out)
    )


def attempt(line: int, read: Callable[..., ImportedRun], *arguments: object) -> Found:
    """A run that cannot be read costs only itself."""
    try:
        return read(*arguments)
    except LabError as error:
        return Problem(line, str(error))
    except (KeyError, TypeError, ValueError, AttributeError, RecursionError) as error:
        # The readers take a field at its word, and a file may put any type in any field.
        if isinstance(error, KeyError):
            return Problem(line, _("A field is missing ({error}).", error=one_line(error, 80)))
        return Problem(line, _("A field holds the wrong kind of value ({error}).", error=one_line(error, 80)))


@dataclass(frozen=True)
class JsonReader:
    """For records in JSON of any layout."""

    fits: Callable[[Any], bool]
    """Is asked about values of any type, outermost first."""
    read: Callable[[JsonRecord], ImportedRun]
    regroup: Callable[[JsonRecords], JsonRecords] = iter
    """Where a record is more or less than a run: makes one for each run, which must fit too. Others pass through."""

    def read_with_digest(self, record: JsonRecord) -> ImportedRun:
        if (found := self.read(record)).packed or found.digest:
            return found
        return replace(found, digest=stable_id(json.dumps(record.value, sort_keys=True, default=str)))


@dataclass(frozen=True)
class TextReader:
    """For any other text, in a file or in a notebook's cell."""

    fits: Callable[[Sequence[str]], bool]
    """Is given the opening lines."""
    read: Callable[[Iterable[str], Sequence[str]], Iterator[Found]]
    """Is given all the lines, and the opening ones again."""


@dataclass(frozen=True)
class ArchiveReader:
    """For zip files."""

    fits: Callable[[Archive], bool]
    read: Callable[[Archive], Iterator[tuple[Found, float]]]
    """Gives each run with the share of the archive that has been read."""
