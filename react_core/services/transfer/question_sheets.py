"""Previews a file of questions, and makes a dataset of it."""

import json
import re
import tempfile
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from react_core.common.errors import LabError, one_line
from react_core.common.language import N_, _, ngettext
from react_core.common.progress import SILENT, Watcher
from react_core.datasets.catalog import BUILT_IN
from react_core.datasets.dataset import About, dataset_file, read_dataset, write_dataset
from react_core.datasets.documents import files_in, is_document, read_documents
from react_core.datasets.offline_wiki import Article
from react_core.datasets.own_questions import COLUMNS, question_in
from react_core.datasets.wiki import WIKI_WORDS
from react_core.files.problems import Problem, Problems
from react_core.files.sheets import read_rows
from react_core.files.text import encoding_of
from react_core.records.filters import RunFilter
from react_core.services.lab import Lab
from react_core.services.runs.facts import attach_facts
from react_core.store.listing import count_runs
from react_core.tasks.catalog import SERVER_DATASET, task_named
from react_core.tasks.plugins import read_folder
from react_core.trace import Question, stable_id

_SHOWN = 5
_RESERVED = (*BUILT_IN, SERVER_DATASET, "custom", *WIKI_WORDS)
_Read = tuple[Question | None, list[Article]]


@dataclass
class QuestionsFound:
    task: str = ""
    questions: int = 0
    with_gold: int = 0
    with_facts: int = 0
    articles: int = 0
    passages: int = 0
    """Of a folder of documents, which has no questions."""
    untitled: int = 0
    """Rows whose paragraphs have no title to search for."""
    kinds: Counter[str] = field(default_factory=Counter)
    first: list[Question] = field(default_factory=list)
    problems: Problems = field(default_factory=Problems)
    fingerprint: str = ""
    encoding: str = ""
    gold_column: str = ""

    @property
    def summary(self) -> str:
        if self.passages:
            return ngettext(
                "Documents: {documents:,}, in {n:,} passage.",
                "Documents: {documents:,}, in {n:,} passages.",
                self.passages,
                documents=self.articles,
            )
        task = task_named(self.task)
        if task.rewarded:  # not translated: only the command line imports a folder
            counts = f"{task.noun}s: {self.questions:,}"
            kinds = ", ".join(f"{kind} {count:,}" for kind, count in sorted(self.kinds.items()) if kind)
            return f"{counts} ({kinds})." if kinds else f"{counts}."
        if self.task == "claim":
            parts = [
                _(
                    "Claims: {questions:,} ({with_gold:,} with a gold answer, {with_facts:,} with facts).",
                    questions=self.questions,
                    with_gold=self.with_gold,
                    with_facts=self.with_facts,
                )
            ]
        else:
            parts = [
                _(
                    "Questions: {questions:,} ({with_gold:,} with a gold answer, {with_facts:,} with facts).",
                    questions=self.questions,
                    with_gold=self.with_gold,
                    with_facts=self.with_facts,
                )
            ]
        parts += [
            _("Articles for the offline wiki: {n:,}.", n=self.articles)
            if self.articles
            else _("Runs will use the live wiki.")
        ]
        parts += [_("Rows whose paragraphs are left out, for having no title: {n:,}.", n=self.untitled)] * bool(
            self.untitled
        )
        parts += [
            _("Gold answers are from the column {gold_column!r}.", gold_column=one_line(self.gold_column, 40))
        ] * bool(self.gold_column)
        return " ".join(parts + [_("Read as {encoding}.", encoding=self.encoding)] * bool(self.encoding))


@dataclass(frozen=True)
class QuestionsImported:
    name: str
    found: QuestionsFound
    already_there: bool
    runs_given_facts: int

    @property
    def summary(self) -> str:
        if self.found.passages:  # not translated: only the command line imports a folder
            saved = "Already there" if self.already_there else "Saved"
            return f"{saved} as the wiki {self.name}. To search it, run with --wiki {self.name}."
        parts = [
            _("Already there as the dataset {name}.", name=self.name)
            if self.already_there
            else _("Saved as the dataset {name}.", name=self.name)
        ]
        if self.runs_given_facts:
            parts.append(_("Stored runs that gained supporting facts: {n:,}.", n=self.runs_given_facts))
        return " ".join(parts)


def _content(question: Question) -> str:
    """In a fixed form, so that a file still matches the dataset that an earlier release made of it."""
    fields = {"text", "gold", "task", "dataset", "index", "kind", "facts", "details"}
    return question.model_dump_json(include=fields | {"aliases"} if question.aliases else fields)


# not translated
def _each_document(folder: Path, found: QuestionsFound, watcher: Watcher) -> Iterator[_Read]:
    files, found.task = files_in(folder), "qa"
    for article in read_documents(folder, files if any(map(is_document, files)) else [], found.problems):
        watcher.check()
        watcher.on_note("Reading the documents", (found.articles + found.problems.count) / len(files))
        found.articles += 1
        found.passages += len(article.passages)
        found.fingerprint = stable_id(found.fingerprint, article)
        yield None, [article]


