"""The cases of `corners.py` for the app, with a real server and browser and its workers loaded."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from urllib.parse import urlsplit

import psutil
from corner_sheets import FLOW, LONG, PLAIN, REPLAYED, SUGGESTIONS, Case, Screen, Stopwatch
from playwright.sync_api import Page, sync_playwright
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
import driving

_AT_REST = "document.querySelector('[data-test-script-state=notRunning]')"


class App:
    """It has one campaign at a time, since campaigns learn from each other."""

    def __init__(self, page: Page, server: driving.Server) -> None:
        self.page, self._server = page, server
        self._screen: Screen | None = None
        self._draws = 0
        page.on("websocket", lambda socket: socket.on("framereceived", self._count_draw))

    def _count_draw(self, frame: bytes | str) -> None:
        """The page itself does not always show that it is being drawn, but the server says so."""
        assert isinstance(frame, bytes)
        message = ForwardMsg.FromString(frame)
        if message.WhichOneof("type") == "script_finished":
            self._draws += message.script_finished != ForwardMsg.FINISHED_EARLY_FOR_RERUN

    @contextmanager
    def redrawing(self) -> Iterator[None]:
        """Wait until what is done within has had the page drawn to its end."""
        before = self._draws
        yield
        while self._draws == before:
            self.page.wait_for_timeout(10)
        self.page.wait_for_function(_AT_REST, polling=20)

    def go(self, title: str) -> None:
        if title.lower().startswith(urlsplit(self.page.url).path.strip("/") or "campaigns"):
            return
        number, titles = next(each for each in enumerate(driving.STEPS, 1) if title in each[1])
        links = [self.page.get_by_role("link", name=title, exact=True)]
        if title == titles[0]:
            links = [driving.step_link(self.page, number)]
        elif not links[0].count():
            links.insert(0, driving.step_link(self.page, number))
        for link in links:
            with self.redrawing():
                link.click()

    def press(self, name: str) -> None:
        with self.redrawing():
            driving.button(self.page, name).click()

    def wait_for(self, text: str) -> None:
        self.page.get_by_text(text).first.wait_for()

    def rest(self) -> None:
        """Wait for the workers to finish."""
        processes: list[psutil.Process] = self._server.process.children()
        while any(p.cpu_percent(0.1) > 5 or p.status() == psutil.STATUS_RUNNING for p in processes):
            pass

    def clear(self) -> None:
        """Erase the campaign, which also ends the work on it, and go to the first page."""
        if self._screen:
            self.go("History")
            self.press("Delete the campaign")
            self.go("Campaigns")
            self.page.get_by_text("1 deleted campaign").click()
            driving.button(self.page, "Erase for good").click()
            self.press("Erase it")
        self._screen = None
        self.rest()

    def upload(self, screen: Screen, path: Path, lands_at: str) -> None:
        driving.upload(self.page, path)
        self.wait_for(lands_at)
        self.page.wait_for_function(_AT_REST, polling=20)
        self._screen = screen

    def show(self, screen: Screen, title: str) -> None:
        """Go to this page of the screen's campaign, which is uploaded unless it is open."""
        if self._screen is None or replace(self._screen, folder=screen.folder) != screen:
            self.clear()
            screen.campaign().save(path := screen.folder / "uploaded.gollum")
            self.upload(screen, path, "Suggest experiments")
        self.go(title)

    def show_fitted(self, screen: Screen) -> None:
        self.show(screen, "Insights")
        for name in ("Fit the model", "Update the model"):
            if driving.button(self.page, name).count():
                self.press(name)
                self.page.locator(".js-plotly-plot").first.wait_for()
        self.rest()


@contextmanager
def started(folder: Path) -> Iterator[App]:
    with sync_playwright() as playwright, driving.running_app(folder) as server:
        page = driving.launch(playwright).new_page(viewport={"width": 1440, "height": 900})
        page.set_default_timeout(0)
        app = App(page, server)
        page.goto(server.url)
        app.wait_for("Open the example")
        while len(server.process.children()) < 2:
            page.wait_for_timeout(100)
        app.rest()
        yield app


def read(app: App, screen: Screen, stopwatch: Stopwatch) -> None:
    path = screen.saved(screen.table)
    app.clear()
    with stopwatch():
        app.upload(screen, path, "The sheet as it was read")


def reopen(app: App, screen: Screen, stopwatch: Stopwatch) -> None:
    screen.campaign().save(path := screen.folder / "saved.gollum")
    app.clear()
    with stopwatch():
        app.upload(screen, path, "Suggest experiments")


