"""Writes turns in the spelling that the prompt names. All three spellings are read, whichever was asked for."""

import re
from collections.abc import Sequence
from dataclasses import replace

from react_core.common.prompt_templates import table_of
from react_core.envs.toolbox.words import language_of, plain_name
from react_core.styles.catalog import CLOSED_BOOK
from react_core.styles.notation import Cue, has_thought
from react_core.styles.parser import Reading, read_answer, read_turn
from react_core.trace import Prompt, Question, Step, ToolCall

_RUN_ON = re.compile(r"(?<=[。！？；]) ?(?=(?:动作|行动|最终结果|最终答案)[:：])")


def spelling_of(prompt: Prompt) -> dict[str, str]:
    spellings = table_of("toolbox/wording")["spellings"]
    return dict(spellings.get(prompt.spelling, spellings["paper"]))


def written_call(call: ToolCall, words: dict[str, str], number: int) -> str:
    if not call.name:
        return words["action"].format(n=number, text=call.action)
    return words["finish" if call.name == "Finish" else "call"].format(n=number, name=call.name, text=call.argument)


class ToolTurns:
    def question(self, question: Question) -> str:
        spelling = "chinese" if language_of(question.text) == "zh" else "paper"
        return str(table_of("toolbox/wording")["spellings"][spelling]["question"]).format(text=question.text) + "\n"

    def history(self, steps: Sequence[Step], prompt: Prompt) -> str:
        words, lines = spelling_of(prompt), []
        for number, step in enumerate(steps, 1):
            lines.append(words["round"].format(n=number))
            if has_thought(step.phase, prompt, number):
                lines.append(words["thought"].format(n=number, text=step.thought))
            for call in step.tool_calls:
                lines.append(written_call(call, words, number))
                if call.observation is not None:
                    lines.append(words["observation"].format(n=number, text=call.observation))
        return "".join(f"{line.rstrip(' ')}\n" for line in lines if line)

    def cue(self, phase: str, prompt: Prompt, number: int, thought: str | None) -> Cue:
        words, closed = spelling_of(prompt), phase in CLOSED_BOOK

        def line(part: str, text: str = "") -> str:
            return words[part].format(n=number, text=text).rstrip(" ")

        stop = tuple(f"\n{line(part)}" for part in (("question",) if closed else ("observation", "question")))
        thinks = has_thought(phase, prompt, number)
        wants_thought = thinks and thought is None
        lines = [
            "" if closed else line("round"),
            line("reasoning" if closed else "thought", thought or "") if thinks else "",
            "" if wants_thought else line("answer" if closed else "action"),
        ]
        return Cue("\n".join(filter(None, lines)), stop, wants_thought)

    def read(self, reply: str, phase: str, prompt: Prompt, cue: Cue) -> Reading:
        reply = _RUN_ON.sub("\n", reply)
        if phase in CLOSED_BOOK:
            return read_answer(reply, after_answer_cue=not cue.wants_thought)
        reading = read_turn(reply, prompt.actions, after_action_cue=not cue.wants_thought)
        # A tool that takes nothing is often called with no brackets.
        # not translated
        bare = next((name for name in prompt.actions if plain_name(name) == plain_name(reading.attempt)), "Finish")
        return reading if reading.action or bare == "Finish" else replace(reading, action=f"{bare}[]", attempt="")
