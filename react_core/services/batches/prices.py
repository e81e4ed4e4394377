"""What tokens cost: data/prices.toml, and the prices that the user has typed over it."""

import math
import re
import tomllib
from functools import cache
from pathlib import Path

from react_core.common.errors import LabError, one_line
from react_core.common.language import N_, _, english
from react_core.common.paths import DATA
from react_core.models.local.files import known_models
from react_core.services.lab import Lab
from react_core.store.documents import DocumentCollection
from react_core.trace import ModelSpec, Record, now

DEAREST = 10_000.0


class Price(Record):
    """US dollars for a million tokens."""

    input: float
    output: float
    cached: float | None = None
    cache_write: float | None = None
    dated: str = ""
    source: str = ""

    def cost(self, input_tokens: float, output_tokens: float, cached_tokens: float = 0) -> float:
        """In dollars. The cached tokens are a part of the input tokens."""
        cached = self.input if self.cached is None else self.cached
        return (
            (input_tokens - cached_tokens) * self.input + cached_tokens * cached + output_tokens * self.output
        ) / 1e6

    def at_most(self, input_tokens: float, output_tokens: float, cached_tokens: float = 0) -> float:
        """A reply does not say how much of its input was written to the cache, so this takes it that all was."""
        dearer = self.but(input=max(self.input, self.cache_write or 0))
        return dearer.cost(input_tokens, output_tokens, cached_tokens)


FREE = Price(input=0, output=0, source=N_("It runs on this computer"))
TYPED_PRICES = DocumentCollection("price", Price)


def _unreadable(file: Path, error: ValueError) -> LabError:
    cause = one_line(error, 120)
    return LabError(_("{file} cannot be read ({error}). Mend it, or install it again.", file=file, error=cause))


@cache
def _shipped() -> dict[str, Price]:
    file = DATA / "prices.toml"
    try:
        return {name: Price.model_validate(each) for name, each in tomllib.loads(file.read_text("utf-8")).items()}
    except ValueError as error:
        raise _unreadable(file, error) from None


def price_of(lab: Lab, model: ModelSpec | str) -> Price | None:
    """None when it is unknown. A name that ends in a date has the price of the name without it."""
    name = model if isinstance(model, str) else model.name
    is_local = name in known_models() if isinstance(model, str) else model.backend == "local"
    return FREE if is_local else TYPED_PRICES.get(lab.db, name) or _shipped().get(re.sub(r"-\d{8}$", "", name))


def set_price(lab: Lab, name: str, price: Price) -> None:
    lab.require_owner(N_("set a price"))
    if not all(0 <= each <= DEAREST for each in (price.input, price.output, price.cached or 0)):
        raise LabError(_("A price must be between $0 and ${dearest:,.0f} for a million tokens.", dearest=DEAREST))
    TYPED_PRICES.put(lab.db, name, price.but(dated=now()[:10], source=english("Typed in this lab")), lab.user)


def dollars(amount: float | None) -> str:
    """Small sums keep two significant figures."""
    if amount is None:
        return _("unknown")
    places = 1 - math.floor(math.log10(amount)) if 0 < amount < 0.1 else 2
    return f"${amount:,.{places}f}"
