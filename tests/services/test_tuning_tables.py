import pytest

from react_core.analysis.intervals import wilson
from react_core.records.filters import RunFilter
from react_core.services.reports.results import gather
from react_core.services.reports.tuning_tables import tuned_pairs, tuning_cost_table, tuning_table
from react_core.store.runs import add_run
from react_core.trace import ModelCall, ModelSpec, Reply, Setup, Tuning
from tests.labelled_study import give
from tests.made_runs import made_run, rejected

BASE = ModelSpec(backend="local", name="small")


def tuned(training="a" * 16, folder="/models/tuned"):
    return ModelSpec(backend="local", name=folder, tuning=Tuning(id=training, base="small", style="react", prompts=()))


def store(lab, model, outcomes, batch="mine", tokens=100, **choices):
    """A letter a question: right, wrong, broken and wrong, right but trained on, or not run."""
    reply = Reply(text="", input_tokens=tokens - 10, output_tokens=10, seconds=tokens / 100)
    call = ModelCall(model=model, cue="", stop=(), max_tokens=9, temperature=0, sample="0", reply=reply)
    for number, letter in enumerate(outcomes):
        turns, answer = [rejected("Google[x]")] * (letter == "b"), "Sanremo" if letter in "rt" else "Rome"
        run = made_run(*turns, answer=answer, text=f"Question {number}?", batch=batch, trained_on=letter == "t")
        run = run.but(setup=Setup(model=model, **choices), steps=(*run.steps[:-1], run.steps[-1].but(calls=(call,))))
        if letter != "-":
            add_run(lab.db, run)
        if letter == "t":
            give(lab, "first", run.id, "true_positive", study="")


def pairs_in(lab, batch="mine"):
    return tuned_pairs(lab, gather(lab, RunFilter(batch=[batch])))


def test_a_tuned_model_meets_its_own_base_on_the_questions_that_both_were_scored_on(lab):
    store(lab, tuned(), "rrrrrrrwwwtr-", tokens=50)
    store(lab, BASE.but(name="large"), "r" * 13)
    store(lab, BASE, "r" * 13, max_steps=2)
    store(lab, BASE, "r" * 13, wiki="live")
    assert pairs_in(lab) == []
    store(lab, BASE, "w" * 13, batch="earlier")
    store(lab, BASE, "r", batch="a trial")
    assert "earlier" in tuning_table(pairs_in(lab)).notes[-1]
    store(lab, BASE, "w" * 13, prompt="one-example")
    assert pairs_in(lab)[0].head["name"] == "ReAct · against the prompt one-example"
    store(lab, BASE, "rwwwwbbrwww-r")
    pairs = pairs_in(lab)
    [row] = tuning_table(pairs).records
    assert [row[key] for key in ("questions", "prompted", "tuned", "gained", "lost")] == [10, 0.2, 0.7, 6, 1]
    assert row["tuned_interval"] == wilson(7, 10)
    assert row["p"] == pytest.approx(2 * (1 + 7) / 2**7)
    costs = [(row["method"], row["broken"], row["tokens"], row["seconds"]) for row in tuning_cost_table(pairs).records]
    assert costs == [("prompted", 0.2, 100, 1), ("tuned", 0, 50, 0.5)]


def test_two_trainings_in_folders_of_one_name_stay_apart(lab):
    store(lab, BASE, "ww")
    store(lab, tuned(), "rw")
    store(lab, tuned("b" * 16, "/elsewhere/tuned"), "rr")
    rows = tuning_table(pairs_in(lab)).records
    assert [(row["name"][-8:], row["tuned"], row["p_holm"]) for row in rows] == [("a" * 8, 0.5, 1), ("b" * 8, 1, 1)]
