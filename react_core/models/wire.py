"""Sends a request through an official SDK, and yields the events of its streamed reply."""

# not translated: the whole file, whose words are HTTP headers.

import importlib
import json
import threading
import time
from collections.abc import Generator, Iterator, Mapping
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from react_core.common.errors import Outage
from react_core.models.faults import Service, complaint_in
from react_core.models.keys import is_environments_url

if TYPE_CHECKING:
    import httpx2

Json = dict[str, Any]

CONNECT_SECONDS = 10.0
SILENT_SECONDS = 180.0
"""Long enough for a model that thinks first, or for a laptop to read a long prompt."""
REPLY_SECONDS = 900.0
MOST_BYTES = 32_000_000

_PLAIN_HEADERS = frozenset(
    (
        "host",
        "accept",
        "accept-encoding",
        "connection",
        "content-type",
        "content-length",
        "user-agent",
        "anthropic-version",
    )
)
_making_a_client = threading.Lock()


class Rejected(Exception):
    """The server found fault with the request, so one with other settings may get through."""

    def __init__(self, complaint: str, outage: Outage, *, filtered: bool) -> None:
        self.complaint, self.outage = complaint, outage
        self.filtered = filtered
        """Azure's content filter refused this one request."""


def _sdk(service: Service) -> Any:
    return importlib.import_module("anthropic" if service.backend == "anthropic" else "openai")


@lru_cache(maxsize=64)
def _client(service: Service, environments_own: bool) -> Any:
    def drop_ambient_headers(request: "httpx2.Request") -> None:
        # The SDKs add organisation ids and *_CUSTOM_HEADERS from the environment, whatever the URL.
        for name in set(request.headers) - _PLAIN_HEADERS:
            del request.headers[name]
        request.headers["Authorization"] = f"Bearer {service.key}"

    sdk = _sdk(service)
    http_client = sdk.DefaultHttpxClient(
        follow_redirects=False,
        # A proxy elsewhere could not reach a server on this computer.
        trust_env=not service.on_this_computer,
        event_hooks={"request": [] if environments_own else [drop_ambient_headers]},
    )
    make = sdk.Anthropic if service.backend == "anthropic" else sdk.OpenAI
    return make(api_key=service.key, base_url=service.url, max_retries=0, http_client=http_client)


def _post(service: Service, path: str, body: Json, headers: Mapping[str, str]) -> Any:
    # Two threads that import an SDK at once can each see it half loaded.
    with _making_a_client:
        client = _client(service, is_environments_url(service.backend, service.url))
    import httpx2

    sdk = _sdk(service)
    options = {"headers": headers, "timeout": sdk.Timeout(SILENT_SECONDS, connect=CONNECT_SECONDS)}
    try:
        return client.post(path, body=body, options=options, cast_to=object, stream=True, stream_cls=sdk.Stream[object])
    except sdk.APIStatusError as error:
        outage = service.refused(error.status_code, error.response.headers, error.body)
        if error.status_code in (400, 404, 422):
            raise Rejected(complaint_in(error.body), outage, filtered="content_filter" in str(error.body)) from None
        raise outage from None
    except sdk.APITimeoutError:
        raise service.too_slow() from None
    except sdk.APIConnectionError as error:
        never_connected = isinstance(error.__cause__, httpx2.ConnectError | httpx2.ProxyError)
        raise (service.unreachable(str(error.__cause__)) if never_connected else service.broke_off()) from None
    except httpx2.HTTPError:
        raise service.broke_off() from None


def _payloads(service: Service, response: "httpx2.Response") -> Iterator[bytes]:
    """Read here and not by the SDK, which builds a typed object for each word and waits on pings for ever."""
    deadline, size, start, rest, found = time.monotonic() + REPLY_SECONDS, 0, b"", b"", False
    for chunk in response.iter_bytes():
        size += len(chunk)
        if size > MOST_BYTES or time.monotonic() > deadline:
            raise service.too_slow()
        if not found and len(start) < 4096:
            start += chunk
        *lines, rest = (rest + chunk).split(b"\n")
        for line in lines:
            if line.startswith(b"data:") and (payload := line[5:].strip()):
                found = True
                yield payload
    if not found:
        raise service.not_a_stream(start)
    if rest.startswith(b"data:"):
        yield rest[5:].strip()


def _event(service: Service, payload: bytes) -> Json:
    try:
        event = json.loads(payload.decode(errors="replace"))
    except (ValueError, RecursionError):
        event = None
    if not isinstance(event, dict):
        raise service.garbled()
    if event.get("error") or event.get("type") == "error":
        raise service.gave_up(event)
    if event.get("type") == "response.failed":
        raise service.gave_up(event.get("response"))
    return event


def events(service: Service, path: str, body: Json, headers: Mapping[str, str]) -> Generator[Json, None, None]:
    """Raises Rejected or Outage, and no error of the SDK's."""
    # Reading to the very end frees a connection for the next call, which saves a TLS handshake. Without TLS there is
    # little to save, and llama-server drops connections that it has offered to keep.
    keep_alive = service.url.startswith("https:")
    with _post(service, path, body, headers if keep_alive else {**headers, "Connection": "close"}) as stream:
        import httpx2

        sdk = _sdk(service)
        try:
            for payload in _payloads(service, stream.response):
                event = {"type": "message_stop"} if payload == b"[DONE]" else _event(service, payload)
                if event.get("type") != "message_stop":
                    yield event
                elif not keep_alive:
                    return
        except (httpx2.TimeoutException, sdk.APITimeoutError):
            raise service.too_slow() from None
        except (httpx2.HTTPError, sdk.APIError, OSError):
            raise service.broke_off() from None
