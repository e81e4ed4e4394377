"""Reads the shipped lessons, and a teacher's own from `lessons` in the home folder."""

import difflib
import re
import tomllib
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from pydantic import ValidationError

from react_core.common.errors import LabError, one_line
from react_core.common.language import N_, _, pgettext
from react_core.common.paths import DATA, home
from react_core.files.text import open_text
from react_core.lessons.records import Check, Lesson, Part
from react_core.lessons.translations import TABLES, LessonWording, PartWording, readers_table
from react_core.trace import Record

SHIPPED_LESSONS = DATA / "lessons"
_LONGEST = 200_000
_MESSAGES = {
    "missing": N_("{field} is missing. Add it"),
    "string_too_short": N_("{field} is empty. Fill it in"),
    "too_short": N_("{field} is empty. Fill it in"),
    "string_type": N_('{field} must be text. Put it in "quotes"'),
    "tuple_type": N_('{field} must be a list. Write it as ["one", "two"]'),
    "model_type": N_("{field} must be a table. Start it with [[part]], [part.check] or the like"),
}


@dataclass(frozen=True)
class Course:
    lessons: dict[str, Lesson]
    problems: list[str]
    """One for each file that could not be read. The other lessons still work."""
    own: dict[str, str]
    """The file's name, for each lesson that is a teacher's own."""


def own_folder() -> Path:
    return home() / "lessons"


def _describe_error(error: ValidationError) -> str:
    # A misspelt field is also a missing one, and the spelling is the better clue.
    first = min(error.errors(), key=lambda each: each["type"] != "extra_forbidden")
    place, kind = first["loc"], first["type"]
    field = next((each for each in reversed(place) if isinstance(each, str)), "")
    in_part, in_check = len(place) > 1 and place[0] == "part", place[2:3] == ("check",)
    where = ""
    if in_part:
        where = _("the check of part {n}: ", n=int(place[1]) + 1) if in_check else _("part {n}: ", n=int(place[1]) + 1)
    if kind == "value_error":
        return where + first["msg"].removeprefix("Value error, ")
    if kind == "extra_forbidden":
        record: type[Record] = Check if in_check and len(place) > 3 else Part if in_part else Lesson
        if len(place) > 1 and place[-2] in TABLES.values():
            record = PartWording if in_part else LessonWording
        known = [each.alias or name for name, each in record.model_fields.items() if name != "id"]
        near = difflib.get_close_matches(field.lower(), known, n=1)
        cure = _("Change it to {name}", name=near[0]) if near else _("Choose from: {names}", names=", ".join(known))
        return where + _("there is no field {field!r}. {cure}", field=one_line(field, 40), cure=cure)
    if place == ("part",):
        return _("it has no parts. Start each with [[part]], in double brackets")
    if kind in _MESSAGES:
        return where + _(_MESSAGES[kind], field=field)
    return where + pgettext("lesson file", "{field} is wrong. {reason}", field=field, reason=first["msg"])


def read_lesson(file: Path) -> Lesson:
    with open_text(file) as stream:
        text = stream.read(_LONGEST + 1)
    if len(text) > _LONGEST:
        raise LabError(
            _(
                "{name} is longer than {longest:,} characters. Split it into several lessons.",
                name=file.name,
                longest=_LONGEST,
            )
        )
    try:
        fields = tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        curly = re.search(r"[=\[]\s*[“‘]", text)
        cure = _("Put straight quotes around each text, not curly ones") if curly else _("Correct that line")
        raise LabError(
            _("{name} is not valid TOML: {error}. {cure}.", name=file.name, error=one_line(error), cure=cure)
        ) from error
    try:
        return Lesson.model_validate(fields | {"id": file.stem})
    except ValidationError as error:
        problem = pgettext("lesson file", "In {file}, {problem}.", file=file.name, problem=_describe_error(error))
        raise LabError(problem) from error


@lru_cache(maxsize=200)
def _as_saved(file: Path, changed: int, size: int) -> Lesson:
    return read_lesson(file)


def _in_order(name: str) -> list[str]:
    """Lesson 10 comes after lesson 9."""
    return [piece.zfill(9) if piece.isdigit() else piece for piece in re.split(r"(\d+)", name.casefold())]


def course() -> Course:
    """A teacher's file takes the place of the shipped one of the same name."""
    lessons, problems, own = {}, [], {}
    for file in (*SHIPPED_LESSONS.glob("*.toml"), *sorted(own_folder().glob("[!.~]*"))):
        try:
            if file.suffix.lower() == ".toml":
                saved = file.stat()
                lessons[file.stem] = _as_saved(file, saved.st_mtime_ns, saved.st_size)
                if file.parent != SHIPPED_LESSONS:
                    own[file.stem] = file.name
            elif file.name.lower().endswith((".toml.txt", ".toml.rtf")):
                raise LabError(
                    _("{name} is not read. Save it as plain text, with a name that ends in .toml.", name=file.name)
                )
        except LabError as error:
            problems.append(str(error))
        except OSError as error:
            problems.append(
                _(
                    "{name} could not be read: {strerror}. Check the file and its permissions.",
                    name=file.name,
                    strerror=error.strerror,
                )
            )
    return Course({name: lessons[name] for name in sorted(lessons, key=_in_order)}, problems, own)


def glossary() -> dict[str, str]:
    """What the lessons give for the words of their runs, in the reader's language."""
    table = readers_table()
    translations = filter(None, (getattr(lesson, table) for lesson in course().lessons.values()))
    return {original: gloss for each in translations for original, gloss in each.gloss}
