"""What a fork of another agent's log acts on. Nothing is carried out: a result is looked up, or a person is asked."""

import json
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from react_core.common.errors import LabError, one_line
from react_core.common.language import _, english
from react_core.envs.base import Effect
from react_core.envs.toolbox.arguments import read_arguments
from react_core.envs.toolbox.own_tools import own_tool, own_tools
from react_core.envs.toolbox.words import ToolInputError, built_in_tool
from react_core.styles.conversation import call_to, protocol_of
from react_core.styles.text_calls import literal
from react_core.tasks.catalog import is_sparse
from react_core.trace import Run, State, Step, ToolCall, ToolSchema

_JSON_TYPES = {str: "string", bool: "boolean", int: "integer", float: "number", list: "array", dict: "object"}


def _is_foreign(call: ToolCall) -> bool:
    is_ours = call.name.lower() in ("", "lookup", "wikiquery", "finish") or built_in_tool(call.name)
    return bool(call.tool) or not (is_ours or call.rejected or call.observation is None)


def log_of(run: Run) -> tuple[Step, ...]:
    """The turns of the log whose own prompt and tools a fork goes on with. Empty where it goes on with ours.

    That is so for a run of ours, which names its prompt or its wiki, and for a bare trace of the paper's actions.
    """
    if run.log or run.prompts or run.setup.wiki or not run.imported or is_sparse(run.question.task):
        return run.log
    turns = (step.message or any(map(_is_foreign, step.tool_calls)) for step in run.steps)
    return run.steps if run.system or run.tools or any(turns) else ()


def _guessed_schema(name: str, calls: Sequence[ToolCall]) -> ToolSchema:
    given = [call.arguments if isinstance(call.arguments, dict) else {"input": ""} for call in calls]
    given = [each for each, call in zip(given, calls, strict=True) if not call.rejected]
    properties: dict[str, dict[str, Any]] = {}
    for key, value in (item for each in given for item in each.items()):
        kind = {"type": _JSON_TYPES[type(value)]} if type(value) in _JSON_TYPES else {}
        properties[key] = kind | ({"items": {}} if isinstance(value, list) else {}) or properties.get(key, {})
    required = [key for key in properties if all(key in each for each in given)]
    return ToolSchema(name=name, parameters={"type": "object", "properties": properties, "required": required})


def tools_for(run: Run) -> tuple[ToolSchema, ...]:
    """The log's own schemas. Without them: those of the user's functions, and what the log's calls show."""
    speakers = {"", *(step.speaker for step in run.log if step.caller is None)}
    if any(tool.agent in speakers for tool in run.tools):
        return run.tools
    calls = defaultdict(list)
    for call in (call for step in run.log if step.caller is None for call in step.tool_calls):
        if call.tool or (call.name and not call.rejected and call.answer is None):
            calls[call.name].append(call)
    tools = [
        own.schema.but(name=name) if (own := own_tool(name)) else _guessed_schema(name, calls[name]) for name in calls
    ]
    unused = [own.schema for own in own_tools() if own not in map(own_tool, calls)]
    return (*run.tools, *tools, *(unused if calls and protocol_of(run) == "native" else ()))


def typed_call(run: Run, text: str, old: ToolCall | None = None) -> ToolCall:
    """`name[value]`, `name[a, b]` or `name[{"a": 1}]` as a call with named arguments."""
    call = ToolCall(action=text.strip())
    if not call.name:
        raise LabError(
            _('{text!r} is not a call. Write name[value], or name[{{"key": "value"}}].', text=one_line(text, 60))
        )
    is_same_tool = old is not None and ToolCall(action=old.action).name == call.name
    name = old.name if old and is_same_tool else call.name
    if (run.log and protocol_of(run) == "labels") or (call.answer is not None and not (old and old.tool)):
        return call
    schema = next((tool.parameters for tool in run.tools if tool.name == name), {})
    kinds = schema.get("properties") if isinstance(schema.get("properties"), dict) else {}
    was = old.arguments if old and is_same_tool and isinstance(old.arguments, dict) else {}
    names, given = list(was if len(was) == 1 else kinds or was or ["input"]), literal(call.argument)
    is_named = isinstance(given, dict) and (len(names) != 1 or bool(given.keys() & {*names, *(kinds or ())}))
    if not is_named and call.argument.lstrip().startswith("{") and len(names) != 1:
        raise LabError(
            _("The arguments of {name} are not valid JSON. Check their quotes and commas.", name=one_line(name, 60))
        )
    try:
        given = given if is_named else read_arguments(call.argument, names, as_json=False)
    except ToolInputError as error:
        raise LabError(
            _(
                "{name} takes {names}. Give them as JSON.",
                name=one_line(name, 60),
                names=one_line(", ".join(names), 200),
            )
        ) from error
    for key, value in () if is_named else given.items():
        kind = kinds.get(key) if kinds else None
        wanted = kind.get("type") if isinstance(kind, dict) else _JSON_TYPES.get(type(was.get(key, "")))
        if wanted in ("integer", "number", "boolean", "array", "object") and (read := literal(value)) is not None:
            given[key] = read
    return call_to(name, given, in_text=bool(run.log) and protocol_of(run) != "native")


def _keys(call: ToolCall) -> set[str]:
    """The same call may order its arguments otherwise. One that was only text is known by that."""
    named = json.dumps(_whole_numbers(call.arguments), sort_keys=True) if call.tool else None
    is_text = not isinstance(call.arguments, dict) or list(call.arguments) == ["input"]
    return {f"{call.name.casefold()}{each}" for each in (named, is_text and f"[{call.argument.strip()}]") if each}


def _whole_numbers(value: Any) -> Any:
    """To JSON, 1.0 is 1."""
    return json.loads(json.dumps(value), parse_float=lambda text: int(n) if (n := float(text)).is_integer() else n)


class LogEnvironment:
    """The state is how far into the log the run has come, since the same call can give another result later."""

    def __init__(self, log: Sequence[Step]) -> None:
        self._calls = [(turn, call) for turn, step in enumerate(log, 1) for call in step.tool_calls]
        self._places = defaultdict(list)
        for place, (_unused, call) in enumerate(self._calls):
            for key in _keys(call) if call.observation is not None else ():
                self._places[key].append(place)

    def _find(self, call: ToolCall, reached: int) -> int | None:
        places = sorted(place for key in _keys(call) for place in self._places.get(key, ()))
        return next((place for place in places if place >= reached), places[-1] if places else None)

    def state_after(self, steps: Sequence[Step]) -> State:
        reached = 0
        for call in (call for step in steps for call in step.tool_calls):
            if (place := self._find(call, reached)) is not None:
                reached = max(reached, place + 1)
        return {"reached": reached}

    def act(self, state: State, call: ToolCall) -> Effect:
        if call.answer is not None:
            return Effect(None, state, done=True, answer=call.answer.strip())
        if (place := self._find(call, state["reached"])) is None:
            asking = english(
                "The log has no result for this call of {name}. Type what it returns.", name=one_line(call.name, 80)
            )
            return Effect(None, state, asking=asking)
        turn, logged = self._calls[place]
        return Effect(
            logged.observation,
            {"reached": max(state["reached"], place + 1)},
            rejected=logged.rejected,
            failed=logged.failed,
            mark="log",
            note=english("From turn {turn} of the log.", turn=turn),
        )
