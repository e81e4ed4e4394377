"""The routes that the browser's components call. All are under /api, and all pass the same checks."""

import json
import logging
from fnmatch import fnmatchcase
from importlib import import_module
from typing import Any, Protocol, cast

import streamlit as st
from pydantic import BaseModel, ValidationError
from starlette.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect, HTTPConnection, Request
from starlette.responses import JSONResponse, PlainTextResponse, Response
from starlette.routing import BaseRoute, Route, WebSocketRoute
from starlette.websockets import WebSocket

from pages.components.modules import modules, modules_path
from pages.server.stream import stream_changes
from react_core.common.catalogues import catalogue_of
from react_core.common.errors import LabError, NotAllowed, StoreError, explain, one_line
from react_core.common.language import _, language_for
from react_core.common.storable import as_json
from react_core.services.lab import Lab
from react_core.services.workshop.joining import TICKET_COOKIE, as_claimant, identify

ENDPOINTS: dict[str, str] = {
    "read-queue": "pages.components.label_queue.reading",
    "save-labels": "pages.components.label_queue.saving",
    "make-mode": "pages.components.label_queue.mode_route",
    "follow": "pages.components.follow.endpoint",
    "vote": "pages.components.vote.endpoint",
    "runs": "pages.components.run_view.route",
    "call": "pages.components.run_view.call_route",
    "unfold": "pages.components.trace.reader",
}
"""Each name is a route, POST /api/NAME, and its module is an Endpoint."""
LARGEST_REQUEST = 16 << 20
_READ_FROM_ANYONE = 64 << 10

_LOG = logging.getLogger(__name__)


class Endpoint(Protocol):
    REQUEST: type[BaseModel]
    RESPONSE: type[BaseModel]

    def respond(self, lab: Lab, request: Any) -> BaseModel:
        """The request comes from a browser, so it is trusted no further than the services check it."""


def api_path() -> str:
    return "/" + f"{st.get_option('server.baseUrlPath').strip('/')}/api".lstrip("/")


def endpoint_named(name: str) -> Endpoint:
    return cast(Endpoint, import_module(ENDPOINTS[name]))


def _check_own_page(visit: HTTPConnection) -> None:
    """Another site can make a browser call us, or point its own name at this machine."""
    host, allowed = visit.headers.get("host", "").lower(), st.get_option("server.allowedHosts")
    name = (host.rpartition(":")[0] if ":" in host.rpartition("]")[2] else host).strip("[]")
    if not any(fnmatchcase(name, pattern.lower()) for pattern in allowed or ["localhost", "127.0.0.1", "::1"]):
        raise NotAllowed(_("This server does not answer to that name."))
    if visit.headers.get("origin", "").lower() not in (f"http://{host}", f"https://{host}"):
        raise NotAllowed(_("Only the app's own pages may call this."))


def _visitor(lab: Lab, visit: HTTPConnection) -> Lab:
    if (visitor := identify(lab, visit.cookies.get(TICKET_COOKIE))) is None:
        raise NotAllowed(_("Join the room first. Reload the page to be asked for the code."))
    return visitor


def _listener(lab: Lab, visit: HTTPConnection) -> Lab:
    return as_claimant(lab, visit.cookies.get(TICKET_COOKIE)) or _visitor(lab, visit)


def _respond(lab: Lab, request: Request, body: bytes) -> Response:
    visitor, endpoint = _visitor(lab, request), endpoint_named(request.path_params["name"])
    try:
        # The json module, since a browser can send half a surrogate pair, which pydantic's own reader refuses.
        asked = endpoint.REQUEST.model_validate(json.loads(body))
    except (ValidationError, ValueError, RecursionError) as error:
        why = one_line(error, 120)
        raise LabError(_("The request cannot be read ({why}). Reload the page.", why=why)) from error
    return Response(as_json(endpoint.respond(visitor, asked)), media_type="application/json")


def _refusal(error: Exception) -> Response:
    """The browser tries again after a 503, and shows any other refusal."""
    if (message := explain(error)) is None:
        _LOG.exception("A request failed")
        return PlainTextResponse(_("ReAct Lab met a fault of its own. The server's log has the details."), 500)
    status = 403 if isinstance(error, NotAllowed) else 503 if isinstance(error, StoreError) else 400
    return PlainTextResponse(message.encode(errors="replace"), status)


def _keeping(request: Request) -> dict[str, str]:
    # During an upgrade, one replica may be asked for another's version.
    ours = modules_path().endswith(f"/{request.path_params['version']}")
    return {"Cache-Control": "max-age=31536000, immutable" if ours else "no-store"}


def _messages(request: Request) -> Response:
    messages = catalogue_of(language_for(request.path_params["language"])).for_browser
    return JSONResponse(messages, headers=_keeping(request))


async def _module(request: Request) -> Response:
    if (text := modules().get(request.path_params["path"])) is None:
        return PlainTextResponse(_("There is no such module."), 404)
    return Response(text, media_type="text/javascript", headers=_keeping(request))


def routes(lab: Lab) -> list[BaseRoute]:
    """`lab` is the server's own."""

    async def call(request: Request) -> Response:
        try:
            _check_own_page(request)
            if request.path_params["name"] not in ENDPOINTS:
                return PlainTextResponse(_("There is no such route. Reload the page."), 404)
            length = int(request.headers.get("content-length", LARGEST_REQUEST + 1))
            if length > LARGEST_REQUEST or "transfer-encoding" in request.headers:
                return PlainTextResponse(
                    _("A request must state its length, of at most {size} MB.", size=LARGEST_REQUEST >> 20), 413
                )
            if length > _READ_FROM_ANYONE:
                await run_in_threadpool(_visitor, lab, request)
            return await run_in_threadpool(_respond, lab, request, await request.body())
        except ClientDisconnect:
            return Response(status_code=400)
        except Exception as error:
            return _refusal(error)

    async def events(socket: WebSocket) -> None:
        try:
            _check_own_page(socket)
            visitor = await run_in_threadpool(_listener, lab, socket)
        except LabError:
            return await socket.close()
        return await stream_changes(socket, visitor)

    api = api_path()
    return [
        WebSocketRoute(f"{api}/events", events),
        Route(f"{api}/modules/{{version}}/messages/{{language}}.json", _messages),
        Route(f"{api}/modules/{{version}}/{{path:path}}", _module),
        Route(f"{api}/{{name}}", call, methods=["POST"]),
    ]
