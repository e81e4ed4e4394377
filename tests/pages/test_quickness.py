"""What the browser does without the server, and what the server leaves unsent."""

import os
import signal

from playwright.sync_api import expect

from react_core.services.lab import open_lab
from react_core.store.runs import add_run
from tests.labelled_study import give
from tests.made_runs import made_run
from tests.pages.step_support import control, run_id, turn, wait_for_turn
from tests.support import wait_for


def test_a_seen_branch_opens_while_the_server_stands_still_and_a_long_trace_is_sent_when_asked_for(app):
    lab = open_lab("ada")
    add_run(lab.db, long := made_run(("Search[Nile]", f"{'The river flows on. ' * 30_000}It ends in a delta.")))
    give(lab, "first", long.id, "search_error", study="")
    give(lab, "second", long.id, "reasoning_loop", study="")

    page = app.open()
    control(page, "Next turn").click()
    wait_for_turn(page, 1)
    original = run_id(page)
    page.locator("article textarea").fill("Nobody knows.")
    control(page, "Fork with this edit").click()
    expect(turn(page, 1).locator("ins").first).to_be_visible()
    fork = run_id(page)
    os.kill(app.process.pid, signal.SIGSTOP)
    try:
        for branch, edits in (("Original", 0), ("edited", 1), ("Original", 0)):
            page.locator(".branches").get_by_role("button", name=branch).click()
            expect(turn(page, 1).locator(".tag.edited")).to_have_count(edits)
    finally:
        os.kill(app.process.pid, signal.SIGCONT)
    control(page, "Next turn").click()
    wait_for_turn(page, 2)
    assert wait_for(lambda: run_id(page) == original) and fork != original

    page.goto(f"{app.url}/agreement?of=all&view=disputes")
    page.get_by_text("Show others' labels").click()
    expect(turn(page, 1)).to_contain_text("The river flows on.")
    assert len(turn(page, 1).text_content()) < 4000
    page.get_by_role("button", name="Show all").click()
    expect(turn(page, 1)).to_contain_text("It ends in a delta.")
