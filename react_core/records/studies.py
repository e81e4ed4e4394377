"""A study is a seeded sample of runs, and the label set that its annotators use."""

from dataclasses import dataclass

from react_core.records.set_revisions import LabelSet
from react_core.trace import Record

Member = tuple[str, int]
"""A run's id, and the index of its stratum."""


class Stratum(Record):
    style: str
    outcome: str
    """Right, wrong or unscored, before anyone labelled."""
    population: int
    sampled: int


class Study(LabelSet):
    name: str
    batches: tuple[str, ...]
    seed: int
    size: int | None
    """How many runs are drawn from each stratum. None takes them all."""
    show_suggestions: bool = False
    strata: tuple[Stratum, ...] = ()
    whole_batch: bool = False
    """Made with no set-up. It takes in the runs that its batch gains later."""

    @property
    def sampled(self) -> int:
        return sum(stratum.sampled for stratum in self.strata)


class AnnotatorProgress(Record):
    labelled: int = 0
    skipped: int = 0


@dataclass(frozen=True)
class StudyLoss:
    study: Study
    runs: int
    """Of its sample. With none, it only stands for fewer runs afterwards."""
    labels: int


@dataclass(frozen=True)
class Loss:
    runs: int
    labels: dict[str, int]
    """By annotator. A note or a ruling counts as one."""
    studies: tuple[StudyLoss, ...]
