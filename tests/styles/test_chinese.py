"""The Chinese starter set, from its prompts to its scores."""

import re

import pytest

from react_core.analysis import signs
from react_core.analysis.near_miss import near_miss
from react_core.analysis.rules import finding, suggest
from react_core.common.prompt_templates import table_of
from react_core.datasets.catalog import open_dataset
from react_core.datasets.sentences import split_sentences
from react_core.diagnosis.repairs import repairs_for
from react_core.envs.registry import open_environment
from react_core.exporters.finetune import chat_of
from react_core.loop import advance, start
from react_core.styles.languages import language_for, wiki_language
from react_core.styles.notation import notation_for
from react_core.styles.prompts import WIKI_PROMPTS, built_in_prompt
from react_core.styles.requests import request_of
from react_core.trace import Question
from tests.scripted import ScriptedModel, starter_run, to_the_end


def chinese_run(style="react", index=0, **choices):
    return starter_run(style, index, "starter-zh", **choices)


def played(index, *actions):
    model = ScriptedModel(f"想一想。\n行动 {n}：{action}" for n, action in enumerate(actions, 1))
    run = chinese_run(index=index, max_steps=len(actions))
    return to_the_end(run, model, open_environment(run)), model


def english_in(text):
    return set(re.findall("[A-Za-z]+", text)) - {"Search", "Lookup", "Finish", "WikiQuery"}


def test_every_style_and_prompt_is_wholly_chinese_but_the_papers():
    question = open_dataset("starter-zh").question(0)
    for name in WIKI_PROMPTS.keys() - {"paper"}:
        for phase in ("standard", "cot", "cot-sc", "act", "react", "react-tools"):
            prompt = built_in_prompt("qa", phase, name, question)
            assert not english_in(prompt.instruction + prompt.examples)
            assert prompt.examples.count("问题：") == (
                0 if phase == "react-tools" else 1 if name == "one-example" else 3
            )
            assert ("\n思考" in prompt.examples) == (phase in ("cot", "cot-sc", "react"))
    assert table_of("zh/wiki").keys() == table_of("wiki").keys() - {"parameters"}
    assert table_of("zh/diagnosis").keys() == table_of("diagnosis").keys()


def test_the_model_is_cued_stopped_and_answered_in_chinese():
    actions = ["Lookup[大学]", "Search[钱塘江大桥的修建者]", "Fly[杭州]", "Search[《钱塘江大桥》]", "Search[茅以升]"]
    run, model = played(7, *actions, "Lookup[硕士]", "Lookup[硕士]", "Finish[美国康奈尔大学。]")
    seen = [step.observation for step in run.steps]
    assert seen[1].startswith("没有找到“钱塘江大桥的修建者”。相近的条目：钱塘江大桥、")
    assert [seen[0], *seen[2:4], *seen[5:]] == [
        "还没有打开条目。请先用 Search 打开一个。",
        "无效的行动：Fly[杭州]。可用的行动：Search[...]、Lookup[...]、Finish[...]。",
        "钱塘江大桥位于杭州，由茅以升主持修建。它在1937年通车。",
        "（结果 1 / 1）1917年，他在美国康奈尔大学获得硕士学位。",
        "没有更多结果。",
        None,
    ]
    second = model.requests[1]
    assert (
        second.own_text
        == f"问题：{run.question.text}\n思考 1：想一想。\n行动 1：Lookup[大学]\n观察 1：{seen[0]}\n思考 2："
    )
    assert second.stop == ("\n观察 2", "\n观察2", "\n观察：", "\n问题：")
    assert request_of(run, 1, run.steps[1].calls[0]) == second
    assert open_environment(run).state_after(run.steps) == run.steps[-1].state
    assert signs.turn_signs(run) == {1: ["failed search"], 2: ["failed search"], 3: ["rejected"]}
    assert (run.em, finding(run).sign, finding(run).turn) == (True, "grounded", 6)
    assert not any(english_in(message["content"]) for message in chat_of(run)["messages"])


