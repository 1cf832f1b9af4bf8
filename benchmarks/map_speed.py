"""How soon the map follows the suggestions, and how smoothly it pans, in the real app and browser.

    .venv/bin/python benchmarks/map_speed.py DIR/bh1.csv DIR/suzuki.csv

Each sheet is a fully measured one with a column `yield`, of which all but 60 are blanked. A first
map has both layouts to make, and shows the pretrained one until the verdict is in. A later map
follows one more result. The times are from the frame that shows the suggestions to the frame that
shows the new layout. Run it on an idle machine. It fails if a median misses its target.
"""

import argparse
import statistics
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

import pandas as pd
from playwright.sync_api import Page, sync_playwright

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
import driving
from speed import TABLE, timing

RESULTS = 60
REPEATS = 3
SMALL, SMALL_TARGET, LARGE_TARGET = 1_000, 1.0, 3.0
"""The seconds that a map may take, up to so many points and beyond."""
LAYOUT = f"{driving.PLOT}?.layout?.uirevision"
NAMED = "document.querySelector('.annotation')?.textContent.startsWith('Best:')"
FRAMES = """() => {
    window.frames = [];
    const tick = (time) => frames.push(time) && (window.ticking = requestAnimationFrame(tick));
    requestAnimationFrame(tick);
}"""


def suggest(page: Page, size: int) -> list[float]:
    """The seconds from a new table of this size to a new layout, and to one with a best region."""
    box = page.get_by_role("spinbutton", name="How many experiments")
    box.fill(str(size))
    box.press("Enter")
    page.wait_for_timeout(1000)
    page.evaluate(f"window.before = {LAYOUT}")
    # The figure is handed to Plotly and drawn within one frame.
    moved = f"{LAYOUT} && {LAYOUT} != before"
    with timing(page, f"{TABLE}?.rows.length == {size}", moved, f"{moved} && {NAMED}") as seconds:
        driving.button(page, "Suggest experiments").click()
    page.get_by_text("Predicts to about").wait_for()
    page.get_by_text("Click a point, or lasso").wait_for()
    return [each - seconds[0] for each in seconds[1:]]


def time_maps(page: Page, url: str, sheet: Path) -> dict[str, float]:
    page.goto(url)
    driving.upload(page, sheet)
    page.get_by_text("Candidates: suggest only").click()
    page.get_by_text("candidates: the rows of the sheet").wait_for()
    driving.go(page, "Next experiments")
    first, named = suggest(page, 8)
    driving.type_results(page, ["70"])
    page.get_by_text("Out of date").wait_for()
    later, _ = suggest(page, 10)
    return {"first map": first, "its regions, after the verdict": named, "later map": later}


def time_pan(page: Page) -> list[float]:
    """The milliseconds between frames, while the map is dragged and let go."""
    page.wait_for_timeout(1500)
    box = page.locator(".nsewdrag").first.bounding_box()
    assert box
    x, y = box["x"] + 150, box["y"] + 150
    page.mouse.move(x, y)
    page.mouse.down()
    page.evaluate(FRAMES)
    page.mouse.move(x + 120, y + 120, steps=120)
    page.mouse.up()
    page.wait_for_timeout(50)
    times = page.evaluate("cancelAnimationFrame(ticking), frames")
    assert page.evaluate(f"{driving.PLOT}.layout.xaxis.range[0]") < -0.1
    return list(pd.Series(times).diff().dropna())


def measure(page: Page, url: str, table: pd.DataFrame, sheet: Path) -> bool:
    """Print the figures for one table, and say whether they meet the target."""
    seconds: defaultdict[str, list[float]] = defaultdict(list)
    gaps = []
    for repeat in range(1 + REPEATS):
        # One row less each time, so that no part of the last map can be used again.
        rows = table.iloc[repeat:]
        yields = rows["yield"].sample(RESULTS, random_state=repeat)
        rows.assign(**{"yield": yields}).to_csv(sheet, index=False)
        for name, taken in time_maps(page, url, sheet).items():
            seconds[name].append(taken)
        gaps += time_pan(page)
    target = SMALL_TARGET if len(table) <= SMALL else LARGE_TARGET
    print(f"{len(table):,} points, with a target of {target} s after the suggestions.")
    # The first time warms up, and is not counted.
    medians = {name: statistics.median(each[1:]) for name, each in seconds.items()}
    for name, each in seconds.items():
        print(f"  {name}: median {medians[name]:.2f} s, worst {max(each[1:]):.2f} s.")
    usual, slow = statistics.median(gaps), statistics.quantiles(gaps, n=20)[-1]
    print(
        f"  A frame of a pan: median {usual:.0f} ms, 95% {slow:.0f} ms, worst {max(gaps):.0f} ms."
    )
    return max(medians["first map"], medians["later map"]) <= target


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sheets", type=Path, nargs="+")
    met = []
    for path in parser.parse_args().sheets:
        table = pd.read_csv(path, keep_default_na=False)
        with tempfile.TemporaryDirectory() as name, sync_playwright() as playwright:
            page = driving.launch(playwright).new_page(viewport={"width": 1440, "height": 900})
            page.set_default_timeout(600_000)
            with driving.running_app(Path(name)) as app:
                met.append(measure(page, app.url, table, Path(name) / "sheet.csv"))
    sys.exit(not all(met))


if __name__ == "__main__":
    main()
