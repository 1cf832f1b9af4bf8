"""What the command line and Python say about a table, where the app shows its Data page."""

from collections import defaultdict
from collections.abc import Sequence

from gollum_core.campaign.columns.parameters import conditions_of, parameters_of
from gollum_core.campaign.columns.template import parse_template
from gollum_core.campaign.records.state import Run, State
from gollum_core.campaign.reports.data_checks import findings
from gollum_core.campaign.roles.wording import about_column
from gollum_core.campaign.snapshot.goal_wording import describe_goals
from gollum_core.campaign.space.candidates import space_of
from gollum_core.campaign.space.hazards import flag_texts
from gollum_core.campaign.space.inferred_rules import active_ties
from gollum_core.utils.wording import counted, listing


def account(state: State) -> list[str]:
    """The goal, the candidates, the findings, and what is not used."""
    setup, parameters = state.setup, parameters_of(state)
    space = space_of(state, parameters)
    goals, ties = describe_goals(setup), active_ties(state, parameters)
    if setup.goal_candidates or setup.direction_is_guess:
        goals = "The goal is not settled. It would be learned"
    lines = [
        f"{goals} from {counted(len(state.values()), 'result')}, "
        f"over {listing(setup.named('parameter'), 20) or 'no parameter, since none varies'}.",
        *([space.describe()] if parameters else []),
        *(f"{tie.text} Suggestions keep to that." for tie in ties),
        *findings(state),
    ]
    if unused := [
        f"{c.name} ({about_column(c)})"
        for c in setup.columns
        if c.role in ("ignored", "result") and c.name not in setup.aimed() and not c.doubt
    ]:
        lines.append(f"Not used by the model: {listing(unused, 40)}.")
    making_up = {tie.mixture.rule.parameters[-1] for tie in ties if tie.mixture}
    for parameter in parameters:
        if parameter.measured and space.listed is None and parameter.name not in making_up:
            lines.append(f"Suggesting “{parameter.name}” from {listing(parameter.choices, 12)}.")
    if setup.template and (left_out := parse_template(setup).left_out(parameters)):
        lines.append(f"The template leaves out {listing(left_out)}.")
    return lines


def flagged(state: State, runs: Sequence[Run]) -> list[str]:
    """Each danger among these runs, with the runs that have it."""
    parameters, found = parameters_of(state), defaultdict(list)
    rows = [conditions_of(run.cells, parameters) for run in runs]
    for run, texts in zip(runs, flag_texts(state.setup, parameters, rows), strict=True):
        for text in texts:
            found[text].append(run.id)
    return [f"{text}: run {listing(ids, 12)}." for text, ids in found.items()]
