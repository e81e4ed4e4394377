"""Places and weather from Open-Meteo, and routes from OSRM. What a service did not say is never filled in."""

import threading
import time
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TypeVar
from urllib.parse import urlsplit

from pydantic import ValidationError

from react_core.common.language import english
from react_core.common.prompt_templates import table_of
from react_core.envs.toolbox.words import ToolInputError, phrase
from react_core.envs.wiki.api import user_agent
from react_core.trace import Record

TIMEOUT = (4.0, 15.0)
ROUTE_SPACING = 1.0
"""OSRM's public server allows one request a second."""
_LARGEST_REPLY = 1_000_000
_ROUTING = threading.Lock()
_next_route: dict[str, float] = {}
R = TypeVar("R", bound=Record)


class Unavailable(Exception):
    """A service gave no usable reply. The message is for a person, and not for the model."""


class _Location(Record):
    name: str
    latitude: float
    longitude: float
    admin1: str = ""
    country: str = ""
    country_code: str = ""

    @property
    def title(self) -> str:
        return ", ".join(dict.fromkeys(filter(None, (self.name, self.admin1, self.country))))


class _Places(Record):
    generationtime_ms: float
    """A miss has no `results`, so only this tells it from some other server's JSON."""
    results: tuple[_Location, ...] = ()


class _Now(Record):
    time: str
    temperature_2m: float
    weather_code: int
    wind_speed_10m: float


class _Days(Record):
    time: tuple[str, ...]
    weather_code: tuple[int | None, ...]
    temperature_2m_min: tuple[float | None, ...]
    temperature_2m_max: tuple[float | None, ...]


class _Forecast(Record):
    current: _Now
    daily: _Days


class _Route(Record):
    distance: float
    duration: float


class _Routes(Record):
    code: str
    routes: tuple[_Route, ...] = ()


def _get(url: str, parameters: Mapping[str, str], shape: type[R]) -> R:
    import requests

    host, body = urlsplit(url).netloc, b""
    try:
        headers = {"User-Agent": user_agent()}
        with requests.get(url, parameters, headers=headers, timeout=TIMEOUT, stream=True) as response:
            for piece in response.iter_content(65536):
                if len(body := body + piece) > _LARGEST_REPLY:
                    break
    except requests.RequestException as error:
        raise Unavailable(english("Cannot reach {host}: the network or the service is down.", host=host)) from error
    # OSRM says that there is no route with a 400.
    if response.status_code not in (200, 400):
        raise Unavailable(
            english("The service at {host} gave no result (HTTP {status}).", host=host, status=response.status_code)
        )
    try:
        return shape.model_validate_json(body)
    except ValidationError as error:
        raise Unavailable(
            english("The reply from {host} (HTTP {status}) holds no result.", host=host, status=response.status_code)
        ) from error


def _wait_for_turn(server: str) -> None:
    with _ROUTING:
        now = time.monotonic()
        start = max(now, _next_route.get(server, now))
        _next_route[server] = start + ROUTE_SPACING
    time.sleep(start - now)


@dataclass(frozen=True)
class Services:
    settings: Mapping[str, str]
    language: str

    def _find(self, text: str) -> _Location:
        """The service matches a name alone, so in "Portland, Maine" the rest chooses among the matches."""
        name, *regions = (part.strip() for part in text[:200].replace("，", ",").split(","))
        asked = {"name": name, "count": "10", "language": self.language}
        places = _get(f"{self.settings['geocoding_url']}/v1/search", asked, _Places).results
        if not places:
            raise ToolInputError("no_place", place=text[:200])
        wanted = {region.casefold() for region in regions if region}
        return max(places, key=lambda at: len(wanted & {*map(str.casefold, (at.admin1, at.country, at.country_code))}))

    def _sky(self, code: int | None) -> str:
        return str(table_of(f"toolbox/{self.language}")["skies"].get(str(code), f"WMO {code}"))

    def weather(self, name: str) -> str:
        place = self._find(name)
        asked = {"latitude": str(place.latitude), "longitude": str(place.longitude), "timezone": "auto"}
        asked |= {"current": "temperature_2m,weather_code,wind_speed_10m", "forecast_days": "3"}
        asked |= {"daily": "weather_code,temperature_2m_min,temperature_2m_max"}
        forecast = _get(f"{self.settings['weather_url']}/v1/forecast", asked, _Forecast)
        now, daily = forecast.current, forecast.daily
        rows = zip(daily.time, daily.weather_code, daily.temperature_2m_min, daily.temperature_2m_max, strict=False)
        days = [(day, self._sky(code), low, high) for day, code, low, high in rows if None not in (code, low, high)]
        return phrase(self.language, "weather", place=place.title, now=now, sky=self._sky(now.weather_code), days=days)

    def route(self, origin: str, destination: str) -> str:
        start, end, server = self._find(origin), self._find(destination), self.settings["route_url"]
        points = ";".join(f"{place.longitude:.5f},{place.latitude:.5f}" for place in (start, end))
        _wait_for_turn(server)
        found = _get(f"{server}/route/v1/driving/{points}", {"overview": "false"}, _Routes)
        ends = {"origin": start.title, "destination": end.title}
        if found.code in ("NoRoute", "NoSegment"):
            raise ToolInputError("no_route", **ends)
        if found.code != "Ok" or not found.routes:
            raise Unavailable(
                english(
                    "The service at {host} gave no route ({code}).", host=urlsplit(server).netloc, code=found.code[:40]
                )
            )
        best = found.routes[0]
        return phrase(
            self.language, "route", km=f"{best.distance / 1000:.1f}", minutes=round(best.duration / 60), **ends
        )
