import threading
from collections import Counter
from dataclasses import replace

import pytest

from react_core.common.errors import LabError, NotAllowed, Outage, OverBudget
from react_core.common.progress import SILENT
from react_core.models.base import Request
from react_core.records.filters import RunFilter
from react_core.services import jobs
from react_core.services.batches import batch_runner, experiments
from react_core.services.batches.caps import Cap
from react_core.services.batches.estimates import estimate
from react_core.services.batches.plans import Plan, run_batch
from react_core.services.batches.presets import presets, setups_of
from react_core.services.batches.prices import Price, dollars, price_of, set_price
from react_core.services.lab import open_lab
from react_core.services.runs import calls
from react_core.services.runs.library import rename_batch
from react_core.store.listing import count_by, list_runs
from react_core.trace import ModelSpec, Setup
from tests.cli.commands import asked, is_first_turn, two_turns
from tests.scripted import ScriptedModel
from tests.stub_server import Fault, Says, StubServer, prompt_of, rate_limit
from tests.support import wait_for


@pytest.fixture
def server():
    with StubServer(two_turns) as stub:
        yield stub


@pytest.fixture
def own_lab(no_recordings):
    return open_lab()


def plan_for(server, size=12, **choices):
    plan = Plan(name="trial", indices=tuple(range(size)), setups=(Setup(model=server.spec()),), concurrency=6)
    return plan.but(**choices)


def preset_plan(server, name, **choices):
    model = server.spec()
    return plan_for(
        server, 2, setups=setups_of(presets()[name].arms, [model], Setup(model=model, samples=3)), **choices
    )


def test_a_cap_on_calls_holds_under_concurrency_and_across_resumes(lab, server):
    for cap, sent in [(Cap(calls=7), 7), (Cap(), 7), (Cap(calls=10), 10)]:
        with pytest.raises(OverBudget, match=f"cap of {sent} calls"):
            run_batch(lab, SILENT, plan_for(server, cap=cap))
        assert len(server.requests) == sent
    assert experiments.progress_of(lab, "trial").paused == 0
    assert run_batch(lab, SILENT, plan_for(server, cap=Cap(calls=24))).scored == 12
    assert len(server.requests) == experiments.progress_of(lab, "trial").spent.calls == 24


def test_a_cap_on_cost_is_nearly_used_and_never_passed(own_lab, server):
    set_price(own_lab, "stub", Price(input=1, output=0))
    server.answer = lambda body: Says(two_turns(body), input_tokens=2000)
    for cap in (Cap(dollars=0.03), Cap(calls=1000)):
        with pytest.raises(OverBudget, match=r"cap of \$0.030"):
            run_batch(own_lab, SILENT, plan_for(server, cap=cap))
    assert 8 <= len(server.requests) <= 15
    assert experiments.progress_of(own_lab, "trial").spent.dollars == pytest.approx(0.002 * len(server.requests))


def test_a_reply_that_broke_off_counts_and_a_refused_call_does_not(own_lab, server, monkeypatch):
    monkeypatch.setattr(calls, "FIRST_WAIT", 0.001)
    server.answer = [Fault(429), Says("one two three four five six", breaks="cut"), two_turns]
    run_batch(own_lab, SILENT, plan_for(server, 1, cap=Cap(calls=3)))
    assert (len(server.requests), experiments.progress_of(own_lab, "trial").spent.calls) == (4, 3)


@pytest.mark.parametrize(
    ("choices", "cause"),
    [
        ({"cap": Cap(dollars=1)}, "price of stub is unknown"),
        ({"cap": Cap(calls=0)}, "above 0"),
        ({"cap": Cap().but(dollars=float("nan"))}, "above 0"),
        ({"repeats": 0}, "between 1 and"),
        ({"setups": (Setup(model=ModelSpec(backend="local", name="x"), style="react-tools"),)}, "no native tool"),
    ],
)
def test_a_bad_plan_stores_nothing(own_lab, server, choices, cause):
    with pytest.raises(LabError, match=cause):
        experiments.start(own_lab, plan_for(server, **choices))
    assert experiments.experiment_names(own_lab) == []


def test_repeats_get_replies_of_their_own_and_more_can_be_added(own_lab, server):
    run_batch(own_lab, SILENT, plan_for(server, 2, repeats=2))
    assert run_batch(own_lab, SILENT, plan_for(server, 2, repeats=3)).found_done == 4
    assert count_by(own_lab.db, RunFilter(), "repeat") == {(0,): 2, (1,): 2, (2,): 2}
    assert len(server.requests) == 12


@pytest.mark.parametrize("fresh", [False, True])
def test_the_hybrids_send_nothing_of_their_own(own_lab, server, fresh):
    def never_sure(body):
        acts = "Observation 1" in prompt_of(body)
        return "Hm.\nAction: Search[Oslo]" if acts else f"Hm.\nAnswer: town {next(numbers)}"

    numbers, server.answer = iter(range(1000)), never_sure
    plan = preset_plan(server, "table-1", fresh=fresh, concurrency=14)
    run_batch(own_lab, SILENT, plan)
    made = Counter()
    for row in list_runs(own_lab.db, RunFilter(), 100):
        made[row.style] += row.calls
    hybrids = made.pop("react-then-cot-sc"), made.pop("cot-sc-then-react")
    assert hybrids == (made["react"] + made["cot-sc"],) * 2 == (20, 20)
    assert len(server.requests) == made.total() == estimate(own_lab, plan).calls