def opening(title: str) -> Callable[..., None]:
    def case(app: App, screen: Screen, stopwatch: Stopwatch) -> None:
        titles = next(each for each in driving.STEPS if title in each)
        start = "Results" if title == "Next experiments" else "Next experiments"
        app.show(screen, start if title == titles[0] else titles[0])
        with stopwatch():
            app.go(title)

    return case


def type_result(app: App, screen: Screen, stopwatch: Stopwatch) -> None:
    """Until the page says that it is saved."""
    app.show(screen, "Results")
    driving.result_box(app.page, 0).fill("51.25")
    with stopwatch(), app.redrawing():
        app.page.keyboard.press("Enter")
        app.page.locator(".frame input.saving").wait_for(state="detached")


def merge(app: App, screen: Screen, stopwatch: Stopwatch) -> None:
    path = screen.saved(screen.later)
    app.show(screen, "Results")
    with stopwatch():
        driving.upload(app.page, path)
        app.press("Merge into the campaign")
        app.page.get_by_text("Merging saves what is ticked").wait_for(state="detached")


def downloading(title: str, name: str) -> Callable[..., None]:
    def case(app: App, screen: Screen, stopwatch: Stopwatch) -> None:
        app.show(screen, title)
        with stopwatch():
            driving.download(app.page, name)

    return case


def suggesting(until: str) -> Callable[..., None]:
    def case(app: App, screen: Screen, stopwatch: Stopwatch) -> None:
        app.clear()
        app.show(screen, "Next experiments")
        size = app.page.get_by_role("spinbutton", name="How many experiments")
        size.fill(str(screen.batch))
        size.press("Enter")
        with stopwatch():
            driving.button(app.page, "Suggest experiments").click()
            app.wait_for(until)

    return case


def verdict(app: App, screen: Screen, stopwatch: Stopwatch) -> None:
    """From the click that fits."""
    app.show(screen, "Insights")
    app.page.get_by_role("tab", name="Can I trust it").click()
    app.wait_for("The model has not been checked yet")
    with stopwatch():
        driving.button(app.page, "Fit the model").click()
        app.wait_for("The results are split into")


def profiler(app: App, screen: Screen, stopwatch: Stopwatch) -> None:
    """Opening the page on a fitted model, which draws all three."""
    app.show_fitted(screen)
    with stopwatch():
        app.go("Profiler")
        if (unproven := app.page.get_by_text("Show the unproven curves")).count():
            unproven.click()
        app.page.locator(".contour-frame .xtitle").wait_for()
        app.wait_for("Operating window")
        app.page.wait_for_function(_AT_REST, polling=20)


def report(app: App, screen: Screen, stopwatch: Stopwatch) -> None:
    app.show_fitted(screen)
    with stopwatch():
        driving.download(app.page, "Report")


def replay(app: App, screen: Screen, stopwatch: Stopwatch) -> None:
    app.show(screen, "Insights")
    app.page.get_by_role("tab", name="Replay").click()
    size = app.page.get_by_role("spinbutton", name="Runs a round")
    size.fill("24")
    size.press("Enter")
    with stopwatch():
        driving.button(app.page, "Start the replay").click()
        app.wait_for("searches a method among")


_SUGGESTING = {name: (screen, suggesting("Accept and run")) for name, screen in SUGGESTIONS.items()}
_HEAVY = ("suggest with many parameters", "suggest for two goals")
"""These come last: erasing one can end the worker, and the next case would then start it again."""
CASES: dict[str, Case] = {
    "open": (LONG, reopen),
    "read": (LONG, read),
    **{f"page: {title}": (LONG, opening(title)) for step in driving.STEPS for title in step},
    "type a result": (LONG, type_result),
    "save": (LONG, downloading("History", "Download the campaign")),
    "export the runs": (LONG, downloading("Results", "Excel")),
    "import results": (LONG, merge),
    **{name: case for name, case in _SUGGESTING.items() if name not in _HEAVY},
    # The worker keeps its fits, so these have results of their own.
    "suggest, until the map": (replace(PLAIN, levels=5), suggesting("UMAP of the latent space")),
    "fit, until the verdict": (replace(FLOW, levels=7), verdict),
    "profiler, contour and window": (replace(FLOW, levels=7), profiler),
    "report of a fitted model": (replace(FLOW, levels=7), report),
    "replay": (REPLAYED, replay),
    **{name: _SUGGESTING[name] for name in _HEAVY},
}
