"""What a chemist should look at before trusting how the sheet was read."""

from collections.abc import Iterable, Iterator
from statistics import median

from gollum_core.campaign import headers
from gollum_core.campaign.parameters import BLANK, Parameter, parameters_of
from gollum_core.campaign.records import Run, State
from gollum_core.campaign.roles import DATE, holds_numbers
from gollum_core.campaign.structures import is_smiles
from gollum_core.errors import counted, listing
from gollum_core.sheets.numbers import read_quantity, write_number
from gollum_core.sheets.results import result_unit


def findings(state: State) -> list[str]:
    """One plain sentence for each thing that was left out, reread or looks odd."""
    found = [*state.setup.sheet_notes, *_about_results(state)]
    for parameter in parameters_of(state):
        found += _about_parameter(state, parameter)
    return found


def _place(run: Run) -> str:
    return f"row {run.sheet_row}" if run.sheet_row else f"run {run.id}"


def _cells(state: State, runs: Iterable[Run]) -> str:
    return listing(f"“{state.measurement(run).typed}” ({_place(run)})" for run in runs)


def _about_results(state: State) -> Iterator[str]:
    result = state.setup.goal.result
    if lost := state.with_status("lost"):
        yield f"No number for “{result}”, so left out and not counted as 0: {_cells(state, lost)}."
    blank = {run.id for run in state.blank_rows()}
    waiting = [r for r in state.with_status("running") if r.stage == "listed" and r.id not in blank]
    if waiting:
        yield (
            f"Counted as run, and as waiting for “{result}”: {listing(map(_place, waiting))}. "
            "A row with any result is no candidate."
        )
    done = state.with_status("done")
    if reread := rereadings(state, done):
        yield f"In “{result}”, read {reread}."
    units = {result_unit(state.measurement(run).typed) for run in done} - {""}
    if len(units) > 1:
        yield f"“{result}” mixes units ({listing(sorted(units))}), and they are not converted."
    if odd := odd_results(state):
        yield f"Kept, but unlike the other values of “{result}”: {_cells(state, odd)}."


def rereadings(state: State, runs: Iterable[Run]) -> str:
    """The runs' results that were not typed as their number, as in `“trace” as 0`."""
    reread = {
        m.typed: m.value
        for m in map(state.measurement, runs)
        if m.value is not None
        and ((quantity := read_quantity(m.typed)) is None or quantity.value != m.value)
    }
    return listing((f"“{typed}” as {write_number(value)}" for typed, value in reread.items()), 8)


def odd_results(state: State) -> list[Run]:
    """Runs whose result looks like a slip of the hand. They still count."""
    values = sorted(state.values())
    if values and headers.names_percentage(state.setup.goal.result) and median(values) <= 100:
        fractions = len(values) > 4 and sum(0 < v <= 1.1 for v in values) > 0.8 * len(values)
        low, high = -2.0, 2.0 if fractions else 110.0
    elif len(values) >= 10 and (spread := values[-2] - values[1]):
        low, high = values[1] - 5 * spread, values[-2] + 5 * spread
    else:
        return []
    return [
        r
        for r in state.runs
        if (v := state.measurement(r).value) is not None and not low <= v <= high
    ]


def _about_parameter(state: State, parameter: Parameter) -> Iterator[str]:
    name = parameter.name
    if BLANK in parameter.levels:
        runs = state.with_status("done", "running", "candidate")
        if blank := [
            _place(run) for run in runs if parameter.level(run.cells.get(name, "")) == BLANK
        ]:
            yield (
                f"“{name}” is blank in {listing(blank)}. A blank counts as a level of its own, and "
                "is not used in new combinations. If none was used, write “none” or 0 in the sheet."
            )
    if dates := [level for level in parameter.levels if DATE.fullmatch(level)]:
        yield f"“{name}” holds dates ({listing(dates)}). Excel may have made them from other text."
    if broken := [level for level, smiles in parameter.smiles.items() if not is_smiles(smiles)]:
        yield f"No valid SMILES for {name} {listing(broken)}. The model goes by the name alone."
    for column, by_level in parameter.followers.items():
        odd = [
            _place(run)
            for run in state.runs
            if run.cells.get(column)
            not in (None, "", by_level.get(parameter.level(run.cells.get(name, ""))))
        ]
        if odd:
            yield f"“{column}” in {listing(odd)} differs from other rows with that {name}."
    if parameter.numeric:
        return
    if {'"', "''", "〃", "ditto"} & set(parameter.levels):
        yield f"“{name}” has ditto marks, which count as a level. Write the names out in the sheet."
    spellings: dict[str, list[str]] = {}
    for level in parameter.levels:
        spellings.setdefault(level.lower().replace(" ", "").rstrip("."), []).append(level)
    twins = [" and ".join(each) for each in spellings.values() if len(each) > 1]
    if twins and not parameter.smiles:
        yield f"In “{name}”, these count as different levels: {listing(twins)}."
    numbers = [level for level in parameter.choices if read_quantity(level)]
    if len(numbers) == len(parameter.choices) and not holds_numbers(name, numbers):
        yield f"“{name}” mixes units or holds codes, so its levels count as labels, in no order."
    if len(parameter.choices) > len(numbers) >= len(parameter.choices) / 2:
        others = [level for level in parameter.choices if level not in numbers]
        yield (
            f"“{name}” has {counted(len(numbers), 'number')} beside {listing(others)}, "
            "so its levels count as labels, in no order."
        )
