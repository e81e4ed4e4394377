"""The catalogue and goals that ship with the app."""

import tomllib
from dataclasses import dataclass
from functools import cache
from typing import Any

from react_core.common.paths import DATA
from react_core.envs.webshop.catalogue import Catalogue, stored_catalogue, write_catalogue
from react_core.envs.webshop.products import Goal, Product
from react_core.trace import Question, stable_id

OWN = "own"
FILE = DATA / "webshop" / "shop.toml"


@dataclass(frozen=True)
class OwnShop:
    digest: str
    products: list[Product]
    questions: list[Question]


def asin_of(title: str) -> str:
    return f"RL{stable_id(title)[:8].upper()}"


def _product(query: str, category: dict[str, Any], row: list[Any]) -> Product:
    title, price, attributes, *own_options = row
    return Product(
        asin=asin_of(title),
        title=title,
        prices=(price,),
        description=category["about"],
        features=tuple(f"{each.capitalize()}." for each in attributes),
        options=own_options[0] if own_options else category["options"],
        attributes=attributes,
        query=query,
        categories=(category["kind"], query),
    )


@cache
def own_shop() -> OwnShop:
    text = FILE.read_text(encoding="utf-8")
    products, questions = [], []
    for query, category in tomllib.loads(text).items():
        stock = [_product(query, category, row) for row in category["products"]]
        others = category | {"about": "", "options": {}}
        # not translated
        products += stock + [_product(f"{query} extras", others, row) for row in category.get("others", ())]
        if "goal" in category:
            instruction, options, cap = category["goal"]
            goal = Goal(shop=OWN, asin=stock[0].asin, attributes=stock[0].attributes[:2], options=options, cap=cap)
            questions.append(goal.question(instruction, category["kind"]))
    # Ties in a search go by this order, which must not favour the products that the goals were written for.
    return OwnShop(stable_id(text), sorted(products, key=lambda product: product.asin), questions)


def own_catalogue() -> Catalogue:
    shop = own_shop()
    return stored_catalogue(shop.digest) or write_catalogue(shop.digest, shop.products)
