"""A shop's products and their search index, in one SQLite file, so that a large shop need not fit in memory."""

import re
import sqlite3
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from react_core.common.chunks import chunks
from react_core.common.errors import LabError
from react_core.common.language import _
from react_core.common.paths import home
from react_core.envs.webshop.products import Product
from react_core.envs.webshop.search import Postings, best_matches, stored_length, terms
from react_core.files.sqlite_files import reading, writing

_INDEXED_AT_ONCE = 20_000
_TABLES = """
CREATE TABLE products (position INTEGER PRIMARY KEY, asin TEXT UNIQUE, record TEXT);
CREATE TABLE postings (term TEXT, rows BLOB);
CREATE INDEX postings_by_term ON postings (term);
CREATE TABLE totals (products INTEGER, terms INTEGER);
"""


def _file_of(shop: str) -> Path:
    return home() / "webshop" / f"{shop}.sqlite"


@dataclass(frozen=True)
class Catalogue:
    file: Path

    def _reading(self) -> AbstractContextManager[sqlite3.Connection]:
        return reading(
            self.file, _("The shop {file} is damaged. Delete it, and import it again if it is yours.", file=self.file)
        )

    def product(self, asin: str) -> Product:
        with self._reading() as database:
            row = database.execute("SELECT record FROM products WHERE asin = ?", (asin,)).fetchone()
            if row is None:
                raise LabError(_("The shop has no product {asin!r}. Start a new run from the dataset.", asin=asin[:20]))
            return Product.model_validate_json(row[0])

    def search(self, query: str) -> list[str]:
        """The ASINs of the hits, best first."""
        with self._reading() as database:

            def postings_of(term: str) -> Postings:
                parts = database.execute("SELECT rows FROM postings WHERE term = ?", (term,))
                return np.frombuffer(b"".join(part for (part,) in parts), np.uint32).reshape(-1, 3)

            size, length = database.execute("SELECT products, terms FROM totals").fetchone()
            hits = best_matches(query, postings_of, size, length / size or 1)
            return [database.execute("SELECT asin FROM products WHERE position = ?", (n,)).fetchone()[0] for n in hits]


def stored_catalogue(shop: str) -> Catalogue | None:
    return Catalogue(_file_of(shop)) if re.fullmatch("[0-9a-f]{16}", shop) and _file_of(shop).is_file() else None


def _fill(database: sqlite3.Connection, products: Iterable[Product]) -> None:
    database.executescript(_TABLES)
    size, length = 0, 0
    for some in chunks(enumerate(products), _INDEXED_AT_ONCE):
        postings: defaultdict[str, array[int]] = defaultdict(lambda: array("I"))
        for position, product in some:
            database.execute(
                "INSERT INTO products VALUES (?, ?, ?)", (position, product.asin, product.model_dump_json())
            )
            found = terms(product.searched_text)
            size, length, stored = size + 1, length + len(found), stored_length(len(found))
            for term, count in Counter(found).items():
                postings[term].extend((position, count, stored))
        database.executemany(
            "INSERT INTO postings VALUES (?, ?)", ((t, rows.tobytes()) for t, rows in postings.items())
        )
    database.execute("INSERT INTO totals VALUES (?, ?)", (size, length))


def write_catalogue(shop: str, products: Iterable[Product]) -> Catalogue:
    file = _file_of(shop)
    with writing(file) as database:
        _fill(database, products)
    return Catalogue(file)
