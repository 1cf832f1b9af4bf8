"""Picks within continuous ranges."""

import itertools

import numpy as np
import pandas as pd
import pytest
import torch

from gollum_core import Campaign
from gollum_core.campaign.snapshot.snapshot import snapshot_of
from gollum_core.engine.acquisition.batch import pick_batch
from gollum_core.engine.acquisition.ranges.dials import Dials
from gollum_core.engine.acquisition.ranges.gain import Gain
from gollum_core.engine.tasks.fit_cache import FitCache
from gollum_core.language.texts import lines_to_read
from gollum_core.utils.progress import silent

LEVELS = {"base": ["DBU", "K2CO3"], "temp": "30 to 110", "loading": "0.5 to 2.5", "time": "5 to 95"}
AMOUNTS = ["temp", "loading", "time"]


def yields(runs):
    off = ((runs["temp"] - 75) / 30) ** 2 + (runs["loading"] - 1.8) ** 2
    return 90 * np.exp(-off - ((runs["time"] - 40) / 50) ** 2) - 15 * (runs["base"] == "DBU") + 15


def measured(targets=None, **options):
    campaign = Campaign.from_levels(LEVELS, targets or {"y": "max"}, **options)
    random = np.random.default_rng(0)
    runs = pd.DataFrame(
        {
            "base": LEVELS["base"] * 15,
            "temp": random.integers(30, 111, 30),
            "loading": random.uniform(0.5, 2.5, 30).round(2),
            "time": random.integers(5, 96, 30),
        }
    )
    runs["y"] = yields(runs).round(1)
    if "impurity" in {**(targets or {}), **options.get("limits", {})}:
        runs["impurity"] = ((runs["temp"] - 30) / 8).round(2)
    campaign.record(runs)
    return campaign


def models_of(campaign):
    return FitCache().fit_of(snapshot_of(campaign.state), silent).models(silent)


def gain_of(models, others=()):
    features = models.features
    return Gain(models.acquisition, features.runs_to_beat(), features.indices(others), 0)


def test_a_pick_beats_the_whole_sample_and_the_settings_around_it():
    campaign = measured()
    models = models_of(campaign)
    sample = models.features.snapshot.candidates
    campaign.suggest(1)
    pick = campaign.state.conditions(campaign.state.runs[-1])
    parameters = campaign.state.parameters
    around = [
        (
            *pick[:i],
            p.level_at(p.span.dialled(p.number(pick[i]) + way * p.span.width)),
            *pick[i + 1 :],
        )
        for (i, p), way in itertools.product(list(enumerate(parameters))[1:], (-0.04, 0.04))
    ]
    models = models.including([pick, *around], silent)
    scores = gain_of(models).at(models.features.indices([pick, *around, *sample]))
    assert pick not in sample
    assert scores[0] >= scores.max() - 1e-9


def test_the_gain_after_other_runs_is_what_a_batch_goes_by():
    models = models_of(measured())
    features = models.features
    rows = features.snapshot.candidates[:600]
    points, made = features.indices(rows), features.runs_to_beat()
    picks = pick_batch(models.acquisition, made, points[:0], points, 4, seed=0)
    for count, pick in enumerate(picks):
        gain = gain_of(models, [features.points[point] for point in picks[:count]])
        assert points[gain.at(points).argmax()] == pick


def test_sliding_to_another_setting_gives_that_settings_score():
    models = models_of(measured({"y": "max", "impurity": "min"}))
    features, space = models.features, models.features.snapshot.space
    start, other, *rest = (row for row in features.snapshot.candidates if row[0] == "DBU")
    gain, dials = gain_of(models, [other]), Dials(features, space)
    shares = torch.from_numpy(np.array([dials.shares(row) for row in rest[:20]]))
    sliding = gain.sliding(features.indices([start]), dials.free)
    slid = sliding(torch.zeros(20, dtype=torch.long), shares)
    assert torch.allclose(slid, gain.at(features.indices(rest[:20])))


