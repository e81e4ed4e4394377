from playwright.sync_api import expect

from react_core.common.paths import home
from tests.pages.step_support import control


def test_lessons_work_on_a_fresh_install_with_no_model(app):
    page = app.open("/lessons")
    turns = page.locator("article.turn")
    control(page, "Start").first.click()
    expect(turns).to_have_count(1)
    expect(page.get_by_text("Odense")).to_have_count(0)
    page.get_by_role("textbox").fill("search[hans christian andersen]")
    control(page, "Check").click()
    expect(page.get_by_text("Right:")).to_be_visible()
    expect(turns).to_have_count(3)

    page.goto(f"{app.url}/lessons?lesson=1-loop&part=3")
    expect(page.get_by_label("Your action")).to_be_visible()
    expect(page.get_by_text("Westminster")).to_have_count(0)
    for number, action in enumerate(["Search[Charles Darwin]", "Lookup[buried]", "Finish[Westminster Abbey]"], 1):
        box = page.get_by_role("article", name=f"Turn {number}").get_by_label("Your action")
        box.fill(action)
        box.press("Enter")
    expect(page.get_by_text("✓ Right")).to_be_visible()
    control(page, "Next lesson").click()
    expect(page.get_by_role("heading", name="saxophone")).to_be_visible()
    expect(page.get_by_text("tokens in").filter(visible=True)).to_have_count(0)

    page.goto(f"{app.url}/lessons?lesson=4-edits&part=2")
    control(page, "Check the run").click()
    expect(page.get_by_text("Not yet")).to_be_visible()
    page.get_by_role("button", name="single word opera").click()
    expect(turns).to_have_count(4)
    expect(page.get_by_text("reached the right answer")).to_be_visible()

    control(page, "All lessons").click()
    expect(page.get_by_text("2 of 3 checks done")).to_be_visible()
    assert "run=" not in page.url
    expect(page.get_by_text(str(home()))).to_have_count(0)
