"""From a failed run to a label with evidence."""

import threading

from playwright.sync_api import expect

from react_core.services.lab import open_lab
from react_core.store.labels import labels_of
from react_core.store.runs import add_run
from tests.diagnosis.support import acting, bad_search, served_bad_search
from tests.pages.step_support import control, use_model
from tests.scripted import starter_run, to_the_end
from tests.stub_server import StubServer


def test_a_diagnosis_is_stopped_resumed_and_accepted(app):
    db, released = open_lab().db, threading.Event()
    add_run(db, to_the_end(starter_run(), acting(bad_search)).but(id="failed"))
    with StubServer(lambda body: released.wait(120) and served_bad_search(body)) as server:
        use_model(server.spec())
        page = app.open("/?run=failed")
        page.get_by_role("link", name="Why did it fail?").click()
        expect(page.get_by_text("About 9 calls")).to_be_visible()
        expect(page.get_by_role("heading", name="The search at turn 2 missed")).to_be_visible()
        assert not server.requests

        control(page, "Diagnose").click()
        control(page, "Cancel").click()
        expect(control(page, "Resume")).to_be_visible()
        released.set()
        control(page, "Resume").click()
        expect(page.get_by_text("With the right page at turn 2, 3 of 3 runs")).to_be_visible()
        cell = page.get_by_role("article", name="Supply the page, turn 2")
        expect(cell).to_contain_text("Rescued 3 of 3")
        expect(page.get_by_text("no action was repeated")).to_be_visible()
        assert len(server.requests) == 9

    control(page, "Accept as my label").click()
    expect(page.get_by_text("Saved as your label, with 9 forks")).to_be_visible()
    (label,) = labels_of(db, ["failed"])["failed"]
    assert (label.label, label.step, label.assisted) == ("search_error", 2, True)

    with page.context.expect_page() as opened:
        cell.get_by_role("link", name="Beside the original").click()
    expect(opened.value.get_by_role("article", name="Turn 3", exact=True)).to_have_count(3)


def test_the_first_recorded_diagnosis_finds_a_cause_and_its_run_opens_in_a_new_tab(app):
    page = app.open("/diagnose")
    link = page.get_by_test_id("stPageLink-NavLink").filter(has_text="Open").first
    link.hover()
    assert link.evaluate("link => link.href").startswith(f"{app.url}/?run=")
    page.get_by_role("button", name="See the diagnosis").first.click()
    expect(page.get_by_text("Confirmed by forks")).to_be_visible()
