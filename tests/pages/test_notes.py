from playwright.sync_api import expect

from react_core.records.set_revisions import LabelSet
from react_core.services.lab import open_lab
from react_core.services.labels import label_sets
from react_core.services.labels.labelling import my_labels
from react_core.services.labels.studies import create_study, study_named, study_run_ids
from react_core.services.labels.study_changes import rename_study
from tests.labelled_study import add_batch
from tests.pages.test_label import sign_in

SELECT_SECOND_O = """text => getSelection().setBaseAndExtent(text.firstChild, 5, text.firstChild, 6)"""
MARKED = """() => [...CSS.highlights.get("noted")].map(range => [String(range), range.startOffset])"""


def test_notes_save_themselves_and_the_queue_follows_its_study(app, no_recordings):
    lab = open_lab("first")
    add_batch(lab, wrong=3, right=0)
    run_ids = study_run_ids(lab, create_study(lab, "Pilot", ["mine"], label_set=LabelSet(modes=())))
    page = app.open("/label?study=Pilot")
    sign_in(page, "first")
    place, keys = page.locator(".progress b"), page.keyboard
    note = page.get_by_role("textbox", name="Note", exact=True)

    def stored(study="Pilot"):
        expect(page.locator(".saving")).to_have_text("All saved")
        mine = my_labels(lab, run_ids, study)
        return [mine.get(each) for each in run_ids]

    # With no server: two lines, an Enter that only ends a composition, and a note on some words.
    expect(note).to_be_editable()
    expect(note).to_be_focused()
    page.route("**/api/save-labels", lambda route: route.abort())
    keys.type("sums")
    keys.press("Shift+Enter")
    keys.insert_text("错")
    note.dispatch_event("keydown", {"key": "Enter", "isComposing": True})
    keys.press("Escape")
    page.locator("[data-turn='2'] .thought .text").evaluate(SELECT_SECOND_O)
    expect(page.get_by_role("button", name="Note on the words")).to_be_visible()
    keys.type("nmid-sentence")
    page.reload()
    expect(place).to_have_text("Run 2 of 3")
    page.unroute("**/api/save-labels")
    first = stored()[0]
    assert [(each.turn, each.quote, each.text) for each in first.notes] == [
        (None, "", "sums\n错"),
        (2, "o", "mid-sentence"),
    ]
    page.get_by_role("button", name="Back").click()
    expect(page.get_by_role("textbox", name="Note on turn 2")).to_have_value("mid-sentence")
    assert page.evaluate(MARKED) == [["o", 5]]

    keys.type("\nloops\n")
    expect(place).to_have_text("Run 3 of 3")
    keys.press("Escape")
    keys.type("mLoop\n")
    expect(place).to_have_text("Run 1 of 3")
    label_sets.add_mode(lab, "Pilot", "Gave up")
    expect(page.locator("button.mode")).to_have_count(2)
    keys.type("21")
    assert [each.label for each in stored()] == ["gave_up", "loop", "loop"]

    label_sets.redefine_mode(lab, "Pilot", "loop", "The same action twice.")
    rename_study(lab, study_named(lab, "Pilot"), "Main")
    page.wait_for_url("**/label?study=Main")
    page.get_by_role("button", name="Look again at 2 runs").click()
    expect(place).to_have_text("Run 1 of 2")
    expect(page.locator("h1[data-run]")).to_be_visible()
    keys.type("12")
    assert [each.label for each in stored("Main")] == ["gave_up", "loop", "gave_up"]
    assert not label_sets.runs_to_review(lab, study_named(lab, "Main"))
