"""Carries out a call to a tool. Tools keep nothing between turns, so the state is always empty."""

from collections.abc import Callable, Mapping, Sequence
from datetime import datetime
from zoneinfo import ZoneInfo, available_timezones

from react_core.common.errors import LabError
from react_core.common.language import _, english
from react_core.common.prompt_templates import table_of
from react_core.datasets.wiki import Wiki
from react_core.envs.base import Effect
from react_core.envs.toolbox.arguments import read_arguments
from react_core.envs.toolbox.calculator import calculate
from react_core.envs.toolbox.services import Services, Unavailable
from react_core.envs.toolbox.words import ToolInputError, built_in_tool, phrase, plain_name, tool_table
from react_core.envs.wiki.env import SIMILAR_TITLES
from react_core.trace import Aside, Source, State, Step, ToolCall

_OPEN_METEO = Source(title="Open-Meteo.com", url="https://open-meteo.com/")
# not translated
_OPEN_STREET_MAP = Source(title="OSRM, © OpenStreetMap contributors", url="https://www.openstreetmap.org/copyright")


def tool_key(name: str) -> str:
    """The same for every name of one tool."""
    return built_in_tool(name) or plain_name(name)


def _zone(name: str) -> ZoneInfo:
    wanted = name.casefold().replace(" ", "_")
    for zone in sorted(available_timezones()):
        if wanted in (zone.casefold(), zone.casefold().rpartition("/")[2]):
            return ZoneInfo(zone)
    raise ToolInputError("no_zone", zone=name[:80])


class Toolbox:
    def __init__(
        self, actions: Sequence[str], language: str, settings: Mapping[str, str], wiki: Callable[[], Wiki]
    ) -> None:
        self._actions, self._language, self._wiki = tuple(actions), language, wiki
        self._home, self._services = settings["location"], Services(settings, language)

    def state_after(self, steps: Sequence[Step]) -> State:
        return {}

    def act(self, state: State, call: ToolCall) -> Effect:
        if tool_key(call.name) not in map(tool_key, self._actions):
            tools = [name for name in self._actions if name != "Finish"]
            return Effect(self._say("no_tool", tool=call.name or call.action, tools=tools), {}, rejected=True)
        if tool_key(call.name) == "finish":
            return Effect(None, {}, done=True, answer=call.argument.strip())
        try:
            return self._use(call)
        except ToolInputError as misuse:
            return Effect(self._say(misuse.key, **misuse.values), {}, rejected=misuse.key == "wrong_arguments")
        except Unavailable as trouble:
            return Effect(
                None,
                {},
                asking=english("{our_trouble} Try again, or type the observation.", our_trouble=trouble),
                outage=str(trouble),
            )

    def _say(self, key: str, /, **values: object) -> str:
        return phrase(self._language, key, **values)

    def _use(self, call: ToolCall) -> Effect:
        if (tool := built_in_tool(call.name)) is None:
            raise LabError(
                _("This run offers the tool {name}, which is not loaded. Start with --tools FILE.", name=call.name)
            )
        about = tool_table(self._language)[tool]
        given = read_arguments(call.argument, about["parameters"])
        values = ["" if given.get(name) is None else str(given[name]).strip() for name in about["parameters"]]
        if not all(values) and not about.get("optional"):
            raise ToolInputError("wrong_arguments", parameters=about["parameters"])
        handlers: dict[str, Callable[..., Effect]] = {
            "location": self._location,
            "weather": lambda place: Effect(self._services.weather(place), {}, source=_OPEN_METEO),
            "route": lambda *ends: Effect(self._services.route(*ends), {}, source=_OPEN_STREET_MAP),
            "calculator": lambda expression: Effect(calculate(expression), {}),
            "clock": self._clock,
            "search": self._search,
            "ask": lambda question: Effect(None, {}, asking=question),
            "memory": self._memory,
        }
        return handlers[tool](*values)

    def _memory(self, request: str) -> Effect:
        words = table_of(f"toolbox/{self._language}")
        cue, stop = words["recall_cue"], words["recall_stop"]
        return Effect(None, {}, aside=Aside(instruction=self._say("recall"), question=request, cue=cue, stop=stop))

    def _location(self) -> Effect:
        if not self._home:
            raise Unavailable(
                english("No location is set. The lab's owner can set one under Options, or in REACT_LAB_LOCATION.")
            )
        return Effect(self._home, {}, note=english("From the lab's settings."))

    def _clock(self, zone: str) -> Effect:
        local = zone.casefold() in ("", "none", "null", "now", "local", "n/a", "无", "现在")
        now = datetime.now().astimezone(None if local else _zone(zone))
        weekday = table_of(f"toolbox/{self._language}")["weekdays"][now.weekday()]
        offset = f"{now:%z}"
        reading = f"{now:%Y-%m-%d %H:%M:%S} {weekday} UTC{offset[:3]}:{offset[3:5]}"
        return Effect(reading, {}, note=english("The server's clock when this turn was taken."))

    def _search(self, query: str) -> Effect:
        wiki = self._wiki()
        page = wiki.page(query.strip("《》"))
        if page is None or page.disambiguation or not page.sentences:
            similar = [title for title in wiki.similar(query) if page is None or title != page.title]
            return Effect(self._say("not_found", query=query, similar=similar[:SIMILAR_TITLES]), {})
        spaced = (each if each.endswith(("。", "！", "？")) else f"{each} " for each in page.opening)
        return Effect("".join(spaced).strip(), {}, source=Source(title=page.title, url=page.url))
