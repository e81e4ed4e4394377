"""Nothing that was under way when Back was pressed undoes the press, or changes the history."""

from base64 import b64decode
from functools import partial

from playwright.sync_api import expect
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg

from react_core.services.lab import open_lab
from tests.labelled_study import labelled_study
from tests.pages.navigation_support import click_bar
from tests.pages.test_back import IDLE, Walk
from tests.support import wait_for

# Streamlit's messages wait in `held`, while that is a list.
SLOW_NETWORK = """
const listen = WebSocket.prototype.addEventListener;
WebSocket.prototype.addEventListener = function (type, hear) {
  const slowly = (event) => (window.held ? held.push(() => hear(event)) : hear(event));
  listen.call(this, type, type === "message" && !this.url.includes("/api/") ? slowly : hear);
};
"""


def test_back_holds_while_a_rerun_is_on_its_way(app):
    labelled_study(open_lab())
    page = app.open("/lessons")
    page.add_init_script(SLOW_NETWORK)
    page.reload()
    ends = []
    watching = page.context.new_cdp_session(page)
    watching.on("Network.webSocketFrameReceived", lambda frame: ends.append(ends_a_run(frame["response"])))
    watching.send("Network.enable")

    def answered(action):
        ends.clear()
        action()
        wait_for(lambda: page.evaluate("true") and any(ends))

    def back_during(rerun, back_to, meanwhile=lambda: None):
        """The server has answered both before the browser hears of either."""
        entries = "[navigation.currentEntry.index, navigation.entries().map((entry) => entry.url)]"
        place, urls = page.evaluate(entries)
        page.evaluate("window.held = []")
        answered(rerun)
        answered(page.go_back)
        meanwhile()
        page.evaluate("held.forEach((hear) => hear()); window.held = null")
        back_to()
        expect(page.locator(IDLE)).to_be_visible()
        assert page.evaluate(entries) == [place - 1, urls]

    def resize(width):
        page.set_viewport_size({"width": width, "height": 900})
        page.evaluate("new Promise((done) => requestAnimationFrame(() => setTimeout(done, 100)))")

    walk = Walk(page, "The ReAct paper, hands-on")
    walk.menu("Failure modes", "Click a bar", r"/failure-modes\?of=study[^&]+$")
    expect(page.locator(".barlayer")).to_be_visible()
    # The charts of the page that was left report their width.
    back_during(lambda: resize(900), expect(page.get_by_text("The ReAct paper, hands-on")).to_be_visible)

    page.go_forward()
    expect(page.locator(IDLE).locator(".barlayer")).to_be_visible()
    # A click is lost on a chart that is being drawn for a new width.
    answered(lambda: resize(1440))
    expect(page.locator(IDLE)).to_be_visible()
    walk.step(lambda: click_bar(page, 0), "Close the list", "bar=")
    # A click writes its address after Back, and the view that was left goes on asking.
    closed = partial(expect(page.get_by_text("Close the list")).to_have_count, 0)
    back_during(lambda: click_bar(page, 1), closed, meanwhile=lambda: resize(800))


def ends_a_run(frame):
    return frame["opcode"] == 2 and ForwardMsg.FromString(b64decode(frame["payloadData"])).HasField("script_finished")
