"""Labels out to a sheet, and back in from one that was edited or that comes from another computer."""

import json
from collections.abc import Container, Iterator, Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any, Literal

from react_core.analysis.settling import settle
from react_core.common.chunks import chunks
from react_core.common.errors import LabError
from react_core.common.language import N_, _
from react_core.exporters import label_rows
from react_core.files.problems import Problem
from react_core.files.sheets import read_rows
from react_core.files.text import encoding_of
from react_core.records.filters import RunRow
from react_core.records.labels import Label
from react_core.records.set_revisions import own_id
from react_core.services.lab import Lab, check_name
from react_core.services.labels.agreement import RunVotes, ballots
from react_core.services.labels.failure_modes import Scope, scope_named
from react_core.services.labels.label_sets import adopt_modes
from react_core.services.labels.studies import study_named
from react_core.services.transfer.label_file import define
from react_core.services.transfer.label_merge import Cell, LabelsFound, Merge
from react_core.store.labels import add_labels, labels_of
from react_core.store.listing import each_run

HOW_TO_ADD = N_("Labels that are new here can be added, on the Import page or by --add-labels.")


def label_lines(
    lab: Lab, batch: str | None = None, form: Literal["csv", "jsonl"] = "csv", *, study: str | None = None
) -> Iterator[str]:
    """The revisions that stand. Skips and labels taken back are among them, so that those merge too."""
    lab.require_owner(N_("export labels"))
    records = _records(lab, scope_named(lab, [] if batch is None else [batch], study))
    if form == "jsonl":
        return (json.dumps(record) + "\n" for record in records)
    return map(label_rows.csv_line, chain([label_rows.HEADINGS], (record.values() for record in records)))


def _records(lab: Lab, scope: Scope) -> Iterator[dict[str, Any]]:
    counted = {ballot.run_id: ballot for ballot in ballots(lab, scope)}
    for some in chunks(each_run(lab.db, replace(scope.runs, purpose=(), idle_recordings=True)), 500):
        labels = labels_of(lab.db, [row.id for row in some])
        for row in some:
            given = [each for each in labels.get(row.id, ()) if not scope.study or each.study == scope.study.name]
            yield from _of_run(row, given, counted.get(row.id))


def _of_run(run: RunRow, given: Sequence[Label], ballot: RunVotes | None) -> Iterator[dict[str, Any]]:
    votes, final = ballot.votes if ballot else {}, settle(given)
    # A person has one vote on a run however many studies they are in, so it stands in only one of their rows.
    views = [each for each in given if each.label and not each.adjudication]
    voting = {
        each.annotator: each for each in sorted(views, key=lambda each: each.label == own_id(votes.get(each.annotator)))
    }
    for label in given:
        yield label_rows.to_record(
            label,
            run,
            outcome_before_labels=ballot.outcome if ballot else None,
            independent_label=own_id(votes.get(label.annotator)) if voting.get(label.annotator) is label else None,
            final_label=final.label,
            final_step=final.step,
        )


def preview_labels(
    lab: Lab,
    path: Path,
    annotator: str | None = None,
    *,
    study: str | None = None,
    taking: Container[Cell] | bool = False,
    adding: bool = False,
) -> LabelsFound:
    """`annotator` and `study` are for the rows that name none. Raises LabError when no row can be used.

    `taking` names the conflicts in which the sheet's value wins; True is all of them. With `adding`, a label
    that a study lacks is a new mode of it.
    """
    lab.require_owner(N_("import labels"))
    study = study and study_named(lab, " ".join(study.split())).name
    merge = Merge(
        lab, check_name(lab.user if annotator is None else annotator, N_("An annotator")), study, taking, adding
    )
    found = merge.found
    rows, found.encoding = read_rows(path, label_rows.COLUMNS), encoding_of(path)
    for row in rows:
        if isinstance(row, Problem):
            found.problems.add(row)
            continue
        try:
            found.outcomes[merge.merge_row(row)] += 1
        except LabError as error:
            found.problems.add(Problem(row.line, str(error)))
    used = {(merge.modes.owner(each.study), name) for each in found.fresh for name in (each.label, *each.secondary)}
    for owner, modes in merge.modes.added.items():
        if wanted := [mode for mode in modes if (owner, mode.id) in used]:
            found.new_modes[owner] = wanted
    found.has_unknown_modes = merge.modes.met_unknown
    if not found.annotators:
        cause = found.problems.kept[0] if found.problems else _("Fill in its label column.")
        cause = f"{cause} {_(HOW_TO_ADD)}" if found.has_unknown_modes and not adding else cause
        raise LabError(_("No label in {file} can be used. {our_cause}", file=path.name, our_cause=cause))
    return found


def import_labels(
    lab: Lab,
    path: Path,
    annotator: str | None = None,
    *,
    study: str | None = None,
    taking: Container[Cell] | bool = False,
    adding: bool = False,
) -> LabelsFound:
    """The rows that can be used are stored together, once the whole file has been read."""
    found = preview_labels(lab, path, annotator, study=study, taking=taking, adding=adding)
    if added := found.new_modes:
        for owner, modes in added.items():
            if owner:
                adopt_modes(lab, owner, modes)
            else:
                define(modes)
        # Read again, so that the labels come under the revision that has their modes.
        found = replace(preview_labels(lab, path, annotator, study=study, taking=taking), new_modes=added)
    add_labels(lab.db, found.fresh)
    return found
