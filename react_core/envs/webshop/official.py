"""Reads a folder of WebShop's own files: products, their attributes, and instructions that people wrote."""

# not translated: the whole file. Only the command line imports a folder.

import hashlib
import json
import random
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice, product
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from react_core.common.errors import LabError, one_line
from react_core.common.progress import Watcher
from react_core.datasets.dataset import PAPER_SEED
from react_core.envs.webshop.catalogue import write_catalogue
from react_core.envs.webshop.products import Goal, Product
from react_core.files.json_records import json_records
from react_core.files.problems import Problem, Problems
from react_core.files.text import open_text, share_read
from react_core.trace import Question, stable_id

_PRODUCTS, _ATTRIBUTES, _HUMAN = "items_shuffle*.json", "items_ins*.json", "items_human_ins*.json"
_MOST_GOALS = 100_000
_NO_PRICE = 100.0
_WRONG_SHAPE = (KeyError, TypeError, ValueError, AttributeError)


def _only(folder: Path, pattern: str) -> Path | None:
    files = sorted(folder.glob(pattern))
    if len(files) > 1:
        raise LabError(f"The folder holds both {files[0].name} and {files[1].name}. Keep one shop in a folder.")
    return files[0] if files else None


def _by_asin(file: Path | None) -> dict[str, Any]:
    if file is None:
        return {}
    with open_text(file) as stream:
        try:
            table = json.load(stream)
        except (ValueError, RecursionError) as error:
            raise LabError(f"{file.name} is not whole JSON. Download it again.") from error
    if not isinstance(table, dict):
        raise LabError(f"{file.name} is not an object with ASINs for keys. Use WebShop's own file.")
    return table


def _digest(file: Path) -> str:
    try:
        with file.open("rb") as content:
            return hashlib.file_digest(content, "sha256").hexdigest()
    except OSError as error:
        raise LabError(f"Cannot read {file}: {error.strerror}. Check its permissions.") from error


def _prices(pricing: object) -> tuple[float, ...]:
    found = re.findall(r"\$\s*(\d[\d,]*\.?\d*)", str(pricing))[:2]
    if pricing and not found:
        raise ValueError(f"the price {pricing!r} is not written like $12.50")
    return tuple(float(each.replace(",", "")) for each in found) or (_NO_PRICE,)


def _product(record: dict[str, Any], known: dict[str, Any]) -> Product:
    features, groups = record["small_description"] or [], record["customization_options"] or {}
    made = Product(
        asin=record["asin"],
        title=record["name"],
        prices=_prices(record["pricing"]),
        description=record["full_description"] or "",
        features=tuple(features) if isinstance(features, list) else (features,),
        options={
            name.lower(): tuple(each["value"].strip().replace("/", " | ").lower() for each in values)
            for name, values in groups.items()
            if values
        },
        attributes=known.get("attributes", ()),
        query=record["query"].lower().strip(),
        categories=tuple(each.strip() for each in record["product_category"].split("›")),
    )
    made.model_dump_json()  # Half a surrogate pair fails here, where the record can still be named.
    return made


def _fault(error: Exception) -> str:
    if isinstance(error, ValidationError):
        return f"the wrong kind of value stands for its {error.errors()[0]['loc'][0]}"
    return f"it lacks {error}" if isinstance(error, KeyError) else one_line(error, 100)


def _cap(price: float, instruction: str) -> float | None:
    """The higher of two of the next four multiples of ten. The real shop draws anew at every start."""
    above = [float(step) for step in range(10, 1000, 10) if step > price][:4]
    return max(random.Random(instruction).sample(above, 2)) if len(above) > 1 else None


@dataclass
class _ShopFiles:
    shop: str
    attributes: dict[str, Any]
    human: dict[str, Any]
    problems: Problems
    questions: list[Question] = field(default_factory=list)

    def _instructions(self, item: Product) -> Iterator[tuple[str, Any, Any]]:
        """Each with its attributes and options. Without people's instructions, the templated ones are expanded."""
        known = self.attributes.get(item.asin, {})
        for each in self.human.get(item.asin, ()):
            yield each["instruction"].strip("."), each["instruction_attributes"], each["instruction_options"]
        if not self.human and known.get("instruction"):
            names = sorted(item.options)
            for values in product(*(item.options[name] for name in names)):
                wanted = ", and ".join(map("{}: {}".format, names, values))
                yield known["instruction"] + f" with {wanted}" * bool(wanted), known["instruction_attributes"], values

    def _goals(self, item: Product, kind: str) -> Iterator[Question]:
        for instruction, attributes, options in self._instructions(item):
            if attributes:
                cap = _cap(item.price, instruction)
                goal = Goal(shop=self.shop, asin=item.asin, attributes=attributes, options=options, cap=cap)
                yield goal.question(instruction, kind)

    def products(self, file: Path, watcher: Watcher) -> Iterator[Product]:
        seen: set[str] = set()
        with open_text(file) as stream:
            for record in json_records(stream, lambda value: isinstance(value, dict) and "asin" in value):
                watcher.check()
                if isinstance(record, Problem):
                    self.problems.add(Problem(record.line, f"In {file.name}: {record.reason}"))
                    continue
                asin = str(record.value["asin"])
                if asin in seen or asin == "nan" or len(asin) > 10:
                    continue  # As the real shop does.
                try:
                    item = _product(record.value, self.attributes.get(asin, {}))
                    goals = list(islice(self._goals(item, str(record.value.get("category") or "")), _MOST_GOALS + 1))
                except _WRONG_SHAPE as error:
                    self.problems.add(Problem(record.line, f"The product {asin!r} is left out: {_fault(error)}."))
                    continue
                self.questions += goals
                if len(self.questions) > _MOST_GOALS:
                    raise LabError(f"That makes over {_MOST_GOALS:,} goals. Add items_human_ins.json to the folder.")
                if len(seen) % 500 == 0:
                    watcher.on_note("Indexing the products", share_read(stream))
                seen.add(asin)
                yield item
        if not self.questions:
            cause = self.problems.kept[0] if self.problems else "Its instructions are for other products."
            raise LabError(f"No goal was found for {file.name}. {cause} Use files that belong together.")


def folder_questions(folder: Path, problems: Problems, watcher: Watcher) -> list[Question]:
    products, attributes, human = (_only(folder, pattern) for pattern in (_PRODUCTS, _ATTRIBUTES, _HUMAN))
    if not (products or attributes or human):
        return []
    if not (products and attributes):
        raise LabError(f"A shop needs both {_PRODUCTS} and {_ATTRIBUTES}. Add the missing one to {folder}.")
    reading = _ShopFiles(
        stable_id(_digest(products), _digest(attributes)), _by_asin(attributes), _by_asin(human), problems
    )
    write_catalogue(reading.shop, reading.products(products, watcher))
    # The server's order, so that goal N is its session fixed_N.
    random.Random(PAPER_SEED).shuffle(reading.questions)
    return reading.questions
