"""Text search over runs: FTS5 on SQLite, a tsvector on PostgreSQL. Notes are few, and are simply scanned."""

import re
import unicodedata

from sqlalchemy import Connection, Integer, Select, TextualSelect, column, false, select, text

from react_core.common.fulltext import searchable, words_of
from react_core.common.json_text import unescaped
from react_core.common.storable import plain
from react_core.store.annotators import spelling_of
from react_core.store.schema import labels, runs
from react_core.trace import Run

# PostgreSQL refuses a tsvector over 1 MB.
_MOST_PER_FIELD = 10_000
_MOST_PER_RUN = 150_000
_ACCENT = re.compile("[\u0300-\u036f]")


def _folded(words: str) -> str:
    """PostgreSQL keeps accents, and in some locales it lowers only ASCII."""
    return _ACCENT.sub("", unicodedata.normalize("NFKD", plain(words)).casefold())


def _text_of(run: Run) -> str:
    """Without the prompt and the tools: a word of a policy would find every run that was given it."""
    parts = [run.id, run.source_id, run.question.text, run.question.gold, run.answer, *run.plain_metadata.values()]
    for step in run.steps:
        parts += [step.speaker, step.message, step.thought, step.action]
        parts += [unescaped(call.observation[:_MOST_PER_FIELD]) for call in step.tool_calls if call.observation]
    return searchable(_folded("\n".join(part[:_MOST_PER_FIELD] for part in parts if part)[:_MOST_PER_RUN]))


def index_run(connection: Connection, seq: int, run: Run) -> None:
    if connection.dialect.name == "sqlite":
        statement = "INSERT OR REPLACE INTO run_text (rowid, words) VALUES (:seq, :words)"
    else:
        statement = (
            "INSERT INTO run_text (seq, words) VALUES (:seq, to_tsvector('simple', :words)) "
            "ON CONFLICT (seq) DO UPDATE SET words = excluded.words"
        )
    connection.execute(text(statement), {"seq": seq, "words": _text_of(run)})


def words_to_find(note: str) -> str:
    """With a space on either side of each."""
    return f" {' '.join(words_of(_folded(note)))} "


def noted_with(query: str, person: str) -> Select[int]:
    """The `seq` of each run on which this person's notes, or with none named anyone's, hold every word of the query."""
    holding = [labels.c.note_words.contains(f" {word} ") for word in words_of(_folded(query))] or [false()]
    whose = [labels.c.annotator == spelling_of(person)] if person else []
    noted = runs.alias("noted")
    statement = select(noted.c.seq).join_from(labels, noted)
    return statement.where(labels.c.note_words.is_not(None), labels.c.current, *whose, *holding)


def matching(query: str, *, is_sqlite: bool) -> TextualSelect:
    """The `seq` of each run that holds every word of the query."""
    quoted = " ".join('"' + word.replace('"', " ") + '"' for word in words_of(_folded(query))) or '""'
    if is_sqlite:
        statement = "SELECT rowid AS seq FROM run_text WHERE run_text MATCH :words"
    else:
        statement = "SELECT seq FROM run_text WHERE words @@ websearch_to_tsquery('simple', :words)"
    return text(statement).bindparams(words=quoted).columns(column("seq", Integer))
