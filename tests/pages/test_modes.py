import re

from playwright.sync_api import expect

from react_core.services.lab import open_lab
from react_core.services.labels import label_sets
from react_core.services.labels.studies import study_named
from tests.labelled_study import MARKUP, labelled_study
from tests.pages.test_label import sign_in


def change(page, title, action):
    row = page.locator('[class*="st-key-mode-row"]', has=page.locator("b", has_text=title))
    row.get_by_role("button", name="Change").click()
    page.get_by_role("menuitem", name=action).click()
    return page.get_by_role("dialog")


def test_a_set_is_changed_in_the_middle_of_a_study(app, no_recordings):
    labelled_study(lab := open_lab("host"))
    page = app.open("/label?study=Pilot&view=modes")
    sign_in(page, "first")

    dialog = change(page, "Search error", "Merge with others")
    dialog.get_by_text("Loop", exact=True).click()
    dialog.get_by_label("Name of the merged mode").fill(MARKUP)
    # Someone else's change neither closes the form nor is lost.
    label_sets.add_mode(lab, "Pilot", "Gave up")
    expect(page.get_by_text("Revision 2")).to_be_attached()
    dialog.get_by_role("button", name="Merge", exact=True).dblclick()
    expect(page.locator(".mode-text", has_text=MARKUP)).to_contain_text("4 runs of yours")
    page.get_by_role("button", name="Undo").click()
    expect(page.locator(".mode-text", has_text="Search error")).to_contain_text("2 runs of yours")

    dialog = change(page, "Search error", "Split")
    dialog.get_by_label("Part 1").fill("Bad query")
    dialog.get_by_label("Part 2").fill("No page")
    dialog.get_by_role("button", name="Split").click()
    expect(page.get_by_text("3 runs for second, 2 runs for you")).to_be_visible()
    page.get_by_role("link", name="Look again").click()
    page.get_by_role("button", name=re.compile("Bad query")).click()
    expect(page.locator(".progress b")).to_have_text("Run 2 of 2")
    expect(page.locator(".saving")).to_have_text("All saved")
    page.go_back()
    expect(page.get_by_text("1 run for you")).to_be_visible()
    assert [each.kind for each in study_named(lab, "Pilot").changes] == ["add", "merge", "unmerge", "split"]
