"""Kills the real app or its worker at random moments, and checks that nothing confirmed is lost.

    .venv/bin/python benchmarks/kills.py [--kills 50]

A result is confirmed once the page shows its run as done.
"""

import argparse
import random
import sys
import tempfile
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil
from playwright.sync_api import Page, expect, sync_playwright

from gollum_core.campaign.edits.example import example_campaign
from gollum_core.campaign.storage import store
from gollum_core.campaign.storage.folder import Shelf

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
import driving

ROWS = 6_000


class Trial:
    def __init__(self, folder: Path, page: Page, seed: int) -> None:
        self.folder, self.page, self.chance = folder, page, random.Random(seed)
        self.shelf = Shelf(folder / "home" / "campaigns")
        self.campaign = self.shelf.add(example_campaign(60))
        self.confirmed: dict[int, float] = {}
        self.counts: Counter[str] = Counter()
        self.sheet = folder / "imported.csv"
        rows = (f"L{i % 60},B{i // 60},{self.chance.uniform(0, 99):.1f}\n" for i in range(ROWS))
        self.sheet.write_text("ligand,base,yield\n" + "".join(rows))

    def until_suggested(self) -> float:
        """Press the button, and return the seconds until the campaign's file has new drafts."""
        path, began = self.shelf.path(self.campaign), time.monotonic()
        fitted = store.load(path).setup.fitted
        driving.button(self.page, "Suggest experiments").click()
        while store.load(path).setup.fitted == fitted:
            assert time.monotonic() - began < 300, "the worker did not come back"
            time.sleep(0.05)
        return time.monotonic() - began

    def confirm_a_result(self) -> None:
        """Correct a result on the Results page, which also makes the next fit a new one."""
        driving.go(self.page, "Results")
        driving.shows(self.page, "Every run so far")
        row, value = self.chance.randrange(10), round(self.chance.uniform(0, 99), 3)
        run = int(driving.cell(self.page, row, 0).text_content())
        box = driving.result_box(self.page, row)
        box.fill(str(value))
        box.blur()
        expect(box).not_to_have_class("saving")
        self.confirmed[run] = value
        self.counts["results confirmed"] += 1
        driving.go(self.page, "Next experiments")

    def during_a_fit(self, app: Any, victim: str) -> None:
        self.confirm_a_result()
        self.until_suggested()
        self.confirm_a_result()
        warm = self.until_suggested()
        self.confirm_a_result()
        driving.button(self.page, "Suggest experiments").click()
        time.sleep(self.chance.uniform(0, 1.2 * warm))
        self.kill(app, victim, "a fit")

    def during_an_import(self, app: Any) -> None:
        self.page.goto(app.url)
        began = time.monotonic()
        driving.upload(self.page, self.sheet)
        driving.shows(self.page, "Check the columns")
        taken = time.monotonic() - began
        self.counts["imports confirmed"] += 1
        self.page.goto(app.url)
        driving.shows(self.page, "Start from your sheet")
        driving.upload(self.page, self.sheet)
        time.sleep(self.chance.uniform(0, 0.5 * taken))
        self.kill(app, "app", "an import")

    def kill(self, app: Any, victim: str, during: str) -> None:
        workers = app.process.children(recursive=True)
        if victim == "app":
            app.process.kill()
            _, alive = psutil.wait_procs(workers, timeout=1)
            deadline = time.monotonic() + 60
            while any(map(is_running, alive)):
                assert time.monotonic() < deadline, "a worker outlived the app"
                time.sleep(0.1)
        else:
            # The fitter is the worker that does not have UMAP's settings.
            next(w for w in workers if "NUMBA_THREADING_LAYER" not in w.environ()).kill()
        self.counts[f"kills of the {victim} during {during}"] += 1
        self.check()

    def check(self) -> None:
        states = {entry.id: store.load(self.shelf.path(entry.id)) for entry in self.shelf.entries()}
        state = states.pop(self.campaign)
        stored = {run.id: state.measurement(run).value for run in state.runs}
        assert all(stored[run] == value for run, value in self.confirmed.items())
        assert all(len(each.values()) == ROWS for each in states.values())
        assert len(states) >= self.counts["imports confirmed"]
        self.counts["imports that finished before their kill"] = (
            len(states) - self.counts["imports confirmed"]
        )


def is_running(process: psutil.Process) -> bool:
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
    return False


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=50)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    expect.set_options(timeout=120_000)
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        page = driving.launch(playwright).new_page(viewport={"width": 1440, "height": 900})
        page.set_default_timeout(120_000)
        trial = Trial(Path(folder), page, options.seed)
        # The fit after a killed worker shows that it has come back.
        for _ in range(options.kills // 5):
            with driving.running_app(Path(folder)) as app:
                page.goto(f"{app.url}/next?campaign={trial.campaign}")
                for victim in ("worker", "worker", "app"):
                    trial.during_a_fit(app, victim)
            for _ in range(2):
                with driving.running_app(Path(folder)) as app:
                    trial.during_an_import(app)
            print(dict(trial.counts), file=sys.stderr, flush=True)
    print("No confirmed result was lost, every campaign opened, and no worker outlived the app.")
    for what, count in sorted(trial.counts.items()):
        print(f"{what}: {count}")


if __name__ == "__main__":
    main()
