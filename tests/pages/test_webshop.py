"""A person shops on the Step page, in our shop and on a server."""

from playwright.sync_api import expect

from react_core.models.registry import PERSON
from tests.envs.webshop.stand_in import StandInShop
from tests.envs.webshop.support import NEAR_MISS
from tests.pages.step_support import control, pick, runs_made, turn, use_model, wait_for_turn
from tests.pages.test_plain_pages import GO
from tests.stub_server import StubServer, prompt_of
from tests.support import wait_for


def take(page, action):
    page.get_by_label("Your action").fill(action)
    control(page, "Take the turn").click()


def test_a_purchase_shows_what_it_missed(app):
    use_model(PERSON)
    page = app.open("/?dataset=webshop&q=0")
    for number, action in enumerate(NEAR_MISS, 1):
        take(page, action)
        wait_for_turn(page, number)
    expect(page.get_by_text("✗ Wrong · score 0.60")).to_be_visible()
    expect(page.locator(".requirement.missed")).to_have_text(
        ["✗ missed option: medium", "✗ missed price: up to $60.00"]
    )
    expect(page.locator(".text.folded")).to_have_count(0)

    def shopper(body):
        return NEAR_MISS[prompt_of(body).rpartition("Instruction:")[2].count("Observation:")]

    with StandInShop() as shop, StubServer(shopper) as model:
        use_model(model.spec())
        pick(page, "Dataset", "WebShop (server)")
        expect(page.get_by_text("Type the address of a running")).to_be_visible()
        page.get_by_label("server's address").fill(shop.url)
        page.keyboard.press("Enter")
        expect(page.get_by_role("heading", name="60.00 dollars")).to_be_visible()
        control(page, "Next turn").click()
        wait_for_turn(page, 1)
        shop.stop()
        control(page, "Run to the end").click()
        expect(page.get_by_text("Cannot reach the WebShop server")).to_be_visible()
        shop.redraw(0, 50)
        shop.start()
        control(page, "Try again").click()
        expect(page.get_by_text("no longer this run's")).to_be_visible()
        page.get_by_role("button", name="New run").click()
        expect(page.get_by_role("heading", name="50.00 dollars")).to_be_visible()
        control(page, "Run to the end").click()
        expect(page.locator(".requirement.missed")).to_contain_text(["yellow, medium (1/2)", "up to $50.00"])

        page.evaluate(GO, "/experiments?dataset=webshop-server&preset=own")
        expect(page.get_by_role("spinbutton", name="Goals")).to_have_value("3")
        page.get_by_role("button", name="Start").click()
        wait_for(lambda: len(shop.purchases) == 4)
        assert sorted(session[-1] for session, *_ in shop.purchases) == ["0", "0", "1", "2"]


def test_each_environment_opens_on_a_recording_in_a_lab_with_no_model_and_no_engine(app, monkeypatch):
    monkeypatch.setenv("REACT_LAB_ALFWORLD_PYTHON", "no-such-python")
    page = app.open("/")
    firsts = {"WebShop (reimpl": "waterproof rain jacket]", "Toolbox": "347 * 29", "ALFWorld": "take the egg"}
    for dataset, first in firsts.items():
        pick(page, "Dataset", dataset)
        expect(page.get_by_text("A real run of SmolLM3-3B, recorded.")).to_be_visible()
        expect(page.get_by_role("article")).to_have_count(0)
        control(page, "Next turn").click()
        expect(turn(page, 1)).to_contain_text(first)
        expect(turn(page, 2)).to_have_count(0)
    page.get_by_role("combobox", name="Question").click()
    expect(page.get_by_role("option", name="(recorded)")).to_have_count(3)
    page.get_by_role("option", name="put a watch in safe").click()
    expect(page.get_by_role("heading", name="put a watch in safe")).to_be_visible()
    control(page, "Run to the end").click()
    expect(turn(page, 15)).to_contain_text("safe 1 is closed.")
    assert not runs_made()
    control(turn(page, 15), "Retake").click()
    expect(page.locator(".notice", has_text="no-such-python")).to_be_visible()
    page.go_back()
    expect(page.get_by_text("A real run of SmolLM3-3B, recorded.")).to_be_visible()
    page.goto(f"{page.url}&style=act")
    page.get_by_text("Open the recorded run").click()
    expect(turn(page, 49)).to_be_visible()
