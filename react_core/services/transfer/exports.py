"""What leaves the lab, as lines that a command can stream and a page can join."""

import json
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from react_core.analysis.settling import settle
from react_core.common.chunks import chunks
from react_core.common.errors import LabError, one_line
from react_core.common.language import N_, _
from react_core.common.storable import as_json
from react_core.exporters.native import ExportedRun, export_line
from react_core.records.filters import RunFilter, RunRow
from react_core.records.set_revisions import own_id
from react_core.services.lab import Lab
from react_core.services.labels.studies import study_named
from react_core.services.runs.metadata import conditions_in
from react_core.services.runs.recordings import seed_batch
from react_core.services.transfer.export_records import Records, shared_records
from react_core.store.diagnoses import diagnoses_of
from react_core.store.labels import labels_of
from react_core.store.listing import batch_names, each_run
from react_core.store.runs import load_runs
from react_core.store.suggestions import suggestions_for
from react_core.store.transfer import diagnosed_runs, hinted_people, studies_by_run


def in_batch(lab: Lab, name: str) -> RunFilter:
    """Raises LabError for a batch that does not exist."""
    seed_batch(lab.db, name := " ".join(name.split()))
    if name not in (names := batch_names(lab.db)):
        cure = (
            _("Choose from: {names}.", names=one_line(", ".join(names), 200))
            if names
            else _("Make one with `react-lab run`.")
        )
        raise LabError(_("There is no batch {name!r}. {our_cure}", name=one_line(name, 80), our_cure=cure))
    return RunFilter(batch=[name])


def run_lines(
    lab: Lab,
    batch: str | None = None,
    study: str | None = None,
    *,
    also: Collection[str] = (),
    where: Sequence[str] = (),
) -> Iterator[str]:
    """One run a line, newline included, with all that a report on them rests on.

    A study comes with its whole batches, whose scores its report gives. With neither named: all runs, except the
    shipped recordings that nobody has worked on and that are not in `also`. `where` holds KEY=VALUE.
    """
    lab.require_owner(N_("export runs"))
    if study is None:
        only = RunFilter() if batch is None else in_batch(lab, batch)
        return _lines(lab, replace(only, metadata=conditions_in(lab, only, where)), "", also)
    if batch is not None or where:
        raise LabError(_("A study has its own batches. Name a study, or a batch and filters, not both."))
    chosen = study_named(lab, " ".join(study.split()))
    return _lines(lab, RunFilter(batch=chosen.batches), chosen.name, also)


def _as_json(records: Records) -> dict[str, object]:
    return {name: value for name, value in json.loads(as_json(records)).items() if value}


def _packed(lab: Lab, rows: Sequence[RunRow], study: str, diagnosed: set[str]) -> Iterator[ExportedRun]:
    db, ids, finals = lab.db, [row.id for row in rows], {row.id: own_id(row.label) for row in rows}
    labels, suggestions = labels_of(db, ids, history=True, as_given=True), suggestions_for(db, ids)
    hinted, studies = hinted_people(db, ids), studies_by_run(db, ids)
    if study:
        standing = labels_of(db, ids).items()
        finals = {run_id: settle([each for each in given if each.study == study]).label for run_id, given in standing}
    for run in load_runs(db, ids):
        about = studies.get(run.id, ()), suggestions.get(run.id, ()), hinted.get(run.id, ())
        records = _as_json(Records(diagnoses=tuple(diagnoses_of(db, run.id)))) if run.id in diagnosed else {}
        yield ExportedRun(run, labels.get(run.id, ()), finals.get(run.id), *about, records=records)


def _lines(lab: Lab, only: RunFilter, study: str, also: Collection[str]) -> Iterator[str]:
    batches, diagnosed = [name for name in only.batch if name], diagnosed_runs(lab.db)
    records, families = shared_records(lab, batches), set[str]()
    if only.metadata:  # These are about whole batches.
        records = records.but(studies=(), repairs={})
    shared, carried = _as_json(records), {each.study.name for each in records.studies}

    def forks_of(rows: Sequence[RunRow]) -> dict[str, list[RunRow]]:
        """By root, those that get no line. Programs count a file's lines as the runs that were asked for."""
        forks = defaultdict(list)
        for row in each_run(lab.db, RunFilter(root_id=list({row.root_id for row in rows}), purpose=())):
            has_line = row.purpose in only.purpose and (not batches or row.batch in batches)
            if row.parent_id and not has_line and (row.settled or not row.recorded):
                forks[row.root_id].append(row)
        return forks

    for some in chunks(each_run(lab.db, only)):
        shipped = [row.id for row in some if row.recorded]
        # A study's report counts what was suggested for its runs, labelled or not.
        suggested = suggestions_for(lab.db, list(studies_by_run(lab.db, shipped)))
        worked_on = (labels_of(lab.db, shipped, history=True), suggested, diagnosed, also)
        some = [row for row in some if batches or not row.recorded or any(row.id in each for each in worked_on)]
        forks = forks_of(some) if some else {}
        for packed in _packed(lab, some, study, diagnosed):
            root, nested = packed.run.root_id, list[ExportedRun]()
            if root in forks and root not in families:
                families.add(root)
                nested = list(_packed(lab, forks[root], study, diagnosed))
            studies = [name for name in packed.studies if name in carried]
            yield export_line(replace(packed, studies=studies, forks=nested, records=shared | packed.records)) + "\n"
            shared = {}
