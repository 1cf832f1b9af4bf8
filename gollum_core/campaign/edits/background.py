"""Results from related campaigns. They inform the model, and are never runs of this one."""

from collections.abc import Sequence
from dataclasses import replace

from gollum_core.campaign.edits.new_campaign import start_campaign
from gollum_core.campaign.records.plans import MAX_SOURCES, Background
from gollum_core.campaign.records.setup import Role
from gollum_core.campaign.results.numbers import rule_of
from gollum_core.campaign.roles.counterparts import Named, counterpart, in_unit, named, same_header
from gollum_core.campaign.state import Run, State
from gollum_core.errors import InputError
from gollum_core.sheets.cells import headers
from gollum_core.sheets.cells.units import convert
from gollum_core.sheets.table import Sheet, tidy
from gollum_core.utils.rounding import without_noise
from gollum_core.utils.wording import counted, listing

MAX_ROWS = 6_000

Pairs = dict[str, tuple[Named, Named]]
"""By this campaign's header, its column and the background's."""


def add_sheet(state: State, sheet: Sheet, name: str) -> State:
    """Add a sheet whose columns name the same things as this campaign's."""
    columns = [named(h, sheet.column(h), sheet.units.get(h, "")) for h in sheet.headers]
    results = _pairs(state, "result", columns)
    measured = [theirs.header for _, theirs in results.values()]
    shared = _pairs(state, "parameter", [c for c in columns if c.header not in measured])
    goal, *others = measured
    parameters = [theirs.header for _, theirs in shared.values()]
    other = start_campaign(_without_struck_rows(sheet), name, goal, parameters, others)
    return _add(state, other, _with_marks_told(name, sheet), shared, results)


def _without_struck_rows(sheet: Sheet) -> Sheet:
    rows = zip(sheet.row_numbers, sheet.rows, strict=True)
    kept = {number: row for number, row in rows if sheet.marked.get(number, "hidden") == "hidden"}
    if sheet.rows and not kept:
        raise InputError("Every row of the background has cells that are struck through.")
    return replace(sheet, rows=tuple(kept.values()), row_numbers=tuple(kept), marked={})


def _with_marks_told(name: str, sheet: Sheet) -> str:
    """A background's name is shown wherever it is used, so the name says which rows count."""
    hidden = list(sheet.marked.values()).count("hidden")
    told = []
    if struck := len(sheet.marked) - hidden:
        told.append(f"without {counted(struck, 'struck row')}")
    if hidden:
        told.append(f"with {counted(hidden, 'hidden row')}")
    return f"{name} ({', '.join(told)})" if told else name


def add_campaign(state: State, other: State, name: str) -> State:
    results = _pairs(state, "result", _columns(other, "result"))
    shared = _pairs(state, "parameter", _columns(other, "parameter"))
    return _add(state, other, name, shared, results)


def _columns(state: State, role: Role) -> list[Named]:
    levels = {parameter.name: parameter.levels for parameter in state.parameters}
    columns = (column for column in state.setup.columns if column.role == role)
    return [named(c.name, levels.get(c.name, ()), c.unit) for c in columns]


def _pairs(state: State, role: Role, theirs: Sequence[Named]) -> Pairs:
    """Among results, the goal comes first, and has to be there."""
    goal = state.setup.goal.result
    ours = sorted(_columns(state, role), key=lambda own: own.header != goal)
    # A column that has one of our headers is not on offer to the others.
    free = [other for other in theirs if not any(same_header(own, other) for own in ours)]
    pairs: Pairs = {}
    for own in ours:
        offered = [other for other in theirs if same_header(own, other)] or free
        try:
            found = counterpart(own, offered, is_result=role == "result")
        except InputError:
            if role == "parameter" or own.header in state.setup.aimed():
                raise
            continue
        rivals = [header for header, (_, other) in pairs.items() if other is found]
        if found and not rivals:
            pairs[own.header] = own, found
        elif found and role == "parameter":
            raise InputError(
                f"The background's “{found.header}” could be “{rivals[0]}” or “{own.header}”. "
                "Give it the header of the right one."
            )
    if role == "result" and goal not in pairs:
        there = listing((other.header for other in theirs), 20)
        raise InputError(f"The background has no column for “{goal}”. It has: {there}.")
    return pairs


def _values(
    state: State, other: State, runs: Sequence[Run], own: Named, theirs: Named
) -> tuple[float | None, ...]:
    """In this campaign's unit, and as fractions or per cent like its own."""
    mine, given = rule_of(state, own.header), rule_of(other, theirs.header)
    is_share = headers.names_percentage(own.header) or headers.names_selectivity(own.header)
    known = bool(state.values(own.header)) or own.unit == "%"
    factor = mine.whole / given.whole if is_share and known else 1

    def converted(value: float | None) -> float | None:
        if value is None:
            return None
        same = convert(value, given.unit or theirs.unit, mine.unit or own.unit)
        return without_noise(factor * (value if same is None else same))

    return tuple(converted(other.value(run, theirs.header)) for run in runs)


def _add(state: State, other: State, name: str, shared: Pairs, results: Pairs) -> State:
    name = tidy(name) or "Background"
    goal = state.setup.goal.result
    measured = [theirs.header for _, theirs in results.values()]
    runs = [run for run in other.runs if any(other.value(run, n) is not None for n in measured)]
    cells, smiles = {}, {}
    for header, (own, theirs) in shared.items():
        parameter = other.parameter(theirs.header)
        levels = [parameter.level(run.cells.get(parameter.name, "")) for run in runs]
        spelled = {level: in_unit(level, theirs.unit, own.unit) for level in set(levels)}
        cells[header] = tuple(spelled[level] for level in levels)
        smiles[header] = dict(parameter.smiles)
    values = {header: _values(state, other, runs, *pair) for header, pair in results.items()}
    if len(set(values[goal]) - {None}) < 2:
        raise InputError(f"“{name}” has no differing results for “{goal}”.")
    if not any(len(set(own)) > 1 for own in cells.values()):
        raise InputError(
            f"“{name}” varies none of this campaign's parameters. Its headers have to name "
            f"some of these: {listing(state.setup.named('parameter'), 20)}."
        )
    return add_source(state, Background(name, cells, smiles, values))


def add_source(state: State, source: Background) -> State:
    others, name = state.setup.background, source.name
    if any(replace(each, name=name) == source or each.name == name for each in others):
        raise InputError(f"“{name}”, or the same results, is in the background already.")
    if max(map(len, source.results.values())) > MAX_ROWS or len(others) >= MAX_SOURCES:
        raise InputError(f"The limit is {MAX_SOURCES} backgrounds of {MAX_ROWS:,} results each.")
    return state.with_setup(background=(*others, source))


def remove_background(state: State, name: str) -> State:
    return state.with_setup(background=tuple(b for b in state.setup.background if b.name != name))
