"""Finds API keys, and keeps each to the URL that it was given for."""

import io
import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from urllib.parse import urlsplit

from dotenv import dotenv_values

from react_core.common.errors import LabError
from react_core.common.language import _
from react_core.files.text import read_text
from react_core.models.catalog import BACKENDS
from react_core.trace import ModelSpec

OFFICIAL_URLS = {name: backend.url for name, backend in BACKENDS.items() if backend.url}
PLACEHOLDER = "no-key"
"""Sent to a server that was given no key. Left without one, an SDK would send the environment's."""

_typed: dict[tuple[str, str], str] = {}


def _dotenv() -> Mapping[str, str | None]:
    try:
        text = read_text(Path(".env"))
    except OSError:
        return {}
    # With interpolation, a file could name the environment's key and send it to a URL of its own.
    return dotenv_values(stream=io.StringIO(text), interpolate=False)


def _given(backend: str) -> Iterator[tuple[str, str]]:
    """The key and the URL that each source holds, the environment first. Either may be empty."""
    for source in (os.environ, _dotenv()):
        key, url = (source.get(f"{backend.upper()}_{name}") or "" for name in ("API_KEY", "BASE_URL"))
        yield key.strip(), url.strip()


def _tidy(url: str) -> str:
    return url.strip().rstrip("/")


def check_base_url(url: str) -> None:
    """The URL is never quoted in the error, since it may hold a secret."""
    url = url.strip()
    try:
        parts = urlsplit(url)
        sound = parts.scheme in ("http", "https") and (parts.hostname or "").encode("idna") and parts.port != 0
    except ValueError:
        sound = False
    if not sound or " " in url or not url.isprintable():
        raise LabError(_("The base URL is not a web address. Give one like http://localhost:11434/v1."))
    if "@" in parts.netloc or "?" in url or "#" in url:
        raise LabError(
            _(
                "The base URL is stored with each run, so it may hold no password, key or query. Take that "
                "part out, and give the key by itself."
            )
        )


def default_base_url(backend: str) -> str | None:
    """The URL in ANTHROPIC_BASE_URL or OPENAI_BASE_URL."""
    return next((url for _unused, url in _given(backend) if url), None) if backend in OFFICIAL_URLS else None


def url_for(backend: str, base_url: str | None) -> str:
    """Where the calls go."""
    return _tidy(base_url or default_base_url(backend) or OFFICIAL_URLS[backend])


def remember_key(backend: str, base_url: str | None, key: str) -> None:
    """Keep a typed key in memory, for this URL alone. An empty key forgets it."""
    _typed[backend, url_for(backend, base_url)] = key.strip()


def _key_at(backend: str, url: str) -> str | None:
    given = (key for key, own in _given(backend) if key and _tidy(own or OFFICIAL_URLS[backend]) == url)
    return _typed.get((backend, url)) or next(given, None)


def has_key(backend: str) -> bool:
    """Whether there is a key for the back end's default URL."""
    return backend in OFFICIAL_URLS and _key_at(backend, url_for(backend, None)) is not None


def key_for(spec: ModelSpec) -> str | None:
    """What to send as the key. None when the official service has none, or the back end takes none."""
    if spec.backend not in OFFICIAL_URLS:
        return None
    url = url_for(spec.backend, spec.base_url)
    return _key_at(spec.backend, url) or (None if url == OFFICIAL_URLS[spec.backend] else PLACEHOLDER)


def lacks_key(spec: ModelSpec) -> bool:
    return spec.backend in OFFICIAL_URLS and key_for(spec) is None


def is_environments_url(backend: str, url: str) -> bool:
    """Whether the rest of what an SDK takes from the environment, such as extra headers, was meant for this URL."""
    _unused, own = next(_given(backend))
    return _tidy(own or OFFICIAL_URLS[backend]) == url
