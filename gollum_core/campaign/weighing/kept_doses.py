"""The doses that a run keeps from its start, whatever becomes of the scale and the reagents."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace

from gollum_core.campaign.state import Dose, Run, State
from gollum_core.campaign.weighing.balance import Balance
from gollum_core.sheets.cells.numbers import read_quantity

SCALE = ""
"""Among a run's doses, its scale stands under a name that no reagent can have."""


def with_present_doses(state: State, runs: Sequence[Run]) -> list[Run]:
    """The runs with the doses that they would get now, and without any they had."""
    if not runs or state.setup.millimoles is None or not state.setup.reagents:
        return [replace(run, doses=None) for run in runs]
    balance, scale = Balance(state), Dose("", state.setup.millimoles, "mmol")
    return [replace(run, doses={SCALE: scale, **balance.doses(run.cells)}) for run in runs]


def doses_of(state: State, runs: Sequence[Run]) -> list[Mapping[str, Dose]]:
    """What each run was started with or, until then, what it would get."""
    planned = with_present_doses(state, [run for run in runs if state.is_planned(run)])
    by_id = {run.id: run for run in planned}
    return [by_id.get(run.id, run).doses or {} for run in runs]


def with_other_doses(state: State) -> list[Run]:
    """The running runs that would get other doses now, unless a sheet has reported on them."""
    running = [run for run in state.with_status("running") if not run.uploaded]
    present = with_present_doses(state, running)
    return [r for r, now in zip(running, present, strict=True) if now.doses not in (None, r.doses)]


def is_weighed(balance: Balance, run: Run, name: str) -> bool:
    """Whether the run's amount of this reagent is one that a sheet gave in place of the plan."""
    doses = run.doses or {}
    if (own := doses.get(name)) is None or own.amount is None:
        return False
    said = read_quantity(run.uploaded.get(dose_header(name, own.unit), ""))
    if said is None or said.in_unit(own.unit) != own.amount:
        return False
    planned = balance.doses(run.cells).get(name)
    if planned is None or planned.amount is None:
        return True
    scale = doses[SCALE].amount if SCALE in doses else None
    # Rounding aside, the plan at the run's own scale is no weighed amount either.
    factor = (scale or balance.scale) / balance.scale
    rescaled = factor != 1 and math.isclose(own.amount, factor * planned.amount, rel_tol=1e-3)
    return own.amount != planned.amount and not rescaled


def dose_header(reagent: str, unit: str) -> str:
    return f"{reagent}: add ({unit})"


def after_other_conditions(balance: Balance, before: Run, after: Run) -> Run:
    """An amount for other conditions is not known, unless it is the same or was weighed."""
    if before.doses is None:
        return after
    planned, actual = balance.doses(before.cells), balance.doses(after.cells)
    doses = dict(before.doses)
    for name in {**doses, **actual}:
        old, new = planned.get(name), actual.get(name)
        if old == new and before.cells.get(name) == after.cells.get(name):
            continue
        same = old and new and old.amount and replace(old, level=new.level) == new
        if new and name in doses and (same or is_weighed(balance, before, name)):
            doses[name] = replace(doses[name], level=new.level)
        elif new:
            doses[name] = replace(new, amount=None)
        else:
            del doses[name]
    return replace(after, doses=doses)
