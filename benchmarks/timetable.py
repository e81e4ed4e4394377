"""A class goes through the whole timetable of docs/teaching.md in real browsers, with no model.

    python -m benchmarks.timetable [--pictures FOLDER] [--host en] [LESSON ...]

A host has a laptop and a projector, and two participants have phones, one in English and one in Chinese. It fails if
anyone gets stuck, if something is too wide for its screen, or if a Chinese screen shows one of our English messages.
"""

import argparse
import re
import sys
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from playwright.sync_api import Browser, Locator, Page, expect

from benchmarks.support import NO_GPU, REACT_LAB, chromium, empty_lab, served
from react_core.common.catalogues import catalogue_of
from react_core.common.language import CHINESE, _, language_for, speaking
from react_core.lessons.files import course
from react_core.lessons.records import Lesson, Part
from react_core.lessons.translations import PartWording
from react_core.services.lab import Lab
from react_core.services.lessons.lesson_labels import lesson_study
from react_core.services.lessons.lesson_progress import my_answers, run_named
from react_core.services.workshop import access

PATIENCE_MS = 30_000
DARWIN = ("Search[Charles Darwin]", "Lookup[buried]", "Finish[Westminster Abbey]")
# Our words on the screen, and what overflows it. A run's own text, tools' names and code are never translated.
SURVEY = """() => {
    const [words, wide] = [[], []];
    const visit = (parent) => {
        for (const each of parent.querySelectorAll("*")) {
            if (each.shadowRoot) visit(each.shadowRoot);
            if (!each.checkVisibility()) continue;
            const over = each.getBoundingClientRect().right > innerWidth + 1;
            if (over && each.matches("button, td, th, h1, h2, .card, .option")) wide.push(each.textContent);
            if (each.closest(".text, .facts .option, pre, code, kbd, [data-testid=stIconMaterial]")) continue;
            words.push(each.title, each.placeholder, ...[...each.childNodes].map((node) => node.nodeValue));
        }
    };
    visit(document.body);
    return [words.filter(Boolean).map((text) => text.replaceAll("\\u2060", "").trim()), wide];
}"""


@dataclass
class Screen:
    name: str
    page: Page
    language: str
    pictures: Path | None
    faults: list[str] = field(default_factory=list)
    looks: int = 0

    def __post_init__(self) -> None:
        self.page.set_default_timeout(PATIENCE_MS)
        self.page.on("pageerror", lambda error: self.faults.append(f"{self.name}: {error}"))

    def says(self, message: str, **values: object) -> str:
        with speaking(self.language):
            return _(message, **values).replace("**", "")

    def wording(self, part: Part) -> PartWording:
        with speaking(self.language):
            return part.wording()

    def press(self, message: str) -> None:
        self.page.get_by_role("button", name=self.says(message)).last.click()

    def keyed(self, key: str) -> Locator:
        return self.page.locator(f".st-key-{key}")

    def shows(self, message: str, **values: object) -> None:
        expect(self.page.get_by_text(loosely(self.says(message, **values))).first).to_be_visible()

    def look(self, moment: str, at: Locator | None = None) -> None:
        expect(self.page.get_by_test_id("stApp")).to_have_attribute("data-test-script-state", "notRunning")
        if at:
            at.evaluate("(part) => part.scrollIntoView()")
        self.looks += 1
        if self.pictures:
            self.page.screenshot(path=self.pictures / f"{self.name}-{self.looks:02}-{moment}.png")
        words, wide = self.page.evaluate(SURVEY)
        self.faults += [f"{self.name}, {moment}: too wide: {text[:60]}" for text in wide]
        if self.language == CHINESE:
            known = catalogue_of(CHINESE).translations
            english = {text for text in words if known.get((None, text), text) != text}
            self.faults += [f"{self.name}, {moment}: in English: {text}" for text in sorted(english)]


def loosely(text: str) -> re.Pattern[str]:
    """Pages put an invisible joiner before some punctuation."""
    return re.compile("\u2060?".join(map(re.escape, text)))


