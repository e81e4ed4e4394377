"""A host, a projector and two participants, one of them on a phone."""

import re
import sys
import zipfile

from playwright.sync_api import expect

from react_core.lessons.files import course
from react_core.records.labels import Label
from react_core.services.lab import Lab, open_lab
from react_core.services.labels.labelling import save_study_label
from react_core.services.lessons.lesson_labels import lesson_study
from react_core.services.workshop import access
from react_core.store.labels import labels_of
from react_core.store.runs import add_run
from tests.made_runs import DEATH, NOBEL, made_run
from tests.pages.step_support import control, pick, turn, use_model
from tests.stub_server import Fault, StubServer

BINARY = 2
"""The kind of WebSocket frame that Streamlit sends, and the event stream does not."""
PROPOSAL = "He died in *Sanremo* <b>![x](x.png)</b>"


def joined(app, lab, name, **size):
    page = app.open(access.join_link(lab).removeprefix(app.url), **size)
    page.get_by_label("Your name").fill(name)
    control(page, "Join").click()
    return page


def press(page, name):
    page.get_by_role("button", name=name).last.click()


def shows(text, *pages):
    for page in pages:
        expect(page.get_by_text(text).first).to_be_visible()


def in_sight(*locators):
    for locator in locators:
        expect(locator).to_be_in_viewport(ratio=0.95)


def tick(page, option):
    page.get_by_role("radio", name=option).click()
    shows("Your vote is in", page)


def follow_through_a_run(host, wall, laptop, phone, server):
    host.get_by_role("link", name="Step through it").click()
    shows("You are following the host", laptop, phone)
    in_sight(turn(wall, 7), wall.get_by_role("heading", name="dynamite"))
    for verb, count in (("Hide", 0), ("Show", 1)):
        press(host, f"{verb} the gold answer")
        for page in (wall, phone):
            expect(page.locator(".facts").get_by_text("Gold", exact=True)).to_have_count(count)
            expect(page.locator(".root.gold-hidden")).to_have_count(1 - count)
    press(host, "Replay")
    for _ in range(6):
        press(host, "Next turn")
    for page in (wall, laptop, phone):
        expect(turn(page, 7)).to_have_count(0)
        in_sight(turn(page, 6))
    expect(wall.get_by_text("Wrong")).to_have_count(0)
    press(laptop, "Stop following")
    control(host, "Edit observation 6").click()
    turn(host, 6).locator("textarea").fill("He died on the moon.")
    press(host, "Fork with this edit")
    for page in (wall, phone):
        expect(turn(page, 6)).to_contain_text("moon")
    phone.reload()
    shows("You are following the host", phone)
    press(host, "Next turn")
    for page in (wall, phone):
        in_sight(turn(page, 7).get_by_text("Finish[Sanremo]"))
    expect(turn(laptop, 6)).not_to_contain_text("moon")
    press(laptop, "Follow the host")
    expect(turn(laptop, 6)).to_contain_text("moon")

    answer, server.answer = server.answer, Fault(401, {"error": {"message": "No key."}})
    control(turn(phone, 7), "Retake").click()
    shows("The room's model is not answering", phone)
    in_sight(host.get_by_text("Stopped by the model: 1"))
    expect(phone.get_by_text("127.0.0.1")).to_have_count(0)
    server.answer = answer
    press(host, "Try their runs again")
    expect(turn(phone, 7)).to_contain_text("Finish[Sanremo]")
    shows("You are on your own", phone)
    expect(host.get_by_text("Stopped by the model")).to_have_count(0)
    server.requests.clear()
    host.go_back()
    host.go_back()


def teach_a_lesson(lab, host, wall, laptop, phone):
    host.get_by_role("radio", name="Lessons").click()
    pick(host, "Lesson", "Label ten runs")
    expect(host.get_by_text("Ten runs on your own")).to_be_visible()
    control(host, "Send everyone").click()
    shows("Here now (2): first, second", host)
    laptop.get_by_role("radiogroup").get_by_text("Hallucination").click()
    control(laptop, "Check").click()
    shows("1 of 2 have answered", host, wall)
    host.get_by_role("button", name="Project the answers").first.click()
    expect(wall.locator(".class-bar")).to_have_text(
        ["Search error0", "Hallucination1", "Reasoning error0", "Right in substance0"]
    )
    press(host, "Show the right answer")
    in_sight(wall.get_by_text("✓ Reasoning error"))
    study, run_ids = lesson_study(lab, course().lessons["5-labelling"])
    for name, some, label in (("first", run_ids, "other"), ("second", run_ids[:9], "unsure")):
        for run_id in some:
            given = Label(run_id=run_id, annotator=name, label=label, study=study.name)
            save_study_label(Lab(lab.db, name, "participant"), given)
    shows("1 of 2 have labelled every run", host)
    press(host, "Show everyone")
    shows("Two people gave a run the same label 0%", laptop, phone)
    expect(wall.locator(".stack b")).to_have_count(19)
    in_sight(wall.locator(".stack").last)
    press(host, "Hide everyone")
    expect(laptop.get_by_text("Two people gave")).to_have_count(0)
    expect(wall.locator(".stack")).to_have_count(0)


