"""A study is a seeded sample of runs, and the label set that its annotators use."""

import re
from dataclasses import dataclass

from react_core.common.language import reworded
from react_core.records.filters import ENDED, RunFilter
from react_core.records.set_revisions import LabelSet
from react_core.trace import Record

Member = tuple[str, int]
"""A run's id, and the index of its stratum."""


def study_title(name: str) -> str:
    """A name that the app made up is stored in English, and shown in the reader's language."""
    return reworded(name) if re.fullmatch(r"Study \d+|(All of|ReAct and CoT in) \S.*", name) else name


class Stratum(Record):
    style: str
    outcome: str
    """Right, wrong or unscored, before anyone labelled."""
    population: int
    sampled: int


class StudyFilter(Record):
    """The Library's filter that a study was drawn within, apart from its batches."""

    text: str = ""
    style: tuple[str, ...] = ()
    model: tuple[str, ...] = ()
    outcome: tuple[str, ...] = ()
    label: tuple[str | None, ...] = ()
    metadata: tuple[tuple[str, str], ...] = ()
    viewer: str = ""
    """Whose labels and notes it went by, if not everyone's."""
    loose: bool = False
    """Whether it took runs that are in no batch."""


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
    filter: StudyFilter = StudyFilter()
    picked: bool = False
    """Its runs were picked by hand, and so stand for no others."""
    former_names: tuple[str, ...] = ()

    @property
    def shown_name(self) -> str:
        return study_title(self.name)

    @property
    def is_built_in(self) -> bool:
        """A lesson's or the recordings', which the app makes again whenever it is missing."""
        return not (self.size or self.whole_batch or self.picked)

    @property
    def population(self) -> RunFilter:
        """The runs that its sample stands for."""
        if self.size is None:
            return RunFilter(study=self.name)
        return RunFilter(
            **self.filter.model_dump(exclude={"style", "outcome", "loose"}),
            batch=[*self.batches, *[None] * self.filter.loose],
            style=sorted({stratum.style for stratum in self.strata}),
            outcome=self.filter.outcome or ENDED,
            touched=False,
            drawn_by=self.name,
        )

    @property
    def sampled(self) -> int:
        return sum(stratum.sampled for stratum in self.strata)


class AnnotatorProgress(Record):
    labelled: int = 0
    skipped: int = 0
    noted: int = 0
    """Runs with a note, whether or not they have a label."""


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
