"""The location and the services' addresses: as saved in the app, or else from the environment."""

import os
from collections.abc import Mapping
from urllib.parse import urlsplit

from react_core.common.errors import LabError, one_line
from react_core.common.language import N_, _
from react_core.envs.wiki.live import is_web_address

SETTINGS = {
    "location": N_("Your location"),
    "geocoding_url": N_("Place names (Open-Meteo geocoding)"),
    "weather_url": N_("Weather (Open-Meteo)"),
    "route_url": N_("Routes (OSRM)"),
}
_PUBLIC = {
    "geocoding_url": "https://geocoding-api.open-meteo.com",
    "weather_url": "https://api.open-meteo.com",
    "route_url": "https://router.project-osrm.org",
}
_LONGEST_LOCATION = 200


def _checked_url(name: str, url: str) -> str:
    if not is_web_address(url) or "@" in urlsplit(url).netloc or set("?#") & set(url):
        raise LabError(
            _(
                "The setting “{our_setting}” (REACT_LAB_{name}) is not a server's address. "
                "Give one with no login or query, such as {example}.",
                our_setting=SETTINGS[name],
                name=name.upper(),
                example=_PUBLIC[name],
            )
        )
    return url.rstrip("/")


def settings(chosen: Mapping[str, str]) -> dict[str, str]:
    given = {name: chosen.get(name) or os.environ.get(f"REACT_LAB_{name.upper()}", "").strip() for name in SETTINGS}
    if len(location := given["location"]) > _LONGEST_LOCATION or not location.isprintable():
        raise LabError(_("“{location}” is not a location. Type the name of a town.", location=one_line(location, 40)))
    return given | {name: _checked_url(name, given[name] or public) for name, public in _PUBLIC.items()}
