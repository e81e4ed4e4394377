"""Scripted models whose cause of failure is known, against the real starter wiki."""

import re
from itertools import product
from math import prod

import pytest

from react_core import forks
from react_core.analysis import rules
from react_core.common.errors import LabError, Outage
from react_core.common.language import CHINESE, reworded, speaking
from react_core.common.progress import SILENT
from react_core.diagnosis.procedure import plan
from react_core.diagnosis.records import Cell, Diagnosis, DiagnosisRequest, Repair, Trial
from react_core.diagnosis.testing import confirmed
from react_core.diagnosis.tolerant import read_tolerantly
from react_core.diagnosis.verdict import standing, verdict
from react_core.records.filters import RunFilter
from react_core.services.diagnosis.batch_repairs import repair_batch
from react_core.services.diagnosis.diagnosing import TrialRunner
from react_core.services.diagnosis.evidence import accept
from react_core.services.lab import open_lab
from react_core.services.runs.recordings import RECORDINGS
from react_core.store.listing import count_runs
from react_core.store.runs import add_run, load_run
from react_core.trace import Edit, Step
from tests.diagnosis.support import FIRST, MODES, RIGHT, acting, bad_search, diagnosed, sound, stored
from tests.scripted import SCRIPTED, ScriptedModel, starter_run, to_the_end


@pytest.fixture
def lab(no_recordings):
    return open_lab("first")


def looping(history, turn):
    return sound(history, turn) if "repeats an earlier step" in history else FIRST


def forgetful(history, turn):
    return sound(history, turn) if turn < 3 or "Remember" in history else "Finish[Ribe]"


def misspelling(history, turn):
    return sound(history, turn) if turn == 1 else sound(history, turn).replace("Search", "Serch").replace("sh[", "ssh[")


@pytest.mark.parametrize(
    ("policy", "label", "step"),
    [
        (bad_search, "search_error", 2),
        (looping, "reasoning_loop", 2),
        (forgetful, "reasoning_error", 3),
        (misspelling, "format_error", 2),
    ],
)
def test_a_known_cause_is_found_at_its_turn(lab, policy, label, step):
    model = acting(policy)
    diagnosis = diagnosed(lab, stored(lab, model), model, samples=3, budget=500)
    found = verdict(diagnosis)
    assert (found.finding, found.label, found.step, len(found.causes)) == ("cause", label, step, 1)
    assert standing(label, diagnosis, MODES) == "supported"
    assert standing("hallucination", diagnosis, MODES) == "untested"


def test_a_clear_cause_costs_three_forks_an_arm_and_flags_the_answer(lab):
    model = acting(bad_search)
    run = stored(lab, model)
    made = len(model.requests)
    diagnosis = diagnosed(lab, run, model)
    found = verdict(diagnosis)
    assert (found.account, found.forks) == ("The search at turn 2 missed what the answer needs.", "confirmed")
    assert found.sentence == (
        "With the right page at turn 2, 3 of 3 runs succeeded; without it, 0 of 3; "
        "with an irrelevant paragraph, 0 of 3."
    )
    assert diagnosis.calls == 9
    assert "contains the gold answer" in found.cautions[0]
    requests = model.requests[made:]
    assert {request.temperature for request in requests} == {0.7}
    assert len({request.key(SCRIPTED) for request in requests}) == len(requests) == diagnosis.calls
    assert count_runs(lab.db, RunFilter(root_id=[run.id])) == 1
    assert load_run(lab.db, run.id) == run


def test_a_closed_book_run_is_given_the_facts(lab):
    model = ScriptedModel(lambda request: f" Hm.\nAnswer: {'Odense' if 'Odense' in request.question else 'Ribe'}")
    found = verdict(diagnosed(lab, stored(lab, model, "cot"), model))
    assert (found.label, found.step) == ("hallucination", 1)


def test_the_turn_limit_has_a_control_that_counts_once(lab):
    model = acting(sound)
    found = verdict(diagnosed(lab, stored(lab, model, max_steps=2), model))
    assert found.sentence == "With 5 more turns, 3 of 3 runs succeeded; without it, the one possible run failed."


def test_a_rescue_that_needs_no_model_counts_once(lab):
    model = acting(lambda history, turn: "Finnish[Odense]")
    (cause,) = verdict(diagnosed(lab, stored(lab, model, max_steps=2), model)).causes
    assert (cause.arm("repair").k, cause.arm("repair").n, cause.arm("control").n) == (1, 1, 3)


