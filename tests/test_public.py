"""What scripts may depend on. A name can be added here, with its documentation, but never renamed or taken away."""

import inspect
import re

import pytest
import typer

import react_core as lab
from react_core.cli.main import app
from tests.support import ROOT

_MODEL = "--backend --model --base-url"
# Arguments are in capitals.
COMMANDS = {
    "": "--version",
    "serve": "--host --port --workshop --url --tools",
    "run": f"""--dataset --n --seed --idx --question --answer {_MODEL} --style --preset --prompt --max-steps --samples
        --wiki --shop --tools --without --name --repeats --concurrency --fresh --max-calls --max-cost --quiet --json
        --estimate""",
    "fetch": "[PACK]... --model --to --from",
    "report": "--name --study --where --by --json --format --out",
    "suggest": f"--name --study --json --judge --examples {_MODEL}",
    "diagnose": f"RUN_ID --name --samples --budget --wiki --json {_MODEL}",
    "import": "",
    "import runs": "PATH --name --preview --all-trials",
    "import questions": "PATH --name",
    "import labels": "PATH --name --study --prefer-sheet --add-labels --judge",
    "export": "",
    "export runs": "--name --study --where --out",
    "export labels": "--name --study --out --json",
    "export inspect": "--name --out",
    "export finetune": "--name --out --style --no-false-positives --repaired --validation --hold-out --format",
    "train": "--out --name --style --base --steps --hold-out --no-false-positives --repaired --estimate",
    "backup": "--out --files-only",
    "restore": "FILE",
}
FUNCTIONS = {
    "open_lab": "",
    "use_tools": "*tools",
    "open_dataset": "name",
    "choose_model": "backend=None, name=None, base_url=None",
    "open_model": "spec",
    "start": "question, setup",
    "open_environment": "run",
    "advance": "run, model, env",
    "fork": "run, turn, edit=None",
    "supply": "run, text",
    "end": "run",
}
RECORDS = {
    "Question": "text gold task dataset index kind",
    "ModelSpec": "backend name base_url",
    "Setup": "model style prompt wiki max_steps samples without temperature",
    "Run": "id question setup steps status done answer reward asking em f1",
    "Step": "thought action observation format_error",
    "Edit": "field text",
    "Label": "run_id annotator label step note secondary study created_at",
}


def row_about(page, name):
    [row] = re.findall(rf"^\| `{name}[ `(].*", (ROOT / "docs" / page).read_text("utf-8"), re.MULTILINE)
    return row


def commands_under(command, path=()):
    yield " ".join(path), {name for each in command.params for name in _names_of(each)}
    for name, below in getattr(command, "commands", {}).items():
        yield from commands_under(below, (*path, name))


def _names_of(parameter):
    return [parameter.metavar] if parameter.param_type_name == "argument" else parameter.opts + parameter.secondary_opts


def test_the_commands_and_flags_stay():
    promised = {command: set(names.split()) for command, names in COMMANDS.items()}
    assert dict(commands_under(typer.main.get_command(app))) == promised


@pytest.mark.parametrize("command", sorted(COMMANDS.keys() - {"", "import", "export"}))
def test_the_manual_lists_a_commands_flags(command):
    text = row_about("commands.md", command)
    if command == "run":
        text = re.search(r"## Run\n(.*?)\n## ", (ROOT / "docs/commands.md").read_text("utf-8"), re.DOTALL)[1]
    assert set(re.findall(r"`(--[\w-]+)`", text)) == set(re.findall(r"--[\w-]+", COMMANDS[command]))


def test_the_python_names_stay():
    assert set(lab.__all__) == {*FUNCTIONS, *RECORDS, "LabError", "Outage"}
    assert all(getattr(lab, name).__name__ == name for name in lab.__all__)
    assert issubclass(lab.Outage, lab.LabError)
    assert not hasattr(lab, "nothing")


@pytest.mark.parametrize(("name", "promised"), FUNCTIONS.items())
def test_a_function_keeps_its_arguments(name, promised):
    parameters = inspect.signature(getattr(lab, name)).parameters.values()
    written = [str(each.replace(annotation=each.empty)) for each in parameters]
    count = len(promised.split(", "))
    assert ", ".join(written[:count]) == promised
    assert all("=" in each for each in written[count:])
    assert f"`{name}({promised})`" in row_about("python.md", name)


@pytest.mark.parametrize(("name", "promised"), RECORDS.items())
def test_a_record_keeps_its_fields(name, promised):
    record = getattr(lab, name)
    assert set(promised.split()) <= {*record.model_fields, *vars(record)}
    assert re.findall(r"`(\w+)`", row_about("python.md", name)) == [name, *promised.split()]


@pytest.mark.parametrize("name", ["runs", "labels", "run", "add_run", "add_label"])
def test_the_stored_lab_keeps_its_methods(name, no_recordings):
    parameters = inspect.signature(getattr(lab.open_lab(), name)).parameters.values()
    written = ", ".join(str(each.replace(annotation=each.empty)) for each in parameters).replace("'", '"')
    assert f"`{name}({written})`" in (ROOT / "docs/python.md").read_text("utf-8")
