"""Windows and robust settings, against made-up chemistry whose truth is known."""

import itertools
import math
import random
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from viewing import view_of

from gollum_core import Campaign
from gollum_core.campaign.edits.bench.window import read_tolerance
from gollum_core.campaign.records.plans import Limit
from gollum_core.campaign.snapshot.window import threshold_of
from gollum_core.errors import InputError
from gollum_core.insight.window.asking import window_sentence
from gollum_core.utils.progress import silent

LEVELS = {"ligand": ["good", "poor"], "temp": "30 to 110 °C", "loading (mol%)": "0.5 to 3"}
GRID = {"ligand": ["good", "poor"], "temp": "30 to 110 by 10", "loading (mol%)": "0.5 to 3 by 0.5"}


def truth(ligand, temp, loading):
    bump = math.exp(-(((temp - 72) / 35) ** 2) - ((loading - 2) / 2) ** 2)
    found = (95 if ligand == "good" else 60) * bump
    return {"yield": found, "waste": 100 - found, "impurity": temp / 10}


def played(targets, *, levels=LEVELS, limits=None, shuffled=False):
    campaign = Campaign.from_levels(levels, targets, limits=limits, method="no-language-model")
    if levels is LEVELS:
        # Few candidates keep the fit's survey quick.
        campaign.set_range("temp", step=2)
        campaign.set_range("loading (mol%)", step=0.1)
    generator = random.Random(0)
    rows = [
        *itertools.product(["good"], range(30, 111, 10), [0.5, 1, 1.5, 2, 2.5, 3]),
        *itertools.product(["poor"], [30, 70, 110], [1, 2, 3]),
    ]
    table = pd.DataFrame(rows, columns=list(levels))
    for result in {*targets, *(limits or ())}:
        noise = 0.05 if result == "impurity" else 1
        values = [round(truth(*row)[result] + generator.gauss(0, noise), 2) for row in rows]
        table[result] = generator.sample(values, len(values)) if shuffled else values
    campaign.record(table)
    return campaign


def true_values(window, result):
    axes = (np.linspace(*window.ends[name], 15) for name in list(LEVELS)[1:])
    return [truth("good", *point)[result] for point in itertools.product(*axes)]


@pytest.fixture(scope="module")
def fitted():
    campaign = played({"yield": "max"})
    campaign.window()
    return campaign.state


@pytest.fixture
def campaign(fitted):
    return Campaign(fitted)


def test_a_window_holds_and_is_nearly_as_large_as_the_true_one(campaign):
    window = campaign.window(75)
    assert 75 <= min(true_values(window, "yield")) < 82
    assert 0.9 <= window.probability < 0.95
    (low, high), loading = window.ends["temp"], campaign.state.parameter("loading (mol%)")
    assert str(window).startswith(
        f"Yield stays above 75% with temperature from {low:g} to {high:g} °C"
    )
    assert "at ligand good." in str(window)
    assert "average result" in str(window)
    assert set(window.ends["loading (mol%)"]) <= set(loading.settings)


def area(window):
    return math.prod(high - low for low, high in window.ends.values())


def test_a_window_shrinks_with_its_threshold_and_its_probability(campaign):
    asked = [(75, 0.5), (75, 0.99), (85, 0.99)]
    first, second, third = (area(campaign.window(t, probability=p)) for t, p in asked)
    assert first > second > third > 0
    assert campaign.window(0).ends == {"temp": (30, 110), "loading (mol%)": (0.5, 3)}


def test_where_none_holds_the_threshold_that_is_offered_does(campaign):
    none = campaign.window(80, at={"ligand": "poor"})
    assert not none
    assert none.runs.empty
    assert str(none).startswith("There is no window at ligand poor in which it is 90% sure")
    offered = float(str(none).split("One holds for yield above ")[1].split("%")[0])
    assert 40 < offered < 60
    assert campaign.window(offered, at={"ligand": "poor"})
    assert not campaign.window(100)
    with pytest.raises(InputError, match="no window to confirm"):
        campaign.confirm_window(none)


def test_an_amount_that_does_not_vary_is_held(campaign):
    window = campaign.window(70, vary=["temp"], at={"loading (mol%)": 1.5})
    assert list(window.ends) == ["temp"]
    assert "at ligand good and loading 1.5 mol%." in str(window)
    assert min(truth("good", temp, 1.5)["yield"] for temp in window.ends["temp"]) >= 70


def test_the_confirming_runs_are_corners_and_the_centre_and_join_the_next_plate_once(campaign):
    window = campaign.window(75)
    *corners, centre = window.runs.to_dict("records")
    for name, (low, high) in window.ends.items():
        assert {corner[name] for corner in corners} <= {low, high}
        assert centre[name] == pytest.approx((low + high) / 2, rel=0.04)
    campaign.confirm_window(window)
    campaign.confirm_window(window)
    state = campaign.state
    drafts = [run for run in state.with_status("draft") if run.pinned]
    temps = [state.parameter("temp").number(run.cells["temp"]) for run in drafts]
    assert temps == window.runs["temp"].tolist()
    assert len(temps) == 4


def test_a_window_keeps_clear_of_a_narrow_band_that_is_ruled_out():
    campaign = played({"yield": "max"})
    campaign.forbid({"temp": (77, 79)})
    low, high = campaign.window(60).ends["temp"]
    assert (low < 60, high) == (True, 76)


