"""How often the intervals on labels hold the truth, when each question has one to five runs."""

import random
from collections import Counter
from itertools import product

from react_core.analysis.agreement import alpha
from react_core.analysis.failure_modes import Kind, shares
from react_core.records.label_set import Mode


def share_coverage(rate: float, questions: int, alike: float, trials: int, draw: random.Random) -> float:
    """A run copies its question's own label with the chance `alike`."""
    modes, held = {name: Mode(id=name, title=name) for name in ("other", "rest")}, 0
    for _ in range(trials):
        tally = Counter[Kind]()
        for question in range(questions):
            own = draw.random() < rate
            for _ in range(draw.randint(1, 5)):
                hit = own if draw.random() < alike else draw.random() < rate
                tally[Kind("react", "m", "wrong", "other" if hit else "rest", None, question=str(question))] += 1
        interval = shares(tally, modes, "style")[0].interval
        held += bool(interval and interval[0] <= rate <= interval[1])
    return held / trials


def alpha_coverage(trials: int, draw: random.Random) -> float:
    """Two people see the true one of three labels 80% of the time and guess otherwise, so alpha is 0.8 squared."""
    held = 0
    for _ in range(trials):
        runs, questions = [], []
        for question in range(40):
            truth, repeats = draw.choice("abc"), draw.randint(1, 5)
            runs += [{name: truth if draw.random() < 0.8 else draw.choice("abc") for name in "xy"}] * repeats
            questions += [str(question)] * repeats
        interval = alpha(runs, questions).interval
        held += bool(interval and interval[0] <= 0.64 <= interval[1])
    return held / trials


if __name__ == "__main__":
    draw = random.Random(1)
    found = [share_coverage(*case, 400, draw) for case in product([0.05, 0.3, 0.5], [10, 40], [0, 0.6, 1])]
    print(f"Shares: {sum(found) / len(found):.1%} on average, {min(found):.1%} at worst")
    print(f"Alpha: {alpha_coverage(400, draw):.1%}")