def test_an_account_comes_before_any_fork_and_is_kept_when_nothing_helps(lab):
    run = stored(lab, acting(bad_search))
    first = verdict(plan(run, DiagnosisRequest(model=SCRIPTED)))
    assert (first.finding, first.forks, first.label, first.step) == ("untested", "open", "search_error", 2)
    diagnosis = diagnosed(lab, run, acting(lambda history, turn: "Finish[Ribe]"))
    found = verdict(diagnosis)
    assert (found.finding, found.forks, found.account) == ("unexplained", "contradicted", first.account)
    assert standing("search_error", diagnosis, MODES) == "contradicted"
    assert {(cell.arm("repair").n, cell.arm("control").n) for cell in diagnosis.cells} == {(3, 0)}
    assert "Nudge out of the repeat: no action was repeated." in diagnosis.not_tried
    with pytest.raises(LabError, match="contradicted"):
        accept(lab, diagnosis)


def test_a_repair_that_fails_once_is_confirmed_by_more_samples(lab):
    misses = iter([True])

    def mostly(history, turn):
        return "Finish[Ribe]" if "Odense" in history and next(misses, False) else bad_search(history, turn)

    (cause,) = verdict(diagnosed(lab, stored(lab, acting(bad_search)), acting(mostly), samples=3)).causes
    assert (cause.repair.kind, cause.arm("repair").n - cause.arm("repair").k) == ("page", 1)


def believing(history, turn):
    town = re.findall(r"born in (\w+)", history)
    return f"Finish[{town[-1]}]" if town else RIGHT if "withheld" in history else sound(history, turn)


@pytest.mark.parametrize(("facts", "kind"), [(True, "correct"), (False, "withhold")])
def test_a_false_observation_is_found_where_the_rules_see_nothing(lab, facts, kind):
    model = acting(believing)
    true = to_the_end(starter_run(), model)
    if not facts:
        true = true.but(question=true.question.but(text="Where was that writer born?", facts=()))
    lie = Edit(field="observation", text=true.steps[1].observation.replace("Odense", "Ribe"))
    run = to_the_end(forks.fork(true, 2, lie), model)
    add_run(lab.db, run := run.but(steps=tuple(step.but(changes=()) for step in run.steps), branch=None))
    found = verdict(diagnosed(lab, run, model))
    assert (rules.suggest(run).label, found.forks, found.cell.repair.kind, found.step) == (None, "confirmed", kind, 2)


def obedient(request):
    """It acts on a thought that it is given, and is sound otherwise."""
    turn = request.history.count("\nAction ") + 1
    astray = "Grimm" in request.own_text
    action = ("Search[Grimm]" if turn == 2 else "Finish[Hanau]") if astray else sound(request.history, turn)
    return f" {action}" if request.own_text.rstrip().endswith(f"Action {turn}:") else f" Next.\nAction {turn}: {action}"


def test_a_wrong_thought_outranks_the_failed_search_that_it_led_to(lab):
    model = ScriptedModel(obedient)
    begun = forks.fork(to_the_end(starter_run(), model), 2).but(pending=Step(thought="It is by Grimm."), branch=None)
    add_run(lab.db, run := to_the_end(begun, model))
    found = verdict(diagnosed(lab, run, model))
    assert rules.suggest(run).label == "search_error"
    assert (found.account, found.forks) == ("The thought at turn 2 was wrong.", "confirmed")
    assert found.sentence == "With thought 2 taken again, 3 of 3 runs succeeded; with it kept, 0 of 3."


def test_a_slip_that_does_not_recur_blames_nothing(lab):
    run = stored(lab, acting(lambda history, turn: sound(history, turn).replace("Odense", "Ribe")))
    diagnosis = diagnosed(lab, run, ScriptedModel(obedient))
    found = verdict(diagnosis)
    assert (found.finding, found.label, diagnosis.calls) == ("luck", None, 6)
    assert found.cautions == ("The forks contradicted the first account: “The thought at turn 3 was wrong.”",)


def test_a_late_repair_has_turns_to_finish_and_a_stuck_control_is_stopped(lab):
    model = acting(looping)
    (cause,) = verdict(diagnosed(lab, stored(lab, model, max_steps=3), model)).causes
    assert [len(load_run(lab.db, cause.arm(name).trials[0].run_id).steps) for name in ("repair", "control")] == [4, 5]


def chance_of_confirming(cell, rate, most):
    """Exactly, over every order of outcomes, with a look after each pair of forks."""
    if confirmed(cell) or cell.arm("repair").n == most:
        return float(confirmed(cell))
    total = 0.0
    for pair in product((True, False), repeat=2):
        drawn = zip(("repair", "control"), pair, strict=True)
        arms = {name: cell.arm(name).plus([Trial(run_id="", right=right, calls=1)]) for name, right in drawn}
        chance = prod(rate if right else 1 - rate for right in pair)
        total += chance * chance_of_confirming(cell.but(arms=arms), rate, most)
    return total


