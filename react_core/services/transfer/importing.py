"""Imports a file of runs, in any format that importers/registry.py lists."""

import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import islice
from pathlib import Path

from react_core.common.chunks import chunks
from react_core.common.errors import LabError
from react_core.common.language import N_, _
from react_core.common.progress import SILENT, Watcher
from react_core.exporters.native import ExportedRun
from react_core.importers.base import ImportedRun
from react_core.services.batches.plans import BATCHES, check_batch_name
from react_core.services.lab import LONGEST_NAME, Lab, check_name
from react_core.services.runs.recordings import SHIPPED_BATCHES
from react_core.services.transfer.export_records import Records
from react_core.services.transfer.import_matching import RunKeys, already_stored, earlier_batch, keys_of, with_ids
from react_core.services.transfer.import_preview import DiskList, RunsPreview, preview_runs, read_runs
from react_core.services.transfer.import_records import RecordImport, records_in
from react_core.store.hints import note_hints
from react_core.store.labels import insert_label, settle_run
from react_core.store.runs import insert_run, load_runs
from react_core.store.suggestions import save_suggestions, suggestions_for
from react_core.store.transfer import batches_of, replace_run
from react_core.trace import Run

__all__ = ["ImportReport", "RunsPreview", "default_batch_name", "import_runs", "preview_runs"]

_AT_ONCE = 50


@dataclass
class ImportReport:
    found: RunsPreview = field(default_factory=RunsPreview)
    added: int = 0
    updated: int = 0
    """Runs that were there, and have gone on or gained a verdict since."""
    labels_added: int = 0
    batches: list[str] = field(default_factory=list)
    """Where the file's runs now are, those that were there before included."""
    notes: list[str] = field(default_factory=list)
    """What became of its studies and label definitions."""

    @property
    def already_there(self) -> int:
        return self.found.runs - self.added

    @property
    def summary(self) -> str:
        parts = [_("Added: {n:,}.", n=self.added)]
        parts += [_("Already there: {n:,}.", n=self.already_there)] if self.already_there else []
        parts += [_("Updated: {n:,}.", n=self.updated)] if self.updated else []
        parts += [_("Labels added: {n:,}.", n=self.labels_added)] if self.found.labels else []
        parts += [_("Batch: {names}.", names=", ".join(self.batches))] if self.batches else []
        return " ".join(parts + self.notes)


def default_batch_name(file_name: str) -> str:
    stem = "".join(filter(str.isprintable, Path(file_name.removesuffix(".gz")).stem))
    stem = " ".join(stem.split())[: LONGEST_NAME - 12].strip()
    return "imported" if stem.casefold() in ("", *SHIPPED_BATCHES) else stem


@dataclass(frozen=True)
class _Item:
    packed: ExportedRun
    from_export: bool
    is_line: bool = True
    """False for a fork that was nested in another run's line."""


def _later_state(ours: Run, theirs: Run, from_export: bool) -> Run:
    """An export never takes back what is here, since it may be the older. A log is the authority on its own runs."""
    if not ours.done:
        goes_on = theirs.steps[: len(ours.steps)] == ours.steps and (theirs.done or theirs.steps != ours.steps)
        return theirs.but(batch=ours.batch, prompts=ours.prompts) if goes_on else ours
    if not ours.imported or not theirs.imported:
        return ours
    if ours.status == "no_answer" and theirs.steps != ours.steps and len(theirs.steps) >= len(ours.steps):
        return theirs.but(batch=ours.batch, prompts=ours.prompts)
    run = ours.but(source_id=ours.source_id or theirs.source_id)
    run = run.but(setup=run.setup.but(repeat=run.setup.repeat or theirs.setup.repeat))
    if from_export and ours.source_verdict is not None:
        return run
    if not from_export and (theirs.system or theirs.tools or theirs.metadata) and len(theirs.steps) == len(ours.steps):
        # The first release dropped these. The turns keep their numbers, and so their labels.
        run = run.but(system=theirs.system, tools=theirs.tools, metadata=theirs.metadata, steps=theirs.steps)
    if theirs.question.gold is not None and not from_export:
        run = run.but(question=run.question.but(gold=theirs.question.gold, aliases=theirs.question.aliases))
    is_graded = theirs.source_verdict is not None or theirs.reward is not None
    return run.but(source_verdict=theirs.source_verdict, reward=theirs.reward) if is_graded else run


def _store_some(lab: Lab, some: list[_Item], records_import: RecordImport, report: ImportReport) -> None:
    ids = [item.packed.run.id for item in some]
    stored = {run.id: run for run in load_runs(lab.db, ids)}
    with lab.db.write() as connection:
        for item in some:
            run, labels = item.packed.run, item.packed.labels
            if (ours := stored.get(run.id)) is None:
                report.added += insert_run(connection, run) and item.is_line
                stored[run.id] = run
            elif (later := _later_state(ours, run, item.from_export)) != ours:
                replace_run(connection, later)
                stored[run.id] = later
                report.updated += item.is_line
            report.labels_added += sum(insert_label(connection, label) for label in labels)
            if ours and labels:
                settle_run(connection, run.id)  # Their definitions may have come only now.
    if suggested := [each for item in some for each in item.packed.suggestions]:
        held = {(each.run_id, each.source) for made in suggestions_for(lab.db, ids).values() for each in made}
        save_suggestions(lab.db, [each for each in suggested if (each.run_id, each.source) not in held])
    for person in {person for item in some for person in item.packed.hinted}:
        note_hints(lab.db, person, [item.packed.run.id for item in some if person in item.packed.hinted])
    for item in some:
        for diagnosis in records_in(item.packed).diagnoses if item.packed.records else ():
            records_import.add_diagnosis(diagnosis, item.packed.run.id)
    homes = batches_of(lab.db, ids)
    report.batches = list(dict.fromkeys([*report.batches, *filter(None, map(homes.get, ids))]))


