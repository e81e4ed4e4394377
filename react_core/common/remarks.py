"""What the loop and the back ends say about a run. A run stores the kind and its values, and no language."""

from typing import Annotated, Any

from pydantic import PlainSerializer, PlainValidator

from react_core.common.errors import one_line
from react_core.common.language import N_, _

# Runs are stored with these names. Older runs hold the English, which `reworded` knows only while it is unchanged.
WORDING = {
    "weak_vote": N_("The leading answer had {votes} of {samples} votes, fewer than half, so ReAct takes over."),
    "out_of_turns": N_("ReAct had no answer after {turns} turns, so CoT-SC takes over."),
    "temperature_unsent": N_("The temperature {temperature:g} could not be sent, so the model used its own."),
    "stop_unsent": N_("The stop sequences could not be sent, so the reply is cut after it arrives."),
    "asked_twice": N_("Thinking, the token limit or a stop sequence spoiled a first reply. Both calls are counted."),
    "stream_failed": N_("The stream failed after the turn was whole, so the token counts may be missing."),
    "thinking_rejected": N_("The model's earlier thinking was rejected, so the history went without it."),
    "refused": N_("The model refused."),
    "refused_as": N_("The model refused (category: {category})."),
    "counts_unusable": N_("The server's token counts made no sense, and are left out."),
    "calls_unfit": N_("The model's tool calls did not fit their schema, and were left out."),
    "context_full": N_("The model's context window is full."),
    "thought_from_thinking": N_(
        "The model wrote nothing beside its tool call, so the thought is from its thinking block."
    ),
    "repeating": N_("The reply had begun to repeat itself, and was stopped."),
}


class Remark(str):
    """To a program it is its English. Show it with `reworded`, like any stored prose."""

    kind: str
    values: dict[str, Any]


def remark(kind: str, /, **values: Any) -> Remark:
    made = Remark(WORDING[kind].format_map(values))
    made.kind, made.values = kind, values
    return made


def _read(given: Any) -> str:
    if isinstance(given, str):
        return given
    try:
        return remark(given["kind"], **given["values"])
    except (KeyError, TypeError, ValueError, OverflowError) as error:
        raise ValueError(_("{given} is no remark that this release knows", given=one_line(given, 80))) from error


def _written(text: str) -> Any:
    return {"kind": text.kind, "values": text.values} if isinstance(text, Remark) else text


RemarkOrText = Annotated[str, PlainValidator(_read), PlainSerializer(_written)]
"""A record's field. The text that an earlier release stored is written back as it was."""
