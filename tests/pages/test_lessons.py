import re
import sys

from playwright.sync_api import expect

from react_core.common.paths import home
from react_core.lessons.files import course
from react_core.services.lab import open_lab
from react_core.services.lessons.lesson_labels import lesson_study, show_labels
from react_core.services.lessons.lesson_progress import my_answers, run_named
from react_core.services.workshop import access, room_votes
from tests.lessons.test_progress import FIRST, guest, label_all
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
    expect(page.get_by_role("heading", name="Five parts")).to_be_in_viewport()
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


# Whether the trace is what shows at each of these heights of the screen.
AT = """(heights) => heights.map((y) => {
    let found = document.elementFromPoint(200, y);
    while (found.shadowRoot) found = found.shadowRoot.elementFromPoint(200, y);
    return Boolean(found.closest(".stage"));
})"""
TOO_WIDE = """(all) => all
    .filter((each) => each.checkVisibility() && each.getBoundingClientRect().right > innerWidth)
    .map((each) => each.outerHTML.slice(0, 200))"""


def test_a_participant_takes_lessons_in_chinese_on_a_phone(app):
    lab, lessons = open_lab(), course().lessons
    app.start([sys.executable, "-m", "react_core", "serve", "--workshop", "--host=127.0.0.1", f"--port={app.port}"])
    label_all(guest(lab, "other"), FIRST)
    phone = {"width": 390, "height": 720, "has_touch": True, "locale": "zh-CN"}
    page = app.open(access.join_link(lab).removeprefix(app.url), **phone)
    page.get_by_role("textbox").first.fill("学生")
    page.get_by_role("textbox").first.press("Enter")
    expect(page.locator("[data-testid=stFormSubmitButton]")).to_have_count(0)

    def arrives_at(title):
        expect(page.get_by_role("heading", name=title)).to_be_in_viewport(ratio=1)

    def fits():
        assert page.locator("[data-testid=stMain]").locator("button, td, th, .card").evaluate_all(TOO_WIDE) == []

    page.goto(f"{app.url}/lessons?lesson=5-labelling")
    arrives_at("一起标注一次运行")
    thought = page.locator("[data-turn='3'] .field.thought")
    expect(thought).to_contain_text(re.compile("Anders lived longer.*摄尔修斯更长寿"))
    page.get_by_text("推理错误").click()
    page.locator("[data-testid=stFormSubmitButton] button").click()
    expect(page.get_by_text("43 年比 50 年")).to_be_visible()
    fits()
    page.locator(".st-key-lesson-next-below button").click()
    arrives_at("独立标注十次运行")

    for number, run_id in enumerate(lesson_study(lab, lessons["5-labelling"])[1]):
        expect(page.locator("h1[data-run]")).to_have_attribute("data-run", run_id)
        if number == 2:
            expect(page.locator("h1[data-run]")).to_be_in_viewport(ratio=1)
            assert all(page.evaluate(AT, list(range(130, 470, 20))))
            for button in page.locator(".rail button:visible").all():
                expect(button).to_be_in_viewport(ratio=0.99)
            fits()
        page.locator("button.mode").first.click()
    expect(page.get_by_text("2 ✓")).to_be_attached()
    show_labels(lab, lessons["5-labelling"], True)
    page.goto(f"{app.url}/lessons?lesson=5-labelling&part=3")
    expect(page.locator("td", has_text="2 ×").first).to_be_visible()
    fits()
    answers = my_answers(lab.as_user("学生"), lessons["5-labelling"])
    assert {number: answer.given for number, answer in answers.items()} == {1: "Reasoning error", 2: "学生"}

    vote = room_votes.open_vote(lab, "action", run_named(lab, lessons["1-loop"].parts[0].runs[0]).id, 2)
    box = page.get_by_role("dialog").locator(".entry input")
    for typed, sent in (("lookup【born】", "Lookup[born]"), ("Search[Andersen]", "Search[Andersen]")):
        box.fill(typed)
        box.press("Enter")
        expect(page.get_by_role("dialog").get_by_role("status")).to_contain_text(sent)
        assert room_votes.my_choice(lab.as_user("学生"), vote) == sent