def test_picks_can_be_dialled_and_are_no_near_copies():
    campaign = measured()
    campaign.set_range("temp", step=5)
    plate = campaign.suggest(12, replicates=1)
    assert (plate["temp"] % 5 == 0).all()
    assert plate["loading"].between(0.5, 2.5).all()
    assert np.allclose(plate["loading"], plate["loading"].round(2))
    shares = plate[AMOUNTS] / [80, 2, 90]
    new = shares.assign(base=plate["base"] == "DBU").astype(float).to_numpy()[1:]
    assert min(np.abs(a - b).max() for a, b in itertools.combinations(new, 2)) >= 0.094


def test_a_rule_stops_picks_at_its_edge():
    campaign = measured()
    campaign.forbid({"temp": (61, None)})
    assert campaign.suggest(4)["temp"].max() == 60


def test_a_limit_and_a_second_goal_pull_picks_their_way():
    plain = measured().suggest(4)["temp"].mean()
    limited = measured(limits={"impurity": (None, 3)}).suggest(4)["temp"]
    # The limit is reached at 54.
    assert limited.between(44, 64).all()
    assert limited.min() <= 54 < plain - 10
    assert measured({"y": "max", "impurity": "min"}).suggest(4)["temp"].mean() < plain - 10


@pytest.mark.parametrize("plan", [{"hold": "time"}, {"most_levels": {"time": 1}}])
def test_a_range_that_the_plate_shares_is_set_near_its_best(plan):
    plate = measured().suggest(24, **plan)
    assert len(plate.drop_duplicates(["base", *AMOUNTS])) == 24
    (time,) = set(plate["time"])
    assert 25 <= time <= 55


def test_zones_of_a_range_and_a_held_one_fill_the_plate():
    plate = measured().suggest(24, hold="loading", zones={"temp": [60, None]})
    assert plate["loading"].nunique() == 1
    assert sorted(plate["temp"].value_counts()) == [12, 12]
    assert 60 in set(plate["temp"])


@pytest.mark.parametrize("at_most", [False, True])
def test_picks_keep_a_sum_and_find_its_best_blend(at_most):
    campaign = Campaign.from_levels(dict.fromkeys("abc", "0 to 100"), {"y": "max"})
    campaign.add_up(list("abc"), 100, at_most=at_most)
    blends = np.random.default_rng(0).multinomial(
        100, np.random.default_rng(1).dirichlet([2] * 3, 30)
    )
    runs = pd.DataFrame(blends, columns=list("abc"))
    campaign.record(runs.assign(y=90 - ((runs["a"] - 47) ** 2 + (runs["b"] - 33) ** 2) / 40))
    plate = campaign.suggest(4)
    totals = plate[list("abc")].sum(axis=1)
    assert (totals <= 100).all() if at_most else (totals == 100).all()
    assert np.hypot(plate["a"] - 47, plate["b"] - 33).min() < 12


def blends():
    shares = np.random.default_rng(1).dirichlet([2] * 3, 30)
    runs = pd.DataFrame(np.random.default_rng(0).multinomial(100, shares), columns=list("abc"))
    return runs.assign(y=90 - ((runs["a"] - 47) ** 2 + (runs["b"] - 33) ** 2) / 40)


def test_recorded_blends_add_no_rule_of_their_own():
    campaign = Campaign.from_levels(dict.fromkeys("abc", "0 to 100"), {"y": "max"})
    campaign.record(blends())
    assert snapshot_of(campaign.state).space.rules == ()


def test_a_sum_may_be_both_typed_and_found_in_the_sheet():
    campaign = Campaign.from_table(blends(), {"y": "max"}, list("abc"))
    for name in "abc":
        campaign.set_range(name, (0, 100))
    campaign.add_up(list("abc"), 100)
    assert (campaign.suggest(4)[list("abc")].sum(axis=1) == 100).all()


def test_a_range_over_decades_gets_runs_in_each_decade():
    campaign = Campaign.from_levels({"dose": "0.01 to 10", "temp": "30 to 110"}, {"y": "max"})
    decades = np.floor(np.log10(campaign.suggest(9)["dose"].clip(upper=9.9)))
    assert sorted(decades.value_counts()) == [3, 3, 3]


def test_a_range_in_a_line_of_the_template_adds_nothing_to_read():
    state = measured().state
    snapshot = snapshot_of(state.with_setup(template="Stir with {base} at {temp} for {time}"))
    (line,) = lines_to_read(snapshot)
    assert len(line.texts) == len(LEVELS["base"])
