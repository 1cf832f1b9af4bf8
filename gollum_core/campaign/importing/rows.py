"""A sheet's rows in the campaign's terms, to record or to predict."""

from collections import defaultdict, deque
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

from gollum_core.campaign.edits.bench.runs import cells_for
from gollum_core.campaign.edits.levels import is_ditto
from gollum_core.campaign.importing.agreement import is_respelt
from gollum_core.campaign.levels.parameters import Conditions, Parameter, conditions_of
from gollum_core.campaign.snapshot.snapshot import Snapshot, snapshot_of
from gollum_core.campaign.state import RUN_ID, Cells, Run, State
from gollum_core.errors import InputError
from gollum_core.sheets.cells import headers
from gollum_core.sheets.cells.numbers import read_quantity, write_number
from gollum_core.sheets.footnotes.unmarking import LONGEST_PRINTED, take_off_marks
from gollum_core.sheets.table import Sheet
from gollum_core.utils.wording import listing

Rows = Mapping[int, Cells]
_SHORT_FOR = {"%": ("mol%", "wt%", "vol%"), "°": ("°C",)}
_USUAL_MARKS = dict.fromkeys("abcdefghij", "")
"""The footnotes themselves were not stored."""


def rows_of(state: State, sheet: Sheet) -> Rows:
    """By number. Where the campaign has bare amounts, `83 °C` under `T (°C)` becomes `83`."""
    rows = [dict(zip(sheet.headers, row, strict=True)) for row in sheet.rows]
    numbered = dict(zip(sheet.row_numbers, rows, strict=True))
    for name in set(fixed_columns(state)) & set(sheet.headers):
        _fill_down(numbered, name, own=(), blanks=False)
    for parameter in state.parameters:
        name = parameter.name
        if name not in sheet.headers:
            continue
        merged = state.setup.answers.get(f"blanks in {name}") == "above"
        _fill_down(numbered, name, own=parameter.known_cells, blanks=merged)
        unit = "" if parameter.unit else parameter.measured_in
        if unit and any(q and not q.unit for q in map(read_quantity, parameter.levels)):
            for cells in rows:
                if cells[name] not in parameter.known_cells:
                    cells[name] = _bare(cells[name], unit)
    return numbered


def _fill_down(
    rows: Mapping[int, dict[str, str]], name: str, *, own: Collection[str], blanks: bool
) -> None:
    """A ditto mark takes the cell above, unless the campaign has it as a cell of its `own`."""
    dittos = set(filter(is_ditto, {cells[name] for cells in rows.values()} - set(own)))
    above = ""
    for number, cells in rows.items():
        if cells[name] in dittos and not above:
            raise InputError(f"Row {number}: “{name}” has a ditto mark, but nothing is above it.")
        # Beside a run ID, a blank leaves the run as it is.
        if cells[name] in dittos or (blanks and not cells[name] and not cells.get(RUN_ID)):
            cells[name] = above
        above = cells[name]


def _bare(cell: str, unit: str) -> str:
    quantity = read_quantity(cell)
    if quantity is None or not quantity.unit:
        return cell
    value = quantity.value if unit in _SHORT_FOR.get(quantity.unit, ()) else quantity.in_unit(unit)
    return cell if value is None else write_number(value)


def with_stored_marks(state: State, rows: Rows) -> Rows:
    """An earlier release stored footnote marks. A row that is a run but for those gets them."""
    if all(cells.get(RUN_ID) for cells in rows.values()) or not (marked := _marked(state)):
        return rows
    goal = state.setup.goal.result
    plain = {state.conditions(run) for run in state.runs if run.stage != "replaced"}
    runs: defaultdict[tuple[Conditions, str], deque[tuple[Run, Cells]]] = defaultdict(deque)
    for run, bare in marked:
        runs[conditions_of(bare, state.parameters), bare[goal]].append((run, bare))
    restored = dict(rows)
    for number, cells in rows.items():
        conditions = conditions_of(cells, state.parameters)
        found = runs[conditions, cells.get(goal, "")]
        if not found and conditions not in plain:
            found = runs[conditions, ""]
        if found and not cells.get(RUN_ID):
            run, bare = found.popleft()
            restored[number] = {
                name: run.cells.get(name, cell) if cell == bare.get(name) else cell
                for name, cell in cells.items()
            }
    return restored


