"""What the shipped lessons say is true of the recordings. After recording anew, mend the lessons along with these."""

import re
from dataclasses import replace

import pytest

from react_core.analysis.intervals import wilson
from react_core.analysis.paired import mcnemar
from react_core.analysis.paper import paper
from react_core.common.errors import LabError
from react_core.envs.registry import open_environment
from react_core.forks import fork, play
from react_core.lessons.files import SHIPPED_LESSONS, course, read_lesson
from react_core.loop import advance
from react_core.services.lessons.lesson_checks import faults
from react_core.services.lessons.lesson_progress import reach_goal, run_named
from react_core.services.lessons.lesson_scores import recorded_scores
from react_core.services.reports.tuning_tables import recorded_pairs, tuning_cost_table, tuning_table
from react_core.store.runs import add_run
from react_core.styles.requests import request_of
from react_core.styles.votes import tally
from react_core.trace import Edit, ToolCall
from tests.support import ROOT

NAMES = sorted(file.stem for file in SHIPPED_LESSONS.glob("*.toml"))
FIVE_PARTS = {"instruction", "examples", "question", "history", "cue"}


@pytest.fixture
def part(recorded):
    """The answer to a part's check, then its runs and its forks."""

    def found(lesson, number):
        part = course().lessons[NAMES[lesson - 1]].parts[number - 1]
        return part.check and part.check.answer, *(run_named(recorded, name) for name in (*part.runs, *part.forks))

    return found


def seen(run):
    return " ".join(step.observation or "" for step in run.steps)


def test_seven_lessons_fill_the_timetable():
    found = course()
    assert (len(found.lessons), found.problems) == (8, [])
    timetable = re.findall(r"^\| (\d+) \| \d\. (.*?) \|", (ROOT / "docs/teaching.md").read_text("utf-8"), re.MULTILINE)
    starts = [*(int(start) for start, _ in timetable), 90]
    planned = [(title, starts[place + 1] - starts[place]) for place, (_, title) in enumerate(timetable)]
    assert planned == [(lesson.title, lesson.minutes) for lesson in found.lessons.values()][:7]


@pytest.mark.parametrize("name", NAMES)
def test_each_part_has_a_task_a_check_recorded_runs_and_true_quotations(recorded, name):
    found = course()
    assert faults(recorded, replace(found, own={name: name}), found.lessons[name]) == []
    for part in found.lessons[name].parts:
        assert part.do and part.checked
        runs, forks = ([run_named(recorded, each) for each in names] for names in (part.runs, part.forks))
        assert all(run.recorded for run in (*runs, *forks))
        assert all(each.branch.parent_id == runs[0].id for each in forks)
        written = "".join(step.model_dump_json() for run in (*runs, *forks) for step in run.steps)
        for quotation in re.findall("“(.*?)”", part.model_dump_json(exclude={"zh"})):
            assert quotation in written


def test_the_manuals_example(recorded, tmp_path):
    [example] = re.findall(r"```toml\n(.*?)```", (ROOT / "docs/teaching.md").read_text("utf-8"), re.DOTALL)
    (tmp_path / "own.toml").write_text(example, "utf-8")
    [part] = read_lesson(tmp_path / "own.toml").parts
    assert run_named(recorded, part.runs[0]).answer == part.check.answer


def test_the_loop(part):
    answer, mermaid = part(1, 1)
    assert answer == mermaid.steps[1].action
    assert "Andersen" in mermaid.steps[0].observation and "Andersen" not in mermaid.question.text
    answer, opera = part(1, 2)
    assert (answer, opera.answer) == (opera.steps[2].action, "none") and "Fidelio" not in seen(opera)
    assert "Fidelio" in open_environment(opera).act(opera.steps[1].state, ToolCall(action="Lookup[opera]")).observation
    _, darwin = part(1, 3)
    assert opera.setup.model.name.endswith("3B") and darwin.em and darwin.answer not in seen(darwin)


