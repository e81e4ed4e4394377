"""Works out what the rows of a label sheet would change, without storing anything."""

import re
from collections import Counter
from collections.abc import Container, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Any

from react_core.common.errors import LabError, one_line
from react_core.common.language import N_, _
from react_core.common.names import person_key
from react_core.exporters import label_rows
from react_core.exporters.label_rows import ExportedRevision, cells_of, digest
from react_core.exporters.native import checked
from react_core.files.problems import Problems
from react_core.files.sheets import Row
from react_core.records.filters import RunFilter, RunRow
from react_core.records.label_set import Mode
from react_core.records.labels import EDITABLE_FIELDS, Label
from react_core.records.studies import study_title
from react_core.services.lab import Lab, check_name
from react_core.services.labels.labelling import check_label
from react_core.services.runs.recordings import find_stored_or_shipped
from react_core.services.transfer.sheet_modes import SheetModes
from react_core.store import transfer
from react_core.store.annotators import known_as
from react_core.store.hints import hinted_runs
from react_core.store.labels import labels_of
from react_core.store.listing import list_runs
from react_core.store.studies import STUDIES, studies_holding, study_called
from react_core.trace import stable_id

_OUTCOMES = {
    "new": N_("New: {n:,}."),
    "revised": N_("Replacing the same person's label: {n:,}."),
    "same": N_("Already there: {n:,}."),
    "outranked": N_("Older than the label that stands here: {n:,}."),
    "conflict": N_("Changed both here and in the sheet: {n:,}."),
    "blank": N_("With no label: {n:,}."),
}

Cell = tuple[int, str]
"""A line, and the name of a column."""


@dataclass(frozen=True)
class Conflict:
    """A cell that was changed both in the sheet and in the lab, to different values."""

    cell: Cell
    annotator: str
    here: str
    in_sheet: str

    def __str__(self) -> str:
        line, column = self.cell
        return _(
            "Line {line}: {annotator}'s {column} is {here!r} here, and {in_sheet!r} in the sheet.",
            line=line,
            annotator=self.annotator,
            column=column,
            here=self.here,
            in_sheet=self.in_sheet,
        )


@dataclass
class LabelsFound:
    """What a sheet would change."""

    fresh: list[Label] = field(default_factory=list)
    outcomes: Counter[str] = field(default_factory=Counter)
    annotators: Counter[str] = field(default_factory=Counter)
    conflicts: list[Conflict] = field(default_factory=list)
    placed: Counter[str] = field(default_factory=Counter)
    """How many rows that name no study go to each."""
    outside: set[str] = field(default_factory=set)
    """Studies that hold the run of a new label that is in no study."""
    unknown_studies: set[str] = field(default_factory=set)
    new_modes: dict[str, list[Mode]] = field(default_factory=dict)
    """Those that it adds, by study. With no name, to labels.toml."""
    has_unknown_modes: bool = False
    problems: Problems = field(default_factory=Problems)
    encoding: str = ""

    @property
    def new_modes_in_words(self) -> str:
        listed = {study: _listed({mode.shown_title for mode in modes}) for study, modes in self.new_modes.items()}
        return " ".join(
            _("New in the study {study}: {titles}.", study=study_title(study), titles=titles)
            if study
            else _("New in labels.toml: {titles}.", titles=titles)
            for study, titles in listed.items()
        )

    @property
    def summary(self) -> str:
        parts = [
            _(words, n=self.outcomes[merge_row]) for merge_row, words in _OUTCOMES.items() if self.outcomes[merge_row]
        ]
        if self.annotators:
            parts.append(_("Annotators: {names}.", names=_listed(self.annotators)))
        parts += [
            _("Put in the study {name}: {n:,}.", name=study_title(name), n=count)
            for name, count in sorted(self.placed.items())
        ]
        parts += [self.new_modes_in_words] * bool(self.new_modes)
        if self.outside:
            parts.append(
                _("Some labels are in no study, though their runs are in: {names}.", names=_listed(self.outside))
            )
        if self.unknown_studies:
            names = _listed(self.unknown_studies)
            parts.append(
                _(
                    "These studies are not here: {names}. Make each with the same name, batches, size and seed.",
                    names=names,
                )
            )
        return " ".join(parts + [_("Read as {encoding}.", encoding=self.encoding)] * bool(self.encoding))