@dataclass
class Classroom:
    lab: Lab
    url: str
    host: Screen
    wall: Screen
    phones: Sequence[Screen]

    def open_room(self, lesson: Lesson) -> None:
        self.host.page.goto(f"{self.url}/room?show=lessons&lesson={lesson.id}")

    def teach(self, lesson: Lesson) -> None:
        self.open_room(lesson)
        for number, part in enumerate(lesson.parts, 1):
            moment = f"{lesson.id}-{number}"
            if part.show == "labels":
                self.show_labels(moment)
            else:
                self.host.keyed(f"send-{number}").get_by_role("button").click()
            for phone in self.phones:
                arrive(phone, part, moment)
            if part.vote:
                self.vote(lesson, number, moment)
            for phone in self.phones:
                self.work(phone, lesson, part, moment)
            if part.check and part.vote:
                self.project_answers(number, moment)
        checked = [number for number, part in enumerate(lesson.parts, 1) if part.checked]
        for phone in self.phones:
            answers = my_answers(self.lab.as_user(phone.name), lesson)
            assert [number for number, answer in answers.items() if answer.right] == checked, answers
        self.host.press("Project the progress")
        for screen in (self.host, self.wall):
            screen.shows("**{done} of {everyone} have finished**", done=2, everyone=2)
            screen.look(f"{lesson.id}-finished")

    def vote(self, lesson: Lesson, number: int, moment: str) -> None:
        part, host = lesson.parts[number - 1], self.host
        host.page.goto(f"{self.url}/lessons?lesson={lesson.id}&part={number}")
        host.page.locator("[class*=st-key-ask-]").get_by_role("button").click()
        ballots = [(phone, phone.page.get_by_role("dialog")) for phone in self.phones]
        if part.vote == "thought":
            # A recorded edit, so that the winner runs with no model.
            thought = run_named(self.lab, part.forks[-1]).steps[(part.vote_turn or 1) - 1].thought
            for phone, ballot in ballots:
                ballot.get_by_role("textbox").fill(thought)
                phone.press("Propose")
                expect(ballot.locator(".notice.good")).to_be_visible()
                phone.look(f"{moment}-proposed")
            host.press("Start the voting")
        for place, (phone, ballot) in enumerate(ballots):
            if part.vote == "action":
                ballot.get_by_role("textbox").fill(("Lookup[born]", "Search[Hans Christian Andersen]")[place])
                ballot.get_by_role("textbox").press("Enter")
            else:
                ballot.get_by_role("radio").nth(place if part.vote == "label" else 0).click()
            expect(ballot.locator(".notice.good")).to_be_in_viewport()
            phone.look(f"{moment}-voted")
        expect(self.wall.page.locator(".panel progress")).to_have_js_property("value", 2)
        self.wall.look(f"{moment}-voted")
        host.press("Reveal and run the winner" if part.vote == "thought" else "Reveal")
        for screen, place in (*ballots, (self.wall, self.wall.page.locator(".poll"))):
            expect(place.locator(".room-bar").last).to_be_in_viewport()
            if part.vote == "thought":
                expect(place.locator(".verdict.right")).to_be_attached()
            screen.look(f"{moment}-revealed")
        host.look(f"{moment}-revealed")
        for phone in self.phones:
            phone.press("Back to my page")
        self.open_room(lesson)

    def work(self, phone: Screen, lesson: Lesson, part: Part, moment: str) -> None:
        stage = phone.keyed("lesson-stage")
        if part.show == "label":
            for place, run_id in enumerate(lesson_study(self.lab, lesson)[1]):
                expect(stage.locator("h1[data-run]")).to_have_attribute("data-run", run_id)
                if place == 2:
                    phone.look(f"{moment}-labelling")
                stage.locator("button.mode").nth(place % 2 if phone.language == CHINESE else 0).click()
            phone.shows("Every run has your label")
        elif part.show == "play":
            for turn, action in enumerate(DARWIN, 1):
                box = stage.locator(f"[data-turn='{turn}']").get_by_label(phone.says("Your action"))
                box.fill(action)
                box.press("Enter")
            phone.shows("✓ Right")
            phone.press("Check the run")
        elif part.goal:
            stage.locator("[class*=st-key-fork-]").last.get_by_role("button").click()
        elif (lesson.id, part) == ("2-prompt", lesson.parts[0]):
            phone.press("What the model saw")
            phone.shows("Stop sequences")
            phone.look(f"{moment}-prompt")
            phone.press("Close")
        elif (lesson.id, part) == ("4-edits", lesson.parts[0]):
            stage.locator("button.offer").first.click()
            phone.shows("✗ Wrong")
        if part.goal:
            phone.shows("**Done.** Your run reached the right answer.")
        if part.check:
            answer_check(phone, part)
        if part.checked:
            phone.look(f"{moment}-done", stage if part.show == "label" else phone.keyed("lesson-check"))

    def project_answers(self, number: int, moment: str) -> None:
        self.host.keyed(f"chart-{number}").get_by_role("button").click()
        self.host.press("Show the right answer")
        expect(self.wall.page.locator(".class-bar.right b")).to_have_text("2")
        self.wall.look(f"{moment}-answers")

    def show_labels(self, moment: str) -> None:
        self.host.shows("{done} of {everyone} have labelled every run", done=2, everyone=2)
        self.host.press("Show everyone's labels")
        expect(self.wall.page.locator(".stack").nth(9)).to_be_in_viewport()
        self.wall.look(f"{moment}-labels")
        for phone in self.phones:
            expect(phone.page.locator("td", has_text="2 ×").first).to_be_visible()


