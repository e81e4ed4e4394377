"""Splits encyclopedia prose into sentences, in linear time."""

import re
from collections.abc import Iterable, Iterator

# These come before a name or a number, so they never end a sentence.
_LEADING = re.compile(
    r"Mrs?|Ms|Messrs|Dr|Prof|Rev|Fr|Hon|Rt|Sen|Rep|Gov|Pres|Gen|Col|Lt|Capt|Maj|Sgt|Adm|Brig|Mt|Mme|Mlle"
    r"|vs?|cf|ca?|fl|e\.g|i\.e|viz|approx|lit|pron|feat|a\.k\.a|[bd]|bzw|vgl"
)
_BEFORE_NUMBER = re.compile(
    r"nos?|nr|vols?|pp?|op|fig|ch|art|est|r|jan|feb|mar|apr|jun|jul|aug|sept?|oct|nov|dec", re.IGNORECASE
)
# These, like initials, may stand in a sentence or at its end. The next word decides.
_EITHER = re.compile(r"St|Ste|Ft|Jr|Sr|Inc|Ltd|Co|Corp|Bros|Ave|Dept|Univ|Esq|etc|al|eds?|(?:[^\W\d]{1,2}\.)+[^\W\d]")
_OPENER = re.compile(
    r"(?:The|An?|It|Its|He|His|She|Her|They|Their|This|That|These|Those|There|In|On|At|As|By|For|From|With|After"
    r"|Before|During|Since|When|While|Although|Though|However|But|Today|Many|Most|Some|Both|According|Despite)[ ,]"
)
_CLOSERS = "\"'”’»)\\]」』）】》"
_ENDING = re.compile(rf"([.!?]+|[。！？।؟]+)([{_CLOSERS}]*)(\s*)")
_WIDE_END = re.compile(rf"[。！？][{_CLOSERS}]?\Z")
_LAST_WORD = re.compile(r"[\w.]*")
_LONGEST_ABBREVIATION = 16
_LONGEST_ASIDE = 200


def split_sentences(text: str) -> list[str]:
    """A line break always ends a sentence."""
    pieces = (piece for line in text.splitlines() for piece in _split_line(line))
    return [" ".join(piece.split()) for piece in pieces if piece.strip()]


def join_sentences(sentences: Iterable[str]) -> str:
    """A full-width mark needs no space after it."""
    return "".join(each if _WIDE_END.search(each) else f"{each} " for each in sentences).rstrip(" ")


def _split_line(line: str) -> Iterator[str]:
    start = 0
    for ending in _ENDING.finditer(line):
        if ending.end() < len(line) and _ends_sentence(line, ending):
            yield line[start : ending.end()]
            start = ending.end()
    yield line[start:]


def _ends_sentence(line: str, ending: re.Match[str]) -> bool:
    marks, closers, space = ending.groups()
    following = line[ending.end()]
    if following in ",;:，；、" or _in_aside(line, ending.end()):
        return False
    if not marks.isascii():
        return True
    if not space or following.islower() or following in "(&–—-.":
        return False
    opener = _OPENER.match(line, ending.end()) is not None
    if marks != ".":
        # Names hold these marks too: "Panic! At the Disco" is beyond help, "Yahoo! Japan" is not.
        return opener or marks == "?"
    if closers:
        return True
    word = _word_before(line, ending.start())
    if _LEADING.fullmatch(word) or (following.isdigit() and _BEFORE_NUMBER.fullmatch(word)):
        return False
    initial = len(word) == 1 and word.isupper()
    return opener if initial or _EITHER.fullmatch(word) else True


def _word_before(line: str, end: int) -> str:
    backwards = _LAST_WORD.match(line[max(end - _LONGEST_ABBREVIATION, 0) : end][::-1])
    return backwards[0][::-1] if backwards else ""


def _in_aside(line: str, position: int) -> bool:
    """Inside a short pair of brackets. A bracket that is never closed holds nothing together."""
    before, after = line[max(position - _LONGEST_ASIDE, 0) : position], line[position : position + _LONGEST_ASIDE]
    return any(
        before.rfind(opener) > before.rfind(closer) and closer in after.partition(opener)[0]
        for opener, closer in ("()", "（）", "「」", "《》")
    )
