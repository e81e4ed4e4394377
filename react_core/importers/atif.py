"""ATIF, the Agent Trajectory Interchange Format, which Harbor and other harnesses write."""

import re
from collections import Counter, defaultdict, deque
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any

from react_core.common.errors import LabError, one_line
from react_core.common.language import N_, _
from react_core.files.json_records import JsonRecord
from react_core.files.problems import Problem
from react_core.importers.base import ImportedRun, JsonReader, JsonRecords, drafted
from react_core.importers.conversation import read_conversation, tool_schemas
from react_core.importers.fields import fields_of, fill_in, keep_metadata
from react_core.importers.messages import Call, Json, Message, Role, text_of
from react_core.importers.spans.agents import SUB_AGENT
from react_core.importers.spans.gathering import Spool
from react_core.importers.spans.span import word
from react_core.styles.text_calls import joined
from react_core.trace import ToolSchema

TITLE = N_("ATIF trajectories")
_ROLES: dict[str, Role] = {"system": "system", "user": "user", "agent": "assistant"}
_IDS = ("trajectory_id", "session_id")
_FAILED = ("is_error", "tool_result_is_error", "error")
_OTHERS = "other records"  # not translated


def _is_trajectory(value: Any) -> bool:
    return isinstance(value, dict) and str(value.get("schema_version")).upper().startswith("ATIF")


def _fits(value: Any) -> bool:
    return isinstance(value, dict) and (_is_trajectory(value) or _is_trajectory(value.get("trajectory")))


def _extra(part: Json) -> Json:
    return extra if isinstance(extra := part.get("extra"), dict) else {}


def _trajectory(record: Json) -> Json:
    """A harness may keep it in a record with the task and the reward."""
    if _is_trajectory(record):
        return record
    inner: Json = record["trajectory"]
    beside = {name: value for name, value in record.items() if name != "trajectory"}
    return inner | {"extra": _extra(inner) | beside}


def _results(step: Json) -> list[Json]:
    return list((step.get("observation") or {}).get("results") or ())


def _argument(call: Call, name: str) -> str:
    return word(call.arguments, name).strip() if isinstance(call.arguments, dict) else ""


@dataclass
class _Trajectories:
    others: dict[str, Json]
    """The sub-agents' trajectories that have yet to be placed, by id."""
    has_calls: bool = False
    """Until a step has had a native call, one may be written in its text."""
    tools: list[ToolSchema] = field(default_factory=list)
    left_out: Counter[str] = field(default_factory=Counter)

    def _sub_agents(self, result: Json) -> Iterator[Message]:
        for reference in result.get("subagent_trajectory_ref") or ():
            if found := self.others.pop(word(reference, *_IDS), None):
                yield from self.messages(found, word(found["agent"], "name") or SUB_AGENT)
            else:
                self.left_out[N_("Sub-agents whose trajectories are in other files")] += 1

    def _step(self, step: Json, name: str) -> Iterator[Message]:
        if (role := _ROLES.get(step["source"])) is None:
            raise LabError(
                _(
                    "An ATIF step has the source {source}, not system, user or agent.",
                    source=one_line(step["source"], 40),
                )
            )
        said = Message(role, thinking=text_of(step.get("reasoning_content")), name=name if role == "assistant" else "")
        said.text = text_of(step.get("message") or "", said.left_out)
        for each in step.get("tool_calls") or ():
            said.calls.append(Call(each["function_name"], each.get("arguments"), word(each, "tool_call_id")))
        self.has_calls |= bool(said.calls)
        yield from [said] if said.text or role == "assistant" else []
        calls, by_id, results = list(said.calls), {call.id: call for call in said.calls}, _results(step)
        for number, result in enumerate(results):
            text = None if result.get("content") is None else text_of(result["content"], said.left_out)
            inner = list(self._sub_agents(result))
            # A terminal shows one screen for all of a turn's commands.
            unnamed = calls[number if len(results) == len(calls) else -1] if calls else None
            call_id = word(result, "source_call_id")
            if call := by_id.get(call_id) if call_id else unnamed:
                call.result = call.result if text is None else joined(call.result or "", text)
                call.error |= any(_extra(result).get(name) for name in _FAILED)
                call.inner += inner
                continue
            yield from (replace(each, to=each.to or inner[-1].name) if not each.name else each for each in inner)
            if text and role == "assistant" and self.has_calls:
                said.calls.append(Call("", id=call_id, result=text))
            elif text:
                yield Message("tool" if role == "assistant" else "system", text, call_id=call_id)

    def _steps(self, steps: list[Json], name: str) -> Iterator[Message]:
        """Claude Code's sub-agents stand among its own steps. Each opens with the task that its call gave it."""
        by_task, callers = defaultdict[str, deque[Call]](deque), dict[str, Call]()
        for step in steps:
            if not _extra(step).get("is_sidechain"):
                yield from (said := list(self._step(step, name)))
            else:
                agent = word(_extra(step), "agent_id")
                if step["source"] == "user" and (waiting := by_task.get(text_of(step.get("message")))):
                    callers[agent] = waiting.popleft()
                if (caller := callers.get(agent)) is None:
                    self.left_out[N_("Steps of sub-agents that no call started")] += 1
                    continue
                caller.inner += (said := list(self._step(step, _argument(caller, "subagent_type") or SUB_AGENT)))
            for call in (call for each in said for call in each.calls if _argument(call, "prompt")):
                by_task[_argument(call, "prompt")].append(call)

    def messages(self, trajectory: Json, name: str = "") -> list[Message]:
        if not re.match(r"ATIF-v?1\b", version := trajectory["schema_version"], re.IGNORECASE):
            raise LabError(
                _(
                    "This trajectory is {version}, and this release reads ATIF 1. Upgrade ReAct Lab.",
                    version=one_line(version, 20),
                )
            )
        self.others |= {word(each, *_IDS): each for each in trajectory.get("subagent_trajectories") or ()}
        self.tools += tool_schemas((trajectory.get("agent") or {}).get("tool_definitions") or [], name)
        self.left_out[N_("Continuations that are in other files")] += bool(trajectory.get("continued_trajectory_ref"))
        steps = trajectory["steps"]
        # A sub-agent may begin with a copy of its caller's history, and its task is the end of that.
        copied = [step for step in steps if name and step.get("is_copied_context")]
        dropped = copied if any(step["source"] == "agent" for step in copied) else []
        self.left_out[N_("Steps that a sub-agent copied from its caller")] += len(dropped)
        kept = [step for step in steps if not (dropped and step.get("is_copied_context"))]
        return list(self._steps(kept, name))


