"""Scripted models with a known fault, and short ways to diagnose their runs."""

from react_core.common.progress import SILENT
from react_core.diagnosis.records import DiagnosisRequest
from react_core.records.label_set import shipped_modes
from react_core.services.diagnosis.diagnosing import TrialRunner, diagnose
from react_core.store.runs import add_run
from tests.scripted import ScriptedModel, starter_run, to_the_end
from tests.stub_server import prompt_of

MODES = list(shipped_modes().values())
FIRST, SECOND, RIGHT = "Search[The Little Mermaid]", "Search[Hans Christian Andersen]", "Finish[Odense]"


def acting(policy):
    def reply(request):
        turn = request.history.count("\nAction ") + 1
        return f" Next.\nAction {turn}: {policy(request.history, turn)}"

    return ScriptedModel(reply)


def sound(history, turn):
    return RIGHT if "Odense" in history else SECOND if "Andersen" in history else FIRST


def stored(lab, model, style="react", **choices):
    run = to_the_end(starter_run(style, **choices), model)
    add_run(lab.db, run)
    return run


def diagnosed(lab, run, model, **choices):
    order = DiagnosisRequest(model=model.spec, **choices)
    return diagnose(lab, run.id, order, runner=TrialRunner(lab, SILENT, model, order.budget))


def bad_search(history, turn):
    return RIGHT if "Odense" in history else {1: FIRST, 2: "Search[the Danish writer]"}.get(turn, "Finish[Ribe]")


def served_bad_search(body):
    """The same model, behind a StubServer."""
    history = prompt_of(body).rpartition("Question:")[2]
    turn = history.count("\nAction ") + 1
    return f"Next.\nAction {turn}: {bad_search(history, turn)}"