@pytest.mark.parametrize("name", [name for name, each in presets().items() if each.suits("qa") and name != "table-1"])
def test_every_arm_of_a_preset_runs_and_is_told_apart(own_lab, server, name):
    server.answer = lambda body: Says(tools=[("Finish", {"answer": "Odense"})]) if "tools" in body else "Finish[Odense]"
    plan = preset_plan(server, name)
    assert run_batch(own_lab, SILENT, plan).right == len(plan.setups)
    assert list(count_by(own_lab.db, RunFilter(), "style", "variant").values()) == [2] * len(plan.setups)
    # The stub's reply holds no answer after CoT's cue for a thought, so CoT asks again.
    assert len(server.requests) == {"fewer-turns": 2, "figure-3": plan.size + 2}.get(name, plan.size)


def test_a_paused_run_is_tried_again_at_the_end(own_lab, server):
    server.answer = [rate_limit(0.001)] * (batch_runner.RETRIES + 1) + [two_turns]
    order = []
    score = run_batch(
        own_lab, SILENT, plan_for(server, 3, concurrency=1), on_run=lambda run: order.append(run.question.index)
    )
    assert (order, score.scored, score.paused) == ([1, 2, 0], 3, [])


def test_outages_in_a_row_stop_the_batch_and_a_resume_gets_past_them(own_lab, server, monkeypatch):
    monkeypatch.setattr(batch_runner, "RETRIES", 0)
    server.answer, plan = Fault(503), plan_for(server, concurrency=1)
    with pytest.raises(Outage, match="8 runs in a row"):
        run_batch(own_lab, SILENT, plan)
    assert count_by(own_lab.db, RunFilter(), "status", "outcome") == {("paused", "open"): 8}
    cursed = {asked(seen.body) for seen in server.requests}
    server.answer = lambda body: Fault(503) if asked(body) in cursed else two_turns(body)
    score = run_batch(own_lab, SILENT, plan)
    assert (score.scored, len(score.paused)) == (4, 8)
    assert not experiments.progress_of(own_lab, "trial").complete


def test_a_long_wait_stops_the_batch_at_once(own_lab, server):
    server.answer = rate_limit(3600)
    with pytest.raises(Outage, match="3,600 s"):
        run_batch(own_lab, SILENT, plan_for(server, concurrency=1))
    assert len(server.requests) == 1


def test_a_wait_that_one_thread_is_told_holds_for_the_next(monkeypatch):
    now = [0.0]
    monkeypatch.setattr(calls, "time", type("Clock", (), {"monotonic": lambda: now[-1]}))
    monkeypatch.setattr(calls, "pause", lambda seconds, _: now.append(now[-1] + seconds))
    model = calls.PacedModel(ScriptedModel([Outage("Slow down.", passing=True, retry_after=10), "Oslo"]))
    with pytest.raises(Outage):
        model.complete(Request(instruction="", question="One?"))
    model.complete(Request(instruction="", question="Another?"))
    assert 10 <= now[-1] <= 12


def test_an_experiment_is_cancelled_renamed_and_resumed_with_no_call_repeated(own_lab, server):
    release, plan = threading.Event(), plan_for(server)
    server.answer = lambda body: (is_first_turn(body) or release.wait(60)) and two_turns(body)
    assert [experiments.start(own_lab, plan) for _ in range(2)] == ["trial"] * 2
    with pytest.raises(LabError, match="already a batch"):
        experiments.start(own_lab, plan.but(repeats=2))
    wait_for(lambda: len(server.requests) == 12)
    jobs.stop(own_lab, "batch:trial")
    assert jobs.job_status(own_lab, "batch:trial", 20).state == "stopped"
    release.set()
    assert len(server.requests) == 12
    rename_batch(own_lab, "trial", "kept")
    with pytest.raises(NotAllowed):
        experiments.resume(replace(own_lab, role="guest"), "kept")
    experiments.resume(own_lab, "kept")
    jobs.job_status(own_lab, "batch:kept", 60)
    progress = experiments.progress_of(own_lab, "kept")
    assert (progress.complete, progress.done, len(server.requests)) == (True, 12, 24)


def test_the_estimate_is_near_what_the_recorded_runs_took():
    lab = open_lab()
    for style in ("standard", "cot", "act", "react"):
        only = RunFilter(batch=["recorded-3b"], dataset=["starter"], style=[style], variant=[""], touched=False)
        rows = list_runs(lab.db, only, 1000)
        setup = Setup(model=ModelSpec(backend="local", name=rows[0].model), style=style)
        found = estimate(lab, Plan(name="x", indices=tuple(row.question_index for row in rows), setups=(setup,)))
        assert found.calls == pytest.approx(sum(row.calls for row in rows), rel=0.25)
        assert found.input_tokens == pytest.approx(sum(row.input_tokens for row in rows), rel=0.3)
        assert (found.cost, found.untimed) == (0, ())


def test_an_unknown_price_is_not_zero(own_lab, server):
    assert "cost unknown" in str(estimate(own_lab, plan_for(server)))
    set_price(own_lab, "stub", Price(input=2, output=10))
    found = estimate(own_lab, plan_for(server))
    assert found.cost == pytest.approx((2 * found.input_tokens + 10 * found.output_tokens) / 1e6, rel=1e-3)
    assert price_of(own_lab, "claude-haiku-4-5-20251001").cost(2e6, 1e6, 1e6) == pytest.approx(6.1)
    assert [dollars(each) for each in (0, 0.00123, 1234.5)] == ["$0.00", "$0.0012", "$1,234.50"]