def test_a_result_to_minimise_and_a_limit_on_another_both_count():
    campaign = played({"waste": "min"}, limits={"impurity": (None, 7.5)})
    window = campaign.window(30)
    assert "Waste stays below 30" in str(window)
    assert "and impurity below 7.5" in str(window)
    assert max(true_values(window, "waste")) <= 30
    assert 7 < max(true_values(window, "impurity")) <= 7.5
    worst = campaign.robust_setting({"temp": 10})["impurity_worst"]
    assert worst["most robust"] <= 7.5 < worst["best predicted"]


def test_a_value_to_hit_has_a_window_between_two_thresholds():
    window = played({"yield": 60}).window((45, 75), at={"ligand": "good"})
    values = true_values(window, "yield")
    assert 45 <= min(values) < 55 < 65 < max(values) <= 75
    assert "stays within 45 to 75%" in str(window)


def test_on_a_grid_the_ends_are_its_settings():
    campaign = played({"yield": "max"}, levels=GRID)
    window = campaign.window(70)
    assert {*window.ends["temp"]} <= {50, 60, 80, 90}
    assert min(true_values(window, "yield")) >= 70
    assert "the grid's settings and none between" in str(window)
    assert campaign.robust_setting({"temp": 3}).loc["most robust", "temp"] == 70


def test_in_a_mixture_one_part_makes_up_the_total():
    levels = {"a": "0 to 50", "b": "0 to 50", "water": "0 to 100"}
    campaign = Campaign.from_levels(levels, {"yield": "max"}, method="no-language-model")
    for name in levels:
        campaign.set_range(name, step=2)
    campaign.add_up(list(levels), 100)
    table = pd.DataFrame(itertools.product(range(0, 51, 10), repeat=2), columns=["a", "b"])
    table["water"] = 100 - table["a"] - table["b"]
    campaign.record(table.assign(**{"yield": 90 - abs(table["a"] - 20) - table["b"]}))
    window = campaign.window(60)
    assert list(window.ends) == ["a", "b"]
    assert "water making up the total" in str(window)
    assert set(window.runs.sum(axis=1)) == {100}
    with pytest.raises(InputError, match="cannot vary alone"):
        campaign.window(60, vary=["a"])


def test_the_robust_setting_stays_away_from_a_cliff():
    campaign = Campaign.from_levels(
        {"temp": "30 to 110"}, {"yield": "max"}, method="no-language-model"
    )
    temps = np.arange(30, 111, 2)
    yields = (50 + temps / 2) / (1 + np.exp((temps - 95) / 2))
    campaign.record(pd.DataFrame({"temp": temps, "yield": yields.round(1)}))
    found = campaign.robust_setting({"temp": 10})
    robust, best = found.loc["most robust"], found.loc["best predicted"]
    assert robust["temp"] < best["temp"] - 2
    assert robust["yield_worst"] > best["yield_worst"] + 5
    assert robust["yield_predicted"] < best["yield_predicted"]
    drifts = campaign.predict(pd.DataFrame({"temp": best["temp"] + np.array([0, 10])}))
    assert drifts["yield_predicted"].tolist() == pytest.approx(
        best[["yield_predicted", "yield_worst"]].tolist()
    )


def test_a_model_that_only_guesses_claims_no_window():
    campaign = played({"yield": "max"}, shuffled=True)
    with pytest.raises(InputError, match="No better than guessing"):
        campaign.window(10)


def test_the_report_has_the_same_words_unless_the_model_is_unproven(campaign):
    state, ask = campaign.state, campaign._asking(silent)
    view = view_of(state)
    assert window_sentence(state, view, ask) == str(campaign.window())
    assert window_sentence(state, replace(view, checks=None), ask) is None


def test_the_threshold_starts_from_the_limit_or_the_results_and_is_kept(campaign, tmp_path):
    assert threshold_of(campaign.state) == Limit("yield", 80)
    limited = campaign.state.with_setup(limits=(Limit("yield", 88),))
    assert threshold_of(limited) == Limit("yield", 88)
    campaign.set_window(70, probability=0.8, vary=["temp"], tolerances={"temp": 3})
    campaign.save(tmp_path / "kept.gollum")
    again = Campaign.open(tmp_path / "kept.gollum")
    assert again.state.setup == campaign.state.setup
    assert threshold_of(again.state) == Limit("yield", 70)
    assert "temp, tolerance: (not set) → 3" in again.history["values"].iloc[-1]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"threshold": "high"}, "as a number"),
        ({"threshold": math.nan}, "is a number"),
        ({"probability": 90}, "from 0.5 to 0.99"),
        ({"vary": ["ligand"]}, "no amount that can vary"),
        ({"vary": []}, "1 to 6 amounts"),
        ({"tolerances": {"ligand": 1}}, "has no tolerance"),
        ({"tolerances": {"temp": -1}}, "from 0 to 40 °C"),
        ({"tolerances": {"temp": 300}}, "from 0 to 40 °C"),
    ],
)
def test_bad_settings_are_refused(campaign, settings, message):
    with pytest.raises(InputError, match=message):
        campaign.set_window(**settings)


@pytest.mark.parametrize(
    ("text", "unit", "size"),
    [("± 3 K", "°C", 3), ("+/-30 s", "min", 0.5), ("0.1", "mol%", 0.1), (" ", "h", None)],
)
def test_a_tolerance_is_read_as_a_difference(text, unit, size):
    assert read_tolerance(text, unit) == size
