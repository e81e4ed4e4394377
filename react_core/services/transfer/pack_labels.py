"""The labels that come with a pack, in AgentRx's form: each run's faults, and which of them is the root cause."""

import json
from typing import Any

from react_core.common.language import N_
from react_core.common.paths import DATA
from react_core.files.packs import Pack, PackLabels, pack_file
from react_core.records.filters import RunFilter
from react_core.records.label_set import read_modes
from react_core.records.labels import Label
from react_core.services.lab import Lab
from react_core.services.labels.studies import pack_study
from react_core.store.labels import add_labels
from react_core.store.listing import each_run
from react_core.store.runs import load_runs
from react_core.store.studies import study_called
from react_core.trace import Run, stable_id


def _turns(run: Run) -> list[int]:
    """The turn of each message of the log. The system prompt, the question and each result are messages too."""
    return [0, 0, *(turn for turn, step in enumerate(run.steps, 1) for _ in range(1 + len(step.tool_calls)))]


# not translated
def _label(run: Run, marked: dict[str, Any], labels: PackLabels, ids: dict[str, str]) -> Label:
    """The root cause is the label, and the other faults are secondary. The note has the authors' reasons."""
    turns, faults, cause = _turns(run), marked["failures"], marked["root_cause"]
    root = next(each for each in faults if each["failure_id"] == cause["failure_id"])
    label = ids[root["failure_category"]]
    reasons = [
        f"Turn {turns[each['step_number'] - 1]} (their step {each['step_number']}), {each['failure_category']}: "
        f"{each['step_reason']} {each['category_reason']}"
        for each in faults
    ]
    return Label(
        id=stable_id(labels.annotator, run.id),
        run_id=run.id,
        annotator=labels.annotator,
        study=labels.study,
        label=label,
        step=turns[root["step_number"] - 1],
        secondary=tuple(sorted({ids[each["failure_category"]] for each in faults} - {label})),
        note="\n".join([*reasons, f"Root cause: {cause['reason_for_root_cause']}"]),
    )


def add_pack_labels(lab: Lab, pack: Pack, labels: PackLabels, batch: str) -> tuple[int, int]:
    """Returns how many labels the pack has, and how many of them were new."""
    lab.require_owner(N_("add a pack's labels"))
    label_set = read_modes(DATA / "pack_labels" / f"{pack.name}.toml")
    if renamed := study_called(lab.db, labels.study):
        labels = labels.but(study=renamed.name)
    pack_study(lab, labels.study, batch, label_set)
    listed = json.loads(pack_file(pack.name, labels.file).read_bytes())
    marked = {str(each["trajectory_id"]): each for each in listed}
    runs = load_runs(lab.db, [row.id for row in each_run(lab.db, RunFilter(batch=[batch], touched=False))])
    ids = {mode.title: mode.id for mode in label_set}
    ours = (run for run in runs if run.source_id in marked and run.question.dataset == pack.dataset)
    made = [_label(run, marked[run.source_id], labels, ids) for run in ours]
    return len(made), add_labels(lab.db, made)
