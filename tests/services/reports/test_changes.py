"""Two set-ups' failure modes are kept apart, and compared."""

import json

import pytest

from react_core.services.labels.failure_modes import Scope, Selection, count_labels, runs_behind, scope_named
from react_core.services.labels.label_sets import add_mode, merge_modes
from react_core.services.labels.mode_changes import changes_between, labelled_sides, scopes_for
from react_core.services.labels.studies import create_study, study_run_ids
from react_core.services.reports.report import WRITERS, build_report
from tests.labelled_study import before_and_after, give


def report(lab, scope):
    return json.loads(WRITERS["json"](build_report(lab, scope)))


def searches(rows, *fields):
    return [tuple(row[field] for field in fields) for row in rows if row["label"] == "search_error"]


def test_two_batches_are_told_apart_and_compared_as_their_scores_are(lab):
    wrong = before_and_after(lab)
    for run_id in wrong["before"] + wrong["after"]:
        give(lab, "first", run_id, "search_error", study="")
    found = report(lab, scope_named(lab, ["before", "after"]))
    for table in ("labels", "beside_paper", "turns"):
        assert [row for row in searches(found[table], "count") if row != (0,)] == [(3,), (14,)], table
    assert searches(found["labels"], "batch", "style") == [("after", "react"), ("before", "react")]
    (change,), (score,) = found["label_changes"], found["paired"]
    assert (change["first"], change["difference"], change["estimated"]) == (score["first"], pytest.approx(-0.55), False)
    assert (change["p"], change["interval"]) == (score["p"], [-end for end in reversed(score["interval"])])

    pooled = report(lab, Scope(split_by="style"))
    assert searches(pooled["labels"], "count") == [(17,)]
    assert "These pool several set-ups: ReAct (2)." in pooled["notes"]["labels"]
    counted = count_labels(lab, Scope())
    assert list(runs_behind(lab, counted, Selection("batch", "after", ("search_error",)))) == wrong["after"]


def test_wrong_runs_with_no_label_are_not_zero(lab):
    wrong = before_and_after(lab)
    for run_id, label in zip(wrong["before"], ["search_error", "hallucination"], strict=False):
        give(lab, "first", run_id, label, study="")
    assert report(lab, Scope())["label_changes"] == []
    give(lab, "first", wrong["after"][0], "search_error", study="")
    found = report(lab, Scope())
    assert searches(found["label_changes"], "first_share", "second_share") == [pytest.approx((0.15, 0.35))]
    assert any("no random sample" in note for note in found["notes"]["label_changes"])


def test_a_study_of_two_batches_weighs_its_own_modes_by_each_ones_size(lab):
    wrong = before_and_after(lab)
    study = create_study(lab, "Pilot", ["before", "after"], size=12)
    own = add_mode(lab, "Pilot", "Gave up")
    for run_id in study_run_ids(lab, study):
        if run_id in wrong["before"] + wrong["after"]:
            give(lab, "first", run_id, "search_error" if run_id in wrong["before"] else own.id)
    merge_modes(lab, "Pilot", [own.id, "search_error"])
    found = report(lab, scope := scope_named(lab, study="Pilot"))
    assert [(row["label"], row["difference"]) for row in found["label_changes"]] == [(own.id, pytest.approx(-0.55))]
    assert not any("no random sample" in note for note in found["notes"]["label_changes"])
    assert {(row["batch"], row["population"]) for row in found["estimates"]} == {("before", 20), ("after", 20)}

    sides = labelled_sides(lab, scope)
    assert list(scopes_for(lab, sides)) == ["study:Pilot", "all"]
    (changes,) = changes_between(lab, count_labels(lab, scope), sides)
    cured = [pair for band, pairs in changes.bands.items() if band.second.outcome == "right" for pair in pairs]
    assert len(cured) == 17
    assert len({first for first, _ in cured} & {*wrong["before"]}) == 11
