"""An encyclopedia in one SQLite file, with a full-text index."""

import json
import re
import sqlite3
import unicodedata
from collections.abc import Iterable
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path

from rapidfuzz import fuzz, process
from rapidfuzz.distance import OSA

from react_core.common.fulltext import searchable, words_of
from react_core.common.language import _
from react_core.datasets.wiki import Page
from react_core.files.sqlite_files import reading

_SCHEMA = (
    "CREATE TABLE articles (id INTEGER PRIMARY KEY, title TEXT UNIQUE, sentences TEXT, disambiguation INTEGER)",
    "CREATE TABLE names (key TEXT, name TEXT, redirect INTEGER, article INTEGER)",
    "CREATE VIRTUAL TABLE words USING fts5(names, body, content='', tokenize='unicode61 remove_diacritics 2')",
    "CREATE VIRTUAL TABLE vocabulary USING fts5vocab(words, 'col')",
    "CREATE TABLE spellings (length INTEGER PRIMARY KEY, terms TEXT)",
    "CREATE TABLE common (term TEXT PRIMARY KEY) WITHOUT ROWID",
    "CREATE TABLE passages (id INTEGER PRIMARY KEY, article INTEGER, headings TEXT, body TEXT)",
    "CREATE VIRTUAL TABLE stems USING fts5(headings, body, content='', "
    "tokenize='porter unicode61 remove_diacritics 2')",
)
_COMMON_FROM = 5000
"""A word in this many articles still ranks the results, but is too costly to select them."""
_FINISHING = (
    "CREATE INDEX names_by_key ON names (key)",
    "CREATE INDEX names_by_article ON names (article)",
    "INSERT INTO words (words) VALUES ('optimize')",
    "INSERT INTO spellings SELECT length(term), group_concat(term, ' ') FROM vocabulary WHERE col = 'names' GROUP BY 1",
    f"INSERT OR IGNORE INTO common SELECT term FROM vocabulary WHERE doc >= {_COMMON_FROM}",
)
_PAGE = """
    SELECT title, sentences, disambiguation FROM names JOIN articles ON id = article WHERE key = ?
    ORDER BY name = ? DESC, lower(name) = lower(?) DESC, redirect, id LIMIT 1
"""
_CANDIDATES = """
    SELECT title, key
    FROM (SELECT rowid, bm25(words, 10, 1) AS score FROM words WHERE words MATCH ? ORDER BY score LIMIT 50) AS best
    JOIN articles ON id = best.rowid JOIN names ON article = id ORDER BY score, id
"""
_PASSAGES = """
    SELECT title, headings, body, score
    FROM (SELECT rowid, bm25(stems, 3, 1) AS score FROM stems WHERE stems MATCH ? ORDER BY score LIMIT 3) AS best
    JOIN passages ON passages.id = best.rowid JOIN articles ON articles.id = article ORDER BY score, passages.id
"""
_EMPTY_WORDS = re.compile(
    "an?|the|of|in|on|at|to|by|for|from|with|about|and|or|is|are|was|were|be|do|does|did|can|i|we|you|it|my|our|s"
    "|this|that|there|what|which|who|when|where|why|how"
)
"""A passage that shares only these with a query is no match."""
_MOST_QUERY_CHARACTERS = 300
_MOST_QUERY_WORDS = 24
_CLOSE_NAME = 80
_ACCENT = re.compile("[\u0300-\u036f]")


@dataclass(frozen=True)
class Article:
    title: str
    sentences: tuple[str, ...]
    redirects: tuple[str, ...] = ()
    disambiguation: bool = False
    passages: tuple[tuple[str, str], ...] = ()
    """Of a document, which is found by its words too: each passage's headings and text."""


def _storable(text: str) -> str:
    return text.encode(errors="replace").decode()


def title_key(name: str) -> str:
    """The same for names that differ only in case, accents, spacing or surrounding quotes."""
    plain = _ACCENT.sub("", unicodedata.normalize("NFKD", name.casefold())).replace("_", " ").replace("’", "'")
    return unicodedata.normalize("NFC", " ".join(plain.strip(' "“”').split()))


def write_index(connection: sqlite3.Connection, articles: Iterable[Article]) -> None:
    """Add the index's tables to a database, and commit. Of two articles with one title, the first is kept."""
    with connection:
        for statement in _SCHEMA:
            connection.execute(statement)
        for article in articles:
            _write_article(connection, article)
        for statement in _FINISHING:
            connection.execute(statement)


def _write_article(connection: sqlite3.Connection, article: Article) -> None:
    names = [_storable(name).strip() for name in (article.title, *article.redirects)]
    sentences = [_storable(sentence).strip() for sentence in article.sentences if sentence.strip()]
    added = connection.execute(
        "INSERT OR IGNORE INTO articles VALUES (NULL, ?, ?, ?)",
        (names[0], json.dumps(sentences, ensure_ascii=False), article.disambiguation),
    )
    if not added.rowcount:
        return
    rows = [(title_key(name), name, place > 0, added.lastrowid) for place, name in enumerate(names)]
    connection.executemany("INSERT INTO names VALUES (?, ?, ?, ?)", rows)
    connection.execute(
        "INSERT INTO words (rowid, names, body) VALUES (?, ?, ?)",
        (added.lastrowid, searchable(" ".join(names)), searchable(" ".join(sentences))),
    )
    for headings, body in article.passages:
        row = connection.execute("INSERT INTO passages VALUES (NULL, ?, ?, ?)", (added.lastrowid, headings, body))
        connection.execute(
            "INSERT INTO stems (rowid, headings, body) VALUES (?, ?, ?)",
            (row.lastrowid, searchable(headings), searchable(body)),
        )