def arrive(phone: Screen, part: Part, moment: str) -> None:
    expect(phone.page.get_by_role("heading", name=loosely(phone.wording(part).title))).to_be_in_viewport()
    phone.look(moment)
    if part.runs or part.show != "board":
        expect(phone.keyed("lesson-stage").locator("article, table").first).to_be_visible()
        phone.look(f"{moment}-stage", phone.keyed("lesson-stage"))


def answer_check(phone: Screen, part: Part) -> None:
    form, words = phone.keyed("lesson-check").get_by_test_id("stForm"), phone.wording(part)
    if words.choices:
        form.get_by_role("radiogroup").get_by_text(loosely(words.answer)).first.click()
    else:
        form.get_by_role("textbox").fill(words.answer)
    form.get_by_test_id("stFormSubmitButton").get_by_role("button").click()
    expect(phone.keyed("lesson-check").get_by_test_id("stAlertContentSuccess")).to_be_visible()


def gather(browser: Browser, lab: Lab, url: str, hosts_locale: str, pictures: Path | None) -> Classroom:
    def screen(name: str, locale: str, width: int, height: int, **more: Any) -> Screen:
        context = browser.new_context(viewport={"width": width, "height": height}, locale=locale, **more)
        return Screen(name, context.new_page(), language_for(locale), pictures)

    host, wall = screen("host", hosts_locale, 1440, 900), screen("wall", hosts_locale, 1920, 1080)
    host.page.goto(access.host_link(lab))
    host.shows("Next turn")
    host.look("step")
    wall.page.context.add_cookies(host.page.context.cookies())  # type: ignore[arg-type]
    wall.page.goto(f"{url}/room?view=projector")
    phones = [screen(f"phone-{locale}", locale, 390, 720, has_touch=True) for locale in ("en", "zh-CN")]
    for phone in phones:
        phone.page.goto(access.join_link(lab))
        phone.page.get_by_label(phone.says("Your name")).fill(phone.name)
        phone.look("join")
        phone.press("Join")
        phone.shows("Next turn")
        phone.look("joined")
    wall.shows("**{n}** joined", n=2)
    wall.look("join")
    return Classroom(lab, url, host, wall, phones)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("lessons", nargs="*", help="such as 5-labelling; all if none is named")
    parser.add_argument("--pictures", type=Path, help="a folder for screenshots")
    parser.add_argument("--host", choices=("en", "zh-CN"), default="zh-CN", help="also the projector's language")
    chosen = parser.parse_args()
    if chosen.pictures:
        chosen.pictures.mkdir(parents=True, exist_ok=True)
    expect.set_options(timeout=PATIENCE_MS)
    workshop = [*REACT_LAB, "serve", "--workshop", "--host=127.0.0.1"]
    with empty_lab() as (lab, folder), served(workshop, folder) as url, chromium(*NO_GPU) as context:
        lessons = course().lessons
        if unknown := set(chosen.lessons) - set(lessons):
            parser.error(f"no lesson {min(unknown)}. Choose from: {', '.join(lessons)}")
        assert context.browser
        room = gather(context.browser, lab, url, chosen.host, chosen.pictures)
        screens = (room.host, room.wall, *room.phones)
        try:
            for name in chosen.lessons or lessons:
                room.teach(lessons[name])
                print(f"Both participants have finished {name}.", flush=True)
        finally:
            for screen in screens:
                screen.look("end")
            faults = [fault for screen in screens for fault in screen.faults]
            faults += [log.read_text() for log in folder.glob("*.log") if "Traceback" in log.read_text()]
            print(*faults, f"{sum(screen.looks for screen in screens)} screens, {len(faults)} faults.", sep="\n")
    return bool(faults)


if __name__ == "__main__":
    sys.exit(main())
