import sys
from itertools import cycle, islice
from pathlib import Path

from playwright.sync_api import expect

from react_core.records.filters import RunFilter
from react_core.records.label_set import modes
from react_core.services.lab import open_lab
from react_core.services.labels.labelling import amend_label, my_labels
from react_core.services.labels.studies import study_run_ids, whole_batch_study
from react_core.services.runs.library import delete_runs
from react_core.store.runs import add_run
from react_core.store.studies import members
from react_core.trace import new_id
from tests.made_runs import NOBEL, made_run, no_results

BY_KEY = {mode.key: mode.id for mode in modes().values()}
BURST = "".join(islice(cycle("1345621"), 40))
# In one task: on a slow machine, real presses can outlast the 3 s after which the queue stops taking blind labels.
PRESS_AT_ONCE = """keys => keys.forEach(
    key => document.body.dispatchEvent(new KeyboardEvent("keydown", {key, bubbles: true})))"""


def sign_in(page, name):
    page.get_by_role("combobox", name="Your name").fill(name)
    page.get_by_role("option").first.click()


def test_two_people_label_a_study_and_no_label_is_lost_or_misplaced(app, no_recordings, monkeypatch):
    monkeypatch.setenv("STREAMLIT_SERVER_HEADLESS", "true")
    lab = open_lab("first")
    for number in range(60):
        add_run(lab.db, made_run(NOBEL, *[no_results("grave")] * 3, text=f"Question {number}?", batch="loops"))
    app.start(serve := [str(Path(sys.executable).with_name("react-lab")), "serve", "--port", str(app.port)])
    page = app.open("/label?new=1")
    place, saving = page.locator(".progress b"), page.locator(".saving")

    page.get_by_label("Name of the study").fill("Pilot")
    page.get_by_role("button", name="Draw the sample").click()
    sign_in(page, "first")
    run_ids = [run_id for run_id, _ in members(lab.db, "Pilot")]

    def arrives_at(number):
        expect(place).to_have_text(f"Run {number} of 50")
        expect(page.locator("h1[data-run]")).to_have_attribute("data-run", run_ids[number - 1])

    def stored():
        expect(saving).to_have_text("All saved")
        mine = my_labels(lab, run_ids, "Pilot")
        return [mine.get(each) for each in run_ids]

    arrives_at(1)
    expect(page.locator(".flag", has_text="repeat")).to_have_count(2)
    expect(page.get_by_text("suggested by")).to_have_count(0)

    # The turn at fault, a secondary label and a note, whose letters are not taken for labels.
    for key in ("ArrowDown", "ArrowDown", "e", "3", "n", *"got 1", "Enter", "2"):
        page.keyboard.press(key)
    page.keyboard.press("?")
    expect(page.get_by_role("status").filter(has_text="Run 1: ✓ Loop, turn 2")).to_contain_text("suggested by rules")
    first = stored()[0]
    assert (first.step, first.secondary, first.note, first.assisted) == (2, ("search_error",), "got 1", False)

    # A slip is undone, and the run skipped.
    page.keyboard.type("4")
    assert stored()[1].label
    page.keyboard.type("us")
    arrives_at(3)
    assert (stored()[1].label, stored()[1].skipped, stored()[1].assisted) == (None, True, False)

    # A note on a run with no label outlives a refresh in mid-sentence.
    page.keyboard.type("nhalf a")
    page.reload()
    arrives_at(3)
    expect(page.get_by_role("textbox", name="Note")).to_have_value("half a")

    # The burst outruns the traces that the page holds, and the refresh comes before it has been saved.
    page.evaluate(PRESS_AT_ONCE, list(BURST))
    page.reload()
    arrives_at(43)

    page.route("**/api/save-labels", lambda route: route.abort())
    page.keyboard.type("gox")
    expect(page.locator(".saving.alarmed")).to_have_text("3 unsaved")
    assert len(my_labels(lab, run_ids, "Pilot")) == 42
    app.kill()
    page.unroute("**/api/save-labels")
    app.start(serve)
    page.reload()
    arrives_at(46)
    assert [each and each.label for each in stored()] == [BY_KEY.get(key) for key in f"2s{BURST}gox....."]

    # Changing a label after its suggestion has shown makes it assisted.
    for _ in range(45):
        page.keyboard.press("ArrowLeft")
    arrives_at(1)
    page.keyboard.press("1")
    assert (stored()[0].label, stored()[0].assisted) == ("reasoning_error", True)

    sign_in(page, "second")
    arrives_at(1)
    expect(page.locator("button.mode[aria-pressed=true]")).to_have_count(0)
    expect(page.get_by_role("textbox", name="Note")).to_have_value("")

    page.get_by_text("Judge", exact=True).click()
    page.get_by_role("button", name="Apply the rules to").click()
    expect(page.get_by_role("row").filter(has_text="the rules")).to_contain_text(f"43{1 + BURST.count('2')}")


def test_the_queue_passes_a_deleted_run_and_follows_the_others_at_its_end(app, no_recordings):
    lab = open_lab()
    for number in range(3):
        add_run(lab.db, made_run(NOBEL, *[no_results("grave")] * 3, text=f"Question {number}?", batch="loops"))
    study = whole_batch_study(lab, "loops")
    first, second, third = study_run_ids(lab, study)
    app.start()
    page, held = app.open("/_stcore/health"), []
    page.route("**/api/read-queue", lambda route: held.append(route), times=1)
    page.goto(f"{app.url}/label?batch=loops")
    expect(page.get_by_text("The server is not answering")).to_be_visible()
    delete_runs(lab, RunFilter(id=[second]))
    held[0].continue_()
    expect(page.locator(".progress b")).to_have_text("Run 1 of 2")

    page.keyboard.type("22")
    expect(page.get_by_role("link", name="See the failure modes")).to_be_visible()
    assert set(my_labels(lab, [first, second, third], study.name)) == {first, third}
    for done, run_id in enumerate((first, third), 1):
        amend_label(lab.as_user("other"), new_id(), run_id, study.name, {"label": "hallucination"})
        expect(page.get_by_text(f"other has labelled {done}.")).to_be_visible()
