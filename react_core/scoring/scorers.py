"""The scorers: the paper's exact match for its own datasets, and our answer match for all others."""

import re
import string
import unicodedata
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass

from react_core.common.language import N_
from react_core.scoring import answer_match

VERDICTS = ("yes", "no", "supports", "refutes", "not enough info")  # not translated
"""Answers, normalised, that judge a text and so need not stand in it."""
_PUNCTUATION = str.maketrans("", "", string.punctuation)
_ARTICLES = re.compile(r"\b(a|an|the)\b")
_ALL_OR_NOTHING = {"yes", "no", "noanswer"}
_HAN = re.compile("[\u3400-\u4dbf\u4e00-\u9fff]")
_CHINESE = re.compile(f"{_HAN.pattern}|[\u3001-\u3011\uff01-\uff5e]")


def _spaced(chinese: str) -> str:
    """Chinese has punctuation of its own and no spaces, so each character counts as a token."""
    kept = (char for char in unicodedata.normalize("NFKC", chinese) if not unicodedata.category(char).startswith("P"))
    return _HAN.sub(r" \g<0> ", "".join(kept))


def normalise(answer: str) -> str:
    if not answer.isascii() and _CHINESE.search(answer):
        answer = _spaced(answer)
    return " ".join(_ARTICLES.sub(" ", answer.lower().translate(_PUNCTUATION)).split())


def exact_match(answer: str, gold: str) -> bool:
    return normalise(answer) == normalise(gold)


def _f1(given: list[str], wanted: list[str]) -> float:
    if given != wanted and {" ".join(given), " ".join(wanted)} & _ALL_OR_NOTHING:
        return 0.0
    shared = (Counter(given) & Counter(wanted)).total()
    return 2 * shared / (len(given) + len(wanted)) if shared else 0.0


def token_f1(answer: str, gold: str) -> float:
    return _f1(normalise(answer).split(), normalise(gold).split())


def _answer_f1(answer: str, gold: str) -> float:
    if answer_match.same_answer(answer, gold):
        return 1.0
    return _f1(*(answer_match.tokens(_HAN.sub(r" \g<0> ", text)) for text in (answer, gold)))


@dataclass(frozen=True)
class Scorer:
    name: str
    matches: Callable[[str, str], bool]
    f1: Callable[[str, str], float]
    form: Callable[[str], str]
    """Answers of one form count as one in a vote."""


EXACT_MATCH = Scorer("exact_match", exact_match, token_f1, normalise)
ANSWER_MATCH = Scorer("answer_match", answer_match.same_answer, _answer_f1, answer_match.answer_form)

PAPER_DATASETS = {"hotpotqa": "hotpotqa", "hotpotqa-offline": "hotpotqa", "fever": "fever"}
"""Our datasets that hold the paper's questions, each with the paper's name for it."""

SCORER_TITLES = {
    "exact_match": N_("the paper's exact match"),
    "answer_match": N_("answer match"),
    "source": N_("the source's verdict"),
    "reward": N_("the reward"),
}
