"""A lesson, field for field as its TOML file has it. docs/teaching.md describes the format."""

import re
from typing import Literal, Self

from pydantic import Field, model_validator

from react_core.common.language import _
from react_core.lessons.translations import TABLES, LessonWording, PartWording, Strict, Text, readers_table
from react_core.scoring.answer_match import same_answer

Show = Literal["board", "trace", "play", "label", "labels", "paper", "scores", "tuning"]
# The fewest and the most runs that each kind of part takes.
_RUNS: dict[Show, tuple[int, int]] = {
    "board": (0, 4),
    "trace": (1, 1),
    "play": (1, 1),
    "label": (1, 100),
    "labels": (0, 0),
    "paper": (0, 0),
    "scores": (0, 0),
    "tuning": (0, 0),
}


# After a number these change it, where any other word only says what is counted.
_NOT_A_UNIT = re.compile(
    r"\b(hundred|thousand|[mb]illion|dozen|k|m|or|to|not|more|less|fewer)s?\b|[十千万亿或到]|百(?!分)"
)
_NUMBER_AND_UNIT = re.compile(r"(\S*\d)\s*([^\W\d]\D{0,30})")


class Check(Strict):
    question: Text
    choices: tuple[Text, ...] = ()
    """With none, the answer is typed."""
    answer: Text
    why: str = ""

    @model_validator(mode="after")
    def _answerable(self) -> Self:
        if len(set(self.choices)) < len(self.choices):
            raise ValueError(_("two choices are the same. Change one"))
        if self.choices and self.answer not in self.choices:
            raise ValueError(_("the answer is not one of the choices. Copy it from them exactly"))
        return self

    def accepts(self, given: str) -> bool:
        """A typed number may be followed by what it counts, as in "11 votes"."""
        if self.choices:
            return given == self.answer
        counted = _NUMBER_AND_UNIT.fullmatch(given.strip().casefold())
        bare = counted[1] if counted and not _NOT_A_UNIT.search(counted[2]) else given
        return same_answer(given, self.answer) or same_answer(bare, self.answer)


class Part(Strict):
    title: Text
    text: str = ""
    do: str = ""
    show: Show = "board"
    runs: tuple[Text, ...] = ()
    """Each is a run's id, or `dataset/number/style` for a recorded one."""
    turns: int | None = Field(default=None, ge=1)
    """How many turns of a trace are on show until the check is answered."""
    forks: tuple[Text, ...] = ()
    """Stored forks of the run, each offered as a button."""
    goal: Literal["right", "grounded"] | None = None
    """What the part's run has to be. A grounded run is right, and an unedited observation shows why."""
    vote: Literal["action", "thought", "label"] | None = None
    """What the host can put to the room."""
    vote_turn: int | None = Field(default=None, ge=1)
    check: Check | None = None
    zh: PartWording | None = None
    en: PartWording | None = None

    @model_validator(mode="after")
    def _fitting(self) -> Self:
        fewest, most = _RUNS[self.show]
        if not fewest <= len(self.runs) <= most:
            wanted = str(most) if fewest == most else _("{fewest:d} to {most:d}", fewest=fewest, most=most)
            raise ValueError(
                _(
                    'show = "{show}" takes {wanted} in runs, not {count}. Change either',
                    show=self.show,
                    wanted=wanted,
                    count=len(self.runs),
                )
            )
        if len(set(self.runs)) < len(self.runs):
            raise ValueError(_("a run is named twice. Remove one"))
        if self.turns and not (self.show == "trace" and self.check):
            raise ValueError(_('turns needs show = "trace" and a check. Add them, or remove it'))
        if (self.forks or self.goal) and not (self.show in ("board", "play") and len(self.runs) == 1):
            raise ValueError(_("forks and goal need one run on a board. Name one, or remove them"))
        if self.check and (self.goal or self.show == "label"):
            raise ValueError(_("it is checked by what the student does. Move its check to a part of its own"))
        if self.vote and len(self.runs) != 1:
            raise ValueError(_("a vote needs one run. Name one, or remove the vote"))
        if self.vote in ("action", "thought") and not self.vote_turn:
            raise ValueError(_("this vote needs a turn. Add vote_turn"))
        return self

    @property
    def checked(self) -> bool:
        return bool(self.check or self.goal or self.show == "label")

    @property
    def original(self) -> PartWording:
        words = self.check.model_dump() if self.check else {}
        words["choices"] = {choice: choice for choice in words.get("choices", ())}
        return PartWording(title=self.title, text=self.text, do=self.do, **words)

    def translation(self, table: str) -> PartWording | None:
        """None also for one that is out of date."""
        found: PartWording | None = getattr(self, table)
        return found if found and found.fits(self.original) else None

    def wording(self) -> PartWording:
        """In the reader's language, as far as it is translated."""
        original, translated = self.original, self.translation(readers_table())
        if translated is None:
            return original
        captions = dict(original.choices) | dict(translated.choices)
        answer = captions.get(original.answer) or translated.answer or original.answer
        return original.but(**translated.words | {"choices": tuple(captions.items()), "answer": answer})

    def caption(self, given: str) -> str:
        """A stored answer, in the reader's language."""
        wording = self.wording()
        return wording.answer if self.check and given == self.check.answer else dict(wording.choices).get(given, given)

    def as_stored(self, given: str) -> str:
        """The right answer typed in any of the lesson's languages is stored as the lesson's own."""
        if (check := self.check) is None or check.choices:
            return given
        answers = (each.answer for table in TABLES.values() if (each := self.translation(table)) and each.answer)
        return check.answer if any(check.but(answer=answer).accepts(given) for answer in answers) else given


class Lesson(Strict):
    id: str
    """The file's name, without its ending."""
    title: Text
    summary: str = ""
    minutes: int | None = Field(default=None, ge=1)
    parts: tuple[Part, ...] = Field(alias="part", min_length=1)
    zh: LessonWording | None = None
    en: LessonWording | None = None

    @model_validator(mode="after")
    def _ordered(self) -> Self:
        shows = [part.show for part in self.parts]
        if shows.count("label") > 1:
            raise ValueError(_('two parts have show = "label". Put all the runs in one'))
        if "labels" in shows and "label" not in shows:
            raise ValueError(_('show = "labels" needs a part with show = "label". Add one'))
        return self

    @property
    def original(self) -> LessonWording:
        return LessonWording(title=self.title, summary=self.summary)

    def wording(self) -> LessonWording:
        """In the reader's language, as far as it is translated."""
        original, translated = self.original, getattr(self, readers_table())
        return original.but(**translated.words) if translated and translated.fits(original) else original

    @property
    def runs_to_label(self) -> tuple[str, ...]:
        return next((part.runs for part in self.parts if part.show == "label"), ())
