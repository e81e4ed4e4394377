"""Puts a model service's failures into words: the cause and the cure, and never the key."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urlsplit

from react_core.common.errors import Outage, one_line, seconds_in
from react_core.common.language import N_, _
from react_core.models.keys import OFFICIAL_URLS, PLACEHOLDER

HIDDEN = "[key]"
_LASTING_ERRORS = ("invalid_request", "authentication", "permission", "not_found", "billing", "insufficient_quota")
# DashScope words its limit on tokens a minute as OpenAI words an empty account.
_DASHSCOPE = re.compile(r"dashscope|aliyun|alibabacloud|model-studio|allocated quota", re.IGNORECASE)


def complaint_in(body: object) -> str:
    """The message in an error's JSON, whose shape differs from server to server."""
    if not isinstance(body, dict):
        return "" if body is None or str(body).lstrip().startswith("<") else str(body)
    if inner := body.get("error") or body.get("detail"):
        return complaint_in(inner)
    message, param = str(body.get("message") or ""), str(body.get("param") or "")
    return message if param in message else f"{param}: {message}"


def _wait_in(headers: Mapping[str, str]) -> float | None:
    milliseconds = seconds_in(headers.get("retry-after-ms"))
    return seconds_in(headers.get("retry-after")) if milliseconds is None else milliseconds / 1000


@dataclass(frozen=True)
class Service:
    """A server and the key for it."""

    backend: str
    url: str
    key: str = field(repr=False)

    @property
    def official(self) -> bool:
        return self.url == OFFICIAL_URLS[self.backend]

    @property
    def on_this_computer(self) -> bool:
        return urlsplit(self.url).hostname in ("localhost", "127.0.0.1", "::1")

    def outage(
        self, cause: str, cure: str, said: str = "", *, passing: bool, wait: float | None = None, status: int = 0
    ) -> Outage:
        """`cause` is a message marked with `N_`. Its `quote` is what the server said, in brackets."""
        # The key goes first: once the text is shortened, a part of it could be left.
        printable = "".join(c if c.isprintable() else " " for c in said.replace(self.key, HIDDEN)[:2000])
        quote = f" ({one_line(printable, 200)})" if printable.strip() else ""
        told = _(cause, url=self.url, status=status, quote=quote)
        return Outage(f"{told} {cure}", passing=passing, retry_after=wait)

    def refused(self, status: int, headers: Mapping[str, str], body: object) -> Outage:
        """For a reply whose HTTP status is not a success."""
        said, wait, variable = complaint_in(body), _wait_in(headers), self.backend.upper()
        later = _("Try again in a while.") if wait is None else _("Try again in {wait:,.0f} s.", wait=wait)
        if "enforced_spend_limit_reached" in str(body):
            return self.outage(
                N_("{url} has reached this month's spending limit{quote}."),
                _("Raise it, or use another key."),
                said,
                passing=False,
            )
        if status == 402 or ("insufficient_quota" in str(body) and not _DASHSCOPE.search(f"{self.url} {body}")):
            return self.outage(
                N_("{url} has no credit left for this key{quote}."),
                _("Add credit, or use another."),
                said,
                passing=False,
            )
        if status == 429:
            return self.outage(
                N_("{url} is limiting the rate of calls (HTTP 429){quote}."), later, said, passing=True, wait=wait
            )
        if status in (408, 409) or status >= 500:
            return self.outage(
                N_("{url} failed with HTTP {status}{quote}."), later, said, passing=True, wait=wait, status=status
            )
        if status < 400:
            cause = N_("{url} redirects elsewhere, and a key is never sent on (HTTP {status}){quote}.")
            cure = _("Give the final address as the base URL.")
        elif status in (401, 403) and self.key == PLACEHOLDER:
            cause = N_("{url} wants a key, and none was given for this URL (HTTP {status}){quote}.")
            cure = _(
                "Set {variable}_BASE_URL to it beside {variable}_API_KEY, or type a key into the app.",
                variable=variable,
            )
        elif status in (401, 403):
            cause = N_("{url} did not accept the key (HTTP {status}){quote}.")
            cure = _("Check {variable}_API_KEY, or type another key into the app.", variable=variable)
        elif status in (404, 405):
            cause = N_("{url} has no such model or path (HTTP {status}){quote}.")
            cure = _("Check the model's name and the base URL.")
        else:
            cause = N_("{url} rejected the request (HTTP {status}){quote}.")
            cure = _("Change what it names, or choose another model.")
        return self.outage(cause, cure, said, passing=False, status=status)

    def unreachable(self, reason: str) -> Outage:
        cause = N_("{url} cannot be reached{quote}.")
        if self.on_this_computer:
            return self.outage(cause, _("Start the server, or check the base URL."), reason, passing=False)
        return self.outage(cause, _("Check the network and the base URL."), reason, passing=True)

    def too_slow(self) -> Outage:
        return self.outage(N_("{url} took too long to reply."), _("Try again."), passing=True)

    def broke_off(self) -> Outage:
        return self.outage(N_("{url} broke off before the reply was whole."), _("Try again."), passing=True)

    def garbled(self) -> Outage:
        return self.outage(
            N_("{url} sent a reply that cannot be read."), _("Try again, or check the base URL."), passing=True
        )

    def gave_up(self, error: Any) -> Outage:
        """For an error that arrives inside a stream."""
        lasting = any(kind in json.dumps(error) for kind in _LASTING_ERRORS)
        cure = _("Put that right, or choose another model.") if lasting else _("Try again.")
        return self.outage(N_("{url} failed in mid-reply{quote}."), cure, complaint_in(error), passing=not lasting)

    def not_a_stream(self, start: bytes) -> Outage:
        """For a successful status whose body held no event."""
        if start.lstrip().startswith(b"<"):
            cure = _("Check the base URL, and whether the network wants you to sign in.")
            return self.outage(N_("{url} sent a web page in place of a model's reply."), cure, passing=False)
        try:
            said = complaint_in(json.loads(start))
        except (ValueError, RecursionError):
            return self.garbled() if start.strip() else self.broke_off()
        cure = _(
            "Check that the base URL is that of a server with the {backend} API, and that it can stream.",
            backend=self.backend,
        )
        return self.outage(N_("{url} sent no model's reply{quote}."), cure, said, passing=False)
