"""A lesson's words in another language. They only change what is shown: what is stored is the lesson's own."""

from collections.abc import Mapping
from typing import Annotated

from pydantic import BeforeValidator, ConfigDict, StringConstraints

from react_core.common.language import CHINESE, ENGLISH, _, current_language
from react_core.trace import Record, stable_id

TABLES = {CHINESE: "zh", ENGLISH: "en"}
"""The name of each language's table in a lesson's file."""

Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]


def _as_pairs(table: object) -> object:
    if table != () and not isinstance(table, Mapping):
        raise ValueError(
            _('a translation\'s choices and gloss are tables. Write each line as "original" = "translation"')
        )
    return tuple(table.items()) if isinstance(table, Mapping) else table


# By the original's own words, so that no reordering can give a text another's translation.
Pairs = Annotated[tuple[tuple[Text, Text], ...], BeforeValidator(_as_pairs)]


class Strict(Record):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)


class Wording(Strict):
    """The words of a lesson or a part. In a translation, what is left empty is shown in the original."""

    of: str = ""
    """The stamp of the words that were translated. Once they have another, the translation is set aside."""
    title: str = ""

    @property
    def words(self) -> dict[str, object]:
        return {name: value for name, value in self if value and name not in ("of", "gloss")}

    @property
    def stamp(self) -> str:
        return stable_id(*sorted(self.words.items()))[:8]

    def fits(self, original: "Wording") -> bool:
        return self.of in ("", original.stamp)


class LessonWording(Wording):
    summary: str = ""
    gloss: Pairs = ()
    """For questions, thoughts and observations. Each stands under its original, marked as a translation."""


class PartWording(Wording):
    text: str = ""
    do: str = ""
    question: str = ""
    choices: Pairs = ()
    answer: str = ""
    why: str = ""

    def fits(self, original: Wording) -> bool:
        offered = dict(original.choices) if isinstance(original, PartWording) else {}
        return super().fits(original) and all(choice in offered for choice, _unused in self.choices)


def readers_table() -> str:
    return TABLES[current_language()]
