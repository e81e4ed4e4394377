"""A chat in the paper's protocol: replies with Thought and Action, and observations in the user's role."""

import json
import re
from collections.abc import Sequence

from react_core.common.errors import one_line
from react_core.common.language import N_, english
from react_core.importers.draft import DraftRun, decoded, is_rejection, named_action
from react_core.importers.messages import Message, text_of
from react_core.importers.printed import read_last
from react_core.importers.transcript import labelled, read_transcript
from react_core.styles.text_calls import joined
from react_core.trace import Step, ToolCall

EXAMPLES = N_("Messages of examples before the question")
_FEEDBACK = re.compile(r"observation|episode finished|.{0,30}\b(correct|incorrect|wrong)\b[^?]*$", re.IGNORECASE)


def _transcript(text: str) -> DraftRun:
    lines = text.split("\n")
    return read_transcript(lines if labelled(lines[0]) else [f"Thought: {lines[0]}", *lines[1:]])  # not translated


def _kind(line: str) -> str:
    return part.kind if (part := labelled(line)) else ""


def uses_labels(messages: Sequence[Message]) -> bool:
    """A line such as `Action: call the roofer` in an ordinary reply does not make it so."""
    replies = [number for number, each in enumerate(messages) if each.role == "assistant"]
    if any(messages[number].name != messages[replies[0]].name for number in replies):
        return False
    for number in replies:
        text, heard = messages[number].text, messages[number + 1 : number + 2]
        kinds = [_kind(line) for line in text.split("\n")]
        if kinds[0] in ("thought", "action") or (len(replies) == 1 and {"answer", "final"} & set(kinds)):
            return True
        if "action" in kinds and (
            any(each.role == "tool" or _kind(each.text[:100]) == "observation" for each in heard)
            or any(call.name for step in _transcript(text).steps for call in step.tool_calls)
        ):
            return True
    return False


def _is_said(message: Message) -> bool:
    """By the user, and not by the environment in the user's role."""
    return message.role == "user" and _kind(message.text[:100]) != "observation" and not is_rejection(message.text)


def _add_result(draft: DraftRun, text: str) -> None:
    step = draft.steps.pop() if draft.steps and draft.steps[-1].role == "agent" else Step()
    calls = list(step.tool_calls)
    place = next((n for n, call in enumerate(calls) if call.observation is None), len(calls))
    call = calls[place] if place < len(calls) else ToolCall(action="")
    calls[place : place + 1] = [call.but(observation=text, rejected=is_rejection(text))]
    draft.steps.append(step.but(tool_calls=tuple(calls)))


def _opened(text: str) -> DraftRun:
    found = read_last(text)
    named = found.question if found.question and re.search(r"(?im)^\W*(question|claim|问题)[:：]", text) else text
    unfinished = found.steps if found.steps and found.steps[-1].observation and not found.last_finish else []
    draft = DraftRun(named, unfinished, is_claim=found.is_claim)
    if not unfinished and len(text) - len(named) > len("Question: \nThought 1:"):
        draft.left_out[N_("Instructions and examples around the question")] += 1
    return draft


def _with_json_action(step: Step) -> Step:
    """tau-bench's ReAct agent writes a name and arguments, and speaks to the user through the action `respond`."""
    action = decoded(step.action)
    if not isinstance(action, dict) or action.keys() != {"name", "arguments"}:
        return step
    if action["name"] == "respond":
        return step.but(message=text_of(action["arguments"]["content"]), tool_calls=())
    written = named_action(str(action["name"]), json.dumps(action["arguments"], ensure_ascii=False))
    return step.but(tool_calls=(step.tool_calls[0].but(action=written),))


def _add_reply(draft: DraftRun, message: Message, heard: Message | None, *, is_last: bool, verbatim: bool) -> None:
    said, found = message.text, _transcript(message.text)
    answered = heard is not None and heard.role in ("user", "tool")
    acts = any(step.tool_calls for step in found.steps)
    if said and not (acts or is_last or _kind(said[:100])) and heard and _is_said(heard):
        found.steps = [Step(message=said)]
    elif not acts:
        answers = is_last and said and _kind(said[:100]) != "thought"
        found.style = "cot" if message.thinking or not answers else "standard"
        # not translated
        found.steps = [Step(tool_calls=(ToolCall.of("Finish", said),))] if answers else found.steps or [Step()]
    elif answered and found.steps[0].tool_calls:
        # What the model wrote past its first action was never carried out.
        first, *others = found.steps
        rest = one_line(" ".join(f"{step.thought} {step.action or ''}" for step in others))
        call = first.tool_calls[0].but(
            observation=None, note=english("The model went on: {rest}", rest=rest) if others else ""
        )
        if others or first.observation or len(first.tool_calls) > 1:
            draft.left_out[N_("Text that a model wrote past its action")] += 1
        found.steps = [first.but(tool_calls=(call,))]
    found.steps = list(map(_with_json_action, found.steps))
    if message.thinking:
        found.steps[0] = found.steps[0].but(thought=joined(message.thinking, found.steps[0].thought))
    if verbatim and len(found.steps) == 1:
        found.steps[0] = found.steps[0].but(raw=said)
    draft.style = "react" if draft.steps else found.style
    draft.steps += found.steps


def read_labelled(messages: Sequence[Message], asked: str, *, verbatim: bool) -> DraftRun:
    """`verbatim` keeps each reply as it was written, for a fork that goes on under the log's own prompt."""
    draft = DraftRun()
    last = max(number for number, each in enumerate(messages) if each.role == "assistant")
    for number, message in enumerate(messages):
        text, steps = message.text, draft.steps
        if message.role == "assistant":
            heard = messages[number + 1] if number + 1 < len(messages) else None
            _add_reply(draft, message, heard, is_last=number == last, verbatim=verbatim)
            continue
        if message.role == "system":
            steps.append(Step(role="system", message=text))
            continue
        observes = _kind(text.partition("\n")[0]) == "observation"
        again = bool(asked) and text.endswith(asked) and not observes
        after_example = draft.last_finish is not None and not observes and not _FEEDBACK.match(text[:200])
        is_open = bool(steps) and steps[-1].observation is None and not steps[-1].message
        if message.role == "tool":
            _add_result(draft, text)
        elif not steps or ((again or after_example) and number < last):
            draft = _opened(text)
            draft.left_out[EXAMPLES] += number
        elif observes or (is_open and (number < last or not after_example)):
            _add_result(draft, re.sub(r"^[^:：]*[:：]", "", text).strip() if observes else text)
        else:
            steps.append(Step(role="user", message=text))
    if len(draft.steps) > 1:
        draft.style = "react" if any(step.thought for step in draft.steps) else "act"
    return draft
