"""Charts from a made-up fit, so that no model is needed."""

from conftest import SMALL, campaign_from

from gollum_core.campaign.snapshot.snapshot import snapshot_of
from gollum_core.figures.latent_map import map_figure
from gollum_core.figures.map_colours import Colouring
from gollum_core.figures.matters import pairs
from gollum_core.insight.map.layout import Layout, Map
from gollum_core.insight.rounds import rounds_of
from gollum_core.insight.view import Subject, View
from gollum_core.outputs import Forecast, Survey


def test_the_map_of_an_earlier_round_shows_nothing_that_the_model_says():
    state = campaign_from(SMALL)
    snapshot = snapshot_of(state)
    points, names = snapshot.points, state.setup.named("parameter")
    forecast = Forecast(*([value] * len(points) for value in (50.0, 40.0, 60.0, 10.0)))
    layout = Layout([[place / len(points), 0.5] for place in range(len(points))], [])
    view = View(
        survey=Survey(snapshot.digest, names, points, 6, {"yield": forecast}),
        map=Map(snapshot.digest, names, "PCA", points, len(points), layout, None),
    )
    now, then = (
        map_figure(state, snapshot, view, [Colouring("result", "yield")], 500, so_far)["data"]
        for so_far in (None, rounds_of(state))
    )
    assert (now[0]["name"], set(now[0]["marker"]["color"])) == ("Candidate", {50})
    assert "predicted yield: 50" in now[0]["hovertext"][0]
    assert (then[0]["name"], "coloraxis" in then[0]["marker"]) == ("Candidate", False)
    assert "predicted" not in repr(then)
    assert sorted(then[1]["marker"]["color"]) == sorted(state.values())


def test_of_two_parameters_the_one_with_more_levels_goes_down():
    state = campaign_from(SMALL)
    subject = Subject(state, snapshot_of(state), View(), "yield")
    for first, second in ((0, 1), (1, 0)):
        chart, _ = pairs(subject, first, second, predicted=False)
        assert chart.name == "ligand and base"
        assert chart.figure.layout.yaxis.ticktext == ("L1", "L2", "L3")
        assert chart.figure.data[0].text[1] == ["95 (1)", "19 (1)"]
