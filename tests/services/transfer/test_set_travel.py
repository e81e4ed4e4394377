"""Label sets and their revisions, in exports and sheets."""

import json
import random

import pytest

from react_core.common.errors import LabError
from react_core.records.label_set import modes
from react_core.services.labels import label_sets as sets
from react_core.services.labels.labelling import my_labels
from react_core.services.labels.studies import create_study, studies
from react_core.services.transfer.exports import run_lines
from react_core.services.transfer.importing import import_runs
from react_core.services.transfer.label_sheets import import_labels, label_lines
from tests.cli.commands import cli
from tests.labelled_study import give, labelled_study
from tests.services.labels.test_label_sets import (
    LOOP,
    SEARCH,
    change_at_random,
    check_whole,
    choose,
    figures,
    pilot,
    waiting,
)
from tests.services.transfer.test_travel import exported, saved


def test_an_export_carries_the_revisions(laptop):
    runs = labelled_study(lab := laptop("here"))
    before = figures(lab)
    merge = sets.merge_modes(lab, "Pilot", [SEARCH, LOOP]).changes[-1]
    sets.redefine_mode(lab, "Pilot", "true_positive", "Stricter.")
    choose(lab, runs[4], "true_positive")
    assert json.loads(next(run_lines(lab)))["final_label"] == SEARCH
    file = exported(lab)
    for _ in range(2):
        import_runs(there := laptop("there"), file)
        assert (pilot(there), figures(there), waiting(there)) == (pilot(lab), figures(lab), {runs[5]})
    sets.undo_merge(there, "Pilot", merge.id)
    assert figures(there)[::3] == before[::3]


def test_two_labs_changes_to_one_study_meet(laptop):
    runs = labelled_study(here := laptop("here"))
    import_runs(there := laptop("there"), exported(here))
    for lab, person in ((here, "ada"), (there, "bo")):
        give(lab, person, runs[0], sets.add_mode(lab, "Pilot", "Gave up", f"By {person}.").id)
    sets.redefine_mode(here, "Pilot", LOOP, "Stricter.")
    sets.merge_modes(there, "Pilot", [SEARCH, "hallucination"])
    choose(there, runs[1], LOOP)
    for source, target in [(there, here), (here, there)] * 2:
        import_runs(target, exported(source))
    for lab in (here, there):
        study = pilot(lab)
        assert list(studies(lab)) == ["Pilot"] and study.revision == 5 and study.merged == {"hallucination": SEARCH}
        for person in ("ada", "bo"):
            label = my_labels(lab.as_user(person), runs, "Pilot")[runs[0]].label
            assert study.mode(label).definition == f"By {person}."
        assert waiting(lab) == set(runs[:2])


@pytest.mark.parametrize("seed", range(2))
def test_any_two_histories_join_into_a_whole_set(laptop, seed):
    runs, rng = labelled_study(here := laptop("here")), random.Random(seed)
    import_runs(there := laptop("there"), exported(here))
    for source, target in [(there, here), (here, there)] * 2:
        for lab in (here, there) * 4:
            change_at_random(lab, rng)
        give(source, "ada", runs[0], pilot(source).modes[-1].id)
        import_runs(target, file := exported(source))
        check_whole(study := pilot(target))
        assert my_labels(target.as_user("ada"), runs, "Pilot")[runs[0]].label in study.counted
        import_runs(target, file)
        assert pilot(target) == study


def test_a_damaged_history_is_refused(laptop):
    labelled_study(lab := laptop("here"))
    sets.merge_modes(lab, "Pilot", [SEARCH, LOOP])
    records = [json.loads(line) for line in run_lines(lab)]
    records[0]["records"]["studies"][0]["study"]["changes"][0]["before"] = []
    with pytest.raises(LabError, match="label set of the study 'Pilot' is wrong"):
        import_runs(laptop("there"), saved("\n".join(map(json.dumps, records))))


def sheet(*rows):
    return saved("run_id,annotator,label,study\n" + "".join(f"{','.join(row)}\n" for row in rows), "labels.csv")


@pytest.mark.parametrize("merged_when", ["exported", "imported", "both"])
def test_a_note_edited_in_a_sheet_leaves_a_merge_undoable(laptop, merged_when):
    runs = labelled_study(lab := laptop("here"))
    before = figures(lab)
    if merged_when != "imported":
        sets.merge_modes(lab, "Pilot", [SEARCH, LOOP])
    rows = [json.loads(line) for line in label_lines(lab, form="jsonl")]
    assert (LOOP in [row["label"] for row in rows]) == (merged_when == "imported")
    if merged_when == "imported":
        sets.merge_modes(lab, "Pilot", [SEARCH, LOOP])
    if merged_when == "exported":
        sets.undo_merge(lab, "Pilot", pilot(lab).merges[0].id)
    rows[0]["note"] = "Edited."
    found = import_labels(lab, saved("\n".join(map(json.dumps, rows)), "labels.jsonl"))
    assert found.outcomes == {"revised": 1, "same": 11}
    sets.undo_merge(lab, "Pilot", pilot(lab).changes[0].id)
    assert figures(lab) == before and my_labels(lab, runs, "Pilot")[runs[0]].note == "Edited."


def test_a_sheet_offers_its_unknown_labels_to_each_rows_study(laptop):
    runs = labelled_study(lab := laptop("here"))
    create_study(lab, "Other", ["mine"])
    sets.rename_mode(lab, "Other", LOOP, "Gave up")
    file = sheet(
        (runs[0], "ada", "Gave up", "Pilot"),
        (runs[1], "ada", "gave_up", "Pilot"),
        (runs[0], "ada", "Gave up", "Other"),
        (runs[2], "ada", "NA", "Pilot"),
    )
    refused = cli("import", "labels", str(file))
    assert "--add-labels" in refused.stderr and pilot(lab).revision == 1
    assert "New in the study Pilot: Gave up." in cli("import", "labels", str(file), "--add-labels").stdout
    ada = lab.as_user("ada")
    assert [(each.label, each.set_revision) for each in my_labels(ada, runs, "Pilot").values()] == [("gave_up", 2)] * 2
    assert my_labels(ada, runs, "Other")[runs[0]].label == LOOP
    assert not import_labels(lab, file, adding=True).fresh and pilot(lab).revision == 2

    import_labels(lab, sheet((runs[0], "bo", 'Said "no"', "")), study="", adding=True)
    assert modes()["said_no"].title == 'Said "no"'
