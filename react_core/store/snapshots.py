"""Copies of a SQLite database: taking one while others write, and checking one before it is put back."""

# not translated: the whole file. Only the command line does this.

import sqlite3
from contextlib import closing
from pathlib import Path

from sqlalchemy import URL, delete, update

from react_core.common.errors import StoreError
from react_core.store.database import Database
from react_core.store.schema import jobs, leases
from react_core.store.upgrade import upgrade


def _check_sound(connection: sqlite3.Connection) -> None:
    if connection.execute("PRAGMA integrity_check(1)").fetchone()[0] != "ok":
        raise sqlite3.DatabaseError("database disk image is malformed")


def take_snapshot(db: Database, target: Path) -> int:
    """One moment of the database, with what is still in its write-ahead log. Returns the number of runs."""
    try:
        with closing(sqlite3.connect(str(db.place), timeout=60)) as source, closing(sqlite3.connect(target)) as copy:
            source.backup(copy)
            _check_sound(copy)
            return int(copy.execute("SELECT count(*) FROM runs").fetchone()[0])
    except sqlite3.OperationalError as error:
        raise StoreError(f"Cannot copy the database: {error}. Free some disk space, or give another --out.") from error
    except sqlite3.DatabaseError as error:
        raise StoreError(
            f"The database {db.place} is damaged, so no backup was made. Restore an earlier one."
        ) from error


def make_ready(snapshot: Path) -> None:
    """Checks and upgrades a snapshot. Its unfinished jobs are stopped, so that restoring it spends no money."""
    try:
        with closing(sqlite3.connect(snapshot)) as connection:
            _check_sound(connection)
            connection.execute("SELECT version_num FROM alembic_version")
    except sqlite3.DatabaseError as error:
        raise StoreError("The database in this backup is damaged. Choose another backup.") from error
    db = Database(URL.create("sqlite", database=str(snapshot)))
    try:
        upgrade(db)
        with db.write() as connection:
            connection.execute(update(jobs).where(jobs.c.state == "active").values(stop_asked=True))
            connection.execute(delete(leases))
    finally:
        db.engine.dispose()


def is_in_use(file: Path) -> bool:
    """Every open connection to a database in WAL mode holds a shared lock, even while it is idle."""
    if not file.is_file():
        return False
    try:
        with closing(sqlite3.connect(file, timeout=0)) as connection:
            connection.execute("PRAGMA locking_mode=EXCLUSIVE")
            connection.execute("BEGIN EXCLUSIVE")
    except sqlite3.DatabaseError as error:
        return error.sqlite_errorcode == sqlite3.SQLITE_BUSY
    return False
