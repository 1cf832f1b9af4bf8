"""How long a chemist waits, and how much memory the app takes, with the default settings.

    .venv/bin/python benchmarks/speed.py PATH/TO/bh1.csv

The sheet is a fully measured one with `yield` as its last column. All but 60 yields are blanked.
Run it on an idle machine, after the app has drawn one UMAP, so that the model is on disk.
"""

import argparse
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import pandas as pd
import psutil
from playwright.sync_api import Locator, Page, sync_playwright

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
import driving

RESULTS = 60
REPEATS = 7
READING_SECONDS = 10
FIRST = f"first suggestions, after {READING_SECONDS} s on the first page (s)"
TARGETS = {
    "first page, from the command (s)": 3.0,
    FIRST: 2.0,
    "new suggestions, from the click (s)": 1.0,
    "UMAP, after the suggestions (s)": 3.0,
    "verdict, after the suggestions (s)": None,
    "click: colour the map (s)": 0.3,
    "click: Data (s)": 0.3,
    "click: Template (s)": 0.3,
    "click: Results (s)": 0.3,
    "click: Next experiments (s)": 0.3,
    "gollum-lab suggest, cold (s)": 6.0,
    "peak memory, app and workers (GB)": 2.0,
}
TABLE = (
    "[...document.querySelectorAll('[class*=st-key-runs] *')]"
    ".find(each => each.shadowRoot)?.shadowRoot.querySelector('tbody')"
)
figures: defaultdict[str, list[float]] = defaultdict(list)

# Timed inside the page, from the press to the first frame in which each condition holds.
STOPWATCH = """conditions => {
    window.times = conditions.map(() => null);
    document.addEventListener("pointerdown", () => {
        const start = performance.now();
        const look = () => {
            conditions.forEach((condition, i) => {
                if (times[i] === null && eval(condition)) times[i] = performance.now() - start;
            });
            if (times.includes(null)) requestAnimationFrame(look);
        };
        requestAnimationFrame(look);
    }, {once: true, capture: true});
}"""


@contextmanager
def timing(page: Page, *conditions: str) -> Iterator[list[float]]:
    """The seconds from the next click until each JavaScript condition holds."""
    seconds: list[float] = []
    page.evaluate(STOPWATCH, list(conditions))
    yield seconds
    page.wait_for_function("!times.includes(null)", polling=100)
    seconds += [each / 1000 for each in page.evaluate("times")]
    page.wait_for_timeout(500)


def says(text: str) -> str:
    return f"document.body.textContent.includes({text!r})"


def watch_memory(app: psutil.Process) -> None:
    peak = figures["peak memory, app and workers (GB)"] = [0.0]
    with suppress(psutil.NoSuchProcess):
        while True:
            total = sum(each.memory_info().rss for each in [app, *app.children(recursive=True)])
            peak[0] = max(peak[0], total / 1e9)
            time.sleep(0.1)


def time_fits(page: Page) -> None:
    """Each fit follows a corrected result, so that nothing of the last fit can be reused."""
    for repeat in range(REPEATS):
        driving.go(page, "Results")
        page.get_by_text("Every run so far").wait_for()
        page.wait_for_timeout(500)
        driving.type_results(page, [str(40 + repeat)])
        page.wait_for_timeout(500)
        driving.go(page, "Next experiments")
        page.get_by_text("Out of date").wait_for()
        # A batch of another size shows in the table even if its best runs are the same.
        size = page.get_by_role("spinbutton", name="How many experiments")
        size.fill(str(9 - repeat % 2))
        size.press("Enter")
        page.wait_for_timeout(1000)
        position = f"{driving.PLOT}?._fullData?.[0].x[0]"
        table = f"{TABLE}?.rows.length"
        page.evaluate(f"window.before = [{table}, {position}]; window.checked = false")
        changed = [
            f"({now} || before[{i}]) != before[{i}]" for i, now in enumerate([table, position])
        ]
        checking = says("Checking how well")
        verdict = f"(window.checked ||= {checking}) && {says('Predicts to about')}"
        with timing(page, *changed, verdict) as seconds:
            driving.button(page, "Suggest experiments").click()
        figures["new suggestions, from the click (s)"].append(seconds[0])
        figures["UMAP, after the suggestions (s)"].append(seconds[1] - seconds[0])
        figures["verdict, after the suggestions (s)"].append(seconds[2] - seconds[0])


