from dataclasses import replace

import pytest

from react_core import forks, loop
from react_core.common.errors import LabError, NotAllowed
from react_core.envs.registry import open_environment
from react_core.lessons.files import course
from react_core.models.registry import PERSON
from react_core.records.label_set import modes
from react_core.records.labels import Label
from react_core.services.lab import open_lab
from react_core.services.labels.labelling import save_study_label
from react_core.services.lessons import lesson_progress
from react_core.services.lessons.lesson_labels import gathered, lesson_study, paper_table, show_labels
from react_core.services.runs.stepping import new_run
from react_core.services.transfer.label_sheets import import_labels, label_lines
from react_core.store.runs import add_run
from react_core.trace import Setup

# Model-written, in the order of the lesson's runs.
FIRST = [
    *("reasoning_error", "hallucination", "search_error", "false_positive", "reasoning_loop"),
    *("label_ambiguity", "true_positive", "reasoning_error", "search_error", "hallucination"),
]
SECOND = [*FIRST[:2], "reasoning_loop", *FIRST[3:]]


def guest(lab, name):
    return replace(lab, user=name, role="participant")


def test_the_first_answer_stands_and_is_ones_own(recorded):
    lesson, first, second = course().lessons["1-loop"], guest(recorded, "first"), guest(recorded, "second")
    with pytest.raises(LabError, match="Type an answer"):
        lesson_progress.answer_check(first, lesson, lesson.parts[0], " ")
    for given in ("search [hans christian andersen]", "Finish[Odense]"):
        lesson_progress.answer_check(first, lesson, lesson.parts[0], given)
    lesson_progress.answer_check(second, lesson, lesson.parts[0], "Lookup[Hans Christian Andersen]")
    assert [lesson_progress.my_answers(each, lesson)[1].right for each in (first, second)] == [True, False]
    assert list(lesson_progress.my_answers(first, lesson.but(parts=lesson.parts[::-1]))) == [3]
    lesson_progress.start_over(first, lesson)
    assert [len(lesson_progress.my_answers(each, lesson)) for each in (first, second)] == [0, 1]


def test_playing_the_model_needs_an_answer_that_was_found(recorded):
    lesson, lab = course().lessons["1-loop"], guest(recorded, "player")
    part = lesson.parts[2]

    def check(*actions):
        run = new_run(lab, lesson_progress.run_named(lab, part.runs[0]).question, Setup(model=PERSON))
        for action in actions:
            run = loop.advance(forks.play(run, "Hm.", action), None, open_environment(run))
        add_run(lab.db, run)
        lesson_progress.reach_goal(lab, lesson, part, run.id)

    for actions, lack in (
        (["Search[Charles Darwin]"], "to its end"),
        (["Finish[Shrewsbury]"], "without the right answer"),
        (["Search[Charles Darwin]", "Finish[Westminster Abbey]"], "no unedited observation"),
    ):
        with pytest.raises(LabError, match=lack):
            check(*actions)
    assert not lesson_progress.my_answers(lab, lesson)
    check("Search[Charles Darwin]", "Lookup[buried]", "Finish[Westminster Abbey]")
    assert lesson_progress.my_answers(lab, lesson)[3].right


def test_a_missing_run_is_named(recorded):
    with pytest.raises(lesson_progress.RunMissing, match="starter/99/react"):
        lesson_progress.run_named(recorded, "starter/99/react")


def label_all(lab, labels):
    study, run_ids = lesson_study(lab, course().lessons["5-labelling"])
    for run_id, label in zip(run_ids, labels, strict=True):
        save_study_label(lab, Label(run_id=run_id, annotator=lab.user, label=label, study=study.name))


def test_a_part_for_labelling_is_done_while_every_run_has_ones_label(recorded):
    lesson, me = course().lessons["5-labelling"], guest(recorded, "me")
    label_all(me, [*FIRST[:9], None])
    assert not lesson_progress.my_answers(me, lesson)
    label_all(me, FIRST)
    assert list(lesson_progress.my_answers(me, lesson)) == [2]
    assert not lesson_progress.my_answers(guest(recorded, "other"), lesson)
    label_all(me, [None] * 10)
    assert not lesson_progress.my_answers(me, lesson)


def test_labels_from_separate_laptops_merge_and_stay_hidden_until_shown(recorded, tmp_path, monkeypatch):
    lesson = course().lessons["5-labelling"]
    lesson_study(recorded, lesson)
    for name, labels in (("first", FIRST), ("second", SECOND)):
        monkeypatch.setenv("REACT_LAB_HOME", str(tmp_path / name))
        laptop = open_lab("student").as_user(name)
        assert laptop.db is not recorded.db
        label_all(laptop, labels)
        (sheet := tmp_path / f"{name}.csv").write_text("".join(label_lines(laptop)), encoding="utf-8", newline="")
        assert [import_labels(recorded, sheet).outcomes for _ in range(2)] == [{"new": 10}, {"same": 10}]

    first = guest(recorded, "first")
    labelled, agreement = gathered(first, lesson)
    assert [each.mine.id for each in labelled] == FIRST
    assert agreement is None and not any(each.everyones for each in labelled)
    with pytest.raises(NotAllowed):
        show_labels(first, lesson, True)

    show_labels(recorded, lesson, True)
    labelled, agreement = gathered(first, lesson)
    assert labelled[2].everyones == {modes()["search_error"]: 1, modes()["reasoning_loop"]: 1}
    assert (agreement.runs, agreement.raw) == (10, pytest.approx(0.9))
    assert ["ReAct, wrong", "Reasoning error", "2 of 4", "5 of 8", "47%"] in paper_table(labelled).cells()

    # Coming round to another's view after seeing it is no agreement.
    label_all(first, SECOND)
    assert gathered(first, lesson)[1].raw == pytest.approx(0.9)
