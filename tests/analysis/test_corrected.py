import random
from collections import Counter

import pytest

from benchmarks.corrected_shares import Case, simulate
from react_core.analysis.corrected import Checked, JudgedStratum, corrected_share
from react_core.analysis.judge_scores import LabelPair, score_judge


def stratum(population, said, cells, times=1):
    """`cells` counts the labelled runs by people's label and the judge's."""
    pairs = [pair for pair, count in cells.items() for _ in range(count * times)]
    return JudgedStratum(population, Counter(said), [Checked(str(n), *pair) for n, pair in enumerate(pairs)])


CELLS = {("x", "x"): 16, ("y", "x"): 4, ("x", "y"): 2, ("y", "y"): 38}
SAID = {"x": 500, "y": 500}


def test_the_estimate_is_the_power_tuned_one():
    people, judged = zip(*([int(each == "x") for each in pair] for pair in Counter(CELLS).elements()), strict=True)
    mean, called = sum(people) / 60, sum(judged) / 60
    weight = sum((y - mean) * (f - called) for y, f in zip(people, judged, strict=True)) / (60 * called * (1 - called))
    found = corrected_share([stratum(1000, SAID, CELLS)], "x", "x")
    assert found.corrected.share == pytest.approx(mean + weight * (0.5 - called))
    assert found.people.share == pytest.approx(0.3)


def test_a_judge_that_tells_nothing_changes_nothing():
    found = corrected_share([stratum(1000, {"x": 900, "y": 100}, dict.fromkeys(CELLS, 10))], "x", "x")
    assert found.corrected == found.people


def test_a_label_that_nobody_gave_keeps_an_interval():
    found = corrected_share([stratum(1000, {"y": 1000}, {("y", "y"): 30})], "x", None).corrected
    assert found.share == 0 and found.interval[1] > 1 - 0.025 ** (1 / 30)


def test_the_labels_that_are_asked_for_halve_the_interval():
    now = corrected_share([stratum(1000, SAID, CELLS)], "x", "x")
    fewer, more = (corrected_share([stratum(1000, SAID, CELLS, times)], "x", "x").corrected for times in (3, 4))
    assert more.width < now.corrected.width / 2 < fewer.width
    assert 120 < now.more_labels <= 180
    everything = corrected_share([stratum(60, {"x": 20, "y": 40}, CELLS)], "x", "x")
    assert (everything.corrected.interval, everything.more_labels) == (pytest.approx((0.3, 0.3)), None)


def test_a_judge_that_has_read_only_the_labelled_runs_adds_nothing():
    found = corrected_share([stratum(1000, {"x": 20, "y": 40}, CELLS)], "x", "x")
    assert found.corrected.share == pytest.approx(0.3)
    assert found.corrected.width == pytest.approx(found.people.width, rel=0.05)


@pytest.mark.parametrize(
    ("case", "widest"),
    [
        (Case(repeats=4), 1),
        (Case("good"), 0.8),
        (Case("useless", rate=0.03, labels=12), 1.02),
        (Case("good", read=0.2), 1),
    ],
)
def test_the_interval_covers_the_truth(case, widest):
    found = simulate(case, 120, random.Random(1))
    assert found.coverage >= 0.93 and found.width < widest and abs(found.bias) < 0.015
    assert case.judge == "good" or found.judge_bias > 0.1


def test_any_small_strata_give_a_share_inside_its_interval():
    draw = random.Random(1)
    for _ in range(150):
        strata = []
        for _ in range(draw.randint(1, 3)):
            labels = [(draw.choice("xy"), draw.choice(["x", "y", "", None])) for _ in range(draw.randint(1, 20))]
            runs = [Checked(str(draw.randrange(8)), *pair) for pair in labels]
            shown, seen = sorted(draw.choices(range(len(runs) + 1), k=2))
            said = Counter(each.said for each in runs[shown:] if each.said is not None)
            strata.append(JudgedStratum(len(runs), said, runs[shown:seen], runs[:shown]))
        found = corrected_share(strata, "x", draw.choice(["x", None]))
        share, (low, high) = found.corrected
        assert 0 <= low <= (low if share is None else share) <= high <= 1
        assert (found.more_labels or 0) <= sum(each.population - len(each.labelled) for each in strata)


def test_precision_recall_and_kappa_as_worked_by_hand():
    pairs = Counter(CELLS | {("x", None): 2}).elements()
    score = score_judge([LabelPair(str(n), *pair) for n, pair in enumerate(pairs)])
    assert [(each.count, each.of) for each in (score.agreed, score.precision["x"], score.recall["x"])] == [
        (54, 60),
        (16, 20),
        (16, 20),
    ]
    assert score.abstained.count == 2
    assert score.kappa.interval[0] < score.kappa.coefficient == pytest.approx(10 / 13)
