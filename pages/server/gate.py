"""Before any page script: the language, the ticket cookie, the host's link, and who may upload or download."""

import re

from starlette.concurrency import run_in_threadpool
from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from pages.components.session import LANGUAGE_COOKIE
from pages.server.routes import api_path
from react_core.common.language import _, language_for, speaking
from react_core.services.lab import Lab
from react_core.services.workshop.access import in_workshop
from react_core.services.workshop.joining import TICKET_COOKIE, admit_host, identify, is_ticket, new_ticket
from react_core.services.workshop.network import is_loopback

_TICKET_SECONDS = 180 * 24 * 3600
_MADE_FILE = re.compile(r"(?<!/static)/media/")


def _cookie(visit: HTTPConnection, ticket: str) -> str:
    # not translated
    secure = "; Secure" * (visit.url.scheme == "https")
    # not translated
    return f"{TICKET_COOKIE}={ticket}; Max-Age={_TICKET_SECONDS}; Path=/; HttpOnly; SameSite=Lax{secure}"


def _language_of(visit: HTTPConnection) -> str:
    """Our own modules say which language their tab is in, since the switch may have been used in another."""
    is_ours = visit.scope["path"].startswith(f"{api_path()}/")
    tabs = (visit.headers.get("x-language") or visit.query_params.get("language")) if is_ours else None
    return language_for(tabs, visit.cookies.get(LANGUAGE_COOKIE), visit.headers.get("accept-language"))


def _as_host(lab: Lab, visit: HTTPConnection) -> Response:
    """Trades the secret for a cookie, and takes it out of the address bar, which may be on a projector."""
    ticket = admit_host(lab, visit.query_params["host"])
    if ticket is None:
        return PlainTextResponse(_("That is not the host's link. Copy it whole from the server's terminal."), 403)
    rest = visit.url.remove_query_params("host").query
    return RedirectResponse(f"{visit.url.path}?{rest}".rstrip("?"), 303, {"Set-Cookie": _cookie(visit, ticket)})


def _refusal(lab: Lab, visit: HTTPConnection, *, hosts_only: bool) -> Response | None:
    visitor = identify(lab, visit.cookies.get(TICKET_COOKIE))
    if visitor is None or (hosts_only and visitor.role != "owner"):
        return PlainTextResponse(_("Only the host can do this.") if hosts_only else _("Join the room first."), 403)
    return None


class Gate:
    def __init__(self, app: ASGIApp, lab: Lab) -> None:
        self._app, self._lab = app, lab

    async def _own_answer(self, visit: HTTPConnection) -> Response | None:
        path = visit.scope["path"]
        if not in_workshop(self._lab.db):
            # An ASGI server that is started by hand takes its address from elsewhere than Streamlit's settings.
            here, port = visit.scope.get("server") or ("", None)
            exposed = port is not None and not is_loopback(here)
            return PlainTextResponse(_("This server is for its own computer alone."), 403) if exposed else None
        if visit.scope["type"] == "http" and "host" in visit.query_params:
            return await run_in_threadpool(_as_host, self._lab, visit)
        # Our own routes check their callers. Whatever else takes a body, such as an upload, is the host's.
        sends = visit.scope.get("method", "GET") not in ("GET", "HEAD") and not path.startswith(f"{api_path()}/")
        hosts_only = sends or path.rstrip("/").endswith("/metrics")
        if hosts_only or _MADE_FILE.search(path):
            return await run_in_threadpool(_refusal, self._lab, visit, hosts_only=hosts_only)
        return None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self._app(scope, receive, send)
        visit = HTTPConnection(scope)
        # Routes, the event stream and Streamlit's deferred downloads all run in copies of this context.
        with speaking(_language_of(visit)):
            return await self._pass(visit, receive, send)

    async def _pass(self, visit: HTTPConnection, receive: Receive, send: Send) -> None:
        scope = visit.scope
        if answer := await self._own_answer(visit):
            return await answer(scope, receive, send)

        async def with_ticket(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).append("Set-Cookie", _cookie(visit, new_ticket()))
            await send(message)

        # A server that is still starting sends the page without us. Streamlit checks its health before it connects.
        opens_app = "text/html" in visit.headers.get("accept", "") or scope["path"].endswith("/_stcore/health")
        is_new = opens_app and not is_ticket(visit.cookies.get(TICKET_COOKIE))
        return await self._app(scope, receive, with_ticket if is_new else send)
