"""A task that is not played on a wiki has a plugin: a module, imported only when it is needed.

It fulfils `Prompting` (styles/notation.py) and `HasEnvironment` or `HasSettings` (envs/base.py), and any of these.
A typical one, in envs/, has `PROMPTS`, `NOTATION`, `prompt`, `shipped_questions` and `environment`.
"""

import importlib
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path
from typing import Protocol, runtime_checkable

from react_core.common.progress import Watcher
from react_core.files.problems import Problems
from react_core.tasks.catalog import TASKS
from react_core.trace import Prompt, Question, ToolSchema


@runtime_checkable
class ShipsQuestions(Protocol):
    def shipped_questions(self) -> Iterable[Question]:
        """They are read again whenever the plugin, or a file in data/TASK, has changed."""


@runtime_checkable
class ReadsFolders(Protocol):
    def folder_questions(self, folder: Path, problems: Problems, watcher: Watcher) -> Sequence[Question]:
        """For `import questions FOLDER`. Empty, with no problems added, when the folder is not for this task."""


@runtime_checkable
class NeedsInstalling(Protocol):
    def missing(self) -> str | None:
        """What has to be installed before a run can go on, and how."""


@runtime_checkable
class HasTools(Protocol):
    def tools(self) -> dict[str, ToolSchema]:
        """By the names that switch them off."""

    def without(self, prompt: Prompt, names: Collection[str]) -> Prompt: ...


def plugin_for(task: str) -> object | None:
    module = TASKS[task].plugin if task in TASKS else None
    return importlib.import_module(f"react_core.envs.{module}") if module else None


def missing_for(task: str) -> str | None:
    plugin = plugin_for(task)
    return plugin.missing() if isinstance(plugin, NeedsInstalling) else None


def tools_of(task: str) -> dict[str, ToolSchema]:
    plugin = plugin_for(task)
    return plugin.tools() if isinstance(plugin, HasTools) else {}


def shipped_questions_of(task: str) -> Iterable[Question]:
    plugin = plugin_for(task)
    assert isinstance(plugin, ShipsQuestions)
    return plugin.shipped_questions()


def read_folder(folder: Path, problems: Problems, watcher: Watcher) -> Sequence[Question]:
    """Offers the folder to each plugin, until one knows what it holds."""
    for plugin in map(plugin_for, TASKS):
        if isinstance(plugin, ReadsFolders) and (
            (found := plugin.folder_questions(folder, problems, watcher)) or problems
        ):
            return found
    return ()
