"""A file's bytes to a table."""

from pathlib import Path

from gollum_core.errors import InputError
from gollum_core.sheets.delimited import read_delimited
from gollum_core.sheets.table import Sheet
from gollum_core.sheets.workbook import read_workbook

MAX_MEGABYTES = 50


def check_file_size(size: int) -> None:
    if size > MAX_MEGABYTES * 2**20:
        raise InputError(f"The file is larger than {MAX_MEGABYTES} MB, which is the limit.")


def read_file(path: Path) -> bytes:
    try:
        check_file_size(path.stat().st_size)
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from error


def read_sheet(data: bytes, sheet_name: str | None = None) -> Sheet:
    """Read CSV or .xlsx, going by the content and not by the file's name."""
    check_file_size(len(data))
    if not data.strip():
        raise InputError("The file is empty.")
    if data.startswith(b"PK\x03\x04"):
        return read_workbook(data, sheet_name)
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        raise InputError(
            "This workbook has a password, or is in the old .xls format. "
            "Save it as .xlsx without a password, or as CSV."
        )
    return read_delimited(data)
