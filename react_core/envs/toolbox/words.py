"""The built-in tools' names and phrases in each language, from prompts/toolbox/."""

import re
from functools import cache
from typing import Any

from react_core.common.prompt_templates import say, table_of
from react_core.styles.languages import is_chinese

LANGUAGES = ("en", "zh")


class ToolInputError(Exception):
    """The model gave a tool something that it cannot work with. `key` names the phrase that tells it so."""

    def __init__(self, key: str, **values: object) -> None:
        super().__init__(key)
        self.key, self.values = key, values


def language_of(text: str) -> str:
    return "zh" if is_chinese(text) else "en"


def phrase(language: str, key: str, /, **values: object) -> str:
    return say(f"toolbox/{language}", key, **values)


def tool_table(language: str = "en") -> dict[str, dict[str, Any]]:
    return dict(table_of(f"toolbox/{language}")["tools"])


def plain_name(name: str) -> str:
    return re.sub(r"[\s_@-]", "", name).casefold()


@cache
def _by_name() -> dict[str, str]:
    return {
        plain_name(name): tool
        for language in LANGUAGES
        for tool, about in tool_table(language).items()
        for name in (about["name"], *about.get("aliases", ()))
    }


def built_in_tool(name: str) -> str | None:
    """The tool that goes by this name, in either language."""
    return _by_name().get(plain_name(name))
