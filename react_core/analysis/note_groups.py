"""Groups notes that use the same words: TF-IDF, cosine similarity and average linkage. It needs no model."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import snowballstemmer
from numpy.typing import NDArray

from react_core.common.fulltext import words_of

_ALIKE = 0.14
"""The least mean similarity at which two groups are joined."""
# A few dozen notes are too few for the weights alone to discount these.
_COMMON = frozenset(
    re.split(
        r"\s+",
        """a about after agent also an and are as at be because been but by can could d did didn do does doesn for from
        had has have he here how in into is it its just model not of on one or run s she should so t than that the their
        then there they this though to turn was were what when where which who why with would""",
    )
)

_COMMON_IN_CHINESE = re.compile(
    "智能体|模型|运行|没有|[这那一][个次些]|因为|所以|但是|然后|之后|只是|其实|(?<![存现实])在|[的了是和与把被就也都又还它这那却但]"
)
_LONGEST_PHRASE = 6


class NoteGroup(NamedTuple):
    members: tuple[int, ...]
    """Places in the list of texts, the most typical first."""
    words: tuple[str, ...]
    """What sets it apart."""


@lru_cache(maxsize=20_000)
def _stem(word: str) -> str:
    return str(snowballstemmer.stemmer("english").stemWord(word))


def _terms(text: str) -> Iterator[tuple[str, str]]:
    """Each term, and the word that it stands in. Where words have no spaces, pairs of characters are the terms."""
    for word in words_of(_COMMON_IN_CHINESE.sub(" ", text.casefold())):
        if len(letters := word.split()) > 1:
            yield from ((pair, "".join(letters)) for pair in map(str.__add__, letters, letters[1:]))
        elif word not in _COMMON and not word.isdigit():
            yield _stem(word), word


def _written(term: str, words: Sequence[str]) -> str:
    """A pair may be the end of one word and the start of the next. It grows into all that the notes share around it."""
    first = words[0]
    if words_of(first) == [first]:
        return first
    spans = (first[start : start + size] for size in range(_LONGEST_PHRASE, 1, -1) for start in range(len(first)))
    return max((span for span in spans if term in span and all(span in word for word in words)), key=len, default=first)


def _heading(written: Sequence[str]) -> tuple[str, ...]:
    """The first three, leaving out the pieces of another's phrase."""
    kept: list[str] = []
    for word in written:
        if word.isascii() or not any(word in each or each in word for each in kept if not each.isascii()):
            kept.append(word)
    return tuple(kept[:3])


def _joined(similarity: NDArray[np.float32]) -> list[list[int]]:
    """By a chain of nearest neighbours, which takes quadratic time where joining the best pair each time is cubic."""
    np.fill_diagonal(similarity, -1)
    groups = {place: [place] for place in range(len(similarity))}
    done: list[list[int]] = []
    chain: list[int] = []
    while groups:
        chain = chain or [next(iter(groups))]
        last, row = chain[-1], similarity[chain[-1]]
        nearest = int(row.argmax())
        if row[nearest] < _ALIKE:
            done.append(groups.pop(chain.pop()))
        elif len(chain) > 1 and row[chain[-2]] == row[nearest]:
            chain.pop()
            kept = chain.pop()
            sizes = len(groups[kept]), len(groups[last])
            similarity[kept] = similarity[:, kept] = np.average(similarity[[kept, last]], axis=0, weights=sizes)
            similarity[kept, kept] = -1
            groups[kept] += groups.pop(last)
        else:
            chain.append(nearest)
            continue
        similarity[last] = similarity[:, last] = -1
    return done


@lru_cache(maxsize=8)
def group_notes(texts: Sequence[str]) -> list[NoteGroup]:
    """Largest first. A note that is like no other is in none. `texts` is a tuple."""
    found = [dict(_terms(text)) for text in texts]
    holding = Counter(term for terms in found for term in terms)
    # A term of one note joins nothing, but it does make that note less like the others.
    shared = {term: place for place, term in enumerate(term for term, notes in holding.items() if notes > 1)}
    vectors = np.zeros((len(texts), len(shared)), np.float32)
    for vector, terms in zip(vectors, found, strict=True):
        weights = {term: np.log((1 + len(texts)) / holding[term]) + 1 for term in terms}
        length = np.linalg.norm(list(weights.values()))
        for term in terms.keys() & shared.keys():
            vector[shared[term]] = weights[term] / length
    groups, names = [], list(shared)
    similarity = vectors @ vectors.T
    for members in _joined(np.maximum(similarity, similarity.T)):
        if len(members) > 1:
            centre = vectors[members].mean(axis=0)
            members.sort(key=lambda place: (-round(float(vectors[place] @ centre), 4), place))
            top = [names[place] for place in np.argsort(-centre, kind="stable")[:12] if centre[place]]
            written = [_written(term, [found[at][term] for at in members if term in found[at]]) for term in top]
            groups.append(NoteGroup(tuple(members), _heading(written)))
    return sorted(groups, key=lambda group: (-len(group.members), min(group.members)))
