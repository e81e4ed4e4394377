"""Builds the request for a turn, and rebuilds the one that a stored call was given."""

import json
from collections.abc import Sequence

from react_core.common.prompt_templates import say, table_of
from react_core.models.base import Exchange, Request, ToolSpec
from react_core.styles.catalog import CLOSED_BOOK, SAMPLING_TEMPERATURE
from react_core.styles.conversation import conversation_request, thinking_of, tool_spec
from react_core.styles.languages import language_in, worded
from react_core.styles.notation import Cue, notation_for
from react_core.styles.tuned import prompt_for
from react_core.tasks.plugins import tools_of
from react_core.trace import Aside, ModelCall, ModelSpec, Run, Step, ToolCall, ToolSchema, ToolUse


def turns_in(phase: str, steps: Sequence[Step]) -> list[Step]:
    return [step for step in steps if step.phase == phase]


def _tool_use(call: ToolCall, fallback_id: str, language: str) -> ToolUse:
    name = call.name or "unknown"
    if isinstance(call.arguments, dict):
        return ToolUse(id=call.id or fallback_id, name=name, arguments=json.dumps(call.arguments, ensure_ascii=False))
    parameter = table_of("wiki")["parameters"].get(name, "input")
    return ToolUse(
        id=call.id or fallback_id,
        name=name,
        arguments=json.dumps({parameter: call.argument}, ensure_ascii=not language),
    )


def _exchanges(steps: Sequence[Step], model: ModelSpec, language: str) -> tuple[Exchange, ...]:
    exchanges = []
    for number, step in enumerate(steps):
        used = [call for call in step.tool_calls if call.action]
        exchanges.append(
            Exchange(
                text=step.thought,
                uses=tuple(_tool_use(call, f"call_{number}_{n}", language) for n, call in enumerate(used)),
                results=tuple(call.observation or "" for call in used or step.tool_calls),
                thinking=thinking_of(step, model),
            )
        )
    return tuple(exchanges)


def schemas_of(run: Run) -> dict[str, ToolSchema]:
    """The run's tools that are not the wiki's, by name."""
    return {tool.name: tool for tool in (*tools_of(run.question.task).values(), *run.tools)}


def _fixed_parts(run: Run, phase: str, before: Sequence[Step], model: ModelSpec, cue: str) -> Request:
    if run.log:
        return conversation_request(run, before, model, cue)
    prompt = prompt_for(run, phase, model)
    notation = notation_for(run.question.task, prompt)
    request = Request(
        instruction=prompt.instruction, examples=prompt.examples, question=notation.question(run.question), cue=cue
    )
    earlier = [] if phase in CLOSED_BOOK else turns_in(phase, before)
    if phase != "react-tools":
        return request.but(history=notation.history(earlier, prompt))
    language, schemas = language_in(prompt), schemas_of(run)
    actions, parameters = table_of(worded("wiki", language))["actions"], table_of("wiki")["parameters"]
    tools = tuple(
        tool_spec(schemas[name])
        if name in schemas
        else ToolSpec(name=name, description=actions[name], parameter=parameters[name])
        for name in prompt.actions
    )
    # Models no longer accept a half-written turn, so an edited thought becomes a turn of its own.
    given = (
        (Exchange(text=cue, results=(say("loop", "act_on_thought_zh" if language else "act_on_thought"),)),)
        if cue
        else ()
    )
    return request.but(tools=tools, exchanges=_exchanges(earlier, model, language) + given)


def build_request(run: Run, phase: str, cue: Cue, model: ModelSpec, draw: int = 0) -> Request:
    setup = run.setup
    request = _fixed_parts(run, phase, run.steps, model, cue.text)
    return request.but(
        stop=request.stop or cue.stop,
        temperature=SAMPLING_TEMPERATURE if phase == "cot-sc" else setup.temperature,
        sample=_sample(run, draw),
    )


def _sample(run: Run, draw: int) -> str:
    return f"{run.setup.salt}{'/' if run.setup.salt else ''}{run.setup.repeat}.{draw}"


def aside_request(run: Run, aside: Aside) -> Request:
    return Request(**aside.model_dump(), max_tokens=512, temperature=run.setup.temperature, sample=_sample(run, 0))


def request_of(run: Run, position: int, call: ModelCall) -> Request:
    """The request behind a call of the step at `position`, counted from 0."""
    if call.aside:
        request = aside_request(run, call.aside)
    else:
        request = _fixed_parts(run, run.steps[position].phase, run.steps[:position], call.model, call.cue)
    return request.but(stop=call.stop, max_tokens=call.max_tokens, temperature=call.temperature, sample=call.sample)
