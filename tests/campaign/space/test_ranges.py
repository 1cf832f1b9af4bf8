"""Continuous ranges: as they are typed, beside grids, and with all else that a campaign has."""

import io

import numpy as np
import pandas as pd
import pytest
from conftest import campaign_from
from made_up_flow import flow_screen

from gollum_core import Campaign, InputError
from gollum_core.campaign.edits import parameters as edits
from gollum_core.campaign.edits.bench import plates, runs
from gollum_core.campaign.history.old_and_new import old_and_new
from gollum_core.campaign.levels.parameters import cost_of
from gollum_core.campaign.levels.typed_levels import read_levels
from gollum_core.campaign.records.plans import Zones
from gollum_core.campaign.records.setup import Span
from gollum_core.campaign.snapshot.snapshot import Pick, snapshot_of
from gollum_core.cli.main import main


def typed(text, name="x", so_far="", state=None):
    state = state or edits.empty_campaign("test", "yield")
    return edits.add_parameter(state, name, read_levels(text), so_far).parameter(name)


def started(**levels):
    return Campaign.from_levels(levels, {"yield": "max"})


def flow():
    return Campaign.from_table(flow_screen(), {"yield": "max"})


def space(campaign):
    return snapshot_of(campaign.state).space


def sample(campaign):
    rows = snapshot_of(campaign.state).candidates
    return pd.DataFrame(rows, columns=campaign.state.setup.named("parameter"))


@pytest.mark.parametrize(
    ("name", "text", "span", "unit"),
    [
        ("x", "30 to 110", Span(30, 110, 1), ""),
        ("x", "30-110", Span(30, 110, 1), ""),
        ("x", "from 110 to 30", Span(30, 110, 1), ""),
        ("x", "30 – 110 °C", Span(30, 110, 1), "°C"),
        ("x", "−78–0 °C", Span(-78, 0, 1), "°C"),
        ("x", "-78 - -20", Span(-78, -20, 0.1), ""),
        ("temperature", "20..40", Span(20, 40, 1), "°C"),
        ("x", "20 to 24 °C", Span(20, 24, 0.1), "°C"),
        ("x", "0,5-2,5 mol%", Span(0.5, 2.5, 0.01), "mol%"),
        ("base (equiv)", "1 to 1.5", Span(1, 1.5, 0.01), "equiv"),
        ("pH", "5 to 9", Span(5, 9, 0.1), ""),
        ("time", "30 min to 2 h", Span(30, 120, 1), "min"),
        ("x", "1e-3-1e-1", Span(0.001, 0.1, 0.001), ""),
        ("x", "0.01 to 100 mM", Span(0.01, 100, 0.01, digits=2), "mM"),
    ],
)
def test_a_range_as_chemists_type_it(name, text, span, unit):
    parameter = typed(text, name)
    assert (parameter.span, parameter.measured_in) == (span, unit)
    assert tuple(map(parameter.number, parameter.choices)) == span.settings


@pytest.mark.parametrize("text", ["30 to 110 by 40", "30-110 by 40", "30; 70; 110"])
def test_a_step_or_a_list_makes_a_grid(text):
    assert (typed(text).span, typed(text).choices) == (None, ("30", "70", "110"))
    assert (
        started(x=read_levels(text) if ";" in text else text).state.parameters[0].choices
        == typed(text).choices
    )


def test_what_only_looks_like_a_range():
    assert [typed(text).choices for text in ("64-17-5", "007-012")] == [("64-17-5",), ("007-012",)]
    state = edits.set_settings(started(x=[0, 20]).state, "x", "-78 -40")
    assert state.parameter("x").choices == ("-78", "-40")


