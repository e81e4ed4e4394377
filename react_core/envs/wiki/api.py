"""One query to a MediaWiki API, with every way that it can fail turned into a WikiOutage."""

import os
import re
import string
from importlib.metadata import PackageNotFoundError, version
from typing import TYPE_CHECKING, Any
from urllib.parse import quote, urlsplit

from pydantic import Field, ValidationError

from react_core.common.errors import WikiOutage, one_line, seconds_in
from react_core.common.language import N_, _
from react_core.envs.wiki.limits import ANONYMOUS_PER_MINUTE, IDENTIFIED_PER_MINUTE, LONGEST_WAIT, limiter_for
from react_core.trace import Record

if TYPE_CHECKING:
    import requests

TIMEOUT = (5.0, 30.0)
"""Seconds to connect, and seconds of silence while reading."""
_ATTEMPTS = 3
_DEFAULT_PAUSE = 2.0
_BUSY_STATUSES = (429, 500, 502, 503, 504)
_BUSY_CODES = ("maxlag", "ratelimited", "cirrussearch-too-busy-error", "cirrussearch-backend-error")
_SET_CONTACT = N_("Set REACT_LAB_CONTACT to your email address or URL, or use the offline wiki (--wiki offline).")


class Entry(Record):
    """A page, or a search hit."""

    title: str = ""
    extract: str | None = None
    fullurl: str = ""
    pageprops: dict[str, Any] = Field(default_factory=dict)


class SearchInfo(Record):
    suggestion: str = ""


class QueryResult(Record):
    pages: dict[str, Entry] = Field(default_factory=dict)
    search: tuple[Entry, ...] = ()
    searchinfo: SearchInfo | None = None


class _ApiError(Record):
    code: str
    info: str = ""


class _Body(Record):
    batchcomplete: str | None = None
    query: QueryResult | None = None
    error: _ApiError | None = None


_typed_contact = ""


def use_contact(contact: str) -> None:
    """A contact that was typed into the app, which outranks REACT_LAB_CONTACT."""
    global _typed_contact
    _typed_contact = contact.strip()


def _contact() -> str:
    contact = _typed_contact or os.environ.get("REACT_LAB_CONTACT", "")
    return quote(one_line(contact), safe=f" {string.punctuation}", errors="replace")


def _identified() -> bool:
    return re.search(r"\S@\S+\.\S|https?://\S", _contact()) is not None


def requests_a_minute() -> int:
    """What Wikimedia's sites allow this process."""
    return IDENTIFIED_PER_MINUTE if _identified() else ANONYMOUS_PER_MINUTE


def user_agent() -> str:
    """There is no default contact: a shared one would pool every user's quota."""
    try:
        release = version("react-lab")
    except PackageNotFoundError:
        release = "source"
    return f"ReActLab/{release} ({_contact() or 'a tool for teaching and research; no contact set'})"  # not translated


def query(url: str, parameters: dict[str, str]) -> QueryResult:
    limiter, host = limiter_for(url), urlsplit(url).netloc
    for attempt in range(1, _ATTEMPTS + 1):
        with limiter.entered(requests_a_minute()):
            response = _get(url, parameters)
        body = _body_of(response)
        busy = response.status_code in _BUSY_STATUSES or (body.error is not None and body.error.code in _BUSY_CODES)
        if not busy:
            return _found_in(body, response.status_code, host)
        asked = seconds_in(response.headers.get("Retry-After"))
        pause = _DEFAULT_PAUSE * attempt if asked is None else asked
        limiter.hold(pause)
        if pause > LONGEST_WAIT:
            break
    code = body.error.code if body.error else f"HTTP {response.status_code}"
    cure = (
        _SET_CONTACT
        if limiter.metered and not _identified()
        else _("Try again then, or use the offline wiki (--wiki offline).")
    )
    message = _(
        "The wiki at {host} is busy ({code}) and needs {pause:.0f} s. {our_cure}",
        host=host,
        code=one_line(code, 60),
        pause=pause,
        our_cure=cure,
    )
    raise WikiOutage(message, passing=True, retry_after=pause)


def _get(url: str, parameters: dict[str, str]) -> "requests.Response":
    import requests

    host = urlsplit(url).netloc
    sent = {"action": "query", "format": "json", **parameters}
    try:
        return requests.get(url, params=sent, headers={"User-Agent": user_agent()}, timeout=TIMEOUT)
    except (requests.ReadTimeout, requests.exceptions.ChunkedEncodingError) as error:
        raise WikiOutage(
            _("The wiki at {host} stopped answering. Try again, or use the offline wiki (--wiki offline).", host=host),
            passing=True,
        ) from error
    except requests.exceptions.SSLError as error:
        raise WikiOutage(
            _(
                "No secure connection to {host}. Check the URL and any proxy, or use the offline wiki (--wiki "
                "offline).",
                host=host,
            )
        ) from error
    except requests.RequestException as error:
        raise WikiOutage(
            _(
                "Cannot reach {host}: the network or the wiki is down. "
                "Try again, or use the offline wiki (--wiki offline).",
                host=host,
            )
        ) from error


def _body_of(response: "requests.Response") -> _Body:
    try:
        return _Body.model_validate_json(response.content.removeprefix(b"\xef\xbb\xbf"))
    except ValidationError:
        return _Body()


def _found_in(body: _Body, status: int, host: str) -> QueryResult:
    if body.error:
        error = one_line(f"{body.error.code}: {body.error.info}", 160).rstrip(".")
        raise WikiOutage(
            _(
                "The wiki at {host} sent an error ({error}). "
                "Choose another wiki, or use the offline wiki (--wiki offline).",
                host=host,
                error=error,
            )
        )
    if status == 403:
        raise WikiOutage(
            _("The wiki at {host} refused the request (HTTP 403). {our_cure}", host=host, our_cure=_SET_CONTACT)
        )
    # A miss has no `query`, so only `batchcomplete` tells it from some other server's JSON.
    if status != 200 or (body.query is None and body.batchcomplete is None):
        raise WikiOutage(
            _(
                "The reply from {host} (HTTP {status}) is not from a MediaWiki API. "
                "Check that the URL ends in api.php and that the network needs no login, or use the offline wiki "
                "(--wiki offline).",
                host=host,
                status=status,
            )
        )
    return body.query or QueryResult()
