"""Gathers the labels that agreement rests on, and settles disputes."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import NamedTuple

from react_core.analysis.agreement import Revision, Votes, independent_votes, standing
from react_core.analysis.settling import marked_turn
from react_core.common.errors import LabError, one_line
from react_core.common.language import N_, _
from react_core.common.names import same_person
from react_core.records.labels import Label
from react_core.services.lab import Lab
from react_core.services.labels.failure_modes import Scope
from react_core.services.labels.labelling import save_labels
from react_core.store.hints import note_hints
from react_core.store.labels import labels_of, revisions_in
from react_core.store.studies import STUDIES
from react_core.store.tallies import label_histories


class RunVotes(NamedTuple):
    """One run's independent labels."""

    run_id: str
    question: str
    outcome: str
    """Before anyone labelled."""
    votes: Votes
    left_out: int
    """How many people labelled it only after a hint."""
    disputed: bool
    """People differ, or did so before a hint."""
    ruling: str | None


def _read(history: Sequence[Revision]) -> tuple[Votes, int, bool, str | None]:
    given = [each for each in standing(history) if each.label]
    views = {each.annotator: each.label for each in given if not each.adjudication}
    ruling = next((each.label for each in reversed(given) if each.adjudication), None)
    votes, left_out = independent_votes(history)
    disputed = len(set(votes.values())) > 1 or len(set(views.values())) > 1
    return votes, left_out, disputed, ruling


def _namer(lab: Lab, scope: Scope) -> Callable[[Label | Revision], str | None]:
    """Across studies, two modes that only share an id are told apart."""
    pooled = {} if scope.study else {name: study.pooled for name, study in STUDIES.all(lab.db).items()}
    return lambda each: each.label and pooled.get(each.study, {}).get(each.label, each.label)


def ballots(lab: Lab, scope: Scope) -> list[RunVotes]:
    """Oldest run first."""
    lab.require_owner(N_("compare people's labels"))
    study, named = scope.runs.study, _namer(lab, scope)

    @cache
    def read(history: str) -> tuple[Votes, int, bool, str | None] | None:
        revisions = [each._replace(label=named(each)) for each in revisions_in(history, study)]
        return _read(revisions) if any(each.label for each in revisions) else None

    histories = label_histories(lab.db, scope.runs)
    return [
        RunVotes(run_id, question, outcome, *found)
        for run_id, question, outcome, history in histories
        if (found := read(history))
    ]


def opinions(lab: Lab, scope: Scope, run_id: str) -> list[Label]:
    """The labels and rulings that stand on a run, oldest first. Seeing them is a hint."""
    lab.require_owner(N_("compare people's labels"))
    note_hints(lab.db, lab.user, [run_id])
    named = _namer(lab, scope)
    given = [each.but(label=named(each)) for each in labels_of(lab.db, [run_id]).get(run_id, [])]
    return [each for each in given if each.label and (scope.study is None or each.study == scope.study.name)]


def adjudicate(lab: Lab, scope: Scope, run_id: str, label: str, step: int | None = None, note: str = "") -> None:
    """A ruling outranks the labels that people gave, and erases none. With no turn of its own, it keeps theirs."""
    if label not in scope.modes:
        raise LabError(
            _(
                "There is no label {label!r}. Choose from: {names}.",
                label=one_line(label, 40),
                names=", ".join(scope.modes),
            )
        )
    study = scope.study.name if scope.study else ""
    step = marked_turn(opinions(lab, scope, run_id), label) if step is None else step
    ruling = Label(run_id=run_id, annotator=lab.user, label=label, step=step, note=note, study=study, adjudication=True)
    save_labels(lab, [ruling])


def withdraw_rulings(lab: Lab, scope: Scope, run_id: str) -> None:
    """Takes back this person's own."""
    given = opinions(lab, scope, run_id)
    mine = [each for each in given if each.adjudication and same_person(each.annotator, lab.user)]
    blank = (Label(run_id=run_id, annotator=lab.user, label=None, study=each.study, adjudication=True) for each in mine)
    save_labels(lab, list(blank))
