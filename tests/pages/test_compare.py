import re
from contextlib import suppress

from playwright.sync_api import Error as BrowserError
from playwright.sync_api import expect

from react_core import forks, loop
from react_core.models.registry import choose_model
from react_core.records.filters import RunFilter
from react_core.services.lab import open_lab
from react_core.services.runs.settings import chosen_model, set_model
from react_core.store.listing import list_runs
from react_core.store.runs import add_run
from react_core.trace import Sample, Step
from tests.labelled_study import before_and_after, give
from tests.made_runs import DEATH, NOBEL, made_run
from tests.pages.step_support import control, pick, turn
from tests.support import wait_for


def column(page, number):
    return page.get_by_role("region", name=f"Column {number}:")


def diagnosed_hybrid(lab):
    run = made_run(NOBEL, DEATH, answer="Oslo")
    vote = Step(phase="cot-sc", samples=(Sample(thought="A guess.", answer="Oslo"),))
    run = run.but(setup=run.setup.but(style="cot-sc-then-react"), steps=(vote, *run.steps), handover="A weak vote.")
    fork = loop.append(forks.fork(run, 3), made_run(answer="Sanremo").steps[0])
    given = run.question.but(details={"context": "<b>He died in Sanremo.</b>"})
    fork = fork.but(question=given, purpose="diagnosis", status="finished", answer="Sanremo")
    add_run(lab.db, run)
    add_run(lab.db, fork)
    return run, fork


def test_a_question_a_fork_and_two_batches_side_by_side(app):
    lab = open_lab()
    page = app.open("/compare")
    heads = page.locator(".heads .facts")
    expect(heads.locator(".verdict")).to_have_text([re.compile("Wrong"), re.compile("Right")])
    page.goto(f"{app.url}/compare?q=0")
    expect(heads.locator("h2")).to_have_text(["CoT", "ReAct"])
    control(page, "Next turn").click()
    for number in (1, 2):
        expect(control(turn(column(page, number), 1), "Retake")).to_be_visible()
    expect(control(page, "Stop")).to_have_count(0)
    expect(turn(page, 2)).to_have_count(0)
    control(page, "Run to the end").click()
    expect(heads.locator(".verdict")).to_have_text([re.compile("Wrong"), re.compile("Right")])
    column(page, 1).get_by_role("button", name="Hallucination").click()
    expect(heads.first).to_contain_text("Hallucination")
    column(page, 2).locator("button.offer").first.click()
    expect(heads.last).to_contain_text(re.compile("ReAct fork.*Wrong"))

    control(page, "Add a column").click()
    expect(heads.locator("h2")).to_have_text(["CoT", "ReAct fork", "Act"])
    pick(page, "Style of column 3", "Standard")
    expect(heads.locator("h2")).to_have_text(["CoT", "ReAct fork", "Standard"])
    page.get_by_role("button", name="Stored runs").last.click()
    page.get_by_role("button", name=re.compile("✓ Act")).click()
    expect(heads.last).to_contain_text(re.compile("Act.*Right"))
    own, main = choose_model("openai", "own"), choose_model("openai", "main")
    set_model(lab, own, "column 1")
    page.get_by_role("button", name="Remove column 1").click()
    expect(heads.locator("h2")).to_have_text(["ReAct fork", "Act"])
    page.reload()
    expect(heads.locator("h2")).to_have_text(["ReAct fork", "Act"])
    usual = chosen_model(lab)
    set_model(lab, main)
    assert [chosen_model(lab, f"column {number}") for number in (1, 2, 3)] == [main] * 3
    set_model(lab, usual)

    run, fork = diagnosed_hybrid(lab)
    page.goto(f"{app.url}/compare?runs={run.id},{fork.id}")
    expect(column(page, 2)).to_contain_text("<b>He died in Sanremo.</b>")
    expect(column(page, 2)).to_contain_text("Parts from its parent here")
    expect(column(page, 1).locator(".number")).to_have_text(["2", "3"])
    assert len({turn(column(page, number), 2).bounding_box()["y"] for number in (1, 2)}) == 1
    control(page, "Show").click()
    expect(column(page, 1).locator(".number")).to_have_text(["SC", "1", "2", "3"])
    column(page, 1).get_by_label("Turn at fault").select_option(label="Turn 1")
    column(page, 1).get_by_role("button", name="Search error").click()
    expect(heads.first).to_contain_text("Search error")
    assert list_runs(lab.db, RunFilter(id=[run.id]), 1)[0].label_step == 2

    page.goto(f"{app.url}/compare?view=batches")
    expect(page.locator(".conclusion")).to_contain_text("ReAct leads CoT")
    # The chart gives the interval with the sentence's signs, although CoT is the first side.
    interval = re.search("from (.*) points", page.locator(".conclusion").inner_text())[1]
    expect(page.get_by_text(f"95% interval {interval}")).to_be_visible()
    page.get_by_role("button", name="Only ReAct").click()
    expect(heads.locator(".verdict")).to_have_text([re.compile("Wrong"), re.compile("Right")])
    first = page.locator(".top h1").inner_text()
    note = column(page, 1).get_by_label("Note")
    note.press_sequentially("jk j")
    expect(note).to_have_value("jk j")
    page.get_by_test_id("stButton").filter(has_text="Next").get_by_role("button").click()
    expect(page.get_by_text(re.compile(r"Question 2 of \d+"))).to_be_visible()
    expect(page.locator(".top h1")).not_to_have_text(first)
    second = page.locator(".top h1").inner_text()
    page.keyboard.press("k")
    expect(page.locator(".top h1")).to_have_text(first)
    expect(page.get_by_text(re.compile(r"Question 1 of \d+"))).to_be_visible()
    page.keyboard.press("j")
    expect(page.locator(".top h1")).to_have_text(second)
    page.get_by_test_id("stButton").filter(has_text="Previous").get_by_role("button").click()
    expect(page.locator(".top h1")).to_have_text(first)


def test_from_the_failure_modes_of_two_batches_to_the_runs_that_changed(app):
    lab = open_lab()
    wrong = before_and_after(lab)
    for run_id in wrong["before"] + wrong["after"]:
        give(lab, "first", run_id, "search_error", study="")
    page = app.open("/failure-modes")
    expect(page.locator(".figures table")).to_contain_text(re.compile("3/3.*14/14"))
    page.get_by_role("link", name=re.compile("Compare ReAct")).click()
    expect(page.locator(".conclusion")).to_contain_text(re.compile(r"Search error: 70%.*before and 15%.*\+55\.0"))
    expect(page.locator(".st-key-chart-flow .annotation").first).to_contain_text("ReAct")
    # The widest band, from Search error to Right, is drawn first.
    point = page.locator(".st-key-chart-flow .scatterlayer .trace").nth(1).locator(".point").nth(120)

    def band_opens():
        """A click is lost while the chart is being drawn again for its column's width."""
        with suppress(BrowserError):
            point.click(force=True, timeout=3000)
            page.wait_for_url("**/compare?*band=*", timeout=3000)
        return "band=" in page.url

    wait_for(band_opens)
    expect(page.get_by_text("Hidden, as you have not labelled them: 1 run.")).to_be_visible()
    page.get_by_text("Show others' labels").click()
    expect(page.locator(".heads .verdict")).to_have_text([re.compile("Wrong"), re.compile("Right")])
    expect(page.get_by_text("Question 1 of 11")).to_be_visible()
    page.go_back()
    expect(page.locator(".conclusion")).to_be_visible()