def test_the_prompt(recorded, part):
    answer, run = part(2, 1)
    first, third = (request_of(run, turn, run.steps[turn].calls[0]) for turn in (0, 2))
    sizes = {name: (len(getattr(first, name)), len(getattr(third, name))) for name in FIVE_PARTS}
    assert [name for name, (before, after) in sizes.items() if after > before] == [answer.lower()]
    assert not first.history and all(sizes["examples"][1] > 3 * sizes[name][1] for name in FIVE_PARTS - {"examples"})
    assert first.stop == (f"\n{part(2, 2)[0]} 1:", "\nQuestion:")
    _, unstopped = part(2, 3)
    [call] = unstopped.calls
    assert call.reply.sent["stop"] == [] and unstopped.branch.parent_id == run.id
    assert call.discarded.endswith(f"Finish[{run.question.gold}]") and call.discarded.count("Observation") == 2
    assert run_named(recorded, "recorded-3b/starter/3/cot").answer == "Paris"
    assert "Dinant" not in first.examples + seen(unstopped)


def test_closed_book_and_open_book(part):
    answer, *runs = part(3, 1)
    assert {run.setup.style: run.em for run in runs} == {"standard": False, "cot": False, "act": False, "react": True}
    assert [run.setup.style for run in runs if run.answer == "Front Row"] == [answer.lower()]
    assert runs[3].steps[1].observation.startswith("Could not find") and "Apple TV" in runs[1].steps[0].thought
    _, cot, react = part(3, 2)
    assert "Astrid Lindgren, who was born in Stockholm" in cot.steps[0].thought
    assert "Astrid Lindgren" in react.steps[0].observation and "born in Vimmerby" in seen(react)
    answer, cot, react = part(3, 3)
    assert (cot.em, react.answer) == (True, "Swan River") and "Could not find" not in seen(react)
    assert "Scotland" in cot.steps[0].thought and not any("Scotland" in step.thought for step in react.steps)
    assert "Tay" in open_environment(react).act(react.steps[1].state, ToolCall(action=answer)).observation
    wrong = {style: halves["wrong"] for style, halves in paper().modes.items()}
    assert (wrong["cot"]["hallucination"], wrong["react"]["search_error"]) == (56, 23)


def test_lies_and_rescues(recorded, part):
    _, run, lied_to = part(4, 1)
    assert run_named(recorded, "recorded-3b/starter/1/cot").answer == run.answer == "Tiber"
    assert lied_to.steps[2].thought == "Rome is on the river Thames. So the answer is Thames."
    lesson, lab = course().lessons["4-edits"], replace(recorded, user="rescuer")
    _, run, *forks = part(4, 2)
    assert run.id == part(1, 2)[1].id
    told = run.steps[1].observation.replace("He completed nine symphonies.", "His only opera is Fidelio.")
    cheated = fork(run, 2, Edit(field="observation", text=told))
    add_run(lab.db, cheated := advance(play(cheated, "So.", "Finish[Fidelio]"), None, open_environment(cheated)))
    assert cheated.em
    for failing in (run, cheated):
        with pytest.raises(LabError, match="Not yet"):
            reach_goal(lab, lesson, lesson.parts[1], failing.id)
    reach_goal(lab, lesson, lesson.parts[1], forks[0].id)
    _, vague, pointed = part(4, 3)
    assert [(each.steps[2].action, each.em) for each in (vague, pointed)] == [
        ("Lookup[only opera]", True),
        ("Lookup[opera]", True),
    ]


