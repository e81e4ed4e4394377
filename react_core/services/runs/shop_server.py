"""The lab's WebShop server, and what a batch does about goals that the server has reworded."""

from itertools import count

from react_core.common.errors import ShopOutage
from react_core.common.language import N_
from react_core.envs.webshop.server import ShopServer, checked_address, require_address
from react_core.services.lab import Lab
from react_core.services.runs.settings import set_task_settings, task_settings
from react_core.services.workshop.troubles import error_for_participant
from react_core.store.database import Database
from react_core.store.runs import find_run
from react_core.trace import Question, Run, stable_id


def chosen_shop(lab: Lab) -> str | None:
    return task_settings(lab, "webshop").get("server")


def set_shop(lab: Lab, address: str) -> None:
    lab.require_owner(N_("choose the WebShop server"))
    set_task_settings(lab, "webshop", {"server": address.strip() and checked_address(address)})


def server_goal(lab: Lab, number: int) -> Question:
    try:
        return ShopServer(require_address(chosen_shop(lab))).goal(number)
    except ShopOutage as outage:
        if lab.role != "owner":
            outage.args = (error_for_participant(ShopOutage.__name__, str(outage)),)
        raise


def batch_run_id(db: Database, place: str, goal: Question) -> str:
    """The one run for a place in a batch. An ended one stands, whatever the server says of its goal by now.

    An unfinished one whose price cap has changed can never be scored. It stays paused, and a new one takes its place.
    """
    latest: Run | None = None
    for attempt in count():
        if (stored := find_run(db, run_id := stable_id(place, attempt))) is None:
            break
        latest = stored
    return latest.id if latest and (latest.done or latest.question.text == goal.text) else run_id
