"""A run as tokens to train on. Each turn's prompt is built and tokenised by the code that runs the model."""

# not translated: the whole file, which only the command reaches.

from collections.abc import Iterator
from dataclasses import dataclass

from tokenizers import Tokenizer

from react_core.exporters.finetune import closing_words, is_valid
from react_core.models.base import cut_at_stop
from react_core.models.local.model import prompt_text
from react_core.styles.catalog import CLOSED_BOOK
from react_core.styles.notation import Notation, notation_for
from react_core.styles.requests import build_request, turns_in
from react_core.tasks.catalog import is_sparse
from react_core.trace import Prompt, Record, Run, Step, ToolCall

IGNORED = -100
"""PyTorch's label for a token that has no loss."""


class Unteachable(Exception):
    """Had the model written this turn, the loop would have read something else, or refused it."""


class TrainingExample(Record):
    input_ids: list[int]
    labels: list[int]


@dataclass(frozen=True)
class TrainingTurn:
    prompt: str
    reply: str
    stop: str | None
    """What the model writes to hand over to the environment. None after an answer, where it ends its text."""


def _steps(run: Run, style: str) -> Iterator[Step]:
    """One line of the model's each. For Act, ReAct's runs lose their thoughts."""
    for step in filter(is_valid, turns_in(run.steps[-1].phase, run.steps)):
        step = step.but(phase=style, thought="" if style in ("standard", "act") else step.thought)
        if is_sparse(run.question.task) and step.thought and step.tool_calls:
            yield from (step.but(tool_calls=()), step.but(thought=""))
        elif step.thought or step.tool_calls:
            yield step


def _written(run: Run, steps: list[Step], notation: Notation, prompt: Prompt) -> str:
    """The last of the steps, with its observation."""
    if steps[-1].phase in CLOSED_BOOK:
        return closing_words(run.but(prompts={steps[-1].phase: prompt}), steps[-1])
    return notation.history(steps, prompt).removeprefix(notation.history(steps[:-1], prompt))


def _is_offered(action: str, run: Run, prompt: Prompt) -> bool:
    """Only a game knows its own commands."""
    return is_sparse(run.question.task) or ToolCall(action=action).name in (*prompt.actions, "Finish")


def turns_of(run: Run, style: str, prompt: Prompt) -> Iterator[TrainingTurn]:
    notation, steps = notation_for(run.question.task, prompt), list(_steps(run, style))
    bare = run.but(prompts={style: prompt.but(trained=False)})
    steps = steps[-1:] if style in CLOSED_BOOK else steps
    for place, step in enumerate(steps):
        cue = notation.cue(style, prompt, place + 1, None)
        request = build_request(bare.but(steps=tuple(steps[:place])), style, cue, run.setup.model.but(tuning=None))
        written = _written(run, steps[: place + 1], notation, prompt)
        # Some spellings give the answer on a line of its own kind, where Act's cue has begun an action.
        reply = written.removeprefix(cue.text) if written.startswith(cue.text) else f" {step.action}"
        reply = cut_at_stop(reply, cue.stop).rstrip()
        read = notation.read(reply, style, prompt, cue).action or ""
        if read.casefold() != (step.action or "").casefold() or not _is_offered(read, run, prompt):
            raise Unteachable
        yield TrainingTurn(prompt_text(request), reply, cue.stop[0] if step.answer is None else None)


def examples_of(turns: list[TrainingTurn], tokenizer: Tokenizer, end: int) -> list[TrainingExample]:
    """One for the whole run, unless tokens merge across the edge of a turn. The next turn then begins another."""
    examples: list[TrainingExample] = []
    for turn in turns:
        prompt = tokenizer.encode(turn.prompt).ids
        reply = tokenizer.encode(turn.reply + (turn.stop or ""), add_special_tokens=False).ids
        reply += [end] if turn.stop is None else []
        goes_on = examples and prompt[: len(examples[-1].input_ids)] == examples[-1].input_ids
        labels = examples.pop().labels if goes_on else []
        examples.append(
            TrainingExample(input_ids=prompt + reply, labels=labels + [IGNORED] * (len(prompt) - len(labels)) + reply)
        )
    return examples
