"""POST /api/call: what the model saw in one call."""

from pages.components.trace.records import CallView
from pages.components.trace.view import call_view
from react_core.common.errors import LabError
from react_core.common.language import _
from react_core.services.lab import Lab
from react_core.services.runs.queries import load_run
from react_core.trace import Record


class CallRequest(Record):
    run: str
    turn: int
    number: int


REQUEST, RESPONSE = CallRequest, CallView


def respond(lab: Lab, request: CallRequest) -> CallView:
    run = load_run(lab, request.run)
    if not (0 < request.turn <= len(run.steps) and 0 <= request.number < len(run.steps[request.turn - 1].calls)):
        raise LabError(_("This run made no such call. Reload the page."))
    return call_view(run, request.turn - 1, request.number)
