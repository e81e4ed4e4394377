"""Stores people's labels."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from react_core.common.errors import LabError, one_line
from react_core.common.language import N_, _
from react_core.common.names import same_person
from react_core.records.filters import RunFilter, RunRow
from react_core.records.label_set import Mode, added_modes
from react_core.records.labels import TYPED_FIELDS, Label, Suggestion
from react_core.records.set_revisions import LabelSet, default_set
from react_core.records.studies import Study
from react_core.services.lab import Lab
from react_core.services.labels.judges import suggestions_under
from react_core.services.labels.label_sets import adopt_modes
from react_core.services.labels.suggesting import rule_suggestions
from react_core.store.annotators import known_as
from react_core.store.hints import hinted_runs, note_hints
from react_core.store.labels import add_labels, labels_of
from react_core.store.listing import list_runs
from react_core.store.runs import NoSuchRun, load_run, load_runs
from react_core.store.studies import STUDIES, marks_of, studies_holding
from react_core.trace import now

LONGEST_NOTE, MOST_TURN_NOTES = 10_000, 100


def check_label(lab: Lab, label: Label, run: RunRow, study: LabelSet | None = None) -> None:
    """A mode that is no longer offered passes, since it may have been chosen while it was."""
    label_set = study or default_set()
    for name in (label.label, *label.secondary):
        if name is not None and name not in label_set.known:
            offered = ", ".join(mode.id for mode in label_set.modes)
            cure = _("Choose from: {names}.", names=offered) if offered else _("Add it to the study first.")
            raise LabError(_("There is no label {name!r}. {our_cure}", name=one_line(name, 40), our_cure=cure))
    if run.outcome == "open":
        raise LabError(_("This run has not ended. Run it to the end, then label it."))
    for turn in {label.step, *(note.turn for note in label.turn_notes)}:
        is_opening = turn == 0 and load_run(lab.db, run.id).has_opening
        if turn is not None and not (is_opening or 1 <= turn <= run.turns):
            raise LabError(_("This run has no turn {turn}. Choose one from 1 to {turns}.", turn=turn, turns=run.turns))
    if len(label.turn_notes) > MOST_TURN_NOTES:
        raise LabError(
            _("A run's turns can hold {most_turn_notes} of your notes. Delete some.", most_turn_notes=MOST_TURN_NOTES)
        )
    if any(len(text) > LONGEST_NOTE for text in (label.note, *(note.text for note in label.turn_notes))):
        raise LabError(_("The note is longer than {longest_note:,} characters. Shorten it.", longest_note=LONGEST_NOTE))


def save_labels(lab: Lab, labels: Sequence[Label]) -> int:
    """All or none. A label whose id is already stored is passed over, so sending it again is safe."""
    studies = {name: STUDIES.get(lab.db, name) for name in {label.study for label in labels} - {""}}
    for label in labels:
        if not same_person(label.annotator, lab.user):
            lab.require_owner(N_("label under another name"))
        if label.adjudication:
            lab.require_owner(N_("adjudicate"))
        found = list_runs(lab.db, RunFilter(id=[label.run_id], purpose=()), limit=1)
        if not found:
            raise NoSuchRun(label.run_id)
        if (study := studies.get(label.study)) and (wanted := _only_in_file(lab, label, study)):
            studies[label.study] = adopt_modes(lab, study.name, wanted)
        check_label(lab, label, found[0], studies.get(label.study))
    labels = [_under(study, label) if (study := studies.get(label.study)) else label for label in labels]
    hinted = hinted_runs(lab.db, lab.user, [label.run_id for label in labels])
    return add_labels(lab.db, [_after_hint(lab, label) if label.run_id in hinted else label for label in labels])


def _only_in_file(lab: Lab, label: Label, study: Study) -> list[Mode]:
    """The label's modes that labels.toml has gained since the study began."""
    unknown = [name for name in (label.label, *label.secondary) if name and name not in study.known]
    return [added_modes()[name] for name in unknown if lab.role == "owner" and name in added_modes()]


def _under(study: Study, label: Label) -> Label:
    """A label that names no revision is given under today's."""
    return label.but(set_revision=min(label.set_revision or study.revision, study.revision))


def _after_hint(lab: Lab, label: Label) -> Label:
    """Adding a note or a turn to a label that was chosen unaided does not make it assisted."""
    before = my_labels(lab, [label.run_id], label.study).get(label.run_id)
    chosen = (STUDIES.get(lab.db, label.study) or default_set()).counts_as(label.label)
    unaided = before and not before.assisted and not label.adjudication and before.label == chosen
    return label if unaided else label.but(assisted=True)


