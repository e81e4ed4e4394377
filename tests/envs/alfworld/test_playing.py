"""Our loop against the real engine."""

import json
import sys

import pytest

from react_core import forks
from react_core.analysis.rules import suggest
from react_core.analysis.signs import turn_signs
from react_core.common.errors import Outage
from react_core.common.progress import SILENT
from react_core.datasets.catalog import open_dataset
from react_core.diagnosis.verdict import verdict
from react_core.envs.alfworld.games import Game
from react_core.envs.alfworld.plugin import game_of
from react_core.envs.registry import open_environment
from react_core.envs.scene import choices_in
from react_core.envs.toolbox.own_tools import use_tools
from react_core.exporters.native import to_line, unpack
from react_core.loop import advance
from react_core.services.batches.plans import Plan, run_batch
from react_core.services.batches.presets import presets, setups_of
from react_core.services.labels.failure_modes import Scope
from react_core.services.reports.report import WRITERS, build_report
from react_core.services.runs.recordings import recording_of
from react_core.services.transfer.question_sheets import import_questions
from react_core.store.runs import add_run
from react_core.trace import Edit, Setup
from tests.diagnosis.support import diagnosed
from tests.envs.alfworld.support import EGG, PLANS, begun, game, played, turns_taken
from tests.scripted import ScriptedModel, to_the_end
from tests.stub_server import StubServer, prompt_of
from tests.support import at_once

pytestmark = pytest.mark.usefixtures("engine")


def test_our_games_open_as_shown_and_are_won_from_many_threads_at_once(engine):
    arguments, runs = list(sys.argv), [begun(game(name)) for name in PLANS]
    for run in runs:
        opening = engine.play(game_of(run.question))
        assert opening.feedback.endswith(f"\n\n{run.question.details['scene']}\n\nYour task is to: {run.question.text}")
        assert list(opening.choices) == choices_in(run)
    plans = list(PLANS.values())
    ended = at_once(lambda number: played(runs[number], plans[number]), len(runs))
    assert [(run.outcome, run.reward, len(run.steps)) for run in ended] == [("right", 1, len(plan)) for plan in plans]
    assert not any("Nothing happens." in step.observation for run in ended for step in run.steps)
    assert sys.argv == arguments


def test_the_six_reference_plans_win(lab, shared, official):
    import_questions(lab, official, "official")
    questions = {each.details["game"]: each for each in open_dataset("official").search("", 200)}
    plans = json.loads((shared / "reference" / "alfworld" / "winning_plans.json").read_text())
    runs = [played(begun(questions[name]), ["think: I know the way.", *plan]) for name, plan in plans.items()]
    assert [(run.outcome, len(run.steps)) for run in runs] == [("right", len(plan) + 1) for plan in plans.values()]
    assert len({run.question.kind for run in runs}) == 6
    assert runs[0].steps[1].observation.startswith("On the desk 2, you see")


def test_a_fork_reaches_the_same_state_as_playing_straight_through(engine):
    lines = ["think: Eggs keep cold.", *EGG[:2], "dance", *EGG[2:]]
    straight = played(begun(), lines)
    detour = played(begun(), [*lines[:5], "go to drawer 1", "open drawer 1"])
    forked = played(forks.fork(detour, 6), lines[5:])
    assert forked.outcome == "right"
    assert forked.steps == straight.steps
    engine.close()
    stored = unpack(json.loads(to_line(forks.fork(detour, 6)))).run
    assert played(stored, lines[5:]).steps == straight.steps


def test_a_live_game_is_not_replayed_and_a_dead_engine_is_started_again(engine):
    wine, plan = game_of(game("cool-wine")), PLANS["cool-wine"]
    engine.play(wine, plan[:2], plan[2])
    onward = engine.play(wine, plan[:3], plan[3])
    assert (onward.loaded, onward.replayed) == (False, 0)
    with pytest.raises(Outage, match="could not play this game"):
        engine.play(Game({"pddl_problem": "(define", "goal": "nothing"}))
    engine._worker.kill()
    engine._worker.wait()
    assert engine.play(wine, plan[:3], plan[3]) == onward.but(loaded=True, replayed=3)


def test_a_command_with_no_effect_says_why_where_the_game_shows_it():
    lines = ["open fridge 1", "go to fridge 1", "take egg 1 from fridge 1", "open fridge 1", "take egg 9 from fridge 1"]
    run = played(begun(), [*lines, "take egg 1 from fridge 1", "heat egg 1 with microwave 1"])
    assert {turn: step.tool_calls[0].note for turn, step in enumerate(run.steps, 1) if turn in turn_signs(run)} == {
        1: "It has to go to fridge 1 first.",
        3: "fridge 1 is closed.",
        5: "",
        7: "It has to go to microwave 1 first.",
    }


