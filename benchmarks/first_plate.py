"""How long it takes from a clean clone to the example's first plate, and to a first report.

    .venv/bin/python benchmarks/first_plate.py /usr/bin/python3

The argument is the Python that runs `run.py`. Each of the two is timed on an install of its
own, of the last commit, so neither compiles anything for the other. Downloads are in the time,
unless pip's and Hugging Face's caches have them.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pandas as pd
from playwright.sync_api import sync_playwright

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
import driving

ROOT = Path(__file__).parents[1]
RESULTS = 60


@contextmanager
def timed(what: str) -> Iterator[None]:
    began = time.monotonic()
    yield
    print(f"| {what} | {time.monotonic() - began:.1f} |", flush=True)


def run(folder: Path, *command: str | Path) -> None:
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def install(folder: Path, python: str) -> None:
    with timed("clone and install"):
        run(folder, "git", "clone", ROOT, ".")
        run(folder, python, "run.py", "--help")


def first_plate(folder: Path, python: str) -> None:
    with sync_playwright() as tool:
        page = driving.launch(tool).new_page(viewport={"width": 1280, "height": 720})
        page.set_default_timeout(300_000)
        with timed("from the clone to the first suggestions and their UMAP"):
            install(folder, python)
            with driving.running_app(folder, [python, "run.py"]) as app:
                page.goto(app.url)
                driving.suggest_for_the_example(page)


def first_report(folder: Path, python: str) -> None:
    install(folder, python)
    table = pd.read_csv(folder / "assets" / "buchwald_hartwig.csv")
    table["yield"] = table["yield"].sample(RESULTS, random_state=0)
    table.to_csv(folder / "sheet.csv", index=False)
    os.environ["GOLLUM_HOME"] = str(folder / "home")
    with timed("the first report"):
        run(folder, python, "run.py", "report", "sheet.csv", "-o", "report.html")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("python")
    python = parser.parse_args().python
    for name in ("PYTHONPATH", "GOLLUM_ENV", "NUMBA_CACHE_DIR"):
        os.environ.pop(name, None)
    print("| what | seconds |\n| --- | ---: |")
    for part in (first_plate, first_report):
        with tempfile.TemporaryDirectory() as folder:
            part(Path(folder), python)


if __name__ == "__main__":
    main()