@dataclass
class _File:
    """A file's runs, which wait on disk until all of it has been read: its end may show it to be damaged."""

    items: DiskList[_Item]
    shared: list[Records] = field(default_factory=list)
    batches: dict[str | None, str | None] = field(default_factory=dict)
    """What an export's batches are called here."""
    logged: dict[str, list[tuple[int, RunKeys, str]]] = field(default_factory=lambda: defaultdict(list))
    """By batch, each run of a log: its place in the file, its entry and its record's digest."""
    exported: dict[str, list[tuple[int, RunKeys]]] = field(default_factory=lambda: defaultdict(list))
    """The same for the runs of an export that were imported in their turn."""

    def add_logged(self, run: Run, batch: str, digest: str) -> None:
        self.logged[batch].append((self.items.count, keys_of(run), digest))
        self.items.add(_Item(ExportedRun(run), from_export=False))

    def add_exported(self, packed: ExportedRun, name: str | None) -> None:
        for each in (packed, *packed.forks):
            run = each.run
            stays_out = run.batch is None and run.branch is not None
            batch = name if name and not stays_out else run.batch and check_name(run.batch, N_("A batch"))
            self.batches[run.batch] = batch if run.batch else None
            if each.records and (records := records_in(each).but(diagnoses=())) != Records():
                self.shared.append(records)
            if batch and run.imported and not run.branch:
                self.exported[batch].append((self.items.count, keys_of(run)))
            self.items.add(_Item(replace(each, run=run.but(batch=batch), forks=()), True, each is packed))

    def _run(self, places: dict[str, int], run_id: str) -> Run:
        return next(islice(self.items, places[run_id], None)).packed.run

    def place(self, lab: Lab, check_free: Callable[[str], None]) -> tuple[dict[int, tuple[str, str]], dict[str, str]]:
        """The id and batch of each logged run, by its place, and our ids for the exported runs that have others."""
        placed: dict[int, tuple[str, str]] = {}
        our_ids: dict[str, str] = {}
        for wanted, runs in self.logged.items():
            entries = with_ids([entry for _place, entry, _digest in runs], (digest for *_rest, digest in runs))
            places = {entry.id: place for entry, (place, *_rest) in zip(entries, runs, strict=True)}
            if (batch := earlier_batch(lab.db, entries)) is None:
                check_free(batch := wanted)
            ids = already_stored(lab.db, batch, entries, partial(self._run, places))
            placed |= {place: (ids.get(run_id, run_id), batch) for run_id, place in places.items()}
        for batch, theirs in self.exported.items():
            places = {entry.id: place for place, entry in theirs}
            entries = list({entry.id: entry for _unused, entry in theirs}.values())
            our_ids |= already_stored(lab.db, batch, entries, partial(self._run, places))
        return placed, our_ids


def import_runs(
    lab: Lab,
    path: Path | str,
    name: str | None = None,
    watcher: Watcher = SILENT,
    *,
    all_trials: bool = False,
    amend: Callable[[Run], Run] = lambda run: run,
) -> ImportReport:
    """With no `name`, our own export keeps its batches, and any other file names the batch after itself.

    `all_trials` makes a batch of each of Reflexion's trials. `amend` adds what is known from outside the file.
    """
    lab.require_owner(N_("import runs"))
    path, report = Path(path), ImportReport()
    chosen = default_batch_name(path.name) if name is None else check_batch_name(name)

    def check_free(batch: str) -> None:
        if BATCHES.get(lab.db, batch) is not None:
            raise LabError(
                _("The batch {batch!r} was made by running a model. Give the import another name.", batch=batch)
            )

    def add(file: _File, found: ImportedRun) -> None:
        if found.packed:
            file.add_exported(found.packed, name and chosen)
            return
        by_trial = all_trials and found.trial is not None
        batch = check_batch_name(f"{chosen}-trial-{found.trial}") if by_trial else chosen
        file.add_logged(found.run.but(created_by=lab.user), batch, found.digest)

    def renamed_items(file: _File) -> Iterator[_Item]:
        for place, item in enumerate(file.items):
            if item.from_export:
                yield replace(item, packed=records_import.renamed(item.packed))
            else:
                yield replace(
                    item, packed=ExportedRun(item.packed.run.but(id=placed[place][0], batch=placed[place][1]))
                )

    if name is not None:
        check_free(chosen)
    with tempfile.TemporaryFile() as scratch:
        file = _File(DiskList(scratch))
        with read_runs(path, report.found, watcher, all_trials, amend) as runs:
            for found in runs:
                watcher.check()
                add(file, found)
        placed, our_ids = file.place(lab, check_free)
        records_import = RecordImport(lab, our_ids, file.shared, notes=report.notes)
        records_import.begin()
        done = 0
        # In short transactions, so that other people's writes are not kept waiting.
        for some in chunks(renamed_items(file), _AT_ONCE):
            watcher.check()
            watcher.on_note(_("Saving the runs"), done / file.items.count)
            _store_some(lab, some, records_import, report)
            if not done:
                report.found.first = [item.packed.run for item in some if item.is_line][: len(report.found.first)]
            done += len(some)
        records_import.end(file.batches)
    return report
