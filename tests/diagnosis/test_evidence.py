"""People's own repairs, labels with evidence, and what becomes of a diagnosis when its run goes."""

import pytest

from react_core import forks
from react_core.common.errors import LabError
from react_core.common.progress import SILENT
from react_core.diagnosis.own import page_repair, repair_from, typed_repair
from react_core.diagnosis.procedure import plan
from react_core.diagnosis.records import DiagnosisRequest, Repair
from react_core.diagnosis.verdict import standing, verdict
from react_core.envs.registry import open_wiki
from react_core.records.filters import RunFilter
from react_core.records.labels import Label
from react_core.services.diagnosis.batch_repairs import EFFECTS, repair_batch
from react_core.services.diagnosis.diagnosing import TrialRunner
from react_core.services.diagnosis.evidence import accept, attach, standings
from react_core.services.lab import open_lab
from react_core.services.labels.failure_modes import Scope, count_labels
from react_core.services.labels.label_sets import merge_modes
from react_core.services.labels.labelling import save_labels
from react_core.services.labels.studies import create_study
from react_core.services.runs.library import delete_batch, delete_runs, rename_batch
from react_core.store.diagnoses import diagnoses_of
from react_core.store.labels import labels_of
from react_core.store.listing import count_runs
from react_core.store.runs import add_run, load_runs
from react_core.trace import Edit
from tests.diagnosis.support import MODES, acting, bad_search, diagnosed, stored
from tests.scripted import SCRIPTED, starter_run, to_the_end


@pytest.fixture
def model():
    return acting(bad_search)


@pytest.fixture
def mine(no_recordings):
    return open_lab("first")


def without_facts(model, **changes):
    run = to_the_end(starter_run(), model)
    return run.but(question=run.question.but(text="Where was that writer born?", facts=()), **changes)


def said_of(lab, run):
    return standings(lab, count_labels(lab, Scope()))[run.id].standing


def label(lab, run, name, **details):
    save_labels(lab, [Label(run_id=run.id, annotator=lab.user, label=name, **details)])


def test_accepting_stores_one_assisted_label_with_its_forks(mine, model):
    run = stored(mine, model)
    label(mine, run, "reasoning_error", note="Hasty.")
    assert said_of(mine, run) == "untested"
    diagnosis = diagnosed(mine, run, model, samples=3)
    accept(mine, diagnosis)
    accept(mine, diagnosis)
    _, accepted = labels_of(mine.db, [run.id], history=True)[run.id]
    assert (accepted.label, accepted.step, accepted.note, accepted.assisted) == ("search_error", 2, "Hasty.", True)
    evidence = list(load_runs(mine.db, accepted.evidence))
    assert (len(evidence), sum(fork.em for fork in evidence)) == (9, 3)
    assert said_of(mine, run) == "supported"
    with pytest.raises(LabError, match="not confirmed"):
        accept(mine, diagnosis, next(cell for cell in diagnosis.cells if not cell.trials))


def test_an_account_is_accepted_in_the_terms_of_the_runs_study(mine, model):
    add_run(mine.db, run := to_the_end(starter_run(), model).but(batch="one"))
    create_study(mine, "Mine", ["one"])
    merge_modes(mine, "Mine", ["hallucination", "search_error"])
    accepted = accept(mine, diagnosed(mine, run, model))
    assert (accepted.study, accepted.label, accepted.step) == ("Mine", "hallucination", 2)


def test_a_picked_page_blames_the_search_only_if_the_run_lacked_it(mine, model):
    add_run(mine.db, run := without_facts(model))
    wiki = open_wiki(run, "offline")
    assert page_repair(run, (2, 0), wiki, "the little mermaid").kind == "own"
    right = page_repair(run, (2, 0), wiki, "hans christian andersen")
    assert verdict(diagnosed(mine, run, model, samples=3, own=(right,))).label == "search_error"
    beside_the_point = diagnosed(mine, run, model, samples=3, own=(page_repair(run, (2, 0), wiki, "Colosseum"),))
    assert standing("search_error", beside_the_point, MODES) == "untested"
    with pytest.raises(LabError, match=r"no article.*Try: .*Hans Christian Andersen"):
        page_repair(run, (2, 0), wiki, "Christian Andersen writer")


@pytest.mark.parametrize(
    "wrong", [{"turn": 0}, {"turn": 3}, {"turn": 9}, {"call": 1}, {"text": " "}, {"kind": "turns"}]
)
def test_a_repair_that_does_not_fit_is_refused(model, wrong):
    run = without_facts(model)
    with pytest.raises(LabError):
        plan(run, DiagnosisRequest(model=SCRIPTED, own=(Repair(kind="own", turn=2, text="Odense").but(**wrong),)))


def test_an_edit_counts_apart_until_it_is_tested_with_controls(mine, model):
    add_run(mine.db, run := without_facts(model))
    fork = to_the_end(forks.fork(run, 2, Edit(field="observation", text="Born in Odense.")), model)
    add_run(mine.db, fork)
    with pytest.raises(LabError, match="not a finished edit"):
        attach(mine, run.id, stored(mine, model).id, "other")
    attached = attach(mine, run.id, fork.id, "other")
    assert (attached.evidence, attached.step) == ((fork.id,), 2)
    label(mine, run, "other", note="A later note.")
    assert said_of(mine, run) == "edited"
    repair = repair_from(run, fork)
    assert repair == typed_repair(run, (2, 0), "Born in Odense.")
    diagnosis = diagnosed(mine, run, model, samples=3, own=(repair,))
    with pytest.raises(LabError, match="names no label"):
        accept(mine, diagnosis)
    assert fork.id in accept(mine, diagnosis, label="other").evidence
    assert said_of(mine, run) == "supported"


def test_diagnoses_go_with_their_run_and_results_with_their_batch(lab, model):
    kept, single, batched = (without_facts(model, batch=name) for name in (None, None, "old"))
    for run in (kept, single, batched):
        add_run(lab.db, run)
        diagnosed(lab, run, model, samples=3, own=(typed_repair(run, (2, 0), "Nothing."),))
    found = repair_batch(lab, "old", DiagnosisRequest(model=SCRIPTED), runner=TrialRunner(lab, SILENT, model, 9))
    rename_batch(lab, "old", "new")
    assert EFFECTS.all(lab.db) == {"new": found}
    assert (delete_runs(lab, RunFilter(id=[single.id])), delete_batch(lab, "new")) == (1, 1)
    assert [len(diagnoses_of(lab.db, run.id)) for run in (kept, single, batched)] == [1, 0, 0]
    assert count_runs(lab.db, RunFilter(purpose=["diagnosis"])) == 9
    assert EFFECTS.all(lab.db) == {}


def test_a_smaller_budget_loses_no_fork(mine, model):
    run = stored(mine, model)
    further = diagnosed(mine, run, model, samples=3, budget=16)
    diagnosed(mine, run, model, samples=3, budget=1)
    assert diagnoses_of(mine.db, run.id)[0].cells[0] == further.cells[0]


def test_a_run_that_only_a_label_calls_wrong_does_not_stop_a_batch(mine, model):
    run = without_facts(model, batch="one")
    add_run(mine.db, run.but(question=run.question.but(gold=None)))
    label(mine, run, "search_error")
    assert (
        repair_batch(mine, "one", DiagnosisRequest(model=SCRIPTED), runner=TrialRunner(mine, SILENT, model, 9)).effects
        == ()
    )
