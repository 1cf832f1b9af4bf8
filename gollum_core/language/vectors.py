"""Embeddings that a closed model made elsewhere, read from a file."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import BinaryIO

import numpy as np
from numpy.typing import NDArray

from gollum_core.campaign.levels.parameters import Conditions, Parameter, conditions_of
from gollum_core.errors import InputError
from gollum_core.sheets.table import cell_text
from gollum_core.utils.wording import counted, listing, shortened

MAX_MEGABYTES = 300
COLUMN = "embedding"
_NUMBERED = re.compile(rf"{COLUMN}[_ ]?\d+", re.IGNORECASE)
_BETWEEN_NUMBERS = re.compile(r"(?:np\.float\d+|[\s,()\[\]])+")
"""In a list as JSON, Python or NumPy writes it."""


def revision_of(model: str) -> str:
    """Changes when the file does."""
    path = Path(model).expanduser()
    try:
        found = path.stat()
    except OSError as error:
        raise InputError(f"The file of vectors {path} cannot be read: {error.strerror}.") from error
    if found.st_size > MAX_MEGABYTES * 10**6:
        raise InputError(f"A file of vectors has at most {MAX_MEGABYTES} MB, and {path} has more.")
    return f"{path.resolve()} {found.st_mtime_ns}"


def read_vectors(
    file: Path | BinaryIO, parameters: Sequence[Parameter], points: Sequence[Conditions]
) -> NDArray[np.float32]:
    """One row a point. Only columns named as embeddings are taken, so that no result can leak."""
    import pandas as pd

    names = [parameter.name for parameter in parameters]
    try:
        table = pd.read_csv(file, dtype=str, keep_default_na=False, index_col=False)
    except (OSError, ValueError) as error:
        raise InputError(f"The file of vectors is not a CSV file in UTF-8: {error}") from error
    table.columns = [cell_text(name) for name in table.columns]
    numbered = [name for name in table.columns if _NUMBERED.fullmatch(name)]
    columns = [name for name in table.columns if name.lower() == COLUMN][:1] or numbered
    if len(table.columns) == 1:
        raise InputError("The file of vectors has one column. Separate its columns with commas.")
    missing = [name for name in names if name not in table]
    if not columns:
        missing.append(COLUMN)
    if missing:
        raise InputError(f"The file of vectors has no column {listing(missing)}.")
    places: dict[Conditions, int] = {}
    for place, row in enumerate(table[names].to_numpy()):
        cells = dict(zip(names, map(cell_text, row), strict=True))
        places.setdefault(conditions_of(cells, parameters), place)
    if lacking := [point for point in points if point not in places]:
        example = shortened(" · ".join(lacking[0]), 120)
        raise InputError(
            f"The file of vectors has none for {counted(len(lacking), 'run')}, such as {example}. "
            "It needs one for every run and candidate."
        )
    wanted = [places[point] for point in points]
    vectors: list[np.ndarray] = []
    for place, cells_of_row in zip(wanted, table[columns].to_numpy()[wanted], strict=True):
        try:
            numbers = _BETWEEN_NUMBERS.sub(" ", " ".join(cells_of_row)).split()
            vectors.append(np.array(numbers, dtype=np.float32))
            if len(vectors[-1]) != max(1, len(vectors[0])) or not np.isfinite(vectors[-1]).all():
                raise ValueError
        except (ValueError, TypeError) as error:
            line = place + 2
            problem = f"Row {line} of the file holds no vector of numbers as long as the others."
            if "..." in cells_of_row[0]:
                problem += " NumPy has cut it short: write it with .tolist()."
            raise InputError(problem) from error
    return np.stack(vectors)
