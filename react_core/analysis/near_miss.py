"""Tells when an answer that is no exact match still says what the gold answer says."""

import re

from rapidfuzz.distance import OSA

from react_core.analysis.answer_words import MONTHS, NEGATIONS, QUALIFIERS, is_number, same_word, tokens_of, word_list
from react_core.analysis.sentence_answers import is_sentence, rival_of, states, verdict_of
from react_core.analysis.signs import SMALL_WORDS, words
from react_core.common.language import english
from react_core.scoring.scorers import exact_match

_VERDICTS = (["yes"], ["no"], ["supports"], ["refutes"], ["not", "enough", "info"])
_MOST_EXTRA_WORDS = 6
_LONGEST = 500
# not translated
_PLACES = frozenset(word_list("where city town village county state province region country located based place"))
_NAME = re.compile(r"[A-Z][\w'.-]*(?: (?:(?:de|van|von|da) )?[A-Z][\w'.-]*)+")
# What can be left out: a gloss, a date of counting, a title, a generation, a kind of body, or the number of an edition.
_TRIMMINGS = re.compile(
    r" \([^()]*\)|(?<=\d) (?:at|in|as of) (?:the )?\d{4}\b.*"
    r"|^(?:[Tt]he )?(?:Sir|Dr\.?|Gen\.?|General|President|(?:19|20)\d\d|\d+(?:st|nd|rd|th)) (?=[A-Z]\S* [A-Z])"
    r"|(?<=\w)(?:,? (?:Jr|Inc|Ltd|Limited|University|College|F\.?C)\.?)$"
)


def _beyond(long: list[str], short: list[str]) -> list[str] | None:
    """What `long` adds, if it holds all of `short`."""
    rest = list(long)
    for token in short:
        if (match := next((each for each in rest if same_word(each, token)), None)) is None:
            return None
        rest.remove(match)
    return rest


def _is_name(text: str) -> bool:
    parts = text.split()
    return 1 < len(parts) <= 6 and parts[0][0].isupper() and parts[-1][0].isupper() and "," not in text


def _same_name(answer: str, gold: str, given: list[str], wanted: list[str]) -> bool:
    # Some datasets write every gold answer in lower case.
    if (
        not (_is_name(answer) and _is_name(gold.title() if gold.islower() else gold))
        or min(len(given), len(wanted)) < 2
        or given[-1] != wanted[-1]
    ):
        return False
    short, long = sorted((given, wanted), key=len)
    if QUALIFIERS & (set(given) ^ set(wanted)) or any(map(is_number, given + wanted)):
        return False
    rest = iter(long[1:-1])
    middles_fit = all(any(_short_for(each, other) for other in rest) for each in short[1:-1])
    return _short_for(short[0], long[0]) and middles_fit and " and " not in f"{answer} {gold}"


def _short_for(one: str, other: str) -> bool:
    short, long = sorted((one, other), key=len)
    return long.startswith(short) and (len(long) - len(short) != 1 or len(short) == 1)


def _is_acronym(short: str, long: str) -> bool:
    letters, parts = short.replace(".", "").strip(), words(long)
    forms = ("".join(part[0] for part in parts if part not in skipped) for skipped in (SMALL_WORDS, {"the"}))
    return len(letters) > 1 and letters.isupper() and letters.lower() in forms


def _misspelt(given: list[str], wanted: list[str]) -> bool:
    """One letter, inside one long word of several. Alone, such a word is as often another one: Austria, Australia."""
    if len(given) != len(wanted) or len(given) < 2:
        return False
    differing = [pair for pair in zip(given, wanted, strict=True) if pair[0] != pair[1]]
    if len(differing) != 1:
        return False
    one, other = differing[0]
    return (one + other).isalpha() and len(one) > 5 and one[0] == other[0] and OSA.distance(one, other) == 1


def _names_more(answer: str, gold: str) -> bool:
    """A list that the gold answer is one item of, or a longer name for another thing: Baldwin, Baldwin Harbor."""
    items, kind = answer.split(","), words(gold)[-1:]
    is_list = "," not in gold and sum(words(item)[-1:] == kind for item in items) > 1
    first, *rest = items[0].split() or [""]
    return is_list or (first == gold and gold.istitle() and bool(rest) and rest[0].istitle())


def _contained(answer: str, gold: str, given: list[str], wanted: list[str], question: str) -> str | None:
    longer = len(given) > len(wanted)
    long, short = (given, wanted) if longer else (wanted, given)
    extra = _beyond(long, short)
    if extra is None or QUALIFIERS.intersection(extra):
        return None
    asked = set(tokens_of(question))
    news = [token for token in extra if token not in asked]
    is_choice = "or" in asked and set(short) <= asked
    if is_choice and longer and len(news) < len(extra) and re.search(r",|&|/|\b(and|both)\b", answer, re.IGNORECASE):
        return None
    if set(short) <= asked and not is_choice:
        return None  # The shared words only echo the question.
    if len(re.findall(r"&|\band\b", answer)) != len(re.findall(r"&|\band\b", gold)) and (not longer or news):
        return None  # One of them lists more things.
    is_date = any(token in MONTHS for token in long) and any(map(is_number, short))
    if is_date and sum(map(is_number, long)) <= 2:
        year_will_do = "year" in asked and any(len(token) == 4 and is_number(token) for token in short)
        return english("the same date, in more or less detail") if longer or year_will_do else None
    if any(map(is_number, news)) or len(news) > _MOST_EXTRA_WORDS:
        return None
    if longer and news and _names_more(answer, gold):
        return None
    if longer:
        return english("the answer holds the gold answer")
    enough = (
        len(short) >= len(news) or all(map(is_number, short)) or _beyond(tokens_of(gold.split(",")[0]), short) == []
    )
    return english("the gold answer holds the answer") if enough and not _too_wide(answer, gold, asked) else None


