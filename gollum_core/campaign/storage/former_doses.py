"""The doses of started runs, for a campaign from a format that did not store them."""

from collections.abc import Sequence
from dataclasses import replace

import msgspec

from gollum_core.campaign.history.events import changes_of, undone
from gollum_core.campaign.records.plans import Reagent
from gollum_core.campaign.records.state import Run, State
from gollum_core.campaign.weighing.kept_doses import with_present_doses
from gollum_core.campaign.weighing.units import set_percentage, unit_of


def with_former_doses(state: State) -> State:
    """Give each started run the amounts at its first result or, without one, the present ones.

    Until then, the run sheet showed whatever had been entered or corrected since the start.
    """
    started = [run for run in state.made() if run.plate or state.status(run) == "running"]
    ended = {run.id: run for run in started if _has_ended(state, run)}
    running = [run for run in started if run.id not in ended]
    dosed = {run.id: run for run in _as_shown(state, running)}
    then = replace(state, events=())
    gone = undone(state.events)
    for place, event in reversed(list(enumerate(state.events))):
        changes = changes_of(event)
        entered = {name for (part, name, _), _, new in changes if part == "result" and new}
        if place not in gone:
            touched = [ended[int(name)] for name in entered & ended.keys()]
            dosed |= {run.id: run for run in _as_shown(then, touched) if run.doses}
        for fact, old, _ in changes:
            if fact == ("setup", "", "millimoles"):
                then = then.with_setup(millimoles=msgspec.convert(old, float | None))
            elif fact == ("setup", "", "reagents"):
                then = then.with_setup(reagents=msgspec.convert(old, tuple[Reagent, ...]))
    return state.with_runs(dosed.values())


def _has_ended(state: State, run: Run) -> bool:
    return not state.is_pending(state.setup.goal.result, state.measurement(run).typed)


def _as_shown(state: State, runs: Sequence[Run]) -> list[Run]:
    """A bare % was taken for mol%."""
    if not runs:
        return []
    for reagent in state.setup.reagents:
        if unit_of(state, reagent) == "%":
            state = set_percentage(state, reagent, "mol%")
    return with_present_doses(state, runs)
