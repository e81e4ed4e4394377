"""How often the interval of a mode's change covers the truth, and how often its test cries wolf."""

import random
from collections import Counter
from itertools import product
from statistics import fmean
from typing import NamedTuple

from react_core.analysis.mode_changes import Ending, Endings, mode_change
from react_core.analysis.paired import LEVEL, holm
from react_core.records.label_set import Mode

MODES = [Mode(id=name, title=name) for name in "abcd"]
Shares = tuple[float, ...]
"""Of all runs, for each of MODES. The other runs are right."""


class Design(NamedTuple):
    questions: int
    repeats: int
    labels: tuple[int, int]
    """How many wrong runs of each side are drawn."""
    alike: float
    """How often a run goes the way of its question, on either side."""


def _endings(design: Design, truth: tuple[Shares, Shares], draw: random.Random) -> Endings:
    hardness, sides = [draw.random() for _ in range(design.questions)], []
    for shares, size in zip(truth, design.labels, strict=True):
        edges = [(sum(shares[: place + 1]), mode.id) for place, mode in enumerate(MODES)]
        lots = (
            own if draw.random() < design.alike else draw.random() for own in hardness for _ in range(design.repeats)
        )
        labels = [next((name for edge, name in edges if lot < edge), "") for lot in lots]
        wrong = [place for place, label in enumerate(labels) if label]
        seen = set(draw.sample(wrong, min(size, len(wrong))))
        runs = [Ending("wrong" if label else "right", label * (place in seen)) for place, label in enumerate(labels)]
        sides.append([tuple(sorted(runs[at : at + design.repeats])) for at in range(0, len(runs), design.repeats)])
    return Counter(zip(sides[0], sides[1], strict=True))


def simulate(design: Design, truth: tuple[Shares, Shares], trials: int) -> tuple[list[float], float]:
    """Each mode's coverage, and how often any is called significant after Holm's correction."""
    draw, covered, significant = random.Random(0), Counter[str](), 0
    for _ in range(trials):
        endings, tests = _endings(design, truth, draw), []
        for mode, first, second in zip(MODES, *truth, strict=True):
            if change := mode_change(endings, mode, drawn=True):
                covered[mode.id] += change.interval[0] <= first - second <= change.interval[1]
                tests += [change.p] * any(change.counts)
        significant += any(p < LEVEL for p in holm(tests))
    return [covered[mode.id] / trials for mode in MODES], significant / trials


BEFORE, AFTER = (0.26, 0.2, 0.17, 0.02), (0.03, 0.35, 0.2, 0.1)

if __name__ == "__main__":
    sizes = [(500, 1, (50, 50)), (500, 1, (10, 50)), (100, 1, (10, 10)), (40, 4, (50, 50)), (20, 5, (20, 20))]
    coverages, alarms = [], []
    for size, alike in product(sizes, (0, 0.9)):
        covers, _ = simulate(design := Design(*size, alike), (BEFORE, AFTER), 500)
        _, alarm = simulate(design, (BEFORE, BEFORE), 500)
        print(design, "covers", *(f"{each:.1%}" for each in covers), f"false alarms {alarm:.1%}")
        coverages, alarms = coverages + covers, [*alarms, alarm]
    print(f"Coverage {fmean(coverages):.1%} on average, {min(coverages):.1%} at worst. False alarms {max(alarms):.1%}.")