def test_the_recordings_are_what_the_engine_answers():
    for name in ("warm-egg", "watch-in-safe", "clean-cloth"):
        recorded = recording_of(game(name))
        run = played(begun(recorded.question), [call.reply.text for call in recorded.calls])
        assert [step.tool_calls for step in run.steps] == [step.tool_calls for step in recorded.steps]
        assert run.reward == recorded.reward


def test_edits_and_a_person_playing():
    run = played(begun(), ["think: Eggs keep cold.", *EGG[:2]])
    lied = forks.fork(run, 3, Edit(field="observation", text="The fridge 1 is empty."))
    assert played(lied, EGG[2:]).outcome == "right"
    moved = advance(forks.fork(run, 2, Edit(field="action", text="go to drawer 2")), None, open_environment(run))
    assert moved.steps[-1].observation == "You arrive at drawer 2. The drawer 2 is closed."
    assert "open drawer 2" in choices_in(moved)
    mused = advance(forks.play(moved, "Not here.", ""), None, open_environment(run))
    assert (mused.steps[-1].thought, mused.steps[-1].tool_calls) == ("Not here.", ())
    assert choices_in(mused) == choices_in(moved)


def test_a_tool_of_ones_own_leaves_the_game_as_it_is():
    def hint(thing: str) -> str:
        """Says where a thing is."""
        return f"The {thing} is cold."

    use_tools(hint)
    try:
        run = played(begun(), [EGG[0], "hint[egg]", *EGG[1:]])
    finally:
        use_tools()
    assert (run.steps[1].observation, run.outcome) == ("The egg is cold.", "right")


def test_rules_tell_bad_wording_from_an_impossible_command_and_from_a_loop():
    worded = played(begun(max_steps=8), [*EGG[:-1], *["put egg 1 in/on diningtable 1"] * 2])
    assert (worded.status, worded.outcome, worded.reward) == ("limit", "wrong", 0)
    assert worded.steps[-1].tool_calls[0].note == "This game words it: move egg 1 to diningtable 1"
    assert (suggest(worded).label, suggest(worded).step) == ("format_error", 7)
    stuck = played(begun(max_steps=4), [EGG[0], *[EGG[2]] * 3])
    assert turn_signs(stuck) == {2: ["no effect"], 3: ["repeat", "no effect"], 4: ["repeat", "no effect"]}
    assert (suggest(stuck).label, suggest(stuck).step) == ("reasoning_loop", 3)
    brooding = played(begun(max_steps=4), [EGG[0], *["think: Where is it?"] * 3])
    assert (suggest(brooding).label, suggest(brooding).step) == ("reasoning_loop", 3)


def test_a_diagnosis_finds_that_the_wording_was_the_cause(lab):
    plan = PLANS["stray-remote"]
    model = ScriptedModel(
        lambda request: [*plan[:3], *["Put the remotecontrol 1 on sofa 1."] * 9][turns_taken(request.own_text)]
    )
    run = begun(game("stray-remote"), max_steps=5)
    run = to_the_end(run, model, open_environment(run))
    add_run(lab.db, run)
    found = verdict(diagnosed(lab, run, model, samples=3, budget=500))
    assert (found.finding, found.label, found.step) == ("cause", "format_error", 4)


def test_a_batch_of_the_six_orderings_reports_the_best_and_the_average(lab):
    def answer(body):
        """It wins the put game under every ordering, and the examine game only after the third example."""
        prompt = prompt_of(body)
        if "Your task is to: put some remotecontrol" in prompt:
            return PLANS["stray-remote"][turns_taken(prompt)]
        return (
            PLANS["lit-book"][turns_taken(prompt)]
            if prompt.rfind("pen 1") > prompt.rfind("newspaper 1") > 0
            else "look"
        )

    with StubServer(answer) as server:
        arms = [arm for arm in presets()["six-orderings"].arms if arm.style == "react"]
        setups = setups_of(arms, [server.spec()], Setup(model=server.spec(), max_steps=4))
        indices = (game("stray-remote").index, game("lit-book").index)
        score = run_batch(
            lab, SILENT, Plan(name="six", dataset="alfworld", indices=indices, setups=setups, concurrency=4)
        )
    assert (score.right, score.scored) == (7, 12)
    best, average = json.loads(WRITERS["json"](build_report(lab, Scope(batches=("six",)))))["orderings"]
    assert (best["ordering"], best["all"], best["kind:examine"], best["kind:put"]) == ("order-1-3", 1, 1, 1)
    assert (average["all"], average["kind:examine"]) == pytest.approx((7 / 12, 1 / 6))
