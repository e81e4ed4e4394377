"""Joins labels to the forks that test them."""

from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from react_core.analysis.rules import translated
from react_core.common.errors import LabError
from react_core.common.language import N_, _
from react_core.diagnosis.records import LABEL_OF, Cell, Diagnosis, name_of
from react_core.diagnosis.verdict import standing, step_of, verdict
from react_core.records.filters import RunFilter
from react_core.records.label_set import Mode
from react_core.records.labels import TYPED_FIELDS, Label
from react_core.records.set_revisions import LabelSet, default_set, own_id
from react_core.services.lab import Lab
from react_core.services.labels.failure_modes import LabelCounts, counted_labels
from react_core.services.labels.labelling import places_for, save_labels
from react_core.store.diagnoses import DIAGNOSES, attached_forks
from react_core.store.hints import note_hints
from react_core.store.labels import labels_of
from react_core.store.listing import list_runs
from react_core.store.runs import load_run, load_runs
from react_core.store.studies import STUDIES
from react_core.trace import Run

STANDINGS = {
    "supported": N_("Supported"),
    "edited": N_("By an edit alone"),
    "contradicted": N_("Contradicted"),
    "untested": N_("Untested"),
}
_MOST_EDITS = 20


def forks_of(cell: Cell) -> tuple[str, ...]:
    return tuple(dict.fromkeys(trial.run_id for trial in cell.trials))


def _label_with(lab: Lab, run_id: str, name: str, step: int | None, forks: Iterable[str]) -> Label:
    """The person's note stays, and so does their earlier evidence for the same label."""
    place = places_for(lab, run_id)[0]
    before = place.mine
    earlier = attached_forks(lab.db, run_id, lab.user).get((run_id, name), ())
    evidence = tuple(dict.fromkeys([*earlier, *forks]))
    if before and (before.label, before.step, before.evidence) == (name, step, evidence):
        return before
    label = Label(run_id=run_id, annotator=lab.user, label=name, step=step, evidence=evidence, study=place.name)
    if before:
        kept = before.model_dump(include=set(TYPED_FIELDS) - {"label", "step", "skipped"})
        label = label.but(**kept).but(secondary=tuple(each for each in before.secondary if each != name))
    save_labels(lab, [label])
    return label


def label_set_for(lab: Lab, run_id: str) -> LabelSet:
    """That of the place where this person's label on the run counts."""
    return places_for(lab, run_id)[0].study or default_set()


def backing(diagnosis: Diagnosis, cause: Cell | None) -> tuple[str, ...]:
    """The forks that a label gains as evidence. An account that they left open gains none."""
    found = verdict(diagnosis)
    cell = cause or (found.cell if found.forks == "confirmed" else None)
    return forks_of(cell) if cell else ()


def accept(lab: Lab, diagnosis: Diagnosis, cause: Cell | None = None, label: str | None = None) -> Label:
    """Stores the account's label, or that of another confirmed cause. `label` serves where no mode fits."""
    found = verdict(diagnosis)
    if cause is not None and cause not in found.causes:
        raise LabError(_("That repair was not confirmed. Accept one that was, or label the run in Step."))
    if found.forks == "contradicted":
        raise LabError(_("The forks contradicted this account. Label the run in Step."))
    shipped, step = (LABEL_OF.get(cause.repair.kind), step_of(cause)) if cause else (found.label, found.step)
    name = translated(shipped, label_set_for(lab, diagnosis.run_id).modes) or label
    if name is None:
        raise LabError(_("This diagnosis names no label. Choose one, or label the run in Step."))
    note_hints(lab.db, lab.user, [diagnosis.run_id])
    stored = _label_with(lab, diagnosis.run_id, name, step, backing(diagnosis, cause))
    # A near miss is found with no job, so nothing has stored it yet.
    DIAGNOSES.put(lab.db, name_of(diagnosis), diagnosis, by=lab.user, replace=False)
    return stored


def edits_of(lab: Lab, run: Run) -> list[Run]:
    """People's ended forks that changed this run or went on from such a change, newest first."""
    rows = list_runs(lab.db, RunFilter(root_id=[run.root_id], purpose=["fork"]), 1000)
    edited = {run.id: False}
    for row in rows:
        if row.parent_id in edited:
            edited[row.id] = edited[row.parent_id] or row.fork_field is not None
    ended = [row.id for row in reversed(rows) if edited.get(row.id) and row.outcome != "open"]
    return list(load_runs(lab.db, ended[:_MOST_EDITS]))


def attach(lab: Lab, run_id: str, fork_id: str, label: str) -> Label:
    """Stores the label with a person's own fork as its evidence."""
    run = load_run(lab.db, run_id)
    fork = next((each for each in edits_of(lab, run) if each.id == fork_id), None)
    if fork is None:
        raise LabError(_("That is not a finished edit of this run. Edit the run in Step, and run the fork to its end."))
    before = places_for(lab, run_id)[0].mine
    changes = [fork.changes, *(step.changes for step in fork.steps[: len(run.steps)])]
    edited = next((turn for turn, made in enumerate(changes) if made), None)
    marked = before.step if before and before.label == label else None
    return _label_with(lab, run_id, label, edited if marked is None else marked, [fork_id])


class Tested(NamedTuple):
    label: str
    standing: str
    """A key of STANDINGS."""
    why: str = ""


def _tested(
    lab: Lab, run_id: str, label: str, diagnoses: Sequence[Diagnosis], forks: Sequence[str], modes: Collection[Mode]
) -> Tested:
    """The latest diagnosis that bears on the label decides, and outranks an edit, which has no control."""
    for diagnosis in diagnoses:
        found = verdict(diagnosis)
        unnamed = (cause for cause in found.causes if not translated(LABEL_OF.get(cause.repair.kind), modes))
        if any(set(forks_of(cause)) <= set(forks) for cause in unnamed):
            return Tested(label, "supported", found.sentence)
        if (said := standing(label, diagnosis, modes)) != "untested":
            return Tested(label, said, found.sentence)
    if forks:
        rows = list_runs(lab.db, RunFilter(id=[run_id, *forks]), len(forks) + 1)
        if {row.outcome for row in rows} >= {"right", "wrong"}:
            return Tested(label, "edited", _("An attached edit changed the outcome. It has no control."))
    return Tested(label, "untested")


def standings(lab: Lab, counted: LabelCounts) -> dict[str, Tested]:
    """What the evidence says of each counted label, by run id."""
    diagnoses: dict[str, list[Diagnosis]] = {}
    for each in sorted(DIAGNOSES.all(lab.db).values(), key=lambda each: each.updated_at, reverse=True):
        diagnoses.setdefault(each.run_id, []).append(each)
    attached, label_of = attached_forks(lab.db), counted_labels(lab, counted)
    given, sets = labels_of(lab.db, list(diagnoses.keys() & label_of.keys())), STUDIES.all(lab.db)

    def tested(run_id: str, label: str) -> Tested:
        """By the set of the label's own study, whose merges say which findings bear on it."""
        name = own_id(label) or label
        homes = (sets.get(each.study) for each in given.get(run_id, ()) if counted.by_people and each.label == name)
        modes = (counted.scope.study or next(homes, None) or counted.scope.label_set).counted.values()
        found = _tested(lab, run_id, name, diagnoses.get(run_id, ()), attached.get((run_id, name), ()), modes)
        return found._replace(label=label)

    return {run_id: tested(run_id, label) for run_id, label in label_of.items()}
