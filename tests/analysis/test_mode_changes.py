from collections import Counter

import pytest

from benchmarks.label_changes import AFTER, BEFORE, Design, simulate
from react_core.analysis.mode_changes import Ending, mode_change
from react_core.records.label_set import Mode

MODE = Mode(id="m", title="M")
RIGHT, HIT, MISS, UNREAD = Ending("right", ""), Ending("wrong", "m"), Ending("wrong", "other"), Ending("wrong", "")


def endings(first, second):
    return Counter(((ours,), (theirs,)) for ours, theirs in zip(first, second, strict=True))


@pytest.mark.parametrize("design", [Design(150, 1, (30, 30), 0.9), Design(20, 4, (20, 20), 0.9)])
def test_the_interval_covers_a_stratified_sample_and_the_test_keeps_its_level(design):
    covered, found = simulate(design, (BEFORE, AFTER), 100)
    assert min(covered) >= 0.9 and sum(covered) / len(covered) >= 0.94
    assert simulate(design, (BEFORE, BEFORE), 60)[1] <= 0.05 < found


def test_a_question_weighs_the_same_however_often_it_was_run():
    runs = {((HIT,) * 9, (RIGHT,)): 1, ((RIGHT,), (HIT, RIGHT)): 1}
    assert mode_change(runs, MODE, drawn=False).shares == (0.5, 0.25)


def test_outcomes_that_go_alike_narrow_the_interval_though_no_question_is_labelled_twice():
    first, second = [HIT] * 40 + [UNREAD] * 60 + [RIGHT] * 100, [UNREAD] * 60 + [HIT] * 40 + [RIGHT] * 100
    alike, opposed = (mode_change(endings(first, each), MODE, drawn=True) for each in (second, second[::-1]))
    assert alike.shares == pytest.approx(opposed.shares) == (0.5, 0.5)
    assert alike.interval[1] < opposed.interval[1] / 3


def test_naming_the_sides_the_other_way_mirrors_the_result():
    sides = [HIT, HIT, MISS, UNREAD, UNREAD, RIGHT], [MISS, UNREAD, RIGHT, RIGHT, UNREAD, MISS]
    one, other = (mode_change(endings(*each), MODE, drawn=True) for each in (sides, sides[::-1]))
    assert (one.difference, *one.interval, one.p) == pytest.approx(
        (-other.difference, -other.interval[1], -other.interval[0], other.p)
    )


@pytest.mark.parametrize(("fits", "drawn", "share"), [("wrong", False, 0.5), ("wrong", True, 1), ("any", False, 1)])
def test_a_failure_on_a_right_run_stands_for_others_only_in_a_sample(fits, drawn, share):
    runs = endings([HIT, Ending("right", "m"), RIGHT, RIGHT], [MISS] * 4)
    assert mode_change(runs, MODE.but(fits=fits), drawn=drawn).shares == (share, 0)


def test_right_runs_need_no_label_and_wrong_and_unscored_ones_do():
    assert mode_change(endings([HIT, RIGHT], [RIGHT] * 2), MODE.but(fits="any"), drawn=True).shares == (0.5, 0)
    for unread in (UNREAD, Ending("unscored", "")):
        assert mode_change(endings([HIT, RIGHT], [RIGHT, unread]), MODE, drawn=True) is None
