"""What a chemist should look at before trusting how the sheet was read.

These are remarks, which hold nothing up. What needs an answer first is in `questions`.
"""

import re
from collections.abc import Iterable, Iterator
from itertools import product
from statistics import median

from gollum_core.campaign.edits import levels
from gollum_core.campaign.levels.parameters import Parameter
from gollum_core.campaign.levels.spellings import look_alikes
from gollum_core.campaign.reports.named_reagents import about_matches
from gollum_core.campaign.results.numbers import reading_text, rereads, rule_of
from gollum_core.campaign.results.typed import typed_of
from gollum_core.campaign.roles.evidence import DATE
from gollum_core.campaign.state import Run, State, places
from gollum_core.chemistry.structures import is_smiles
from gollum_core.sheets.cells import headers
from gollum_core.sheets.cells.amounts import holds_numbers
from gollum_core.sheets.cells.numbers import differ, read_quantity
from gollum_core.sheets.cells.results import is_clock, is_pending
from gollum_core.sheets.formats.workbook import NOT_CALCULATED
from gollum_core.utils.wording import listing

_FAULT = re.compile(rf"#[A-Z/0]+[!?]|#N/A|{NOT_CALCULATED}")


def findings(state: State) -> list[str]:
    """One plain sentence for each thing that was left out, reread or looks odd."""
    found = remarks(state)
    for result in state.setup.named("result"):
        found += _about_readings(state, result)
    for parameter in state.parameters:
        found += _about_levels(state, parameter)
    return found


def remarks(state: State) -> list[str]:
    """The findings other than those that the Data page shows as choices."""
    found = [*state.setup.sheet_notes, *_about_results(state)]
    for parameter in state.parameters:
        found += _about_parameter(state, parameter)
    return [*found, *about_matches(state)]


def _cells(result: str, runs: Iterable[Run]) -> str:
    return listing((f"“{run.typed(result)}” ({run.place})" for run in runs), 12)


def _about_results(state: State) -> Iterator[str]:
    goal = state.setup.goal.result
    running = [run for run in state.with_status("running") if run.stage == "listed"]
    blank = {run.id for run in state.blank_rows}
    if waiting := [run for run in running if run.id not in blank]:
        yield (
            f"Counted as run, and as waiting for “{goal}”: {places(waiting)}. "
            "A row with any result is no candidate."
        )
    for result in state.setup.named("result"):
        yield from _about_result(state, result)


def _about_result(state: State, result: str) -> Iterator[str]:
    rule, typed = rule_of(state, result), typed_of(state, result)
    own = rule.column.readings
    timed = typed.runs_with(lambda t: t not in own and (is_clock(t) or DATE.fullmatch(t)))
    if times := [run for run in timed if run.results[result].value is None]:
        yield (
            f"“{result}” holds times or dates, which Excel makes of ratios such as 95:5: "
            f"{_cells(result, times)}. They are left out until you give their numbers."
        )
    if bare := typed.runs_with(lambda text: text not in own and rule.lacks_percent_sign(text)):
        yield (
            f"Among the percentages of “{result}”, these count as 1% or less, but may be "
            f"fractions that lost their format: {_cells(result, bare)}."
        )
    if "%" in result and not (rule.fractions or rule.written_in) and headers.counts_product(result):
        texts = (run.typed(result) for run in typed.runs_with(lambda text: text not in own))
        plain = [q.value for q in map(read_quantity, texts) if q and not q.unit]
        if len(plain) > 2 and 0 < max(plain) <= 1:
            yield (
                f"“{result}” is read as percentages, as headed, but its plain numbers are all 1 "
                "or less. If they are fractions, take the % out of the header."
            )
    if odd := odd_results(state, result):
        yield f"Kept, but unlike the other values of “{result}”: {_cells(result, odd)}."


def _about_readings(state: State, result: str) -> Iterator[str]:
    texts = rereads(state, result)
    if lost := [run for each in texts if each.reading == "lost" for run in each.runs]:
        yield f"No number for “{result}”, so left out and not counted as 0: {_cells(result, lost)}."
    said = [
        f"“{each.typed}” as {each.bound}{reading_text(each.reading)} ({places(each.runs, 3)})"
        for each in texts
        if each.reading != "lost" and not is_pending(each.typed)
    ]
    if said:
        yield f"In “{result}”, read {listing(said, 30)}."


