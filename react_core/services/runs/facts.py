"""Gives questions and stored runs the supporting facts that the datasets here know."""

import threading
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from react_core.common.paths import home
from react_core.datasets.catalog import BUILT_IN, Dataset, datasets, open_dataset
from react_core.datasets.dataset import dataset_folder
from react_core.records.filters import RunFilter
from react_core.store.database import Database
from react_core.store.housekeeping import restate_questions
from react_core.store.listing import each_run
from react_core.trace import Question

# These have no paragraphs, and building them only to learn that would be slow.
_WITHOUT_FACTS = ("hotpotqa", "fever", "alfworld", "webshop")
# A room asks all at once, and each would read every dataset.
_READING = threading.Lock()


@dataclass(frozen=True)
class _Known:
    names: frozenset[str]
    places: dict[str, tuple[Dataset, int]]
    """By question key."""


@lru_cache(maxsize=1)
def _known_in(folder: Path, state: tuple[object, ...]) -> _Known:
    infos = datasets()
    places: dict[str, tuple[Dataset, int]] = {}
    for info in infos:
        if info.ready and info.name not in _WITHOUT_FACTS:
            dataset = open_dataset(info.name)
            for key, index in dataset.keys_with_facts():
                places.setdefault(key, (dataset, index))
    return _Known(frozenset(info.name for info in infos), places)


def _known() -> _Known:
    packs = home() / "packs"
    folders = [dataset_folder(), *(packs / recipe.pack for recipe in BUILT_IN.values() if recipe.pack)]
    with _READING:
        return _known_in(folders[0], tuple(folder.exists() and folder.stat().st_mtime_ns for folder in folders))


def with_known_facts(question: Question) -> Question:
    """A question that belongs to no dataset here also joins the one whose offline wiki holds its facts."""
    if question.facts or question.key not in (known := _known()).places:
        return question
    dataset, index = known.places[question.key]
    source = dataset.question(index)
    question = question.but(facts=source.facts, kind=question.kind or source.kind)
    return question if question.dataset in known.names else question.but(dataset=dataset.name, index=index)


def attach_facts(db: Database) -> int:
    """Returns how many ended runs gained facts. A run that was made here keeps the dataset that it ran on."""

    def restated(question: Question, imported: bool) -> Question:
        known = with_known_facts(question)
        return known if imported else question.but(facts=known.facts)

    places = _known().places
    ended = each_run(db, RunFilter(outcome=("right", "wrong", "unscored"), recorded=False))
    return restate_questions(db, [row.id for row in ended if row.question_key in places], restated)
