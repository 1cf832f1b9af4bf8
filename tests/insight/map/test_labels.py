"""The regions that are named, where their labels go, and the way to the suggestions."""

import itertools
import os
from dataclasses import replace
from pathlib import Path

import msgspec
import numpy as np
import pytest
from conftest import campaign_from
from coupling import replace_drafts
from viewing import to_draw

from gollum_core.campaign.edits.goals import set_goal, set_limit
from gollum_core.campaign.edits.new_campaign import start_campaign
from gollum_core.campaign.records.plans import Goal, Limit
from gollum_core.campaign.snapshot.snapshot import Pick, snapshot_of
from gollum_core.engine.tasks.engine import Engine
from gollum_core.figures.latent_map import map_figure
from gollum_core.figures.map_colours import Colouring
from gollum_core.insight.map.callouts import KEEP_CLEAR, callouts
from gollum_core.insight.map.extremes import extremes, outlook_of
from gollum_core.insight.map.layout import Layout, Map, pca_map
from gollum_core.insight.map.regions import Region
from gollum_core.insight.map.traits import traits_of
from gollum_core.insight.rounds import rounds_of
from gollum_core.insight.view import View
from gollum_core.jobs.study import view_of
from gollum_core.jobs.worker import InProcess
from gollum_core.outputs import Forecast, Survey
from gollum_core.sheets.read import read_sheet
from gollum_core.utils.progress import silent

BASES = {"DBU": 1, "Et3N": 1, "K2CO3": 0.3, "K3PO4": 0.3, "NaOtBu": 0.02}
REAL_FILES = os.environ.get("GOLLUM_REAL_FILES")


@pytest.fixture(scope="module")
def screen():
    rows = [
        f"{base},{solvent},{time},{time // 10},{time // 8}"
        for base, solvent, time in itertools.product(BASES, ("MeOH", "THF"), range(60, 601, 9))
    ]
    return campaign_from("\n".join(["reagent_1_name,solvent_1_name,t_res (s),yld,ee", *rows]))


def named(state):
    """With made-up predictions, on a map that has a column for each base in each solvent."""
    snapshot = snapshot_of(state)
    points = snapshot.points
    bases, solvents, times = (np.array(column) for column in zip(*points, strict=True))
    strengths = np.array([BASES[base] for base in bases])
    yields = (80 * strengths * np.where(solvents == "MeOH", 1, 0.6)).tolist()
    widths = np.where((bases == "K3PO4") & (times.astype(int) >= 500), 30.0, 10.0).tolist()
    excesses = np.where(solvents == "THF", 95.0, 20.0).tolist()
    forecasts = {"yld": Forecast(yields, [], [], widths), "ee": Forecast(excesses, [], [], widths)}
    outlook = outlook_of(state, snapshot, Survey("", [], points, 0, forecasts), points)
    columns = np.array([list(BASES).index(base) for base in bases]) + 5 * (solvents == "THF")
    positions = np.column_stack([columns / 9, times.astype(int) / 6000])
    found = extremes(positions, traits_of(snapshot.parameters, points), outlook)
    return {region.standing: region.text for region in found}


def test_the_best_the_worst_and_the_least_known_are_named_in_the_chemists_words(screen):
    assert list(named(screen).items()) == [
        ("best", "amine base · MeOH, about 80%"),
        ("worst", "NaOtBu, about 1%"),
        ("least known", "K3PO4 · residence time ≥ 500 s, ±30 points"),
    ]


@pytest.mark.parametrize(
    ("goal", "best"),
    [
        (Goal("yld", "min"), "NaOtBu, about 1%"),
        (Goal("yld", "target", 48), "amine base · THF, about 48%"),
    ],
)
def test_the_best_region_follows_the_goal(screen, goal, best):
    assert named(set_goal(screen, goal))["best"] == best


def test_the_best_region_meets_the_limits_or_is_not_named(screen):
    assert named(set_limit(screen, Limit("ee", 90)))["best"] == "amine base · THF, about 48%"
    assert "best" not in named(set_limit(screen, Limit("ee", 99)))


def test_labels_at_one_corner_find_room_and_hide_no_suggestion():
    regions = [
        Region("a long name · another long name", 1, 1, standing, "about 40%")
        for standing in ("best", "worst", "least known")
    ]
    stars = np.array([[0.7, 1], [0.95, 0.9]])
    found = list(callouts(regions, stars, np.full(2, KEEP_CLEAR), (360, 400)))
    assert found[0].lines == ["Best: a long name ·", "another long name, about 40%"]
    # Two lines of that length take about this much of the plot.
    size = np.array([0.5, 0.11])
    centres = np.array([[each.x, each.y] for each in found])
    for one, other in itertools.combinations(centres, 2):
        assert (abs(one - other) > size).any()
    assert (abs(centres[:, None] - stars) > size / 2).any(2).all()
    assert (centres + size / 2 < [1.04, 1.12]).all()


def test_lines_lead_from_the_best_run_to_each_suggestion_but_not_in_the_past(example):
    snapshot = snapshot_of(example)
    state = replace_drafts(example, [Pick(row) for row in snapshot.candidates[:3]])
    points = snapshot.points
    positions = np.random.default_rng(0).random((len(points), 2)).tolist()
    view = View(map=Map("", [], "PCA", points, len(points), Layout(positions, []), None))

    def traces(so_far=None):
        figure = map_figure(state, snapshot, view, [Colouring("result", "yield")], 500, so_far)
        return {
            trace["name"]: list(zip(trace["x"], trace["y"], strict=True))
            for trace in figure["data"]
        }

    def place(row):
        return tuple(positions[points.index(row)])

    best = place(snapshot.measured[np.argmax(snapshot.values)])
    assert traces()["Best run"] == [best]
    assert traces()["Way"][::4] == [best] * 3
    assert traces()["Way"][2::4] == list(map(place, snapshot.candidates[:3]))
    assert "Way" not in traces(rounds_of(state)[:1])


def test_a_map_that_was_stored_without_standings_still_opens():
    layout = {"positions": [[0.5, 0.5]], "regions": [{"label": "DBU", "x": 0.5, "y": 0.5}]}
    stored = {"digest": "", "parameters": ["base"], "method": "UMAP", "points": [["DBU"]]}
    stored |= {"total": 1, "pretrained": layout, "finetuned": layout}
    view = msgspec.convert({"map": stored}, View)
    assert [region.text for region in view.regions("yield")] == ["DBU"]


@pytest.mark.skipif(not REAL_FILES, reason="GOLLUM_REAL_FILES names no folder")
def test_the_first_label_of_the_surf_plate_names_its_bright_region():
    sheet = read_sheet(Path(REAL_FILES, "ni_suzuki_plate_1_SURF.csv").read_bytes())
    state = start_campaign(sheet, "plate")
    engine = Engine()
    view = view_of(state, InProcess(engine, silent))
    view = replace(view, map=pca_map(*to_draw(state, engine), None))
    first = view.regions("product_1_area%")[0]
    assert first.standing == "best"
    assert "MeOH" in first.label
    assert any(base in first.label for base in ("amine base", "DIPEA", "DBU"))
