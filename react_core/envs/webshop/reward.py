"""WebShop's reward: the share of the requirements that a purchase meets, scaled by the match of its type."""

import re
import tomllib
from collections.abc import Collection, Sequence
from functools import cache

from rapidfuzz import fuzz, utils

from react_core.common.language import english
from react_core.common.paths import DATA
from react_core.envs.webshop.products import Goal, Product
from react_core.envs.webshop.search import STOP_WORDS
from react_core.trace import Requirement


@cache
def _words(kind: str) -> list[str]:
    return str(tomllib.loads((DATA / "webshop" / "words.toml").read_text(encoding="utf-8"))[kind]).split()


def _alike(one: str, other: str) -> bool:
    first, second = (re.sub("[\x80-\xff]", "", each) for each in (one, other))
    return round(fuzz.token_set_ratio(first, second, processor=utils.default_process)) > 85


def _as_colour(option: str) -> str:
    return next((colour for colour in _words("colours") if colour in option), option)


def nouns(title: str) -> list[str]:
    """The real shop asks spaCy. Here every word counts, but for numbers and a list of words that are no nouns."""
    words = re.findall(r"\b[^\W\d_]{2,}\b", title.lower())
    return [word for word in words if word not in STOP_WORDS and word not in _words("not_nouns")]


def type_match(bought: Product, meant: Product) -> float:
    wanted = nouns(meant.title)
    shared = len(set(wanted) & set(nouns(bought.title))) / len(wanted) if wanted else 0.2
    if shared < 0.1:
        return 0.1 if shared else 0.0
    related = bought.query == meant.query or len(set(bought.categories) & set(meant.categories)) >= 2
    return 1.0 if related or shared > 0.2 else 0.5


def _has(product: Product, attribute: str) -> bool:
    texts = (product.title, " ".join(product.features), product.description)
    return any(_alike(each, attribute) for each in product.attributes) or any(attribute in t.lower() for t in texts)


def _was_chosen(option: str, chosen: Collection[str]) -> bool:
    return any(_alike(_as_colour(each), _as_colour(option)) for each in chosen)


def loose_matches(requirements: Sequence[Requirement], chosen: Collection[str]) -> str:
    """A note on the options that count as met though others were bought, as 3 pairs pass for 6 pairs."""
    bought = {each.casefold() for each in chosen}
    wanted = [r.text for r in requirements if r.kind == "option" and r.met and r.text.casefold() not in bought]
    given = [each for each in chosen if any(_was_chosen(option, [each]) for option in wanted)]
    if not given:
        return ""
    return english(
        "WebShop matches loosely, and takes {given} for {wanted}.", given=", ".join(given), wanted=", ".join(wanted)
    )


def price_requirement(cap: float | None, *, met: bool) -> Requirement:
    text = english("any") if cap is None else english("up to ${price:.2f}", price=cap)
    return Requirement(kind="price", text=text, met=met)


def type_requirement(wanted: str, match: float) -> Requirement:
    return Requirement(kind="type", text=wanted + (f" (score × {match:g})" if match < 1 else ""), met=match == 1)


def judge(goal: Goal, meant: Product, bought: Product, chosen: Collection[str]) -> tuple[float, Sequence[Requirement]]:
    counted = [Requirement(kind="attribute", text=each, met=_has(bought, each)) for each in goal.attributes]
    counted += [Requirement(kind="option", text=each, met=_was_chosen(each, chosen)) for each in goal.options]
    counted.append(price_requirement(goal.cap, met=goal.cap is None or bought.price <= goal.cap))
    match = type_match(bought, meant)
    share = sum(each.met for each in counted) / len(counted)
    return share * match, [type_requirement(meant.query or meant.title, match), *counted]
