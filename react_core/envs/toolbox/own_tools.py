"""A user's tools: the public functions of the Python files that the command line names, or that a program gives."""

import inspect
import json
import runpy
import sys
from collections.abc import Callable, Collection, Sequence
from contextlib import redirect_stdout
from dataclasses import dataclass, replace
from pathlib import Path

from pydantic import PydanticUserError, TypeAdapter, ValidationError, validate_call

from react_core.common.errors import LabError, one_line
from react_core.common.language import _
from react_core.common.prompt_templates import say
from react_core.common.storable import plain
from react_core.envs.base import Effect, Environment
from react_core.envs.toolbox.arguments import read_arguments
from react_core.envs.toolbox.words import ToolInputError, phrase, plain_name
from react_core.styles.catalog import CLOSED_BOOK
from react_core.styles.languages import language_in
from react_core.trace import Prompt, Run, State, Step, ToolCall, ToolSchema

_MODULE = "react_lab_tools"
_LONGEST_RESULT, _LONGEST_IN_A_LOG = 4000, 200_000
_loaded: dict[str, "OwnTool"] = {}


@dataclass(frozen=True)
class OwnTool:
    name: str
    about: str
    parameters: dict[str, str]
    """Each name with its type."""
    schema: ToolSchema
    function: Callable[..., object]

    @property
    def takes(self) -> list[str]:
        return [*map(": ".join, self.parameters.items())]

    def call(self, call: ToolCall) -> str:
        """A lone argument may go by another name, as a command in a code fence does."""
        arguments = call.arguments
        if not isinstance(arguments, dict) or (len(arguments) == 1 and not arguments.keys() <= self.parameters.keys()):
            arguments = read_arguments(call.argument, list(self.parameters))
        try:
            result = self.function(**arguments)
        except ValidationError as error:
            first = error.errors()[0]
            raise ToolInputError("tool_failed", cause=f"{'.'.join(map(str, first['loc']))}: {first['msg']}") from error
        except (Exception, SystemExit) as error:
            raise ToolInputError("tool_failed", cause=f"{type(error).__name__}: {one_line(error)}") from error
        try:
            return plain(json.dumps(result, ensure_ascii=False) if isinstance(result, dict | list) else str(result))
        except (TypeError, ValueError) as error:
            raise ToolInputError("tool_failed", cause=one_line(error)) from error


# not translated
def _as_tool(name: str, function: Callable[..., object], origin: str = "") -> OwnTool:
    where = f"The tool {name}{origin}"
    if not (about := inspect.getdoc(function)):
        raise LabError(f"{where} has no docstring. Add one for the model to read, or start its name with _.")
    if inspect.iscoroutinefunction(function):
        raise LabError(f"{where} is async. Make it a plain function.")
    parameters = {}
    for each in inspect.signature(function).parameters.values():
        if each.annotation is each.empty or each.kind not in (each.POSITIONAL_OR_KEYWORD, each.KEYWORD_ONLY):
            raise LabError(f"{where} needs a plain, typed parameter in place of {each}. Write {each.name}: str.")
        kind = each.annotation
        parameters[each.name] = kind if isinstance(kind, str) else inspect.formatannotation(kind)
    try:
        checked = validate_call(config={"coerce_numbers_to_str": True})(function)
        schema = TypeAdapter(inspect.unwrap(function)).json_schema()
    except (PydanticUserError, NameError) as error:
        raise LabError(f"{where} has a type that text cannot become. Use str, int, float or bool.") from error
    about = one_line(about.partition("\n\n")[0], 500)
    return OwnTool(name, about, parameters, ToolSchema(name=name, description=about, parameters=schema), checked)


# not translated
def _tools_in(file: Path) -> list[OwnTool]:
    if not file.is_file():
        raise LabError(f"There is no file {one_line(file, 200)}. Give --tools the path of a Python file.")
    try:
        # Standard output may be carrying JSON.
        with redirect_stdout(sys.stderr):
            names = runpy.run_path(str(file), run_name=_MODULE)
    except (Exception, SystemExit) as error:
        raise LabError(
            f"{file.name} cannot be run ({type(error).__name__}: {one_line(error, 160)}). Mend it."
        ) from error
    tools = [
        _as_tool(name, value, f" in {file.name}")
        for name, value in names.items()
        if not name.startswith("_") and inspect.isfunction(inspect.unwrap(value)) and value.__module__ == _MODULE
    ]
    if not tools:
        raise LabError(f"{file.name} holds no tool. Write a function with typed parameters and a docstring.")
    return tools


# not translated
def use_tools(*tools: Callable[..., object] | Path | str) -> None:
    """Functions, or Python files of them, in place of any given before. No page, setting or stored run can name one."""
    found: dict[str, OwnTool] = {}
    for given in dict.fromkeys(tools):
        for tool in [_as_tool(given.__name__, given)] if callable(given) else _tools_in(Path(given)):
            if plain_name(tool.name) in ("finish", *found):
                raise LabError(f"The name {tool.name} is taken by another tool. Rename the function.")
            found[plain_name(tool.name)] = tool
    _loaded.clear()
    _loaded.update(found)


def own_tools() -> list[OwnTool]:
    return list(_loaded.values())


def own_tool(name: str) -> OwnTool | None:
    return _loaded.get(plain_name(name))


def offering_own_tools(run: Run) -> Run:
    """A new run with the user's tools in each prompt that acts. One takes the place of a built-in of its name."""
    tools = [tool for tool in own_tools() if tool.name not in run.setup.without]

    def offering(phase: str, prompt: Prompt) -> Prompt:
        unlisted = [tool for tool in tools if tool.name not in prompt.actions]
        if phase in CLOSED_BOOK or not unlisted:
            return prompt
        kept = [name for name in prompt.actions if own_tool(name) not in unlisted]
        wording = "own_tools_zh" if language_in(prompt) else "own_tools"
        lines = "" if phase == "react-tools" else "\n" + say("loop", wording, tools=unlisted).rstrip()
        return prompt.but(instruction=prompt.instruction + lines, actions=(*(each.name for each in unlisted), *kept))

    if not tools or all(phase in CLOSED_BOOK for phase in run.prompts):
        return run
    prompts = {phase: offering(phase, prompt) for phase, prompt in run.prompts.items()}
    return run.but(prompts=prompts, tools=tuple(tool.schema for tool in tools))


@dataclass(frozen=True)
class WithOwnTools:
    """Any environment, with the user's functions answering the calls that bear their names."""

    env: Environment
    offered: Collection[str] | None
    """The names under which the run offers them. None for a log, whose every tool they may stand for."""
    language: str = "en"

    def state_after(self, steps: Sequence[Step]) -> State:
        return self.env.state_after(steps)

    def act(self, state: State, call: ToolCall) -> Effect:
        is_offered = self.offered is not None and plain_name(call.name) in map(plain_name, self.offered)
        if (tool := own_tool(call.name)) is None and is_offered:
            raise LabError(
                _("This run offers the tool {name}, which is not loaded. Start with --tools FILE.", name=call.name)
            )
        is_free = self.offered is None and call.answer is None and call.mark != "log"
        if tool is None or not (is_offered or is_free):
            return self.env.act(state, call)
        effect, most = Effect(None, state, mark="function"), _LONGEST_RESULT if is_offered else _LONGEST_IN_A_LOG
        try:
            text = tool.call(call)
        except ToolInputError as misuse:
            said, rejected = phrase(self.language, misuse.key, **misuse.values), misuse.key == "wrong_arguments"
            return replace(effect, observation=said, rejected=rejected, failed=not rejected)
        return replace(effect, observation=text if len(text) <= most else text[:most] + "…")
