"""Reads the source files of the built-in datasets."""

import ast
import csv
import json
import re
import tomllib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from react_core.datasets.offline_wiki import Article
from react_core.datasets.sentences import join_sentences, split_sentences
from react_core.trace import Fact, Question

Contents = tuple[Iterable[Question], Iterable[Article]]

_NUMPY_TOKEN = re.compile(r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|[\[\]]|\b\d+\b""")


def _json_lines(file: Path) -> Iterator[dict[str, Any]]:
    with file.open(encoding="utf-8") as lines:
        yield from map(json.loads, lines)


def resolve_facts(places: Iterable[Sequence[Any]], paragraphs: Mapping[str, Sequence[str]]) -> tuple[Fact, ...]:
    """Facts from pairs of title and sentence number. HotpotQA has a few that point nowhere, which are left out."""
    return tuple(
        Fact(title=title, sentence=paragraphs[title][number], paragraph=" ".join(paragraphs[title]))
        for title, number in places
        if 0 <= number < len(paragraphs.get(title, ()))
    )


def _starter_articles(article_file: Path) -> list[Article]:
    return [
        Article(row["title"], tuple(row["sentences"]), tuple(row.get("redirects", ())), bool(row.get("disambiguation")))
        for row in _json_lines(article_file)
    ]


def read_starter(question_file: Path, article_file: Path) -> Contents:
    articles = _starter_articles(article_file)
    paragraphs = {article.title: article.sentences for article in articles}
    questions = (
        Question(
            text=row.get("question") or row["claim"],
            gold=row.get("answer") or row["label"],
            aliases=tuple(row.get("aliases", ())),
            kind=row.get("type", ""),
            facts=tuple(
                fact.but(paragraph=join_sentences(paragraphs[fact.title]))
                for fact in resolve_facts(row["supporting_facts"], paragraphs)
            ),
        )
        for row in _json_lines(question_file)
    )
    return questions, articles


def read_toolbox(file: Path, starter_articles: Path) -> Contents:
    listed = tomllib.loads(file.read_text(encoding="utf-8"))
    articles = [
        Article(row["title"], tuple(split_sentences(row["text"])), tuple(row.get("redirects", ())))
        for row in listed["articles"]
    ]
    questions = (Question(text=row["text"], gold=row.get("answer"), kind=row["kind"]) for row in listed["tasks"])
    return questions, [*articles, *_starter_articles(starter_articles)]


def read_hotpotqa(file: Path) -> Contents:
    rows = json.loads(file.read_bytes())
    return (Question(text=row["question"], gold=row["answer"], kind=row["type"]) for row in rows), ()


def read_fever(file: Path) -> Contents:
    return (Question(text=row["claim"], gold=row["label"]) for row in _json_lines(file)), ()


def numpy_columns(cell: str) -> dict[str, list[Any]]:
    """The repr of a dictionary of NumPy arrays. Only strings, whole numbers and square brackets are read."""
    nested: list[list[Any]] = [[]]
    for token in _NUMPY_TOKEN.findall(cell):
        if token == "[":
            nested.append([])
        elif token == "]":
            closed = nested.pop()
            nested[-1].append(closed)
        else:
            nested[-1].append(int(token) if token.isdigit() else ast.literal_eval(token))
    return dict(zip(nested[0][::2], nested[0][1::2], strict=True))


def read_hotpotqa_csv(file: Path) -> Contents:
    questions: list[Question] = []
    articles: dict[str, tuple[str, ...]] = {}
    with file.open(encoding="utf-8", newline="") as lines:
        for row in csv.DictReader(lines):
            context, support = numpy_columns(row["context"]), numpy_columns(row["supporting_facts"])
            paragraphs = {
                title: tuple(sentence.strip() for sentence in sentences)
                for title, sentences in zip(context["title"], context["sentences"], strict=True)
            }
            facts = resolve_facts(zip(support["title"], support["sent_id"], strict=True), paragraphs)
            questions.append(Question(text=row["question"], gold=row["answer"], kind=row["type"], facts=facts))
            articles.update(paragraphs)
    return questions, (Article(title, tuple(filter(None, sentences))) for title, sentences in articles.items())
