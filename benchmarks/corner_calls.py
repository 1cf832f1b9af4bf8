"""The cases of `corners.py` for `Campaign`, in a process that has loaded the language model."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from corner_sheets import FLOW, LONG, PLAIN, REPLAYED, SUGGESTIONS, WIDEST, Case, Screen, Stopwatch

from gollum_core import Campaign
from gollum_core.utils.progress import silent


@contextmanager
def started(_: Path) -> Iterator[None]:
    Screen(runs=12, levels=3).campaign().suggest(1)
    yield


def calling(call: Callable[[Campaign, Screen], object]) -> Callable[..., None]:
    """A case that times one call on a new campaign, with the fit if it needs one."""

    def case(_: None, screen: Screen, stopwatch: Stopwatch) -> None:
        campaign = screen.campaign()
        with stopwatch():
            call(campaign, screen)

    return case


def read(_: None, screen: Screen, stopwatch: Stopwatch) -> None:
    table = screen.table
    with stopwatch():
        Campaign.from_table(table)


def merge(_: None, screen: Screen, stopwatch: Stopwatch) -> None:
    campaign, later = screen.campaign(), screen.later
    with stopwatch():
        campaign.merge(later)


def reopen(_: None, screen: Screen, stopwatch: Stopwatch) -> None:
    screen.campaign().save(path := screen.folder / "saved.gollum")
    with stopwatch():
        Campaign.open(path)


def run_sheet(_: None, screen: Screen, stopwatch: Stopwatch) -> None:
    """Of a first plate, with the amounts to weigh."""
    levels = {name: screen.table[name].unique().tolist() for name in screen.parameters}
    campaign = Campaign.from_levels(levels, {"yield": "max"})
    campaign.set_scale(0.1, concentration=0.2)
    campaign.dose("base", "2 equiv")
    campaign.suggest(screen.batch)
    with stopwatch():
        campaign.run_sheet(screen.folder / "plate.xlsx")


def write(method: str, name: str, campaign: Campaign, screen: Screen) -> None:
    getattr(campaign, method)(screen.folder / name)


suggest = calling(lambda campaign, screen: campaign.suggest(screen.batch))
CASES: dict[str, Case] = {
    "read": (LONG, read),
    "import results": (LONG, merge),
    "save": (LONG, calling(partial(write, "save", "saved.gollum"))),
    "open": (LONG, reopen),
    "export the runs": (Screen(runs=600), calling(partial(write, "write_runs", "runs.xlsx"))),
    "run sheet": (Screen(batch=9, grows=("batch",)), run_sheet),
    **{feature: (screen, suggest) for feature, screen in SUGGESTIONS.items()},
    "suggest at the limit of columns": (WIDEST, suggest),
    "predict": (PLAIN, calling(lambda campaign, screen: campaign.predict(screen.later))),
    "profiler": (FLOW, calling(lambda campaign, _: campaign.profile())),
    "contour": (FLOW, calling(lambda campaign, _: campaign.contour("temperature", "time"))),
    "window": (FLOW, calling(lambda campaign, _: campaign.window(50))),
    "report, with map and verdict": (PLAIN, calling(partial(write, "report", "report.html"))),
    "replay": (REPLAYED, calling(lambda campaign, _: campaign.replay(24, 2, silent))),
}
