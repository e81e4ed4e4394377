"""Cheap readings that differ whenever something has been stored."""

from collections.abc import Sequence
from zlib import crc32

from sqlalchemy import bindparam, func, select

from react_core.common.storable import plain
from react_core.store.database import Database
from react_core.store.schema import documents, jobs, labels, runs
from react_core.store.studies import STUDIES

_REVISIONS = select(runs.c.id, runs.c.revision).where(runs.c.id.in_(bindparam("ids", expanding=True)))


def run_revisions(db: Database, run_ids: Sequence[str]) -> dict[str, int]:
    return {row.id: row.revision for row in db.rows(_REVISIONS, {"ids": [plain(each) for each in run_ids]})}


def newest_run(db: Database) -> int:
    return db.value(select(func.max(runs.c.seq))) or 0


def newest_label(db: Database) -> int:
    return db.value(select(func.max(labels.c.seq))) or 0


def study_checksums(db: Database, names: Sequence[str]) -> dict[str, int]:
    named = (documents.c.kind == STUDIES.kind, documents.c.name.in_(map(plain, names)))
    return {
        name: crc32(body.encode()) for name, body in db.rows(select(documents.c.name, documents.c.body).where(*named))
    }


def documents_checksum(db: Database, kind: str) -> int:
    """Of the times at which they were stored. One of their contents would give a secret ballot away."""
    return sum(
        crc32(each.encode()) for each in db.column(select(documents.c.created_at).where(documents.c.kind == kind))
    )


def documents_extent(db: Database, kinds: Sequence[str]) -> int:
    """For kinds with thousands of documents: of how many there are and the newest's time, so that none is read."""
    extent = select(func.count(), func.max(documents.c.created_at)).where(documents.c.kind.in_(kinds))
    return crc32(repr(list(db.rows(extent))).encode())


def failures_checksum(db: Database) -> int:
    return sum(crc32(body.encode()) for body in db.column(select(jobs.c.body).where(jobs.c.state == "failed")))
