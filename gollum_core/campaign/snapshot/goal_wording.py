"""Goals and limits, in the chemist's words."""

from gollum_core.campaign.records.plans import Goal, Limit
from gollum_core.campaign.records.setup import Setup
from gollum_core.sheets.cells.numbers import write_number


def describe_goals(setup: Setup) -> str:
    """As in `Maximising “yield”, with ee ≥ 95`."""

    def aim(goal: Goal) -> str:
        if goal.target is not None:
            return f"aiming “{goal.result}” at {write_number(goal.target)}"
        return f"{'maximising' if goal.direction == 'max' else 'minimising'} “{goal.result}”"

    text = " and ".join(map(aim, setup.goals()))
    limits = " and ".join(map(describe_limit, setup.limits))
    return text[0].upper() + text[1:] + (f", with {limits}" if limits else "")


def describe_limit(limit: Limit) -> str:
    """As in `ee ≥ 95`."""
    return " and ".join(
        f"{limit.result} {sign} {write_number(end)}"
        for sign, end in (("≥", limit.lowest), ("≤", limit.highest))
        if end is not None
    )
