"""Drafts that a later rule or withdrawal rules out: why, and starting or replacing them."""

from collections.abc import Collection, Iterator, Mapping

from gollum_core.campaign.edits.bench.plates import empty_wells
from gollum_core.campaign.edits.bench.runs import start_runs
from gollum_core.campaign.levels.parameters import Conditions
from gollum_core.campaign.space.candidates import Space, space_of
from gollum_core.campaign.space.combinations import obey
from gollum_core.campaign.state import Run, State
from gollum_core.errors import InputError
from gollum_core.utils.grouping import grouped
from gollum_core.utils.wording import listing


def why_ruled_out(state: State) -> dict[int, str]:
    """By run ID, why a draft would no longer be suggested."""
    space = space_of(state)
    rows = {r.id: state.conditions(r) for r in state.with_status("draft")}
    runnable = set(space.runnable(list(rows.values())))
    return {
        run_id: next(objections(space, row)) for run_id, row in rows.items() if row not in runnable
    }


def objections(space: Space, row: Conditions) -> Iterator[str]:
    for parameter, level in zip(space.parameters, row, strict=True):
        if level in parameter.withdrawn:
            yield f"{parameter.name} {level} is withdrawn"
        elif not parameter.is_usable(level):
            yield f"{parameter.name} is given as {parameter.given}"
    for rule in space.rules:
        if not obey(space.parameters, [row], [rule])[0]:
            yield f"against the rule “{rule.describe()}”"


def describe_ruled_out(reasons: Mapping[int, str]) -> str:
    """As in `Run 7, 9: base DBU is withdrawn.`"""
    runs = grouped((reason, run_id) for run_id, reason in sorted(reasons.items()))
    return " ".join(f"Run {listing(ids, 12)}: {reason}." for reason, ids in runs.items())


def start_drafts(state: State, run_ids: Collection[int], confirmed: Collection[int]) -> State:
    """Start these runs. One that is ruled out has to be among the `confirmed`."""
    unasked = {
        run_id: reason
        for run_id, reason in why_ruled_out(state).items()
        if run_id in run_ids and run_id not in confirmed
    }
    if unasked:
        raise InputError(f"No run was started. {describe_ruled_out(unasked)}")
    return start_runs(state, run_ids)


def empty_ruled_out(state: State) -> State:
    """Empty the wells of the drafts that are ruled out, for a refill."""
    out = why_ruled_out(state)
    return empty_wells(state, (run for run in state.runs if run.id in out))


def replaced_by_a_fit(state: State) -> list[Run]:
    """The drafts that the next suggestion replaces. A pin keeps only what can still be run."""
    out = why_ruled_out(state)
    return [run for run in state.with_status("draft") if not run.pinned or run.id in out]
