"""Imports go one way, in the order that docs/architecture.md gives. Imports inside functions count too."""

import ast
import re

import pytest

from tests.support import ROOT

# From the top. A part imports only from lower layers.
LAYERS = [
    ["app"],
    ["pages", "cli"],
    ["services"],
    ["store"],
    ["diagnosis", "importers", "lessons", "training"],
    ["analysis", "exporters", "forks"],
    ["loop"],
    ["envs"],
    ["datasets", "styles"],
    ["models", "records", "tasks"],
    ["files"],
    ["trace"],
    ["scoring"],
    ["common"],
]
DEPTH = {part: depth for depth, layer in enumerate(LAYERS) for part in layer}

ONLY_IN = {
    "streamlit": ("app", "pages"),
    "starlette": ("pages",),
    "plotly": ("pages",),
    "typer": ("cli",),
    "rich": ("cli",),
    "sqlalchemy": ("store",),
    "alembic": ("store",),
    "anthropic": ("models",),
    "openai": ("models",),
    **dict.fromkeys(("torch", "transformers", "trl", "peft"), ("training",)),
}
STORE_USERS = ("services", "store")


def part_of(module):
    return module.removeprefix("react_core.").partition(".")[0]


def imported_by(source):
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{'.' * node.level}{node.module}.{alias.name}" for alias in node.names)


def may_import(module, name):
    own, other, package = part_of(module), part_of(name), name.partition(".")[0]
    if package in ONLY_IN:
        return own in ONLY_IN[package]
    if package not in ("react_core", "pages"):
        return package not in ("", "app", "tests", "benchmarks", "scripts")
    if own == other == "pages":
        return name.split(".")[1] in (module.split(".")[1], "components")
    return own in STORE_USERS if other == "store" else other == own or DEPTH.get(other, -1) > DEPTH[own]


def breaches(module, source):
    if part_of(module) not in DEPTH:
        return [f"{module} is in no layer"]
    return [f"{module} imports {name}" for name in imported_by(source) if not may_import(module, name)]


def source_files():
    files = [ROOT / "app.py", *ROOT.glob("pages/**/*.py"), *ROOT.glob("react_core/*/**/*.py")]
    for file in [*files, *ROOT.glob("react_core/[a-z]*.py")]:
        yield ".".join(file.relative_to(ROOT).with_suffix("").parts), file.read_text("utf-8")


def test_imports_go_one_way():
    found = [breach for module, source in source_files() for breach in breaches(module, source)]
    assert not found, "\n".join(found)


def test_the_manual_gives_the_same_order():
    rows = re.findall(r"^\| \d+ \| (.*?) \|", (ROOT / "docs/architecture.md").read_text("utf-8"), re.MULTILINE)
    assert [re.findall(r"`(\w+)", row) for row in rows] == LAYERS


def test_no_class_name_is_used_twice():
    names = [
        name.lstrip("_")
        for module, source in source_files()
        for name in re.findall(r"^class (\w+)", source, re.MULTILINE)
    ]
    assert sorted({name for name in names if names.count(name) > 1}) == []


@pytest.mark.parametrize(
    ("module", "source"),
    [
        ("react_core.cli.serve", "def serve():\n    from streamlit.web import cli"),
        ("react_core.services.jobs", "from pages.components import session"),
        ("react_core.store.runs", "from react_core import services"),
        ("react_core.store.runs", "from ..services import lab"),
        ("react_core.files.text", "from react_core.exporters.native import to_line"),
        ("pages.step.page", "from pages.compare.lineup import MOST"),
        ("pages.step.page", "from react_core.store.runs import load_run"),
        ("pages.step.page", "from sqlalchemy import select"),
        ("react_core.newcomer", ""),
    ],
)
def test_a_breach_is_found(module, source):
    assert len(breaches(module, source)) == 1
