"""Results from related campaigns. They inform the model, and are never runs of this one."""

from dataclasses import replace

from gollum_core.campaign.amounts import holds_numbers
from gollum_core.campaign.parameters import parameters_of
from gollum_core.campaign.plans import Background, Goal
from gollum_core.campaign.records import Column, Measurement, Run, Setup, State
from gollum_core.campaign.start import start_campaign
from gollum_core.errors import InputError, listing
from gollum_core.sheets.table import Sheet, tidy

MAX_SOURCES = 5
MAX_ROWS = 6_000


def add_sheet(state: State, sheet: Sheet, name: str) -> State:
    """Add a sheet whose columns have this campaign's headers, in any letter case."""
    setup = state.setup
    headers = {header.lower(): header for header in sheet.headers}
    if setup.goal.result.lower() not in headers:
        raise InputError(f"The background has no column “{setup.goal.result}”.")
    shared = [headers[n.lower()] for n in setup.named("parameter") if n.lower() in headers]
    other = start_campaign(sheet, name, headers[setup.goal.result.lower()], parameters=shared)
    return add_campaign(state, other, name)


def add_campaign(state: State, other: State, name: str) -> State:
    setup, name = state.setup, tidy(name) or "Background"
    theirs = {column.name.lower(): column.name for column in other.setup.columns}
    parameters = {parameter.name.lower(): parameter for parameter in parameters_of(other)}
    results = {n: theirs[n.lower()] for n in setup.named("result") if n.lower() in theirs}
    runs = [r for r in other.runs if any(other.value(r, n) is not None for n in results.values())]
    shared = {n: parameters[n.lower()] for n in setup.named("parameter") if n.lower() in parameters}
    source = Background(
        name,
        {n: tuple(p.level(run.cells.get(p.name, "")) for run in runs) for n, p in shared.items()},
        {n: dict(p.smiles) for n, p in shared.items()},
        {n: tuple(other.value(run, own) for run in runs) for n, own in results.items()},
    )
    if len(set(source.results.get(setup.goal.result, ())) - {None}) < 2:
        raise InputError(f"“{name}” has no differing results for “{setup.goal.result}”.")
    if not any(len(set(cells)) > 1 for cells in source.cells.values()):
        raise InputError(
            f"“{name}” varies none of this campaign's parameters. Its headers have to be the "
            f"same: {listing(setup.named('parameter'), 20)}."
        )
    return add_source(state, source)


def add_source(state: State, source: Background) -> State:
    setup, name = state.setup, source.name
    if any(replace(each, name=name) == source or each.name == name for each in setup.background):
        raise InputError(f"“{name}”, or the same results, is in the background already.")
    if max(map(len, source.results.values())) > MAX_ROWS or len(setup.background) >= MAX_SOURCES:
        raise InputError(f"The limit is {MAX_SOURCES} backgrounds of {MAX_ROWS:,} results each.")
    return state.with_setup(background=(*setup.background, source))


def remove_background(state: State, name: str) -> State:
    return state.with_setup(background=tuple(b for b in state.setup.background if b.name != name))


def as_campaign(source: Background, setup: Setup, goal: Goal) -> State | None:
    """The source on its own, over the shared parameters that it varies. None if it says nothing."""
    values = source.results.get(goal.result, ())
    columns = [
        Column(
            own.name,
            "parameter",
            numeric=own.numeric and holds_numbers(own.name, set(cells) - set(own.numbers)),
            aliases=own.aliases,
            numbers=own.numbers,
            smiles=source.smiles.get(own.name, {}),
        )
        for own in setup.columns
        if own.role == "parameter" and len(set(cells := source.cells.get(own.name, ()))) > 1
    ]
    if not columns or len(set(values) - {None}) < 2:
        return None
    runs = tuple(
        Run(
            row + 1,
            "closed",
            {column.name: source.cells[column.name][row] for column in columns},
            results={goal.result: Measurement(str(value), value)},
        )
        for row, value in enumerate(values)
        if value is not None
    )
    own_setup = Setup(
        source.name,
        (*columns, Column(goal.result, "result")),
        goal,
        model=setup.model,
        method="no-language-model" if setup.method == "no-language-model" else "no-finetuning",
    )
    return State(own_setup, runs)
