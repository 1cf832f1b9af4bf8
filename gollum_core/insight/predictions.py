"""A run's prediction from when it was suggested, beside that of the latest fit."""

from gollum_core.campaign.columns.parameters import conditions_of
from gollum_core.campaign.records.state import Prediction, Run
from gollum_core.campaign.snapshot.snapshot import Aim, Snapshot
from gollum_core.insight.view import View


def superseded(run: Run, aim: Aim, snapshot: Snapshot, view: View) -> Prediction | None:
    """The run's own prediction, if that of the latest fit reads otherwise."""
    saved = run.predictions.get(aim.goal.result)
    now = view.prediction(aim.goal.result, conditions_of(run.cells, snapshot.parameters))
    if saved and now and aim.scale.interval(saved) != aim.scale.interval(now):
        return saved
    return None
