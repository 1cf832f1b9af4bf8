"""Time and memory against a sheet's size, and for refusing one that is past a limit.

    .venv/bin/python benchmarks/sizes.py [reading] [keeping] [merging] [widths] [refusing]

LibreOffice's `soffice` has to be on PATH, to save the .xls and .ods files. Memory is the
process's peak resident size, as Linux reports it. CPU seconds are user and system time.
"""

import argparse
import csv
import io
import os
import random
import subprocess
import sys
import tempfile
import time
import zipfile
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from statistics import median
from typing import NamedTuple

from gollum_core.campaign.edits.bench.runs import enter_result, expect_entries
from gollum_core.campaign.edits.new_campaign import start_campaign
from gollum_core.campaign.importing.intake import take_in
from gollum_core.campaign.storage.remembered.lab_memory import LabMemory
from gollum_core.campaign.storage.shelf import ReagentShelf
from gollum_core.sheets.read import read_sheet

REPEATS = 5
ENTRIES = 20
PEAK = """
peak = next(line for line in open("/proc/self/status") if line.startswith("VmHWM")).split()[1]
print(code, int(peak) / 1000, file=sys.stderr)
"""
READ = """
import sys
from gollum_core.cli.main import main
code = main(["read", sys.argv[1]])
"""
PANDAS = """
import sys
import pandas
pandas.read_csv(sys.argv[1]).to_csv(sys.stdout, index=False)
code = 0
"""


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float = 0


def as_csv(rows: Sequence[Sequence[object]]) -> bytes:
    out = io.StringIO()
    csv.writer(out).writerows(rows)
    return out.getvalue().encode()


def screen(rows: int, more_columns: int = 0) -> bytes:
    chance = random.Random(0)
    extra = [f"peak {index}" for index in range(more_columns)]
    table: list[list[object]] = [
        ["entry", "ligand", "base", "solvent", "temp", "time", "yield", "ee", *extra]
    ]
    for row in range(rows):
        levels = [f"{name}{chance.randrange(30)}" for name in "LBS"]
        amounts = [20 * chance.randint(1, 6), chance.randint(1, 9)]
        results = [round(chance.uniform(0, 99), 2) for _ in range(2)]
        table.append([row + 1, *levels, *amounts, *results, *[row % 7] * more_columns])
    return as_csv(table)


def replicates(rows: int, seed: int) -> bytes:
    """Four sets of conditions. Each run has a yield, and any of ten impurities."""
    chance = random.Random(seed)
    impurities = [f"impurity {index} (%)" for index in range(10)]
    table: list[list[object]] = [["ligand", "base", "yield", *impurities]]
    for _ in range(rows):
        levels = [chance.choice(["XPhos", "SPhos"]), chance.choice(["DBU", "KF"])]
        found = [chance.choice(["", round(chance.uniform(1, 9), 1)]) for _ in impurities]
        table.append([*levels, round(chance.uniform(1, 99), 2), *found])
    return as_csv(table)


def wide(columns: int) -> bytes:
    """200 runs, with reagents and amounts in turn."""
    chance = random.Random(0)
    kinds: list[tuple[str, Sequence[object]]] = [
        ("ligand", ["XPhos", "SPhos", "dppf", "none"]),
        ("amount", [1, 2, 3, 5, 8]),
    ]
    own = [kinds[index % 2] for index in range(columns - 1)]
    header = [f"{name} {index}" for index, (name, _) in enumerate(own)]
    rows = [
        [*(chance.choice(levels) for _, levels in own), round(chance.uniform(1, 99), 1)]
        for _ in range(200)
    ]
    return as_csv([[*header, "yield"], *rows])


def saved(folder: Path, data: bytes, *kinds: str) -> Iterator[tuple[str, Path]]:
    (source := folder / "sheet.csv").write_bytes(data)
    for kind in kinds:
        if kind != "csv":
            convert = ["soffice", "--headless", "--convert-to", kind, "--outdir", folder, source]
            subprocess.run(list(map(str, convert)), check=True, capture_output=True)
        yield kind, source.with_suffix(f".{kind}")


def cpu_seconds() -> float:
    """With those of the processes that have ended."""
    times = os.times()
    return time.process_time() + times.children_user + times.children_system


def timed(work: Callable[[], object]) -> Cost:
    began, used = time.perf_counter(), cpu_seconds()
    work()
    return Cost(time.perf_counter() - began, cpu_seconds() - used)


