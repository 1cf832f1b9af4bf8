"""Time and memory against a sheet's size, and for refusing one that is past a limit.

    .venv/bin/python benchmarks/sizes.py

LibreOffice's `soffice` has to be on PATH, to save the .xls and .ods files. Memory is the
process's peak resident size, as Linux reports it.
"""

import csv
import io
import random
import subprocess
import sys
import tempfile
import time
import zipfile
from collections.abc import Callable, Iterator
from pathlib import Path

from gollum_core.campaign.edits.bench.runs import record_results
from gollum_core.campaign.edits.new_campaign import start_campaign
from gollum_core.campaign.storage import store
from gollum_core.sheets.read import read_sheet

READ = """
import sys
from gollum_core.cli.main import main
code = main(["read", sys.argv[1]])
peak = next(line for line in open("/proc/self/status") if line.startswith("VmHWM")).split()[1]
print(code, int(peak) / 1000, file=sys.stderr)
"""


def screen(rows: int, more_columns: int = 0) -> bytes:
    chance, out = random.Random(0), io.StringIO()
    writer = csv.writer(out)
    extra = [f"peak {index}" for index in range(more_columns)]
    writer.writerow(["entry", "ligand", "base", "solvent", "temp", "time", "yield", "ee", *extra])
    for row in range(rows):
        levels = [f"{name}{chance.randrange(30)}" for name in "LBS"]
        amounts = [20 * chance.randint(1, 6), chance.randint(1, 9)]
        results = [round(chance.uniform(0, 99), 2) for _ in range(2)]
        writer.writerow([row + 1, *levels, *amounts, *results, *[row % 7] * more_columns])
    return out.getvalue().encode()


def saved(folder: Path, data: bytes, *kinds: str) -> Iterator[tuple[str, Path]]:
    (source := folder / "sheet.csv").write_bytes(data)
    for kind in kinds:
        if kind != "csv":
            convert = ["soffice", "--headless", "--convert-to", kind, "--outdir", folder, source]
            subprocess.run(list(map(str, convert)), check=True, capture_output=True)
        yield kind, source.with_suffix(f".{kind}")


def report(what: str, path: Path, status: int) -> None:
    began = time.perf_counter()
    done = subprocess.run([sys.executable, "-c", READ, path], capture_output=True, text=True)
    taken = time.perf_counter() - began
    *said, last = done.stderr.splitlines()
    code, megabytes = last.split()
    assert int(code) == status, said
    assert not status or "limit" in said[-1], said
    print(f"| {what} | {taken:.1f} | {float(megabytes):.0f} |", flush=True)


def keeping(folder: Path, rows: int) -> None:
    state, path = start_campaign(read_sheet(screen(rows)), "sizes"), folder / f"{rows}.gollum"
    works: dict[str, Callable[[], object]] = {
        "save": lambda: store.save(path, state),
        "open": lambda: store.load(path),
        "enter a result": lambda: store.update(
            path, lambda state: record_results(state, "yield", {1: "50"}), "Entered"
        ),
    }
    for what, work in works.items():
        began = time.perf_counter()
        work()
        print(f"| {what}, {rows:,} rows | {time.perf_counter() - began:.2f} | |", flush=True)


def main() -> None:
    print("| what | seconds | MB |\n| --- | ---: | ---: |")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for rows in (6, 6_000, 60_000):
            for kind, path in saved(folder, screen(rows), "csv", "xlsx", "xls", "ods"):
                report(f"read {rows:,} rows, {kind}", path, 0)
        for rows in (6_000, 60_000):
            keeping(folder, rows)
        for what, data, kinds in (
            ("200,001 rows", screen(200_001), ("csv", "xlsx", "ods")),
            ("501 columns", screen(1_000, 493), ("csv", "xlsx", "ods")),
            ("5,000,100 cells", screen(50_001, 92), ("csv",)),
            ("51 MB", bytes(51 * 2**20), ("csv",)),
        ):
            for kind, path in saved(folder, data, *kinds):
                report(f"refuse {what}, {kind}", path, 2)
        with zipfile.ZipFile(
            packed := folder / "packed.xlsx", "w", zipfile.ZIP_DEFLATED
        ) as archive:
            archive.writestr("xl/worksheets/sheet1.xml", bytes(201 * 2**20))
        report("refuse 201 MB unpacked", packed, 2)


if __name__ == "__main__":
    main()