def link_to(page: Page, title: str) -> Locator:
    """Where it takes two clicks to get to a page, this makes the first."""
    number, titles = next(each for each in enumerate(driving.STEPS, start=1) if title in each[1])
    link: Locator = driving.step_link(page, number)
    if title == titles[0]:
        return link
    link.click()
    link = page.get_by_role("link", name=title, exact=True)
    link.wait_for()
    page.wait_for_timeout(500)
    return link


def time_clicks(page: Page) -> None:
    drawn = {
        "Data": says("The sheet as it was read"),
        "Template": "document.querySelector('.say.sample') && document.querySelector('textarea')",
        "Results": f"{says('Every run so far')} && {TABLE}",
        "Next experiments": "document.querySelector('.scatterlayer .point')",
    }
    for _ in range(REPEATS):
        for colour, title in (("Uncertainty", "uncertainty"), ("Yield", "yield")):
            bar = f"document.querySelector('.cbtitle')?.textContent.startsWith({title!r})"
            with timing(page, bar) as seconds:
                driving.colour_by(page, colour)
            figures["click: colour the map (s)"] += seconds
        for title, condition in drawn.items():
            link = link_to(page, title)
            with timing(page, condition) as seconds:
                link.click()
            figures[f"click: {title} (s)"] += seconds


def time_app(folder: Path, sheet: Path) -> None:
    with sync_playwright() as playwright:
        browser = driving.launch(playwright)
        for repeat in range(3):
            page = browser.new_page(viewport={"width": 1440, "height": 900})
            page.set_default_timeout(120_000)
            # A home of its own, or the campaign would learn from its copies.
            (home := folder / f"start {repeat}").mkdir()
            began = time.monotonic()
            with driving.running_app(home) as app:
                page.goto(app.url)
                page.get_by_text("Open the example").wait_for()
                figures["first page, from the command (s)"].append(time.monotonic() - began)
                if repeat == 2:
                    threading.Thread(target=watch_memory, args=[app.process], daemon=True).start()
                time_first_suggestions(page, sheet)
                if repeat == 2:
                    use_app(page)
            page.close()


def time_first_suggestions(page: Page, sheet: Path) -> None:
    page.wait_for_timeout(1000 * READING_SECONDS)
    driving.upload(page, sheet)
    page.get_by_text("Candidates: suggest only").click()
    page.get_by_text("candidates: the rows of the sheet").wait_for()
    driving.go(page, "Next experiments")
    with timing(page, says("Accept and run")) as seconds:
        driving.button(page, "Suggest experiments").click()
    figures[FIRST] += seconds


def use_app(page: Page) -> None:
    page.get_by_text("UMAP of the latent space").wait_for()
    page.get_by_text("Predicts to about").wait_for()
    time_fits(page)
    time_clicks(page)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sheet", type=Path)
    table = pd.read_csv(parser.parse_args().sheet)
    table["yield"] = table["yield"].sample(RESULTS, random_state=0)
    with tempfile.TemporaryDirectory() as name:
        sheet = Path(name) / "sheet.csv"
        table.to_csv(sheet, index=False)
        time_app(Path(name), sheet)
        for _ in range(3):
            began = time.monotonic()
            subprocess.run([*driving.COMMAND, "suggest", sheet], capture_output=True, check=True)
            figures["gollum-lab suggest, cold (s)"].append(time.monotonic() - began)

    print("| what | median | worst | n | target |\n| --- | ---: | ---: | ---: | ---: |")
    missed = False
    for what, target in TARGETS.items():
        values = figures[what]
        median = statistics.median(values)
        print(f"| {what} | {median:.2f} | {max(values):.2f} | {len(values)} | {target or ''} |")
        missed |= target is not None and median >= target
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
