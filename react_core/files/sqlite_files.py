"""SQLite files that are written once and then only read: datasets, offline wikis and shops. The lab's is in store/."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from react_core.common.errors import LabError
from react_core.common.language import _
from react_core.common.paths import atomically, make_folder


@contextmanager
def reading(file: Path, if_damaged: str) -> Iterator[sqlite3.Connection]:
    """A connection for each read is cheap, lets any thread use the file, and lets the file be replaced."""
    try:
        with closing(sqlite3.connect(f"{file.as_uri()}?mode=ro", uri=True)) as database:
            yield database
    except (sqlite3.DatabaseError, ValueError) as error:  # The second for a record that does not parse.
        raise LabError(if_damaged) from error


@contextmanager
def writing(file: Path) -> Iterator[sqlite3.Connection]:
    """The file appears only once it is whole."""
    make_folder(file.parent)
    try:
        with atomically(file) as scratch, closing(sqlite3.connect(scratch)) as database:
            yield database
            database.commit()
    except sqlite3.OperationalError as error:
        raise LabError(
            _("Cannot write {file}: {error}. Check its permissions and the free disk space.", file=file, error=error)
        ) from error
