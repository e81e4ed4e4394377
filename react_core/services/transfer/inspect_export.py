"""Stored runs as an Inspect log."""

from collections import Counter
from collections.abc import Iterator
from operator import itemgetter

from react_core.common.chunks import chunks
from react_core.common.errors import LabError
from react_core.common.language import N_, _
from react_core.exporters.inspect_log import Json, log_header, to_sample
from react_core.records.filters import RunFilter
from react_core.services.lab import Lab
from react_core.services.transfer.exports import in_batch
from react_core.store.labels import labels_of
from react_core.store.listing import count_by, each_run
from react_core.store.runs import load_runs
from react_core.store.setups import SETUP_COLUMNS
from react_core.trace import stable_id


def _places(lab: Lab, only: RunFilter) -> dict[str, tuple[str, int]]:
    """Each run's sample and epoch. A sample is one question in one set-up, and bears the id of its first run."""
    samples: dict[str, list[tuple[int, str]]] = {}
    for row in each_run(lab.db, only):
        key = stable_id(*(getattr(row, name) for name in SETUP_COLUMNS), row.question_key, row.gold)
        samples.setdefault(key, []).append((row.repeat, row.id))
    places = {}
    for runs in samples.values():
        epoch = 0
        for repeat, run_id in sorted(runs, key=itemgetter(0)):
            epoch = max(epoch, repeat) + 1
            places[run_id] = runs[0][1], epoch
    return places


def _samples(lab: Lab, only: RunFilter, places: dict[str, tuple[str, int]]) -> Iterator[Json]:
    for some in chunks(row for row in each_run(lab.db, only) if row.id in places):
        outcomes = {row.id: row.outcome for row in some}
        labels = labels_of(lab.db, list(outcomes))
        for run in load_runs(lab.db, list(outcomes)):
            yield to_sample(run, outcomes[run.id], labels.get(run.id, ()), *places[run.id])


def inspect_log(lab: Lab, batch: str | None = None) -> tuple[Json, Iterator[Json]]:
    """The header and the samples. Inspect counts every sample in its accuracy, so open and edited runs stay out."""
    lab.require_owner(N_("export runs"))
    batches = () if batch is None else in_batch(lab, batch).batch
    only = RunFilter(
        batch=batches, outcome=("right", "wrong", "unscored"), touched=False, idle_recordings=bool(batches)
    )
    counts = count_by(lab.db, only, "model", "outcome")
    if not counts:
        raise LabError(
            _("There are no ended, unedited runs to export. Make some with `react-lab run`, or import them.")
        )
    outcomes: Counter[str] = Counter()
    for (_unused, outcome), count in counts.items():
        outcomes[outcome] += count
    models = sorted({model for model, _unused in counts})
    places = _places(lab, only)
    header = log_header(
        batch or "react-lab",
        models,
        runs=outcomes.total(),
        samples=len({sample for sample, _unused in places.values()}),
        epochs=max((epoch for _unused, epoch in places.values()), default=1),
        right=outcomes["right"],
        wrong=outcomes["wrong"],
    )
    return header, _samples(lab, only, places)
