import json
import re
import shlex
from dataclasses import replace

import pytest

from react_core import forks, loop
from react_core.common.errors import LabError, NotAllowed, OverBudget
from react_core.common.progress import SILENT
from react_core.datasets.catalog import open_dataset
from react_core.diagnosis.procedure import obstacle
from react_core.envs.registry import open_environment
from react_core.exporters.finetune import chat_of
from react_core.exporters.native import to_line, unpack
from react_core.models.registry import PERSON
from react_core.records.filters import RunFilter
from react_core.records.labels import Label
from react_core.services.batches.caps import Cap
from react_core.services.batches.plans import Plan, run_batch
from react_core.services.labels.labelling import save_labels
from react_core.services.runs import stepping
from react_core.services.runs.settings import environment_in, set_task_settings
from react_core.services.transfer.importing import import_runs
from react_core.store.listing import list_runs
from react_core.store.runs import load_run
from react_core.styles.requests import request_of
from react_core.trace import Edit, Setup, ToolCall
from tests.cli.commands import cli, records
from tests.envs.toolbox.support import begun, effect_of, question
from tests.scripted import SCRIPTED, ScriptedModel, to_the_end, turns
from tests.stub_server import StubServer
from tests.support import ROOT

SPELLINGS = {
    "english": ("Double it.\nAction 1: Calculator[180cm * 2]", "Done.\nAction 2: Finish[360 cm]"),
    "langchain": ("Double it.\nAction: calculator\nAction Input: 180cm * 2", "Done.\nFinal Answer: 360 cm"),
    "chinese": ("乘以二。动作：@计算器（180cm，*，2）", "好了。\n最终结果: 360 cm。"),
}
HISTORIES = {
    "english": "Thought 1: Double it.\nAction 1: Calculator[180cm * 2]\nObservation 1: 360 cm\nThought 2:",
    "langchain": "Thought: Double it.\nAction: Calculator\nAction Input: 180cm * 2\nObservation: 360 cm\nThought:",
    "chinese": "<第1轮>\n思考：乘以二。\n动作：@计算器(180cm，*，2)\n观察：360 cm\n<第2轮>\n思考：",
}


def ended(run, model):
    return to_the_end(run, model, open_environment(run))


@pytest.mark.parametrize("prompt", SPELLINGS)
@pytest.mark.parametrize("spoken", SPELLINGS)
def test_every_spelling_is_read_under_every_prompt(prompt, spoken):
    model = ScriptedModel(SPELLINGS[spoken])
    run = ended(begun(gold="360 cm", prompt=prompt), model)
    assert (run.outcome, run.steps[0].observation) == ("right", "360 cm")
    if prompt == spoken:
        assert model.requests[1].history + model.requests[1].cue == HISTORIES[prompt]


@pytest.mark.parametrize(
    ("style", "reply"), [("standard", "唐朝"), ("cot", "是李白。\n最终结果：唐朝。"), ("act", "最终结果：唐朝")]
)
def test_the_other_styles_in_chinese(style, reply):
    model = ScriptedModel([reply])
    assert ended(begun("李白生活在哪个朝代？", "唐朝", style=style), model).outcome == "right"
    assert ("思考" in model.requests[0].examples) == (style == "cot")


def test_the_shipped_answers_follow_from_the_tools():
    golds = [each.gold for each in map(open_dataset("toolbox").question, range(14)) if each.gold]

    def gap(one, other):
        numbers = (re.search(r"\d{4}", effect_of(f"Search[{title}]").observation)[0] for title in (one, other))
        return "-".join(numbers)

    sums = ["347*29", gap("Sydney Opera House", "Eiffel Tower"), "16.2m/45cm", "347*29", gap("华山", "泰山")]
    assert [effect_of(f"Calculator[{each}]").observation for each in sums] == [gold for gold in golds if gold != "唐朝"]


def test_a_run_waits_in_the_store_then_recalls_and_exports(lab):
    replies = [
        "要问。\n动作：@补充(你有多高？)",
        "写诗。\n动作：@自答(写一首诗)",
        "巨人高，\n白云低。",
        "好。\n最终结果：巨人高，\n白云低。",
    ]
    with StubServer(replies) as server:
        run = stepping.begin(lab, question("为我写一首诗。"), Setup(model=server.spec("openai")))
        stepping.run_on(lab, SILENT, run.id)
        waiting = load_run(lab.db, run.id)
        assert (waiting.status, waiting.asking, waiting.steps) == ("needs_input", "你有多高？", ())
        assert unpack(json.loads(to_line(waiting))).run == waiting
        with pytest.raises(NotAllowed):
            stepping.supply(replace(lab, user="second", role="participant"), waiting, "2m")
        stepping.supply(lab, waiting, "180cm")
        run = stepping.run_on(lab, SILENT, run.id)
        assert len(server.requests) == 4
    assert [step.tool_calls[0].mark for step in run.steps] == ["typed", "ungrounded", None]
    assert run.touched and run.answer == run.steps[1].observation == "巨人高，\n白云低。"
    asked = request_of(run, 1, run.steps[1].calls[1])
    assert (asked.question, asked.history, asked.examples) == ("写一首诗", "", "")
    assert "巨人高" in to_line(run) and unpack(json.loads(to_line(run))).run == run
    assert {"role": "user", "content": "观察：180cm"} in chat_of(run)["messages"]
    assert save_labels(lab, [Label(run_id=run.id, annotator="first", label="other", step=2, note="未经核实")]) == 1

    edited = forks.fork(run, 2, Edit(field="action", text="@计算器(180cm,*,2)"))
    step = loop.advance(edited, None, open_environment(edited)).steps[1]
    assert (step.observation, len(step.calls), step.tool_calls[0].mark) == ("360 cm", 1, None)
    assert forks.fork(run, 2, Edit(field="observation", text="别的")).steps[1].tool_calls[0].mark is None


