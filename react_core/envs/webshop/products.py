"""What the shop sells, and what a customer asks for."""

import random
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from react_core.trace import Question, Record, stable_id

Listing = tuple[str, Sequence[str]]
"""A hit's ASIN, and the lines below it."""


class ItemPage(NamedTuple):
    """What a product's page shows."""

    options: Mapping[str, Sequence[str]]
    text: str


class Product(Record):
    asin: str
    title: str
    prices: tuple[float, ...]
    """One price, or the two ends of a range."""
    description: str = ""
    features: tuple[str, ...] = ()
    options: dict[str, tuple[str, ...]]
    attributes: tuple[str, ...] = ()
    """They count towards the reward, and no page lists them."""
    query: str = ""
    """The search that the product was collected with."""
    categories: tuple[str, ...] = ()

    @property
    def price_tag(self) -> str:
        return " to ".join(f"${price}" for price in self.prices)

    @property
    def price(self) -> float:
        """The real shop draws from a range at every start. Here the draw is the same each time."""
        return random.Random(self.asin).uniform(self.prices[0], self.prices[-1])

    @property
    def searched_text(self) -> str:
        options = (f"{name}: {', '.join(values)}" for name, values in self.options.items())
        return " ".join([self.title, self.description, *self.features[:1], *options])


class Goal(Record):
    shop: str
    asin: str
    """The product that the instruction was written for. Others may earn the full reward too."""
    attributes: tuple[str, ...]
    options: tuple[str, ...] = ()
    cap: float | None = None

    def question(self, instruction: str, kind: str) -> Question:
        # not translated
        text = instruction if self.cap is None else f"{instruction}, and price lower than {self.cap:.2f} dollars"
        details = {"identity": stable_id(self.asin, text), "goal": self.model_dump(mode="json")}
        return Question(text=text, task="webshop", kind=kind, details=details)