# not translated
def _each_in_folder(folder: Path, found: QuestionsFound, watcher: Watcher) -> Iterator[_Read]:
    questions = read_folder(folder, found.problems, watcher)
    if not questions and not found.problems:
        yield from _each_document(folder, found, watcher)
        if found.articles:
            return
    if not questions:
        nothing = "It holds no ALFWorld games, WebShop files, or Markdown or text documents."
        cause = found.problems.kept[0] if found.problems else nothing
        raise LabError(f"Nothing was read from the folder {folder}. {cause} Choose another folder, or a file.")
    found.task, found.questions, found.first = questions[0].task, len(questions), list(questions[:_SHOWN])
    for question in questions:
        found.kinds[question.kind] += 1
        found.fingerprint = stable_id(found.fingerprint, _content(question))
        yield question, []


def _each(path: Path, found: QuestionsFound, watcher: Watcher) -> Iterator[_Read]:
    """With each question, the articles that no earlier one brought."""
    if path.is_dir():
        yield from _each_in_folder(path, found, watcher)
        return
    titles: set[str] = set()
    rows, found.encoding = read_rows(path, COLUMNS), encoding_of(path)
    for row in rows:
        watcher.check()
        if isinstance(row, Problem):
            found.problems.add(row)
            continue
        try:
            question, paragraphs = question_in(row)
            found.task = found.task or question.task
            if question.task != found.task:
                raise LabError(_("Questions and claims cannot share a dataset. Put them in separate files."))
        except LabError as error:
            found.problems.add(Problem(row.line, str(error)))
            continue
        if found.questions % 500 == 0:
            watcher.on_note(_("Reading the file"), row.share)
        new = {title: body for title, body in paragraphs.items() if title not in titles}
        titles.update(new)
        found.questions += 1
        found.with_gold += question.gold is not None
        found.gold_column = found.gold_column or (row.headings or {}).get("gold", "")
        found.with_facts += bool(question.facts)
        found.articles = len(titles)
        found.untitled += not paragraphs and row.text("context") not in ("", "[]")
        found.first += [question][: _SHOWN - len(found.first)]
        found.fingerprint = stable_id(found.fingerprint, _content(question), json.dumps(new))
        yield question, [Article(title, body) for title, body in new.items()]
    if not found.questions:
        cause = found.problems.kept[0] if found.problems else _("It has no row below its headings.")
        raise LabError(
            _(
                "No question was found in {file}. {our_cause} Each needs a question or a claim.",
                file=path.name,
                our_cause=cause,
            )
        )


def preview_questions(path: Path, watcher: Watcher = SILENT) -> QuestionsFound:
    found = QuestionsFound()
    for _unused in _each(path, found, watcher):
        pass
    return found


def default_dataset_name(file_name: str) -> str:
    name = re.sub(r"[^\w.]+", "-", Path(file_name.removesuffix(".gz")).stem).strip("-.")[:56] or "questions"
    return f"my-{name}" if name.casefold() in _RESERVED else name


def _about(file: Path) -> About | None:
    try:
        return read_dataset(file).about
    except LabError:
        return None


def import_questions(lab: Lab, path: Path, name: str | None = None, watcher: Watcher = SILENT) -> QuestionsImported:
    """A dataset of the same name is replaced only while no run refers to its questions."""
    lab.require_owner(N_("import questions"))
    name = default_dataset_name(path.resolve().name if path.is_dir() else path.name) if name is None else name.strip()
    if name.casefold() in _RESERVED:
        raise LabError(_("The name {name!r} belongs to a built-in dataset or wiki. Choose another.", name=name))
    file, found = dataset_file(name), QuestionsFound()
    with (
        tempfile.TemporaryFile("w+", encoding="utf-8") as asked,
        tempfile.TemporaryFile("w+", encoding="utf-8") as read,
    ):
        for question, brought in _each(path, found, watcher):
            if question:
                print(question.model_dump_json(), file=asked)
            read.writelines(json.dumps(vars(article)) + "\n" for article in brought)
        old = _about(file)
        already_there = old is not None and old.source == found.fingerprint
        if old and bool(old.size) != bool(found.questions):
            raise LabError(
                _("The name {name!r} is taken by a dataset. Choose another.", name=name)
                if old.size
                else _("The name {name!r} is taken by a wiki. Choose another.", name=name)
            )
        in_use = file.exists() and found.questions and count_runs(lab.db, RunFilter(dataset=[name], purpose=()))
        if in_use and not already_there:
            raise LabError(
                _("The dataset {name!r} holds other questions, which stored runs use. Choose another name.", name=name)
            )

        def articles() -> Iterator[Article]:
            for done, line in enumerate(read):
                watcher.check()
                if done % 500 == 0:
                    watcher.on_note(_("Indexing the articles"), done / found.articles)
                yield Article(**json.loads(line))

        asked.seek(0)
        read.seek(0)
        if not already_there:
            questions = map(Question.model_validate_json, asked)
            # not translated
            write_dataset(name, found.task, f"From {path.name}", questions, articles(), source=found.fingerprint)
    return QuestionsImported(name, found, already_there, attach_facts(lab.db) if found.with_facts else 0)
