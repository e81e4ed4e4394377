"""Reads a WebShop server's pages, by the cues that the authors' notebook goes by: buttons, labels and product links."""

# not translated: the whole file. These are the server's words.

import re
from ast import literal_eval
from collections import deque
from dataclasses import dataclass
from html.parser import HTMLParser
from itertools import pairwise
from typing import Any

from react_core.envs.webshop.products import ItemPage, Listing

_INSTRUCTION, _LINK, _TEXT = "instruction-text", "product-link", ""
_UNSEEN = ("head", "script", "style", "title")
_RECEIPT = ("reward", "reward_info", "goal-instruction-text", "goal-query", "goal-attrs", "goal-options", "goal-price")
_ROLES = frozenset((_INSTRUCTION, _LINK, "button", "label", *_UNSEEN, *_RECEIPT))
_TOTAL = re.compile(r"Total results: (\d{1,9})|of (\d{1,9}) total results")
_DEEPEST = 64
_LONGEST_VALUE = 10_000


class Unreadable(Exception):
    """This is not the page that a WebShop would give."""


class _Texts(HTMLParser):
    """Each text, with the role of the nearest element around it that has one."""

    def __init__(self) -> None:
        super().__init__()
        self.found: list[tuple[str, str]] = []
        self._open: deque[tuple[str, str]] = deque(maxlen=_DEEPEST)

    @property
    def _role(self) -> str:
        return self._open[-1][1] if self._open else _TEXT

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        named = dict(attrs)
        marks = (named.get("id"), *(named.get("class") or "").split(), tag)
        role = next((mark for mark in marks if mark and mark in _ROLES), self._role)
        self._open.append((tag, role))

    def handle_endtag(self, tag: str) -> None:
        # The server's templates close some elements with the wrong tag, and others not at all.
        if any(name == tag for name, _role in self._open):
            while self._open.pop()[0] != tag:
                pass

    def handle_data(self, data: str) -> None:
        is_caption = self._role in _RECEIPT and self._open[-1][0] != "pre"
        if data.strip() and self._role not in _UNSEEN and not is_caption:
            self.found.append((self._role, data))


@dataclass(frozen=True)
class ServerPage:
    texts: list[tuple[str, str]]

    @classmethod
    def of(cls, html: str) -> "ServerPage":
        parser = _Texts()
        try:
            parser.feed(html)
            parser.close()
        except (AssertionError, ValueError) as error:  # For a broken declaration, or a character number too long.
            raise Unreadable from error
        return cls(parser.found)

    def _all(self, role: str) -> list[str]:
        return [text for own, text in self.texts if own == role]

    def _require(self, button: str) -> None:
        if button not in map(str.strip, self._all("button")):
            raise Unreadable

    def field(self, name: str) -> str:
        """Of the page after a purchase."""
        return "".join(self._all(name)).strip()

    def value(self, name: str) -> Any:
        """A field that Python printed. None where there is none."""
        try:
            return literal_eval(self.field(name)[:_LONGEST_VALUE])
        except (ValueError, SyntaxError, TypeError, MemoryError, RecursionError):
            return None

    def instruction(self) -> str:
        said = (text.strip().removeprefix("Instruction:").strip() for text in self._all(_INSTRUCTION))
        if not (found := next(filter(None, said), "")):
            raise Unreadable
        return found

    def results(self) -> tuple[int, list[Listing]]:
        """How many hits there are, and those on this page."""
        if not (total := _TOTAL.search("\n".join(self._all(_TEXT)))):
            raise Unreadable
        rows: list[list[str]] = []
        for role, text in self.texts:
            if role == _LINK:
                rows.append([text.strip()])
            elif rows and role == _TEXT:
                rows[-1].append(text)
        return int(total[1] or total[2]), [(asin, lines[:2]) for asin, *lines in rows]

    def item(self) -> ItemPage:
        self._require("Buy Now")
        options: dict[str, list[str]] = {}
        lines, group = [], ""
        for (role, text), (after, _next) in pairwise([*self.texts, (_TEXT, "")]):
            if role == "label":
                options.setdefault(group, []).append(text)
            elif role == _TEXT and after == "label":
                group = text
            elif role == _TEXT:
                lines.append(text)
        return ItemPage(options, "\n".join(f"{line} " for line in lines))

    def details(self) -> list[str]:
        self._require("Back to Search")
        return self._all(_TEXT)

    def reward(self) -> float:
        reward = self.value("reward")
        if not isinstance(reward, int | float) or not 0 <= reward <= 1:
            raise Unreadable
        return float(reward)
