"""A fork of another agent's log: its requests hold that log's prompt, tools and messages, and nothing of ours."""

import json
import re
from collections.abc import Iterator, Sequence
from typing import Any, Literal

from react_core.common.errors import LabError
from react_core.common.language import _
from react_core.common.prompt_templates import say
from react_core.models.base import Exchange, Request, ToolSpec
from react_core.styles.parser import read_turn
from react_core.styles.text_calls import ANSWER_TOOLS, RESULT_TAGS, joined, read_fence, read_text_calls, split_thinking
from react_core.styles.tuned import require_prompted
from react_core.trace import ModelSpec, Reply, Run, Step, ToolCall, ToolSchema, ToolUse

Protocol = Literal["native", "fence", "tags", "labels"]
"""How the agent calls: through the API, in a code fence, between tags, or after `Action:`."""
MOST_TOKENS = 1024


def protocol_of(run: Run) -> Protocol:
    """Labels need the prompt that explains them. Where the log has none, the same calls are made natively."""
    made = [(step, call) for step in run.log if step.caller is None for call in step.tool_calls if call.name]
    if written := next((step for step, call in made if call.in_text), None):
        return "tags" if read_text_calls(written.written).protocol == "tags" else "fence"
    is_labelled = any(not call.tool and call.answer is None for _unused, call in made)
    return "labels" if is_labelled and run.system else "native"


def next_speaker(run: Run, before: Sequence[Step]) -> str:
    """Of several named agents, the model plays the one whose turn it was, and stays that one."""
    agents = (step for step in (*run.log[len(before) :], *reversed(run.log)) if step.role == "agent")
    ours = (step for step in reversed(before) if step.calls)
    return next((step.speaker for step in (*ours, *agents) if step.caller is None), "")


def tools_offered(run: Run, speaker: str) -> list[ToolSchema]:
    return list({tool.name: tool for tool in run.tools if tool.agent in ("", speaker)}.values())


def _sendable(name: str) -> str:
    """The APIs take no other characters in a tool's name."""
    return re.sub(r"[^A-Za-z0-9_-]", "_", name)[:64]


def tool_spec(tool: ToolSchema) -> ToolSpec:
    schema = tool.parameters if "type" in tool.parameters else {"type": "object", "properties": {}} | tool.parameters
    return ToolSpec(name=_sendable(tool.name), description=tool.description, parameters=schema)


def _uses(calls: Sequence[ToolCall], number: int, ids: set[str]) -> Iterator[ToolUse]:
    """Logs lack ids or repeat them, and the APIs take neither that nor arguments that are no object."""
    for place, call in enumerate(calls):
        ids.add(use_id := call.id if call.id and call.id not in ids else f"turn_{number}_{place}")
        arguments = call.arguments if isinstance(call.arguments, dict) else {"input": call.arguments or call.argument}
        yield ToolUse(id=use_id, name=_sendable(call.name), arguments=json.dumps(arguments, ensure_ascii=False))


def _as_written(step: Step, protocol: Protocol) -> str:
    plain = [call for call in step.tool_calls if call.action and not call.tool]
    if step.raw is not None or not plain:
        return step.written
    if protocol == "labels":
        return say("loop", "labelled_turn", thought=step.thought, actions=[call.action for call in plain]).strip()
    return joined(step.thought, *(call.answer or "" for call in plain))


def _as_heard(result: str, protocol: Protocol, run: Run) -> str:
    """An importer takes a result out of the label or the tags that the log's prompt promises."""
    if protocol == "labels":
        return say("loop", "labelled_result", result=result)
    promised = (tag for tag in RESULT_TAGS if protocol == "tags" and f"<{tag}>" in run.system + run.question.text)
    tag = next(promised, "")
    return f"<{tag}>{result}</{tag}>" if tag and f"<{tag}>" not in result else result


