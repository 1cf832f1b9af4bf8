"""Spaces with more candidates than a fit places."""

import itertools
import random
from dataclasses import replace

import pandas as pd
import pytest
import torch

from gollum_core import Campaign
from gollum_core.campaign.edits import rules
from gollum_core.campaign.edits.goals import set_trade_off
from gollum_core.campaign.records.plans import COST, Goal, Sum
from gollum_core.campaign.snapshot.snapshot import Request, snapshot_of
from gollum_core.campaign.space import candidates
from gollum_core.engine.acquisition import large_space
from gollum_core.engine.tasks.engine import Engine
from gollum_core.engine.tasks.fit_cache import FitCache
from gollum_core.utils.progress import silent

LEVELS = {name: [f"{name}{i}" for i in range(8)] for name in "abcd"}


def results_for(rows):
    return rows.assign(y=[sum(int(cell[1:]) for cell in row) * 3.0 for row in rows.to_numpy()])


@pytest.fixture
def campaign():
    made = Campaign.from_levels(LEVELS, {"y": "max"})
    rows = random.Random(0).sample(list(itertools.product(*LEVELS.values())), 40)
    made.record(results_for(pd.DataFrame(rows, columns=list(LEVELS))))
    return made


def sampling(monkeypatch, most):
    for module in (candidates, large_space):
        monkeypatch.setattr(module, "MAX_SCORED", most)
    monkeypatch.setattr(large_space, "_CHUNK", 700)


def new_snapshot(state):
    """A state keeps its snapshot, which would still hold the sample from before `sampling`."""
    return snapshot_of(replace(state))


def best(state, request=None):
    outcome = Engine().suggest(new_snapshot(state), request or Request(3), silent)
    return [pick.conditions for pick in outcome.picks], " ".join(outcome.notes)


def with_cost(state):
    priced = state.with_column("a", prices={level: float(i) for i, level in enumerate(LEVELS["a"])})
    return set_trade_off(priced, COST, Goal(COST, "min"))


@pytest.mark.parametrize("case", ["plain", "rule", "hold", "cost", "background", "listed"])
def test_a_scan_picks_what_placing_every_candidate_does(campaign, monkeypatch, case):
    request = Request(
        1 if case in ("cost", "background") else 3, {"b": "b2"} if case == "hold" else {}
    )
    everything = results_for(
        pd.DataFrame(itertools.product(*LEVELS.values()), columns=list(LEVELS))
    )
    if case == "rule":
        campaign.forbid({"a": ["a7", "a6"], "c": ["c7", "c6"]})
    elif case == "background":
        campaign.add_background(everything.sample(100, random_state=0))
    elif case == "listed":
        campaign = Campaign.from_table(
            everything.assign(y=everything["y"].sample(40, random_state=0)), {"y": "max"}
        )
    state = with_cost(campaign.state) if case == "cost" else campaign.state
    expected, count = best(state, request)[0], snapshot_of(state).space.count()
    sampling(monkeypatch, 200)
    found, note = best(state, request)
    assert found == expected
    assert not set(found) <= set(new_snapshot(state).candidates)
    assert (
        "with this plate's levels were" if case == "hold" else f"All {count:,} candidates were"
    ) in note


def test_local_moves_reach_the_best_without_building_the_space(campaign, monkeypatch):
    expected = best(campaign.state)[0]
    sampling(monkeypatch, 60)
    monkeypatch.setattr(large_space, "MAX_SCANNED", 100)
    found, note = best(campaign.state)
    assert found[0] == expected[0]
    assert "4,056 candidates are too many to score" in note
    surveyed = Engine().survey(new_snapshot(campaign.state), found, None, silent)[1]
    assert surveyed.worths[surveyed.places[found[0]]] == 100


def test_local_moves_keep_to_a_sum(monkeypatch):
    names = list("wxyz")
    campaign = Campaign.from_levels(
        {name: range(0, 101, 5) for name in names}, {"r": "max"}, method="no-language-model"
    )
    campaign.state = rules.add_rule(campaign.state, Sum(tuple(names), 100))
    rows = pd.DataFrame(snapshot_of(campaign.state).space.sample(30, 0), columns=names).astype(
        float
    )
    campaign.record(rows.assign(r=-((rows - [40, 30, 20, 10]) ** 2).sum(axis=1)))
    expected = best(campaign.state)[0]
    sampling(monkeypatch, 30)
    monkeypatch.setattr(large_space, "MAX_SCANNED", 100)
    found = best(campaign.state)[0]
    assert found[0] == expected[0]
    assert all(sum(map(float, row)) == 100 for row in found)


def test_levels_that_the_sample_lacks_are_searched_too(campaign, monkeypatch):
    campaign.add_levels("a", [f"new{i}" for i in range(30)])
    sampling(monkeypatch, 40)
    snapshot = new_snapshot(campaign.state)
    assert len({row[0] for row in snapshot.points}) < 38
    models = FitCache().fit_of(snapshot, silent).search({}, silent)
    assert len(models.found) == 1_000
    acquisition, features = models.acquisition, models.features
    scores = acquisition.central.scores_at(*map(features.indices, (models.found, snapshot.made)))
    torch.testing.assert_close(scores, scores.sort(descending=True).values)


@pytest.mark.parametrize("learns", [True, False])
@pytest.mark.parametrize(
    "plan",
    [
        {"holds": {"a": "a1", "b": "b2"}},
        {"holds": dict.fromkeys("ab")},
        {"most_levels": dict.fromkeys("ab", 1)},
    ],
    ids=["set", "picked", "capped"],
)
def test_a_plate_is_filled_where_the_sample_has_too_few_with_its_levels(
    campaign, monkeypatch, learns, plan
):
    sampling(monkeypatch, 30)
    monkeypatch.setattr(large_space, "_KEPT", 50)
    state = campaign.state if learns else Campaign.from_levels(LEVELS, {"y": "max"}).state
    rows, note = best(state, Request(48, **plan))
    assert (len(set(rows)), len({row[:2] for row in rows})) == (48, 1)
    assert "remained" not in note


def test_a_pinned_run_sets_the_levels_that_are_searched(campaign, monkeypatch):
    request = Request(4, dict.fromkeys("ab"), kept={999: ("a0", "b0", "c0", "d0")})
    expected = best(campaign.state, request)[0]
    sampling(monkeypatch, 200)
    assert best(campaign.state, request)[0] == expected


def test_a_template_that_joins_parameters_gets_a_sample_and_says_so(campaign, monkeypatch):
    sampling(monkeypatch, 50)
    state = campaign.state.with_setup(template="{a} with {b}\n{c}\n{d}")
    found, note = best(state)
    assert set(found) <= set(new_snapshot(state).candidates)
    assert "Only a random sample of the 4,056 candidates" in note
