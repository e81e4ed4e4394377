"""Retakes docs/images in a new, empty lab: `python -m scripts.take_screenshots [PORT]`. Needs `make dev` and Chromium.

Every run in the pictures is a shipped recording. No model is called, and no label is given.
"""

import io
import os
import shutil
import sys
from collections.abc import Iterator
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image
from playwright.sync_api import Page, sync_playwright

from tests.pages.navigation_support import from_menu
from tests.support import ROOT, free_port, serving

_SETTLED = """() => document.querySelector("[data-testid=stApp]").dataset.testScriptState === "notRunning"
    && !document.querySelector("[data-testid=stSkeleton]")"""


def press(page: Page, name: str) -> None:
    page.get_by_role("button", name=name).first.click()


def tour(page: Page, url: str) -> Iterator[tuple[str, str]]:
    """Goes to each view, and gives the picture's name and a text that shows once the view is complete."""
    page.goto(url)
    press(page, "Run to the end")
    page.get_by_role("link", name="Why was it right?").wait_for()
    press(page, "The search lies")
    yield "step", "Why did it fail?"
    page.get_by_role("button", name="What the model saw").last.click()
    yield "prompt", "Raw reply"
    page.keyboard.press("Escape")

    from_menu(page, "Compare")
    yield "compare", "Why was it right?"

    page.goto(f"{url}/experiments")
    yield "experiments", "By kind"

    page.goto(f"{url}/label?batch=recorded-3b")
    page.get_by_role("combobox", name="Your name").fill("guest")
    page.get_by_role("option").first.click()
    for number in count(1):
        page.get_by_text(f"Run {number} of").wait_for()
        heading = page.locator(".stage > header").inner_text()
        wrong_react = "Wrong" in heading and "ReAct ·" in heading and "CoT-SC" not in heading
        if wrong_react and page.get_by_role("article").count() in (3, 4):
            break
        page.keyboard.press("ArrowRight")
    yield "label", "All saved"

    from_menu(page, "Diagnose")
    press(page, "See the diagnosis")
    yield "diagnose", "Confirmed by forks"

    page.goto(f"{url}/failure-modes")
    yield "failure-modes", "Model-labelled"

    page.goto(f"{url}/lessons?lesson=1-loop&part=1")
    yield "lesson", "I need to search The Little Mermaid"


def save(page: Page, name: str) -> None:
    page.mouse.move(0, 0)
    page.wait_for_function(_SETTLED)
    page.wait_for_timeout(1500)  # Charts and fonts come after the script has ended.
    picture = Image.open(io.BytesIO(page.screenshot())).convert("RGB")
    # Maximum coverage keeps the labels' small patches of colour, which the default method merges.
    small = picture.quantize(256, Image.Quantize.MAXCOVERAGE, kmeans=1, dither=Image.Dither.NONE)
    small.save(file := ROOT / "docs" / "images" / f"{name}.png", optimize=True)
    print(f"{file.name}: {file.stat().st_size // 1000} KB")


def main(port: int) -> None:
    command = [sys.executable, "-m", "react_core", "serve", "--port", str(port)]
    with TemporaryDirectory() as folder, sync_playwright() as playwright:
        settings = {name: value for name, value in os.environ.items() if not name.startswith("REACT_LAB_")}
        settings |= {"REACT_LAB_HOME": folder, "STREAMLIT_SERVER_HEADLESS": "true"}
        with serving(command, port, Path(folder, "server.log"), env=settings, cwd=folder):
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=["--disable-gpu"])
            page = browser.new_page(viewport={"width": 1440, "height": 900}, reduced_motion="reduce")
            page.set_default_timeout(60_000)
            for name, text in tour(page, f"http://127.0.0.1:{port}"):
                page.get_by_text(text).first.wait_for()
                save(page, name)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else free_port())
