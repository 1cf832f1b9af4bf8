"""DataFrames to tables of text, and back.

pandas is imported on first use, since the command line does without it.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from gollum_core.errors import InputError
from gollum_core.sheets.footnotes.unmarking import take_off_marks
from gollum_core.sheets.limits import check_size
from gollum_core.sheets.table import Sheet, cell_of, check_headers, tidy
from gollum_core.sheets.write import Table, Value

if TYPE_CHECKING:
    import pandas as pd


def from_frame(frame: pd.DataFrame) -> Sheet:
    """Every row, in order, numbered as in a spreadsheet with the header in row 1."""
    import pandas as pd

    if not isinstance(frame, pd.DataFrame):
        raise InputError(f"The table has to be a DataFrame, not a {type(frame).__name__}.")
    check_size(len(frame) + 1, len(frame.columns))
    headers = tuple(tidy(str(name)) for name in frame.columns)
    check_headers(headers)
    missing = frame.isna().to_numpy()
    rows = {}
    for index, row in enumerate(frame.itertuples(index=False)):
        gaps = zip(row, missing[index], strict=True)
        rows[index + 2] = ["" if gap else cell_of(value) for value, gap in gaps]
    # A program names its columns as the frame does.
    notes = take_off_marks(list(headers), rows, {}, in_headers=False)
    return Sheet(headers, tuple(map(tuple, rows.values())), tuple(rows), tuple(notes))


def to_frame(table: Table) -> pd.DataFrame:
    """Whole numbers, other numbers and booleans get their own types, with NaN for a gap."""
    import pandas as pd

    return pd.DataFrame({header: _series(values) for header, values in table.items()})


def frame_of_rows(rows: Sequence[Sequence[object]], headers: list[str]) -> pd.DataFrame:
    import pandas as pd

    return pd.DataFrame(rows, columns=headers)


def _series(values: Sequence[Value]) -> pd.Series[Any]:
    import pandas as pd

    if values and set(values) <= {"True", "False"}:
        return pd.Series([value == "True" for value in values])
    if any(isinstance(value, str) for value in values):
        return pd.Series(np.array(values, dtype=object)).infer_objects()
    whole = all(isinstance(v, int | float) and v % 1 == 0 and abs(v) < 2**53 for v in values)
    return pd.Series(np.array(values, dtype=float)).astype(int if whole else float)
