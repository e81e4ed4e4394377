"""`react-lab diagnose`"""

import json
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from react_core.cli.model_options import Backend, BaseUrl, ModelName, resumable
from react_core.cli.terminal import show, tell
from react_core.common.errors import LabError

if TYPE_CHECKING:
    from react_core.diagnosis.records import Diagnosis, DiagnosisRequest
    from react_core.services.lab import Lab


def _as_json(diagnosis: "Diagnosis") -> str:
    from react_core.diagnosis.testing import confirmed, p_value
    from react_core.diagnosis.verdict import verdict

    found, whole = verdict(diagnosis), diagnosis.model_dump(mode="json")
    for entry, cell in zip(whole["cells"], diagnosis.cells, strict=True):
        entry |= {"confirmed": confirmed(cell), "p": p_value(cell)}
    names = ("finding", "account", "forks", "sentence", "label", "step", "cautions")
    return json.dumps({name: getattr(found, name) for name in names} | whole)


def _show(diagnosis: "Diagnosis") -> None:
    from react_core.diagnosis.records import TITLE_OF
    from react_core.diagnosis.testing import confirmed
    from react_core.diagnosis.verdict import describe, verdict

    found = verdict(diagnosis)
    said = {"confirmed": "The forks confirmed that.", "contradicted": "The forks contradicted that."}
    show((found.account, "bold"), " ", said.get(found.forks, "That is left open." if found.step else ""))
    show(found.sentence)
    if found.label and found.forks != "contradicted":
        show(f"This is consistent with {found.label}{f' at turn {found.step}' if found.step else ''}.")
    for caution in found.cautions:
        show(caution)
    for cell in diagnosis.cells:
        state = (
            "confirmed"
            if confirmed(cell)
            else "tried"
            if cell.trials
            else "not needed"
            if found.causes
            else "not reached"
        )
        what = describe(cell) if cell.trials else f"{TITLE_OF[cell.repair.kind]}, turn {cell.repair.turn}."
        show((f"{state:>12}  ", "dim"), what)
    for reason in diagnosis.not_tried:
        show((f"{'not tried':>12}  ", "dim"), reason)
    show(f"{diagnosis.calls} calls{', recorded' if diagnosis.recorded else ''}.")


def _one_run(lab: "Lab", run_id: str, request: "DiagnosisRequest", as_json: bool) -> None:
    from react_core.cli.progress import StatusLine
    from react_core.diagnosis.procedure import expected_calls, plan
    from react_core.services.diagnosis import diagnosing
    from react_core.services.labels.blindness import note_seen

    run = diagnosing.subject(lab, run_id)
    if (planned := plan(run, request)).cells:
        tell(f"About {expected_calls(run, planned)} calls to {request.model.name}, and at most {request.budget}.")
    diagnosis = diagnosing.diagnose(lab, run_id, request, StatusLine())
    note_seen(lab, [run_id])
    if as_json:
        print(_as_json(diagnosis))
    else:
        _show(diagnosis)


def _whole_batch(lab: "Lab", name: str, request: "DiagnosisRequest", as_json: bool) -> None:
    from react_core.cli.progress import StatusLine
    from react_core.services.diagnosis.batch_repairs import expected_batch_calls, repair_batch
    from react_core.services.transfer.exports import in_batch

    batch = in_batch(lab, name).batch[0] or name
    calls = expected_batch_calls(lab, batch, request)
    needed = f"about {calls}" if calls <= request.budget else "more"
    tell(f"The budget is {request.budget} calls to {request.model.name}, and the batch needs {needed}.")
    found = repair_batch(lab, batch, request, StatusLine())
    if as_json:
        print(found.model_dump_json())
        return
    show(
        (f"{found.examined} of {found.failed} failed runs examined, of {found.runs} runs. {found.calls} calls.", "bold")
    )
    for effect in found.effects:
        show(f"{effect.sentence} Tried on {effect.tried} runs; {effect.holding_answer} were shown the gold answer.")
    if found.examined < found.failed:
        tell("The budget ran out, so these gains are too low. Raise --budget to go on.")


def diagnose(
    run_id: Annotated[str | None, Argument(metavar="RUN_ID", help="A scored run, as `export runs` names it.")] = None,
    name: Annotated[str | None, Option(metavar="BATCH", help="Score each repair on a whole batch instead.")] = None,
    backend: Backend = None,
    model: ModelName = None,
    base_url: BaseUrl = None,
    wiki: Annotated[
        str | None, Option(metavar="WIKI", help="offline, live, a language code or an API URL. Default: the run's.")
    ] = None,
    samples: Annotated[int, Option(help="Forks for a repair; up to three times as many while it leads.")] = 5,
    budget: Annotated[int, Option(help="The most model calls.")] = 200,
    as_json: Annotated[bool, Option("--json", help="Print one object.")] = False,
) -> None:
    """Test why a run failed, by repairing one thing at a time."""
    if (run_id is None) == (name is None):
        raise LabError("Give either a run's id, or --name and a batch.")

    from react_core.diagnosis.records import DiagnosisRequest
    from react_core.models.registry import choose_model
    from react_core.services.lab import open_lab

    request = DiagnosisRequest(model=choose_model(backend, model, base_url), wiki=wiki, samples=samples, budget=budget)
    with resumable():
        (_one_run if name is None else _whole_batch)(open_lab(), run_id or name or "", request, as_json)
