"""Effects and heat maps average over an even design, wherever the runs and the picks lie."""

import itertools
from statistics import fmean

import pandas as pd
import pytest
from made_up_flow import ACTIVITY, flow_screen

from gollum_core import Campaign
from gollum_core.campaign.edits.parameters import set_settings
from gollum_core.campaign.levels.groups import groups_of
from gollum_core.campaign.snapshot.snapshot import snapshot_of
from gollum_core.engine.analysis.even_design import even_design
from gollum_core.figures.matters import pairs
from gollum_core.insight.view import Subject
from gollum_core.jobs.study import view_of
from gollum_core.jobs.worker import InProcess
from gollum_core.utils.progress import silent

PLAIN = {"method": "no-language-model"}


def design_of(campaign):
    fitted = campaign._engine()._fits.fit_of(snapshot_of(campaign.state), silent)
    return pd.DataFrame(
        even_design(fitted.features), columns=campaign.state.setup.named("parameter")
    )


def test_a_heat_map_and_the_effects_agree_with_predict_on_an_even_grid():
    campaign = Campaign.from_table(flow_screen(40).drop(columns="ton"), {"yield": "max"}, **PLAIN)
    grids = ("60 to 600 by 10", "30 to 110 by 2", "0.5 to 2.5 by 0.1")
    for name, grid in zip(("t_res", "temperature", "catalyst_loading"), grids, strict=True):
        campaign.state = set_settings(campaign.state, name, grid)
    campaign.forbid({"catalyst": "P1-L3", "temperature": (80, None)})
    state, snapshot = campaign.state, snapshot_of(campaign.state)
    view = view_of(state, InProcess(campaign._engine(), silent))
    chart, _ = pairs(Subject(state, snapshot, view, "yield"), 0, 1, predicted=True)
    layout = chart.figure.layout
    shown = pd.DataFrame(chart.figure.data[0].z, layout.yaxis.ticktext, layout.xaxis.ticktext).T

    times, loadings = snapshot.parameters[1], [0.6, 0.9, 1.2, 1.5, 1.8, 2.1, 2.4]
    rows = itertools.product(ACTIVITY, times.choices, range(34, 111, 10), loadings)
    grid = pd.DataFrame(rows, columns=state.setup.named("parameter"))
    grid = campaign.predict(grid[(grid["catalyst"] != "P1-L3") | (grid["temperature"] < 80)])
    cells = [grid["catalyst"], grid["t_res"].map(groups_of(times))]
    even = grid.groupby(cells)["yield_predicted"].mean().unstack()
    assert shown.shape == even.shape == (4, 6)
    assert (shown - even).abs().max(axis=None) < 2

    # The candidates that the search liked would have lifted the best catalyst's cells.
    scored = zip(view.survey.points, view.survey.forecasts["yield"].values, strict=True)
    liked = fmean(value for row, value in scored if row[0] == "P1-L1")
    assert liked > grid[grid["catalyst"] == "P1-L1"]["yield_predicted"].mean() + 3

    by_time = grid.groupby(cells[1])["yield_predicted"].mean()
    (found,) = (each for each in view.claims("yield").influences if each.parameter == "t_res")
    sizes = {effect.level: effect.size.value for effect in found.effects}
    assert sizes == pytest.approx(dict(by_time - by_time.mean()), abs=1.5)


def test_runs_and_a_short_list_of_planned_ones_do_not_weigh_on_the_design():
    rows = [("A", base, 80, 70 + n) for n, base in enumerate("pqrs")] + [("B", "p", 20, 5)]
    table = pd.DataFrame([*rows, ("A", "p", 20, None)], columns=["ligand", "base", "temp", "yield"])
    campaign = Campaign.from_table(table, **PLAIN)
    campaign.state = campaign.state.with_setup(blank_rows="candidates")
    assert design_of(campaign)["ligand"].value_counts().to_dict() == {"A": 8, "B": 8}


def test_a_range_is_spread_evenly_in_the_first_points_too():
    campaign = Campaign.from_table(flow_screen(20).drop(columns="ton"), {"yield": "max"}, **PLAIN)
    design = design_of(campaign)
    for count in (256, len(design)):
        assert design["catalyst"][:count].value_counts().to_list() == [count / 4] * 4
        assert design["temperature"][:count].astype(float).mean() == pytest.approx(70, abs=0.5)


@pytest.mark.parametrize(
    ("typed", "first", "last", "count"),
    [
        ("30 to 110", "30 to 39", "100 to 110", 8),
        ("60 to 600 by 10", "60 to 90", "500 to 600", 6),
        ("0.5 to 2.5 by 0.05", "0.5 to 0.7", "2.25 to 2.5", 8),
        ("-78 to 25 by 1", "-78 to -61", "0 to 25", 5),
    ],
)
def test_many_settings_fall_into_round_bins(typed, first, last, count):
    campaign = Campaign.from_levels({"temp": typed, "base": ["a", "b"]}, {"yield": "max"})
    bins = list(dict.fromkeys(groups_of(campaign.state.parameters[0]).values()))
    assert (bins[0], bins[-1], len(bins)) == (first, last, count)