def _same_place(answer: str, gold: str, question: str) -> bool:
    """One has some of the other's parts, as in Perth, Western Australia. A town is not told by its state alone."""
    asked = set(words(question))
    if re.search(r"\d|&|\b(and|or)\b", f"{answer} {gold}") or "or" in asked:
        return False
    given, wanted = (
        [tokens_of(part) for part in re.split(r",| in (?=[A-Z])", each) if words(part)] for each in (answer, gold)
    )
    if max(len(given), len(wanted)) not in (2, 3, 4) or not all(given + wanted) or _names_more(answer, gold):
        return False
    if given[0] == wanted[0]:
        tails = [{word for part in parts[1:] for word in part} for parts in (given, wanted)]
        return not all(tails) or tails[0] <= tails[1] or tails[1] <= tails[0]
    is_part = wanted[0] in given[1:] or (given[0] in wanted[1:] and not _too_wide(answer, gold, asked))
    return is_part and bool(asked & _PLACES)


def _too_wide(answer: str, gold: str, asked: set[str]) -> bool:
    _, *wider = map(tokens_of, gold.split(","))
    is_last = wider[-1:] == [tokens_of(answer)] and "city" not in words(answer)
    return is_last and bool(asked & {"city", "town", "village"} or (len(wider) > 1 and "country" not in asked))


def _as_phrases(answer: str, gold: str, question: str) -> str | None:
    given, wanted = tokens_of(answer), tokens_of(gold)
    if not given or not wanted or NEGATIONS & (set(given) ^ set(wanted)):
        return None
    if given == wanted or (sorted(given) == sorted(wanted) and any(token in MONTHS for token in given)):
        if any(map(is_number, given)):
            return (
                english("the same date, written another way")
                if any(token in MONTHS for token in given)
                else english("the same number, written another way")
            )
        return english("the same name, written another way")
    numbers = [[token for token in each if is_number(token)] for each in (given, wanted)]
    if numbers[0] == numbers[1] and ("".join(given) == "".join(wanted) or _misspelt(given, wanted)):
        return english("the same words, spelt another way")
    if _is_acronym(answer, gold) or _is_acronym(gold, answer):
        return english("one is the other's initials")
    if _same_name(answer, gold, given, wanted):
        return english("the same name, in a longer or shorter form")
    is_list = all(re.search(r",|&|\band\b", each) for each in (answer, gold)) and _beyond(given, wanted) == []
    if len(given) == len(wanted) and (is_list or all(map(same_word, given, wanted))):
        return english("the same words, in another form or order")
    if len(given) != len(wanted) and (reason := _contained(answer, gold, given, wanted, question)):
        return reason
    if _same_place(answer, gold, question):
        return english("the same place, in more or less detail")
    echoes = set(tokens_of(question)) - QUALIFIERS
    ours, theirs = ([token for token in each if token not in echoes] for each in (given, wanted))
    is_choice = "or" in words(question)
    return english("the same, but for words of the question") if ours and ours == theirs and not is_choice else None


def _as_sentence(answer: str, gold: str, question: str) -> str | None:
    if is_sentence(answer, question):
        wanted = tokens_of(gold)
        names = [
            said
            for name in _NAME.findall(answer)
            if (said := tokens_of(name))[1:]
            and ((said == wanted[-len(said) :] and rival_of(said, question)) or _same_name(name, gold, said, wanted))
        ]
        return (
            english("a sentence that gives the gold answer")
            if any(states(answer, each, question) for each in [wanted, *names])
            else None
        )
    given = tokens_of(answer)
    is_telling = (answer.istitle() and len(given) > 1) or is_number(given[0]) or rival_of(given, question)
    return (
        english("the gold answer is a sentence that gives it") if is_telling and states(gold, given, question) else None
    )


def near_miss(answer: str, gold: str, question: str = "") -> str | None:
    """Why the two mean the same. None for an exact match, a different answer, or a case that is not clear."""
    if max(len(answer), len(gold)) > _LONGEST or exact_match(answer, gold):
        return None
    given, wanted, question = tokens_of(answer), tokens_of(gold), question[: _LONGEST * 4]
    if not given or not wanted:
        return None
    if wanted in _VERDICTS or given in _VERDICTS:
        same = verdict_of(answer, question) == (verdict_of(gold, question) or "")
        return english("the same verdict, with more words") if same else None
    if is_sentence(answer, question) != is_sentence(gold, question):
        reason, short = _as_sentence(answer, gold, question), min(given, wanted, key=len)
        # Between two candidates, a sentence can hold the gold answer and choose the other.
        if reason or rival_of(short, question):
            return reason
    if reason := _as_phrases(answer, gold, question):
        return reason
    # Two trimmings that differ, as in the 1990 and the 1994 World Cup, tell two things apart.
    trimmed = [_TRIMMINGS.sub("", each) for each in (answer, gold)]
    telling = {"year", "when", "father", "son"}.intersection(words(question))
    if (trimmed[0] == answer) == (trimmed[1] == gold) or telling:
        return None
    return _as_phrases(trimmed[0], trimmed[1], question)
