import json
import re

import pytest

from react_core.common.errors import Cancelled, LabError
from react_core.common.progress import SILENT, Watcher
from react_core.records.filters import RunFilter
from react_core.services.labels.failure_modes import scope_named
from react_core.services.labels.judges import outdated_judges, sources_for, suggestions_under
from react_core.services.labels.label_sets import add_mode, merge_modes
from react_core.services.labels.studies import create_study, study_named, study_run_ids
from react_core.services.labels.suggesting import judge_for, suggest_runs
from react_core.services.reports.report import WRITERS, build_report
from react_core.services.transfer.judge_sheets import import_judge
from react_core.store.hints import note_hints
from react_core.store.housekeeping import remove_runs
from react_core.store.labels import labels_of
from react_core.store.runs import add_run
from tests.labelled_study import give
from tests.made_runs import NOBEL, made_run, no_results
from tests.stub_server import StubServer

LOOP, ERROR = "reasoning_loop", "reasoning_error"


@pytest.fixture
def truth(lab):
    """Of 80 wrong runs, a quarter loop."""
    for number in range(80):
        fields = {"id": f"run{number}", "text": f"Question {number}?", "batch": "mine", "purpose": "batch"}
        looping = made_run(NOBEL, *[no_results("grave")] * 3, **fields)
        add_run(lab.db, made_run(NOBEL, answer="Stockholm", **fields) if number % 4 else looping)
    return {f"run{number}": ERROR if number % 4 else LOOP for number in range(80)}


@pytest.fixture
def queue(lab, truth):
    return study_run_ids(lab, create_study(lab, "Pilot", ["mine"], size=32))


@pytest.fixture
def judge():
    """It finds every loop, and calls a tenth of all runs a loop wrongly."""

    def reply(body):
        number = int(re.findall(r"Question (\d+)\?", json.dumps(body))[-1])
        return f"Label: {LOOP if number % 4 == 0 or number % 10 == 1 else ERROR}\nQuote: born in Stockholm"

    with StubServer(reply) as server:
        yield server


def label(lab, truth, run_ids, study="Pilot"):
    for run_id in run_ids:
        give(lab, "ada", run_id, truth[run_id], study)


def report(lab, **scope):
    found = json.loads(WRITERS["json"](build_report(lab, scope_named(lab, **scope))))
    return found, next((row for row in found["corrected"] if row["label"] == LOOP), None)


def test_an_outside_judge_is_scored_and_corrected_in_a_batch(lab, truth, tmp_path):
    said = {run_id: "Loop" if int(run_id[3:]) % 10 == 1 else each for run_id, each in truth.items()} | {"run2": ""}
    rows = ["Run ID;Label", *map(";".join, said.items()), "run3;lazy", "nothing;other", "run0;other"]
    (tmp_path / "judge.csv").write_text("\n".join(rows), "utf-16")
    found = import_judge(lab, tmp_path / "judge.csv", "theirs")
    assert (len(found.made), found.problems.count, labels_of(lab.db, list(truth))) == (80, 3, {})
    label(lab, truth, list(truth)[:40], "")
    figures, loop = report(lab, batches=["mine"])
    # Of the 28 runs that it calls loops, 10 of the 14 labelled ones are.
    assert (loop["share"], loop["judge"], loop["random"]) == (pytest.approx(28 / 80 * 10 / 14), 0.35, False)
    assert loop["people_interval"][0] < loop["interval"][0] < 0.25 < loop["interval"][1] < loop["people_interval"][1]
    assert "not drawn at random" in figures["notes"]["corrected"][0]
    [scored] = [row for row in figures["precision_recall"] if row["label"] == LOOP]
    assert (scored["precision"], scored["recall"]) == (10 / 14, 1)
    assert {"source": "judge:theirs", "people": ERROR, "judge": None, "count": 1} in figures["confusion"]
    with pytest.raises(LabError, match="cannot hold"):
        import_judge(lab, tmp_path / "judge.csv", "a#b")


def test_examples_are_remembered_and_kept_out_of_the_score(lab, truth, queue, judge):
    class Impatient(Watcher):
        def on_note(self, note, share=None):
            if note.startswith("Judged 40"):
                raise Cancelled

    label(lab, truth, queue)
    choices = {"study": "Pilot", "everything": True, "examples": 4}
    with pytest.raises(Cancelled):
        suggest_runs(lab, Impatient(), (), judge.spec(), **choices)
    figures, loop = report(lab, study="Pilot")
    assert "So far 40 of the 80 runs" in figures["notes"]["corrected"][0]
    assert loop["interval"][0] < 0.25 < loop["interval"][1]

    give(lab, "ada", queue[0], "other")
    assert suggest_runs(lab, SILENT, (), judge.spec(), **choices) == 40
    shown = judge_for(lab, judge.spec(), study_named(lab, "Pilot"), 4).examples
    assert {each.run.id: each.label for each in shown} == {run_id: truth[run_id] for run_id in queue[:4]}
    figures, loop = report(lab, study="Pilot")
    [agreement] = figures["suggestion_agreement"]
    assert (agreement["compared"], agreement["examples"], loop["labelled"], loop["random"]) == (28, 4, 32, True)

    add_run(lab.db, made_run(NOBEL, answer="Oslo", id="late", batch="mine", purpose="batch"))
    assert report(lab, study="Pilot")[1] == loop
    remove_runs(lab.db, RunFilter(id=[queue[1]]))
    assert report(lab, study="Pilot")[1]["population"] == 79


def test_a_judge_belongs_to_the_label_set_that_it_was_told(lab, truth, queue, judge):
    def judges(name):
        return sources_for(lab, RunFilter(study=name), study_named(lab, name))

    create_study(lab, "Other", ["mine"], size=32)
    add_mode(lab, "Other", "Gave up")
    suggest_runs(lab, SILENT, (), judge.spec(), study="Pilot")
    assert (len(first := judges("Pilot")), judges("Other")) == (1, [])
    assert suggestions_under(lab, study_named(lab, "Other"), queue) == {}
    assert suggest_runs(lab, SILENT, (), judge.spec(), study="Other") == 32
    assert judges("Pilot") == first != judges("Other")

    merge_modes(lab, "Pilot", [ERROR, LOOP])
    assert {each.label for each in suggestions_under(lab, study_named(lab, "Pilot"), queue).values()} == {ERROR}
    add_mode(lab, "Pilot", "Misread")
    assert (judges("Pilot"), outdated_judges(lab, study_named(lab, "Pilot"))) == ([], [judge.spec().name])


def test_the_rules_correct_a_mode_that_they_have_no_name_for(lab, truth, queue):
    stuck = add_mode(lab, "Pilot", "Stuck").id
    label(lab, {run_id: stuck if each == LOOP else each for run_id, each in truth.items()}, queue)
    suggest_runs(lab, SILENT, (), study="Pilot", everything=True)
    [row] = [row for row in report(lab, study="Pilot")[0]["corrected"] if row["label"] == stuck]
    assert (row["share"], row["judge"], row["source"]) == (pytest.approx(0.25), None, "rules")


def test_it_says_why_the_labels_may_be_no_random_sample(lab, truth, queue):
    suggest_runs(lab, SILENT, (), study="Pilot", everything=True)
    note_hints(lab.db, "ada", queue[:1])
    label(lab, truth, [*queue[:5], queue[8]])
    give(lab, "ada", queue[5], None, skipped=True)
    unfair, assisted, *_ = report(lab, study="Pilot")[0]["notes"]["corrected"]
    assert "1 run was skipped; 2 runs were passed over" in unfair
    assert "after seeing a suggestion, a diagnosis or others' labels: 1." in assisted
