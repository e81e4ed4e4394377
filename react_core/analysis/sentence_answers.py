"""What a sentence gives as its answer: a verdict, one of two candidates, or a phrase."""

# not translated: the whole file is of words to look for in answers.

import re
from collections.abc import Sequence

from react_core.analysis.answer_words import NEGATIONS, QUALIFIERS, is_number, same_word, tokens_of, word_list
from react_core.analysis.signs import words

_VERBS = frozenset(word_list("is are was were has have had does do did can will would"))
_OPPOSITES = {"yes": "no", "no": "yes", "supports": "refutes", "refutes": "supports", "not enough info": ""}
_VERDICT = re.compile(
    rf"\W*(?i:(?:the )?answer(?: is|:) )?((?i:{'|'.join(_OPPOSITES)}))"
    r"(?:\W*$|\s*[,.;:!(\u2013\u2014]| - | (?=[A-Z]|(?:they|both|only|it|he|she|the|neither|because|not)\b))"
)
_CLAUSE = re.compile(
    r"(?<=[a-z0-9)\"]{2})[.;!?]\s|, (?=not\b)|\b(?:but|however|whereas|while|although|though)\b", re.IGNORECASE
)
_CONCLUSION = re.compile(r"\b(?:so|therefore|thus|hence|making)\b(?! many| much)", re.IGNORECASE)
_DOUBTS = NEGATIONS | frozenset(
    word_list("impossible either might may maybe perhaps possibly whether unsure rather instead")
)
# The two ends of each scale on which a question can ask for the one of two.
_SCALES = [
    (
        "1 earlier earliest before prior older oldest elder eldest",
        "2 later latest after last younger youngest newer recent recently",
    ),
    (
        "more most larger largest bigger biggest greater higher highest taller longer longest wider farther further",
        "fewer fewest less least smaller smallest lower lowest shorter shortest narrower closer nearer",
    ),
]
_ENDS = {word: (scale, end) for scale, ends in enumerate(_SCALES) for end in (0, 1) for word in ends[end].split()}


def is_sentence(text: str, question: str) -> bool:
    """It has a verb, or repeats a good part of the question."""
    said = words(text)
    echoed = len({*tokens_of(text)} & {*tokens_of(question)})
    return len(said) > 2 and (
        any(word in _VERBS or re.fullmatch(r"[a-z]{3,}ed", word) for word in text.split())
        or (len(said) > 5 and echoed > 2)
    )


def verdict_of(text: str, question: str) -> str | None:
    """The verdict that it opens with, or that it gives by saying a yes-or-no question back."""
    if found := _VERDICT.match(text):
        verdict = found[1].lower()
        taken_back = re.search(rf"\b(?:and|or|but|also) {_OPPOSITES[verdict]}\W*(?:$|[,.;])", text, re.IGNORECASE)
        return None if taken_back else verdict
    asked, said = ({*tokens_of(each)} - _VERBS - {"they", "both", "indeed"} for each in (question, text))
    denials = (said - asked) & {"not", "neither", "nor"}
    if not _VERBS.intersection(words(question)[:1]) or "or" in asked or said - asked - denials:
        return None
    # To say of one what was asked of two settles nothing.
    whole = asked <= said or (words(text)[:1] in (["they"], ["both"], ["neither"]) and bool(said - denials))
    return ("no" if denials else "yes") if whole else None


def _place_of(phrase: Sequence[str], said: Sequence[str]) -> int | None:
    starts = range(len(said) - len(phrase) + 1)
    return next((at for at in starts if all(map(same_word, phrase, said[at:]))), None)


def rival_of(phrase: Sequence[str], question: str) -> set[str]:
    """Where the question offers the phrase as one of two, the words that begin or end the other. Else empty."""
    for joint in (" or ", " and "):
        before, found, after = question.rpartition(joint)
        left, right = tokens_of(before)[-len(phrase) - 1 :], tokens_of(after)[: len(phrase) + 1]
        if found and (ours := [side for side in (left, right) if phrase[-1] in side]):
            theirs = right[:2] if len({*phrase} & {*left}) > len({*phrase} & {*right}) or ours == [left] else left[-2:]
            return {*theirs} - {*phrase}
    return set()


def _direction(said: Sequence[str]) -> tuple[int, int] | None:
    # In "more recently", it is the second word that tells.
    return min((_ENDS[word] for word in said if word in _ENDS), key=lambda end: end[0], default=None)


def _chooses(sentence: str, phrase: Sequence[str], rival: set[str], question: str) -> bool:
    conclusion = _CONCLUSION.split(sentence)[-1]
    clauses = map(tokens_of, _CLAUSE.split(conclusion))
    said = next((clause for clause in clauses if _place_of(phrase, clause) is not None or rival & {*clause}), [])
    ours, theirs = _place_of(phrase, said), next((at for at, word in enumerate(said) if word in rival), None)
    asked = [word for word in tokens_of(question) if word not in phrase]
    if ours is None or ({*said} - {*asked} - {*phrase}) & (_DOUBTS | {"both", "same", "equal", "or", "tie"}):
        return False
    wanted, given = _direction(asked), _direction([word for word in said if word not in phrase])
    reversed_ = bool(wanted and given and wanted[0] == given[0] and wanted != given)
    if theirs is None:
        # Facts about each, with no word of comparison, leave the choice to the reader.
        return not reversed_ and bool(given or not any(map(is_number, said)) or not rival & {*tokens_of(conclusion)})
    between = said[min(ours, theirs) : max(ours, theirs)]
    return bool({*between} & {"than", "before", "after", "prior"}) and (ours < theirs) != reversed_


def states(sentence: str, phrase: Sequence[str], question: str) -> bool:
    """Whether the sentence gives the phrase as its answer, with no denial, doubt or alternative."""
    if rival := rival_of(phrase, question):
        return _chooses(sentence, phrase, rival, question)
    asked = {*tokens_of(question)}
    if {*phrase} <= asked:
        return False
    for clause in _CLAUSE.split(sentence[found.end() :] if (found := _VERDICT.match(sentence)) else sentence):
        said = tokens_of(clause)
        if (at := _place_of(phrase, said)) is None:
            continue
        before, after = said[at - 1 : at] if at else [], said[at + len(phrase) :][:1]
        # Beside a number, another one makes a range or a list, unless they are one date.
        counts = (
            len(phrase) == 1
            and is_number(phrase[0])
            and any(len(each) == len(phrase[0]) and is_number(each) for each in before + after)
        )
        listed = len(re.findall(r", (?:and )?(?:[A-Z][\w.']* ?){1,3}(?=,|\.?$| and)", clause)) > 2 + len(phrase)
        changed = ({*before} & QUALIFIERS) - asked or "or" in before + after
        return not (counts or listed or changed or ({*said} - {*phrase} - asked) & _DOUBTS)
    return False
