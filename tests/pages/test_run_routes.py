"""The run view's routes, called as a browser may: twice, late, or with what no page gave it."""

import pytest
from pydantic import ValidationError

from pages.components.run_view import call_route, route
from pages.components.run_view.records import Choices, Draft
from react_core.common.errors import LabError, NotAllowed, WikiOutage
from react_core.datasets.offline_wiki import OfflineWiki
from react_core.models.registry import PERSON, choose_model
from react_core.services import jobs
from react_core.services.lab import open_lab
from react_core.services.runs.queries import load_run
from react_core.services.runs.settings import set_model
from react_core.services.runs.stepping import job_key
from react_core.services.signing import sign
from react_core.services.workshop import access
from react_core.services.workshop.joining import admit
from react_core.services.workshop.troubles import room_troubles
from react_core.store.runs import add_run
from react_core.trace import Setup
from tests.pages.api_client import action
from tests.pages.step_support import mermaid, runs_made
from tests.scripted import starter_run
from tests.stub_server import StubServer


@pytest.fixture
def server():
    with StubServer(mermaid) as server:
        yield server


@pytest.fixture
def host(no_recordings, server):
    lab = open_lab("host")
    set_model(lab, server.spec())
    access.open_room(lab)
    return lab


def source_for(lab, model, run="", wiki="offline"):
    draft = Draft(question=starter_run().question, setup=Setup(model=model, wiki=wiki))
    return {"run": run, "draft": "" if run else sign(lab, draft), "choices": sign(lab, Choices(model=model, wiki=wiki))}


def send(lab, source, *actions, showing=None):
    """The run that the column then shows, once its job has ended, and the refusals."""
    stamped = [action(column=0, source=source, visit="first") | each for each in actions]
    answer = route.respond(lab, route.REQUEST(actions=stamped, sources=[showing or source], whole=[]))
    shown = answer.columns[0].run.id
    jobs.job_status(lab, job_key(shown), wait=60)
    return shown and load_run(lab, shown), list(answer.refusals.values())


NEXT = {"type": "advance", "until": 1}
EDIT = {"type": "fork", "turn": 1, "edit": {"field": "observation", "text": "Nothing."}, "until": 2}


def test_what_is_sent_again_is_done_once(host, server):
    draft = source_for(host, server.spec())
    [(run, _), (again, _)] = [send(host, draft, NEXT, NEXT) for _ in range(2)]
    assert run == again and len(run.steps) == len(server.requests) == 1
    stored = source_for(host, server.spec(), run.id)
    [(fork, _), (again, _)] = [send(host, stored, EDIT) for _ in range(2)]
    assert fork == again and fork.branch.parent_id == run.id and len(server.requests) == 2
    assert len(runs_made()) == 2
    assert send(host, draft, NEXT | {"visit": "second"})[0].id != run.id

    play = {"type": "play", "seen": 0, "thought": "Look.", "action": "Search[Oslo]", "edit": None}
    [(played, _), (again, _)] = [send(host, source_for(host, PERSON), play) for _ in range(2)]
    assert played == again and len(played.steps) == 1


def test_a_late_action_leaves_the_column_where_it_has_gone_and_a_refusal_holds_up_no_other(host, server):
    run, _ = send(host, source_for(host, server.spec()), NEXT)
    stored = source_for(host, server.spec(), run.id)
    shown, refusals = send(host, stored, EDIT | {"turn": 7}, EDIT | {"until": 1}, showing=source_for(host, PERSON))
    assert (shown, refusals) == ("", ["This run has no turn 7. Choose one from 1 to 1."])
    assert len(runs_made()) == 2
    with pytest.raises(ValidationError):
        send(host, stored, {"type": "carry_out"})
    assert call_route.respond(host, call_route.REQUEST(run=run.id, turn=1, number=0)).name == "1"
    for turn, number in ((0, 0), (2, 0), (1, 1), (1, -1)):
        with pytest.raises(LabError, match="no such call"):
            call_route.respond(host, call_route.REQUEST(run=run.id, turn=turn, number=number))


def test_a_participant_has_only_what_a_page_gave_them(host, server):
    guest = admit(host, "first")[0]
    given, hosts = source_for(guest, server.spec()), source_for(host, server.spec())
    altered = [
        given | {"draft": given["draft"].replace('"stub"', '"dearer"')},
        given | {"draft": given["draft"].replace('"default"', '"secret"')},
        given | {"draft": given["choices"]},
        given | {"draft": "\ud800"},
        hosts,
    ]
    for source in altered:
        assert send(guest, source, NEXT, showing=given)[1] == ["This page is out of date. Reload it."]
    with pytest.raises(NotAllowed):
        send(guest, given | {"choices": given["choices"].replace("offline", "de")})
    assert not runs_made()

    run, _ = send(host, hosts, NEXT)
    stored = source_for(guest, server.spec(), run.id)
    fork, _ = send(guest, stored, NEXT | {"until": 2})
    assert (fork.created_by, len(fork.steps), len(load_run(host, run.id).steps)) == (guest.user, 2, 1)
    assert "host" in send(guest, stored, {"type": "download", "stop": False})[1][0]

    # A page that was drawn before the host chose another model.
    set_model(host, server.spec().but(name="another"))
    stale, _ = send(guest, source_for(guest, server.spec(), fork.id), NEXT | {"until": 3})
    assert not jobs.job_status(guest, job_key(stale.id), wait=60).error
    assert [seen.body["model"] for seen in server.requests] == ["stub", "stub", "another"]


def test_a_stuck_participant_reads_what_concerns_them_and_the_host_the_cause(host, server, monkeypatch):
    guest = admit(host, "first")[0]

    def seen(run):
        sources = [source_for(guest, server.spec(), run.id)]
        [view] = route.respond(guest, route.REQUEST(actions=[], sources=sources, whole=[])).columns
        assert "127.0.0.1" not in view.model_dump_json()
        return view, view.states[view.job_topic]

    def go_on(run, until):
        return send(guest, source_for(guest, server.spec(), run.id), NEXT | {"until": until})[0]

    set_model(host, choose_model("local"))
    run, _ = send(guest, source_for(guest, server.spec()), NEXT)
    waiting, job = seen(run)
    assert job.error_kind == "ModelMissing" and waiting.download.topic is None
    assert [each.kind for each in room_troubles(host)] == ["ModelMissing"]
    set_model(host, server.spec())
    ready, _ = seen(run)
    assert ready.download is None and ready.states["stage"] > waiting.states["stage"]

    access.set_budgets(host, access.Budgets(person=0))
    assert seen(go_on(run, 1))[1].error.startswith("Your budget of 0 model calls is spent")
    assert [each.kind for each in room_troubles(host)] == ["OverBudget"]
    access.set_budgets(host, access.Budgets())

    def down(wiki, title):
        raise WikiOutage("Cannot reach 127.0.0.1.")

    with monkeypatch.context() as patch:
        patch.setattr(OfflineWiki, "page", down)
        assert seen(go_on(run, 1))[1].error.startswith("The live wiki is not answering")
    assert [each.error for each in room_troubles(host)] == ["Cannot reach 127.0.0.1."]
    assert len(go_on(run, 1).steps) == 1 and not room_troubles(host)

    add_run(host.db, asked := starter_run().but(status="needs_input", asking="At 127.0.0.1.", outage="At 127.0.0.1."))
    assert seen(asked)[0].run.asking.startswith("The tool's service is not answering")
