"""How soon a large map is ready, and how smoothly it pans, in the real app and browser.

    .venv/bin/python benchmarks/map_speed.py PATH/TO/suzuki.csv

The sheet is a fully measured one with `yield` as its last column. All but 60 yields are blanked.
Run it on an idle machine.
"""

import argparse
import statistics
import sys
import tempfile
import time
from pathlib import Path

import pandas as pd
from playwright.sync_api import Page, sync_playwright

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
import driving

RESULTS = 60
REPEATS = 3
FRAMES = """() => {
    window.frames = [];
    const tick = (time) => frames.push(time) && (window.ticking = requestAnimationFrame(tick));
    requestAnimationFrame(tick);
}"""


def time_map(page: Page, url: str, sheet: Path) -> float:
    """From the click to the UMAP of a campaign that has had none."""
    page.goto(url)
    driving.upload(page, sheet)
    page.get_by_text("Candidates: suggest only").click()
    page.get_by_text("candidates: the rows of the sheet").wait_for()
    driving.go(page, "Next experiments")
    driving.button(page, "Suggest experiments").wait_for()
    began = time.monotonic()
    driving.button(page, "Suggest experiments").click()
    page.get_by_text("Click a point, or lasso").wait_for()
    driving.wait_for_map(page, Suggested=8)
    return time.monotonic() - began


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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sheet", type=Path)
    table = pd.read_csv(parser.parse_args().sheet, keep_default_na=False)
    with tempfile.TemporaryDirectory() as name, sync_playwright() as playwright:
        page = driving.launch(playwright).new_page(viewport={"width": 1440, "height": 900})
        page.set_default_timeout(600_000)
        seconds, gaps = [], []
        with driving.running_app(Path(name)) as app:
            for repeat in range(1 + REPEATS):
                # One row less each time, so that no part of the last map can be used again.
                sheet, rows = Path(name) / "sheet.csv", table.iloc[repeat:]
                yields = rows["yield"].sample(RESULTS, random_state=repeat)
                rows.assign(**{"yield": yields}).to_csv(sheet, index=False)
                seconds.append(time_map(page, app.url, sheet))
                gaps += time_pan(page)
    print(f"{len(table):,} points. The first map after a start: {seconds[0]:.1f} s.")
    print(f"Warm, from the click: {', '.join(f'{each:.1f}' for each in seconds[1:])} s.")
    usual, slow = statistics.median(gaps), statistics.quantiles(gaps, n=20)[-1]
    print(f"A frame of a pan: median {usual:.0f} ms, 95% {slow:.0f} ms, worst {max(gaps):.0f} ms.")


if __name__ == "__main__":
    main()
