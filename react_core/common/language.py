"""The language of the person being served, and messages in it. It is English wherever nobody has said otherwise.

A message is its English text, with named placeholders as in `str.format`. Values are put in after translation and are
never read as templates. A placeholder named `our_…` holds prose of our own, which is translated too.

Mark constants with `N_`. Make stored prose with `english`, and show it with `reworded`; jobs always run in English. A
cache of prose needs `current_language()` in its key. `python -m scripts.messages prose` lists unwrapped text.
"""

from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from functools import lru_cache

from react_core.common.catalogues import catalogue_of

ENGLISH, CHINESE = "en", "zh-Hans"
LANGUAGES = (ENGLISH, CHINESE)

_spoken: ContextVar[str | None] = ContextVar("language", default=None)
_finders: list[Callable[[], str | None]] = []


def language_for(*wishes: str | None) -> str:
    """By the first wish that is given: a tag such as `zh-CN`, or an Accept-Language header."""
    first = next(filter(None, wishes), ENGLISH)
    return CHINESE if first.lower().startswith("zh") else ENGLISH


def find_language_with(finder: Callable[[], str | None]) -> None:
    """For threads that a framework starts, where no code of ours comes first to call `speaking`."""
    _finders.append(finder)


def current_language() -> str:
    """Part of the key of any cache that holds prose."""
    return _spoken.get() or next(filter(None, (find() for find in _finders)), ENGLISH)


@contextmanager
def speaking(language: str) -> Iterator[None]:
    token = _spoken.set(language)
    try:
        yield
    finally:
        _spoken.reset(token)


def in_english() -> AbstractContextManager[None]:
    """Around a call of translated code whose result is stored, exported or sent to a model."""
    return speaking(ENGLISH)


def _worded(context: str | None, message: str, otherwise: str, values: Mapping[str, object]) -> str:
    if (language := current_language()) != ENGLISH:
        otherwise = catalogue_of(language).translations.get((context, message), otherwise)
        values = {name: reworded(str(each)) if name.startswith("our_") else each for name, each in values.items()}
    return otherwise.format_map(values) if values else otherwise


def _(message: str, /, **values: object) -> str:
    """With no values it is no template, and its braces stay as they are."""
    return _worded(None, message, message, values)


def ngettext(singular: str, plural: str, n: int, /, **values: object) -> str:
    """The count is the placeholder `n`."""
    return _worded(None, singular, singular if n == 1 else plural, {"n": n, **values})


def pgettext(context: str, message: str, /, **values: object) -> str:
    """For English words that have two meanings."""
    return _worded(context, message, message, values)


def N_(message: str, /) -> str:
    """Marks a constant, which is made before anyone is served. Pass it to `_` where it is shown."""
    return message


def NP_(context: str, message: str, /) -> str:
    """As `N_`, for `pgettext`."""
    return message


def english(message: str, /, **values: object) -> str:
    """Prose to store. It is the same whoever acts, and `reworded` translates it for whoever reads."""
    return message.format_map(values) if values else message


def english_plural(singular: str, plural: str, n: int, /, **values: object) -> str:
    return english(singular if n == 1 else plural, n=n, **values)


def reworded(text: str) -> str:
    """Our own stored English, in the reader's language. What is not recognised stays. Never give it a user's words."""
    language = current_language()
    return text if language == ENGLISH or not text else _reworded(language, text)


@lru_cache(maxsize=4096)
def _reworded(language: str, text: str) -> str:
    return catalogue_of(language).reword(text)
