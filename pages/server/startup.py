"""The server listens at once, so that the browser loads Streamlit while this process loads the library.

Nothing slow may be imported at the top of this file, or of app.py.
"""

# not translated: the whole file, which speaks to the terminal.

import asyncio
import gc
import os
import re
import sys
import threading
import traceback
import webbrowser
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import streamlit as st
from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from react_core.common.errors import LabError, explain
from react_core.services.workshop.network import check_listening, is_loopback, web_address


@contextmanager
def _tuned_for_loading() -> Iterator[None]:
    interval = sys.getswitchinterval()
    sys.setswitchinterval(interval / 10)  # Or each piece of each file that the browser asks for would wait its turn.
    gc.disable()  # Loading makes many objects, and next to no garbage.
    yield
    gc.freeze()  # They live as long as the server, so no collection need look at them again.
    gc.set_threshold(2000)
    gc.enable()
    sys.setswitchinterval(interval)


def _is_front_end(scope: Scope) -> bool:
    """Whether this computer asks for Streamlit's own files, or for the HTML that is the same for every page."""
    base = re.escape(f"/{st.get_option('server.baseUrlPath').strip('/')}".rstrip("/"))
    here, _ = scope.get("server") or ("", None)
    is_file = re.fullmatch(rf"{base}/([\w.-]*|static/.+)", scope["path"])
    return bool(scope.get("method") == "GET" and is_loopback(here) and is_file)


class LoadInBackground:
    """Until the library has loaded, requests wait, except a lone user's for the front end. Then all pass the gate."""

    def __init__(self, app: ASGIApp, address: str, host_link: str | None) -> None:
        self._app, self._address, self._host_link, self._loaded = app, address, host_link, asyncio.Event()

    def _load(self, server: Starlette, loop: asyncio.AbstractEventLoop) -> None:
        if not st.get_option("server.headless"):
            link = self._host_link or web_address(self._address, st.get_option("server.port"))
            threading.Thread(target=webbrowser.open, args=(link,), daemon=True).start()
        try:
            with _tuned_for_loading():
                from pages.server.preload import load_app

                self._app = load_app(server, self._app)
        except Exception as error:
            print(f"Error: {explain(error) or traceback.format_exc()}", file=sys.stderr, flush=True)
            os._exit(1)  # Here, sys.exit would end this thread alone.
        loop.call_soon_threadsafe(self._loaded.set)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def load_once_started(message: Message) -> None:
            await send(message)
            if message["type"] == "lifespan.startup.complete":
                loop = asyncio.get_running_loop()
                threading.Thread(target=self._load, args=(scope["app"], loop), daemon=True, name="loading").start()

        if scope["type"] == "lifespan":
            return await self._app(scope, receive, load_once_started)
        if not self._loaded.is_set() and (self._host_link or not _is_front_end(scope)):
            await self._loaded.wait()
        return await self._app(scope, receive, send)


def _host_link() -> str | None:
    """None outside a workshop. `react-lab serve` opens one, and has then loaded this module already."""
    if "react_core.services.workshop.access" not in sys.modules:
        return None
    from react_core.services.lab import open_lab
    from react_core.services.workshop.access import host_link, in_workshop

    lab = open_lab()
    return host_link(lab) if in_workshop(lab.db) else None


def server_options() -> dict[str, Any]:
    """The options for st.App. Ends the process, before it has answered anyone, if the settings are not safe."""
    address = st.get_option("server.address") or "0.0.0.0"
    try:
        host_link = _host_link()
        check_listening(address, workshop=bool(host_link))
    except LabError as error:
        raise SystemExit(f"Error: {error}") from None
    return {"middleware": [Middleware(LoadInBackground, address=address, host_link=host_link)]}
