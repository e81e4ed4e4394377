"""A dataset is one SQLite file: its questions, and the index of its offline wiki if it has articles."""

import random
import re
import sqlite3
from collections.abc import Iterable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

from react_core.common.errors import LabError, one_line
from react_core.common.language import _
from react_core.common.paths import home
from react_core.datasets.offline_wiki import Article, DocumentWiki, OfflineWiki, write_index
from react_core.files.sqlite_files import reading, writing
from react_core.tasks.catalog import task_named
from react_core.trace import Question, Record

FORMAT_VERSION = 2
PAPER_SEED = 233
_NAME = re.compile(r"\w[\w.-]{0,59}")
_MOST_SEARCH_WORDS = 32


class About(Record):
    task: str
    credit: str
    size: int
    """0 for a folder of documents, which is a wiki alone."""
    has_wiki: bool
    source: str
    """A fingerprint of what the file was built from."""
    sampled_first: int | None


def dataset_folder() -> Path:
    return home() / "datasets"


def is_dataset_name(name: str) -> bool:
    return _NAME.fullmatch(name) is not None


def dataset_file(name: str) -> Path:
    if not is_dataset_name(name):
        raise LabError(
            _(
                "{name!r} cannot name a dataset. Use up to 60 letters, digits, dots and hyphens.",
                name=one_line(name, 70),
            )
        )
    return dataset_folder() / f"{name}.sqlite"


def _reading(file: Path) -> AbstractContextManager[sqlite3.Connection]:
    return reading(
        file, _("The dataset file {file} is missing or damaged. Delete it, then fetch or import it again.", file=file)
    )


@dataclass(frozen=True)
class Dataset:
    file: Path
    about: About

    @property
    def name(self) -> str:
        return self.file.stem

    @property
    def task(self) -> str:
        return self.about.task

    @property
    def wiki(self) -> OfflineWiki | None:
        return (OfflineWiki if len(self) else DocumentWiki)(self.file) if self.about.has_wiki else None

    def __len__(self) -> int:
        return self.about.size

    def _require_questions(self) -> None:
        if not len(self):
            raise LabError(
                _("{name} holds documents and no questions. Choose it as the wiki: --wiki {name}.", name=self.name)
            )

    def _questions(self, condition: str, *values: object) -> list[Question]:
        with _reading(self.file) as database:
            rows = database.execute(f"SELECT position, record FROM questions WHERE {condition}", values).fetchall()
            return [Question.model_validate_json(record).but(dataset=self.name, index=index) for index, record in rows]

    def question(self, index: int) -> Question:
        self._require_questions()
        found = self._questions("position = ?", index) if 0 <= index < len(self) else []
        if not found:
            raise LabError(
                _(
                    "{name} has no question {index}. Choose one from 0 to {n}.",
                    name=self.name,
                    index=index,
                    n=len(self) - 1,
                )
            )
        return found[0]

    def keys_with_facts(self) -> list[tuple[str, int]]:
        """The key and index of each question that has supporting facts."""
        # The stored keys only mark those questions: another release may have made them another way.
        statement = "SELECT json_remove(record, '$.facts'), position FROM questions WHERE facts_key > ''"
        with _reading(self.file) as database:
            return [(Question.model_validate_json(record).key, index) for record, index in database.execute(statement)]

    def search(self, text: str, limit: int = 50) -> list[Question]:
        """The first questions that hold every word of `text`, in any letter case."""
        words = text.encode(errors="replace").decode().casefold().split()[:_MOST_SEARCH_WORDS]
        condition = " AND ".join(["instr(folded, ?)"] * len(words)) or "1"
        return self._questions(f"{condition} ORDER BY position LIMIT ?", *words, limit)  # not translated

    def sample(self, n: int, seed: int = PAPER_SEED) -> list[int]:
        """Up to `n` indices, drawn as the paper draws them. A larger sample starts with every smaller one."""
        self._require_questions()
        if n < 1:
            raise LabError(_("The number of questions must be at least 1."))
        edge = min(self.about.sampled_first or len(self), len(self))
        first, rest = list(range(edge)), list(range(edge, len(self)))
        shuffler = random.Random(seed)
        shuffler.shuffle(first)
        shuffler.shuffle(rest)
        return (first + rest)[:n]


def read_dataset(file: Path) -> Dataset:
    with _reading(file) as database:
        version = database.execute("PRAGMA user_version").fetchone()[0]
        if version > FORMAT_VERSION:
            raise LabError(
                _(
                    "The dataset {name} has format {version}, from a newer release. Upgrade react-lab.",
                    name=file.stem,
                    version=version,
                )
            )
        row = database.execute("SELECT record FROM about").fetchone()
        return Dataset(file, About.model_validate_json(row[0] if row else ""))


def _write_questions(database: sqlite3.Connection, task: str, questions: Iterable[Question]) -> int:
    database.execute("CREATE TABLE questions (position INTEGER PRIMARY KEY, facts_key TEXT, folded TEXT, record TEXT)")
    database.execute("CREATE INDEX questions_by_facts_key ON questions (facts_key)")
    rows = (
        (
            position,
            question.key if question.facts else None,
            question.text.casefold(),
            question.but(task=task).model_dump_json(exclude_defaults=True),
        )
        for position, question in enumerate(questions)
    )
    return database.executemany("INSERT INTO questions VALUES (?, ?, ?, ?)", rows).rowcount


def write_dataset(
    name: str,
    task: str,
    credit: str,
    questions: Iterable[Question],
    articles: Iterable[Article] = (),
    *,
    source: str = "",
    sampled_first: int | None = None,
) -> Dataset:
    """Stream all the questions, then all the articles, into a file that appears only once it is whole.

    With `sampled_first`, samples come from that many leading questions until they run out.
    """
    task_named(task)
    file = dataset_file(name)
    with writing(file) as database:
        database.execute(f"PRAGMA user_version = {FORMAT_VERSION}")
        size = _write_questions(database, task, questions)
        remaining = iter(articles)
        first = next(remaining, None)
        if size < 1 and not (first and first.passages):
            raise LabError(
                _("There are no questions for the dataset {name}. Choose a file that holds some.", name=name)
            )
        if first:
            write_index(database, chain([first], remaining))
        about = About(
            task=task, credit=credit, size=size, has_wiki=bool(first), source=source, sampled_first=sampled_first
        )
        database.execute("CREATE TABLE about (record TEXT)")
        database.execute("INSERT INTO about VALUES (?)", (about.model_dump_json(),))
    return Dataset(file, about)
