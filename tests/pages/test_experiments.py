import threading

from playwright.sync_api import expect

from react_core.records.filters import RunFilter
from react_core.services.batches.experiments import progress_of
from react_core.services.lab import open_lab
from react_core.services.runs.settings import set_model
from react_core.store.listing import count_by
from tests.cli.commands import is_first_turn, two_turns
from tests.stub_server import StubServer
from tests.support import wait_for


def test_an_experiment_outlives_its_tab_and_a_killed_server(app):
    lab, release = open_lab(), threading.Event()
    with StubServer(lambda body: (is_first_turn(body) or release.wait(120)) and two_turns(body)) as server:
        set_model(lab, server.spec())
        page = app.open("/experiments?preset=own&n=3&concurrency=2")
        expect(page.get_by_text("price unknown")).to_be_visible()
        page.get_by_label("Cap on calls").fill("7")
        page.get_by_role("button", name="Start").click()
        expect(page.get_by_role("button", name="Cancel")).to_be_visible()
        assert "batch=starter-react-1" in page.url
        page.close()
        wait_for(lambda: len(server.requests) == 4)
        app.kill()
        app.start()
        page = app.open("/experiments")
        wait_for(lambda: len(server.requests) == 6)
        page.get_by_role("button", name="Cancel").click()
        expect(page.get_by_role("button", name="Resume")).to_be_visible()
        release.set()
        page.get_by_label("API key for stub").fill("typed-at-resume")
        page.get_by_label("Cap on calls").fill("")
        page.get_by_role("button", name="Resume").click()
        expect(page.get_by_text("Finished · 3 runs")).to_be_visible(timeout=60_000)
        assert len(server.requests) == 8  # Six, and the two that were in mid-air.
        assert [seen.headers["authorization"] for seen in server.requests[6:]] == ["Bearer typed-at-resume"] * 2
    assert progress_of(lab, "starter-react-1").plan.cap.calls is None
    assert count_by(lab.db, RunFilter(batch=["starter-react-1"]), "status", "turns") == {("finished", 2): 3}


def test_the_recorded_fine_tuning_comes_on_demand_and_opens_on_figure_3(app):
    page = app.open("/experiments?batch=recorded-tuned")
    expect(page.locator(".barlayer .point")).to_have_count(8)
    expect(page.get_by_role("row").filter(has_text="+14.3")).to_contain_text("ReAct494.1% (1.1–13.7%)18.4%")
    page.goto(f"{app.url}/lessons?lesson=8-fine-tuning&part=2")
    expect(page.get_by_role("row").filter(has_text="+8.2")).to_contain_text("Act972.1% (0.6–7.2%)10.3%")
