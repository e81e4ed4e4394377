"""The manual's walk from unlabelled runs to a tested difference."""

import re

from playwright.sync_api import expect

from react_core.services.lab import open_lab
from react_core.services.labels.studies import study_named, study_run_ids
from react_core.store.runs import load_runs
from tests.pages.step_support import use_model
from tests.pages.test_label import sign_in
from tests.stub_server import StubServer, prompt_of


def judging(body):
    run = prompt_of(body).rpartition("BEGIN")[2]
    label = "bad_search" if "Search[" in run else "from_memory"
    return f"Why: So it reads.\nLabel: {label}\nTurn: 1\nQuote: {run.partition('Thought 1: ')[2][:80]}"


def test_from_notes_to_corrected_shares_and_a_difference(app, no_recordings, mirror):
    lab = open_lab("first")
    with StubServer(judging) as server:
        use_model(server.spec())
        page = app.open("/import?what=packs")
        page.locator("[class*=st-key-pack-hotpotqa-runs] button").click()
        page.get_by_role("link", name="See the runs").click()
        page.get_by_role("combobox", name="Outcome").click()
        page.get_by_role("option", name="Wrong").click()
        page.keyboard.press("Escape")
        expect(page.get_by_text(re.compile(r"runs: [\d,]+ wrong$"))).to_be_visible()
        page.get_by_role("button", name="Start a study").click()
        page.get_by_role("combobox", name="Modes").click()
        page.get_by_role("option", name="None yet").click()
        page.get_by_role("button", name="Draw the sample").click()
        page.get_by_role("link", name="Start reading").click()
        sign_in(page, "first")

        runs = list(load_runs(lab.db, study_run_ids(lab, study_named(lab, "Study 1"))[:14]))
        for run in runs:
            expect(page.locator("h1[data-run]")).to_have_attribute("data-run", run.id)
            note = page.get_by_role("textbox", name="Note", exact=True)
            note.fill("invented a fact from memory" if run.setup.style == "cot" else "the search found nothing")
            note.press("Enter")
        expect(page.locator(".saving")).to_have_text("All saved")
        page.get_by_text("Notes", exact=True).click()
        for word, title in (("memory", "From memory"), ("search", "Bad search")):
            page.locator(".board header", has_text=word).get_by_role("checkbox").check()
            page.get_by_role("button", name="Make a mode").click()
            page.get_by_role("dialog").get_by_label("Name").fill(title)
            page.keyboard.press("Enter")
            expect(page.get_by_text(f"✓ {title}")).to_be_visible()

        page.get_by_role("button", name="Have a judge label the rest").click()
        page.get_by_role("button", name="Judge 100 runs").click()
        expect(page.get_by_role("button", name="Judge 566 runs")).to_be_visible()
        page.get_by_role("link", name="See the corrected shares").click()
        expect(page.get_by_role("row").filter(has_text="From memory").first).to_contain_text("100")
        expect(page.get_by_text("Share of the filter").first).to_contain_text("(wrong)")
        page.get_by_role("link", name=re.compile("Compare .*CoT")).click()
        page.wait_for_url("**/compare?*")
        expect(page.get_by_role("row").filter(has_text="Bad search")).to_be_visible()

    page.goto(f"{app.url}/import?what=labels")
    sheet = "run_id,label\n" + "".join(f"{run.id},Bad search\n" for run in runs)
    page.get_by_text("These are a judge").click()
    page.locator("input[type=file]").set_input_files({"name": "theirs.csv", "mimeType": "", "buffer": sheet.encode()})
    page.get_by_role("button", name="Import the judge").click()
    page.get_by_role("link", name="Check the judge").click()
    agreed = sum(run.setup.style != "cot" for run in runs)
    expect(page.get_by_role("row").filter(has_text="theirs")).to_contain_text(f"14{agreed}")
