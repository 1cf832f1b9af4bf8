"""How soon the profiler and its contour follow a move, in the real app and browser.

    .venv/bin/python benchmarks/profiler_speed.py [small] [large]

The campaigns are made up. Each move is of an amount that is not on the contour, so that all curves
and the whole contour are predicted and drawn anew. Run it on an idle machine.
"""

import argparse
import statistics
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from playwright.sync_api import Page, sync_playwright

from gollum_core import Campaign

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
import driving
from made_up_flow import flow_screen

MOVES = 20
MOVE = """async (slider, key) => {
    const plot = document.querySelector(".contour-frame");
    const curves = new Promise((done) =>
        new MutationObserver(done).observe(slider, { attributeFilter: ["aria-valuetext"] }));
    const contour = new Promise((done) => plot.once("plotly_afterplot", done));
    const began = performance.now();
    slider.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
    await Promise.all([curves, contour]);
    await new Promise((painted) => requestAnimationFrame(() => setTimeout(painted)));
    return performance.now() - began;
}"""


def small() -> Campaign:
    return Campaign.from_table(flow_screen(), {"yield": "max"}, limits={"ton": (30, None)})


def large() -> Campaign:
    generator, runs = np.random.default_rng(0), 500
    amounts, ligands = generator.uniform(0, 1, (runs, 8)), generator.integers(30, size=runs)
    table = pd.DataFrame((10 + 90 * amounts).round(1), columns=[f"amount {n}" for n in range(8)])
    table["ligand"] = [f"L{number}" for number in ligands]
    parameters = list(table.columns)
    for name in ("yield", "purity", "selectivity"):
        misses = (amounts - generator.uniform(0.3, 0.7, 8)) ** 2 @ np.linspace(3, 0.2, 8)
        found = (95 - ligands) * np.exp(-misses) + generator.normal(0, 1, runs)
        table[name] = found.clip(0, 100).round(1)
    limits = {"purity": (40.0, None), "selectivity": (40.0, None)}
    return Campaign.from_table(table, {"yield": "max"}, parameters, limits=limits)


def time_moves(page: Page, app: driving.Server, file: Path) -> str:
    page.goto(app.url)
    driving.upload(page, file)
    page.wait_for_url("**/*campaign=*")
    page.goto(f"{app.url}/profiler?{page.url.split('?')[1]}")
    driving.button(page, "Fit the model").click()
    page.get_by_text("Most robust setting").wait_for()
    page.locator(".contour-frame .xtitle").wait_for()
    # The map's process may still be at work.
    processes = [app.process, *app.process.children(recursive=True)]
    while sum(each.cpu_percent(0.5) for each in processes) > 5:
        pass
    on_contour = page.locator(".contour-frame :is(.xtitle, .ytitle)").all_text_contents()
    sliders = page.get_by_role("slider").all()
    slider = next(each for each in sliders if each.get_attribute("aria-label") not in on_contour)
    slider.evaluate(MOVE, "Home")

    browser = page.context.new_cdp_session(page)
    browser.send("Performance.enable", {"timeDomain": "threadTicks"})

    def used() -> list[float]:
        metrics = {m["name"]: m["value"] for m in browser.send("Performance.getMetrics")["metrics"]}
        own, *workers = (sum(each.cpu_times()[:2]) for each in processes)
        return [own, sum(workers), metrics["TaskDuration"]]

    before = used()
    times = [slider.evaluate(MOVE, "ArrowRight") for _ in range(MOVES)]
    own, workers, drawing = 1000 * (np.array(used()) - before) / MOVES
    return (
        f"median {statistics.median(times):.0f} ms, worst {max(times):.0f} ms. Processor time a "
        f"move: the app {own:.0f} ms, its workers {workers:.0f} ms, the page {drawing:.0f} ms."
    )


def main() -> None:
    campaigns = {"small": small, "large": large}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sizes", nargs="*", help="small, large or both")
    for size in parser.parse_args().sizes or campaigns:
        with tempfile.TemporaryDirectory() as name, sync_playwright() as playwright:
            campaign, file = campaigns[size](), Path(name) / "campaign.gollum"
            campaign.save(file)
            page = driving.launch(playwright).new_page(viewport={"width": 1280, "height": 720})
            page.set_default_timeout(1_200_000)
            with driving.running_app(Path(name)) as app:
                said = time_moves(page, app, file)
        state = campaign.state
        print(f"{len(state.values())} runs, {len(state.parameters)} parameters: {said}")


if __name__ == "__main__":
    main()
