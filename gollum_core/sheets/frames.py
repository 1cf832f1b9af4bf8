"""DataFrames to tables of text, and back."""

from collections import Counter

import numpy as np
import pandas as pd

from gollum_core.errors import InputError, listing
from gollum_core.sheets.numbers import write_number
from gollum_core.sheets.table import Sheet, check_size, tidy
from gollum_core.sheets.write import Table


def from_frame(frame: pd.DataFrame) -> Sheet:
    """Every row, in order, numbered as in a spreadsheet with the header in row 1."""
    check_size(*frame.shape)
    headers = tuple(tidy(str(name)) for name in frame.columns)
    twice = [name for name, count in Counter(headers).items() if count > 1]
    if twice:
        raise InputError(f"More than one column is headed {listing(twice)}.")
    missing = frame.isna().to_numpy()
    rows = tuple(
        tuple("" if gap else _text(value) for value, gap in zip(row, gaps, strict=True))
        for row, gaps in zip(frame.itertuples(index=False), missing, strict=True)
    )
    return Sheet(headers, rows, tuple(range(2, len(rows) + 2)))


def _text(value: object) -> str:
    return (
        write_number(float(value)) if isinstance(value, float | np.floating) else tidy(str(value))
    )


def to_frame(table: Table) -> pd.DataFrame:
    """Columns of numbers get a numeric type, with NaN for a gap."""
    frame = pd.DataFrame({header: list(values) for header, values in table.items()})
    empty = [header for header, values in table.items() if all(v is None for v in values)]
    return frame.astype(dict.fromkeys(empty, float))
