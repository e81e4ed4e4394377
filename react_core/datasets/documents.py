"""Reads a folder of Markdown and text documents as articles, each cut into passages."""

# not translated: the whole file. Only the command line imports a folder.

import html
import re
import textwrap
from collections.abc import Iterator
from pathlib import Path

from markdown_it import MarkdownIt
from markdown_it.token import Token

from react_core.common.errors import LabError
from react_core.common.storable import plain
from react_core.datasets.offline_wiki import Article, title_key
from react_core.datasets.sentences import split_sentences
from react_core.files.problems import Problem, Problems
from react_core.files.text import open_text

_MARKDOWN, _TEXT = (".md", ".markdown", ".mdx"), (".txt", ".text")
_PASSAGE_CHARACTERS = 600
_FRONT_MATTER = re.compile(r"\A---[ \t]*\n((?:[\w-]+:.*\n)(?:.*\n){0,200}?)---[ \t]*(?:\n|\Z)")
_TITLE_LINE = re.compile(r"^title:(.*)", re.MULTILINE)
_MARKUP = re.compile(r"<!--.{0,5000}?-->|<[^<>]{1,2000}>", re.DOTALL)
_WRAP = re.compile(r"\n(?![ \t]*(?:\n|[-*•] |\d{1,3}[.)] ))(?<!\n\n)")
"""A line break inside a paragraph of plain text."""

Section = tuple[tuple[str, ...], list[str]]
"""The headings that it stands under, and its paragraphs."""


def _inline(token: Token) -> str:
    spaces = {"softbreak": " ", "hardbreak": "\n"}
    # What looks like a tag may be a placeholder, such as <order id>, so only line breaks and closing tags go.
    parts = (
        re.sub(r"^<(br|/|!--).*", " ", each.content) if each.type == "html_inline" else each.content
        for each in (child.copy(content=spaces.get(child.type, child.content)) for child in token.children or ())
    )
    return "".join(parts).strip()


def _markdown(text: str) -> Iterator[Section]:
    """A table's row is a line that names its columns, so that it can be read alone."""
    levels: dict[str, str] = {}
    paragraphs: list[str] = []
    columns: list[str] = []
    cells: list[str] = []
    inside = ""
    for token in MarkdownIt("commonmark").enable("table").parse(text):
        if token.type == "inline" and re.fullmatch(r"h\d", inside):
            yield tuple(levels.values()), paragraphs
            levels, paragraphs = {tag: each for tag, each in levels.items() if tag < inside}, []
            levels[inside] = " ".join(_inline(token).split())
        elif token.type == "inline":
            {"th": columns, "td": cells}.get(inside, paragraphs).append(_inline(token))
        elif token.type == "table_open":
            columns = []
        elif token.type == "tr_close" and cells:
            named = (f"{name}: {cell}" if name else cell for name, cell in zip(columns, cells, strict=False) if cell)
            paragraphs.append("; ".join(named))
            cells = []
        elif token.type == "html_block":
            paragraphs.append(html.unescape(_MARKUP.sub(" ", token.content)))
        elif token.content:
            paragraphs.append(token.content)
        inside = token.tag
    yield tuple(levels.values()), paragraphs


def _sentences(paragraph: str) -> list[str]:
    return [piece for each in split_sentences(paragraph) for piece in textwrap.wrap(each, _PASSAGE_CHARACTERS)]


def _passages(paragraphs: list[list[str]]) -> Iterator[str]:
    """A passage ends with a paragraph where it can."""
    passage = ""
    for sentences in paragraphs:
        for place, sentence in enumerate(sentences):
            coming = len(sentence) if place else sum(map(len, sentences))
            if len(passage) > _PASSAGE_CHARACTERS // 6 and len(passage) + coming > _PASSAGE_CHARACTERS:
                yield passage
                passage = ""
            passage = f"{passage} {sentence}".lstrip()
    if passage:
        yield passage


def _article(file: Path, name: str, taken: set[str]) -> Article:
    with open_text(file) as stream:
        text = plain(stream.read())
    title, stem = "", plain(file.stem)
    if file.suffix.lower() in _TEXT:
        sections: list[Section] = [((), _WRAP.sub(" ", text).split("\n"))]
    else:
        front = _FRONT_MATTER.match(text)
        sections = list(_markdown(text[front.end() :] if front else text))
        stated = _TITLE_LINE.search(front[1]) if front else None
        tops = {headings[0] for headings, _ in sections if headings}
        title = stated[1].strip(" \t\"'") if stated else tops.pop() if len(tops) == 1 else ""
    heading = title
    title = next((each for each in (title, stem) if title_key(each) and title_key(each) not in taken), name)
    sentences: list[str] = []
    passages: list[tuple[str, str]] = []
    for headings, paragraphs in sections:
        split = [_sentences(each) for each in paragraphs]
        sentences += [each for paragraph in split for each in paragraph]
        place = " > ".join(dict.fromkeys(filter(None, (title, heading, *headings))))
        passages += [(place, passage) for passage in _passages(split)]
    if not passages:
        raise LabError(f"{file.name} holds no text.")
    taken.add(title_key(title))
    return Article(title, tuple(sentences), (stem, name), passages=tuple(passages))


def files_in(folder: Path) -> list[Path]:
    """Without hidden ones, such as those of Git."""
    shown = (file for file in folder.rglob("*") if not any(part[0] == "." for part in file.relative_to(folder).parts))
    return sorted(file for file in shown if not file.is_dir())


def is_document(file: Path) -> bool:
    return file.suffix.lower() in _MARKDOWN + _TEXT


def read_documents(folder: Path, files: list[Path], problems: Problems) -> Iterator[Article]:
    """A document is titled by its front matter or its one top heading, or else after its file."""
    taken: set[str] = set()
    for file in files:
        name = plain(file.relative_to(folder).as_posix())
        try:
            if not is_document(file):
                raise LabError(f"{file.name} is not Markdown or text.")
            yield _article(file, name, taken)
        except LabError as error:
            problems.add(Problem(0, str(error).replace(file.name, name, 1)))
