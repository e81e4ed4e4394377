"""The catalogues are whole, and what one person's action stores is read by each in their own language."""

import json

import pytest

from pages.components.chart.text import lines_of, width_of
from pages.components.trace.view import run_view
from react_core.common.catalogues import catalogue_of
from react_core.common.language import CHINESE, ENGLISH, _, english, language_for, ngettext, reworded, speaking
from react_core.records.label_set import shipped_modes
from react_core.services import jobs
from react_core.services.changes import current_states
from react_core.services.lab import open_lab
from react_core.trace import Run
from scripts.messages.areas import AREAS
from scripts.messages.catalogues import agreed, problems, unwrapped
from scripts.messages.reading import Message, read_text
from tests.scripted import ScriptedModel, starter_run, to_the_end

WRAPPED_AREAS = ["base", "classroom", "labelling", "running", "transfer"]
IMPORT = "from react_core.common.language import _, ngettext\n"


def test_every_message_is_translated():
    known = agreed()
    found = [each for area in AREAS for each in problems(area, known)]
    assert not found, "\n".join(["Run: python -m scripts.messages update", *found])


def test_no_prose_is_left_unwrapped():
    assert [each for area in WRAPPED_AREAS for each in unwrapped(area)] == []


@pytest.mark.parametrize(
    ("path", "source"),
    [
        ("a.py", 'def f(x): return _(f"Hello {x}")'),
        ("a.py", 'def f(x): return _("Hello {name}", who=x)'),
        ("a.py", 'def f(x): return _("Hello {name}")'),
        ("a.py", 'TITLE = _("Hello")'),
        ("a.py", 'def f(x=_("Hello")): pass'),
        ("a.py", '@cache\ndef f(): return _("Hello")'),
        ("a.py", "def f(x): return [1 for _ in x]"),
        ("a.js", "_(`Hello ${x}`)"),
        ("a.js", '_("Hello " + x)'),
    ],
)
def test_misuse_is_found(path, source):
    assert len(read_text(path, IMPORT * path.endswith(".py") + source).faults) == 1


def test_scripts_are_read_through_templates_and_patterns():
    found = read_text("a.js", 'x = /["`]/; // it\'s\nel("p.a b", `${`${ngettext("{n} run", "{n} runs", n)}`} so far`)')
    assert (found.messages, found.prose) == ([Message("{n} run", "{n} runs")], [(2, "{} so far")])


def test_values_are_never_templates_and_english_is_the_default():
    assert _("Save as {format}", format="{0} %s") == "Save as {0} %s"
    assert [ngettext("{n:,} run", "{n:,} runs", n) for n in (1, 1200)] == ["1 run", "1,200 runs"]
    with speaking(language_for(None, "zh-CN,en;q=0.5")):
        assert _("Save as {format}", format="{Cancel}") == "保存为 {Cancel}"
        assert english("Save as {format}", format="SVG") == "Save as SVG"
    assert language_for("en", "zh-CN") == language_for("fr") == language_for() == ENGLISH
    for_browser = catalogue_of(CHINESE).for_browser
    assert "Turn at fault" in for_browser and "There is no such module." not in for_browser


@pytest.mark.parametrize(
    ("stored", "shown"),
    [
        ("Waiting 3 s. Only the host can follow that job.", "等待 3 秒。只有主持人可以跟踪该任务。"),
        (
            "The model refused (category: Cancel). Odd. The model refused.",
            "模型拒绝回答（类别：Cancel）。Odd. 模型拒绝回答。",
        ),
        (
            "The temperature 0.7 could not be sent, so the model used its own.",
            "无法发送温度 0.7，模型使用了自己的默认值。",
        ),
        ("Waiting for s. Nobody {knows}.", "Waiting for s. Nobody {knows}."),
    ],
)
def test_stored_english_is_recognised(stored, shown):
    assert reworded(stored) == stored
    with speaking(CHINESE):
        assert reworded(stored) == shown


def test_a_run_stores_a_kind_and_an_older_one_keeps_its_sentence():
    with speaking(CHINESE):
        run = to_the_end(
            starter_run("react-then-cot-sc", max_steps=1, samples=1),
            ScriptedModel([" a\nAction 1: Search[Odense]", " So.\nAnswer: Odense"]),
        )
    line = json.loads(run.model_dump_json())
    assert line["details"]["handover"] == {"kind": "out_of_turns", "values": {"turns": 1}}
    sentence = "ReAct had no answer after 1 turns, so CoT-SC takes over."
    for stored in (line, line | {"details": line["details"] | {"handover": sentence}}):
        read = Run.model_validate(stored)
        assert json.loads(read.model_dump_json()) == stored
        assert run_view(read).handover.text == sentence
        with speaking(CHINESE):
            assert run_view(read).handover.text == "ReAct 在 1 轮后仍没有答案，因此改由 CoT-SC 接手。"


def test_a_jobs_error_is_in_each_readers_language():
    lab = open_lab()
    with speaking(CHINESE):
        jobs.submit(lab, "old", "gone")
        assert jobs.job_status(lab, "old", wait=30).error.startswith("此任务")
        assert current_states(lab, ["job:old"])["job:old"].error.startswith("此任务")
    assert jobs.job_status(lab, "old").error.startswith("This job was begun")


def test_only_a_shipped_labels_own_words_are_translated():
    shipped = shipped_modes()["hallucination"]
    with speaking(CHINESE):
        titles = [each.shown_title for each in (shipped, shipped.but(title="Loop"), shipped.but(id="mine"))]
    assert titles == ["幻觉", "Loop", "Hallucination"]


def test_chinese_in_a_chart_wraps_by_its_width():
    text = "答案正确，但依据的是 ReAct 编造的事实。"
    lines = lines_of(text, 8, 9)
    assert "".join(lines).replace(" ", "") == text.replace(" ", "")
    assert max(map(width_of, lines)) <= 8 and lines[:2] == ["答案正", "确，但依"]
    assert lines_of(text, 8, 2) == ["答案正", "确，但…"]