@pytest.mark.parametrize("rate", [0.3, 0.5])
def test_looking_after_every_pair_confirms_a_useless_repair_less_than_once_in_twenty(rate):
    cells = plan(to_the_end(starter_run(), acting(bad_search)), DiagnosisRequest(model=SCRIPTED)).cells
    assert len(cells) > 3 and sum(cell.weight for cell in cells) == pytest.approx(1)
    assert 0 < chance_of_confirming(Cell(repair=Repair(kind="nudge", turn=1)), rate, 5) < 0.05


def test_the_first_releases_diagnoses_keep_their_results():
    lines = (RECORDINGS / "smollm2" / "diagnoses.jsonl").read_bytes().splitlines()
    read = [Diagnosis.model_validate_json(line) for line in lines]
    assert [verdict(each).finding for each in read] == ["cause", "depends", "unexplained"]
    assert [len(each.cells[0].trials) for each in read] == [25, 20, 6]
    assert [Diagnosis.model_validate_json(each.model_dump_json()) for each in read] == read


def test_another_model_is_named_and_its_control_shows(lab):
    other = acting(sound)
    other.spec = SCRIPTED.but(name="other")
    found = verdict(diagnosed(lab, stored(lab, acting(bad_search)), other))
    assert found.account == "No lasting fault shows. The change of model explains it."
    assert found.cautions[-1] == "The forks were continued by other, not by scripted, which made the run."


def test_a_near_miss_costs_nothing(lab):
    run = stored(lab, acting(lambda history, turn: "Finish[Odense, Denmark]"))
    assert verdict(diagnosed(lab, run, ScriptedModel([]))).label == "label_ambiguity"


@pytest.mark.parametrize(("knows", "finding"), [(False, "depends"), (True, "independent")])
def test_the_reverse_test_on_a_right_run(lab, knows, finding):
    misled = RIGHT if knows else "Finish[Quillmoor]"
    model = acting(lambda history, turn: misled if "Quillmoor" in history else sound(history, turn))
    assert verdict(diagnosed(lab, stored(lab, model), model)).finding == finding


def test_it_keeps_to_the_budget_and_resumes_after_an_outage(lab):
    model = acting(bad_search)
    run = stored(lab, model)
    model.requests.clear()
    short = diagnosed(lab, run, model, budget=7)
    assert (short.state, len(model.requests), verdict(short).forks) == ("out_of_budget", 7, "open")
    with pytest.raises(Outage):
        diagnosed(lab, run, ScriptedModel(lambda request: Outage("down")))
    whole = diagnosed(lab, run, model)
    assert (verdict(whole).label, len(model.requests)) == ("search_error", whole.calls)


def test_an_unscored_run_is_refused(lab):
    run = starter_run()
    run = to_the_end(run.but(question=run.question.but(gold=None)), acting(sound))
    add_run(lab.db, run)
    with pytest.raises(LabError, match="no gold answer"):
        diagnosed(lab, run, acting(sound))


@pytest.mark.parametrize(
    ("text", "action"),
    [
        ("Serch[Oslo]", "Search[Oslo]"),
        ("Lookup[born] on a different website", "Lookup[born]"),
        ("Search[Oslo", "Search[Oslo]"),
        ("search for Oslo.", "Search[Oslo]"),
        ("look up: born", "Lookup[born]"),
        ("So the answer is St Ives.", "Finish[St Ives]"),
        ("Login", None),
        ("Calculate[1+1]", None),
    ],
)
def test_tolerant_reading(text, action):
    assert read_tolerantly(text, ("Search", "Lookup")) == action


def test_a_batch_gets_its_score_under_each_repair(lab):
    model = acting(bad_search)
    for number, policy in enumerate([sound, sound, sound, bad_search]):
        run = to_the_end(starter_run(), acting(policy))
        add_run(lab.db, run.but(batch="four", question=run.question.but(text=f"{run.question.text} {number}")))
    found = repair_batch(
        lab, "four", DiagnosisRequest(model=SCRIPTED, samples=3), runner=TrialRunner(lab, SILENT, model, 200)
    )
    page, remind = found.effects
    assert (found.failed, found.examined, page.holding_answer) == (1, 1, 1)
    assert (page.before.value, page.repaired.value, page.control.value, remind.repaired.value) == (0.75, 1, 0.75, 0.75)
    assert page.gain.interval == (0, 0.75)


def test_a_plan_is_the_same_in_chinese_and_its_stored_words_are_read_in_chinese(lab):
    run, request = stored(lab, acting(looping)), DiagnosisRequest(model=SCRIPTED)
    planned = plan(run, request)
    with speaking(CHINESE):
        assert plan(run, request).but(updated_at=planned.updated_at) == planned
        reasons = [part for each in planned.not_tried for part in each.split(": ", 1)]
        said = [reworded(each) for each in (*reasons, *(cell.sign for cell in planned.cells))]
        said += [planned.suggested.shown_evidence, verdict(planned).account, verdict(planned).sentence]
    assert reasons
    assert not re.findall("[a-z]{2,}", re.sub("“.*”", "", "\n".join(said)))
