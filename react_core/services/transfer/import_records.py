"""Takes in an export's studies, label definitions, prices and diagnoses. Where a name is taken, both sides stay."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from itertools import chain, count
from typing import TypeVar

from react_core.common.errors import LabError, one_line
from react_core.common.language import N_, _, ngettext
from react_core.diagnosis.records import Diagnosis, name_of
from react_core.exporters.native import ExportedRun, checked
from react_core.records.label_set import Mode, modes
from react_core.records.labels import Label
from react_core.records.studies import Study
from react_core.services.batches.prices import DEAREST, TYPED_PRICES
from react_core.services.diagnosis.batch_repairs import EFFECTS
from react_core.services.lab import LONGEST_NAME, Lab, check_name
from react_core.services.labels.studies import whole_batch_study
from react_core.services.transfer.export_records import DrawnStudy, Records, meaning, own_modes
from react_core.services.transfer.label_file import define
from react_core.services.transfer.set_merge import SetMerge
from react_core.store.diagnoses import DIAGNOSES
from react_core.store.label_sets import settle_study
from react_core.store.studies import STUDIES, members, put_study
from react_core.store.transfer import batches_of, labels_in_use

_NUMBERED = re.compile(r" \([0-9]+\)$")
T = TypeVar("T")


def records_in(packed: ExportedRun) -> Records:
    with checked():
        records = Records.model_validate(packed.records)
    for drawn in records.studies:
        study = drawn.study
        check_name(study.name, N_("A study"))
        is_sound = all(0 <= each.sampled <= each.population for each in study.strata)
        if not is_sound or not all(0 <= stratum < len(study.strata) for _unused, stratum in drawn.members):
            raise LabError(
                _("The strata of the study {name!r} are wrong. Export it again.", name=one_line(study.name, 80))
            )
        if not study.is_sound:
            raise LabError(
                _("The label set of the study {name!r} is wrong. Export it again.", name=one_line(study.name, 80))
            )
    for name, price in records.prices.items():
        if not all(0 <= each <= DEAREST for each in (price.input, price.output, price.cached or 0)):
            raise LabError(
                _(
                    "The price of {name} is not between $0 and ${most:,.0f}. Export it again.",
                    name=one_line(name, 80),
                    most=DEAREST,
                )
            )
    return records


def _first_fit(
    own: T, bare: T, numbered: Callable[[int], T], is_here: Callable[[T], bool], is_free: Callable[[T], bool]
) -> T:
    """`bare` is without the number that another lab may have given it, so that what comes back gets its old name."""
    if here := next(filter(is_here, (own, bare)), None):
        return here
    return next(each for each in chain([own], map(numbered, count(2))) if is_here(each) or is_free(each))


@dataclass
class RecordImport:
    """One import's records, and what their ids and names become in this lab."""

    lab: Lab
    runs: Mapping[str, str]
    shared: list[Records]
    labels: dict[str, Mode] = field(default_factory=dict)
    studies: dict[str, str] = field(default_factory=dict)
    sets: dict[str, SetMerge] = field(default_factory=dict)
    """By the file's name, for the studies that both labs have."""
    notes: list[str] = field(default_factory=list)

    def _label(self, name: str | None) -> str | None:
        return self.labels[name].id if name in self.labels else name

    def _run(self, run_id: str) -> str:
        return self.runs.get(run_id, run_id)

    def _name_labels(self) -> None:
        theirs = {mode.id: mode for records in self.shared for mode in records.label_definitions}
        if not theirs:
            return
        ours, added = modes(), list[Mode]()
        # One of the shipped labels may be reworded, as long as nobody here has given it.
        taken = own_modes().keys() | (labels_in_use(self.lab.db) & ours.keys())

        def is_here(mode: Mode) -> bool:
            return mode.id in ours and meaning(ours[mode.id]) == meaning(mode)

        def fitted(mode: Mode) -> Mode:
            return _first_fit(
                mode,
                mode.but(id=re.sub("-[0-9]+$", "", mode.id), title=_NUMBERED.sub("", mode.title)),
                lambda number: mode.but(id=f"{mode.id[:36]}-{number}", title=f"{mode.title} ({number})"),
                is_here,
                lambda each: each.id not in (taken if each is mode else {*ours, *theirs, *(one.id for one in added)}),
            )

        for name, mode in theirs.items():
            each = fitted(mode)
            added += [] if is_here(each) else [each]
            if each.id != name:
                self.labels[name] = each
                self.notes.append(_("The file's label {name} is called {here} in this lab.", name=name, here=each.id))
        if added:
            define(added)
            self.notes.append(
                _("Label definitions added to labels.toml: {names}.", names=", ".join(each.id for each in added))
            )

    def _is_here_as(self, name: str, drawn: DrawnStudy) -> bool:
        ours, theirs = STUDIES.get(self.lab.db, name), drawn.study
        if ours is None or ours.whole_batch != theirs.whole_batch:
            return False
        if ours.whole_batch and ours.batches == theirs.batches:
            return True
        held = {run_id for run_id, _unused in members(self.lab.db, name)}
        return held == {self._run(run_id) for run_id, _unused in drawn.members}

    def _with_our_ids(self, study: Study) -> Study:
        def ours(mode: Mode) -> Mode:
            named = self.labels.get(mode.id, mode)
            return mode.but(id=named.id) if mode.id in edited else named

        def renamed(modes: tuple[Mode, ...]) -> tuple[Mode, ...]:
            return tuple(map(ours, modes))

        edited = {mode.id for change in study.changes for mode in change.after}
        changes = (each.but(before=renamed(each.before), after=renamed(each.after)) for each in study.changes)
        return study.but(modes=renamed(study.modes), changes=tuple(changes))

    def _merge_set(self, ours: Study, theirs: Study) -> None:
        self.sets[theirs.name] = merge = SetMerge(ours, self._with_our_ids(theirs))
        merge.apply(self.lab, ours.name)
        if gained := merge.ours.revision - ours.revision:
            self.notes.append(
                ngettext(
                    "The label set of {name!r} gained {n:,} revision.",
                    "The label set of {name!r} gained {n:,} revisions.",
                    gained,
                    name=ours.name,
                )
            )
        if merge.left_out:
            self.notes.append(
                ngettext(
                    "Left out: {n:,} change to modes that {name!r} no longer offers here.",
                    "Left out: {n:,} changes to modes that {name!r} no longer offers here.",
                    merge.left_out,
                    name=ours.name,
                )
            )

    def _drawn(self) -> dict[str, DrawnStudy]:
        return {each.study.name: each for records in self.shared for each in records.studies}

    def begin(self) -> None:
        """Before the labels are stored, since their definitions decide whether a run with no gold answer is right."""
        self._name_labels()
        theirs = self._drawn()
        taken = STUDIES.all(self.lab.db).keys()

        def fitted(name: str) -> str:
            return _first_fit(
                name,
                _NUMBERED.sub("", name),
                lambda number: f"{name[: LONGEST_NAME - 6].strip()} ({number})",
                lambda each: self._is_here_as(each, theirs[name]),
                lambda each: each not in (taken if each == name else {*taken, *theirs, *self.studies.values()}),
            )

        for name in theirs:
            self.studies[name] = each = fitted(name)
            if each != name:
                self.notes.append(_("The file's study {name!r} is called {here!r} in this lab.", name=name, here=each))
            if ours := STUDIES.get(self.lab.db, each):
                self._merge_set(ours, theirs[name].study)

    def _renamed_label(self, label: Label) -> Label:
        label = label.but(label=self._label(label.label), secondary=tuple(map(self._label, label.secondary)))
        label = self.sets[label.study].label(label) if label.study in self.sets else label
        return label.but(study=self.studies.get(label.study, label.study))

    def renamed(self, packed: ExportedRun) -> ExportedRun:
        run_id, branch = self._run(packed.run.id), packed.run.branch
        branch = branch and branch.but(parent_id=self._run(branch.parent_id), root_id=self._run(branch.root_id))
        labels = [self._renamed_label(each).but(run_id=run_id) for each in packed.labels]
        suggestions = [each.but(run_id=run_id, label=self._label(each.label)) for each in packed.suggestions]
        return replace(packed, run=packed.run.but(id=run_id, branch=branch), labels=labels, suggestions=suggestions)

    def add_diagnosis(self, diagnosis: Diagnosis, run_id: str) -> None:
        """Of two states of one diagnosis, the one that has come further."""
        theirs = diagnosis.but(run_id=run_id)
        ours = DIAGNOSES.get(self.lab.db, name_of(theirs))
        if ours is None or ours.calls < theirs.calls:
            DIAGNOSES.put(self.lab.db, name_of(theirs), theirs, self.lab.user)

    def _add_study(self, drawn: DrawnStudy) -> None:
        db, name = self.lab.db, self.studies[drawn.study.name]
        sample = [(self._run(run_id), stratum) for run_id, stratum in drawn.members]
        if ours := STUDIES.get(db, name):
            if ours.whole_batch and not dict(sample).keys() <= dict(members(db, name)).keys():
                whole_batch_study(self.lab, ours.batches[0])
            return
        stored_in = batches_of(db, [run_id for run_id, _unused in sample])
        if not sample or len(stored_in) < len(sample):
            self.notes.append(_("The study {name!r} was left out, since the file lacks some of its runs.", name=name))
            return
        batches = sorted(set(filter(None, stored_in.values())))
        moved = {} if set(batches) <= set(drawn.study.batches) else {"batches": tuple(batches)}
        if put_study(db, self._with_our_ids(drawn.study).but(name=name, **moved), sample, self.lab.user):
            settle_study(db, name)
            self.notes.append(_("Study added: {name}.", name=name))

    def end(self, batches: Mapping[str | None, str | None]) -> None:
        """Once the runs are stored. `batches` says what the file's batches are called here."""
        for drawn in self._drawn().values():
            self._add_study(drawn)
        for records in self.shared:
            for name, price in records.prices.items():
                TYPED_PRICES.put(self.lab.db, name, price, self.lab.user, replace=False)
            for name, effects in records.repairs.items():
                if (batch := batches.get(name)) and list(batches.values()).count(batch) == 1:
                    EFFECTS.put(self.lab.db, batch, effects, self.lab.user, replace=False)
