"""How many people one server carries: simulated participants, a host, a projector and a real browser.

    python -m benchmarks.room [--seconds 30] [200 ...]

Each size gets a fresh server. The first has to meet the target; at any further size nothing may be lost.

One participant is in Chromium. The rest are simulated tabs, which fetch no script and paint nothing. Each acts every 4
to 6 s, for --seconds each of stepping, editing, labelling and voting. Each size is run once. The server draws three
Streamlit scripts at a time, so that its routes stay quick.
"""

import argparse
import asyncio
import os
import statistics
import sys
import time
from collections import defaultdict
from collections.abc import Awaitable, Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from pathlib import Path

from playwright.sync_api import expect

from benchmarks.room_crowd import VOTED, LiveVote, Participant
from benchmarks.simulated_tab import Tab
from benchmarks.support import REACT_LAB, chromium, empty_lab, peak_megabytes
from react_core.records.filters import RunFilter
from react_core.records.label_set import modes
from react_core.records.room import Destination
from react_core.services.lab import Lab
from react_core.services.labels.studies import whole_batch_study
from react_core.services.runs.recordings import RECORDED_BATCH
from react_core.services.runs.settings import set_model
from react_core.services.workshop import access, room_stage, room_votes
from react_core.store.labels import labels_of
from react_core.store.listing import list_runs
from react_core.store.runs import load_run, load_runs
from react_core.store.studies import members
from tests.support import free_port, serving

TARGET_SECONDS = 1.0
PAUSE_SECONDS = (4, 6)
ACTIONS = ("step", "edit", "label", "vote")
Timings = dict[str, list[float]]


class InBrowser:
    """The same actions in Chromium. Playwright wants one thread to itself."""

    name = "in a browser"

    def __init__(self, url: str, study: str, run_ids: list[str]) -> None:
        self._url, self._study, self._run_ids = url, study, run_ids
        self._thread, self._stack = ThreadPoolExecutor(1), ExitStack()
        self.labels: dict[str, str] = {}
        self.forks: list[str] = []
        self.ballot: str | None = None

    def __call__(self, action: str, *arguments: str) -> Awaitable[None]:
        return asyncio.wrap_future(self._thread.submit(getattr(self, action), *arguments))

    def join(self, link: str) -> None:
        expect.set_options(timeout=120_000)
        self._page = self._stack.enter_context(chromium()).new_page()
        self._page.goto(link)
        self._page.get_by_label("Your name").fill(self.name)
        self._page.get_by_role("button", name="Join").click()
        self._page.get_by_role("button", name="Next turn").wait_for()

    def step(self) -> None:
        button, turns = self._page.get_by_role("button", name="Next turn"), self._page.get_by_role("article")
        if not self._page.locator(".verdict.right, .verdict.wrong").count():
            before = turns.count()
            button.click()
            turns.nth(before).get_by_role("button", name="Retake").wait_for()

    def edit(self) -> None:
        self.forks.append(f"The browser read something else, in edit {len(self.forks) + 1}.")
        first, before = self._page.get_by_role("article").first, self._page.url
        if not first.locator("textarea").count():
            first.locator(".field.observation").get_by_role("button", name="Edit").click()
        first.locator("textarea").fill(self.forks[-1])
        self._page.get_by_role("button", name="Fork with this edit").click()
        self._page.wait_for_url(lambda url: url != before)

    def label(self) -> None:
        if "/label" not in self._page.url:
            self._page.goto(f"{self._url}/label?study={self._study}")
        run_id = self._run_ids[len(self.labels)]
        self._page.locator(f'h1[data-run="{run_id}"]').wait_for()
        self._page.keyboard.press(modes()["other"].key)
        self.labels[run_id] = "other"

    def vote(self) -> None:
        self.ballot = next(label for label in VOTED if label != self.ballot)
        self._page.get_by_role("radio", name=VOTED[self.ballot]).click()
        self._page.get_by_text("Your vote is in").wait_for()

    def close(self) -> None:
        self._stack.close()


async def timed(times: list[float], action: Awaitable[None]) -> None:
    """An action that is given up on counts with the time that it was waited for."""
    start = time.monotonic()
    with suppress(TimeoutError):
        await action
    times.append(time.monotonic() - start)


def processor_seconds(pid: int) -> float:
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def slow(times: list[float]) -> float:
    return statistics.quantiles(times, n=20, method="inclusive")[-1]


def summary(times: list[float]) -> str:
    median = statistics.median(times)
    return f"median {median * 1000:.0f} ms, 95th percentile {slow(times) * 1000:.0f} ms, n = {len(times)}"


async def keep_at(action: Callable[[], Awaitable[None]], pause: Callable[..., float], end: float) -> None:
    await asyncio.sleep(pause(0, PAUSE_SECONDS[1]))
    await action()
    while time.monotonic() + (wait := pause(*PAUSE_SECONDS)) < end:
        await asyncio.sleep(wait)
        await action()