def save_study_label(lab: Lab, label: Label) -> None:
    if label.study not in studies_holding(lab.db, label.run_id):
        raise LabError(
            _("That run is not in the study {study!r}. It may have been deleted.", study=one_line(label.study, 80))
        )
    save_labels(lab, [label])


def keeping_given(label_set: LabelSet, before: Label, label: Label) -> Label:
    """An edit of a label that only reads as another mode, after a merge, must not keep the merge from being undone."""
    shown = label_set.read(before)
    secondary = before.secondary if label.secondary == shown.secondary else label.secondary
    if label.label and label.label in (before.label, shown.label):
        return label.but(label=before.label, secondary=secondary, set_revision=before.set_revision or 1)
    return label.but(secondary=secondary, set_revision=0)


def amend_label(
    lab: Lab, label_id: str, run_id: str, study: str, changes: Mapping[str, Any], made_at: str | None = None
) -> None:
    """Stores a revision of this person's label that keeps whatever `changes` does not name.

    `set_revision` among them says that the label was chosen, or confirmed, under that revision of the study's set.
    Each of their `turn_notes` replaces the one with its id, so that two tabs lose none. With no text it deletes it.
    """
    before = my_labels(lab, [run_id], study, as_given=True).get(run_id)
    before = before or Label(run_id=run_id, annotator=lab.user, label=None, study=study)
    given = {name: changes[name] for name in TYPED_FIELDS if name in changes}
    label = Label.model_validate(before.model_dump() | given | {"id": label_id, "created_at": made_at or now()})
    notes = {each.id: each for each in (*before.turn_notes, *label.turn_notes)}
    label = label.but(turn_notes=tuple(each for each in notes.values() if each.text.strip()))
    label = keeping_given(STUDIES.get(lab.db, study) or default_set(), before, label)
    if changes.get("set_revision"):
        label = label.but(label=given.get("label", label.label), set_revision=max(1, changes["set_revision"]))
    if label.label != before.label:
        others = tuple(each for each in label.secondary if each != label.label)
        label = label.but(evidence=(), secondary=others, skipped=label.skipped and not label.label)
    if study:
        save_study_label(lab, label)
    else:
        save_labels(lab, [label])


class LabelSlot(NamedTuple):
    """Where a label on a run can count, and what this person has put there."""

    study: Study | None
    mine: Label | None

    @property
    def name(self) -> str:
        return self.study.name if self.study else ""


def places_for(lab: Lab, run_id: str) -> list[LabelSlot]:
    """The default is first: where this person last said something of the run, or else the newest study that drew it."""
    holding = studies_holding(lab.db, run_id)
    studies = [study for study in reversed(STUDIES.all(lab.db).values()) if study.name in holding] if holding else []
    given = labels_of(lab.db, [run_id]).get(run_id, ())
    mine = {each.study: each for each in given if same_person(each.annotator, lab.user) and not each.adjudication}
    said = {name: each.created_at for name, each in mine.items() if each.label or each.notes or each.step is not None}
    places = [*(LabelSlot(study, mine.get(study.name)) for study in studies), LabelSlot(None, mine.get(""))]
    return sorted(places, key=lambda place: said.get(place.name, ""), reverse=True)


def my_labels(lab: Lab, run_ids: Sequence[str], study: str = "", *, as_given: bool = False) -> dict[str, Label]:
    """This user's standing revision for each of the runs that has one."""
    return {
        run_id: label
        for run_id, labels in labels_of(lab.db, run_ids, as_given=as_given).items()
        for label in labels
        if same_person(label.annotator, lab.user) and label.study == study and not label.adjudication
    }


def my_marks(lab: Lab, study: Study) -> dict[str, str]:
    return marks_of(lab.db, study.name, known_as(lab.db, lab.user))


def reveal_suggestions(lab: Lab, study: Study, run_ids: Sequence[str]) -> dict[str, Suggestion]:
    """The suggestions that this user may see: a judge's where the rules abstain. They count as seen from now on."""
    if not study.show_suggestions:
        run_ids = [run_id for run_id, label in my_labels(lab, run_ids, study.name).items() if label.label]
    if not run_ids:
        return {}
    rule_suggestions(lab, list(load_runs(lab.db, run_ids)))
    shown = suggestions_under(lab, study, run_ids)
    note_hints(lab.db, lab.user, list(shown))
    return shown
