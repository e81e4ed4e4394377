"""The paper's actions over any wiki."""

import re
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace

from react_core.common.errors import one_line
from react_core.common.language import english
from react_core.common.prompt_templates import say
from react_core.datasets.sentences import join_sentences
from react_core.datasets.wiki import Page, Wiki
from react_core.envs.base import Effect
from react_core.styles.languages import worded
from react_core.trace import Source, State, Step, ToolCall

SIMILAR_TITLES = 5

# How the paper's code and its descendants word their observations, for reading imported turns.
_FAILED = re.compile(
    r"\s*(could not find|invalid action|no page is open|没有找到|无效的行动|还没有打开条目)", re.IGNORECASE
)
_EXHAUSTED = re.compile(r"\s*(no (more )?results|没有更多结果)", re.IGNORECASE)
_RESULT = re.compile(r"\s*(?:\(result|（结果) (\d{1,9}) ?/ ?\d+[)）]", re.IGNORECASE)


@dataclass(frozen=True)
class _OpenPage:
    title: str | None = None
    """The open page."""
    keyword: str | None = None
    position: int = 0
    """How many of the keyword's sentences have been shown."""

    def looking_for(self, keyword: str) -> "_OpenPage":
        same = self.keyword is not None and self.keyword.casefold() == keyword.casefold()
        return self if same else _OpenPage(self.title, keyword)


class WikiEnvironment:
    # not translated
    def __init__(self, wiki: Wiki, actions: Sequence[str] = ("Search", "Lookup", "Finish"), language: str = "") -> None:
        self._wiki = wiki
        self._actions = tuple(actions)
        self._language, self._words = language, worded("wiki", language)

    def state_after(self, steps: Sequence[Step]) -> State:
        place = _OpenPage()
        for step in steps:
            for call in step.tool_calls:
                place = _place_after(place, call)
        return asdict(place)

    def act(self, state: State, call: ToolCall) -> Effect:
        place = _OpenPage(state.get("title"), state.get("keyword"), state.get("position", 0))
        name, argument = _normalised(call)
        if name in map(str.lower, self._actions):
            if name == "finish":
                return Effect(None, asdict(place), done=True, answer=argument)
            handler = {"search": self._search, "lookup": self._lookup, "wikiquery": self._query}.get(name)
            if handler and argument:
                return handler(place, argument)
        wording = "invalid_action_zh" if self._language else "invalid_action"
        observation = say("loop", wording, action=call.action.strip(), actions=self._actions)
        return Effect(observation, asdict(place), rejected=True)

    def _search(self, place: _OpenPage, query: str) -> Effect:
        page = self._wiki.page(query)
        return self._opened(page, query) or self._not_found(place, query, page)

    def _lookup(self, place: _OpenPage, keyword: str) -> Effect:
        page = self._open_page(place)
        if page is None:
            note = english("This wiki has no article “{title}”.", title=one_line(place.title)) if place.title else ""
            return Effect(say(self._words, "no_open_page"), asdict(place), note=note)
        place = place.looking_for(keyword)
        exhausted = Effect(
            say(self._words, "no_more_results"), asdict(place), source=Source(title=page.title, url=page.url)
        )
        return self._next_result(page, place, keyword) or exhausted

    def _query(self, place: _OpenPage, text: str) -> Effect:
        page = self._wiki.page(text)
        return (
            self._opened(page, text)
            or self._next_result(self._open_page(place), place.looking_for(text), text)
            or self._not_found(place, text, page)
        )

    def _open_page(self, place: _OpenPage) -> Page | None:
        return self._wiki.page(place.title) if place.title else None

    def _not_found(self, place: _OpenPage, query: str, unusable: Page | None) -> Effect:
        similar, note, source = self._wiki.similar(query), "", None
        if unusable:
            similar = [title for title in similar if title != unusable.title]
            if unusable.disambiguation:
                note = english("“{title}” is a disambiguation page, which counts as not found.", title=unusable.title)
            else:
                note = english("“{title}” has no running text, which counts as not found.", title=unusable.title)
            source = Source(title=unusable.title, url=unusable.url)
        observation = say(self._words, "not_found", query=query, similar=similar[:SIMILAR_TITLES])
        return Effect(observation, asdict(place), source=source, note=note)

    def _opened(self, page: Page | None, query: str) -> Effect | None:
        if page is None or page.disambiguation or not page.sentences:
            return None
        redirected = not page.passages and page.title.casefold() != query.casefold()
        return Effect(
            join_sentences(page.opening) if self._language else " ".join(page.opening),
            asdict(_OpenPage(page.title)),
            source=Source(title=page.title, url=page.url),
            note=english("“{query}” redirects to “{title}”.", query=one_line(query), title=page.title)
            if redirected
            else "",
        )

    def _next_result(self, page: Page | None, place: _OpenPage, keyword: str) -> Effect | None:
        if page is None:
            return None
        wanted = keyword.casefold()
        found = [sentence for sentence in page.sentences if wanted in sentence.casefold()]
        if place.position >= len(found):
            return None
        number = place.position + 1
        return Effect(
            say(self._words, "result", number=number, total=len(found), sentence=found[place.position]),
            asdict(replace(place, position=number)),
            source=Source(title=page.title, url=page.url),
        )


def _normalised(call: ToolCall) -> tuple[str, str]:
    return call.name.strip().lower(), call.argument.strip()


def _place_after(place: _OpenPage, call: ToolCall) -> _OpenPage:
    """Judges by the text alone. A title may still be a redirect, which the next Lookup resolves."""
    name, argument = _normalised(call)
    if call.rejected or call.observation is None or _FAILED.match(call.observation):
        return place
    result = _RESULT.match(call.observation)
    if name == "search" or (name == "wikiquery" and not result):
        return _OpenPage(call.source.title if call.source else argument)
    if name not in ("lookup", "wikiquery"):
        return place
    place = place.looking_for(argument)
    if _EXHAUSTED.match(call.observation):
        return place
    return replace(place, position=int(result[1]) if result else place.position + 1)
