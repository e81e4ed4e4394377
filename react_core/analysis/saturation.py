"""Whether reading more runs still turns up new modes."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

ENOUGH = 20
"""Labelled runs in a row with no new mode."""


class Saturation(NamedTuple):
    curve: list[int]
    """How many modes had turned up after each run."""
    quiet: int
    """The runs that have been labelled since the last new mode."""
    unlabelled: int
    """Runs that have only a note. Any of them may hold a new mode."""

    @property
    def reached(self) -> bool:
        return self.quiet >= ENOUGH and not self.unlabelled


def saturation(runs: Iterable[Collection[str]]) -> Saturation:
    """`runs` gives the modes of each, in the order of reading."""
    seen: set[str] = set()
    curve, quiet, unlabelled = [], 0, 0
    for modes in runs:
        quiet = quiet + bool(modes) if seen.issuperset(modes) else 0
        unlabelled += not modes
        seen.update(modes)
        curve.append(len(seen))
    return Saturation(curve, quiet, unlabelled)