def test_settings_are_the_ends_and_the_multiples_of_the_step():
    span = Span(0.25, 0.72, 0.1)
    assert span.settings == (0.25, 0.3, 0.4, 0.5, 0.6, 0.7, 0.72)
    assert [span.dialled(each) for each in (-3, 0.27, 0.349, 0.715, 9)] == [
        *(0.25, 0.25, 0.3, 0.72, 0.72)
    ]
    wide = Span(0.01, 100, 0.01, digits=2)
    assert [wide.dialled(each) for each in (0.0234, 1.234, 56.7)] == [0.02, 1.2, 57]


@pytest.mark.parametrize(
    ("ends", "step", "message"),
    [
        ("5 to 5", None, "two different ends"),
        ("30 to 110", 0.001, "more than 2,000 steps"),
        ("30 to 110", 100, "at most 80"),
        ("30 to 110", 0, "above 0"),
        ("30 to 110", "fine", "not a number"),
        ("1e-90 to 1e90", None, "more than 2,000 steps"),
        ("1 to 3 mL", None, "cannot be converted"),
        ("warm", None, "by its two ends"),
        ((30, None), None, "by its two ends"),
    ],
)
def test_a_range_that_cannot_be_is_refused_and_changes_nothing(ends, step, message):
    campaign = started(temp="20 to 60 °C")
    before = campaign.state
    with pytest.raises(InputError, match=message):
        campaign.set_range("temp", ends, step=step)
    assert campaign.state is before


def test_a_range_that_is_added_later_keeps_its_unit_and_the_earlier_runs():
    state = campaign_from("ligand,yield\nA,5\nB,9")
    state = edits.add_parameter(state, "heat", {"40 to 80 °C": ""}, "25")
    heat = edits.set_settings(state, "heat", "50 to 90").parameter("heat")
    assert (heat.span, heat.measured_in, heat.number(heat.level(""))) == (Span(50, 90, 1), "°C", 25)
    with pytest.raises(InputError, match="give a number"):
        typed("1 to 2", "acid", "none", state)


def test_a_sheets_measured_amounts_are_ranges_and_its_set_ones_a_grid():
    assert [each.span for each in flow().state.parameters] == [
        *(None, Span(60, 600, 1), Span(30, 110, 1), Span(0.5, 2.5, 0.01))
    ]
    state = campaign_from("temp,yield\n30,5\n50,9\n110,7\n50,8")
    assert state.parameter("temp").choices == ("30", "50", "110")
    assert edits.set_continuous(state, "temp", True).parameter("temp").span == Span(30, 110, 1)


def test_a_list_of_candidates_has_no_ranges():
    table = flow_screen()[["catalyst", "temperature", "yield"]]
    table.loc[40:, "yield"] = None
    campaign = Campaign.from_table(table, {"yield": "max"})
    assert (space(campaign).has_ranges, space(campaign).count()) == (False, 20)
    with pytest.raises(InputError, match="lists the candidates"):
        campaign.set_range("temperature", "30 to 110")
    campaign.answer("blank rows", "running")
    assert space(campaign).has_ranges


def test_going_between_a_grid_and_a_range_loses_nothing():
    campaign = started(temp=["30 °C", "45 °C", "110 °C"])
    campaign.expect("temp", 45, "good")
    first = campaign.state
    campaign.set_range("temp", step=5)
    assert campaign.state.parameter("temp").span == Span(30, 110, 5)
    campaign.set_grid("temp")
    assert snapshot_of(campaign.state).digest == snapshot_of(first).digest
    campaign.set_range("temp")
    campaign.set_range("temp", (40, 100))
    assert campaign.state.parameter("temp").span == Span(40, 100, 5)
    assert "temp, range: 30 to 110 → 40 to 100" in old_and_new(campaign.state.events[-1])
    campaign.set_grid("temp")
    assert list(campaign.state.parameter("temp").settings) == list(range(40, 101, 10))
    for _ in range(5):
        campaign.undo()
    assert campaign.state.setup == first.setup


