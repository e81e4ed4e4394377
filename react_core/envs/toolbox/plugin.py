"""The toolbox's prompts, notation, settings and environment."""

import re
from collections.abc import Collection, Mapping
from typing import Any

from react_core.common.language import N_
from react_core.envs.registry import open_wiki
from react_core.envs.toolbox.env import Toolbox, tool_key
from react_core.envs.toolbox.notation import ToolTurns, spelling_of
from react_core.envs.toolbox.own_tools import own_tool, own_tools
from react_core.envs.toolbox.settings import SETTINGS, settings
from react_core.envs.toolbox.words import language_of, phrase, tool_table
from react_core.styles.catalog import CLOSED_BOOK
from react_core.styles.parser import read_turn, sections
from react_core.styles.prompts import Example, read_examples
from react_core.trace import Prompt, Question, Run, ToolCall, ToolSchema

__all__ = ["SETTINGS", "settings"]

NOTATION = ToolTurns()
PROMPTS = {
    "default": N_("English or Chinese, as the question is"),
    "english": N_("English, in the paper's spelling: Calculator[180 * 2]"),
    "langchain": N_("English, in LangChain's spelling: Action, then Action Input"),
    "chinese": N_("Chinese, in rounds: @计算器(180cm,*,2)"),
}
_LISTED = re.compile(r"- @?(\w+)[\[(]")


def _language(prompt: Prompt) -> str:
    return "zh" if prompt.spelling == "chinese" else "en"


def _written(example: Example, phase: str, prompt: Prompt) -> str:
    words, last = spelling_of(prompt), example.steps[-1]
    text = words["question"].format(text=example.question) + "\n"
    if phase not in CLOSED_BOOK:
        return text + NOTATION.history([step.but(phase=phase) for step in example.steps], prompt)
    thought = words["reasoning"].format(text=last.thought) + "\n" if phase == "cot" else ""
    return text + thought + words["answer"].format(text=last.answer) + "\n"


def prompt(phase: str, name: str, question: Question | None) -> Prompt:
    if name == "default" and question and language_of(question.text) == "zh":
        name = "chinese"
    empty = Prompt(instruction="", examples="", spelling=name if name in ("chinese", "langchain") else "paper")
    language, words, closed = _language(empty), spelling_of(empty), phase in CLOSED_BOOK
    # The APIs take only English names.
    built_in = tool_table("en" if phase == "react-tools" else language).values()
    offered = [(tool["name"], tool["parameters"], tool["about"]) for tool in built_in if not own_tool(tool["name"])]
    offered += [(own.name, own.takes, own.about) for own in own_tools()]
    empty = empty.but(actions=() if closed else (*(tool for tool, _, _ in offered), "Finish"))  # not translated
    if phase == "react-tools":
        return empty.but(instruction=phrase(language, "native_instruction"))
    lines = [words["listed"].format(name=tool, text=", ".join(takes), about=about) for tool, takes, about in offered]
    wording, phase = "closed_book_instruction" if closed else "instruction", phase.removesuffix("-sc")
    examples = read_examples(f"toolbox/{language}_{'closed_book' if closed else 'examples'}.txt")
    return empty.but(
        instruction=phrase(language, wording, style=phase, spelling=empty.spelling, tools=lines),
        examples="\n".join(_written(example, phase, empty) for example in examples),
    )


def tools() -> dict[str, ToolSchema]:
    def schema(tool: dict[str, Any]) -> ToolSchema:
        texts = {name: {"type": "string"} for name in tool["parameters"]}
        parameters = {"type": "object", "properties": texts, "required": [] if tool.get("optional") else list(texts)}
        return ToolSchema(name=tool["name"], description=tool["about"], parameters=parameters)

    return {key: schema(tool) for key, tool in tool_table().items()}


def without(prompt: Prompt, names: Collection[str]) -> Prompt:
    """Takes out the tools' lines, and the examples that call them. It works on the text, so edited prompts obey."""
    off = set(map(tool_key, names))

    def lists(line: str) -> bool:
        return (listed := _LISTED.match(line)) is not None and tool_key(listed[1]) in off

    def calls(example: str) -> bool:
        places = (part.label_start for part in sections(example, "question") if part.kind == "action")
        actions = (read_turn(example[place:], prompt.actions).action or "" for place in places)
        return any(tool_key(ToolCall(action=action).name) in off for action in actions)

    kept = [example.strip("\n") + "\n" for example in prompt.examples.split("\n\n") if example and not calls(example)]
    return prompt.but(
        instruction="\n".join(line for line in prompt.instruction.split("\n") if not lists(line)),
        examples="\n".join(kept),
        actions=tuple(name for name in prompt.actions if tool_key(name) not in off),
    )


def environment_with(run: Run, chosen: Mapping[str, str]) -> Toolbox:
    used = next(iter(run.prompts.values()), None) or prompt("react", "default", run.question)
    wiki = "zh" if run.setup.wiki == "live" and language_of(run.question.text) == "zh" else run.setup.wiki
    return Toolbox(used.actions, _language(used), settings(chosen), lambda: open_wiki(run, wiki))
