import pytest

from react_core.lessons.files import course, own_folder

OWN = '''title = "Café hour"

[[part]]
title = "One"
text = """
Read it.
Twice."""
runs = ["starter/0/react"]

[part.check]
question = "Which year?"
choices = [1805, 1875]
answer = 1805
'''


def saved(text=OWN, name="8-own.toml", encoding="utf-8"):
    own_folder().mkdir(parents=True, exist_ok=True)
    (own_folder() / name).write_bytes(text.encode(encoding))
    return course()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_teachers_lesson_loads_however_it_was_saved(encoding):
    found = saved(OWN.replace("\n", "\r\n"), "10-own.toml", encoding)
    lesson = list(found.lessons.values())[-1]
    assert (found.problems, len(found.lessons), lesson.id, lesson.title) == ([], 9, "10-own", "Café hour")
    assert lesson.parts[0].text == "Read it.\nTwice."
    assert lesson.parts[0].check.accepts("1805")


def test_a_file_of_the_same_name_replaces_a_lesson_and_changes_show_at_once():
    assert saved(name="1-loop.toml").lessons["1-loop"].title == "Café hour"
    found = saved(OWN.replace("Café hour", "Tea"), "1-loop.toml")
    assert (len(found.lessons), found.lessons["1-loop"].title) == (8, "Tea")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"One"', "One", "line 4"),
        ('"One"', "“One”", "straight quotes"),
        ("question =", "qestion =", "the check of part 1: there is no field 'qestion'. Change it to question."),
        ("answer = 1805", "", "the check of part 1: answer is missing"),
        ("answer = 1805", "answer = 1900", "not one of the choices"),
        ("[[part]]", "[part]", "double brackets"),
        ("[part.check]", "[check]", "no field 'check'"),
        ('["starter/0/react"]', '"starter/0/react"', "part 1: runs must be a list"),
        ("runs =", 'show = "movie"\nruns =', "part 1: show is wrong. Input should be 'board', 'trace'"),
        ("runs =", 'show = "paper"\nruns =', "takes 0 in runs, not 1"),
        ("runs =", 'vote = "action"\nruns =', "Add vote_turn"),
        ("runs =", 'goal = "right"\nruns =', "part of its own"),
        ('"Café hour"', '" "', "title is empty"),
        (OWN, "", "is empty"),
    ],
)
def test_a_slip_is_named_and_spoils_no_other_lesson(old, new, message):
    found = saved(OWN.replace(old, new), "1-loop.toml")
    [problem] = found.problems
    assert "1-loop.toml" in problem and message in problem and "\n" not in problem
    assert found.lessons["1-loop"].title == "The loop"


def test_notepads_ending_is_pointed_out_and_other_files_are_passed_over():
    saved("junk", "._8-own.toml")
    saved("junk", "notes.md")
    [problem] = saved(name="8-own.toml.txt").problems
    assert "ends in .toml" in problem
