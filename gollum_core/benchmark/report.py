"""Writes a results folder's tables and curves."""

import pandas as pd

from gollum_core.benchmark import summary
from gollum_core.benchmark.curves import curves_page
from gollum_core.benchmark.results import Results
from gollum_core.sheets import write
from gollum_core.utils.rounding import to_digits


def write_report(results: Results) -> str:
    """From every run in the folder. Returns the summary as CSV."""
    runs = results.all()
    rows, curves = summary.run_rows(runs), summary.curve_rows(runs)
    tables = {
        "runs": rows,
        "summary": summary.summary(rows),
        "differences": summary.differences(rows),
        "curves": curves,
    }
    for name, table in tables.items():
        results.write(results.folder / f"{name}.csv", write.to_csv_file(_cells(table)))
    results.write(results.folder / "curves.html", curves_page(curves).encode())
    return write.to_csv(_cells(tables["summary"]))


def _cells(table: pd.DataFrame) -> write.Table:
    return {
        str(name): [
            None if pd.isna(cell) else to_digits(cell, 5) if isinstance(cell, float) else cell
            for cell in column.tolist()
        ]
        for name, column in table.items()
    }
