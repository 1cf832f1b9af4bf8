"""Curves and contours as tables: a row for each run, with the columns that `predict` gives."""

from collections.abc import Sequence

from gollum_core.campaign.reports.export import cell_value, prediction_columns
from gollum_core.campaign.state import State
from gollum_core.insight.profiler.planes import little_known
from gollum_core.outputs import Section
from gollum_core.sheets.write import Value

Table = dict[str, list[Value]]


def curves_table(state: State, curves: Sequence[Section]) -> Table:
    names: list[Value] = [
        state.parameters[each.slice.places[0]].name for each in curves for _ in each.slice.rows
    ]
    return {"varied": names} | _table(state, curves)


def plane_table(state: State, plane: Section) -> Table:
    doubted: Table = {
        f"{result}_little_known": list(map(str, little_known(plane, result)))
        for result in plane.doubts
    }
    return _table(state, [plane]) | doubted


def _table(state: State, sections: Sequence[Section]) -> Table:
    rows = [row for each in sections for row in each.slice.rows]
    table: Table = {}
    for place, parameter in enumerate(state.parameters):
        column = state.setup.column(parameter.name)
        table[parameter.name] = [cell_value(row[place], column) for row in rows]
    for result in sections[0].forecasts:
        forecasts = [each.forecasts[result] for each in sections]
        said = [own.at(place) for own in forecasts for place in range(len(own.values))]
        table |= prediction_columns(result, said)
    return table | {"allowed": [str(fine) for each in sections for fine in each.slice.allowed]}
