"""A run as a chat to train on: the model's words are the assistant's messages, and nothing else is.

Native calls use `tool_calls`, `tool` and `tools`. A vote gives its first winning sample, and a hybrid the phase that
answered. Each sub-agent of a log makes a chat of its own.
"""

import json
from collections.abc import Iterator, Sequence
from os.path import commonprefix
from typing import Any

from react_core.models.openai_api import messages_of, tool_of
from react_core.styles.catalog import CLOSED_BOOK
from react_core.styles.notation import Cue, notation_for
from react_core.styles.requests import build_request, turns_in
from react_core.trace import Caller, Prompt, Run, Step, ToolCall

Json = dict[str, Any]
_NO_PROMPT = Prompt(instruction="", examples="")


def _message(role: str, text: str) -> list[Json]:
    return [{"role": role, "content": text.strip()}] if text.strip() else []


def is_valid(step: Step) -> bool:
    """A turn whose action was refused changed nothing, and would only teach the mistake."""
    return not step.tool_calls or not all(call.rejected for call in step.tool_calls)


def closing_words(run: Run, step: Step) -> str:
    """A closed-book turn as the model would write it."""
    if run.answer is None:
        return ""
    agreeing = (
        each
        for each in step.samples
        if each.answer is not None and run.question.scorer.matches(each.answer, run.answer)
    )
    thought = next((each.thought for each in agreeing), step.thought)
    prompt, phase = run.prompts.get(step.phase, _NO_PROMPT), step.phase if thought else "standard"
    cue = notation_for(run.question.task, prompt).cue(phase, prompt, 1, thought).text
    return f"{cue}{'' if cue.endswith('：') else ' '}{run.answer}"


def _unobserved(step: Step) -> Step:
    return step.but(tool_calls=tuple(call.but(observation=None) for call in step.tool_calls))


def _text_turns(run: Run, steps: Sequence[Step], prompt: Prompt) -> Iterator[Json]:
    """Each part is what it adds to the history, so any task's notation serves."""
    notation = notation_for(run.question.task, prompt)

    def added(before: Sequence[Step], after: Sequence[Step]) -> str:
        whole = notation.history(after, prompt)
        shared = commonprefix([notation.history(before, prompt), whole])  # noqa: RUF071 (these are texts, not paths)
        return whole[len(shared) :]

    for position, step in enumerate(steps):
        earlier = steps[:position]
        yield from _message("assistant", added(earlier, [*earlier, _unobserved(step)]))
        singles = (step.but(tool_calls=(call,)) for call in step.tool_calls)
        yield from _message("user", "".join(added([*earlier, _unobserved(one)], [*earlier, one]) for one in singles))


def _use(call: ToolCall, number: int) -> Json:
    given = call.named_arguments
    arguments = given if isinstance(given, str) else json.dumps(given, ensure_ascii=False)
    return {"id": str(number), "type": "function", "function": {"name": call.name, "arguments": arguments}}


def _logged_turn(step: Step, *, named: bool) -> Iterator[Json]:
    native = [call for call in step.tool_calls if call.tool and not call.in_text]
    in_text = [call for call in step.tool_calls if call not in native]
    text = step.written
    if step.raw is None:
        text = "\n".join([text, *(call.answer or call.action for call in in_text)]).strip()
    if step.thought not in text and not in_text:
        text = f"<think>{step.thought}</think>\n{text}".strip()
    text = f"{step.speaker}: {text}" if named and step.speaker and text else text
    if native:
        yield {"role": "assistant", "content": text, "tool_calls": [_use(call, n) for n, call in enumerate(native)]}
    else:
        yield from _message("assistant" if step.role == "agent" else step.role, text)
    for number, call in enumerate(native):
        yield {"role": "tool", "tool_call_id": str(number), "content": call.observation or ""}
    for call in in_text:
        yield from _message("user", call.observation or "")


