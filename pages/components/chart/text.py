"""Measures and wraps a chart's text in letters. A Chinese character is as wide as two."""

import re
import textwrap
from unicodedata import east_asian_width

# A word, or one wide character, with the marks that may not be parted from it.
_UNBROKEN = re.compile(r"\s*[（“‘《「]*(?:[^\s\u2e80-\uffef“‘]+|\S)[，。、；：？！）”’》」]*")


def width_of(text: str) -> int:
    return sum(2 if east_asian_width(each) in "WF" else 1 for each in text)


def lines_of(text: str, across: int, most: int) -> list[str]:
    if width_of(text) == len(text):
        return textwrap.wrap(text, across, max_lines=most, placeholder="…")
    lines = [""]
    for word in _UNBROKEN.findall(text):
        for piece in word if width_of(word.strip()) > across else [word]:
            if lines[-1] and width_of(lines[-1] + piece) > across:
                lines.append("")
            lines[-1] = (lines[-1] + piece).lstrip()
    return lines if len(lines) <= most else [*lines[: most - 1], f"{lines[most - 1][:-1]}…"]
