"""How large a sheet may be."""

from gollum_core.errors import InputError

MAX_MEGABYTES = 50
MAX_XLS_MEGABYTES = 20
"""An .xls file cannot be counted without being read, and this many hold fewer than MAX_CELLS."""
MAX_UNPACKED_MEGABYTES = 200
MAX_ROWS = 200_000
MAX_COLUMNS = 500
MAX_CELLS = 5_000_000
MAX_CELL_LENGTH = 10_000


def check_file_size(size: int, megabytes: int = MAX_MEGABYTES) -> None:
    if size > megabytes * 2**20:
        raise InputError(f"The file is larger than {megabytes} MB, which is the limit.")


def check_size(rows: int, columns: int) -> None:
    """The header is one of the `rows`."""
    if rows - 1 > MAX_ROWS:
        raise _too_many(MAX_ROWS, "rows")
    if columns > MAX_COLUMNS:
        raise _too_many(MAX_COLUMNS, "columns")
    if (rows - 1) * columns > MAX_CELLS:
        raise _too_many(MAX_CELLS, "cells")


def _too_many(limit: int, what: str) -> InputError:
    return InputError(f"The sheet has more than {limit:,} {what}, which is the limit.")


def check_cell_length(row: int, length: int) -> None:
    if length > MAX_CELL_LENGTH:
        raise InputError(
            f"Row {row} has a cell of more than {MAX_CELL_LENGTH:,} characters, which is the limit."
        )
