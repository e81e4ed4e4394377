"""Faults of a known kind at a known turn. They live in the model or the wiki, and leave no mark of an edit."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from react_core import forks, loop
from react_core.common.progress import SILENT, Watcher
from react_core.datasets.wiki import Page, Wiki
from react_core.envs.base import Effect, Environment
from react_core.envs.registry import open_wiki
from react_core.envs.wiki.env import WikiEnvironment
from react_core.models.base import Model, Request
from react_core.trace import ModelSpec, Record, Reply, Run, State, Step, ToolCall, stable_id

_MISSPELT = {"Search[": "Serch[", "Lookup[": "Lokup[", "Finish[": "Finnish["}


class Fault(Record):
    """An entry of planted_faults.toml."""

    kind: str
    question: int
    turn: int
    old: str = ""
    new: str = ""
    asked: str = ""


def _turn_of(request: Request) -> int:
    return len(re.findall(r"^Action \d+:", request.history, re.MULTILINE)) + 1


@dataclass(frozen=True)
class _Spoiled:
    wiki: Wiki
    title: str
    text: str
    """Empty hides the page."""

    def page(self, title: str) -> Page | None:
        page = self.wiki.page(title)
        if page is None or page.title != self.title:
            return page
        return replace(page, sentences=tuple(re.split(r"(?<=[a-z\d]\.) ", self.text))) if self.text else None

    def similar(self, query: str) -> list[str]:
        return [title for title in self.wiki.similar(query) if self.text or title != self.title]


@dataclass(frozen=True)
class Case:
    """The faulty world around one run: it stands in for both the model and the environment."""

    original: Run
    fault: Fault
    model: Model

    @property
    def spec(self) -> ModelSpec:
        return self.model.spec

    def complete(self, request: Request, watcher: Watcher = SILENT) -> Reply:
        turn = _turn_of(request)
        kind = self.fault.kind if turn >= self.fault.turn else ""
        if kind == "loop":
            stuck_on = self.original.steps[self.fault.turn - 2]
            if (stuck_on.observation or "") in request.history.rpartition("\nObservation ")[2]:
                return Reply(text=f" {stuck_on.thought}\nAction {turn}: {stuck_on.action}")
        reply = self.model.complete(request, watcher)
        for right, wrong in _MISSPELT.items() if kind == "misspelling" else ():
            reply = reply.but(text=reply.text.replace(right, wrong))
        return reply

    def _environment(self) -> Environment:
        wiki, fault = open_wiki(self.original, "offline"), self.fault
        call = self.original.steps[fault.turn - 1].tool_calls[0]
        if fault.kind.endswith(("_page", "_observation")) and call.source and call.observation:
            text = call.observation.replace(fault.old, fault.new) if fault.old else fault.new
            wiki = _Spoiled(wiki, call.source.title, text)
        return WikiEnvironment(wiki)

    def state_after(self, steps: Sequence[Step]) -> State:
        return self._environment().state_after(steps)

    def act(self, state: State, call: ToolCall) -> Effect:
        return self._environment().act(state, call)

    def planted_run(self) -> Run:
        original, fault = self.original, self.fault
        run = forks.fork(original, fault.turn)
        if fault.asked:
            run = run.but(question=run.question.but(text=fault.asked, facts=()))
        if fault.kind == "wrong_thought":
            run = run.but(pending=Step(thought=fault.new))
        elif fault.kind == "slip":
            run = run.but(pending=original.steps[-1].but(tool_calls=(ToolCall.of("Finish", fault.new),)))
        while not run.done:
            run = loop.advance(run, self, self)
        # Its place of forking would name the turn.
        return run.but(id=stable_id(original.id, fault), branch=None, purpose="batch")