def _listed(names: set[str] | Counter[str]) -> str:
    return one_line(_(", ").join(sorted(names)), 200)


def _slot(label: Label) -> tuple[str, str, str, bool]:
    return label.run_id, person_key(label.annotator), label.study, label.adjudication


def _is_edit_of(revision: ExportedRevision, label: Label) -> bool:
    """Whether an import of this very row made the label. The second form of id is release 0.1.0's."""
    return label.id in (stable_id(revision.id, label.created_at), stable_id(revision.id, digest(label)))


def _last_sent(revision: ExportedRevision, history: Sequence[Label]) -> tuple[dict[str, Any], dict[str, Any]]:
    """A row's cells as they were exported, and as its imports have left them since. Empty where unknown here."""
    base = next((each for each in history if each.id == revision.id or digest(each) == revision.digest), None)
    first = base or next((each for each in history if _is_edit_of(revision, each)), None)
    sent = cells_of(first) if first else {}
    for before, after in pairwise(history):
        if _is_edit_of(revision, after):
            sent |= dict(cells_of(after).items() - cells_of(before).items())
    return cells_of(base) if base else {}, sent


def find_run_row(lab: Lab, typed: str, revision: ExportedRevision | None = None) -> RunRow:
    # A spreadsheet reads an id such as 1234e567 as a number, and saves it rounded.
    is_number = re.fullmatch(r"[\d.,]+(e[+-]?\d+)?", typed, re.IGNORECASE)
    for run_id in dict.fromkeys([typed, typed.lower(), revision.run_id if revision and is_number else typed]):
        if found := list_runs(lab.db, RunFilter(id=[run_id], purpose=()), limit=1):
            return found[0]
    if shipped := find_stored_or_shipped(lab.db, typed):
        return find_run_row(lab, shipped.id)
    # Another lab may have imported the same run under another id.
    if ours := transfer.known_as(lab.db, [typed]).get(typed):
        return find_run_row(lab, ours)
    if not typed:
        raise LabError(_("The run_id is empty."))
    cure = (
        _("If the spreadsheet made a number of it, format the column as text.")
        if is_number
        else _("Import the runs first.")
    )
    raise LabError(_("There is no run {name!r} here. {our_cure}", name=one_line(typed, 40), our_cure=cure))


