"""The manual's links lead somewhere, and its examples work. Each page starts from an empty lab."""

import re
import shlex
from importlib.util import find_spec
from pathlib import Path

import pytest
import typer
from openpyxl import Workbook

from react_core.cli.main import _dispatch, app
from react_core.records.filters import RunFilter
from react_core.services.lab import open_lab
from react_core.services.labels.studies import create_study
from react_core.store.listing import list_runs
from tests.stub_server import StubServer, prompt_of
from tests.support import ROOT

PAGES = {page.name: page for page in [*sorted(ROOT.glob("README*.md")), *sorted(ROOT.glob("docs/*.md"))]}
_FENCE = re.compile(r"^```(\w*)\n(.*?)^```", re.DOTALL | re.MULTILINE)

# These need a download, the official files, a tool file or a server that stays up.
ONLY_PARSED = re.compile(
    r"serve\b|fetch\b|.*--shop|"
    r".*(--dataset (alfworld|hotpotqa|valid_unseen)|hotpotqa-runs|json_2\.1\.1|FOLDER|my_tools\.py)"
)
OTHER_PROGRAMS = ("pip", "export", "pg_dump", "pg_restore", "inspect")


def prose(page):
    return _FENCE.sub("", page.read_text("utf-8"))


def examples(page):
    return [block for block in _FENCE.findall(page.read_text("utf-8")) if block[0] in ("sh", "python")]


def links(page):
    return [link for link in re.findall(r"\]\(([^)\s]+)\)", prose(page)) if "://" not in link]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("name", PAGES)
def test_links_lead_somewhere(name):
    for link in links(PAGES[name]):
        path, _, anchor = link.partition("#")
        target = PAGES[name].parent / path if path else PAGES[name]
        assert target.exists(), link
        assert not anchor or anchor in anchors(target), link


def test_the_readme_links_every_page():
    assert {f"docs/{name}" for name in PAGES if not name.startswith("README")} <= set(links(PAGES["README.md"]))
    assert "README.zh.md" in links(PAGES["README.md"])


def test_the_manual_stays_short():
    """To make room for a new feature, cut repetition and what the interface itself shows."""
    assert sum(len(page.read_text("utf-8").split()) for page in ROOT.glob("docs/*.md")) <= 14_400


def test_the_pages_that_the_code_names_exist():
    files = [file for folder in ("react_core", "pages", "benchmarks") for file in (ROOT / folder).rglob("*.py")]
    named = {name for file in files for name in re.findall(r"docs/([\w-]+\.md)", file.read_text("utf-8"))}
    assert named and named <= PAGES.keys()


@pytest.mark.parametrize("name", PAGES)
def test_the_files_that_a_page_names_exist(name):
    named = re.findall(r"`((?:benchmarks|data|pages|prompts|react_core|scripts|tests)/[\w./-]*)`", prose(PAGES[name]))
    assert [path for path in named if not (ROOT / path).exists()] == []


@pytest.mark.parametrize("name", PAGES)
def test_no_example_hides_in_an_unmarked_block(name):
    unmarked = [code for kind, code in _FENCE.findall(PAGES[name].read_text("utf-8")) if not kind]
    assert [code for code in unmarked if re.search("^(react-lab|make|pip) ", code, re.MULTILINE)] == []


def answer(body):
    """Searches only for the first starter question, so that no example reaches a live wiki."""
    question, _, turns = prompt_of(body).rpartition("Question: ")[2].partition("\n")
    if turns == "Thought 1:" and "Little Mermaid" in question:
        return "Look.\nAction 1: Search[Hans Christian Andersen]"
    if turns == "Thought 1:" and "my home" in question:
        return "Ask.\nAction 1: Ask[Where do you live?]"
    return "So.\nAnswer: Odense" if turns in ("Thought:", "Answer:") else "So.\nAction: Finish[Odense]"


@pytest.fixture
def reader(monkeypatch):
    """Someone with keys, and with the files that the examples speak of."""
    Path("my-log.jsonl").write_text('{"traj": "Question: Q?\\nThought 1: So.\\nAction 1: Finish[A]", "gold": "A"}\n')
    book = Workbook()
    book.active.append(["question", "answer"])
    book.active.append(["Which city is Funen's largest?", "Odense"])
    book.save("quiz.xlsx")
    Path("usb").mkdir()
    monkeypatch.setattr("builtins.input", lambda question: "Bergen")
    with StubServer(answer) as server:
        for backend in ("anthropic", "openai"):
            monkeypatch.setenv(f"{backend.upper()}_API_KEY", "not-a-key")
            monkeypatch.setenv(f"{backend.upper()}_BASE_URL", server.base_url(backend))
        yield


def react_lab(*arguments):
    """In this process, since a new one for each line would spend most of its time on imports."""
    assert _dispatch(list(arguments)) == 0


def labelled_failure():
    """Makes the batch `mine`, for the pages that take one for granted. Returns its run's id."""
    react_lab("run", "--idx", "1", "--name", "mine")
    [run] = list_runs(open_lab().db, RunFilter(batch=["mine"]), 1)
    Path("first.csv").write_text(f"run_id,label\n{run.id},hallucination\n")
    react_lab("import", "labels", "first.csv", "--name", "ada")
    return run.id


def parse(arguments):
    command = typer.main.get_command(app)
    while hasattr(command, "commands"):
        command, arguments = command.commands[arguments[0]], arguments[1:]
    command.make_context("react-lab", arguments).close()


def run_line(line):
    program, *arguments = shlex.split(line, comments=True)
    if program == "react-lab":
        if ONLY_PARSED.match(" ".join(arguments)):
            parse(arguments)
        elif arguments[0] == "restore":
            open_lab().db.engine.dispose()  # As when the app has stopped.
            react_lab("restore", str(next(Path(arguments[1]).parent.glob(re.sub(r"\d", "?", Path(arguments[1]).name)))))
        else:
            react_lab(*arguments)
    elif program == "make":
        assert f"\n{arguments[0]}:" in (ROOT / "Makefile").read_text()
    elif Path(program).name == "python":
        assert find_spec(arguments[1]) if arguments[0] == "-m" else (ROOT / arguments[0]).is_file()
    else:
        assert program in OTHER_PROGRAMS


@pytest.mark.parametrize("name", [name for name, page in PAGES.items() if examples(page)])
def test_the_examples_work(name, reader):
    names, filled = {}, {r"--n \d+": "--n 2", "/media/usb": "usb", "BATCH": "mine"}
    if any(re.search("BATCH|RUN_ID|export labels", code) for _, code in examples(PAGES[name])):
        filled["RUN_ID"] = labelled_failure()
    if any("--study Pilot" in code for _, code in examples(PAGES[name])):
        create_study(open_lab(), "Pilot", ["mine"])
        Path("theirs.csv").write_text(Path("first.csv").read_text())
    for kind, code in examples(PAGES[name]):
        if kind == "python":
            exec(compile(code, name, "exec"), names)
        else:
            for placeholder, value in filled.items():
                code = re.sub(placeholder, value, code)
            for line in filter(str.strip, code.splitlines()):
                print(f"$ {line}")
                run_line(line)
