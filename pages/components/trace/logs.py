"""What only another agent's run has to show: who speaks, its sub-agents, its tools and its metadata."""

import json
from collections import Counter

from pages.components.trace.records import Nest, Speaker, ToolView
from react_core.common.errors import one_line
from react_core.common.language import _
from react_core.trace import Caller, Run, Step, ToolSchema

_LONGEST = 20_000
_NAME = 80


def as_text(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, default=str)


def tool_view(tool: ToolSchema) -> ToolView:
    named = tool.parameters.get("properties")
    return ToolView(
        name=tool.name,
        agent=tool.agent,
        takes=", ".join(named) if isinstance(named, dict) else "",
        description=tool.description[:_LONGEST],
        schema_text=as_text(tool.parameters)[:_LONGEST] if tool.parameters else "",
    )


def gist(step: Step) -> str:
    """A few words to find a turn by."""
    who = step.speaker or {"user": _("User"), "system": _("System")}.get(step.role, "")
    what = ", ".join(call.name or call.action for call in step.tool_calls) or step.message or step.thought
    return one_line(f"{who}: {what[:200]}" if who else what, 60)


def opening_gist(run: Run) -> str:
    parts = {_("system prompt"): run.system, _("tools"): run.tools, _("first message"): run.first_message}
    return _(", ").join(name for name, present in parts.items() if present).capitalize()


class Cast:
    """Who speaks in each turn of a run, and inside which calls."""

    def __init__(self, run: Run) -> None:
        self._run = run
        agents = dict.fromkeys(step.speaker for step in run.steps if step.role == "agent")
        self._agents = {name: place for place, name in enumerate(agents)}
        sizes, first = Counter[Caller](), dict[Caller, int]()
        for turn, step in enumerate(run.steps, 1):
            for caller in run.callers_of(step):
                sizes[caller] += 1
                first.setdefault(caller, turn)
        self._nests = {
            caller: Nest(
                key=f"{run.id}/{caller.turn - 1}/nest/{caller.call}",
                title=self._called(caller),
                caller=caller.turn,
                first=first[caller],
                turns=size,
            )
            for caller, size in sizes.items()
        }

    def _called(self, caller: Caller) -> str:
        calls = self._run.steps[caller.turn - 1].tool_calls[caller.call :]
        return one_line(calls[0].name if calls and calls[0].name else _("a sub-agent"), _NAME)

    def nests(self, step: Step) -> list[Nest]:
        return [self._nests[caller] for caller in reversed(self._run.callers_of(step)) if caller in self._nests]

    def speaker(self, step: Step) -> Speaker | None:
        """A lone agent needs no name on each of its turns."""
        name = step.speaker if step.role != "agent" or step.to or len(self._agents) > 1 else ""
        if not name and not step.to:
            return None
        place = self._agents.get(step.speaker or step.to, 0)
        return Speaker(name=one_line(name, _NAME), to=one_line(step.to, _NAME), place=place)
