import re
from dataclasses import replace

import pytest

from pages.components.trace.view import run_view
from react_core.common.language import CHINESE, ENGLISH, _, speaking
from react_core.lessons.files import SHIPPED_LESSONS, course
from react_core.services.lessons.lesson_checks import faults
from react_core.services.lessons.lesson_progress import answer_check, my_answers, run_named
from tests.lessons.test_files import saved
from tests.lessons.test_shipped import NAMES

HAN = re.compile("[\u4e00-\u9fff]")
# What the lessons tell people to press, open or choose.
CONTROLS = (
    *("What the model saw", "Branches", "Edit", "Diagnose", "Compare", "Instruction", "Examples", "History"),
    *("Search error", "Hallucination", "Reasoning error", "Right in substance"),
)
OWN = """title = "Tales"
[[part]]
title = "Birthplace"
text = "Not translated."
check = { question = "Where?", answer = "Odense" }
zh = { title = "出生地", answer = "欧登塞" }
"""


def numbers(text):
    return set(re.findall(r"\d+(?:[.,]\d+)*", text))


@pytest.mark.parametrize("name", NAMES)
def test_every_shipped_text_has_a_translation_of_its_present_words(recorded, name):
    lesson, texts = course().lessons[name], set()
    for each in (lesson, *lesson.parts):
        original = each.original
        assert each.zh.of == original.stamp, f"Translate {each.title!r} again, and give it this stamp."
        assert set(original.words) - {"answer"} == set(each.zh.words)
        assert all(HAN.search(text) for text in each.zh.words.values() if isinstance(text, str))
    for part in lesson.parts:
        assert list(dict(part.zh.choices)) == list(dict(part.original.choices))
        english, chinese = (each.model_dump_json(exclude={"of", "answer"}) for each in (part.original, part.zh))
        # Chinese counts in 亿, and not in billions.
        assert numbers(english.replace(" billion", "0")) <= numbers(chinese)
        assert all(quotation in chinese for quotation in re.findall("“.*?”", english))
        with speaking(CHINESE):
            for control in (each for each in CONTROLS if re.search(rf'[*"]{each}[*"]|{each} page', english)):
                assert _(control) == control or _(control) in chinese
        for run in (run_named(recorded, each) for each in (*part.runs, *part.forks)):
            texts |= {run.question.text, *(text for step in run.steps for text in (step.thought, step.observation))}
    assert set(dict(lesson.zh.gloss)) == texts - {"", None}
    assert all(HAN.search(gloss) and numbers(text) <= numbers(gloss) for text, gloss in lesson.zh.gloss)


def test_a_gloss_stands_beside_what_the_model_wrote(recorded):
    run = run_named(recorded, "recorded-3b/starter/0/react")
    plain = run_view(run)
    with speaking(CHINESE):
        glossed = run_view(run)
    assert (glossed.question, glossed.question_gloss) == (run.question.text, "《小美人鱼》的作者出生在哪座城市？")
    before, after = (view.turns[0].fields for view in (plain, glossed))
    assert [field.pieces for field in before] == [field.pieces for field in after]
    assert [bool(field.gloss) for field in (*before, *after)] == [False, False, False, True, False, True]


def test_answers_are_stored_alike_in_both_languages(recorded):
    lessons = saved(OWN).lessons
    for name, number, typed in [
        ("7-results", 2, ("About 7%", "About 7%")),
        ("8-own", 1, ("Odense", "欧登塞。")),
        ("7-results", 4, ("20 points", "20个百分点")),
    ]:
        lesson, part = lessons[name], lessons[name].parts[number - 1]
        for (language, other), given in zip(((ENGLISH, CHINESE), (CHINESE, ENGLISH)), typed, strict=True):
            lab = replace(recorded, user=f"speaks {language}", role="participant")
            with speaking(language):
                answer_check(lab, lesson, part, given)
            with speaking(other):
                answer = my_answers(lab, lesson)[number]
            assert answer.right and (answer.given == part.check.answer or number == 4)
    with speaking(CHINESE):
        words = lessons["8-own"].parts[0].wording()
        assert (words.title, words.text, words.answer) == ("出生地", "Not translated.", "欧登塞")
        assert lessons["7-results"].parts[1].caption("About 2%") == "约 2%"


def test_a_translation_is_set_aside_when_its_original_is_edited(recorded):
    edited = (SHIPPED_LESSONS / "1-loop.toml").read_text("utf-8").replace("a good deal", "much")
    found = saved(edited)
    lesson = found.lessons["8-own"]
    [fault] = faults(recorded, found, lesson)
    assert fault.startswith("In 8-own.toml, part 2: The zh translation")
    with speaking(CHINESE):
        assert [part.wording().title for part in lesson.parts[:2]] == ["思考、行动、观察", "When the page falls short"]
    found = saved(edited.replace(lesson.parts[1].zh.of, re.search('of = "(.*)"', fault)[1]) + "\n")
    assert faults(recorded, found, found.lessons["8-own"]) == []


@pytest.mark.parametrize(
    ("slip", "message"),
    [
        ('titel = "出生地"', "part 1: there is no field 'titel'. Change it to title."),
        ('choices = ["甲"]', '"original" = "translation"'),
    ],
)
def test_a_slip_in_a_translation_is_named(slip, message):
    [problem] = saved(OWN.replace('title = "出生地"', slip)).problems
    assert "8-own.toml" in problem and message in problem