def test_a_step_that_does_not_suit_new_ends_gives_way_to_the_usual_one():
    campaign = started(temp="20 to 100")
    campaign.set_range("temp", step=20)
    campaign.set_range("temp", "60 to 70")
    assert campaign.state.parameter("temp").span == Span(60, 70, 1)


def test_added_amounts_widen_a_range():
    campaign = started(time=["10 min", "45 min"])
    for added, span in (("20 to 60", (10, 60)), (["2 h"], (10, 120)), ([33.3], (10, 120))):
        campaign.add_levels("time", added)
        assert campaign.state.parameter("time").span == Span(*span, 1)


def test_results_outside_a_range_still_count_and_nothing_is_suggested_there():
    campaign = flow()
    before = snapshot_of(campaign.state)
    campaign.set_range("temperature", "60 to 80")
    after = snapshot_of(campaign.state)
    assert (after.measured, after.values) == (before.measured, before.values)
    assert after.digest != before.digest
    assert set(sample(campaign)["temperature"].astype(float)) == set(range(60, 81))


def test_rules_and_a_given_amount_hold_in_a_range():
    campaign = flow()
    campaign.forbid({"catalyst": "P1-L1", "temperature": (70.5, None)})
    campaign.give("catalyst_loading", 1.23)
    rows = sample(campaign)
    assert (len(rows), set(rows["catalyst_loading"])) == (4000, {"1.23"})
    hottest = rows["temperature"].astype(float).groupby(rows["catalyst"]).max()
    assert list(hottest) == [70, 110, 110, 110]
    assert space(campaign).removal(*campaign.state.setup.exclusions) == "12% of the candidates"
    assert "541" not in space(campaign).describe()


def test_an_amount_that_cannot_be_dialled_is_refused_with_the_nearest():
    campaign = flow()
    for attempt in (
        lambda: campaign.give("temperature", 70.44),
        lambda: campaign.suggest(2, hold={"temperature": 70.44}),
        lambda: plates.set_zones(campaign.state, Zones("temperature", ("60", "70.44"))),
    ):
        with pytest.raises(InputError, match=r"30 to 110 °C in steps of 1.* nearest setting is 70"):
            attempt()
    with pytest.raises(InputError, match="is a range"):
        campaign.across("temperature")
    with pytest.raises(InputError, match="is a range"):
        campaign.delete("t_res", level=333)


@pytest.mark.parametrize(("count", "at_most"), [(3, False), (6, False), (6, True)])
def test_a_sum_over_fine_ranges_is_sampled_from_few_cases(count, at_most):
    names = [f"part {letter}" for letter in "abcdef"[:count]]
    campaign = started(**dict.fromkeys(names, "0 to 100"))
    for name in names:
        campaign.set_range(name, step=0.1)
    campaign.add_up(names, 100, at_most=at_most)
    (block,) = space(campaign).blocks
    assert sum(len(step.sources) for step in block.steps) < 100_000
    amounts = sample(campaign).astype(float)
    totals = amounts.sum(axis=1).round(9)
    assert (len(amounts), totals.max(), totals.min() < 100) == (4000, 100, at_most)
    assert (np.ptp(amounts, axis=0) > 50).all()
    # A hold may be at any setting.
    held = np.array(space(campaign).among({1: {"33.3"}}).sample(50, 0), dtype=float)
    assert (set(held[:, 1]), held.sum(axis=1).round(9).max() <= 100) == ({33.3}, True)


def test_a_sum_that_the_steps_cannot_make_says_so():
    campaign = started(water="0 to 100", salt="0.1 to 0.5")
    campaign.add_up(["water", "salt"], 100)
    with pytest.raises(InputError, match="steps that can make up its total"):
        campaign.suggest(1)