def test_a_waiting_run_does_not_spin_or_take_an_empty_reply():
    run = loop.advance(begun(), turns("Ask[How tall?]"), env := open_environment(begun()))
    with pytest.raises(LabError, match="waits for a person"):
        loop.advance(run, None, env)
    with pytest.raises(LabError, match="empty"):
        loop.supply(run, " ")
    assert forks.fork(run, 1).asking == "How tall?"


@pytest.mark.parametrize(("prompt", "cue"), [("english", "\nResult:"), ("chinese", "\n结果：")])
def test_memory_shows_a_model_that_only_continues_text_where_to_begin_and_end(prompt, cue):
    run = forks.play(loop.start(question(), Setup(model=SCRIPTED, prompt=prompt)), "", "Memory[A poem]")
    run = loop.advance(run, ScriptedModel(["Roses.\n\nViolets."]), open_environment(run))
    run = unpack(json.loads(to_line(run))).run
    request = request_of(run, 0, run.steps[0].calls[0])
    assert (request.own_text, run.steps[0].observation) == (f"A poem{cue}", "Roses.\n\nViolets.")
    assert request.instruction.count(cue) == request.instruction.count(request.stop[0]) == 2


def test_a_person_who_plays_the_model_is_its_memory():
    run = forks.play(begun().but(setup=Setup(model=PERSON)), "", "Memory[A poem]")
    assert loop.advance(run, None, open_environment(run)).asking == "A poem"


def test_a_batch_ends_as_needing_input_and_a_resume_tries_the_service_again(lab, services):
    services.fault = "drop"
    with StubServer(["Look.\nAction 1: Weather[Lyon]", "Wet.\nAction 2: Finish[yes]"]) as server:
        plan = Plan(name="rain", typed=(question(gold="yes"),), setups=(Setup(model=server.spec("openai")),))
        score = run_batch(lab, SILENT, plan)
        assert (score.waiting, score.scored, score.paused) == (1, 0, [])
        services.fault = None
        assert run_batch(lab, SILENT, plan).right == 1
        assert len(server.requests) == 2


def test_memory_counts_against_the_cap(lab):
    with StubServer("Recall.\nAction 1: Memory[A poem]") as server:
        setups = (Setup(model=server.spec("openai")),)
        with pytest.raises(OverBudget):
            run_batch(lab, SILENT, Plan(name="capped", typed=(question(),), setups=setups, cap=Cap(calls=1)))
        assert len(server.requests) == 1


def test_only_the_owner_sets_the_location_and_the_urls(lab, services):
    assert "No location is set" in environment_in(lab, begun()).act({}, ToolCall(action="Location[]")).asking
    for values in ({"location": "Lyon"}, {"weather_url": services.url}):
        with pytest.raises(NotAllowed):
            set_task_settings(replace(lab, role="participant"), "toolbox", values)
    for values in ({"weather_url": "not an address"}, {"tools": "own.py"}):
        with pytest.raises(LabError):
            set_task_settings(lab, "toolbox", values)
    set_task_settings(lab, "toolbox", {"location": "Lyon", "weather_url": f"{services.url}/other/"})
    env = environment_in(lab, begun())
    assert env.act({}, ToolCall(action="Location[]")).observation == "Lyon"
    env.act({}, ToolCall(action="Weather[Lyon]"))
    assert services.seen[-1][0] == "/other/v1/forecast"


def test_a_diagnosis_repeats_no_clock_or_service():
    assert "clock" in obstacle(ended(begun(gold="noon"), turns("Clock[]", "Finish[dusk]")))


@pytest.mark.parametrize("spelling", HISTORIES)
def test_an_imported_log_goes_on_with_real_tools(lab, tmp_path, spelling):
    opening = "问题：两倍是多少？" if spelling == "chinese" else "Question: What is twice that?"
    (tmp_path / "log.txt").write_text(f"{opening}\n{HISTORIES[spelling]} {SPELLINGS[spelling][1]}\n", encoding="utf-8")
    import_runs(lab, tmp_path / "log.txt", name="log")
    [row] = list_runs(lab.db, RunFilter(batch=["log"]), 5)
    run = load_run(lab.db, row.id)
    assert (run.question.task, run.status, len(run.steps)) == ("toolbox", "finished", 2)
    fork = forks.fork(run, 1, Edit(field="action", text=run.steps[0].action.replace("180", "170")))
    assert loop.advance(fork, None, open_environment(fork)).steps[0].observation == "340 cm"


def test_the_manuals_own_tool(tmp_path):
    manual = (ROOT / "docs" / "toolbox.md").read_text(encoding="utf-8")
    (tmp_path / "my_tools.py").write_text(re.search(r"```python\n(.*?)```", manual, re.DOTALL)[1])
    command = shlex.split(re.search(r"^react-lab (run .*--tools.*)", manual, re.MULTILINE)[1])
    with StubServer(["Count.\nAction 1: count_letter[strawberry, r]", "So.\nAction 2: Finish[3]"]) as server:
        [run] = records(cli(*command, "--base-url", server.base_url(), "--model", "stub", "--json").stdout)
    assert (run["steps"][0]["observation"], run["em"]) == ("3", 1)
