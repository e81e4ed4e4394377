"""Makes a run of a list of messages, whichever format they came from.

A result finds its call by id, else by the tool's name, else by order. A call whose arguments cannot be read shows as
rejected. Reasoning, and a remark that leads up to a call, are the turn's thought. Encrypted reasoning, citations and a
message's own fields, such as its time and cost, are left out.
"""

import re
from collections import Counter, defaultdict, deque
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from react_core.common.language import english
from react_core.exporters.inspect_log import UNREADABLE_ACTION
from react_core.importers.draft import DraftRun, decoded, is_rejection, named_action, verdict_of
from react_core.importers.labelled_chat import EXAMPLES, read_labelled, uses_labels
from react_core.importers.messages import EXIT, Call, Message, text_of
from react_core.importers.text_protocols import has_tags, uses_fences, with_calls
from react_core.styles.text_calls import ANSWER_TOOLS, as_thought, joined, pieces, split_thinking, stated_answer
from react_core.trace import Caller, Role, Step, ToolCall, ToolSchema

__all__ = ["Call", "Message", "read_conversation", "tool_schemas"]  # not translated

_MALFORMED = re.compile(r"invalid|validation|unknown tool|no such tool|tool \S{1,80} not found", re.IGNORECASE)
_ANSWER_NAMES = ("answer", "final_answer", "message")
_SUBMITS = re.compile(r"submit\b|echo \W?(?:COMPLETE_TASK_AND_SUBMIT|MINI_SWE_AGENT)_FINAL_OUTPUT")
"""The commands with which SWE-agent and mini-swe-agent hand in a patch, which is their result."""


def tool_schemas(tools: object, agent: str = "") -> list[ToolSchema]:
    """From any provider's form, or JSON text of it."""
    tools = decoded(tools)
    if isinstance(tools, list | tuple):
        return [schema for each in tools for schema in tool_schemas(each, agent)]
    if isinstance(tools, ToolSchema):
        return [tools]
    if not isinstance(tools, dict):
        return [ToolSchema(name=str(tools), agent=agent)] if re.fullmatch(r"[\w.-]{1,100}", str(tools or "")) else []
    for key in ("function", "custom", "toolSpec", "functionDeclarations", "function_declarations", "tools"):
        if isinstance(tools.get(key), dict | list):
            return tool_schemas(tools[key], agent)
    if not isinstance(name := tools.get("name") or tools.get("type"), str):
        return []
    names = ("parameters", "input_schema", "inputSchema", "parameters_json_schema", "params_json_schema")
    schema = next((each for key in names if isinstance(each := decoded(tools.get(key)), dict)), {})
    agent = text_of(tools.get("agent")) or agent
    schema = schema["json"] if schema.keys() == {"json"} else schema
    return [ToolSchema(name=name, description=text_of(tools.get("description")), parameters=schema, agent=agent)]


class _OpenCalls:
    """Finds a result's call: by id, else by the tool's name, else by order."""

    def __init__(self) -> None:
        self.by_id: dict[str, deque[Call]] = {}
        self.by_name: dict[str, deque[Call]] = {}

    def add(self, calls: Sequence[Call]) -> None:
        # Some servers give every turn the same ids, and some every call of one tool.
        by_id, self.by_name = defaultdict[str, deque[Call]](deque), defaultdict(deque)
        for call in calls:
            for waiting in (by_id[call.id], self.by_name[call.name], self.by_name[""]):
                waiting.append(call)
        self.by_id |= by_id

    def call_for(self, result: Message) -> Call | None:
        by_id = self.by_id.get(result.call_id) if result.call_id else None
        if not (waiting := by_id or self.by_name.get(result.name) or self.by_name.get("")):
            return None
        while len(waiting) > 1 and waiting[0].result is not None:
            waiting.popleft()
        call = waiting[0]
        is_anothers = result.call_id and call.id and len(waiting) > 1
        return call if by_id or (call.result is None and not is_anothers) else None


def _paired(messages: Sequence[Message]) -> list[Message]:
    """With each result in its call. One whose call is not in the log gets a call with no name."""
    found: list[Message] = []
    open_calls = _OpenCalls()
    for each in messages:
        if each.role != "tool":
            if each.calls:
                each = replace(each, calls=[replace(call) for call in each.calls])
                open_calls.add(each.calls)
            found.append(each)
        elif (call := open_calls.call_for(each)) is None and each.name == EXIT:
            found += [Message("system", each.text, name=EXIT)] if each.text else []
        elif call is None:
            found.append(Message("assistant", calls=[Call("", each.name, each.call_id, each.text, each.error)]))
        else:
            is_new = call.result in (None, each.text)
            call.result = each.text if is_new else joined(call.result or "", each.text)
            call.error, call.invalid = call.error or each.error, call.invalid or each.invalid
    return found


def _tool_call(call: Call, *, may_answer: bool) -> ToolCall:
    seen, given = call.result, decoded(call.arguments)
    if not call.name and call.invalid:
        return ToolCall(action="", observation=seen, rejected=True)
    if not call.name:
        note = (
            english("The log has no call for this result of {tool}.", tool=given)
            if given
            else english("The log has no call for this result.")
        )
        return ToolCall(action="", observation=seen, id=call.id, failed=call.error, note=note)
    arguments = given if isinstance(given, dict) else {} if given in (None, "") else text_of(given)
    is_broken = isinstance(arguments, str) and arguments.startswith("{")
    was_refused = seen is not None and (is_rejection(seen) or (call.error and bool(_MALFORMED.search(seen[:200]))))
    rejected = call.invalid or is_broken or was_refused
    fields: dict[str, Any] = {"observation": seen, "rejected": rejected, "id": call.id}
    if call.name == UNREADABLE_ACTION and isinstance(arguments, dict):
        return ToolCall(action=text_of(arguments.get("input")), **fields)
    action = named_action(call.name, arguments)
    if may_answer and arguments and call.name.lower() in ANSWER_TOOLS:
        stated = isinstance(arguments, dict) and next(filter(None, map(arguments.get, _ANSWER_NAMES)), None)
        action = named_action("Finish", stated or arguments)  # not translated
    failed = call.error and not rejected
    return ToolCall(action=action, tool=call.name, arguments=arguments, in_text=call.in_text, failed=failed, **fields)


