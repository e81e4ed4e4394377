"""95% intervals for shares. docs/statistics.md gives the reasons for each choice."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from math import hypot, sqrt

Interval = tuple[float, float]
Z = 1.959963984540054


def wilson(k: float, n: float) -> Interval:
    """For k successes in n trials. With no trials, any share is possible."""
    if n == 0:
        return 0.0, 1.0
    centre = (k + Z**2 / 2) / (n + Z**2)
    reach = Z * sqrt(k * (n - k) / n + Z**2 / 4) / (n + Z**2)
    return 0.0 if k == 0 else centre - reach, 1.0 if k == n else centre + reach


def design_effect(sizes: Collection[int]) -> float:
    """How many runs are worth one, if those of a question always go alike (Kish). `sizes` counts each question's."""
    return sum(size**2 for size in sizes) / sum(sizes) if sizes else 1.0


@dataclass(frozen=True)
class Draw:
    """One stratum: `hits` among the `seen` that were drawn at random from `population`."""

    hits: float
    seen: float
    population: float
    alike: float = 1.0
    """The design effect of the runs that were seen."""

    @property
    def interval(self) -> Interval:
        """Wilson's with a continuity correction, narrowed for drawing without replacement."""
        if self.seen == self.population:
            return self.hits / self.seen, self.hits / self.seen
        hits, seen, population = (each / self.alike for each in (self.hits, self.seen, self.population))
        worth = (population - 1) / (population - seen)
        fewer, more = max(hits - 0.5, 0), min(hits + 0.5, seen)
        return wilson(fewer * worth, seen * worth)[0], wilson(more * worth, seen * worth)[1]


def stratified(draws: Sequence[Draw]) -> tuple[float | None, Interval]:
    """The share of the whole population, with the strata's intervals joined by recovering their variances (MOVER).

    A stratum of which nothing was seen could hold anything: it widens the interval by its whole weight, and leaves no
    estimate.
    """
    total = sum(draw.population for draw in draws)
    if not total:
        return None, (0.0, 1.0)
    known = [(draw.population / total, draw.hits / draw.seen, draw.interval) for draw in draws if draw.seen]
    unknown = sum(draw.population for draw in draws if not draw.seen) / total
    estimate = sum(weight * share for weight, share, _ in known)
    below = hypot(*(weight * (share - low) for weight, share, (low, _) in known))
    above = hypot(*(weight * (high - share) for weight, share, (_, high) in known))
    # The runs that were seen set hard limits.
    least = sum(draw.hits for draw in draws) / total
    most = sum(draw.hits + draw.population - draw.seen for draw in draws) / total
    low, high = max(estimate - below, least), min(estimate + above + unknown, most)
    return None if unknown else min(max(estimate, least), most), (min(low, most), max(high, least))
