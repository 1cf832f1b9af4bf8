"""A run's prediction from when it was suggested, beside that of the latest fit."""

from collections.abc import Sequence

from gollum_core.campaign.columns.parameters import conditions_of
from gollum_core.campaign.records.requests import Conditions
from gollum_core.campaign.records.state import Prediction, Run
from gollum_core.campaign.snapshot.snapshot import Aim, Snapshot
from gollum_core.insight.view import View


def latest(view: View, result: str, row: Conditions) -> Prediction | None:
    survey = view.survey
    if survey is None or result not in survey.forecasts or row not in survey.places:
        return None
    return survey.forecasts[result].at(survey.places[row])


def when_suggested(runs: Sequence[Run], result: str) -> Prediction | None:
    """That of the last of these runs to have one."""
    return next((r.predictions[result] for r in reversed(runs) if result in r.predictions), None)


def superseded(run: Run, aim: Aim, snapshot: Snapshot, view: View) -> Prediction | None:
    """The run's own prediction, if that of the latest fit reads otherwise."""
    saved = run.predictions.get(aim.goal.result)
    now = latest(view, aim.goal.result, conditions_of(run.cells, snapshot.parameters))
    if saved and now and aim.scale.interval(saved) != aim.scale.interval(now):
        return saved
    return None
