"""Proposes what each column of a sheet is, and says where that is in doubt."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from gollum_core.campaign.records.setup import Column
from gollum_core.campaign.roles import bookkeeping, surf
from gollum_core.campaign.roles.derived_columns import link_followers, link_structures
from gollum_core.campaign.roles.evidence import Evidence
from gollum_core.campaign.roles.formulas import Formulas
from gollum_core.campaign.roles.set_or_measured import Layout, as_parameter
from gollum_core.sheets.cells import headers


def propose_columns(
    sheet: Mapping[str, Evidence],
    results: Sequence[str],
    parameters: Sequence[str] | None,
    units: Mapping[str, str],
) -> tuple[Column, ...]:
    """A role for every column. `results`, the goal first, and any `parameters` are as given."""
    known = surf.known_columns(sheet)
    for name, unit in units.items():
        if unit == "METADATA":
            known[name] = Column(name, "ignored", "metadata")
    known |= {name: Column(name, "result", "chosen") for name in results}
    known[results[0]] = Column(results[0], "result", "measured")
    layout = Layout(sheet, results, known)
    columns = {name: known.get(name) or layout.column(name) for name in sheet}
    if parameters is not None:
        _choose(columns, sheet, parameters)
    elif not any(column.role == "parameter" for column in columns.values()):
        # A plain list of compounds, where the name or the reaction is all that varies.
        for name, own in sheet.items():
            if columns[name].kind in ("identifier", "reaction") and not own.is_counter:
                columns[name] = as_parameter(name, own.cells, "varies")
                break

    def may_follow(column: Column) -> bool:
        if column.name in known:
            return False
        unnamed_result = column.kind == "measured" and not headers.names_result(column.name)
        return unnamed_result or column.kind in ("varies", "not chosen")

    free = [name for name, column in columns.items() if may_follow(column)]
    cells = {name: own.cells for name, own in sheet.items()}
    link_structures(columns, cells, [name for name in free if columns[name].role != "result"])
    formulas = Formulas(columns, sheet, [name for name in free if name not in layout.ingredients])
    formulas.find_restated()
    link_followers(columns, cells, free, layout.ingredients)
    formulas.find_combined()
    if parameters is None:
        _doubt_what_tells_runs_apart(columns, sheet)
    return tuple(
        replace(c, unit=units.get(c.name, ""), doubt=c.doubt if parameters is None else None)
        for c in columns.values()
    )


def _choose(
    columns: dict[str, Column], sheet: Mapping[str, Evidence], parameters: Sequence[str]
) -> None:
    """Make these columns the parameters, and no others."""
    for name, column in columns.items():
        if name in parameters:
            columns[name] = as_parameter(name, sheet[name].cells, "chosen")
        elif column.role == "parameter" or (column.follows and column.follows not in parameters):
            columns[name] = Column(name, "ignored", "not chosen")


def _doubt_what_tells_runs_apart(columns: dict[str, Column], sheet: Mapping[str, Evidence]) -> None:
    """Check words of unknown meaning against the runs that the other parameters tell apart."""
    parameters = [name for name, column in columns.items() if column.role == "parameter"]

    def different_runs(names: Sequence[str]) -> int:
        return len(set(zip(*(sheet[name].cells for name in names), strict=True)))

    for name, column in columns.items():
        own = sheet[name]
        rows = len(own.cells)
        labels = column.kind in ("notes", "identifier") and headers.may_name_parameter(name)
        if rows < 8 or column.doubt or not (labels or column.kind == "varies") or own.holds_numbers:
            continue
        if column.kind == "varies" and len(own.distinct) > 0.9 * rows:
            # A name for each run would make every finished run look untried.
            others = [other for other in parameters if other != name]
            owns = any(other.follows == name for other in columns.values())
            named = owns or bookkeeping.is_named_as_condition(name, sheet)
            if not named and different_runs(others) > 0.8 * rows:
                columns[name] = Column(name, "ignored", "identifier", doubt="set or bookkeeping")
        elif labels:
            # Words that fill every row with a few values look like levels.
            in_levels = len(own.filled) == rows and len(own.distinct) <= rows / 3
            tells_apart = different_runs([*parameters, name]) > 1.4 * different_runs(parameters)
            if in_levels and (tells_apart or not own.is_in_blocks):
                columns[name] = replace(column, doubt="set or bookkeeping")
