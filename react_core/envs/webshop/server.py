"""A running WebShop server: its address, its pages and its goals."""

import time
from bisect import bisect_left
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING
from urllib.parse import quote, urlsplit

from react_core.common.errors import LabError, ShopOutage
from react_core.common.language import _
from react_core.common.price_caps import without_price_cap
from react_core.common.progress import current_watcher
from react_core.envs.webshop.markup import ServerPage, Unreadable
from react_core.envs.wiki.api import user_agent
from react_core.envs.wiki.live import is_web_address
from react_core.tasks.catalog import SERVER_DATASET
from react_core.trace import Question, stable_id

if TYPE_CHECKING:
    import httpx2

USUAL_ADDRESS = "http://localhost:3000"
MOST_GOALS = 1_000_000
CONNECT_SECONDS, PAGE_SECONDS = 4.0, 60.0
_LARGEST_PAGE = 2_000_000
_LONGEST_INSTRUCTION = 2000


class _ServerError(Exception):
    """HTTP 500, which is also all that it says of a goal that it does not have."""


@cache
def _client() -> "httpx2.Client":
    """Kept, since making one takes longer than a page. It follows no redirect, which could lead anywhere."""
    import httpx2

    return httpx2.Client(limits=httpx2.Limits(max_connections=None, max_keepalive_connections=0))


def checked_address(address: str) -> str:
    address = address.strip()
    if not is_web_address(address) or "@" in urlsplit(address).netloc or set("?#") & set(address):
        raise LabError(
            _(
                "That is not a WebShop server's address. Give one with no login or query, such as {example}.",
                example=USUAL_ADDRESS,
            )
        )
    return address.rstrip("/")


def require_address(address: str | None) -> str:
    if not address:
        raise LabError(
            _(
                "No WebShop server is chosen. The host types its address in Step, beside the dataset WebShop (server). "
                "For `react-lab run`, add --shop URL."
            )
        )
    return checked_address(address)


def server_named_in(question: Question) -> str | None:
    """Where a goal was read. It tells set-ups apart and is never called: a stored run may come from anywhere."""
    address = question.details.get("server") if question.task == "webshop" else None
    return address if isinstance(address, str) else None


@dataclass(frozen=True)
class ShopServer:
    address: str

    @property
    def _host(self) -> str:
        return urlsplit(self.address).netloc

    def _no_shop(self, sign: str) -> ShopOutage:
        return ShopOutage(
            _(
                "The reply from {host} is not a WebShop page ({our_sign}). Give the server's own address with no page "
                "after it, such as {example}.",
                host=self._host,
                our_sign=sign,
                example=USUAL_ADDRESS,
            )
        )

    def _failed(self, status: int) -> ShopOutage:
        message = _(
            "The WebShop server at {host} sent an error (HTTP {status}). See its log, and try again.",
            host=self._host,
            status=status,
        )
        return ShopOutage(message, passing=True)

    def _html(self, path: str) -> str:
        import httpx2

        # A small compressed reply could unpack to any size.
        headers = {"User-Agent": user_agent(), "Accept-Encoding": "identity"}
        timeout, deadline = httpx2.Timeout(PAGE_SECONDS, connect=CONNECT_SECONDS), time.monotonic() + PAGE_SECONDS
        body = bytearray()
        with _client().stream("GET", f"{self.address}/{path}", headers=headers, timeout=timeout) as response:
            if (status := response.status_code) == 500:
                raise _ServerError
            if status != 200:
                raise self._failed(status) if status > 500 or status in (414, 429) else self._no_shop(f"HTTP {status}")
            for piece in response.iter_raw():
                current_watcher.get().check()
                body += piece
                if len(body) > _LARGEST_PAGE:
                    raise self._no_shop(_("it is far too long"))
                if time.monotonic() > deadline:
                    raise httpx2.ReadTimeout("")
        return body.decode(errors="replace")

    @contextmanager
    def visiting(self) -> Iterator[None]:
        """Around the fetching and reading of pages. Every way in which that fails becomes an outage."""
        import httpx2

        try:
            yield
        except _ServerError as error:
            raise self._failed(500) from error
        except Unreadable as error:
            raise self._no_shop(_("it has other content")) from error
        except httpx2.ReadTimeout as error:
            message = _(
                "The WebShop server at {host} took too long. If it has just started, let it load its products, and "
                "try again.",
                host=self._host,
            )
            raise ShopOutage(message, passing=True) from error
        except (httpx2.HTTPError, httpx2.InvalidURL, UnicodeError) as error:
            raise ShopOutage(
                _(
                    "Cannot reach the WebShop server at {host}. Start it or check its address, and try again.",
                    host=self._host,
                )
            ) from error

    def page(self, *parts: str) -> ServerPage:
        """Only while `visiting`."""
        return ServerPage.of(self._html("/".join(quote(part, safe="", errors="replace") for part in parts)))

    def _instruction(self, number: int) -> str | None:
        """None where the server fails at it."""
        try:
            text = self.page(f"fixed_{number}").instruction()
        except _ServerError:
            return None
        if len(text) > _LONGEST_INSTRUCTION:
            raise Unreadable
        return text

    def goals_up_to(self, most: int) -> int:
        """How many of the first `most` goals it has. No page says so, and one past the end is an error like any."""
        most = min(most, MOST_GOALS)
        with self.visiting():
            if self._instruction(most - 1):
                return most
            if not self._instruction(0):
                raise _ServerError
            return bisect_left(range(most), True, lo=1, key=lambda number: self._instruction(number) is None)

    def goal(self, number: int) -> Question:
        """Its session `fixed_N`, as the server words it now."""
        with self.visiting():
            text = self._instruction(number) if 0 <= number < MOST_GOALS else None
            if text is None:
                count = self.goals_up_to(number + 1 if number >= 0 else MOST_GOALS)
                if count > number >= 0:
                    raise _ServerError
                raise LabError(
                    _("The server has no goal {number}. Choose one from 0 to {last}.", number=number, last=count - 1)
                )
        # A restart draws another price cap. It is still one goal, to be counted once and paired with itself.
        details = {"identity": stable_id("server", number, without_price_cap(text)), "server": self.address}
        return Question(text=text, task="webshop", dataset=SERVER_DATASET, index=number, details=details)
