"""The profiler's part of the report, from the profile that the survey holds."""

from collections.abc import Iterator

from gollum_core.campaign.snapshot.snapshot import snapshot_of
from gollum_core.campaign.state import State
from gollum_core.figures.blocks import Block, Chart, Drawing, Heading, Text
from gollum_core.figures.profiler import captions
from gollum_core.figures.profiler.contour import contour_figure
from gollum_core.figures.profiler.curves import curves_html
from gollum_core.insight.profiler.profiles import dials_of
from gollum_core.insight.view import View

_FEW_NAMES = 8


def profiler_section(state: State, view: View) -> Iterator[Block]:
    """Nothing unless the model is of today's results, and has shown that it can predict."""
    snapshot, survey = snapshot_of(state), view.survey
    if not survey or survey.digest != snapshot.digest or not view.trusts(snapshot.goal.result):
        return
    if (profile := survey.profile) is None:
        return
    dials = dials_of(snapshot, survey)
    caption = captions.of_curves(snapshot, dials, profile)
    shown = (dials[curve.slice.places[0]] for curve in profile.curves)
    across = 2 if any(len(d.levels) > _FEW_NAMES and not d.amounts for d in shown) else 4
    if survey.favourite is None:
        caption += " No run is predicted to meet the limits, so this is the best without them."
    yield Heading("One parameter at a time, from the best predicted run")
    yield Drawing(curves_html(snapshot, view, dials, profile, across=across, live=False))
    yield Text(caption, "quiet")
    if profile.plane and profile.plane.slice.rows:
        figure = contour_figure(snapshot, dials, profile.settings, profile.plane, snapshot.aims[0])
        # On the page, Plotly would take as long to place these as to draw all the rest.
        figure["data"][0]["contours"]["showlabels"] = True
        yield Heading("The two amounts that matter most, with the rest held there")
        yield Chart("contour", figure)
        yield Text(captions.of_contour(snapshot), "quiet")