class OfflineWiki:
    def __init__(self, path: Path) -> None:
        self._path = path.absolute()

    def _reading(self) -> AbstractContextManager[sqlite3.Connection]:
        return reading(
            self._path, _("Cannot read the offline wiki {path}. Fetch or import its dataset again.", path=self._path)
        )

    def page(self, title: str) -> Page | None:
        name = _storable(title).strip()
        with self._reading() as connection:
            row = connection.execute(_PAGE, (title_key(name), name, name)).fetchone()
            # Chinese sets the title of a work in marks, which are no part of it.
            if not row and (bare := name.replace("《", "").replace("》", "").strip("「」")) != name:
                row = connection.execute(_PAGE, (title_key(bare), bare, bare)).fetchone()
            return Page(row[0], tuple(json.loads(row[1])), disambiguation=bool(row[2])) if row else None

    def similar(self, query: str) -> list[str]:
        query = query[:_MOST_QUERY_CHARACTERS]
        terms = _terms(query)
        if not terms:
            return []
        with self._reading() as connection:
            expression = _expression(connection, terms)
            candidates = connection.execute(_CANDIDATES, (expression,)).fetchall()
        wanted = title_key(query)
        # The sort is stable: names that look like the query come first, and the rest keep their BM25 order.
        candidates.sort(key=lambda candidate: -_closeness(wanted, candidate[1]))
        return list(dict.fromkeys(title for title, _unused in candidates))[:6]


class DocumentWiki(OfflineWiki):
    """Nobody can guess the titles of someone's own documents, so a query that is none finds passages."""

    def page(self, title: str) -> Page | None:
        if named := super().page(title):
            return named
        terms = [f'"{term}"' for term in _terms(title[:_MOST_QUERY_CHARACTERS]) if not _EMPTY_WORDS.fullmatch(term)]
        with self._reading() as connection:
            found = connection.execute(_PASSAGES, (" OR ".join(terms) or '""',)).fetchall()
        if not found or (best := super().page(found[0][0])) is None:
            return None
        # Scores are negative. A passage that is not half as good as the best would only distract.
        shown = [f"[{headings}] {body}" for _unused, headings, body, score in found if score <= found[0][3] / 2]
        return replace(best, passages=" ".join(shown))


def _terms(query: str) -> list[str]:
    """Unspaced text is cut into overlapping pairs of characters, so that a part of it can match."""
    terms: list[str] = []
    for word in words_of(query):
        terms += [" ".join(pair) for pair in pairwise(word.split())] or [word.lower()]
    return list(dict.fromkeys(terms))[:_MOST_QUERY_WORDS]


def _expression(connection: sqlite3.Connection, terms: list[str]) -> str:
    common = [term for term in terms if connection.execute("SELECT 1 FROM common WHERE term = ?", (term,)).fetchone()]
    rare = [term for term in terms if term not in common and _occurs(connection, f'"{term}"')]
    untitled = [term for term in terms if term not in common and not _occurs(connection, f'names: "{term}"')]
    selecting = [f'"{term}"' for term in rare]
    selecting += [f'names: "{fixed}"' for term in untitled for fixed in _respellings(connection, title_key(term))]
    ranking = [f'"{term}"' for term in common]
    if not selecting:
        return " AND ".join(ranking) or '""'
    either = " OR ".join(selecting)
    return f"({either}) AND ({' OR '.join([either, *ranking])})" if ranking else either


def _occurs(connection: sqlite3.Connection, expression: str) -> bool:
    return connection.execute("SELECT 1 FROM words WHERE words MATCH ? LIMIT 1", (expression,)).fetchone() is not None


def _respellings(connection: sqlite3.Connection, term: str) -> list[str]:
    """Words of titles that are a slip or two away from `term`."""
    if len(term) < 4 or not term.isalpha():
        return []
    slips = 1 if len(term) < 7 else 2
    lengths = (len(term) - slips, len(term) + slips)
    rows = connection.execute("SELECT terms FROM spellings WHERE length BETWEEN ? AND ?", lengths)
    known = " ".join(terms for (terms,) in rows).split()
    return [match[0] for match in process.extract(term, known, scorer=OSA.distance, score_cutoff=slips, limit=3)]


def _closeness(wanted: str, key: str) -> float:
    """From 80 to 100 for a name that looks like the query, with or without its `(qualifier)`; otherwise 0."""
    return max(fuzz.ratio(wanted, form, score_cutoff=_CLOSE_NAME) for form in (key, key.partition(" (")[0]))
