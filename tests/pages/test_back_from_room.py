import sys

from react_core.services.lab import open_lab
from react_core.services.workshop import access
from tests.pages.test_back import Walk


def test_from_the_room_to_a_vote_and_a_lesson(app):
    app.start([sys.executable, "-m", "react_core", "serve", "--workshop", "--host=127.0.0.1", f"--port={app.port}"])
    page = app.open(access.host_link(open_lab()).removeprefix(app.url).replace("/?", "/room?"))
    page.wait_for_url("**/room?*run=*")
    walk = Walk(page, "Vote on its label")
    walk.press("button", "Vote on its label", "Back to the room", "vote=")
    walk.press("button", "Back to the room", "Vote on its label", "/room(?!.*vote=)")
    walk.menu("Lessons", "The ReAct paper, hands-on", "/lessons$")
