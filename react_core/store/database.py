"""Opens the database, and turns its failures into messages."""

import os
import threading
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel
from sqlalchemy import Connection, Executable, Select, Table, create_engine, event, exc, make_url
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.engine import URL as URL

from react_core.common.errors import StoreError, one_line
from react_core.common.language import _
from react_core.common.paths import home, make_folder

M = TypeVar("M", bound=BaseModel)
T = TypeVar("T")
_SIGNS_OF_DAMAGE = ("malformed", "not a database", "Could not decode", "unsupported file format")  # not translated


class DamagedRecord(StoreError):
    """SQLite has no checksums, so it may hand back a damaged record as if it were sound."""

    def __init__(self) -> None:
        super().__init__(
            _("A record in the database cannot be read. It is damaged: put a backup in place with `react-lab restore`.")
        )


def from_json(kind: type[M], body: str) -> M:
    try:
        return kind.model_validate_json(body)
    except ValueError as error:
        raise DamagedRecord from error


def upsert(connection: Connection, table: Table) -> sqlite.Insert | postgresql.Insert:
    """An insert that has `on_conflict_do_nothing` and `on_conflict_do_update`."""
    return sqlite.insert(table) if connection.dialect.name == "sqlite" else postgresql.insert(table)


def configured_url() -> URL:
    chosen = os.environ.get("REACT_LAB_DB", "").strip()
    if not chosen:
        return URL.create("sqlite", database=str(make_folder(home()) / "lab.db"))
    cure = _("Set REACT_LAB_DB to sqlite:///FILE or postgresql://USER@HOST/NAME, or unset it.")
    try:
        url = make_url(chosen)
    except (exc.ArgumentError, ValueError):
        raise StoreError(_("The database URL cannot be read. {our_cure}", our_cure=cure)) from None
    if url.get_backend_name() in ("postgres", "postgresql"):
        return url.set(drivername="postgresql+psycopg")
    if url.get_backend_name() != "sqlite" or url.database in (None, "", ":memory:"):
        raise StoreError(_("That kind of database is not supported. {our_cure}", our_cure=cure))
    return url.set(drivername="sqlite", database=str(Path(url.database or "").absolute()))


def _prepare_sqlite(connection: Any, _unused: object) -> None:
    connection.isolation_level = None  # We begin transactions ourselves.
    for pragma in ("busy_timeout=60000", "synchronous=NORMAL", "foreign_keys=ON"):
        connection.execute(f"PRAGMA {pragma}")


class Database:
    def __init__(self, url: URL) -> None:
        self.url = url
        self.changed = threading.Event()
        """Set whenever this process has something new to tell those who watch."""
        self.is_sqlite = url.get_backend_name() == "sqlite"
        self.place = url.database if self.is_sqlite else url.set(query={}).render_as_string(hide_password=True)
        pool: dict[str, Any] = (
            {"max_overflow": -1}
            if self.is_sqlite
            else {"max_overflow": 15, "pool_pre_ping": True, "connect_args": {"connect_timeout": 10}}
        )
        try:
            self.engine = create_engine(url, pool_size=8, hide_parameters=True, **pool)
        except ImportError:
            raise StoreError(
                _("PostgreSQL needs its driver. In ReAct Lab's folder, run: pip install '.[postgres]'")
            ) from None
        # SQLite's own wait for a lock sleeps in long naps; threads that queue here wake at once.
        self._writer: AbstractContextManager[object] = threading.Lock() if self.is_sqlite else nullcontext()
        if self.is_sqlite:
            event.listen(self.engine, "connect", _prepare_sqlite)

    @contextmanager
    def _connected(self) -> Iterator[Connection]:
        try:
            with self.engine.connect() as connection:
                yield connection
        except (exc.IntegrityError, exc.ProgrammingError):
            raise
        except exc.DBAPIError as error:
            raise StoreError(self._explain(one_line(error.orig, 160))) from error
        except UnicodeDecodeError as error:
            # SQLite's complaint about a damaged schema quotes the damage, which the driver then cannot decode.
            if not error.object.startswith(b"malformed"):
                raise
            raise StoreError(self._explain("malformed database schema")) from error  # not translated

    def _explain(self, cause: str) -> str:
        if any(sign in cause for sign in _SIGNS_OF_DAMAGE):
            cure = _(
                "It is damaged: put a backup in place with `react-lab restore`, or move the file away to start afresh."
            )
        elif "full" in cause or "I/O" in cause:
            cure = _("Free some disk space and try again.")
        elif self.is_sqlite:
            cure = _("Check that you can write to its folder, or set REACT_LAB_HOME to another.")
        else:
            cure = _("Check that the server is running, and that REACT_LAB_DB is right.")
        return _(
            "The database {place} cannot be used: {cause}. {our_cure}",
            place=self.place,
            cause=cause.rstrip("."),
            our_cure=cure,
        )

    def read(self) -> AbstractContextManager[Connection]:
        return self._connected()

    def rows(self, query: Executable, parameters: Mapping[str, object] | None = None) -> Iterator[Any]:
        """A connection is held until the last has been taken."""
        with self.read() as connection:
            yield from connection.execute(query, parameters)

    def column(self, query: Executable) -> list[Any]:
        with self.read() as connection:
            return list(connection.execute(query).scalars())

    def value(self, query: Select[T], parameters: Mapping[str, object] | None = None) -> T | None:
        with self.read() as connection:
            return connection.execute(query, parameters).scalar()

    @contextmanager
    def write(self) -> Iterator[Connection]:
        """One transaction. Never open a second one inside it."""
        with self._writer, self._connected() as connection:
            if self.is_sqlite:
                connection.exec_driver_sql("BEGIN IMMEDIATE")
            yield connection
            connection.commit()
        self.changed.set()
