"""Derives each style's prompt from one set of ReAct examples, by taking parts away."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache

from react_core.common.errors import LabError
from react_core.common.language import N_, _
from react_core.common.prompt_templates import say, table_of, text_of
from react_core.files.packs import pack_file
from react_core.styles.catalog import CLOSED_BOOK
from react_core.styles.languages import language_for, language_in, worded
from react_core.styles.notation import numbered_turns, prompting_for
from react_core.styles.parser import sections
from react_core.trace import Prompt, Question, Step, ToolCall

WIKI_PROMPTS = {
    "default": N_("Our own examples"),
    "paper": N_("The paper's examples (needs the paper-prompts pack)"),
    "one-example": N_("Only the first example"),
    "other-domain": N_("Examples about a shop's stock, not about encyclopedia facts"),
    "placebo-thoughts": N_("Every example thought is the same empty encouragement"),
    "reasoning-first": N_("All the reasoning stands in the first turn"),
    "merged-tool": N_("One WikiQuery action in place of Search and Lookup"),
}
_PAPER_FILES = {"qa": ("prompts_naive.json", "simple6"), "claim": ("fever.json", "simple3")}
_PAPER_KEYS = {"standard": "webqa", "cot": "cotqa", "cot-sc": "cotqa", "act": "webact", "react": "webthink"}


@dataclass(frozen=True)
class Example:
    question: str
    steps: tuple[Step, ...]


def prompt_choices(task: str) -> dict[str, str]:
    return plugin.PROMPTS if (plugin := prompting_for(task)) else WIKI_PROMPTS


@cache
def read_examples(file: str) -> tuple[Example, ...]:
    examples = []
    for block in text_of(file).split("\n\n"):
        question, *parts = (part for part in sections(block, "question") if part.text.strip())
        steps: list[Step] = []
        for part in parts:
            text = part.text.strip()
            if part.kind == "thought":
                steps.append(Step(thought=text))
            elif part.kind == "action":
                steps[-1] = steps[-1].but(tool_calls=(ToolCall(action=text),))
            else:
                steps[-1] = steps[-1].but(tool_calls=(steps[-1].tool_calls[0].but(observation=text),))
        examples.append(Example(question.text.strip(), tuple(steps)))
    return tuple(examples)


def _merge_tools(call: ToolCall) -> ToolCall:  # not translated
    return call.but(action=f"WikiQuery[{call.argument}]") if call.name in ("Search", "Lookup") else call


def _varied(example: Example, name: str, language: str) -> Example:
    steps = example.steps
    if name == "placebo-thoughts":
        steps = tuple(step.but(thought=say(worded("wiki", language), "placebo_thought")) for step in steps)
    elif name == "reasoning-first":
        steps = (steps[0].but(thought=("" if language else " ").join(step.thought for step in steps)), *steps[1:])
    elif name == "merged-tool":
        steps = tuple(step.but(tool_calls=tuple(map(_merge_tools, step.tool_calls))) for step in steps)
    return replace(example, steps=steps)


def write_examples(examples: Sequence[Example], task: str, phase: str, prompt: Prompt) -> str:
    notation, words = numbered_turns(task, prompt), worded("wiki", language_in(prompt))
    blocks = []
    for example in examples:
        block = notation.question(Question(text=example.question))
        last = example.steps[-1]
        if phase not in CLOSED_BOOK:
            block += notation.history([step.but(phase=phase) for step in example.steps], prompt)
        else:
            # Each example's last thought is written to hold the whole chain.
            if phase != "standard":
                block += notation.line("thought", None, say(words, "chain_of_thought", thought=last.thought)) + "\n"
            block += notation.line("answer", None, last.answer or "") + "\n"
        blocks.append(block)
    return "\n".join(blocks)


def _with_paper_examples(task: str, phase: str, prompt: Prompt) -> Prompt:
    file, suffix = _PAPER_FILES[task]
    text = json.loads(pack_file("paper-prompts", file).read_bytes())[f"{_PAPER_KEYS[phase]}_{suffix}"].strip() + "\n"
    if task == "qa":
        return prompt.but(examples=text)
    instruction, _unused, examples = text.partition("\n")
    return prompt.but(instruction=instruction.strip(), examples=examples)


def built_in_prompt(task: str, phase: str, name: str = "default", question: Question | None = None) -> Prompt:
    if name not in prompt_choices(task):
        raise LabError(
            _(
                "There is no prompt {name!r} for this task. Choose from: {names}.",
                name=name,
                names=", ".join(prompt_choices(task)),
            )
        )
    if plugin := prompting_for(task):
        return plugin.prompt(phase, name, question)
    # not translated
    actions = ("WikiQuery", "Finish") if name == "merged-tool" else ("Search", "Lookup", "Finish")
    language = "" if name == "paper" else language_for(question)
    words = worded("wiki", language)
    instruction = say(
        words,
        f"{phase.removesuffix('-sc')}_instruction",
        goal=say(worded(f"{task}/wording", language), "goal"),
        actions=[table_of(words)["actions"][action] for action in actions],
    )
    prompt = Prompt(
        instruction=instruction,
        examples="",
        actions=() if phase in CLOSED_BOOK else actions,
        later_thoughts=name != "reasoning-first",
        spelling=language,
    )
    if phase == "react-tools":
        return prompt
    if name == "paper":
        return _with_paper_examples(task, phase, prompt)
    examples = read_examples(worded(f"{task}/{'other_domain' if name == 'other-domain' else 'examples'}.txt", language))
    chosen = [_varied(example, name, language) for example in (examples[:1] if name == "one-example" else examples)]
    return prompt.but(examples=write_examples(chosen, task, phase, prompt))
