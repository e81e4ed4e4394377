"""Brings a database to this release's schema."""

from pathlib import Path

from sqlalchemy import Connection, inspect, select

from react_core.common.errors import StoreError
from react_core.common.language import _
from react_core.store.database import Database
from react_core.store.runs import refresh_columns
from react_core.store.schema import runs
from react_core.store.shrinking import recount_studies

MIGRATIONS = Path(__file__).parent / "migrations"
_ADVISORY_LOCK = 22_100_3629


def known_revisions() -> list[str]:
    return sorted(file.name.partition("_")[0] for file in (MIGRATIONS / "versions").glob("[0-9]*.py"))


def _revision(connection: Connection) -> str | None:
    if not inspect(connection).has_table("alembic_version"):
        return None
    return connection.exec_driver_sql("SELECT version_num FROM alembic_version").scalar()


def _is_current(db: Database, connection: Connection) -> bool:
    revision = _revision(connection)
    if revision is None and inspect(connection).has_table("runs"):
        raise StoreError(_("The database {place} belongs to another program. Choose an empty one.", place=db.place))
    if revision is not None and revision not in known_revisions():
        raise StoreError(
            _(
                "The database {place} has schema {revision}, from a newer release of ReAct Lab; this one knows up to "
                "{newest}. Upgrade ReAct Lab, or set REACT_LAB_HOME to another folder.",
                place=db.place,
                revision=revision,
                newest=known_revisions()[-1],
            )
        )
    return revision == known_revisions()[-1]


def upgrade(db: Database) -> None:
    """All migrations share one transaction, so a crash leaves the old schema whole."""
    with db.read() as connection:
        if _is_current(db, connection):
            return
    from alembic import command
    from alembic.config import Config
    from filelock import FileLock

    if db.is_sqlite:
        # Two processes that switch to WAL at once fail without waiting.
        with FileLock(f"{db.place}.lock"), db.read() as connection:
            connection.exec_driver_sql("PRAGMA journal_mode=WAL")
    with db.write() as connection:
        if not db.is_sqlite:
            connection.exec_driver_sql(f"SELECT pg_advisory_xact_lock({_ADVISORY_LOCK})")
        if _is_current(db, connection):
            return
        left_studies_stale = (_revision(connection) or "") <= "0004"
        config = Config(attributes={"connection": connection})
        config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
        command.upgrade(config, "head")
        # Here and in no migration, since these need today's records and so today's schema.
        if left_studies_stale:
            # By the outcomes that they were drawn on, so before those are refreshed.
            recount_studies(db, connection)
        refresh_columns(connection, connection.execute(select(runs.c.id)).scalars().all())
