"""Why a run is worth making, and what is known near it."""

from dataclasses import dataclass

from gollum_core.campaign.parameters import Conditions
from gollum_core.campaign.records import State
from gollum_core.campaign.snapshot import Snapshot
from gollum_core.engine.findings import Survey
from gollum_core.errors import listing, shortened
from gollum_core.insight.markers import Marker, markers
from gollum_core.insight.view import View
from gollum_core.sheets.numbers import write_number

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
    kinds = [run.kind for run in marker.runs if state.status(run) != "done" and run.kind in _KINDS]
    purpose, because = _KINDS[kinds[0]] if kinds else ("", "")
    if survey is None or (place := survey.places.get(marker.conditions)) is None:
        return Reasons(purpose, because)
    if not survey.chances:
        if picked and not kinds and snapshot.method != "random":
            purpose, because = "Explores", "It spreads the first runs over the conditions."
        return Reasons(purpose, because)
    verdict = view.verdict(snapshot.goal.result)
    guessing = verdict is not None and verdict.kind in ("guesses", "too few")
    if picked and not kinds:
        purpose, because = _purpose(survey, place, guessing)
    chance = _chance(survey, place, snapshot, guessing) if marker.kind != "measured" else ""
    return Reasons(purpose, because, chance, _nearest(survey, place, state, snapshot))


def _purpose(survey: Survey, place: int, guessing: bool) -> tuple[str, str]:
    if guessing:
        return "Explores", "The model has not shown that it can predict, so this is to learn from."
    promise, doubt = survey.promise[place], survey.doubt[place]
    rank = (
        f"{_share(promise)} of the candidates are predicted to do better"
        if promise
        else "No candidate is predicted to do better"
    )
    if promise >= _PROMISING:
        return "Explores", f"{rank}, but this one might surprise, and would teach the model."
    if doubt >= _DOUBTFUL:
        return "Exploits and explores", f"{rank}, and it is less certain than {_share(doubt)}."
    return "Exploits", f"{rank}, and the model is surer of it than of most."


def _chance(survey: Survey, place: int, snapshot: Snapshot, guessing: bool) -> str:
    aims = ["meeting the limits"] * bool(snapshot.limits)
    if survey.best is not None:
        aims.append(f"beating {write_number(float(f'{survey.best:.4g}'))}")
    if not aims:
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
            gave = listing((write_number(float(f"{value:.4g}")) for value in values), 3)
            lines.append(
                f"Run {ids} gave {gave} with {_differences(own, near.conditions, snapshot)}"
            )
    return tuple(lines)


def _differences(own: Conditions, other: Conditions, snapshot: Snapshot) -> str:
    return ", ".join(
        f"{parameter.name} {shortened(theirs, 60) or '(blank)'}"
        for parameter, mine, theirs in zip(snapshot.parameters, own, other, strict=True)
        if mine != theirs
    )
