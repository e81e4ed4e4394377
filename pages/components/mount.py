"""Puts a browser component on the page. Each is a folder here with a main.js, and may use the modules in shared/."""

import json
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

import streamlit as st
from pydantic_core import to_jsonable_python

from pages.components.modules import COMPONENTS, modules, modules_path

TRACE_STYLES = ("shared/base.css", "trace/turns.css", "trace/logs.css", "shared/labels.css")


@cache
def _loader(name: str) -> str:
    """Asks for all its modules at once. Left to their imports, the browser would find them a level at a time."""
    wanted = [f"{name}/main.js"]
    for path in wanted:
        near = (f"./{each.partition('/')[2]}" for each in modules() if each.startswith(path.partition("/")[0] + "/"))
        imported = [f"{path.partition('/')[0]}/{each[2:]}" for each in near if f'from "{each}"' in modules()[path]]
        imported += [each for each in modules() if f'from "../{each}"' in modules()[path]]
        wanted += [each for each in imported if each not in wanted]
    urls = json.dumps([f"{modules_path()}/{path}" for path in wanted])
    # not translated
    return (
        # The messages come first, so that a module's constants can be translated.
        f'await (await import(new URL("{modules_path()}/shared/language.js", location.href).href)).ready;\n'
        f"const [main] = await Promise.all({urls}.map((url) => import(new URL(url, location.href).href)));\n"
        "export default main.default;"
    )


@cache
def _styles(files: tuple[str, ...]) -> str:
    return "\n".join((COMPONENTS / file).read_text(encoding="utf-8") for file in files)


def mount(name: str, key: str, data: Any, styles: Sequence[str] = (), **callbacks: Callable[[], None]) -> None:
    """`styles` are paths below this folder. A callback `on_NAME_change` hears the trigger value NAME."""
    component = st.components.v2.component(name, js=_loader(name), css=_styles(tuple(styles)) or None)
    # In a list, since Streamlit would import pandas to look for tables among a dictionary's values.
    component(key=key, data=[to_jsonable_python(data)], **callbacks)  # type: ignore[arg-type]
