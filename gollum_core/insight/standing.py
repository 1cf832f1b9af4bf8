"""The best measured and the best predicted conditions, in words."""

from gollum_core.campaign import goals
from gollum_core.campaign.parameters import Conditions, conditions_of
from gollum_core.campaign.plates import Pick
from gollum_core.campaign.records import State
from gollum_core.campaign.snapshot import Snapshot
from gollum_core.errors import shortened
from gollum_core.sheets.numbers import write_number


def _conditions(snapshot: Snapshot, row: Conditions) -> str:
    return " · ".join(
        f"{parameter.name} {level}" if parameter.amount(level) is not None else shortened(level, 30)
        for parameter, level in zip(snapshot.parameters, row, strict=True)
    )


def describe_pick(snapshot: Snapshot, pick: Pick) -> str:
    scales = {aim.goal.result: aim.scale for aim in snapshot.aims}
    said = [f"{name} {scales[name].text(each.value)}" for name, each in pick.predictions.items()]
    first = pick.predictions[snapshot.goal.result]
    said[0] += f" ({snapshot.scale.text(first.lower)} to {snapshot.scale.text(first.upper)})"
    return f"{', '.join(said)} with {_conditions(snapshot, pick.conditions)}"


def best_measured(state: State, snapshot: Snapshot) -> str:
    if not (runs := goals.within_limits(state)):
        return (
            "no run is known to meet the limits yet" if goals.contenders(state) else "no result yet"
        )
    values = (
        (n, goals.result_of(state, runs[0], n, snapshot.parameters)) for n in state.setup.aimed()
    )
    said = ", ".join(f"{n} {write_number(float(f'{v:.4g}'))}" for n, v in values if v is not None)
    row = conditions_of(runs[0].cells, snapshot.parameters)
    return f"{said} with {_conditions(snapshot, row)} (run {runs[0].id})"
