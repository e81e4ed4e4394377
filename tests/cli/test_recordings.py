"""The shipped recordings have to match the shipped prompts, questions and wiki. scripts/record.py remakes them."""

import re
import subprocess
import sys
from collections import Counter

import pytest

from react_core.analysis.signs import turn_signs
from react_core.datasets.catalog import open_dataset
from react_core.envs.registry import open_environment
from react_core.exporters.native import unpack
from react_core.loop import advance
from react_core.models.registry import choose_model
from react_core.services.lab import open_lab
from react_core.services.runs import queries
from react_core.services.runs.recordings import RECORDED_BATCH, RECORDINGS, recorded_edits, recording_id, recording_of
from react_core.services.runs.stepping import model_for, new_run
from react_core.store.runs import load_run
from react_core.trace import Setup
from tests.cli.commands import environment, records
from tests.scripted import to_the_end
from tests.support import ROOT


def shipped(file):
    return [unpack(record).run for record in records((RECORDINGS / file).read_text(encoding="utf-8"))]


@pytest.mark.parametrize("file", ["runs.jsonl", "zh/runs.jsonl"])
def test_every_recorded_run_plays_again_with_no_model(file):
    lab = open_lab()
    unedited = [run for run in shipped(file) if not run.touched]
    assert unedited
    for recorded in unedited:
        question = open_dataset(recorded.question.dataset).question(recorded.question.index)
        run = new_run(lab, question, Setup(model=choose_model("local"), style=recorded.setup.style))
        model, env = model_for(lab, run.setup.model), open_environment(run)
        while not run.done:
            run = advance(run, model, env)
        assert (run.answer, run.calls) == (recorded.answer, recorded.calls)


def test_every_starter_question_offers_both_edits():
    lab = open_lab()
    for index in range(len(open_dataset("starter"))):
        run = load_run(lab.db, recording_id(f"{RECORDED_BATCH}/starter/{index}/react"))
        titles = sorted(title for _, title, _ in recorded_edits(lab.db, run))
        assert titles == ["The search finds nothing", "The search lies"], index


def test_the_chinese_recordings_come_once_named_and_score_as_the_manual_says():
    lab = open_lab()
    assert queries.batch_names(lab) == [RECORDED_BATCH]
    runs = [queries.find_run(lab, recording_id(f"recorded-zh/starter-zh/{index}/react")) for index in range(8)]
    offered = [[title for _, title, _ in recorded_edits(lab.db, run)] for run in runs]
    assert {index: titles for index, titles in enumerate(offered) if titles} == {
        index: ["The search lies"] for index in (0, 1, 3)
    }
    right = Counter(run.setup.style for run in shipped("zh/runs.jsonl") if run.em)
    assert f"ReAct gets {right['react']} of 8 right and CoT {right['cot']}" in (ROOT / "docs/data.md").read_text(
        "utf-8"
    )


@pytest.mark.parametrize(("dataset", "page"), [("webshop", "paper"), ("alfworld", "paper"), ("toolbox", "toolbox")])
def test_each_environments_recordings_come_on_demand_and_fit_todays_prompts(dataset, page):
    lab, runs = open_lab(), shipped(f"{dataset}/runs.jsonl")
    goals = open_dataset(dataset).search("", 100)
    assert [run for run in map(recording_of, goals) if run] == runs
    assert queries.batch_names(lab) == [RECORDED_BATCH]
    for recorded in runs:
        run = new_run(lab, goals[recorded.question.index], Setup(model=choose_model("local")))
        assert (run.question, run.setup, run.prompts) == (recorded.question, recorded.setup, recorded.prompts)
        if any(call.name == "Clock" for step in recorded.steps for call in step.tool_calls):
            assert turn_signs(recorded) == {turn: ["repeat"] for turn in range(3, 11)}
        elif dataset != "alfworld":  # tests/envs/alfworld plays these, with the engine.
            assert to_the_end(run, model_for(lab, run.setup.model), open_environment(run)).steps == recorded.steps
    assert set(queries.batch_names(lab)) == {RECORDED_BATCH, f"recorded-{dataset}"}
    manual = " ".join((ROOT / f"docs/{page}.md").read_text("utf-8").split())
    assert re.search(rf"{sum(run.em for run in runs)} of [a-z ]*{len(runs)} .{{0,60}}`recorded-{dataset}`", manual)


@pytest.mark.parametrize("arguments", [[], ["starter-zh"], ["toolbox"]])
def test_remaking_asks_the_model_and_not_the_shipped_replies(arguments):
    open_lab()
    command = [sys.executable, ROOT / "scripts" / "record.py", *arguments]
    done = subprocess.run(command, env=environment(), capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (1, "")
    assert "fetch local-model" in done.stderr