def _agent_step(message: Message, *, may_answer: bool) -> Step:
    logged = message.text if message.raw is None else message.raw
    thinking, said = split_thinking(message.text)
    if message.calls:
        thinking, said = joined(thinking, as_thought(said)), ""
    elif "</answer>" in said and (parts := [*pieces(said, ("answer",))])[1:] and not parts[-1].text.strip():
        thinking, said = joined(thinking, as_thought(said[: parts[-2].start])), parts[-2].text.strip()
    thought = joined(message.thinking, thinking) if thinking != message.thinking else thinking
    return Step(
        thought=thought,
        message=said,
        tool_calls=tuple(_tool_call(call, may_answer=may_answer) for call in message.calls),
        speaker=message.name or ("user" if message.role == "user" else ""),
        to=message.to,
        raw=None if logged == (said or thought) else logged,
    )


def _with_text_calls(messages: Sequence[Message]) -> Sequence[Message]:
    if any(each.calls for each in messages):
        return messages
    if any(each.role == "assistant" and has_tags(each.text) for each in messages):
        return with_calls(messages, fences=False)
    return with_calls(messages, fences=True) if uses_fences(messages) else messages


def _add_steps(steps: list[Step], messages: Sequence[Message], caller: Caller | None = None) -> None:
    paired = _paired(messages)
    last = next((each for each in reversed(paired) if each.calls), None)
    for each in paired:
        if each.role == "assistant" or each.calls:
            step = _agent_step(each, may_answer=caller is None and each is last)
        else:
            role: Role = "system" if each.role == "system" else "user"
            step = Step(role=role, message=each.text or "(empty)", speaker=each.name, to=each.to)
        if step.role == "agent" and not (step.thought or step.message or step.tool_calls):
            step = step.but(format_error=english("The reply is empty."))
        steps.append(step.but(caller=caller) if caller else step)
        turn = len(steps)
        for place, call in enumerate(each.calls):
            if call.inner:
                _add_steps(steps, _with_text_calls(call.inner), Caller(turn=turn, call=place))


def _left_out(messages: Sequence[Message]) -> Iterator[str]:
    for each in messages:
        yield from each.left_out
        for call in each.calls:
            yield from _left_out(call.inner) if call.inner else ()


def _stated_answer(steps: Sequence[Step]) -> str | None:
    """The agent's last words, unless it went on to act, or else the patch that it handed in."""
    for step in reversed(steps):
        if step.caller is None and step.role == "agent" and step.speaker != "user" and step.message != "TERMINATE":
            submitted = (call.observation for call in step.tool_calls if _SUBMITS.match(call.argument or call.name))
            return stated_answer(step.message) or next(submitted, None) or None
    return None


def _read_plain(messages: Sequence[Message], asked: str) -> DraftRun:
    draft, rest = DraftRun(), list(messages)
    asking = [number for number, each in enumerate(rest) if each.role == "user" and not each.calls]
    meant = next((number for number in asking if asked and rest[number].text.endswith(asked)), 0)
    shown = rest[:meant]
    if shown and shown[0].role == "user" and shown[-1].role == "assistant" and not any(each.calls for each in shown):
        draft.left_out[EXAMPLES], asking = meant, [number - meant for number in asking if number >= meant]
        del rest[:meant]
    if asking[1:] == [len(rest) - 1]:
        draft.score = verdict_of(rest[-1].text.removeprefix("Observation:"))
        rest = rest if draft.score is None else rest[:-1]
    draft.question = asked or (rest[asking[0]].text if asking else "")
    opens = asking[:1] == [0] and rest[0].text == draft.question
    # A lone agent's output answers the question as if that had been sent to it.
    draft.question_apart = not opens and bool(asking or not asked or any(each.name for each in rest))
    _add_steps(draft.steps, rest[opens:])
    if all(step.role != "agent" for step in draft.steps):
        draft.steps = []
    draft.answer = _stated_answer(draft.steps)
    calls = [call for step in draft.steps for call in step.tool_calls]
    if calls or len(draft.steps) > 1:
        draft.style = "react" if any(call.in_text for call in calls) else "react-tools"
    else:
        draft.style = "cot" if any(step.thought for step in draft.steps) else "standard"
    return draft


def read_conversation(messages: Sequence[Message], asked: str = "", tools: object = ()) -> DraftRun:
    """`asked` is the question, where the record names it apart from the messages."""
    opening = next((n for n, each in enumerate(messages) if each.role != "system" or each.to), len(messages))
    rest = _with_text_calls([*messages[:opening][:1], *messages[opening:]])[bool(opening) :]
    if not any(each.calls for each in rest) and uses_labels(rest):
        draft = read_labelled(rest, asked, verbatim=opening > 0)
    else:
        draft = _read_plain(rest, asked)
    draft.system = "\n\n".join(each.text for each in messages[:opening] if each.text)
    draft.tools = tuple({(each.agent, each.name): each for each in tool_schemas(tools)}.values())
    draft.left_out += Counter(_left_out(messages))
    if draft.tools and draft.style in ("standard", "cot"):
        draft.style = "react-tools"
    return draft