def process(program: str, path: Path, status: int = 0) -> Cost:
    began, used = time.perf_counter(), cpu_seconds()
    done = subprocess.run([sys.executable, "-c", program + PEAK, path], capture_output=True)
    cost = Cost(time.perf_counter() - began, cpu_seconds() - used)
    *said, last = done.stderr.decode().splitlines()
    code, megabytes = last.split()
    assert int(code) == status, said
    assert not status or "limit" in said[-1], said
    return cost._replace(megabytes=float(megabytes))


def middle(costs: Sequence[Cost]) -> Cost:
    return Cost(*map(median, zip(*costs, strict=True)))


def report(what: str, cost: Cost) -> None:
    memory = f"{cost.megabytes:.0f}" if cost.megabytes else ""
    print(f"| {what} | {cost.seconds:.2f} | {cost.cpu_seconds:.2f} | {memory} |", flush=True)


def reading(folder: Path) -> None:
    for rows in (6, 6_000, 60_000):
        for kind, path in saved(folder, screen(rows), "csv", "xlsx", "xls", "ods"):
            report(f"read {rows:,} rows, {kind}", process(READ, path))
    path = folder / "sheet.csv"
    in_turn = [(process(READ, path), process(PANDAS, path)) for _ in range(REPEATS)]
    ours, theirs = map(middle, zip(*in_turn, strict=True))
    report(f"read {rows:,} rows, csv, median of {REPEATS}", ours)
    report(f"pandas reads and writes them, median of {REPEATS}", theirs)
    ratios = Cost(ours.seconds / theirs.seconds, ours.cpu_seconds / theirs.cpu_seconds)
    report("times as long as pandas", ratios)


def keeping(folder: Path) -> None:
    for rows in (6_000, 60_000, 200_000):
        keep(folder / str(rows), rows)


def keep(home: Path, rows: int) -> None:
    """As the app does, which loads the campaign for its page after each entry."""
    shelf = LabMemory(home, ReagentShelf(home))
    sheet = read_sheet(screen(rows))
    report(f"save, {rows:,} rows", timed(partial(shelf.add, start_campaign(sheet, "sizes"))))
    (entry,) = shelf.entries()
    report(f"open, {rows:,} rows", timed(partial(shelf.load, entry.id)))
    ready = timed(partial(expect_entries, shelf.load(entry.id)))
    report(f"get a table of runs ready for typing, {rows:,} rows", ready)
    yields = sheet.column("yield")

    def enter(run: int) -> None:
        edit = partial(enter_result, result="yield", run_id=run, text="50", seen=[yields[run - 1]])
        shelf.update(entry.id, edit, "Entered")
        shelf.load(entry.id)

    first, *later = (timed(partial(enter, run)) for run in range(1, ENTRIES + 2))
    report(f"enter the first result, {rows:,} rows", first)
    report(f"enter a result, {rows:,} rows, median of {ENTRIES}", middle(later))
    report(f"enter a result, {rows:,} rows, slowest of {ENTRIES}", max(later))


def merging(_: Path) -> None:
    for rows in (2_000, 20_000):
        state = start_campaign(read_sheet(replicates(rows, 0)), "sizes")
        for what, seed in (("the same", 0), ("further", 1)):
            sheet = read_sheet(replicates(rows, seed))
            report(f"merge {what} {rows:,} replicates", timed(partial(take_in, state, sheet)))


def widths(folder: Path) -> None:
    for columns in (100, 500):
        for _, path in saved(folder, wide(columns), "csv"):
            report(f"read 200 rows of {columns} columns", process(READ, path))


def refusing(folder: Path) -> None:
    for what, data, kinds in (
        ("200,001 rows", screen(200_001), ("csv", "xlsx", "ods")),
        ("501 columns", screen(1_000, 493), ("csv", "xlsx", "ods")),
        ("5,000,100 cells", screen(50_001, 92), ("csv",)),
        ("51 MB", bytes(51 * 2**20), ("csv",)),
    ):
        for kind, path in saved(folder, data, *kinds):
            report(f"refuse {what}, {kind}", process(READ, path, 2))
    with zipfile.ZipFile(packed := folder / "packed.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/worksheets/sheet1.xml", bytes(201 * 2**20))
    report("refuse 201 MB unpacked", process(READ, packed, 2))


def main() -> None:
    parts = {part.__name__: part for part in (reading, keeping, merging, widths, refusing)}
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("parts", nargs="*", metavar="PART", help="default: all")
    chosen = parser.parse_args().parts or list(parts)
    if unknown := [name for name in chosen if name not in parts]:
        parser.error(f"{unknown[0]} is none of {', '.join(parts)}")
    print("| what | seconds | CPU seconds | MB |\n| --- | ---: | ---: | ---: |")
    with tempfile.TemporaryDirectory() as folder:
        for name in chosen:
            parts[name](Path(folder))


if __name__ == "__main__":
    main()
