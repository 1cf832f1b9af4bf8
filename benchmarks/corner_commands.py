"""The cases of `corners.py` for the command line. Each starts a process, so imports count."""

import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from corner_sheets import LONG, PLAIN, REPLAYED, SUGGESTIONS, Case, Screen, Stopwatch


@contextmanager
def started(_: Path) -> Iterator[list[str]]:
    yield [sys.executable, "-m", "gollum_core"]


def options_for(screen: Screen) -> list[str]:
    options = ["--batch", str(screen.batch), "--parameters", ",".join(screen.parameters)]
    options += [f"--target={goal}" for goal in screen.goals]
    if screen.in_ranges:
        options += [f"--range={name}" for name in screen.amount_names]
    if screen.substrates:
        options += ["--across", "substrate"]
    if screen.earlier:
        options += ["--background", str(screen.saved(screen.background, "earlier"))]
    return options


def running(command: str, *further: str) -> Callable[..., None]:
    def case(program: list[str], screen: Screen, stopwatch: Stopwatch) -> None:
        options = [] if command == "read" else options_for(screen)
        line = [*program, command, str(screen.saved(screen.table)), *options, *further]
        with stopwatch():
            done = subprocess.run(line, cwd=screen.folder, capture_output=True, text=True)
            assert not done.returncode, done.stderr

    return case


CASES: dict[str, Case] = {
    "read": (LONG, running("read")),
    "export the runs": (LONG, running("read", "-o", "runs.xlsx")),
    **{
        name: (screen, running("suggest", "-o", "plate.xlsx"))
        for name, screen in SUGGESTIONS.items()
    },
    "report, with map and verdict": (PLAIN, running("report", "-o", "a.html", "--table", "a.csv")),
    "replay": (REPLAYED, running("replay", "--batch", "24", "--repeats", "2")),
}
