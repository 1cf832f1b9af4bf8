"""A file's bytes to a table."""

import io
import warnings
import zipfile
from pathlib import Path

from gollum_core.errors import InputError
from gollum_core.sheets.formats.delimited import read_delimited
from gollum_core.sheets.formats.workbook import Tab, read_tab
from gollum_core.sheets.limits import MAX_UNPACKED_MEGABYTES, check_file_size
from gollum_core.sheets.table import Sheet
from gollum_core.utils.garbage import uncollected

_ZIP, _OLE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"


def read_file(path: Path) -> bytes:
    try:
        check_file_size(path.stat().st_size)
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from error


@uncollected()
def read_sheet(data: bytes, sheet_name: str | None = None) -> Sheet:
    """Read CSV, .xlsx, .xls or .ods, going by the content and not by the file's name."""
    check_file_size(len(data))
    if not data.strip():
        raise InputError("The file is empty.")
    if not data.startswith((_ZIP, _OLE)):
        return read_delimited(data)
    try:
        with warnings.catch_warnings(action="ignore", category=UserWarning):
            return read_tab(_tabs(data), sheet_name)
    except InputError:
        raise
    except Exception as error:  # the libraries raise whatever their parsers do
        raise InputError(
            "This file is damaged, or is not a workbook. Save it again as .xlsx or CSV."
        ) from error


def _tabs(data: bytes) -> list[Tab]:
    # These libraries take a while to import, and the first page does without them.
    from gollum_core.sheets.formats import ods, xls, xlsx

    if data.startswith(_OLE):
        return xls.tabs(data)
    archive = zipfile.ZipFile(io.BytesIO(data))
    if sum(entry.file_size for entry in archive.infolist()) > MAX_UNPACKED_MEGABYTES * 2**20:
        raise InputError(
            f"The workbook unpacks to more than {MAX_UNPACKED_MEGABYTES} MB, which is the "
            "limit. Save the sheet you need on its own, as CSV."
        )
    return ods.tabs(archive) if "mimetype" in archive.namelist() else xlsx.tabs(archive, data)
