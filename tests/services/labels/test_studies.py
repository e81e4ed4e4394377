from collections import Counter
from dataclasses import replace

import pytest

from react_core.analysis.judge_scores import score_judge
from react_core.common.errors import LabError, NotAllowed
from react_core.common.progress import SILENT
from react_core.records.filters import RunFilter
from react_core.records.labels import Label
from react_core.services.labels.failure_modes import Scope
from react_core.services.labels.judge_checks import compare_with_people
from react_core.services.labels.labelling import my_labels, my_marks, reveal_suggestions, save_study_label
from react_core.services.labels.studies import batch_sizes, create_study, progress, whole_batch_study
from react_core.services.labels.suggesting import runs_left_for, suggest_runs
from react_core.store.listing import each_run
from react_core.store.runs import add_run
from react_core.store.studies import members
from tests.made_runs import DEATH, NOBEL, made_run, no_results


def add_runs(lab, batch, numbers):
    """A third are right, and the rest loop."""
    for number in numbers:
        fields = {"text": f"Question {number}?", "batch": batch, "purpose": "batch"}
        right = made_run(NOBEL, DEATH, answer="Sanremo", **fields)
        add_run(lab.db, made_run(*[no_results("grave")] * 3, **fields) if number % 3 else right)


@pytest.fixture(autouse=True)
def runs(lab):
    add_runs(lab, "first", range(12))


def ids(lab, study):
    return [run_id for run_id, _ in members(lab.db, study.name)]


def drawn(lab, study):
    rows = {row.id: row for row in each_run(lab.db, RunFilter(study=study.name))}
    return [(rows[each].question, rows[each].outcome) for each in ids(lab, study)]


def give(lab, study, run_id, label, **fields):
    save_study_label(lab, Label(run_id=run_id, annotator=lab.user, study=study.name, label=label, **fields))
    return my_labels(lab, [run_id], study.name)[run_id]


def test_a_sample_is_stratified_and_depends_on_the_seed_alone(lab):
    add_runs(lab, "backwards", reversed(range(12)))
    add_run(lab.db, made_run(NOBEL, status="running", batch="first"))
    study = create_study(lab, "Pilot", ["first"], size=5)
    assert [(each.outcome, each.population, each.sampled) for each in study.strata] == [
        ("right", 4, 4),
        ("wrong", 8, 5),
    ]
    assert Counter(outcome for _, outcome in drawn(lab, study)) == {"right": 4, "wrong": 5}
    assert drawn(lab, create_study(lab, "Again", ["backwards"], size=5)) == drawn(lab, study)
    assert drawn(lab, create_study(lab, "Other", ["first"], size=5, seed=1)) != drawn(lab, study)
    assert batch_sizes(lab) == {"backwards": 12, "first": 12}


def test_a_study_that_cannot_be_made_says_why(lab):
    create_study(lab, "Pilot", ["first"])
    for name, batches, cause in [
        ("Pilot", ["first"], "already a study"),
        (" ", ["first"], "needs a name"),
        ("New", [], "at least one batch"),
        ("New", ["absent"], "no finished"),
    ]:
        with pytest.raises(LabError, match=cause):
            create_study(lab, name, batches)
    with pytest.raises(NotAllowed):
        create_study(replace(lab, role="participant"), "Mine", ["first"])


def test_a_whole_batch_gains_new_runs_at_its_end(lab):
    study = whole_batch_study(lab, "first")
    before = ids(lab, study)
    add_runs(lab, "first", range(12, 15))
    assert whole_batch_study(lab, "first").name == study.name
    assert (ids(lab, study)[:12], len(ids(lab, study))) == (before, 15)


def test_each_annotator_has_their_own_labels_and_place(lab):
    study, other = create_study(lab, "Pilot", ["first"], size=2), lab.as_user("second")
    first, second, *_ = ids(lab, study)
    give(lab, study, first, "other")
    give(lab, study, second, None, skipped=True)
    assert my_marks(lab, study) == {first: "labelled", second: "skipped"}
    assert (my_marks(other, study), my_labels(other, [first], study.name)) == ({}, {})
    give(lab, study, first, None)
    give(other, study, first, "unsure")
    assert {name: done.labelled for name, done in progress(lab, study).items()} == {"ada": 0, "second": 1}
    outsider = next(row.id for row in each_run(lab.db, RunFilter()) if row.id not in ids(lab, study))
    with pytest.raises(LabError, match="not in the study"):
        give(lab, study, outsider, "other")


def test_a_suggestion_is_hidden_until_the_choice_and_a_change_of_mind_is_assisted(lab):
    study = create_study(lab, "Pilot", ["first"], size=2)
    run_id = next(each_run(lab.db, RunFilter(study="Pilot", outcome=["wrong"]))).id
    assert suggest_runs(lab, SILENT, (), study="Pilot") == 4
    assert runs_left_for(lab, study, "rules", everything=False) == []
    assert reveal_suggestions(lab, study, [run_id]) == {}
    assert not give(lab, study, run_id, "search_error").assisted
    assert reveal_suggestions(lab, study, [run_id])[run_id].label == "reasoning_loop"
    assert not give(lab, study, run_id, "search_error", note="Later thought").assisted
    assert give(lab, study, run_id, "reasoning_loop").assisted
    assert not give(lab.as_user("second"), study, run_id, "reasoning_loop").assisted
    agreement = score_judge(compare_with_people(lab, Scope(study), "rules").verdicts).agreed
    assert (agreement.count, agreement.of) == (1, 2)


def test_a_study_may_show_suggestions_first(lab):
    study = create_study(lab, "Pilot", ["first"], size=1, show_suggestions=True)
    assert set(reveal_suggestions(lab, study, ids(lab, study))) == set(ids(lab, study))
    assert give(lab, study, ids(lab, study)[0], "other").assisted
