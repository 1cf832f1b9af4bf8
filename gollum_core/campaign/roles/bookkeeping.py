"""Finds the columns that are neither set nor measured: IDs, dates, notes and constants."""

import re
from collections.abc import Mapping

from gollum_core.campaign.records.setup import Column, ColumnKind
from gollum_core.campaign.roles.derived_columns import is_one_to_one
from gollum_core.campaign.roles.evidence import Evidence
from gollum_core.campaign.roles.round_settings import SCATTER, roundest
from gollum_core.chemistry.structures import holds_smiles
from gollum_core.sheets.cells import headers
from gollum_core.sheets.cells.numbers import read_quantity, write_number


def bookkeeping_column(
    name: str, sheet: Mapping[str, Evidence], result: Evidence | None = None
) -> Column | None:
    """The column, if it surely is bookkeeping. Rows without the `result` may lack a constant."""
    own = sheet[name]
    if own.filled and own.is_constant and not headers.names_prediction(name):
        in_all_runs = result is not None and result.count > 1 and own.entered[result.entered].all()
        if len(own.filled) == len(own.cells) or in_all_runs:
            return Column(name, "ignored", "constant", constant=own.filled[0])
    kind = _kind(name, sheet)
    return None if kind is None else Column(name, "ignored", kind)


def _kind(name: str, sheet: Mapping[str, Evidence]) -> ColumnKind | None:
    own = sheet[name]
    if headers.names_prediction(name):
        return "prediction"
    if not own.filled:
        return "empty"
    # Excel makes dates of ratios and CAS numbers.
    mangled = (headers.names_condition(name) or "/" in name) and not headers.names_time(name)
    if own.holds_times_of_day or (own.holds_dates and (headers.names_remark(name) or not mangled)):
        return "dates"
    if headers.names_remark(name):
        return "identifier" if own.is_counter else "notes"
    if own.holds_program_output:
        return "bookkeeping"
    if own.holds_reactions:
        return "reaction"
    labels = headers.names_identifier(name) and not _names_compounds(name, sheet)
    if labels or own.holds_file_names:
        return "identifier"
    if is_named_as_condition(name, sheet):
        return None
    if own.holds_stages:
        return "bookkeeping"
    return "identifier" if _labels_runs(name, sheet) else None


def _labels_runs(name: str, sheet: Mapping[str, Evidence]) -> bool:
    own = sheet[name]
    if headers.unit(name) not in ("", "%"):
        return False
    # Beside a column of entries, `C1` to `C6` are more likely compounds than IDs again.
    screened = (
        len(own.cells) <= 30
        and any(map(headers.names_identifier, sheet))
        and any(re.fullmatch(r"[A-Za-z]+-?1", cell) for cell in own.distinct)
    )
    labelled_id = "id" in headers.words(name) and len(own.distinct) > len(own.cells) / 2
    return own.is_counter or (own.is_serial and not screened) or labelled_id


def _names_compounds(name: str, sheet: Mapping[str, Evidence]) -> bool:
    """Whether a column headed `name` goes one to one with a column of SMILES."""
    return headers.words(name) == {"name"} and any(
        holds_smiles(other.distinct) and is_one_to_one(sheet[name].cells, other.cells)
        for other in sheet.values()
    )


def is_named_as_condition(name: str, sheet: Mapping[str, Evidence]) -> bool:
    tests = (headers.names_condition, headers.names_structure, headers.names_descriptor)
    return (
        any(test(name) for test in tests)
        or _names_compounds(name, sheet)
        or (not sheet[name].holds_numbers and holds_smiles(sheet[name].distinct))
    )


def nearly_constant(name: str, own: Evidence) -> Column | None:
    """A setting that was logged with its scatter, as the round value that was meant."""
    first = read_quantity(own.filled[0])
    if own.scatter is None or own.scatter > SCATTER or first is None:
        return None
    if "K" in (first.unit, headers.unit(name)) and own.scatter > SCATTER / 5:
        return None
    low, high = float(own.values.min()), float(own.values.max())
    meant = write_number(roundest((low + high) / 2, low, high))
    return Column(name, "ignored", "nearly constant", constant=f"{meant} {first.unit}".strip())