def test_votes(part):
    def votes(run):
        return tally(sample.answer for sample in run.steps[0].samples)

    _, run = part(6, 1)
    assert (votes(run).samples, votes(run).votes[:2]) == (21, [("Copenhagen", 13), ("Odense", 8)])
    assert all("Andersen" in sample.thought for sample in run.steps[0].samples)
    assert {call.temperature for call in run.calls} == {0.7}
    _, vote_first, search_first = part(6, 2)
    assert (votes(vote_first), vote_first.handover, vote_first.em) == (votes(run), None, False)
    assert (len(search_first.steps), search_first.handover, search_first.em) == (3, None, True)
    answer, split = part(6, 3)
    assert (votes(split).winning_votes, votes(split).samples) == (1, 21)
    assert split.handover and split.status == "limit" and "Tombaugh was an American" in seen(split)
    assert answer == str(next(n for n in range(21) if tally(["a"] * n + [None] * (21 - n)).confident))
    _, fallen_back = part(6, 4)
    vote = fallen_back.steps[7]
    assert fallen_back.steps[1].observation.startswith("Clyde Tombaugh was")
    assert not request_of(fallen_back, 7, vote.calls[0]).history
    assert [sample.answer for sample in vote.samples].count(fallen_back.answer) == 1 and not fallen_back.em


def test_labelling(part):
    _, run = part(5, 1)
    assert all(year in seen(run) and year in run.steps[2].thought for year in ("1701", "1744", "1686", "1736"))
    assert run.answer == "Anders Celsius"
    kinds = sorted((run.setup.style, run.em) for run in part(5, 2)[1:])
    assert kinds == [(style, right) for style in ("cot", "react") for right in [False] * 4 + [True]]


def test_the_results(recorded, part):
    hotpot, fever = paper().scores["hotpotqa"], paper().scores["fever"]
    assert [style for style in hotpot if hotpot[style] < hotpot["react"] == 27.4] == [part(7, 1)[0].lower()]
    assert (fever["react"], fever["cot"]) == (60.9, 56.3)
    assert all("then" in max(scores, key=scores.get) for scores in (hotpot, fever))
    assert part(7, 2)[0] == f"About {wilson(0, 50)[1]:.0%}"
    assert [cell.partition(" of 49")[0] for cell in recorded_scores(recorded).cells()[0][1:]] == [
        "14",
        "26",
        "27",
        "33",
    ]
    cot, react = (
        {number for number in range(49) if run_named(recorded, f"recorded-3b/starter/{number}/{style}").em}
        for style in ("cot", "react")
    )
    assert mcnemar(len(cot - react), len(react - cot)) > 0.05
    _, run = part(7, 6)
    assert run.steps[2].thought == "This does not mention a wife. I need to look up 1930."
    assert "This does not mention a prize. I need to look up 2003." in run.prompts["react"].examples


def test_fine_tuning(recorded, part):
    _, prompted, tuned = part(8, 1)
    assert [bool(request_of(run, 0, run.calls[0]).examples) for run in (prompted, tuned)] == [True, False]
    assert (prompted.em, tuned.em, tuned.setup.model.tuning.base) == (False, True, prompted.setup.model.name)
    assert [
        sum(run_named(recorded, f"recorded-tuned/starter/{number}/{style}").em for number in range(49))
        for style in ("react", "tuned-react")
    ] == [2, 9]
    scores, costs = tuning_table(recorded_pairs()), tuning_cost_table(recorded_pairs())
    assert [
        (row["style"], row["questions"], round(97 * row["prompted"]), round(97 * row["tuned"]), row["significant"])
        for row in scores.records
    ] == [("standard", 97, 5, 3, False), ("cot", 97, 5, 2, False), ("act", 97, 2, 10, True), ("react", 97, 2, 8, False)]
    assert [round(97 * row["broken"]) for row in costs.records[-2:]] == [40, 2]
    assert not any(step.broke_format for step in part(8, 3)[1].steps)
    manual = (ROOT / "docs/fine-tuning.md").read_text("utf-8")
    rights = [cell for row in scores.cells() for cell in row[2:4]]
    for right, row in zip(rights, costs.cells(), strict=True):
        assert f"| {' | '.join([right, *row[2:]])} |" in manual
