"""A background as a campaign of its own, which the engine can fit."""

from gollum_core.campaign.records.plans import Background, Goal
from gollum_core.campaign.records.setup import Column, Setup
from gollum_core.campaign.state import Measurement, Run, State
from gollum_core.sheets.cells.amounts import holds_numbers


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
        method=setup.capabilities.for_backgrounds,
    )
    return State(own_setup, runs)
