"""Footnote marks come off a sheet as it is read, but an earlier release stored them."""

from collections import defaultdict, deque

from gollum_core.campaign.columns.parameters import conditions_of, parameters_of, run_conditions
from gollum_core.campaign.importing.rows import Rows
from gollum_core.campaign.records.state import RUN_ID, Cells, Conditions, Run, State
from gollum_core.sheets.footnotes.unmarking import take_off_marks

_USUAL_MARKS = dict.fromkeys("abcdefghij", "")
"""The footnotes themselves were not stored."""
_LONGEST_PRINTED = 500


def with_stored_marks(state: State, rows: Rows) -> Rows:
    """A row that is a run but for the marks of that run gets them back."""
    if all(cells.get(RUN_ID) for cells in rows.values()) or not (marked := _marked(state)):
        return rows
    parameters = parameters_of(state)
    goal = state.setup.goal.result
    plain = {run_conditions(state, run) for run in state.runs if run.stage != "replaced"}
    runs: defaultdict[tuple[Conditions, str], deque[tuple[Run, Cells]]] = defaultdict(deque)
    for run, bare in marked:
        runs[conditions_of(bare, parameters), bare[goal]].append((run, bare))
    restored = dict(rows)
    for number, cells in rows.items():
        conditions = conditions_of(cells, parameters)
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
    meanings = _USUAL_MARKS if len(runs) <= _LONGEST_PRINTED else {}
    if not take_off_marks(list(names), table, meanings):
        return []
    read = ((run, dict(zip(names, table[run.id], strict=True))) for run in runs)
    return [(run, bare) for run, bare in read if any(run.cells.get(n, "") != bare[n] for n in bare)]