@pytest.mark.parametrize("trace", [False, True])
def test_a_sheets_measured_mixture_keeps_its_total(trace):
    generator = np.random.default_rng(0)
    first, second = generator.uniform(5, 45, 30).round(2), generator.uniform(5, 45, 30).round(2)
    second = (second / 100).round(3) if trace else second
    table = pd.DataFrame({"oil": first, "wax": second, "water": (100 - first - second).round(3)})
    table["yield"] = generator.uniform(0, 90, 30).round(1)
    amounts = sample(Campaign.from_table(table, {"yield": "max"})).astype(float)
    assert set(amounts.sum(axis=1).round(9)) == {100}
    assert (amounts.nunique() > 15).all()


def test_prices_run_between_the_given_ones_and_a_mark_covers_its_neighbours():
    campaign = started(loading="1 to 5")
    campaign.expect("loading", 4, "good")
    state = edits.set_price(edits.set_price(campaign.state, "loading", "1", 10), "loading", "3", 20)
    costs = [cost_of(state.parameters, (level,)) for level in ("1", "2.5", "2.5001", "5")]
    assert costs == [10, 17.5, 17.5, 30]
    marked = list(state.parameter("loading").expected)
    assert (marked[0], marked[-1]) == ("3.6", "4.4")


def test_a_filled_in_sheet_may_have_the_amounts_as_they_were_measured():
    campaign = flow()
    rows = [("P1-L1", str(100 * n), str(60 + 5 * n), f"1.{n}") for n in range(1, 5)]
    state, ids = plates.place(campaign.state, list(map(Pick, rows)))
    campaign.state = runs.start_runs(state, ids)
    sheet = campaign.run_sheet().assign(**{"yield": [50, 60, 70, 80]})
    shuffled = sheet.assign(t_res=[400, 300, 200, 100], temperature=[80, 75, 70, 65])
    with pytest.raises(InputError, match="another campaign's sheet"):
        campaign.merge(shuffled)
    campaign.merge(sheet.assign(t_res=[102, 199, 301, 404], temperature=[66, 69.8, 74, 80]))
    assert list(campaign.runs["temperature"][-4:]) == [66, 69.8, 74, 80]
    assert (len(campaign.runs), set(campaign.runs["state"])) == (64, {"done"})
    assert campaign.state.parameter("temperature").span == Span(30, 110, 1)
    assert ("P1-L1", "199", "70", "1.2") in space(campaign).taken


def test_one_stock_serves_a_range_of_loadings():
    state = campaign_from(
        "catalyst,catalyst (mol%),scale (mmol),concentration (M),solvent,yield\n"
        "Pd(OAc)2,1,0.1,0.2,THF,5\nPd(PPh3)4,5,0.1,0.2,THF,9\nPd(OAc)2,2,0.1,0.2,THF,7"
    )
    campaign = Campaign(state)
    campaign.set_range("catalyst (mol%)")
    state, ids = plates.place(campaign.state, [Pick(("Pd(OAc)2", n)) for n in ("1.23", "3.69")])
    low, high = (run.doses["catalyst"] for run in runs.start_runs(state, ids).runs[-2:])
    assert low.basis.stock == high.basis.stock
    assert low.amount * low.basis.stock.molarity == pytest.approx(1.23, rel=1e-3)
    assert high.amount == pytest.approx(3 * low.amount, rel=1e-3)


def test_the_command_line_sets_ranges_steps_and_grids(tmp_path, capsys):
    flow_screen().to_csv(path := tmp_path / "flow.csv", index=False)
    options = "--range temperature=60..80 --step temperature=5 --step t_res=30"
    options += " --grid catalyst_loading=1;2 --target yield --method random --batch 24"
    assert main(["suggest", str(path), *options.split()]) == 0
    batch = pd.read_csv(io.StringIO(capsys.readouterr().out))
    assert set(batch["temperature"]) == {60, 65, 70, 75, 80}
    assert (set(batch["t_res"] % 30), set(batch["catalyst_loading"])) == ({0}, {1, 2})
    assert main(["read", str(path), "--range", "catalyst"]) == 2
    assert "not a parameter that holds amounts" in capsys.readouterr().err
