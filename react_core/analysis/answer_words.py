"""An answer's words in one spelling, so that two ways of writing a name, a number or a date can be compared."""

# not translated: the whole file is of words to look for in answers.

import re
from decimal import Decimal

from react_core.analysis.signs import SMALL_WORDS, words


def word_list(text: str) -> list[str]:
    return text.split()


_UNITS = word_list(
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen "
    "seventeen eighteen nineteen"
)
_ORDINALS = word_list(
    "zeroth first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth "
    "fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth"
)
_TENS = word_list("twenty thirty forty fifty sixty seventy eighty ninety")
_VALUES = {word: n for names in (_UNITS, _ORDINALS) for n, word in enumerate(names)}
_VALUES |= {word: 20 + 10 * n for n, word in enumerate(_TENS)}
_VALUES |= {f"{word[:-1]}ieth": 20 + 10 * n for n, word in enumerate(_TENS)}
_VALUES |= {
    word: n for n, word in enumerate(word_list("ii iii iv v vi vii viii ix x xi xii xiii xiv xv xvi"), 2) if word[1:]
}
_SCALES = {"hundred": 100, "thousand": 10**3, "million": 10**6, "billion": 10**9}
MONTHS = word_list("january february march april may june july august september october november december")
_SHORT_MONTHS = {month[:3]: month for month in MONTHS} | {"sept": "september"}
_ALIASES = {
    "united states of america": "usa",
    "united states": "usa",
    "u s a": "usa",
    "u s": "usa",
    "us": "usa",
    "united kingdom": "uk",
    "u k": "uk",
    "soviet union": "ussr",
    "new york city": "nyc",
    "second world war": "world war 2",
    "wwii": "world war 2",
    "first world war": "world war 1",
    "world war i": "world war 1",
    "wwi": "world war 1",
    "new york ny": "nyc",
    "ce": "ad",
    "bce": "bc",
    "general": "gen",
    "doctor": "dr",
    "saint": "st",
    "mount": "mt",
    "junior": "jr",
    "senior": "sr",
    "kilometres": "km",
    "kilometers": "km",
    "feet": "ft",
    "movie": "film",
    "television": "tv",
}
_ALIAS = re.compile(rf"\b({'|'.join(_ALIASES)})\b")
_NUMBER = re.compile(r"((?:(?<![\w)])[-\u2212])?\d+(?:,\d{3})*(?:\.\d+)?)(?:(?:st|nd|rd|th)\b)?")
_RANGE = re.compile(
    r"(?:\bbetween (?P<open>\d[\d,.]*) and"
    r"|(?:\bfrom )?(?<![\d,.-])(?P<start>\d[\d,.]*) ?(?:[-\u2013\u2014]|to|until|till|through))"
    r" ?(?P<end>\d+)(?![\d-])",
    re.IGNORECASE,
)
_ROUGHLY = re.compile(r"\b(?:about|around|approximately|roughly|nearly|almost|close to|circa) (?=\W?\d)", re.IGNORECASE)
_ISO_DATE = re.compile(r"\b(\d{4})-(0[1-9]|1[0-2])-(\d\d)\b")
NEGATIONS = frozenset(
    word_list("no not non never neither nor none without except cannot unknown unclear unable 不 没 未 非")
)
# Each of these makes another thing of the words beside it.
QUALIFIERS = frozenset(
    word_list(
        "or vs versus either before after than over under between north south east west northern southern eastern "
        "western new vice deputy ex anti half jr sr son daughter father mother wife husband brother sister "
        "或 和 与 前 后 东 南 西 北 副 父 母 妻"
    )
)


def is_number(token: str) -> bool:
    return token[-1].isdigit() and token.isascii()


def _with_numerals(tokens: list[str]) -> list[str]:
    merged: list[str] = []
    for before, token in zip(["", *tokens], tokens, strict=False):
        if token in _SCALES and merged and is_number(merged[-1]):
            merged[-1] = f"{(Decimal(merged[-1]) * _SCALES[token]).normalize():f}"
        elif before in _TENS and 0 < _VALUES.get(token, 0) < 10:
            merged[-1] = str(_VALUES[before] + _VALUES[token])
        else:
            merged.append(str(_VALUES.get(token, token)))
    return merged


def _range(found: re.Match[str]) -> str:
    """In 1986-87, the end borrows the start's century."""
    start, end = found["open"] or found["start"], found["end"]
    return f"{start} to {start[:2] * (len(start) == 4 and len(end) == 2 and end > start[2:])}{end}"


def tokens_of(text: str) -> list[str]:
    """Words in one spelling, with each number as one token."""
    text = _ISO_DATE.sub(lambda date: f"{date[3]} {MONTHS[int(date[2]) - 1]} {date[1]}", text.replace("&", " and "))
    text, tokens = re.sub(r"n['\u2019]t\b", " not", text), []
    for position, part in enumerate(_NUMBER.split(_RANGE.sub(_range, _ROUGHLY.sub("", text)))):
        if position % 2:
            tokens.append(f"{Decimal(part.replace(',', '').replace(chr(0x2212), '-')).normalize():f}")
        else:
            tokens += _ALIAS.sub(lambda alias: _ALIASES[alias[0]], " ".join(words(part))).split()
    tokens = [token for token in _with_numerals(tokens) if token not in SMALL_WORDS]
    return [_SHORT_MONTHS.get(token, token) for token in tokens] if any(map(is_number, tokens)) else tokens


def same_word(one: str, other: str) -> bool:
    return one == other or (not is_number(one) and not is_number(other) and _singular(one) == _singular(other))


def _singular(word: str) -> str:
    return re.sub(r"ies$", "y", word).removesuffix("s") if len(word) > 3 else word
