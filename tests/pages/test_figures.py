from playwright.sync_api import expect

from react_core.services.lab import open_lab
from tests.cli.commands import COMMAND
from tests.labelled_study import MARKUP, add_batch, labelled_study
from tests.pages.navigation_support import click_bar, from_menu

FITS = """() => {
    const plot = document.querySelector(".js-plotly-plot")?.getBoundingClientRect();
    if (!plot) return false;  // It is being drawn again.
    const texts = [...document.querySelectorAll(".js-plotly-plot text")].map(each => each.getBoundingClientRect());
    return plot.right <= innerWidth && texts.length && texts.every(each => !each.width
        || each.left >= plot.left - 1 && each.right <= plot.right + 1 && each.bottom <= plot.bottom + 1);
}"""


def served(app):
    app.start([*COMMAND, "serve", "--port", str(app.port)])
    return app


def saved(page, button):
    with page.expect_download() as download:
        page.get_by_role("button", name=button).first.click()
    return download.value.path().read_bytes()


def test_from_a_disputed_cell_to_a_ruling_to_the_chart(app, no_recordings):
    labelled_study(open_lab(), second=f"second {MARKUP}")
    page = served(app).open("/agreement")
    expect(page.get_by_role("row").filter(has_text=MARKUP).filter(has_text="Wrong runs")).to_contain_text("0.50")
    page.get_by_text("Confusion matrix").click()
    expect(page.locator(".xtitle")).to_have_text(f"second {MARKUP}")
    click_bar(page, 11)
    expect(page.get_by_text("Hidden, as you have not labelled them: 1 run")).to_be_visible()
    expect(page.get_by_text("Question 1")).to_have_count(0)
    page.get_by_text("Show others' labels").click()
    expect(page.get_by_text("Question 1")).to_be_visible()
    page.get_by_test_id("stColumn").get_by_role("button", name="Adjudicate").click()
    expect(page.get_by_role("heading", name=f"Question 1 {MARKUP}?")).to_be_visible()
    page.get_by_test_id("stForm").get_by_text("Reasoning error").click()
    page.get_by_role("button", name="Save the ruling").click()
    expect(page.get_by_text("Ruled on: 1 of 2.")).to_be_visible()

    from_menu(page, "Failure modes")
    expect(page.get_by_text("Settled by adjudication")).to_be_visible()
    click_bar(page, 0)
    expect(page.get_by_text("Question 1")).to_be_visible()
    page.reload()
    expect(page.get_by_text("Question 1")).to_be_visible()
    expect(page.locator(".js-plotly-plot").get_by_text("2/4")).to_be_visible()
    assert b"Search error" in saved(page, "Save as SVG")
    assert saved(page, "Save as PNG").startswith(b"\x89PNG")
    assert rb"Search error & 2/4, 50\% (15--85)" in saved(page, "LaTeX")
    assert b"Krippendorff" in saved(page, "Report")


def test_suggestions_show_as_such_until_someone_labels(app, no_recordings):
    add_batch(open_lab())
    page = served(app).open("/failure-modes?of=all")
    expect(page.get_by_role("alert")).to_contain_text("These are not people's labels")
    expect(page.locator(".js-plotly-plot").get_by_text("4/4")).to_be_visible()
    page.set_viewport_size({"width": 390, "height": 800})
    page.wait_for_function(FITS)
    page.get_by_text("Turn at fault").click()
    expect(page.locator(".legendtext")).to_have_text("Loop")
    page.wait_for_function(FITS)
    page.set_viewport_size({"width": 1280, "height": 800})
    from_menu(page, "Agreement")
    expect(page.get_by_text("Nothing to compare")).to_be_visible()
