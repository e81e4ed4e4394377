"""The Step page from end to end: with a real model, with none, and with awkward text."""

import re

from playwright.sync_api import expect

from react_core.models.registry import choose_model
from react_core.services.lab import open_lab
from react_core.services.labels.labelling import my_labels
from react_core.services.runs.settings import WikiChoice, set_wiki
from react_core.store.runs import load_run
from tests.pages.step_support import control, pick, run_id, turn, use_model, wait_for_turn
from tests.stub_server import StubServer, prompt_of
from tests.support import PEERS, free_port, need, wait_for

MARKUP = "**bold** [link](http://127.0.0.1:1) <img src=x onerror=alert(1)> $x^2$ :red[hot] <b>tag</b>"


def field(page, name):
    return page.get_by_role("textbox", name=name, exact=True)


def rewrite(page, name, text):
    control(page, f"Edit {name.lower()}").click()
    field(page, name).fill(text)
    field(page, name).press("Enter")


def wait_until_saved(page):
    expect(page.locator(".labelling").get_by_role("status")).to_have_text("Saved")


def test_a_real_model_is_stepped_edited_labelled_and_charted(app):
    checkpoint = PEERS / "smollm2-135m"
    need(checkpoint.is_dir(), "the SmolLM2-135M checkpoint is not among the peers")
    use_model(choose_model("local", str(checkpoint)))
    page = app.open("/?turns=2")
    pick(page, "Question", "Colosseum")
    expect(page.get_by_role("heading", level=1)).to_contain_text("Colosseum")
    control(page, "Next turn").click()
    expect(field(page, "Observation 1")).to_be_visible(timeout=180_000)
    original = load_run(open_lab().db, run_id(page))
    assert original.calls[0].reply.origin == "live"

    lie = "The Colosseum stands in London, on the Thames."
    field(page, "Observation 1").fill(lie)
    control(page, "Next turn").click()
    expect(control(page, "Replay")).to_be_visible(timeout=180_000)
    fork = load_run(open_lab().db, run_id(page))
    assert (fork.branch.parent_id, fork.steps[0].observation) == (original.id, lie)
    assert load_run(open_lab().db, original.id) == original
    control(turn(page, 2), "What the model saw").click()
    expect(page.locator(".part.history")).to_contain_text(f"Observation 1: {lie}")
    control(page, "Close").click()

    # Forks stay out of the figures, so the run to chart is the original.
    page.locator(".branches").get_by_role("button", name="Original").click()
    expect(turn(page, 2)).to_have_count(0)
    control(page, "Run to the end").click()
    mode = page.locator("button.mode").first
    expect(mode).to_be_visible(timeout=180_000)
    title = mode.locator("span").first.inner_text()
    mode.click()
    wait_until_saved(page)
    page.goto(f"{app.url}/failure-modes")
    expect(page.locator(".js-plotly-plot").get_by_text(title).first).to_be_visible()


def test_the_first_click_and_a_recorded_edit_need_no_model(app, home):
    page = app.open()
    control(page, "Next turn").click()
    wait_for_turn(page, 1)
    expect(turn(page, 1).locator(".tag.recorded")).to_be_visible()
    control(page, "Run to the end").click()
    expect(turn(page, 3)).to_contain_text("Finish[Odense]")
    wait_for_turn(page, 3)
    for part in (control(page, "Replay"), turn(page, 1), turn(page, 3), field(page, "Note")):
        expect(part).to_be_in_viewport(ratio=1)

    page.locator("button.offer").first.click()
    expect(turn(page, 3)).to_contain_text("Finish[Aarhus]")
    expect(turn(page, 2).locator("ins")).to_contain_text("Aarhus")
    expect(page.locator("button.branch")).to_contain_text(["Odense", "Aarhus"])

    control(page, "Replay").click()
    expect(turn(page, 1)).to_have_count(0)
    page.keyboard.press("ArrowRight")
    expect(page.get_by_text("Replaying: 1 of 3.")).to_be_visible()

    rewrite(page, "Action 1", "Search[Henrik Ibsen]")
    expect(field(page, "Observation 1")).to_have_value(re.compile("^Henrik Ibsen"))
    control(page, "Next turn").click()
    expect(page.get_by_text("No recording goes this way.")).to_be_visible()
    assert not list(home.glob("models/*/*"))

    page.get_by_role("button", name="Options").click()
    page.get_by_role("button", name="Edit this prompt").click()
    field(page, "Save as").fill("mine")
    expect(page.get_by_text("Most turns")).to_be_hidden()
    page.get_by_role("button", name="Save and use").click()
    expect(page).to_have_url(re.compile("prompt=mine"))


def test_a_typed_question_outlives_a_dead_wiki_and_markup_stays_text(app):
    with StubServer([f"{MARKUP}\nAction 1: Search[Henrik Ibsen]", f"Done.\nAction 2: Finish[{MARKUP[:8]}]"]) as server:
        use_model(server.spec())
        set_wiki(open_lab(), WikiChoice(wiki=f"http://127.0.0.1:{free_port()}/w/api.php"))
        page = app.open()
        pick(page, "Dataset", "Your own question")
        field(page, "Type a question, then press Enter").fill(MARKUP)
        page.keyboard.press("Enter")
        expect(page.get_by_role("heading", level=1)).to_have_text(MARKUP)
        control(page, "Next turn").click()
        control(page, "Use the offline wiki").click()
        expect(field(page, "Observation 1")).to_have_value(re.compile("^Henrik Ibsen"))
        assert len(server.requests) == 1

        field(page, "Observation 1").fill(MARKUP)
        control(page, "Next turn").click()
        page.locator("button.mode").first.click()
        field(page, "Note").fill(MARKUP)
        field(page, "Note").press("Tab")
        wait_for(lambda: [label.note for label in my_labels(open_lab(), [run_id(page)]).values()] == [MARKUP])
        assert f"Observation 1: {MARKUP}" in prompt_of(server.requests[1].body)

        page.reload()
        expect(field(page, "Note")).to_have_value(MARKUP)
        expect(turn(page, 1).locator(".field.thought")).to_contain_text(MARKUP)
        expect(turn(page, 1).locator(".field.observation")).to_contain_text(MARKUP)
        rendered = "img[src=x], a[href='http://127.0.0.1:1'], .katex, strong:text-is('bold')"
        expect(page.locator(rendered)).to_have_count(0)
