"""The run view hears of changes through the event stream, and asks Streamlit for nothing."""

import threading

from playwright.sync_api import expect

from tests.pages.step_support import control, mermaid, run_id, runs_made, turn, turn_asked, use_model, wait_for_turn
from tests.stub_server import StubServer

# Lets a test cut the event stream, and keep it from coming back.
CUTTABLE = """
const Socket = WebSocket;
window.WebSocket = class extends Socket {
  constructor(url, ...more) {
    const ours = String(url).includes("api/events");
    super(ours && window.cut ? String(url).replace("api/events", "api/cut") : url, ...more);
    if (ours) window.stream = this;
  }
};"""


def test_seven_tabs_follow_a_run_and_one_whose_stream_dropped_catches_up(app):
    released = threading.Event()
    with StubServer(lambda body: (turn_asked(body) != 2 or released.wait(120)) and mermaid(body)) as server:
        use_model(server.spec())
        page = app.open()
        control(page, "Next turn").click()
        wait_for_turn(page, 1)
        page.context.add_init_script(CUTTABLE)
        *tabs, last = [page.context.new_page() for _ in range(6)]
        for tab in (*tabs, last):
            tab.goto(page.url)
            wait_for_turn(tab, 1)

        control(last, "Next turn").click()
        for tab in (page, *tabs, last):
            expect(tab.get_by_text("Waiting for the model…")).to_be_visible()
        last.evaluate("() => { window.cut = true; stream.close(); }")
        released.set()
        for tab in (page, *tabs):
            wait_for_turn(tab, 2)
        expect(last.get_by_text("Waiting for the model…")).to_be_visible()
        last.evaluate("window.cut = false")
        wait_for_turn(last, 2)


def test_a_click_outlives_a_reload_and_a_restart_and_back_undoes_one_move(app):
    page = app.open()
    page.route("**/api/runs", lambda route: route.abort())
    control(page, "Next turn").click()
    expect(page.get_by_text("The server cannot be reached")).to_be_visible()
    page.goto("about:blank")
    page.unroute("**/api/runs")
    app.kill()
    app.start()
    sent = []
    page.on("websocket", lambda socket: "_stcore" in socket.url and socket.on("framesent", lambda it: sent.append(it)))
    page.goto(app.url)
    wait_for_turn(page, 1)
    original = run_id(page)
    assert [run.id for run in runs_made()] == [original]

    before = len(sent)
    page.locator("article textarea").fill("Nobody knows.")
    control(page, "Fork with this edit").click()
    expect(turn(page, 1).locator(".tag.edited")).to_be_visible()
    fork = run_id(page)
    assert len(sent) == before > 0, "A fork asks Streamlit for no rerun."
    page.get_by_role("button", name="Options").click()
    page.keyboard.press("Escape")
    assert run_id(page) == fork != original
    page.get_by_role("link", name="Beside its parent").click()
    expect(page.get_by_text("Parts from its parent")).to_be_visible()
    page.go_back()
    expect(page.get_by_role("link", name="Beside its parent")).to_be_visible()
    page.go_back()
    expect(page.locator(".branch[aria-pressed=true]")).to_contain_text("Original")
    assert run_id(page) == original
    page.go_back()
    expect(page.get_by_text("the model takes its first turn")).to_be_visible()