def _exchange(run: Run, step: Step, protocol: Protocol, number: int, ids: set[str]) -> Exchange:
    calls = [call for call in step.tool_calls if call.tool or call.answer is None]
    native = [call for call in calls if call.name and protocol == "native"]
    if native:
        results = tuple(call.observation or "" for call in native)
        return Exchange(text=_as_written(step, protocol), uses=tuple(_uses(native, number, ids)), results=results)
    heard = [_as_heard(call.observation, protocol, run) for call in calls if call.observation is not None]
    return Exchange(text=_as_written(step, protocol), results=("\n".join(heard),) if heard else ())


def _exchanges(run: Run, before: Sequence[Step], model: ModelSpec, speaker: str) -> Iterator[Exchange]:
    """A sub-agent's turns were never shown to its caller. Other agents' words arrive as a user's, under their names."""
    protocol, ids = protocol_of(run), set[str]()
    for number, step in enumerate(before, 1):
        if step.caller or (step.role == "system" and step.to not in ("", speaker)):
            continue
        is_another = step.role == "agent" and speaker and step.speaker not in ("", speaker)
        if is_another and not step.tool_calls:
            yield Exchange(text=None, results=(say("loop", "named", name=step.speaker, text=step.written),))
        elif step.role != "agent":
            yield Exchange(text=None, results=(step.message,), role=step.role)
        else:
            yield _exchange(run, step, protocol, number, ids).but(thinking=thinking_of(step, model))


def thinking_of(step: Step, model: ModelSpec) -> tuple[dict[str, Any], ...]:
    """A thinking block is valid only for the model that wrote it, in a turn that is still as it wrote it."""
    intact = not step.changes and bool(step.calls) and all(call.model == model for call in step.calls)
    return step.calls[-1].reply.thinking if intact else ()


def _alternating(exchanges: Iterator[Exchange]) -> list[Exchange]:
    """What the agent said with no answer is joined to what comes next, since a reply cannot follow a reply."""
    joint: list[Exchange] = []
    for each in exchanges:
        if joint and not (joint[-1].uses or joint[-1].results):
            each = each.but(text=joined(joint.pop().text or "", each.text or "") or None)
        joint.append(each)
    return joint


def _as_transcript(request: Request) -> Request:
    """The local model only continues a text."""
    if request.tools:
        raise LabError(
            _(
                "This agent calls its tools natively, which the local model cannot. Choose a hosted model, or "
                "a server such as llama.cpp or Ollama."
            )
        )
    lines = [("user", request.question)]
    for each in request.exchanges:
        lines += [("assistant", each.text or ""), *((each.role, result) for result in each.results)]
    said = [say("loop", "named", name=role.title(), text=text) for role, text in [*lines, ("assistant", " ")] if text]
    # not translated: the model reads it.
    history, cue, stop = "".join(f"{line}\n" for line in said[:-1]), said[-1].rstrip(), ("\nUser:", "\nAssistant:")
    return Request(instruction=request.instruction, question="", history=history, cue=cue, stop=stop)


def conversation_request(run: Run, before: Sequence[Step], model: ModelSpec, thought: str) -> Request:
    """`thought` is an edited one. Models no longer accept a half-written turn, so it is a turn of its own."""
    require_prompted(model)
    speaker = next_speaker(run, before)
    question = run.first_message
    exchanges = _alternating(
        iter([*_exchanges(run, before, model, speaker), *[Exchange(text=thought)] * bool(thought)])
    )
    instructions = [run.system]
    while run.question.details.get("apart") and exchanges and exchanges[0].role == "system" and not exchanges[0].text:
        instructions += exchanges.pop(0).results
    if not exchanges and not question:
        question = say("loop", "go_on")
    elif exchanges and not exchanges[-1].results:
        exchanges[-1] = exchanges[-1].but(results=(say("loop", "go_on"),))
    tools = tools_offered(run, speaker) if protocol_of(run) == "native" else []
    request = Request(
        instruction="\n\n".join(filter(None, instructions)),
        question=question,
        tools=tuple(map(tool_spec, tools)),
        exchanges=tuple(exchanges),
    )
    return _as_transcript(request) if model.backend == "local" else request


