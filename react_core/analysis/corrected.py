"""A label's share of all runs, from a judge's labels on many and people's on a random few.

This is prediction-powered inference, tuned in each stratum. With a yes-or-no prediction, the tuned estimate equals that
of dividing the stratum by what the judge said, and weighting people's share in each part by the part's size. In that
form each part can have Wilson's interval, which does not collapse for rare labels. docs/judges.md has the rest.
"""

from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from math import hypot, sqrt
from typing import NamedTuple

from react_core.analysis.intervals import Draw, Interval, Z, design_effect, stratified


class Checked(NamedTuple):
    """A run that people have labelled."""

    question: str
    label: str
    said: str | None
    """The judge's label, ABSTAINED, or None if it has not read the run."""


ABSTAINED = ""


@dataclass
class JudgedStratum:
    population: int = 0
    said: Counter[str] = field(default_factory=Counter)
    """Of all the runs that the judge has read, apart from its examples."""
    checked: list[Checked] = field(default_factory=list)
    examples: list[Checked] = field(default_factory=list)
    """The judge was shown their labels, so they count for themselves and say nothing of its errors."""

    @property
    def labelled(self) -> list[Checked]:
        return self.checked + self.examples


class Estimated(NamedTuple):
    share: float | None
    interval: Interval

    @property
    def width(self) -> float:
        return self.interval[1] - self.interval[0]


@dataclass(frozen=True)
class Corrected:
    corrected: Estimated
    people: Estimated
    more_labels: int | None
    """How many would halve the interval. None where it is a point, or a stratum has none to go by."""


def _draw(checked: Sequence[Checked], label: str, population: float) -> Draw:
    alike = design_effect(Counter(each.question for each in checked).values())
    return Draw(sum(each.label == label for each in checked), len(checked), population, alike)


def _grown(draw: Draw, times: float) -> Draw:
    # Rounding must not leave a sliver of a run unseen.
    seen = draw.seen * times if draw.seen * times < draw.population - 1e-6 else draw.population
    return replace(draw, hits=seen * (draw.hits / draw.seen), seen=seen) if draw.seen and times > 1 else draw


@dataclass(frozen=True)
class _Division:
    """One way to divide a stratum."""

    parts: Sequence[Draw]
    read: int = 0
    """Where the parts' sizes are themselves estimates: how many runs they rest on."""

    def share(self, times: float) -> Estimated:
        """With `times` as many labels, that fall as these did."""
        parts = [_grown(each, times) for each in self.parts]
        share, (low, high) = stratified(parts)
        if share is None or not self.read:
            return Estimated(share, (low, high))
        # Double sampling (Cochran): the variance between the parts, over the runs that were read.
        total, read = sum(each.population for each in parts), max(self.read, sum(each.seen for each in parts))
        between = sum(each.population / total * (each.hits / each.seen - share) ** 2 for each in parts)
        reach = Z * sqrt(between * max(1 / read - 1 / total, 0))
        return Estimated(share, (max(share - hypot(share - low, reach), 0), min(share + hypot(high - share, reach), 1)))


def _divided(stratum: JudgedStratum, label: str, apart: Sequence[str]) -> _Division | None:
    """Each of `apart` is a part, and so are the judge's other labels together, and the unread runs."""

    def part_of(said: str | None) -> int:
        return -2 if said is None else apart.index(said) if said in apart else -1

    sizes, checked = Counter[int](), dict[int, list[Checked]]()
    for said, count in stratum.said.items():
        sizes[part_of(said)] += count
    for each in stratum.checked:
        checked.setdefault(part_of(each.said), []).append(each)
    read, rest = sizes.total(), stratum.population - len(stratum.examples)
    if part_of(None) in checked:
        sizes[part_of(None)] = rest - read
    if not read or sizes.keys() != checked.keys():
        return None
    # With no label among them, the unread runs are taken to divide as the read ones do.
    scale = rest / sizes.total()
    parts = [_draw(checked[part], label, size * scale) for part, size in sizes.items()]
    parts += [_draw(stratum.examples, label, len(stratum.examples))] if stratum.examples else []
    return _Division(parts, read if scale > 1 else 0)


def _divisions(stratum: JudgedStratum, label: str, called: str | None) -> list[_Division]:
    """The first leaves the judge out. A judge with no name for the label may still have one that goes with it."""
    ways = [(called,), (called, ABSTAINED)] if called else [(said,) for said in sorted(stratum.said)]
    found = (_divided(stratum, label, apart) for apart in ways)
    return [_Division([_draw(stratum.labelled, label, stratum.population)]), *filter(None, found)]


def _tuned(ways: Sequence[_Division], times: float, widest: float) -> Estimated:
    """The judge is used only where it gives a narrower interval than people alone would, around the same share.

    Comparing with people's own interval would favour whichever share is nearer to 0 or 1, and so bias the estimate.
    """
    alone = _grown(ways[0].parts[0], times)

    def width(found: Estimated) -> float:
        low, high = replace(alone, hits=(found.share or 0) * alone.seen).interval
        return found.width / (high - low)

    people, *others = (way.share(times) for way in ways)
    best = min(others, key=width) if others and alone.seen < alone.population else None
    return best if best and width(best) < widest else people


def _joined(shares: Mapping[int, Estimated], weights: Sequence[float]) -> Estimated:
    """By MOVER, as in `stratified`. A stratum that is left out holds none."""
    known = [(weights[place], share, interval) for place, (share, interval) in shares.items() if share is not None]
    unknown = sum(weights[place] for place, each in shares.items() if each.share is None)
    estimate = sum(weight * share for weight, share, _ in known)
    below = hypot(*(weight * (share - low) for weight, share, (low, _) in known))
    above = hypot(*(weight * (high - share) for weight, share, (_, high) in known))
    return Estimated(
        None if unknown else min(estimate, 1), (max(estimate - below, 0), min(estimate + above + unknown, 1))
    )


def _to_halve(strata: Sequence[JudgedStratum], share_with: Callable[[float], Estimated]) -> int | None:
    now, seen = share_with(1), sum(len(each.labelled) for each in strata)
    if now.share is None or now.width < 1e-9:
        return None
    # Each step is one more label, until a stratum runs out of runs.
    steps = range(seen * max(each.population for each in strata))
    times = 1 + bisect_left(steps, True, key=lambda more: share_with(1 + more / seen).width <= now.width / 2) / seen
    return max(round(sum(min(len(each.labelled) * times, each.population) for each in strata)) - seen, 1)


def corrected_share(
    strata: Sequence[JudgedStratum], label: str, called: str | None, fits: Sequence[bool] = (), *, plan: bool = True
) -> Corrected:
    """`called` is the judge's name for it. A stratum that it does not fit has none, unless people gave it."""
    total = sum(each.population for each in strata)
    weights = [each.population / total for each in strata]
    ways = {
        place: _divisions(stratum, label, called)
        for place, stratum in enumerate(strata)
        if stratum.population and (not fits or fits[place] or any(each.label == label for each in stratum.labelled))
    }

    # The best of many ways is a little narrower by luck alone.
    widest = 1 if called else 0.9

    def share_with(times: float) -> Estimated:
        return _joined({place: _tuned(some, times, widest) for place, some in ways.items()}, weights)

    people = _joined({place: some[0].share(1) for place, some in ways.items()}, weights)
    return Corrected(share_with(1), people, _to_halve(strata, share_with) if plan else None)
