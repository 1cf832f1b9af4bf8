"""The profiler's curves and contours, as tables and as pictures."""

import random
from itertools import product

import numpy as np
import pandas as pd
import pytest
from made_up_flow import flow_screen
from viewing import view_of

from gollum_core import Campaign, InputError
from gollum_core.campaign.snapshot.dials import MOST_NAMES, Dials
from gollum_core.campaign.space.candidates import space_of
from gollum_core.figures.blocks import Chart, Drawing
from gollum_core.figures.profiler.report import profiler_section

PARAMETERS = ["catalyst", "t_res", "temperature", "catalyst_loading"]
SAID = [
    f"{result}_{part}"
    for result in ("yield", "ton")
    for part in ("predicted", "lower_90", "upper_90")
]
PARTS = ["water", "MeCN", "THF"]
HOSTILE = '<img src=x onerror="alert(1)">'


@pytest.fixture(scope="module")
def flow(model_folder):
    """Nothing below 55 °C was run."""
    table = flow_screen(80).query("temperature >= 55")
    campaign = Campaign.from_table(table, {"yield": "max"}, limits={"ton": (50, None)})
    campaign.set_range("temperature", "0 to 110")
    campaign.forbid({"temperature": (100, None), "catalyst_loading": (2, None)})
    campaign.withdraw("catalyst", "P2-L1")
    return campaign


def blends(noise=0.5):
    generator = random.Random(0)
    rows = [
        (a, b, 100 - a - b, salt, 90 - (a - 30) ** 2 / 60 - (b - 40) ** 2 / 90)
        for a, b, salt in product(range(0, 81, 10), range(0, 81, 10), (HOSTILE, "NaCl"))
        if 20 <= a + b <= 100
    ]
    table = pd.DataFrame(generator.sample(rows, 40), columns=[*PARTS, "salt", "purity"])
    table["purity"] = [round(each + generator.gauss(0, noise), 1) for each in table["purity"]]
    return table


def campaign_of(table):
    return Campaign.from_table(table, {"purity": "max"}, method="no-language-model")


def test_curves_and_contours_agree_with_predict(flow):
    at = {"catalyst": "P1-L3", "t_res": 123}
    for table in (flow.profile(), flow.profile(at), flow.contour("temperature", "t_res", at)):
        assert len(table) > 100
        np.testing.assert_allclose(table[SAID], flow.predict(table[PARAMETERS])[SAID], atol=1e-6)


def test_the_curves_pass_through_the_best_predicted_run_within_the_limits(flow):
    table = flow.profile()
    start = table[table.duplicated(PARAMETERS, keep=False)]
    assert start["varied"].tolist() == PARAMETERS
    best = start.iloc[0]
    assert (best["catalyst"], best["allowed"]) == ("P1-L1", True)
    assert abs(best["temperature"] - 72) < 12
    rivals = table[table["allowed"] & (table["ton_predicted"] > 52)]
    assert best["ton_predicted"] > 48
    assert best["yield_predicted"] > rivals["yield_predicted"].max() - 2
    for name, curve in table.groupby("varied"):
        assert curve[PARAMETERS].nunique().gt(1).to_dict() == {p: p == name for p in PARAMETERS}
    assert table.query("not allowed")["catalyst"].tolist() == ["P2-L1"]


def test_a_contour_tells_what_is_ruled_out_and_where_little_is_known(flow):
    table = flow.contour("temperature", "catalyst_loading")
    assert (table["allowed"] != table.eval("temperature >= 100 and catalyst_loading >= 2")).all()
    assert table.query("temperature < 15")["yield_little_known"].all()
    assert table.query("65 < temperature < 100")["yield_little_known"].mean() < 0.2


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda c: c.profile({"colour": "red"}), "“colour” is not a parameter"),
        (lambda c: c.profile({"catalyst": "P9"}), "has no level “P9”"),
        (lambda c: c.profile({"temperature": 500}), "goes from 0 to 110"),
        (lambda c: c.profile({"temperature": "hot"}), "goes from 0 to 110"),
        (lambda c: c.profile(["temperature"]), "Give the settings as in"),
        (lambda c: c.contour("catalyst", "t_res"), "takes two amounts"),
        (lambda c: c.contour("t_res", "t_res"), "takes two amounts"),
    ],
)
def test_what_cannot_be_shown_is_refused(flow, call, message):
    with pytest.raises(InputError, match=message):
        call(flow)


def test_there_is_no_profile_without_a_model():
    levels = {"ligand": ["L1", "L2"], "temp": "30 to 110"}
    for method, message in (("no-language-model", "two results"), ("random", "has no profiler")):
        with pytest.raises(InputError, match=message):
            Campaign.from_levels(levels, {"yield": "max"}, method=method).profile()


def test_the_parts_of_a_sum_keep_it_in_their_proportions():
    campaign = campaign_of(blends())
    curves = campaign.profile({"water": 40, "MeCN": 40})
    plane = campaign.contour("water", "MeCN")
    for table in (curves, plane):
        assert (table[PARTS].sum(axis=1) == 100).all()
    assert plane["water"].nunique() > 5 < plane["MeCN"].nunique()
    assert curves.query("varied == 'water' and water == 70")[PARTS].to_numpy().tolist() == [
        [70, 20, 10]
    ]
    with pytest.raises(InputError, match="make up the sum"):
        campaign.profile({"water": 80, "MeCN": 80})


def test_a_move_goes_on_to_the_next_amount_that_keeps_the_sum():
    levels = {"a": [0, 10, 20, 30, 90], "b": [70, 80, 100], "c": [1, 2]}
    campaign = Campaign.from_levels(levels, {"yield": "max"})
    campaign.add_up(["a", "b"], 100)
    dials = Dials(space_of(campaign.state), list)
    assert dials.moved_towards(("0", "100", "1"), 0, "10") == ("20", "80", "1")
    assert dials.moved_towards(("0", "100", "1"), 0, "90") == ("30", "70", "1")
    assert dials.moved_towards(("30", "70", "1"), 0, "90") == ("30", "70", "1")
    assert dials.leading_pair([0, 1, 2]) == (0, 2)


def test_of_a_library_the_most_promising_levels_are_on_the_dial():
    names = [f"L{number}" for number in range(1_200)]
    campaign = Campaign.from_levels({"ligand": names, "temp": [60, 80]}, {"yield": "max"})
    dial = Dials(space_of(campaign.state), lambda: [("L999", "60")])[0]
    assert (dial.levels[0], len(dial.levels)) == ("L999", MOST_NAMES)
    assert dial.read("L998") == "L998"


def test_the_report_draws_only_a_proven_model_of_todays_results_and_text_stays_text():
    campaign = campaign_of(blends())
    state, view = campaign.state, view_of(campaign.state)
    blocks = list(profiler_section(state, view))
    (curves,) = (block.html() for block in blocks if isinstance(block, Drawing))
    assert (curves.count('class="curve"'), curves.count('class="bar"')) == (3, 2)
    assert "&lt;img" in curves
    (contour,) = (block.figure for block in blocks if isinstance(block, Chart))
    traces = {trace["name"]: trace for trace in contour["data"]}
    salt = view.survey.profile.settings[3]
    assert len(traces["Nearby runs"]["x"]) == (blends()["salt"] == salt).sum()
    assert "<img" not in curves + repr(contour)

    campaign.exclude([1])
    assert list(profiler_section(campaign.state, view)) == []
    noise = campaign_of(blends(noise=500)).state
    assert list(profiler_section(noise, view_of(noise))) == []