def call_to(name: str, arguments: Any, **fields: Any) -> ToolCall:
    if not isinstance(arguments, dict):
        return ToolCall.to(name, str(arguments), rejected=True, **fields)
    call = ToolCall.to(name, arguments, **fields)
    if name.lower() not in ANSWER_TOOLS or not arguments:
        return call
    # not translated
    return call.but(action=f"Finish[{arguments.get('answer') or arguments.get('message') or call.argument}]")


def native_call(use: ToolUse, tools: Sequence[ToolSchema]) -> ToolCall:
    try:
        arguments = json.loads(use.arguments or "{}", parse_constant=str)
    except (ValueError, RecursionError):
        arguments = None
    name = next((tool.name for tool in tools if _sendable(tool.name) == use.name), use.name)
    return call_to(name, arguments if isinstance(arguments, dict) else use.arguments, id=use.id)


def read_text(run: Run, text: str) -> Step:
    """A message of the agent, in the protocol of its log."""
    protocol, (thinking, said) = protocol_of(run), split_thinking(text.strip())
    if protocol == "labels" and (reading := read_turn(said, [tool.name for tool in run.tools])).action:
        written = said.removesuffix(reading.discarded).strip()
        return Step(
            thought=joined(thinking, reading.thought), tool_calls=(ToolCall(action=reading.action),), raw=written
        )
    turn = read_fence(said) if protocol == "fence" else read_text_calls(said)
    if turn.calls and turn.protocol == protocol:
        calls = tuple(call_to(name, arguments, in_text=True) for name, arguments in turn.calls)
        return Step(thought=joined(thinking, turn.thought), tool_calls=calls, raw=_up_to_results(text.strip()))
    if turn.answer and said.endswith("</answer>"):
        return Step(thought=joined(thinking, turn.thought), message=turn.answer, raw=text.strip())
    return Step(thought=thinking, message=said)


def _up_to_results(text: str) -> str:
    """With no stop sequence, a model may go on to write its call's result itself."""
    made_up = re.search(rf"(?<=>)\s*<(?:{'|'.join(RESULT_TAGS)})>", text)
    return text[: made_up.start()] if made_up else text


def read_reply(run: Run, reply: Reply) -> Step:
    if not reply.tool_uses:
        return read_text(run, reply.text)
    thinking, said = split_thinking(reply.text.strip())
    calls = tuple(native_call(use, run.tools) for use in reply.tool_uses)
    return Step(thought=joined(thinking, said), tool_calls=calls, raw=said if thinking else None)


def with_call_rewritten(run: Run, step: Step, old: ToolCall) -> Step:
    """`step` holds an edited call in place of `old`. Where calls stand in the text, the text has to say so too."""
    if (protocol := protocol_of(run)) in ("native", "labels"):
        return step if old.tool else step.but(raw=None)
    wanted = [(call.name, call.arguments) for call in step.tool_calls]
    for call in step.tool_calls:
        raw = call.argument.join(step.written.rsplit(old.argument, 1)) if old.argument else ""
        if [(each.name, each.arguments) for each in read_text(run, raw).tool_calls] == wanted:
            return step.but(raw=raw)
    return step.but(raw=joined(step.thought, *(_written_call(call, protocol) for call in step.tool_calls)))


def _written_call(call: ToolCall, protocol: Protocol) -> str:
    if protocol == "fence":
        return f"```{call.name}\n{call.argument}\n```"
    if read_text_calls(tagged := f"<{call.name}>{call.argument}</{call.name}>").calls == [(call.name, call.arguments)]:
        return tagged
    return f"<tool_call>{json.dumps({'name': call.name, 'arguments': call.arguments}, ensure_ascii=False)}</tool_call>"