def come_back_without_the_cookie(app, lab, host, phone):
    phone.context.clear_cookies()
    phone.goto(f"{app.url}/room?code={access.room_access(lab.db).code}")
    phone.get_by_label("Your name").fill("Second")
    control(phone, "Join").click()
    in_sight(phone.get_by_text("is taken"), phone.get_by_role("button", name="It is my name"))
    press(phone, "It is my name")
    shows(f"their screen shows {phone.get_by_text(re.compile('^[0-9]{4}$')).inner_text()}", host)
    press(host, "Give the name back")
    in_sight(phone.get_by_text("You are in, second"), phone.get_by_role("link", name="Go to the host"))


def test_a_host_leads_two_participants(app):
    lab, run = open_lab(), made_run(*[NOBEL, DEATH] * 3, answer="Stockholm", batch="made")
    add_run(lab.db, run)
    with StubServer(lambda body: " Finish[Sanremo]") as server:
        use_model(server.spec())
        app.start([sys.executable, "-m", "react_core", "serve", "--workshop", "--host=127.0.0.1", f"--port={app.port}"])
        host = app.open(access.host_link(lab).removeprefix(app.url))
        host.goto(f"{app.url}/room?run={run.id}")
        wall = host.context.new_page()
        wall.set_viewport_size({"width": 1920, "height": 1080})
        wall.goto(f"{app.url}/room?view=projector")
        laptop, phone = joined(app, lab, "first"), joined(app, lab, "second", width=390, height=720)
        shows("2 joined", host, wall)
        assert server.base_url() not in wall.content() and access.room_access(lab.db).host_secret not in wall.content()

        press(host, "Send everyone here")
        for page in (laptop, phone):
            expect(page).to_have_url(re.compile(f"run={run.id}"))

        follow_through_a_run(host, wall, laptop, phone, server)

        press(host, "Vote on its label")
        ballot = phone.get_by_role("dialog")
        in_sight(turn(ballot, 1), ballot.get_by_role("radio").first, ballot.get_by_role("radio").last)
        turn(ballot, 7).scroll_into_view_if_needed()
        tick(laptop, "Hallucination")
        tick(laptop, "Reasoning error")
        tick(phone, "Hallucination")
        assert phone.get_by_role("dialog").evaluate("box => box.scrollWidth") <= 390
        shows("2 of 2 have voted", host, wall)
        for page in (host, wall):
            expect(page.get_by_text("Hallucination")).to_have_count(0)
        phone.reload()
        expect(phone.get_by_role("radio", name="Hallucination")).to_be_checked()
        assert labels_of(lab.db, [run.id]) == {}
        reruns = []
        watching = laptop.context.new_cdp_session(laptop)
        watching.on("Network.webSocketFrameSent", lambda frame: reruns.append(frame["response"]["opcode"] == BINARY))
        watching.send("Network.enable")
        press(host, "Reveal")
        shows("0% of pairs agree", laptop, phone, wall)
        in_sight(turn(ballot, 1), ballot.locator(".room-bar").last)
        turn(ballot, 7).scroll_into_view_if_needed()
        given = {label.annotator: label.label for label in labels_of(lab.db, [run.id])[run.id]}
        assert given == {"first": "reasoning_error", "second": "hallucination"}

        press(host, "Back to the room")
        press(host, "Predict an action")
        press(host, "Open the vote")
        in_sight(ballot.get_by_role("heading", name="dynamite"), control(ballot, "Vote"))
        laptop.get_by_role("dialog").get_by_label("Action").fill("Search[Nobel]")
        expect(laptop.get_by_role("dialog")).not_to_contain_text("Stockholm")
        laptop.keyboard.press("Enter")
        shows("Sent: Search[Nobel]", laptop)
        assert not any(reruns)
        press(laptop, "Back to my page")
        expect(laptop.get_by_role("dialog")).to_have_count(0)
        expect(turn(laptop, 6)).to_be_visible()

        press(host, "Back to the room")
        press(host, "Collect edits")
        host.get_by_role("combobox", name="Part to rewrite").click()
        host.get_by_role("option", name="The thought of turn 3").click()
        press(host, "Ask for proposals")
        in_sight(turn(ballot, 1), control(ballot, "Propose"), turn(wall, 3))
        for text in ("A first try", PROPOSAL):
            phone.get_by_label("Your thought").fill(text)
            press(phone, "Propose")
            shows(text, host)
        expect(wall.get_by_text("*Sanremo*")).to_have_count(0)
        press(host, "Start the voting")
        in_sight(ballot.get_by_role("radio"))
        tick(laptop, "*Sanremo*")
        press(host, "Reveal and run the winner")
        for page in (wall, phone.get_by_role("dialog")):
            expect(turn(page, 3)).to_contain_text("Finish[Sanremo]")
            expect(page.locator(".room-bar")).to_contain_text(PROPOSAL)
        assert len(server.requests) == 1

    press(host, "Back to the room")
    with host.expect_download() as download:
        press(host, "Export everything")
    assert zipfile.ZipFile(download.value.path()).read("ballots.csv").count(b"\n") == 4

    teach_a_lesson(lab, host, wall, laptop, phone)
    come_back_without_the_cookie(app, lab, host, phone)
