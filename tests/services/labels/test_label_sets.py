import json
import random
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest

from react_core.common.errors import LabError
from react_core.records.filters import RunFilter
from react_core.services.diagnosis.evidence import standings
from react_core.services.lab import Lab, open_lab
from react_core.services.labels import label_sets as sets
from react_core.services.labels.agreement import ballots
from react_core.services.labels.failure_modes import Scope, count_labels, scope_named
from react_core.services.labels.labelling import amend_label, my_labels
from react_core.services.labels.studies import create_study, study_named, whole_batch_study
from react_core.services.reports.report import WRITERS, build_report
from react_core.services.runs.library import delete_runs
from react_core.services.transfer.exports import run_lines
from react_core.services.transfer.label_sheets import import_labels
from react_core.store.hints import note_hints
from react_core.store.labels import labels_of
from react_core.store.listing import count_by, list_runs
from react_core.store.runs import add_run
from react_core.store.studies import members, put_study
from react_core.trace import new_id
from tests.labelled_study import add_batch, give, labelled_study
from tests.made_runs import NOBEL, made_run

LOOP, SEARCH = "reasoning_loop", "search_error"


@pytest.fixture
def lab(no_recordings):
    return open_lab("first")


@pytest.fixture
def either_lab(empty_store):
    yield (lab := open_lab("first"))
    lab.db.engine.dispose()


def pilot(lab):
    return study_named(lab, "Pilot")


def counts(lab, scope):
    found = Counter()
    for kind, count in count_labels(lab, scope).tally.items():
        found[kind.label] += count
    return dict(found)


def figures(lab):
    votes = [(each.votes, each.left_out) for each in ballots(lab, Scope(pilot(lab)))]
    return counts(lab, Scope(pilot(lab))), counts(lab, Scope()), count_by(lab.db, RunFilter(), "label"), votes


def waiting(lab):
    return set(sets.runs_to_review(lab, pilot(lab)))


def choose(lab, run_id, label):
    amend_label(lab, new_id(), run_id, "Pilot", {"label": label, "set_revision": pilot(lab).revision})


def test_every_count_follows_a_merge_and_its_undoing(either_lab):
    runs = labelled_study(lab := either_lab)
    before, given = figures(lab), labels_of(lab.db, runs, history=True)
    note_hints(lab.db, "first", runs)
    merge = sets.merge_modes(lab, "Pilot", [SEARCH, LOOP]).changes[-1]
    in_study, pooled, listed, votes = figures(lab)
    assert in_study[SEARCH] == pooled[SEARCH] == listed[SEARCH,] == 4 and LOOP not in in_study
    assert votes[:4] == [({"first": SEARCH, "second": SEARCH}, 0)] * 4
    assert len(list_runs(lab.db, RunFilter(label=[SEARCH], viewer="first"), 9)) == 4
    assert labels_of(lab.db, runs, history=True, as_given=True) == given and not waiting(lab)
    # A page sends back the label that it showed.
    amend_label(lab, new_id(), runs[0], "Pilot", {"label": SEARCH, "note": "Round and round."})
    assert not my_labels(lab, runs, "Pilot")[runs[0]].assisted
    for _ in range(2):
        assert sets.undo_merge(lab, "Pilot", merge.id).revision == 3
    assert figures(lab) == before and not waiting(lab)


def test_a_label_given_while_two_modes_were_one_is_looked_at_again(lab):
    runs = labelled_study(lab)
    merge = sets.merge_modes(lab, "Pilot", [SEARCH, LOOP], "Stuck").changes[-1]
    choose(lab, runs[0], SEARCH)
    study = sets.undo_merge(lab, "Pilot", merge.id)
    assert waiting(lab) == {runs[0]} and study.mode(SEARCH).title == "Search error"


def test_a_new_definition_and_a_split_fill_each_persons_queue(lab):
    runs = labelled_study(lab)
    assert sets.rename_mode(lab, "Pilot", LOOP, "Stuck").mode(LOOP).title == "Stuck" and not waiting(lab)
    study = sets.redefine_mode(lab, "Pilot", LOOP, "Three alike.")
    assert waiting(lab) == set(runs[:2]) and sets.waiting_reviews(lab, study) == {"Pilot": {"first": 2, "second": 1}}
    assert sets.waiting_reviews(Lab(lab.db, "second", "participant"), study) == {"Pilot": {"second": 1}}
    report = json.loads(WRITERS["json"](build_report(lab, scope_named(lab, ["mine"]))))
    assert [(row["annotator"], row["runs"]) for row in report["to_review"]] == [("first", 2), ("second", 1)]
    amend_label(lab, new_id(), runs[0], "Pilot", {"note": "A note confirms nothing."})
    amend_label(lab, new_id(), runs[0], "Pilot", {"label": LOOP, "set_revision": 2})
    choose(lab, runs[1], LOOP)
    assert waiting(lab) == {runs[0]} and my_labels(lab, runs, "Pilot")[runs[1]].set_revision == 3

    before = counts(lab, Scope(pilot(lab)))
    study = sets.split_mode(lab, "Pilot", SEARCH, [("Bad query", ""), ("No page", "")])
    assert SEARCH not in [mode.id for mode in study.modes] and study.mode("no_page").paper == SEARCH
    assert waiting(lab) == {runs[0], *runs[2:4]} and counts(lab, Scope(study)) == before
    choose(lab, runs[2], "bad_query")
    delete_runs(lab, RunFilter(id=[runs[3]]))
    assert waiting(lab) == {runs[0]} and pilot(lab).revision == 4