def _references(trajectory: Json) -> set[str]:
    """The ids of its sub-agents. A fault in it is left to be found when it is read."""
    try:
        results = (result for step in trajectory["steps"] for result in _results(step))
        found = {word(each, *_IDS) for result in results for each in result.get("subagent_trajectory_ref") or ()}
        embedded = {word(each, *_IDS) for each in trajectory.get("subagent_trajectories") or ()}
    except (KeyError, TypeError, AttributeError):
        return set()
    return found - embedded - {word(trajectory, *_IDS), ""}


def _with_sub_agents(records: JsonRecords) -> JsonRecords:
    """A sub-agent's trajectory may be a record of its own, before or after its caller's."""
    places, by_id, called = [], {}, set[str]()
    with Spool() as spool:
        for record in records:
            if isinstance(record, Problem) or not _fits(record.value):
                yield record
                continue
            key = word(trajectory := _trajectory(record.value), *_IDS)
            places.append((key, spool.put(replace(record, value=trajectory, wrapper={}))))
            by_id[key] = places[-1][1]
            called |= _references(trajectory)
        placed = set()
        for _unused, place in sorted(places, key=lambda each: each[0] in called):
            if place in placed:
                continue
            family = [spool.get(place)]
            placed.add(place)
            for member in family:
                inside = {by_id[key] for key in _references(member.value) if key in by_id} - placed
                family += map(spool.get, sorted(inside))
                placed |= inside
            others = {_OTHERS: [each.value for each in family[1:]]} if family[1:] else {}
            yield replace(family[0], value=family[0].value | others)


def _read(record: JsonRecord) -> ImportedRun:
    trajectory = record.value
    reader = _Trajectories({word(each, *_IDS): each for each in trajectory.get(_OTHERS, ())})
    messages = reader.messages(trajectory)
    reader.left_out[N_("Sub-agents' trajectories that no step refers to")] += len(reader.others)
    draft, agent = read_conversation(messages, tools=reader.tools), trajectory.get("agent") or {}
    models = (step.get("model_name") for step in trajectory["steps"])
    extra = {name: value for name, value in _extra(trajectory).items() if name not in ("input", "query")}
    known = {"model": agent.get("model_name") or next(filter(None, models), None), "uuid": word(trajectory, *_IDS)}
    fill_in(draft, fields_of(extra) | {name: value for name, value in known.items() if value})
    about = {"agent": agent.get("name"), "agent_version": agent.get("version"), "agent_extra": agent.get("extra")}
    about |= {name: trajectory.get(name) for name in ("session_id", "notes")} | (trajectory.get("final_metrics") or {})
    keep_metadata(draft, about | extra, ())
    draft.left_out += reader.left_out
    return drafted("ATIF", draft)


READERS = [JsonReader(_fits, _read, _with_sub_agents)]
