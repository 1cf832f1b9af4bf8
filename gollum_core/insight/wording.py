"""Points in words: the best measured and predicted, one that is clicked, and a selection."""

from collections.abc import Sequence
from statistics import fmean

from gollum_core.campaign.levels.parameters import Conditions, Parameter
from gollum_core.campaign.snapshot.names import readable
from gollum_core.campaign.snapshot.snapshot import Aim, Snapshot
from gollum_core.campaign.snapshot.standings import contenders, result_of, within_limits
from gollum_core.campaign.state import Prediction, State
from gollum_core.insight.map.markers import Marker
from gollum_core.insight.view import View
from gollum_core.outputs import Survey
from gollum_core.sheets.cells.numbers import read_quantity, write_number
from gollum_core.utils.rounding import to_digits
from gollum_core.utils.wording import counted, listing, shortened

_MOST_ORIGINS = 2


def rounded(value: float) -> str:
    return write_number(to_digits(value, 4))


def short_level(parameter: Parameter, level: str, longest: int) -> str:
    """A measured amount loses its many digits. A setting keeps them, since it is to be run."""
    if level not in parameter.choices and (number := parameter.number(level)) is not None:
        return f"{rounded(number)} {parameter.unit}".strip()
    return shortened(level, longest) or "(blank)"


def describe_levels(parameters: Sequence[Parameter], row: Conditions, longest: int = 30) -> str:
    """As in `XPhos · DBU · temperature 80 °C`: only an amount needs its parameter's name."""

    def described(parameter: Parameter, level: str) -> str:
        if parameter.amount(level) is None:
            return shortened(level, longest) or "(blank)"
        name, quantity = readable(parameter), read_quantity(level)
        return f"{name.words} {name.amount(level) if quantity and not quantity.unit else level}"

    return " · ".join(map(described, parameters, row))


def describe_conditions(snapshot: Snapshot, row: Conditions, longest: int = 30) -> str:
    return describe_levels(snapshot.parameters, row, longest)


def _predicted(snapshot: Snapshot, survey: Survey, place: int) -> str:
    return ", ".join(
        _prediction_text(snapshot, aim, forecast.at(place))
        for aim in snapshot.aims
        if (forecast := survey.forecasts.get(aim.goal.result))
    )


def _prediction_text(snapshot: Snapshot, aim: Aim, said: Prediction) -> str:
    """Only the main goal's has its interval."""
    text = aim.scale.interval(said) if aim.goal == snapshot.goal else aim.scale.text(said.value)
    return f"{aim.goal.result} {text}"


def caveat(view: View, result: str) -> str:
    """What follows a prediction that this campaign's results have not borne out."""
    if view.remembers(result):
        return ", going by earlier campaigns"
    return "" if view.trusts(result) else ", by an unproven model"


def origins(state: State, survey: Survey) -> str:
    """The earlier campaigns that count most. Their names are for the screen, and never stored."""
    names = {each.source: each.name for each in (*state.earlier, *state.setup.background)}
    counted_in = [key for key, share in survey.counts.items() if share > 0 and key in names]
    ranked = sorted(counted_in, key=lambda key: -survey.counts[key])
    named = listing((f"“{shortened(names[key], 40)}”" for key in ranked), _MOST_ORIGINS)
    return f"From {named}." if ranked else ""


def has_worths(snapshot: Snapshot, survey: Survey | None) -> bool:
    """With a scope, runs are not picked by their acquisition value."""
    return bool(survey and survey.worths) and snapshot.across is None


def has_chances(snapshot: Snapshot, survey: Survey | None) -> bool:
    """Before the first result there is nothing to beat, and without limits nothing to meet."""
    if survey is None or not has_worths(snapshot, survey):
        return False
    return survey.best is not None or bool(snapshot.limits)


def best_predicted(snapshot: Snapshot, survey: Survey | None) -> str | None:
    if survey is None or (place := survey.favourite) is None:
        return None
    conditions = describe_conditions(snapshot, survey.points[place])
    return f"{_predicted(snapshot, survey, place)} with {conditions}"


def describe_point(point: Marker, state: State, snapshot: Snapshot, view: View) -> str:
    """Its results, and what the model predicts for a new run there."""
    said = [
        f"{name} {listing(map(rounded, values))}"
        for name in state.setup.measured_aims()
        if (values := state.values(name, point.runs))
    ]
    parts = [f"Measured {'; '.join(said)}."] if said else []
    lost = [run.id for run in point.runs if state.status(run) == "lost"]
    if lost and point.kind != "lost":
        parts.append(f"Run {listing(lost)} was lost.")
    survey = view.survey
    if survey and survey.forecasts and (place := survey.places.get(point.conditions)) is not None:
        late = "" if survey.digest == snapshot.digest else ", before the last change"
        doubt = caveat(view, snapshot.goal.result)
        parts.append(f"Predicted {_predicted(snapshot, survey, place)}{late}{doubt}.")
    if suggested := [run for run in point.runs if run.predictions]:
        run = suggested[-1]
        earlier = [
            _prediction_text(snapshot, aim, saved)
            for aim in snapshot.aims
            if (saved := view.superseded(run, aim, point.conditions))
        ]
        if earlier:
            parts.append(f"When run {run.id} was suggested: {', '.join(earlier)}.")
    return " ".join(parts)


def best_measured(state: State, snapshot: Snapshot) -> str:
    if not (runs := within_limits(state)):
        return "no run is known to meet the limits yet" if contenders(state) else "no result yet"
    values = ((n, result_of(state, runs[0], n)) for n in state.setup.aimed())
    said = ", ".join(f"{n} {rounded(v)}" for n, v in values if v is not None)
    row = state.conditions(runs[0])
    return f"{said} with {describe_conditions(snapshot, row)} (run {runs[0].id})"


def how_they_did(chosen: Sequence[Marker], state: State, snapshot: Snapshot, view: View) -> str:
    result, text = snapshot.goal.result, snapshot.scale.text
    values = [value for marker in chosen for value in state.values(result, marker.runs)]
    everything = state.values()
    if not values:
        said = "None of them has been measured."
    elif len(values) == 1:
        said = f"Only one has been measured: {result} {text(values[0])}."
    else:
        said = (
            f"Their {len(values):,} results average {text(fmean(values))} "
            f"({text(min(values))} to {text(max(values))})."
        )
    if values and (others := len(everything) - len(values)):
        mean = (sum(everything) - sum(values)) / others
        said += f" The {counted(others, 'other result')}: {text(mean)} on average."
    if not view.trusts(result) and not view.remembers(result):
        return said
    rows = [marker.conditions for marker in chosen if marker.kind != "measured"]
    if predicted := [each.value for row in rows if (each := view.prediction(result, row))]:
        mean_text = text(fmean(predicted)) + caveat(view, result)
        said += f" Predicted for the {len(predicted):,} not measured: {mean_text}."
    return said
