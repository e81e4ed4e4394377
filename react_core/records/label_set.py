"""The labels on offer: ours from data/labels.toml, and the user's own from labels.toml in the home folder."""

import re
import tomllib
from collections.abc import Mapping, Sequence
from functools import cache
from itertools import chain, count
from pathlib import Path
from typing import Literal

from pydantic import Field, ValidationError

from react_core.common.errors import LabError, one_line
from react_core.common.language import LANGUAGES, N_, _, pgettext, speaking
from react_core.common.names import person_key
from react_core.common.paths import DATA, home
from react_core.common.storable import plain
from react_core.files.text import read_text
from react_core.trace import Record

_OURS = DATA / "labels.toml"
RULE = N_("Pick the earliest decisive fault, if any.")
LONGEST_TITLE, LONGEST_DEFINITION = 60, 1000
Fits = Literal["right", "wrong", "any"]
_SPARE_COLOURS = ("#117733", "#882255", "#44AA99", "#999933", "#332288", "#AA4499")
_MORE_COLOURS = ("#0072B2", "#E69F00", "#CC79A7", "#56B4E9", "#D55E00", "#7B5EA7", "#8C6D4F", "#CC6677")
# The labelling page needs b, e, m, n, s, u and z for itself, and Streamlit has c and r.
_KEYS = "1234567890tfgoxadhijklpqvwy"


class Mode(Record):
    id: str = Field(pattern=r"^[\w-]{1,40}$")
    title: str
    definition: str = ""
    fits: Fits = "wrong"
    key: str = ""
    colour: str = Field(default="", pattern=r"^(#[0-9A-Fa-f]{6})?$")
    paper: str | None = None
    """The row of the paper's Table 2 that this label counts towards."""
    signs: tuple[str, ...] = ()
    """Which findings of the rules suggest it."""

    @property
    def shown_title(self) -> str:
        """Translated only while it is a shipped label's own, unchanged. Never store it, or send it to a model."""
        return pgettext(f"label {self.id}", self.title)

    @property
    def shown_definition(self) -> str:
        return pgettext(f"label {self.id}", self.definition)

    @property
    def wording(self) -> tuple[str, str, str]:
        return self.title, self.definition, self.fits


def same_title(mode: Mode, title: str) -> bool:
    return person_key(mode.title) == person_key(title)


def goes_by(mode: Mode, title: str) -> bool:
    """By its title in any language, since people type the one that they see."""

    def is_shown_so(language: str) -> bool:
        with speaking(language):
            return person_key(mode.shown_title) == person_key(title)

    # A lab that works in English never has to read a catalogue.
    return same_title(mode, title) or (not title.isascii() and any(map(is_shown_so, LANGUAGES)))


def tidied(mode: Mode) -> Mode:
    """Checks what a person typed."""
    title, definition = (" ".join(plain(text).split()) for text in (mode.title, mode.definition))
    if not any(each.isprintable() for each in title.replace(" ", "")) or len(title) > LONGEST_TITLE:
        raise LabError(
            _("A mode needs a name of 1 to {longest_title} characters. Type one.", longest_title=LONGEST_TITLE)
        )
    if len(definition) > LONGEST_DEFINITION:
        raise LabError(
            _(
                "The definition is longer than {longest_definition:,} characters. Shorten it.",
                longest_definition=LONGEST_DEFINITION,
            )
        )
    return mode.but(title=title, definition=definition)


def with_free_key(mode: Mode, offered: Sequence[Mode]) -> Mode:
    """It keeps its own unless that is taken."""
    free = [key for key in _KEYS if key not in {each.key for each in offered}]
    return mode if mode.key in free else mode.but(key=next(iter(free), ""))


def with_free_title(mode: Mode, others: Sequence[Mode]) -> Mode:
    titles = chain([mode.title], (f"{mode.title} ({number})" for number in count(2)))
    return mode.but(title=next(each for each in titles if not any(same_title(other, each) for other in others)))


