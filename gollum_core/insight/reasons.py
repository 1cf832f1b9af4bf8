"""Why a run is worth making, and what is known near it."""

from dataclasses import dataclass

from gollum_core.campaign.levels.parameters import Conditions
from gollum_core.campaign.records.plans import COST
from gollum_core.campaign.snapshot.names import readable
from gollum_core.campaign.snapshot.scope import scope_of
from gollum_core.campaign.snapshot.snapshot import Snapshot
from gollum_core.campaign.state import State
from gollum_core.insight.map.markers import Marker, markers
from gollum_core.insight.scope import purpose_in_scope
from gollum_core.insight.view import View
from gollum_core.insight.wording import caveat, rounded, short_level
from gollum_core.outputs import Survey
from gollum_core.utils.wording import listing

_PROMISING = 0.1
_DOUBTFUL = 0.5
_KINDS = {
    "own": ("Your idea", "You added it to the plate."),
    "control": ("Control", "It shows whether results drift from plate to plate."),
    "replicate": ("Replicate", "It shows how much a result scatters."),
}
_SPREAD = "It spreads the first runs over the conditions."
_STEERED = "There is no prediction yet, so it was picked by what was known before."
_UNPROVEN = ("Explores", "The model has not shown that it can predict, so this is to learn from.")


@dataclass(frozen=True)
class Reasons:
    """Each part is empty where it does not apply."""

    purpose: str = ""
    because: str = ""
    chance: str = ""
    nearest: tuple[str, ...] = ()


def reasons_for(marker: Marker, state: State, snapshot: Snapshot, view: View) -> Reasons:
    waiting = [run for run in marker.runs if state.status(run) in ("draft", "running")]
    kinds = [run.kind for run in waiting if run.kind in _KINDS]
    purpose = _KINDS[kinds[0]] if kinds else ("", "")
    picked_by_model = marker.kind in ("suggested", "running") and not kinds
    survey = view.survey
    if survey is None or marker.conditions not in survey.places:
        return Reasons(*purpose)
    if not survey.chances:
        if picked_by_model and snapshot.method.learns:
            known = snapshot.memory.lessons or any(p.expected for p in snapshot.parameters)
            steered = known and not snapshot.method.compares_vectors
            return Reasons("Explores", _STEERED if steered else _SPREAD)
        return Reasons(*purpose)
    place, verdict = survey.places[marker.conditions], view.verdict(snapshot.goal.result)
    guessing = verdict is not None and verdict.kind in ("guesses", "too few")
    if picked_by_model:
        purpose = _UNPROVEN if guessing else _purpose(survey, place, snapshot, view)
        if (scope := scope_of(snapshot)) and not guessing:
            purpose = purpose_in_scope(scope, survey, marker.conditions)
    # After a change, there may be another best or other limits.
    current = marker.kind != "measured" and survey.digest == snapshot.digest
    result = snapshot.goal.result
    doubt = caveat(view, result) if guessing or view.remembers(result) else ""
    chance = _chance(survey, place, snapshot, doubt) if current else ""
    return Reasons(*purpose, chance, _nearest(survey, place, state, snapshot))


def _purpose(survey: Survey, place: int, snapshot: Snapshot, view: View) -> tuple[str, str]:
    """Whether a pick exploits or explores, by the goal on which it ranks highest, and why."""
    promises = {
        goal: shares[place]
        for goal, shares in survey.promise.items()
        if goal == snapshot.goal.result
        or goal not in survey.forecasts
        or view.trusts(goal)
        or view.remembers(goal)
    }
    goal = min(promises, key=promises.__getitem__)
    within = " within the limits" if snapshot.limits else ""
    rank = f"No candidate{within} is predicted to do better"
    if promises[goal]:
        rank = f"{_share(promises[goal])} of the candidates{within} are predicted to do better"
    if len(survey.promise) > 1:
        rank += f" on {goal}"
    if view.remembers(goal):
        rank += caveat(view, goal)
    if promises[goal] >= _PROMISING:
        return "Explores", f"{rank}, but this one might surprise, and would teach the model."
    if survey.doubt[place] >= _DOUBTFUL:
        return "Exploits and explores", f"{rank}, and the model is less sure of it than of most."
    return "Exploits", f"{rank}, and the model is surer of it than of most."


def _chance(survey: Survey, place: int, snapshot: Snapshot, doubt: str) -> str:
    modelled = all(each.result in (*survey.forecasts, COST) for each in snapshot.limits)
    aims = ["meeting the limits"] if snapshot.limits else []
    if survey.best is not None:
        target = snapshot.goal.target
        beating = "beating" if target is None else f"coming closer to {rounded(target)} than"
        aims.append(f"{beating} {rounded(survey.best)}")
    if not aims or not modelled:
        return ""
    chance = _share(survey.chances[place]) if survey.chances[place] else "No"
    return f"{chance} chance of {' and '.join(aims)}{doubt}."


def _share(share: float) -> str:
    """A percentage to begin a sentence with."""
    if share < 0.01:
        return "Under 1%"
    return "Over 99%" if share > 0.99 else f"{share:.0%}"


def _nearest(survey: Survey, place: int, state: State, snapshot: Snapshot) -> tuple[str, ...]:
    """A line for each of the measured points that are most like this one."""
    places = survey.nearest[place] if place < len(survey.nearest) else []
    lines = []
    for near in markers([survey.points[each] for each in places if each != place], state):
        if values := state.values(snapshot.goal.result, near.runs):
            ids = listing((run.id for run in near.runs if state.status(run) == "done"), 3)
            unlike = _differences(survey.points[place], near.conditions, snapshot)
            lines.append(f"Run {ids} gave {listing(map(rounded, values), 3)} with {unlike}")
    return tuple(lines)


def _differences(own: Conditions, other: Conditions, snapshot: Snapshot) -> str:
    return ", ".join(
        f"{readable(parameter).words} {short_level(parameter, theirs, 60)}"
        for parameter, mine, theirs in zip(snapshot.parameters, own, other, strict=True)
        if mine != theirs
    )
