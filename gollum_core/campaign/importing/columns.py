"""The columns of a sheet that the campaign does not have."""

from gollum_core.campaign.records.state import State
from gollum_core.campaign.reports.run_sheet import ADDED_COLUMNS, UNASSESSED, place_header
from gollum_core.sheets.cells import headers
from gollum_core.sheets.cells.results import is_number
from gollum_core.sheets.limits import MAX_COLUMNS
from gollum_core.sheets.table import Sheet


def further_columns(state: State, sheet: Sheet) -> tuple[list[str], list[str]]:
    """Those that hold notes, and those that cannot be recorded. A run sheet's own are neither."""
    own = {column.name for column in state.setup.columns}
    known = own | {place_header(state, name) for name in ADDED_COLUMNS} | {*ADDED_COLUMNS}
    notes: list[str] = []
    others: list[str] = []
    for header in sheet.headers:
        if header in known or headers.names_prediction(header):
            continue
        if cells := set(sheet.column(header)) - {""}:
            fits = _holds_notes(header, cells) and len(own) + len(notes) < MAX_COLUMNS
            (notes if fits else others).append(header)
    flags = sheet.column("safety") if "safety" in set(sheet.headers) - own else []
    if any(cell and not cell.endswith(UNASSESSED) for cell in flags):
        others.append("safety")
    return notes, others


def _holds_notes(header: str, cells: set[str]) -> bool:
    if headers.names_remark(header) and "unnamed" not in headers.words(header):
        return True
    others = (headers.names_condition, headers.names_result, headers.names_structure)
    wordy = sum(map(is_number, cells)) < len(cells) / 2
    return wordy and not any(names(header) for names in others)