def test_a_retired_mode_still_counts_and_can_come_back(lab):
    labelled_study(lab)
    before, study = figures(lab), sets.retire_mode(lab, "Pilot", SEARCH)
    assert SEARCH not in [mode.id for mode in study.modes] and figures(lab) == before
    assert count_labels(lab, Scope(study)).modes[SEARCH].title == "Search error"
    assert sets.add_mode(lab, "Pilot", "search ERROR").id == SEARCH and pilot(lab).modes[-1].id == SEARCH


def test_two_studies_modes_of_one_id_are_counted_apart(lab):
    runs = [made_run(NOBEL, answer="Oslo", gold=None, text=text, batch="mine", purpose="batch") for text in "ab"]
    for run in runs:
        add_run(lab.db, run)
    for run, name, fits in zip(runs, ("Pilot", "Other"), ("wrong", "right"), strict=True):
        create_study(lab, name, ["mine"])
        give(lab, "first", run.id, sets.add_mode(lab, name, "Short", fits=fits).id, study=name)
    rows = list_runs(lab.db, RunFilter(), 9)
    shown = [(row.outcome, sets.lab_set(lab).mode(row.label).title) for row in rows]
    assert shown == [("wrong", "Short"), ("right", "Short (Other)")]
    assert counts(lab, Scope()) == {"short": 1, "short~2": 1}
    assert [each.votes["first"] for each in ballots(lab, Scope())] == ["short", "short~2"]
    assert [json.loads(line)["final_label"] for line in run_lines(lab)] == ["short", "short"]
    assert counts(lab, Scope(study_named(lab, "Other"))) == {"short": 1, None: 1}


def test_changes_made_at_once_are_all_kept_and_repeats_are_not(either_lab):
    add_batch(lab := either_lab)
    stale = create_study(lab, "Pilot", ["mine"])
    with ThreadPoolExecutor(4) as pool:
        added = list(pool.map(lambda n: sets.add_mode(lab, "Pilot", f"Mode {n // 2}").id, range(8)))
    assert sorted(added) == [f"mode_{n // 2}" for n in range(8)]
    sets.add_mode(lab, "Pilot", "Sent twice", change_id="one")
    sets.rename_mode(lab, "Pilot", "sent_twice", "Renamed")
    assert sets.add_mode(lab, "Pilot", "Sent twice", change_id="one").title == "Renamed"
    for _ in range(2):
        sets.merge_modes(lab, "Pilot", ["mode_0", "mode_1"])
    for _ in range(2):
        sets.split_mode(lab, "Pilot", "mode_2", [("Mode 2", ""), ("Part", "")])
    put_study(lab.db, stale, members(lab.db, "Pilot"), "first", replace=True)
    assert pilot(lab).revision == 1 + 4 + 2 + 2


@pytest.mark.parametrize(
    ("change", "arguments", "words"),
    [
        (sets.add_mode, [" \u200b"], "needs a name"),
        (sets.add_mode, ["x" * 61], "needs a name"),
        (sets.add_mode, ["Lucky", "Something else."], "defined otherwise"),
        (sets.rename_mode, [LOOP, "lucky"], "already"),
        (sets.redefine_mode, [LOOP, "x" * 1001], "Shorten"),
        (sets.merge_modes, [[LOOP, LOOP]], "two modes"),
        (sets.merge_modes, [[LOOP, "gone"]], "not among"),
        (sets.split_mode, [LOOP, [("A", ""), ("a", "")]], "different names"),
        (sets.split_mode, [LOOP, [("A", ""), ("Lucky", "")]], "already"),
    ],
)
def test_a_bad_change_is_refused(lab, change, arguments, words):
    add_batch(lab, 1, 0)
    study = create_study(lab, "Pilot", ["mine"])
    with pytest.raises(LabError, match=words):
        change(lab, "Pilot", *arguments)
    assert pilot(lab) == study


