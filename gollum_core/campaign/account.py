"""What the command line and Python say about a table, where the app shows its Data page."""

from gollum_core.campaign import readings
from gollum_core.campaign.checks import findings, places
from gollum_core.campaign.parameters import parameters_of
from gollum_core.campaign.records import State
from gollum_core.campaign.space import space_of
from gollum_core.campaign.template import parse_template
from gollum_core.errors import counted, listing


def account(state: State) -> list[str]:
    """The goal, the candidates, the findings, and what is not used."""
    setup, parameters = state.setup, parameters_of(state)
    space = space_of(state, parameters)
    aim = "Maximising" if setup.goal.direction == "max" else "Minimising"
    lines = [
        f"{aim} “{setup.goal.result}” from {counted(len(state.values()), 'result')}, "
        f"over {listing(setup.named('parameter'), 20) or 'no parameter, since none varies'}.",
        *([space.describe()] if parameters else []),
        *findings(state),
    ]
    if unused := [
        f"{c.name} ({c.reason})"
        for c in setup.columns
        if c.role in ("ignored", "result") and c.name != setup.goal.result
    ]:
        lines.append(f"Not used by the model: {listing(unused, 40)}.")
    for parameter in parameters:
        if parameter.measured and space.listed is None:
            lines.append(f"Suggesting “{parameter.name}” from {listing(parameter.choices, 12)}.")
    if setup.template and (left_out := parse_template(setup).left_out(parameters)):
        lines.append(f"The template leaves out {listing(left_out)}.")
    return lines


def nd_question(state: State) -> str:
    result = state.setup.goal.result
    return (
        f"“{result}” reads “n.d.” in {places(readings.nd_runs(state, result), 12)}. That is 0 if "
        "it means not detected, and no result if it means not determined."
    )


def enantiomer_question(state: State) -> str:
    rows = places(readings.other_enantiomer_runs(state))
    return f"“{state.setup.goal.result}” favours the other enantiomer in {rows}. Will either do?"
