"""Lets a browser carry a record for a page and hand it back, with proof that the page gave it to this person."""

import hmac
import secrets
from functools import cache
from typing import TypeVar

from react_core.common.errors import NotAllowed
from react_core.common.language import _
from react_core.common.storable import as_json
from react_core.services.lab import Lab
from react_core.store.database import Database
from react_core.store.documents import DocumentCollection
from react_core.trace import Record

R = TypeVar("R", bound=Record)


class _SigningKey(Record):
    value: str


_KEYS = DocumentCollection("signing key", _SigningKey)  # not translated


@cache
def _key(db: Database) -> bytes:
    """Stored, so that a signature holds after a restart and on every replica."""
    while (key := _KEYS.get(db, "")) is None:
        _KEYS.put(db, "", _SigningKey(value=secrets.token_hex(32)), "", replace=False)
    return key.value.encode()


def _signed_text(lab: Lab, kind: type[Record], body: str) -> str:
    message = f"{kind.__name__}\0{lab.role}\0{lab.user}\0{body}".encode(errors="replace")
    return f"{hmac.digest(_key(lab.db), message, 'sha256').hex()} {body}"


def sign(lab: Lab, record: Record) -> str:
    return _signed_text(lab, type(record), as_json(record))


def read_signed(lab: Lab, kind: type[R], text: str) -> R:
    body = text.partition(" ")[2]
    if not hmac.compare_digest(*(each.encode(errors="replace") for each in (text, _signed_text(lab, kind, body)))):
        raise NotAllowed(_("This page is out of date. Reload it."))
    return kind.model_validate_json(body)