def rereadings(runs: Iterable[Run], results: Iterable[str]) -> str:
    """The runs' results that were not typed as their number, as in `“trace” as 0`."""
    reread = {}
    for run, result in product(runs, results):
        if (cell := run.results.get(result)) and cell.value is not None:
            quantity = read_quantity(cell.typed)
            if quantity is None or quantity.value != cell.value:
                reread[cell.typed] = cell.value
    return listing((f"“{typed}” as {reading_text(v)}" for typed, v in reread.items()), 8)


def odd_results(state: State, result: str) -> list[Run]:
    """Runs whose result looks like a slip of the hand. They still count."""
    values = sorted(state.values(result))
    in_percent = typed_of(state, result).runs_with(lambda text: text.endswith("%"))
    marked = bool(state.values(result, in_percent))
    if values and headers.names_percentage(result) and (marked or median(values) <= 100):
        fractions = len(values) > 4 and sum(0 < v <= 1.1 for v in values) > 0.8 * len(values)
        low, high = -2.0, 2.0 if fractions else 110.0
    elif headers.names_excess(result):
        low, high = -100, 100
    elif len(values) >= 10 and (spread := values[-2] - values[1]):
        low, high = values[1] - 5 * spread, values[-2] + 5 * spread
    else:
        return []
    if not values or (low <= values[0] and values[-1] <= high):
        return []
    measured = ((run, state.value(run, result)) for run in state.runs)
    return [run for run, value in measured if value is not None and not low <= value <= high]


def _about_parameter(state: State, parameter: Parameter) -> Iterator[str]:
    name = parameter.name

    def rows_with(wanted: Iterable[str]) -> str:
        chosen = set(wanted)
        return places(r for r in state.runs if parameter.level(r.cells.get(name, "")) in chosen)

    timed = headers.names_time(name)
    if dates := [c for c in parameter.levels if DATE.fullmatch(c) or (is_clock(c) and not timed)]:
        yield (
            f"“{name}” holds dates or times ({listing(dates)}) in {rows_with(dates)}. Excel may "
            "have made them from other text, such as a CAS number or a ratio."
        )
    if faults := list(filter(_FAULT.fullmatch, parameter.levels)):
        yield f"“{name}” holds failed formulas ({listing(faults)}) in {rows_with(faults)}."
    given = {*parameter.matcher.smiles, *parameter.matcher.typed}
    if broken := [
        k for k, smiles in parameter.smiles.items() if k in given and not is_smiles(smiles)
    ]:
        source = next((n for n in state.setup.named("structure") if n in parameter.followers), name)
        yield (
            f"No valid SMILES for {name} {listing(broken)}: see “{source}” in "
            f"{rows_with(broken)}. The model goes by the name alone."
        )
    for column, by_level in parameter.followers.items():
        odd = [
            run
            for run in state.runs
            if (cell := run.cells.get(column))
            and differ(cell, by_level.get(parameter.level(run.cells.get(name, "")), ""), 0.01)
        ]
        if odd:
            yield f"“{column}” in {places(odd)} differs from other rows with that {name}."
    if parameter.numeric:
        converted = []
        for cell, level in parameter.known_cells.items():
            quantity = read_quantity(cell)
            if quantity and quantity.unit not in ("", parameter.unit):
                converted.append(f"“{cell}” as {level}")
        if converted:
            yield f"In “{name}”, read {listing(converted)}."
        return
    aliases = state.setup.column(name).aliases
    if spaced := [
        f"“{cell}” as “{level}”"
        for cell, level in parameter.known_cells.items()
        if cell != level and cell not in aliases
    ]:
        yield f"In “{name}”, read {listing(spaced)}."
    numbers = [level for level in parameter.choices if read_quantity(level)]
    if len(numbers) > len(parameter.choices) / 2 and not holds_numbers(name, numbers):
        yield f"“{name}” mixes units or holds codes, so its levels count as labels, in no order."


def _about_levels(state: State, parameter: Parameter) -> Iterator[str]:
    name, column = parameter.name, state.setup.column(parameter.name)
    if alike := [" and ".join(pair) for pair in look_alikes(parameter, column)]:
        yield f"In “{name}”, these look alike but count as different levels: {listing(alike)}."
    if not parameter.numeric and (words := levels.words_among_numbers(parameter, column)):
        yield (
            f"“{name}” has {listing(words)} beside numbers, so its levels count as labels, in no "
            "order. In the app, you can give the words numbers."
        )
