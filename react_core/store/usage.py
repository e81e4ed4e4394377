"""What past runs took, for estimating the next ones."""

from dataclasses import dataclass

from sqlalchemy import func, select

from react_core.store.database import Database
from react_core.store.schema import runs
from react_core.trace import FINE_TUNED

_LATEST = 5000


@dataclass(frozen=True)
class Usage:
    """Totals for one task, style and model."""

    task: str
    style: str
    model: str
    runs: int
    calls: int
    output_tokens: int
    seconds: float


def recent_usage(db: Database) -> list[Usage]:
    """Of plain runs that were made here and have ended."""
    groups = (runs.c.task, runs.c.style, runs.c.model)
    sums = (func.sum(runs.c[name]) for name in ("calls", "output_tokens", "seconds"))
    latest = runs.c.seq > select(func.max(runs.c.seq) - _LATEST).scalar_subquery()
    plain = (~runs.c.touched, ~runs.c.imported, runs.c.variant.in_(["", FINE_TUNED]), runs.c.outcome != "open")
    statement = select(*groups, func.count(), *sums).where(latest, *plain, runs.c.output_tokens.is_not(None))
    found = db.rows(statement.group_by(*groups))
    return [Usage(task, style, model, n, int(calls), int(out), s) for task, style, model, n, calls, out, s in found]