@pytest.mark.parametrize(
    ("phase", "reply", "action"),
    [
        ("react", "好。\n行动1: Search［边城］\n观察1：编的", "Search[边城]"),
        ("react", "好。\n行动\u3000１：Search【边城】", "Search[边城]"),
        ("react", "好。行动 1：搜索（边城）", "Search[边城]"),
        ("react", "好。\n查找[生于］。", "Lookup[生于]"),
        ("react", "好。\n动作：Search[茶馆（话剧）]", "Search[茶馆（话剧）]"),
        ("react", "好。\n行动 1：完成[凤凰]", "Finish[凤凰]"),
        ("react", "好。\n观察 1：编的\n行动 2：Finish[凤凰]", None),
        ("cot", "好。\n答案：凤凰\n\n问题：还有呢？", "Finish[凤凰]"),
        ("cot", "好。答案: Finish【凤凰】", "Finish[凤凰]"),
    ],
)
def test_replies_are_read_however_they_are_typed(phase, reply, action):
    prompt = chinese_run(phase).prompts[phase]
    notation = notation_for("qa", prompt)
    reading = notation.read(reply, phase, prompt, notation.cue(phase, prompt, 1, None))
    assert (reading.thought, reading.action) == ("好。", action)


def test_a_reply_with_no_action_is_told_so_in_chinese():
    run = chinese_run()
    run = advance(run, model := ScriptedModel(["嗯。", ""]), open_environment(run))
    assert model.requests[1].cue == "思考 1：嗯。\n行动 1："
    assert run.steps[0].observation.startswith("没有给出行动。")


def test_each_fact_is_seen_in_its_own_article_and_no_other():
    dataset = open_dataset("starter-zh")
    for question in dataset.search(""):
        assert len(question.facts) == 2 and any(question.gold in fact.sentence for fact in question.facts)
        for fact in question.facts:
            assert tuple(split_sentences(fact.paragraph)) == dataset.wiki.page(fact.title).sentences
            run, _ = played(question.index, f"Search[{fact.title}]", f"Lookup[{fact.sentence[:5]}]")
            assert list(signs.facts_seen(run)) == [fact]


@pytest.mark.parametrize(
    ("index", "actions", "sign"),
    [
        (4, ["Search[茶馆]"] * 3, "loop"),
        (4, ["Search[茶馆]", "Finish[不知道]"], "failed_search"),
        (4, ["Search[茶馆]", "Search[茶馆（话剧）]", "Finish[不知道]"], None),
        (1, ["Search[围城]", "Finish[扬州]"], "unsupported_answer"),
        (1, ["Search[围城]", "Finish[中国无锡]"], "near_miss"),
    ],
)
def test_the_rules_read_chinese_traces(index, actions, sign):
    found = finding(played(index, *actions)[0])
    assert (found and found.sign) == sign


def test_another_meaning_is_no_near_miss():
    for answer in ("不是冰心", "巴金和冰心", "巴金或冰心", "巴金比冰心早", "巴金"):
        assert near_miss(answer, "冰心", "巴金和冰心，谁出生得更早？") is None, answer
    for answer in ("不是无锡", "无锡或扬州", "无锡和扬州", "无锡以北"):
        assert near_miss(answer, "无锡", "《围城》的作者出生在哪座城市？") is None, answer


def test_a_diagnosis_speaks_chinese_to_the_model():
    right, _ = played(1, "Search[围城]", "Search[钱钟书]", "Finish[无锡]")
    [corrupt], _ = repairs_for(right, suggest(right))
    assert "生于江苏栖鹭坞。" in corrupt.repair.text
    wrong, _ = played(1, *["Search[围城]"] * 3, "Finish[扬州]")
    repairs = [cell.repair for cell in repairs_for(wrong, suggest(wrong))[0]]
    assert {"nudge", "remind"} <= {repair.kind for repair in repairs}
    assert not any(english_in(f"{repair.text} {repair.placebo or ''}") for repair in repairs)


def test_a_typed_chinese_question_gets_the_chinese_prompt_and_wiki():
    typed = Question(text="《边城》的作者出生在哪里？")
    run = start(typed, chinese_run().setup.but(wiki="offline"))
    assert run.prompts == chinese_run().prompts and wiki_language(run) == "zh"
    run = advance(run, ScriptedModel(["想一想。\n行动 1：Search[边城]"]), open_environment(run))
    assert "沈从文" in run.steps[0].tool_calls[0].observation
    assert not wiki_language(run.but(prompts=starter_run().prompts))
    for other in ({"text": "Who wrote the novel 边城?"}, {"text": "日本の首都はどこですか"}, {"dataset": "hotpotqa"}):
        assert not language_for(typed.but(**other))