def test_a_whole_batch_follows_the_file_but_for_what_people_changed(lab, home):
    add_batch(lab, 1, 0)
    name = whole_batch_study(lab, "mine").name
    sets.retire_mode(lab, name, "unsure")
    sets.rename_mode(lab, name, LOOP, "Stuck")
    tables = (f'[[label]]\nid = "{each}"\ndefinition = "New."\n' for each in ("gave_up", LOOP, SEARCH))
    (home / "labels.toml").write_text("".join(tables))
    for _ in range(2):
        study = whole_batch_study(lab, "mine")
        assert [mode.id for mode in study.modes if mode.definition == "New."] == [SEARCH, "gave_up"]
        assert study.revision == 5 and "unsure" not in [mode.id for mode in study.modes]


def test_a_running_study_takes_a_new_mode_of_the_file_when_it_is_used(lab, home):
    runs = labelled_study(lab)
    (home / "labels.toml").write_text('[[label]]\nid = "gave_up"\n[[label]]\nid = "hasty"\ndefinition = "Too soon."')
    give(lab, "first", runs[0], "gave_up")
    (sheet := home / "labels.csv").write_text(f"run_id,label\n{runs[1]},hasty")
    import_labels(lab, sheet, "third")
    assert [(mode.id, mode.definition) for mode in pilot(lab).modes[-2:]] == [("gave_up", ""), ("hasty", "Too soon.")]
    assert my_labels(lab.as_user("third"), runs, "Pilot")[runs[1]].set_revision == 3


def test_evidence_follows_a_merge(lab):
    runs = labelled_study(lab)
    give(lab, "first", runs[0], LOOP, evidence=(runs[4],))
    sets.merge_modes(lab, "Pilot", [SEARCH, LOOP], "Stuck")
    for scope, label in ((Scope(pilot(lab)), SEARCH), (scope_named(lab), f"{SEARCH}~2")):
        assert standings(lab, count_labels(lab, scope))[runs[0]][:2] == (label, "edited")


def change_at_random(lab, rng):
    study = pilot(lab)
    first, second = (mode.id for mode in rng.sample(study.modes, 2))
    word, other = (f"Mode {number}" for number in rng.sample(range(9), 2))
    changes = [
        (sets.add_mode, word, rng.choice(["", other])),
        (sets.rename_mode, first, word),
        (sets.redefine_mode, first, word),
        (sets.merge_modes, [first, second]),
        (sets.merge_modes, [second, first], word),
        (sets.split_mode, first, [(word, ""), (other, "")]),
        (sets.retire_mode, first),
        *((sets.undo_merge, merge.id) for merge in study.merges[:2]),
    ]
    change, *arguments = rng.choice(changes)
    with suppress(LabError):
        change(lab, "Pilot", *arguments)


def check_whole(study):
    for field in ("id", "title"):
        assert len({getattr(mode, field) for mode in study.counted.values()}) == len(study.counted)
    keys = [mode.key for mode in study.modes if mode.key]
    assert len(set(keys)) == len(keys) and len({mode.id for mode in study.modes}) == len(study.modes)
    assert {mode.id for mode in study.modes} | set(study.merged.values()) <= study.counted.keys() and study.is_sound


@pytest.mark.parametrize("seed", range(2))
def test_undoing_every_merge_in_any_order_restores_the_counts(lab, seed):
    labelled_study(lab)
    rng, before = random.Random(seed), figures(lab)
    for _ in range(25):
        change_at_random(lab, rng)
        check_whole(study := pilot(lab))
        pooled = {study.pooled_as(label): count for label, count in counts(lab, Scope(study)).items()}
        assert pooled == counts(lab, Scope())
    for merge in rng.sample(study.merges, len(study.merges)):
        check_whole(sets.undo_merge(lab, "Pilot", merge.id))
    assert figures(lab)[::3] == before[::3]


def test_a_mode_can_have_a_chinese_name_and_a_shipped_one_is_known_by_its_translation(lab):
    labelled_study(lab)
    made = sets.add_mode(lab, "Pilot", "过早放弃（没换词）", "搜索一次就放弃。")
    assert (made.id, made.title) == ("过早放弃_没换词", "过早放弃（没换词）")
    assert sets.add_mode(lab, "Pilot", "幻觉").title == "Hallucination"
    with pytest.raises(LabError, match="already"):
        sets.rename_mode(lab, "Pilot", made.id, "幻觉")
    kept, new = sets.split_mode(lab, "Pilot", SEARCH, [("搜索错误", ""), ("条目不存在", "")]).changes[-1].after
    assert (kept.id, kept.title, new.id) == (SEARCH, "Search error", "条目不存在")
