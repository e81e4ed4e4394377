"""What only a lesson's runs can show to be wrong with it."""

import pytest

from react_core.lessons.files import course, own_folder
from react_core.services.lessons import lesson_checks
from react_core.store.runs import add_run
from tests.made_runs import NOBEL, made_run

RUN = 'runs = ["recorded-3b/starter/0/react"]\n'
CHECK = '[part.check]\nquestion = "Which?"\nanswer = "This"'


def faults(lab, part):
    own_folder().mkdir(parents=True, exist_ok=True)
    text = f'title = "Own"\n[[part]]\ntitle = "Sound"\n[[part]]\ntitle = "Second"\n{part}'
    (own_folder() / "own.toml").write_text(text, "utf-8")
    found = course()
    assert (len(found.lessons), found.problems) == (9, [])
    return [fault for lesson in found.lessons.values() for fault in lesson_checks.faults(lab, found, lesson)]


@pytest.mark.parametrize(
    ("part", "message"),
    [
        (RUN.replace("/0/", "/99/"), "starter/99/react"),
        (f'{RUN}forks = ["nowhere"]', "'nowhere'"),
        (f'{RUN}forks = ["recorded-3b/starter/1/react/lie"]', "another question"),
        (f'{RUN}vote = "action"\nvote_turn = 4', "vote_turn is 4, but the run ends at turn 3"),
        (f'{RUN.replace("react", "act")}vote = "thought"\nvote_turn = 1', "no thought to edit"),
        (f'{RUN}show = "trace"\nturns = 9\n{CHECK}', "turns is 9"),
        (f'{RUN.replace("react", "cot")}goal = "grounded"', "observes nothing"),
        (f'{RUN.replace("starter", "starter-claims")}goal = "grounded"', "no observation states"),
        (f'{RUN.replace("react", "cot-sc")}show = "play"', "Nobody can play"),
        ('runs = ["recorded-3b/starter/3/react/unstopped"]\nshow = "label"', "has not ended"),
    ],
)
def test_a_fault_is_named_with_its_file_and_part(recorded, part, message):
    [fault] = faults(recorded, part)
    assert fault.startswith("In own.toml, part 2: ") and message in fault


def test_an_import_mends_a_lesson_and_a_sound_one_is_checked_once(lab, monkeypatch):
    run = made_run(NOBEL, answer="Stockholm", gold=None)
    assert "not in this lab" in faults(lab, f'runs = ["{run.id}"]')[-1]
    add_run(lab.db, run)
    assert "no gold answer" in faults(lab, f'runs = ["{run.id}"]\ngoal = "right"')[-1]
    assert faults(lab, f'runs = ["{run.id}"]') == []
    monkeypatch.delattr(lesson_checks, "run_named")
    assert faults(lab, f'runs = ["{run.id}"]') == []
