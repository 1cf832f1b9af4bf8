"""A campaign as tables by header: its runs, the texts for a model, and its sheet as understood.

`run_sheet` adds to the table of runs what the bench needs.
"""

from collections.abc import Sequence
from functools import cache, partial

from gollum_core.campaign.edits.bench.numbering import plate_labels
from gollum_core.campaign.records.plans import COST
from gollum_core.campaign.records.setup import Column
from gollum_core.campaign.results.result_range import scale_of
from gollum_core.campaign.snapshot.snapshot import Snapshot
from gollum_core.campaign.snapshot.standings import result_of
from gollum_core.campaign.state import RUN_ID, Prediction, Run, State
from gollum_core.sheets.cells.numbers import read_quantity, write_number
from gollum_core.sheets.write import Value
from gollum_core.utils.rounding import without_noise

_OWN_KINDS = ("identifier", "notes", "chosen", "empty", "deviations")


def prediction_columns(
    result: str, predictions: Sequence[Prediction | None], decimals: int | None = None
) -> dict[str, list[Value]]:
    def rounded(value: float) -> float:
        return value if decimals is None else round(value, decimals)

    return {
        f"{result}_predicted": [rounded(p.value) if p else None for p in predictions],
        f"{result}_lower_90": [rounded(p.lower) if p else None for p in predictions],
        f"{result}_upper_90": [rounded(p.upper) if p else None for p in predictions],
    }


def run_table(state: State, runs: Sequence[Run], *, rounded: bool = True) -> dict[str, list[Value]]:
    """Run IDs, conditions, what goes with them, predictions, and results to fill in."""
    setup = state.setup
    table: dict[str, list[Value]] = {RUN_ID: [run.id for run in runs]}
    conditions = [column for column in setup.columns if column.role == "parameter"]
    conditions += [column for column in setup.columns if column.constant is not None]
    conditions += [column for column in setup.columns if column.follows or column.formula]
    # A run keeps its own ID and notes, conditions that have been set to ignored since, and
    # whatever a run sheet brought.
    brought = {name for run in runs for name in run.uploaded}
    conditions += [
        column
        for column in setup.columns
        if column.role == "ignored"
        and column.kind != "prediction"
        and (column.kind in _OWN_KINDS or column.name in brought)
        and any(run.cells.get(column.name) for run in runs)
    ]
    written = [{**run.cells, **plate_labels(state, run)} for run in runs]
    for column in conditions:
        if column.name != RUN_ID:
            usual = column.constant or column.aliases.get("", "")
            cells = [own.get(column.name) or usual for own in written]
            table[column.name] = [cell_value(cell, column) for cell in cells]
        elif not all(run.cells.get(RUN_ID, str(run.id)).isdecimal() for run in runs):
            table["own ID"] = [run.cells.get(RUN_ID) for run in runs]
    for result in setup.measured_aims():
        decimals = scale_of(state, result).decimals + 1 if rounded else None
        table |= prediction_columns(result, [run.predictions.get(result) for run in runs], decimals)
    if COST in setup.aimed() and setup.is_priced(COST):
        table[COST] = [without_noise(result_of(state, r, COST) or 0) for r in runs]
    for result in setup.named("result"):
        typed = [run.typed(result) for run in runs]
        table[result] = [
            None if state.is_pending(result, text) else cell_value(text, None) for text in typed
        ]
    return table


def texts_table(snapshot: Snapshot) -> dict[str, list[Value]]:
    """What a closed model would have to embed: the text of each run and scored candidate."""
    rows, parameters = snapshot.points, snapshot.parameters
    table: dict[str, list[Value]] = {
        parameter.name: [row[index] for row in rows] for index, parameter in enumerate(parameters)
    }
    name = "text to embed" if "text" in table else "text"
    return table | {name: [snapshot.template.render(row, parameters) for row in rows]}


def understood_table(state: State) -> dict[str, list[Value]]:
    """The sheet with levels for its conditions and numbers for its results.

    A lost run keeps its text, since a blank would say that it has not been run.
    """
    runs = state.sheet_runs()
    table: dict[str, list[Value]] = {}
    for column in state.setup.columns:
        name = column.name
        if column.role == "result":
            table[name] = _results(state, runs, name)
            continue
        cells = [run.cells.get(name, "") for run in runs]
        level = state.parameter(name).level if column.role == "parameter" else str
        values = {cell: cell_value(level(cell), column) for cell in dict.fromkeys(cells)}
        table[name] = list(map(values.__getitem__, cells))
    return table


def _results(state: State, runs: Sequence[Run], name: str) -> list[Value]:
    is_pending = cache(partial(state.is_pending, name))
    values: list[Value] = []
    for run in runs:
        if (measurement := run.results.get(name)) is None or is_pending(measurement.typed):
            values.append(None)
        else:
            values.append(measurement.typed if measurement.value is None else measurement.value)
    return values


def cell_value(cell: str, column: Column | None) -> Value:
    """A number where the cell is one and nothing more, so that `007` and `80 °C` stay text."""
    quantity = read_quantity(cell)
    if quantity is None or quantity.unit:
        return cell or None
    if column is None or column.numeric:
        return quantity.value
    is_label = column.role == "parameter" or write_number(quantity.value) != cell
    return cell if is_label else quantity.value