def _marked(state: State) -> list[tuple[Run, Cells]]:
    """The runs that have a mark, with their cells as those would be read now."""
    names = [column.name for column in state.setup.columns if column.name != RUN_ID]
    runs = [run for run in state.runs if run.stage != "replaced"]
    table = {run.id: [run.cells.get(name, "") for name in names] for run in runs}
    meanings = _USUAL_MARKS if len(runs) <= LONGEST_PRINTED else {}
    if not take_off_marks(list(names), table, meanings):
        return []
    read = ((run, dict(zip(names, table[run.id], strict=True))) for run in runs)
    return [(run, bare) for run, bare in read if any(run.cells.get(n, "") != bare[n] for n in bare)]


def rows_to_predict(state: State, table: Sheet) -> tuple[Snapshot, list[Conditions]]:
    """The rows' conditions, and a snapshot that knows the structures of their new levels."""
    snapshot = snapshot_of(state)
    rows = rows_of(state, table).values()
    conditions = [row_conditions(cells, snapshot.parameters) for cells in rows]
    fixed = fixed_columns(state)
    for cells, row in zip(rows, conditions, strict=True):
        check_fixed(fixed, cells, cells_for(state, row))
    parameters = list(snapshot.parameters)
    for index, old in enumerate(snapshot.parameters):
        for name in sorted(old.followers.keys() & state.setup.named("structure")):
            new = {
                row[index]: cells[name]
                for cells, row in zip(rows, conditions, strict=True)
                if cells.get(name) and row[index] not in old.levels
            }
            followers = {**parameters[index].followers, name: {**old.followers[name], **new}}
            parameters[index] = replace(old, followers=followers, smiles={**old.smiles, **new})
    return replace(snapshot, parameters=tuple(parameters)), conditions


def row_conditions(cells: Cells, parameters: Sequence[Parameter]) -> Conditions:
    # A parameter that was added later has a level for the rows without it.
    if missing := [p.name for p in parameters if p.name not in cells and not p.level("")]:
        raise InputError(f"The table lacks the column {listing(missing)}.")
    for parameter in parameters:
        check_cell(parameter, cells.get(parameter.name, ""))
    return conditions_of(cells, parameters)


def check_cell(parameter: Parameter, cell: str) -> None:
    if cell in parameter.known_cells:
        return
    if not cell:
        raise InputError(f"There is no value for “{parameter.name}”.")
    if parameter.numeric and parameter.number(parameter.level(cell)) is None:
        raise InputError(f"“{parameter.name}” holds numbers, and “{cell}” does not fit them.")


def fixed_columns(state: State) -> list[str]:
    """The conditions that the model does not see, such as a constant solvent."""
    others = (headers.names_remark, headers.names_identifier, headers.names_prediction)
    return [
        column.name
        for column in state.setup.columns
        if column.role == "ignored"
        and (column.constant is not None or column.follows)
        # The sheet itself holds these only roughly.
        and not (column.formula or column.kind in ("mostly follows", "nearly constant"))
        and not any(names(column.name) for names in others)
    ]


def check_fixed(fixed: Sequence[str], cells: Cells, expected: Cells) -> None:
    for name in fixed:
        given, usual = cells.get(name), expected.get(name)
        if given and usual and not is_respelt(given, usual, 1e-9):
            raise InputError(
                f"There is {name} “{given}” in place of “{usual}”, but “{name}” is not a "
                "parameter. To vary it, start a campaign that has it among its parameters."
            )
