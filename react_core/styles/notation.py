"""How turns are written in a prompt, and so how the model is cued and stopped."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Protocol, cast

from react_core.common.prompt_templates import say, table_of
from react_core.styles.catalog import CLOSED_BOOK
from react_core.styles.languages import CHINESE, language_in, worded
from react_core.styles.parser import Reading, read_answer, read_turn
from react_core.tasks.plugins import plugin_for
from react_core.trace import Prompt, Question, Step, ToolCall


@dataclass(frozen=True)
class Cue:
    text: str
    stop: tuple[str, ...]
    wants_thought: bool


class Notation(Protocol):
    def question(self, question: Question) -> str: ...

    def history(self, steps: Sequence[Step], prompt: Prompt) -> str: ...

    def cue(self, phase: str, prompt: Prompt, number: int, thought: str | None) -> Cue:
        """With a `thought`, the model is asked only for what follows it."""

    def read(self, reply: str, phase: str, prompt: Prompt, cue: Cue) -> Reading: ...


class Prompting(Protocol):
    """A task's plugin."""

    PROMPTS: dict[str, str]
    """The built-in prompts' names, `default` among them, each with a line about it."""
    NOTATION: Notation

    def prompt(self, phase: str, name: str, question: Question | None) -> Prompt:
        """The question, where there is one, can choose the examples and their wording."""


def prompting_for(task: str) -> Prompting | None:
    """None for a task that is played on a wiki."""
    return cast(Prompting | None, plugin_for(task))


def has_thought(phase: str, prompt: Prompt, number: int) -> bool:
    return phase not in ("standard", "act") and (number == 1 or prompt.later_thoughts)


class NumberedTurns:
    """The paper's `Thought 1:`, `Action 1:`, `Observation 1:`."""

    def __init__(self, task: str, language: str = "") -> None:
        self._language, self._wording = language, table_of(worded(f"{task}/wording", language))

    def line(self, part: str, number: int | None, text: str = "") -> str:
        label = f"{self._wording['labels'][part]}{f' {number}' if number else ''}"
        return f"{label}{self._wording['colon']}{text}".rstrip(" ")

    def observation_stops(self, number: int) -> tuple[str, ...]:
        return ("\n" + self.line("observation", number),)

    def question(self, question: Question) -> str:
        context = question.details.get("context")
        given = say(worded("diagnosis", self._language), "context", paragraphs=context) + "\n" if context else ""
        return self.line("question", None, question.text) + "\n" + given

    def history(self, steps: Sequence[Step], prompt: Prompt) -> str:
        lines = []
        for number, step in enumerate(steps, 1):
            if has_thought(step.phase, prompt, number):
                lines.append(self.line("thought", number, step.thought))
            for call in step.tool_calls:
                lines.append(self.line("action", number, call.action))
                if call.observation is not None:
                    lines.append(self.line("observation", number, call.observation))
        return "".join(f"{line}\n" for line in lines)

    def cue(self, phase: str, prompt: Prompt, number: int, thought: str | None) -> Cue:
        stop = ("\n" + self.line("question", None),)
        shown = None if phase in CLOSED_BOOK else number
        last = self.line("answer" if phase in CLOSED_BOOK else "action", shown)
        stops = stop if phase in CLOSED_BOOK else (*self.observation_stops(number), *stop)
        if not has_thought(phase, prompt, number):
            return Cue(last, stops, wants_thought=False)
        if thought is None:
            return Cue(self.line("thought", shown), stops, wants_thought=True)
        return Cue(f"{self.line('thought', shown, thought)}\n{last}", stops, wants_thought=False)

    def read(self, reply: str, phase: str, prompt: Prompt, cue: Cue) -> Reading:
        if phase in CLOSED_BOOK:
            return read_answer(reply, after_answer_cue=not cue.wants_thought)
        return read_turn(reply, prompt.actions, after_action_cue=not cue.wants_thought)


class ChineseTurns(NumberedTurns):
    """`思考 1：`, `行动 1：`, `观察 1：`."""

    _RUN_ON = re.compile(r"(?<=[。！？；]) ?(?=(?:行动|动作) ?\d{0,4}[:：]|(?:最终)?答案[:：])")

    def __init__(self, task: str) -> None:
        super().__init__(task, CHINESE)

    def observation_stops(self, number: int) -> tuple[str, ...]:
        """Models drop the space and change the colon. The bare word would also stop a thought that opens with it."""
        label = self._wording["labels"]["observation"]
        return f"\n{label} {number}", f"\n{label}{number}", "\n" + self.line("observation", None)

    def read(self, reply: str, phase: str, prompt: Prompt, cue: Cue) -> Reading:
        aliases = {alias: name for alias, name in self._wording["aliases"].items() if alias not in prompt.actions}
        offered = prompt.but(actions=(*prompt.actions, *aliases))
        reading = super().read(self._RUN_ON.sub("\n", reply), phase, offered, cue)
        call = ToolCall(action=reading.action or "")
        return replace(reading, action=f"{aliases[call.name]}[{call.argument}]") if call.name in aliases else reading


def numbered_turns(task: str, prompt: Prompt | None) -> NumberedTurns:
    return ChineseTurns(task) if language_in(prompt) else NumberedTurns(task)


def notation_for(task: str, prompt: Prompt | None = None) -> Notation:
    return plugin.NOTATION if (plugin := prompting_for(task)) else numbered_turns(task, prompt)
