"""The translations in data/locale, and how a message is recognised in English that was stored."""

import re
import threading
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from string import Formatter

Key = tuple[str | None, str]
"""A message's context and its English, in the singular."""

_SENTENCE_END = re.compile(r"(?<=[.?!…]) ")
_NUMBER = re.compile(r"[-+−]?[\d.,]+(e[-+]\d+)?%?")
_LONGEST_TEXT, _MOST_SENTENCES, _LEAST_WORDING = 4000, 12, 12


def catalogue_files(language: str) -> list[Path]:
    from react_core.common.paths import DATA  # Here, since that module's errors are messages too.

    return sorted((DATA / "locale" / language.replace("-", "_")).glob("*.po"))


@dataclass(frozen=True)
class _Pattern:
    """A message with placeholders. It has one more literal than it has fields."""

    literals: tuple[str, ...]
    fields: tuple[tuple[str, bool], ...]
    """Each one's name, and whether it is a number."""
    translation: str

    @classmethod
    def of(cls, message: str, translation: str) -> "_Pattern | None":
        literals, fields = [""], []
        try:
            for literal, name, spec, _conversion in Formatter().parse(message):
                literals[-1] += literal
                if name is not None:
                    fields.append((name, name == "n" or bool(spec)))
                    literals.append("")
        except ValueError:  # Its braces are its own.
            return None
        if not fields or not all(name.isidentifier() for name, _is_number in fields):
            return None
        # Such as "{a} of {b}", which would be found in sentences that are not ours.
        vague = not literals[0] and not fields[0][1] and len("".join(literals)) < _LEAST_WORDING
        return None if vague else cls(tuple(literals), tuple(fields), translation)

    def values_in(self, text: str) -> dict[str, str] | None:
        if not (text.startswith(self.literals[0]) and text[len(self.literals[0]) :].endswith(self.literals[-1])):
            return None
        rest, values = text[len(self.literals[0]) : len(text) - len(self.literals[-1])], []
        for literal in self.literals[1:-1]:
            if (place := rest.find(literal)) < 0:
                return None
            values.append(rest[:place])
            rest = rest[place + len(literal) :]
        found = list(zip(self.fields, [*values, rest], strict=True))
        if any(is_number and not _NUMBER.fullmatch(value) for (_name, is_number), value in found):
            return None
        return {name: value for (name, _is_number), value in found}


class MessageCatalogue:
    """All areas' messages in one language, which has one form for every count."""

    def __init__(self, language: str) -> None:
        from babel.messages.pofile import read_po

        self.translations: dict[Key, str] = {}
        self.for_browser: dict[str, str] = {}
        self._by_english: dict[str, str] = {}
        for path in catalogue_files(language):
            with path.open("rb") as file:
                messages = [each for each in read_po(file) if each.id and not each.fuzzy]
            for message in messages:
                forms = [message.id] if isinstance(message.id, str) else list(message.id)
                if not (own := message.string if isinstance(message.string, str) else (message.string or [""])[0]):
                    continue
                translation = self.translations.setdefault((message.context, forms[0]), own)
                if message.context is None:
                    self._by_english |= dict.fromkeys(forms, translation)
                if any(source.endswith(".js") for source, _line in message.locations):
                    self.for_browser["\x04".join(filter(None, (message.context, forms[0])))] = translation

    @cached_property
    def _patterns(self) -> list[_Pattern]:
        return [pattern for each in self._by_english.items() if (pattern := _Pattern.of(*each))]

    def _as_message(self, text: str) -> tuple[int, str]:
        """How many of its characters are our wording, and its translation."""
        if text in self._by_english:
            return len(text), self._by_english[text]
        best = 0, text
        for pattern in self._patterns:
            if (values := pattern.values_in(text)) is None:
                continue
            known = sum(map(len, pattern.literals))
            for name, value in values.items():
                if name.startswith("our_") and len(value) < len(text):
                    more, values[name] = self._as_sentences(value)
                    known += more
            if known > best[0]:
                # The values were formatted when the English was made.
                parts = Formatter().parse(pattern.translation)
                best = known, "".join(literal + values.get(name or "", "") for literal, name, *_format in parts)
        return best

    def _as_sentences(self, text: str) -> tuple[int, str]:
        """Messages may have been joined by spaces. The reading that accounts for the most wording wins."""
        sentences = _SENTENCE_END.split(text)
        longest = _MOST_SENTENCES if len(sentences) <= _MOST_SENTENCES else 3
        best = [(0, "")]
        for end in range(1, len(sentences) + 1):
            readings = []
            for start in range(max(end - longest, 0), end):
                (known, before), (more, last) = best[start], self._as_message(" ".join(sentences[start:end]))
                gap = "" if not start or before.endswith(tuple("。？！")) else " "
                readings.append((known + more, before + gap + last))
            best.append(max(readings, key=lambda reading: reading[0]))
        return best[-1]

    def reword(self, text: str) -> str:
        if len(text) > _LONGEST_TEXT or text in self._by_english:
            return self._by_english.get(text, text)
        known, translation = self._as_sentences(text)
        return translation if known else text


_read, _READING = cache(MessageCatalogue), threading.Lock()


def catalogue_of(language: str) -> MessageCatalogue:
    """Read when it is first wanted, and once though a whole room wants it at that moment."""
    with _READING:
        return _read(language)
