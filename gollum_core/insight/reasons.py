"""Why a run is worth making, and what is known near it."""

from dataclasses import dataclass

from gollum_core.campaign.records.plans import COST
from gollum_core.campaign.records.requests import Conditions
from gollum_core.campaign.records.state import State
from gollum_core.campaign.snapshot.snapshot import Snapshot
from gollum_core.insight.map.markers import Marker, markers
from gollum_core.insight.view import View
from gollum_core.insight.wording import rounded, short_level
from gollum_core.outputs import Survey
from gollum_core.utils.wording import listing

_PROMISING = 0.1
_DOUBTFUL = 0.5
_KINDS = {
    "own": ("Your idea", "You added it to the plate."),
    "control": ("Control", "It shows whether results drift from plate to plate."),
    "replicate": ("Replicate", "It shows how much a result scatters."),
}


@dataclass(frozen=True)
class Reasons:
    """Each part is empty where it does not apply."""

    purpose: str = ""
    because: str = ""
    chance: str = ""
    nearest: tuple[str, ...] = ()


def reasons_for(marker: Marker, state: State, snapshot: Snapshot, view: View) -> Reasons:
    survey, picked = view.survey, marker.kind in ("suggested", "running")
    waiting = [run for run in marker.runs if state.status(run) in ("draft", "running")]
    kinds = [run.kind for run in waiting if run.kind in _KINDS]
    purpose, because = _KINDS[kinds[0]] if kinds else ("", "")
    if survey is None or (place := survey.places.get(marker.conditions)) is None:
        return Reasons(purpose, because)
    if not survey.chances:
        if picked and not kinds and snapshot.method.learns:
            purpose, because = "Explores", "It spreads the first runs over the conditions."
        return Reasons(purpose, because)
    verdict = view.verdict(snapshot.goal.result)
    guessing = verdict is not None and verdict.kind in ("guesses", "too few")
    if picked and not kinds:
        purpose, because = _purpose(view, place, snapshot, guessing)
    # After a change, there may be another best or other limits.
    current = marker.kind != "measured" and survey.digest == snapshot.digest
    chance = _chance(survey, place, snapshot, guessing) if current else ""
    return Reasons(purpose, because, chance, _nearest(survey, place, state, snapshot))


def _purpose(view: View, place: int, snapshot: Snapshot, guessing: bool) -> tuple[str, str]:
    if guessing:
        return "Explores", "The model has not shown that it can predict, so this is to learn from."
    survey = view.survey
    assert survey
    promises = {
        goal: shares[place]
        for goal, shares in survey.promise.items()
        if goal == snapshot.goal.result or goal not in survey.forecasts or view.trusts(goal)
    }
    goal, doubt = min(promises, key=promises.__getitem__), survey.doubt[place]
    within = " within the limits" * bool(snapshot.limits)
    who = f"{_share(promises[goal])} of the candidates{within} are"
    rank = f"{who if promises[goal] else f'No candidate{within} is'} predicted to do better"
    rank = rank[0].upper() + rank[1:] + f" on {goal}" * (len(survey.promise) > 1)
    if promises[goal] >= _PROMISING:
        return "Explores", f"{rank}, but this one might surprise, and would teach the model."
    if doubt >= _DOUBTFUL:
        return "Exploits and explores", f"{rank}, and the model is less sure of it than of most."
    return "Exploits", f"{rank}, and the model is surer of it than of most."


def _chance(survey: Survey, place: int, snapshot: Snapshot, guessing: bool) -> str:
    modelled = all(
        each.result in survey.forecasts or each.result == COST for each in snapshot.limits
    )
    aims, target = ["meeting the limits"] * bool(snapshot.limits), snapshot.goal.target
    if survey.best is not None:
        beating = "beating" if target is None else f"coming closer to {rounded(target)} than"
        aims.append(f"{beating} {rounded(survey.best)}")
    if not aims or not modelled:
        return ""
    chance = _share(survey.chances[place]) if survey.chances[place] else "No"
    said = f"{chance} chance of {' and '.join(aims)}{', by an unproven model' * guessing}."
    return said[0].upper() + said[1:]


def _share(share: float) -> str:
    return "Under 1%" if share < 0.01 else "over 99%" if share > 0.99 else f"{share:.0%}"


def _nearest(survey: Survey, place: int, state: State, snapshot: Snapshot) -> tuple[str, ...]:
    result, own = snapshot.goal.result, survey.points[place]
    places = survey.nearest[place] if place < len(survey.nearest) else []
    lines = []
    for near in markers([survey.points[each] for each in places if each != place], state):
        if values := near.results(state, result):
            ids = listing((run.id for run in near.runs if state.status(run) == "done"), 3)
            gave = listing(map(rounded, values), 3)
            lines.append(
                f"Run {ids} gave {gave} with {_differences(own, near.conditions, snapshot)}"
            )
    return tuple(lines)


def _differences(own: Conditions, other: Conditions, snapshot: Snapshot) -> str:
    return ", ".join(
        f"{parameter.name} {short_level(parameter, theirs, 60)}"
        for parameter, mine, theirs in zip(snapshot.parameters, own, other, strict=True)
        if mine != theirs
    )