async def workshop(lab: Lab, url: str, pid: int, size: int, seconds: float) -> tuple[Timings, int, int]:
    """The times of each kind of action, how many edits, labels and ballots were given, and how many were lost."""
    recorded = list_runs(lab.db, RunFilter(batch=[RECORDED_BATCH], dataset=["starter"], style=["react"]), 100)
    set_model(lab, load_run(lab.db, recorded[0].id).setup.model)
    study = whole_batch_study(lab, RECORDED_BATCH).name
    run_ids = [run_id for run_id, _ in members(lab.db, study)]
    questions = [row.question_index for row in recorded]
    browser, crowd = InBrowser(url, study, run_ids), []
    host, projector = [await Tab(url).open(access.host_link(lab)) for _ in range(2)]
    times: Timings = defaultdict(list)

    @contextmanager
    def phase(name: str) -> Iterator[list[float]]:
        before = processor_seconds(pid)
        yield times[name]
        each = (processor_seconds(pid) - before) / len(times[name])
        print(f"{name}: {summary(times[name])}, server CPU {each * 1000:.0f} ms each", flush=True)

    async def everyone(action: str) -> None:
        def simulated(one: Participant) -> Awaitable[None]:
            return timed(times[action], getattr(one, action)())

        end = time.monotonic() + seconds
        crowds = (keep_at(partial(simulated, one), one.random.uniform, end) for one in crowd)
        with phase(action):
            await asyncio.gather(keep_at(partial(browser, action), lambda low, high: (low + high) / 2, end), *crowds)

    async def all_at_once(name: str, wait: Callable[[Participant], Awaitable[None]]) -> None:
        with phase(name) as waits:
            await asyncio.gather(*(timed(waits, wait(one)) for one in crowd))

    try:
        await browser("join", access.join_link(lab))
        for tab, query in ((host, ""), (projector, "view=projector")):
            await tab.open_stream()
            await tab.visit("room", query)
        with phase("join") as waits:
            for number in range(1, size):
                crowd.append(Participant(f"participant {number}", await Tab(url).open(url), study, questions))
                await timed(waits, crowd[-1].join(access.room_access(lab.db).code))
        await everyone("step")
        wrong = next(row.id for row in recorded if row.outcome == "wrong")
        room_stage.send_everyone(lab, Destination(kind="run", id=wrong))
        await all_at_once("follow the host to a run", Participant.follow_host)
        await everyone("edit")
        await everyone("label")
        vote = room_votes.open_vote(lab, "label", wrong)
        await host.visit("room", f"vote={vote.id}")
        hosts_vote, _ = LiveVote(host, vote.id), LiveVote(projector, vote.id, projected=True)
        await all_at_once("follow the host to a vote", Participant.follow_host)
        await everyone("vote")
        revealing = hosts_vote.do(type="reveal")
        await asyncio.gather(revealing, all_at_once("see the reveal", lambda one: one.live_vote.shows("revealed")))
    finally:
        await browser("close")
        tabs = [host, projector, *(one.tab for one in crowd)]
        await asyncio.gather(*(tab.close() for tab in tabs))
    if faults := {fault for tab in tabs for fault in tab.faults}:
        sys.exit(f"Pages reported faults: {faults}")
    given = {(one.name, study, *each) for one in (browser, *crowd) for each in one.labels.items()}
    given |= {(one.name, "", vote.run_id, one.ballot) for one in (browser, *crowd)}
    stored = [label for labels in labels_of(lab.db, run_ids).values() for label in labels]
    kept = {(each.annotator, each.study, each.run_id, each.label) for each in stored}
    given |= {(one.name, text) for one in (browser, *crowd) for text in one.forks}
    forks = load_runs(
        lab.db, [row.id for row in list_runs(lab.db, RunFilter(purpose=["fork"]), len(given), newest=True)]
    )
    kept |= {(fork.created_by, fork.steps[0].observation) for fork in forks if fork.steps}
    return times, len(given), len(given - kept)


def measure(size: int, seconds: float) -> tuple[float, int]:
    """The 95th percentile of all actions, and how much was lost."""
    print(f"\n{size} participants")
    port = free_port()
    command = [*REACT_LAB, "serve", "--workshop", "--host=127.0.0.1", f"--port={port}"]
    with empty_lab() as (lab, folder), serving(command, port, folder / "server.log") as server:
        times, given, lost = asyncio.run(workshop(lab, f"http://127.0.0.1:{port}", server.pid, size, seconds))
        megabytes = peak_megabytes(server.pid)
    actions = [each for action in ACTIONS for each in times[action]]
    print(f"All steps, edits, labels and ballots: {summary(actions)}")
    print(f"Server's memory: {megabytes:.0f} MB. Cores: {os.cpu_count()}. Load: {os.getloadavg()[0]:.1f}")
    print(f"Edits, labels and ballots lost: {lost} of {given}", flush=True)
    return slow(actions), lost


def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("sizes", nargs="*", type=int, default=[200], help="at least 3 each")
    parser.add_argument("--seconds", type=float, default=30, help="spent on each kind of action")
    options = parser.parse_args()
    if min(options.sizes) < 3:
        parser.error("A room needs at least 3 participants.")
    seconds, lost = zip(*(measure(size, options.seconds) for size in options.sizes), strict=True)
    print(f"\nTarget: 95th percentile of all actions under {TARGET_SECONDS:.0f} s at {options.sizes[0]}, nothing lost.")
    return seconds[0] < TARGET_SECONDS and not any(lost)


if __name__ == "__main__":
    sys.exit(not main())
