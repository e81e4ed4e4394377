"""Finds runs for the pages. A participant finds them as if nobody had labelled them."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

from react_core.records.filters import RunFilter, RunRow
from react_core.services.lab import Lab
from react_core.services.runs.recordings import find_stored_or_shipped
from react_core.store import listing, results, runs
from react_core.trace import Run


def allowed(lab: Lab, only: RunFilter) -> RunFilter:
    return only if lab.role == "owner" else replace(only, blind=True, viewer="", searcher=lab.user)


def find_run(lab: Lab, run_id: str) -> Run | None:
    return find_stored_or_shipped(lab.db, run_id)


def load_run(lab: Lab, run_id: str) -> Run:
    """Raises LabError for a run that is not there."""
    return runs.load_run(lab.db, run_id)


def load_runs(lab: Lab, run_ids: Iterable[str]) -> Iterator[Run]:
    return runs.load_runs(lab.db, run_ids)


def list_runs(lab: Lab, only: RunFilter, limit: int, offset: int = 0, *, newest: bool = False) -> list[RunRow]:
    return listing.list_runs(lab.db, allowed(lab, only), limit, offset, newest=newest)


def count_runs(lab: Lab, only: RunFilter) -> int:
    return listing.count_runs(lab.db, allowed(lab, only))


def count_by(lab: Lab, only: RunFilter, *columns: str) -> dict[tuple[Any, ...], int]:
    return listing.count_by(lab.db, allowed(lab, only), *columns)


def batch_names(lab: Lab) -> list[str]:
    """Newest first."""
    return listing.batch_names(lab.db)


def results_version(lab: Lab, only: RunFilter) -> tuple[int, ...]:
    """Changes whenever the results do."""
    return results.stamp(lab.db, allowed(lab, only))