def _logged_chats(run: Run) -> Iterator[Json | None]:
    """As the log had it. A sub-agent saw only its own turns, so it is a chat of its own."""
    conversations: dict[Caller | None, list[Step]] = {None: []}
    for step in filter(is_valid, run.steps):
        conversations.setdefault(step.caller, []).append(step)
    for caller, steps in conversations.items():
        speakers = {step.speaker for step in steps if step.role == "agent"}
        opening = [*_message("system", run.system), *_message("user", run.first_message)]
        if caller:
            asked = run.steps[caller.turn - 1].tool_calls[caller.call : caller.call + 1]
            told = any(step.role == "user" for step in steps)
            opening = [] if told else _message("user", "".join(call.argument for call in asked))
        turns = [message for step in steps for message in _logged_turn(step, named=len(speakers) > 1)]
        own = [tool for tool in run.tools if tool.agent in (speakers - {""} if caller else {"", *speakers})]
        tools = [{"type": "function", "function": tool.model_dump(exclude={"agent"})} for tool in own]
        if caller and turns and turns[0]["role"] == "system":
            opening.insert(0, turns.pop(0))
        yield _chat(opening, turns, tools)


def _chat(opening: list[Json], turns: list[Json], tools: list[Json]) -> Json | None:
    while turns and turns[-1]["role"] != "assistant":
        turns.pop()
    return {"messages": _joined([*opening, *turns])} | ({"tools": tools} if tools else {}) if turns else None


def chats_of(run: Run) -> list[Json]:
    logged = any(step.message or any(call.tool for call in step.tool_calls) for step in run.steps)
    # Our own prompt stands only where the run has none of a log's.
    as_logged = logged and bool(run.imported or run.system or run.log)
    return list(filter(None, _logged_chats(run) if as_logged else [chat_of(run)]))


def chat_of(run: Run) -> Json | None:
    """Of a hybrid, the phase that gave the answer. The prompt's examples are left out: training takes their place."""
    if not run.steps:
        return None
    phase = run.steps[-1].phase
    prompt, steps = run.prompts.get(phase, _NO_PROMPT), list(filter(is_valid, turns_in(phase, run.steps)))
    tools: list[Json] = []
    if phase in CLOSED_BOOK:
        turns = _message("assistant", closing_words(run, run.steps[-1]))
    elif phase == "react-tools" and prompt.actions:
        request = build_request(run.but(steps=tuple(steps)), phase, Cue("", (), wants_thought=True), run.setup.model)
        turns = [message for exchange in request.exchanges for message in messages_of(exchange)]
        tools = [tool_of(tool) for tool in request.tools]
    else:
        turns = list(_text_turns(run, steps, prompt))
    question = notation_for(run.question.task, prompt).question(run.question)
    return _chat([*_message("system", run.system or prompt.instruction), *_message("user", question)], turns, tools)


def _joined(messages: Sequence[Json]) -> list[Json]:
    """Many chat templates insist that the roles take turns. Call ids are made the same for runs that are the same."""
    joined: list[Json] = []
    ids: dict[str, str] = {}
    calls = 0
    for message in messages:
        for call in message.get("tool_calls", ()):
            calls += 1
            ids[call["id"]] = call["id"] = f"call{calls:05}"
        if message["role"] == "tool":
            message["tool_call_id"] = ids[message["tool_call_id"]]
        elif joined and joined[-1]["role"] == message["role"]:
            message["content"] = f"{joined.pop()['content']}\n{message['content']}".strip()
        joined.append(message)
    return joined


def with_object_arguments(chat: Json) -> Json:
    """Chat templates write a call's arguments out themselves. Given OpenAI's text, they fail or encode it twice."""

    def parsed(call: Json) -> Json:
        arguments = ToolCall.of("call", call["function"]["arguments"]).named_arguments
        return call | {"function": call["function"] | {"arguments": arguments}}

    messages = [
        each | {"tool_calls": list(map(parsed, each["tool_calls"]))} if "tool_calls" in each else each
        for each in chat["messages"]
    ]
    return chat | {"messages": messages}


def completions_of(chat: Json) -> Iterator[Json]:
    """One example for each of the model's turns, for chat templates that cannot mark the assistant's words."""
    messages, rest = chat["messages"], {key: value for key, value in chat.items() if key != "messages"}
    for position, message in enumerate(messages):
        if message["role"] == "assistant":
            yield {"prompt": messages[:position], "completion": [message]} | rest