def new_mode(title: str, definition: str, fits: Fits, offered: Sequence[Mode], known: Mapping[str, Mode]) -> Mode:
    """Its id comes from its name, and is none of the `known`. It gets the colour that they use least."""
    stem = "_".join(re.findall(r"\w+", title.casefold()))[:34] or "mode"
    name = next(each for each in chain([stem], (f"{stem}_{number}" for number in count(2))) if each not in known)
    colour = min(_MORE_COLOURS + _SPARE_COLOURS, key=[mode.colour for mode in known.values()].count)
    mode = Mode(id=name, title="", fits=fits, colour=colour).but(title=title, definition=definition)
    # A key that has just meant another mode would be pressed from habit.
    fresh = with_free_key(tidied(mode), [*offered, *known.values()])
    return with_free_key(fresh, offered)


def unknown_mode(name: str) -> Mode:
    """A stored label still shows after its definition has gone."""
    return Mode.model_construct(id=name, title=name, fits="any", colour="#6B7785")


def _read(file: Path, text: str, known: Mapping[str, Mode]) -> list[Mode]:
    """A table with the id of a known label changes only the fields that it names."""
    try:
        document = tomllib.loads(text)
        if strays := [name for name in document if name != "label"]:
            raise ValueError(_("it holds {name!r}", name=strays[0]))
        found = []
        for table in document.get("label", []):
            if strays := [name for name in table if name not in Mode.model_fields]:
                raise LabError(
                    _(
                        "In {file}, a label has no field {name!r}. Choose from: {names}.",
                        file=file,
                        name=one_line(strays[0], 40),
                        names=", ".join(Mode.model_fields),
                    )
                )
            base = known[table["id"]].model_dump() if table.get("id") in known else {"title": table.get("id")}
            found.append(Mode.model_validate(base | table))
        return found
    except ValidationError as error:
        first = error.errors()[0]
        raise LabError(
            _("In {file}, a label's {field} is wrong: {why}.", file=file, field=first["loc"][0], why=first["msg"])
        ) from error
    except (ValueError, TypeError, AttributeError) as error:
        raise LabError(
            _("{file} is not a list of [[label]] tables in TOML: {error}.", file=file, error=one_line(error))
        ) from error


@cache
def _modes(own: Path | None, changed: int) -> dict[str, Mode]:
    modes = {mode.id: mode for mode in _read(_OURS, _OURS.read_text("utf-8"), {})}
    modes |= {mode.id: mode for mode in (_read(own, read_text(own), modes) if own else ())}
    free = [key for key in _KEYS if key not in {mode.key for mode in modes.values()}]
    taken: set[str] = set()
    for number, mode in enumerate(list(modes.values())):
        usable = len(mode.key) == 1 and mode.key in _KEYS and mode.key not in taken
        key = mode.key if usable else free.pop(0) if free else ""
        taken.add(key)
        modes[mode.id] = mode.but(key=key, colour=mode.colour or _SPARE_COLOURS[number % len(_SPARE_COLOURS)])
    return modes


def shipped_modes() -> dict[str, Mode]:
    return _modes(None, 0)


def modes() -> dict[str, Mode]:
    own = home() / "labels.toml"
    return _modes(own, own.stat().st_mtime_ns) if own.is_file() else shipped_modes()


def added_modes() -> dict[str, Mode]:
    """Those that the user's labels.toml adds. Any study takes one in when it is first used there."""
    return {name: mode for name, mode in modes().items() if name not in shipped_modes()}


def read_modes(file: Path) -> list[Mode]:
    return _read(file, file.read_text("utf-8"), {})


def modes_for(outcome: str, among: Sequence[Mode] | None = None) -> list[Mode]:
    """Those that fit the outcome come first, then those that always apply."""
    order = {outcome: 0, "any": 1} if outcome in ("right", "wrong") else {"right": 0, "wrong": 0, "any": 1}
    return sorted(modes().values() if among is None else among, key=lambda mode: order.get(mode.fits, 2))