@dataclass
class Merge:
    lab: Lab
    annotator: str
    study: str | None
    """For rows that name none. None chooses by the run, and an empty name is no study."""
    taking: Container[Cell] | bool
    """The conflicts in which the sheet's value wins."""
    adding: bool = False
    """Whether a label that a study lacks is added to it."""

    def __post_init__(self) -> None:
        self.found, self._studies = LabelsFound(), STUDIES.all(self.lab.db)
        self.modes = SheetModes(self._studies, adding=self.adding)
        self._stored: tuple[str, list[Label]] = "", []
        self._typed: dict[tuple[str, str, str, bool], tuple[int, dict[str, Any]]] = {}
        self._taken: dict[str, list[Label]] = {}
        self._spellings: dict[str, str] = {}

    def _study_for(self, label: Label, history: Sequence[Label]) -> str:
        """For a row that names none: where this person labelled the run before, or else the one study that fits."""
        holding = studies_holding(self.lab.db, label.run_id)
        if self.study is not None:
            if self.study and self.study not in holding:
                raise LabError(_("This run is not in the study {study!r}.", study=one_line(self.study, 80)))
            return self.study
        theirs = {each.study for each in history if _slot(each.but(study="")) == _slot(label)} - {""}
        offering = {name for name in holding if not label.label or self.modes.find(name, label.label)}
        is_new = label.label and (self.modes.is_in_file(label.label) or not self.modes.find("", label.label))
        if is_new and not offering and (self.adding or len(holding) == 1):
            offering = holding
        if len(fitting := theirs or offering) > 1:
            raise LabError(
                _(
                    "This run is in several studies: {names}. Choose one, on the page or by --study.",
                    names=_listed(fitting),
                )
            )
        return next(iter(fitting), "")

    def _edits(
        self, row: Row, label: Label, revision: ExportedRevision, history: Sequence[Label]
    ) -> tuple[Label, bool]:
        """The label that stands, with the cells that were edited in the sheet. True if a conflict is left."""
        (exported, sent), standing = _last_sent(revision, history), history[-1]
        here, theirs = cells_of(standing), cells_of(label)
        if not sent and standing.created_at <= revision.created_at:
            sent = here  # The row was exported elsewhere, from a later revision than any here.
        edits, is_open = {}, False
        for name in (name for name in EDITABLE_FIELDS if name in row.values and name != "assisted"):
            if theirs[name] == here[name] or (sent and theirs[name] == sent[name]):
                continue
            # A cell that is as exported after an imported edit may have been put back, or be an older copy's.
            is_clear = bool(sent) and here[name] == sent[name] and not (exported and theirs[name] == exported[name])
            cell = row.line, name
            is_taken = self.taking if isinstance(self.taking, bool) else cell in self.taking
            if not is_clear:
                ours, sheets = (label_rows.as_text(getattr(each, name)) for each in (standing, label))
                self.found.conflicts.append(Conflict(cell, label.annotator, ours, sheets))
            if is_clear or is_taken:
                edits[name] = getattr(label, name)
            else:
                is_open = True
        edits["assisted"] = standing.assisted or label.assisted
        merged = standing.but(**edits, id=stable_id(revision.id, label.created_at), created_at=label.created_at)
        return merged, is_open

    def _said_once(self, label: Label, line: int) -> None:
        earlier, said = self._typed.setdefault(_slot(label), (line, cells_of(label)))
        if said != cells_of(label):
            raise LabError(
                _("Line {earlier} gives this annotator another label for this run. Keep one of them.", earlier=earlier)
            )

    def _typed_in(self, label: Label, standing: Label | None) -> Label:
        if standing and standing.label == self.modes.read(label).label:
            return label.but(assisted=label.assisted or standing.assisted)
        return label.but(assisted=label.assisted or bool(hinted_runs(self.lab.db, label.annotator, [label.run_id])))

    def _given(self, run_id: str, slot: tuple[str, str, str, bool] | None = None) -> list[Label]:
        """The revisions as they are stored, with this sheet's so far. Oldest first."""
        if self._stored[0] != run_id:
            self._stored = run_id, labels_of(self.lab.db, [run_id], history=True, as_given=True).get(run_id, [])
        found = sorted([*self._stored[1], *self._taken.get(run_id, ())], key=lambda each: each.created_at)
        return [each for each in found if slot in (None, _slot(each))]

    def _take(self, label: Label) -> None:
        label = self.modes.to_store(label, next(reversed(self._given(label.run_id, _slot(label))), None))
        self.found.fresh.append(label)
        self._taken.setdefault(label.run_id, []).append(label)

    def _read(self, row: Row) -> tuple[RunRow, Label, ExportedRevision | None, list[Label]] | None:
        """The run, the row's label, what it was exported from, and that label's history. None for a blank row."""
        fields, revision = label_rows.fields_in(row, self.modes.names), label_rows.revision_in(row)
        if not (revision or any(map(fields.get, ("label", "skipped", "note", "turn_notes")))):
            return None
        run = find_run_row(self.lab, fields["run_id"], revision)
        given = self._given(run.id)
        history = [self.modes.read(each) for each in given]
        name = check_name(fields.get("annotator") or self.annotator, N_("An annotator"))
        with checked():
            label = Label.model_validate(fields | {"run_id": run.id, "annotator": name})
        if label.study and label.study not in self._studies and (renamed := study_called(self.lab.db, label.study)):
            is_untouched = revision and revision.digest == digest(label)
            label = label.but(study=renamed.name)
            revision = replace(revision, digest=digest(label)) if revision and is_untouched else revision
        if revision and revision.run_id == fields["run_id"] != run.id:
            is_untouched = revision.digest == digest(label.but(run_id=revision.run_id))
            revision = replace(revision, run_id=run.id, digest=digest(label) if is_untouched else revision.digest)
        base = next((each for each in history if revision and each.id == revision.id), None)
        if base:
            label = label.but(**{name: getattr(base, name) for name in ("study", "adjudication") if name not in fields})
        # A row that was given to another person, run or study is a new label, and no edit of the old one.
        is_moved = (base and _slot(base) != _slot(label)) or (self.study and not label.study)
        if revision and (is_moved or revision.run_id != run.id):
            revision = None
        if not (revision or label.study):
            label = label.but(study=self._study_for(label, history))
        label = self.modes.with_ids(label)
        if revision and base:
            is_untouched = revision.digest == digest(label)
            label = self.modes.as_of_today(label, given[history.index(base)], revision.digest)
            revision = replace(revision, digest=digest(label)) if is_untouched else revision
        history = [each for each in history if _slot(each) == _slot(label)]
        if not (revision or history or label.label or label.skipped or label.notes):
            return None
        # What the sheet does not say stays as the person last left it.
        said = {name for name in EDITABLE_FIELDS if fields.get(name) or (revision and name in fields)}
        said |= {"label"} if revision or label.skipped else set()
        said |= {"step"} if label.step == 0 else set()
        kept = {name: getattr(history[-1], name) for name in EDITABLE_FIELDS if history and name not in said}
        label = label.but(**kept)
        return run, label.but(skipped=label.skipped and label.label is None), revision, history

    def merge_row(self, row: Row) -> str:
        """Raises LabError for a row that cannot be used."""
        if (read := self._read(row)) is None:
            return "blank"
        run, label, revision, history = read
        standing, study, is_open = history[-1] if history else None, self._studies.get(label.study), False
        check_label(self.lab, label, run, self.modes.of(label.study))
        is_same = standing is not None and cells_of(standing) == cells_of(self.modes.read(label))
        if revision and revision.digest == digest(label) and not any(_is_edit_of(revision, each) for each in history):
            # An untouched row keeps its time, so the later revision stands in whichever order sheets arrive.
            label = label.but(id=revision.id, created_at=min(revision.created_at, label.created_at))
            first_view = self.modes.find(label.study, row.text("independent_label"))
            if label.assisted and first_view and not history:
                # Agreement counts the label from before the hint, so that comes along.
                self._take(label.but(id=stable_id(label.id, "independent"), label=first_view.id, assisted=False))
        else:
            if revision is None or revision.digest != digest(label):
                self._said_once(label, row.line)
            if revision and history:
                label, is_open = self._edits(row, label, revision, history)
            elif revision:
                label = label.but(id=stable_id(revision.id, label.created_at))
            label = self._typed_in(label.but(skipped=label.skipped and label.label is None), standing)
        spelling = known_as(self.lab.db, label.annotator)
        self.found.annotators[self._spellings.setdefault(person_key(spelling), spelling)] += 1
        self.found.unknown_studies |= {label.study} if label.study and not study else set()
        if standing and cells_of(standing) == cells_of(self.modes.read(label)):
            return "conflict" if is_open else "same" if is_same or revision is None else "outranked"
        if any(each.id == label.id for each in history) or (standing and standing.created_at > label.created_at):
            return "outranked"
        self._take(label)
        if label.study and revision is None and not row.text("study"):
            self.found.placed[label.study] += 1
        if not (label.study or standing or self.study == ""):
            self.found.outside |= studies_holding(self.lab.db, run.id)
        return "conflict" if is_open else "revised" if standing else "new"
