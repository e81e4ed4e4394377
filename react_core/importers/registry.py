"""The formats that runs are imported from. A new one is a module with TITLE and READERS (base.py), and a line here.

For a format of spans, `trace_reader` (spans/gathering.py) makes the reader.
"""

from importlib import import_module
from typing import TypeVar

R = TypeVar("R")

# The first that fits is taken, so a new one goes above the loose ones: `message_lines` and those after it.
FORMATS = (
    "native",
    "inspect_log",
    "atif",
    "langfuse",
    "langsmith",
    "otel",
    "shop_log",
    "swe_agent",
    "tau2",
    "message_lines",
    "chats",
    "records",
    "printed",
)
_MODULES = [import_module(f"react_core.importers.{name}") for name in FORMATS]


def format_titles() -> list[str]:
    return [module.TITLE for module in reversed(_MODULES)]


def readers(kind: type[R]) -> list[R]:
    return [reader for module in _MODULES for reader in module.READERS if isinstance(reader, kind)]
