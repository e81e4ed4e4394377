"""How often the corrected share's interval holds the truth: `python -m benchmarks.corrected_shares [TRIALS]`.

The runs are simulated: 600 in two strata, of which the smaller has the label a third as often and gets as many labels.
"""

import random
import sys
from collections import Counter
from dataclasses import dataclass, replace
from itertools import product
from statistics import mean
from typing import NamedTuple

from react_core.analysis.corrected import ABSTAINED, Checked, JudgedStratum, corrected_share

LABEL = "mode"
JUDGES = {
    "good": (0.95, 0.02, 0.0),
    "biased": (0.9, 0.25, 0.0),
    "abstaining": (0.9, 0.05, 0.5),
    "useless": (0.3, 0.3, 0.1),
}
"""The chance that it names the label where it is true, and where it is not; and that it abstains."""


@dataclass(frozen=True)
class Case:
    judge: str = "biased"
    rate: float = 0.3
    labels: int = 40
    """In each stratum."""
    repeats: int = 1
    """Runs of a question. They mostly go alike, and people label them all."""
    read: float = 1.0
    """The share of the unlabelled runs that the judge has read."""
    named: bool = True
    """False for a judge whose labels are of another set."""


class Result(NamedTuple):
    coverage: float
    width: float
    """As a share of the width from people alone."""
    bias: float
    judge_bias: float


def _runs(case: Case, size: int, rate: float, draw: random.Random) -> list[Checked]:
    found, (hit, false_alarm, silent) = [], JUDGES[case.judge]

    def one() -> tuple[str, str]:
        true = draw.random() < rate
        said = LABEL if draw.random() < (hit if true else false_alarm) else draw.choice("abcde")
        return LABEL if true else "rest", ABSTAINED if draw.random() < silent else said

    for question in range(size // case.repeats):
        own = one()
        found += [Checked(str(question), *(own if draw.random() < 0.8 else one())) for _ in range(case.repeats)]
    return found


def simulate(case: Case, trials: int, draw: random.Random) -> Result:
    sizes = {400: case.rate, 200: case.rate / 3}
    held, widths, errors = 0, [], []
    for _ in range(trials):
        # The questions are independent, so the first of them are a random sample.
        pools = [_runs(case, size, rate, draw) for size, rate in sizes.items()]
        read = [runs[: case.labels + round(case.read * (len(runs) - case.labels))] for runs in pools]
        strata = [
            JudgedStratum(len(runs), Counter(each.said or ABSTAINED for each in some), runs[: case.labels])
            for runs, some in zip(pools, read, strict=True)
        ]
        everything = [each for runs in pools for each in runs]
        truth, judged = (sum(each[side] == LABEL for each in everything) / len(everything) for side in (1, 2))
        found = corrected_share(strata, LABEL, LABEL if case.named else None, plan=False)
        held += found.corrected.interval[0] - 1e-9 <= truth <= found.corrected.interval[1] + 1e-9
        widths.append(found.corrected.width / found.people.width)
        errors.append(((found.corrected.share or 0) - truth, judged - truth))
    return Result(held / trials, mean(widths), *map(mean, zip(*errors, strict=True)))


def main(trials: int = 500) -> None:
    draw = random.Random(1)
    sizes = list(product([0.03, 0.3], [12, 40, 100]))
    kinds = {name: Case(name) for name in JUDGES}
    kinds |= {"biased, 4 repeats": Case(repeats=4), "good, part-way": Case("good", read=0.2)}
    kinds |= {f"{name}, other labels": Case(name, named=False) for name in ("good", "useless")}
    for name, kind in kinds.items():
        found = [simulate(replace(kind, rate=rate, labels=labels), trials, draw) for rate, labels in sizes]
        held, widths, *biases = zip(*found, strict=True)
        ours, judges = (100 * max(map(abs, each)) for each in biases)
        print(
            f"{name}: covers {mean(held):.1%}, at worst {min(held):.1%}; width {min(widths):.2f} to {max(widths):.2f} "
            f"of people's; bias at most {ours:.1f} points, and the judge's {judges:.1f}",
            flush=True,
        )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
