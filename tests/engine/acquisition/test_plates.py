"""Plates, goals and background, with the real engine."""

import io
import itertools
import random
from collections import Counter

import coupling
import pandas as pd
import pytest
from conftest import SMALL, campaign_from
from coupling import replace_drafts

from gollum_core import Campaign, InputError
from gollum_core.campaign.edits import goals
from gollum_core.campaign.edits.bench import plates, runs
from gollum_core.campaign.edits.example import example_campaign
from gollum_core.campaign.edits.parameters import set_available, set_price
from gollum_core.campaign.records.plans import COST, Goal, Limit
from gollum_core.campaign.snapshot.replicates import drifts, replicates
from gollum_core.campaign.snapshot.snapshot import snapshot_of
from gollum_core.campaign.snapshot.standings import pareto_front, within_limits
from gollum_core.engine.tasks.engine import Engine
from gollum_core.utils.progress import silent


def table_of(text):
    return pd.read_csv(io.StringIO(text))


def fitted(state, size=None, **options):
    request = plates.request_for(state, size, **options)
    picks = Engine().suggest(snapshot_of(state), request, silent).picks
    return replace_drafts(state, picks, refill=request.refill)


def wells(state):
    return {run.well_name: run for run in state.with_status("draft")}


def screened(rows=48, **options):
    chance = random.Random(0)
    some = [{n: chance.choice(own) for n, own in coupling.LEVELS.items()} for _ in range(rows)]
    return Campaign.from_table(pd.DataFrame([r | coupling.results(r) for r in some]), **options)


@pytest.mark.parametrize("results", [0, 2, 6])
def test_a_held_parameter_has_one_level_picked_or_set(results):
    levels = {"ligand": ["L1", "L2", "L3", "L4"], "base": ["K2CO3", "DBU"], "temp": [60, 80]}
    for hold, wanted in (("temp", None), ({"temp": 80.0}, 80)):
        campaign = Campaign.from_levels(levels, {"yield": "max"})
        campaign.record(table_of(SMALL)[:results])
        batch = campaign.suggest(4, hold=hold)
        assert (len(batch), set(batch["temp"])) == (4, {wanted or batch["temp"][0]})
    with pytest.raises(InputError, match="No candidates are left with temp 70"):
        campaign.suggest(4, hold={"temp": 70})


@pytest.mark.parametrize("method", ["gollum", "random"])
def test_a_cap_on_reagents_and_wells_grouped_for_dosing(method):
    state = plates.set_most_levels(screened(method=method).state, "ligand", 3)
    plate = wells(fitted(plates.set_hold(state, "temp (°C)", True), 24))
    assert sorted(plate) == [f"{row}{column}" for row in "ABCD" for column in range(1, 7)]
    assert len({run.cells["ligand"] for run in plate.values()}) <= 3
    stretches = [
        len(list(itertools.groupby(plate[well].cells[name] for well in sorted(plate))))
        == len({run.cells[name] for run in plate.values()})
        for name in ("ligand", "base", "solvent")
    ]
    assert any(stretches)


def test_a_fine_grid_gives_no_near_copies():
    campaign = Campaign.from_levels(
        {"temp": range(20, 101), "time": range(1, 61)}, {"yield": "max"}
    )
    rows = [
        (t, h, 90 - (t - 70) ** 2 / 40 - abs(h - 30))
        for t in range(20, 101, 10)
        for h in range(1, 61, 9)
    ]
    campaign.record(pd.DataFrame(rows, columns=["temp", "time", "yield"]))
    batch = campaign.suggest(24)[["temp", "time"]].to_numpy()
    assert all((abs(a - b) >= [8, 6]).any() for a, b in itertools.combinations(batch, 2))


def test_after_58_zeros_the_next_plate_still_explores(all_yields):
    table = all_yields.sample(frac=1, random_state=0).reset_index(drop=True)
    first = table["yield"][:96]
    table["yield"] = first.where(first.rank(method="first") > 58, 0)
    batch = Campaign.from_table(table).suggest(96)
    assert batch["additive"].nunique() >= 15
    assert min(batch[name].nunique() for name in ("ligand", "base")) >= 3


def test_pin_reject_and_an_own_idea_touch_only_their_wells():
    state = fitted(example_campaign(), 8)
    before = wells(state)
    state = fitted(plates.reject(plates.set_pinned(state, before["A1"].id, True), before["A3"].id))
    after = wells(state)
    assert [well for well in sorted(before) if before[well].id != after[well].id] == ["A3"]

    idea = {name: before["A3"].cells[name] for name in state.setup.named("parameter")}
    state = fitted(plates.add_own(state, idea))
    own = wells(state)["B3"]
    assert (own.kind, len(wells(state))) == ("own", 9)
    assert own.predictions["yield"].value == pytest.approx(
        before["A3"].predictions["yield"].value, abs=0.1
    )

    state = fitted(runs.record_results(state, "yield", {1: "99"}), 24)
    assert {before["A1"].id, own.id} < {run.id for run in wells(state).values()}
    assert before["A3"].id not in {run.id for run in wells(state).values()}
    full = plates.add_own(state, {n: after["A2"].cells[n] for n in idea})
    assert sorted(wells(full)) == sorted(wells(state))


def test_controls_replicates_and_a_plate_that_drifts():
    state = plates.set_plan(screened().state, control=1, controls=2, replicates=3)
    best = [run.cells for run in within_limits(state)[:3]]
    names = state.setup.named("parameter")
    for plate, factor in ((1, 1), (2, 0.3)):
        state = fitted(state, 12)
        drafts = state.with_status("draft")
        assert Counter(run.kind for run in drafts) == {"": 7, "control": 2, "replicate": 3}
        repeated = {tuple(run.cells[n] for n in names) for run in drafts if run.kind == "replicate"}
        assert plate == 2 or repeated == {tuple(cells[n] for n in names) for cells in best}
        clean = snapshot_of(state).digest
        typed = {
            run.id: str(factor * coupling.results(run.cells)["yield"] - 40 * (factor < 1))
            for run in drafts
        }
        state = runs.record_results(state, "yield", typed)
        assert [drift.plate for drift in drifts(state)] == [2][: plate - 1]
    state = runs.set_excluded(state, typed, True)
    assert (snapshot_of(state).digest, drifts(state)) == (clean, [])


def test_with_nothing_left_the_best_runs_can_be_repeated():
    campaign = Campaign.from_table(table_of(SMALL))
    campaign.suggest(6)
    with pytest.raises(InputError, match="repeat the best runs as replicates"):
        campaign.suggest(2)
    assert list(campaign.suggest(2, replicates=2)["ligand"]) == ["L2", "L2"]
    assert len(wells(fitted(campaign.state, 3, repeats_only=True))) == 3


def test_an_excluded_slip_gives_the_model_of_never_having_entered_it():
    table = table_of(SMALL).assign(**{"yield": lambda t: t["yield"] / 100})
    campaign, clean = Campaign.from_table(table), Campaign.from_table(table)
    campaign.record(pd.DataFrame([{"ligand": "L9", "base": "DBU", "temp": 60, "yield": 99}]))
    campaign.exclude([7])
    assert campaign.predict(table).equals(clean.predict(table))
    assert snapshot_of(campaign.state).digest == snapshot_of(clean.state).digest
    assert campaign.runs["state"].iloc[-1] == "excluded"
    campaign.undo()
    assert 99 in campaign.state.values()


def test_replicates_are_all_kept_and_their_scatter_is_in_the_interval():
    text = SMALL + "L1,DBU,60,88\nL1,DBU,60,84\nL1,DBU,60,52\n"
    campaign = Campaign.from_table(table_of(text))
    (group,) = replicates(campaign.state).values()
    assert campaign.state.values(runs=group) == [88, 84, 52]
    said = campaign.predict(table_of(text)).iloc[-1]
    assert said["yield_lower_90"] < 52 < 88 < said["yield_upper_90"]


def test_withdrawn_and_off_grid_runs_teach_and_a_new_level_is_uncertain(caplog):
    campaign = Campaign.from_table(table_of(SMALL))
    campaign.record(pd.DataFrame([{"ligand": "L2", "base": "DBU", "temp": 83, "yield": 90}]))
    campaign.withdraw("ligand", "L1")
    campaign.add_levels("ligand", ["L4"])
    batch = campaign.suggest(24)
    assert (set(batch["ligand"]), set(batch["temp"])) == ({"L2", "L3", "L4"}, {60, 80})
    assert len(snapshot_of(campaign.state).values) == 7
    assert "less certain: L4" in caplog.text
    assert 83 not in set(campaign.suggest(4, replicates=4)["temp"])


def test_a_given_substrate_learns_from_all_and_is_ranked_on_its_own():
    rows = [
        (amine, f"L{i}", height + 4 * i + (amine == "aniline") * (i % 2))
        for amine, height in (("aniline", 50), ("benzamide", 40), ("morpholine", 2))
        for i in (range(10) if amine != "morpholine" else (3, 4))
    ]
    campaign = Campaign.from_table(pd.DataFrame(rows[1:], columns=["amine", "ligand", "yield"]))
    campaign.give("amine", "morpholine")
    assert campaign.state.measurement(within_limits(campaign.state)[0]).value == 18
    batch = campaign.suggest(2)
    assert (set(batch["amine"]), set(batch["ligand"])) == ({"morpholine"}, {"L8", "L9"})


def line(**results):
    temps = range(0, 101, 20)
    table = pd.DataFrame({"temp": temps} | {n: list(map(f, temps)) for n, f in results.items()})
    return pd.concat([table, pd.DataFrame({"temp": [t for t in range(0, 101, 5) if t % 20]})])


def test_a_value_to_hit():
    campaign = Campaign.from_table(line(size=lambda t: 100 + 3 * t), {"size": 250})
    assert campaign.suggest(1)["temp"][0] == 50


def test_a_limit_keeps_the_search_from_the_highest_yield():
    table = line(**{"yield": lambda t: 0.9 * t, "impurity": lambda t: t / 28})
    assert Campaign.from_table(table, {"yield": "max"}).suggest(1)["temp"][0] >= 85
    limited = Campaign.from_table(table, {"yield": "max"}, limits={"impurity": (None, 2)})
    assert within_limits(limited.state)[0].cells["temp"] == "40"
    batch = limited.suggest(1)
    assert batch["temp"][0] in (45, 50, 55)
    assert batch["impurity_predicted"][0] == pytest.approx(batch["temp"][0] / 28, abs=0.3)


def test_a_trade_off_fills_in_the_front_and_leaves_what_is_worse_in_both():
    table = line(**{"yield": lambda t: 90 - abs(t - 80), "ee": lambda t: 95 - abs(t - 40)})
    campaign = Campaign.from_table(table, {"yield": "max", "ee": "max"})
    assert sorted(r.cells["temp"] for r in pareto_front(campaign.state)) == ["40", "60", "80"]
    assert sorted(campaign.suggest(2)["temp"] // 20) == [2, 3]


@pytest.mark.parametrize("aim", [Limit(COST, highest=5), Goal(COST, "min")])
def test_cost_from_prices_as_a_limit_or_a_goal(aim):
    state = screened().state
    free = Counter(run.cells["ligand"] for run in fitted(state, 12).with_status("draft"))
    ((favourite, wanted),) = free.most_common(1)
    state = set_price(state, "ligand", favourite, 100)
    state = (
        goals.set_limit(state, aim)
        if isinstance(aim, Limit)
        else goals.set_trade_off(state, COST, aim)
    )
    priced = Counter(run.cells["ligand"] for run in fitted(state, 12).with_status("draft"))
    assert priced[favourite] < (1 if isinstance(aim, Limit) else wanted)


def test_a_yield_counts_before_its_ee_and_a_missing_ee_is_no_zero(caplog):
    campaign = Campaign.from_levels(coupling.LEVELS, {"yield": "max"}, limits={"ee": (95, None)})
    batch = campaign.suggest(4).assign(**{"yield": [0, 20, 50, 70]})
    campaign.record(batch)
    assert campaign.suggest(2)["yield_predicted"].notna().all()
    assert "for lack of values that differ: ee" in caplog.text
    campaign.record(batch.assign(ee=[None, 80, 96, 90]))
    assert sorted(snapshot_of(campaign.state).others[0].values) == [80, 90, 96]
    assert campaign.state.measurement(within_limits(campaign.state)[0]).value == 50


def test_background_steers_a_first_plate_and_is_neither_run_nor_best(all_yields):
    own = all_yields.iloc[::2].reset_index(drop=True)
    other = all_yields.iloc[1::2].assign(**{"yield": lambda t: t["yield"] + 200})
    means = []
    for background in (None, other):
        campaign = Campaign.from_table(own.assign(**{"yield": None}).reset_index(names="run_id"))
        count = snapshot_of(campaign.state).space.count()
        if background is not None:
            campaign.add_background(background)
        assert (campaign.state.values(), snapshot_of(campaign.state).space.count()) == ([], count)
        means.append(own["yield"][campaign.suggest(12)["run_id"]].mean())
    assert means[1] > means[0] + 20
    with pytest.raises(InputError, match="in the background already"):
        campaign.add_background(other)
    with pytest.raises(InputError, match="varies none of this campaign's parameters"):
        campaign.add_background(pd.DataFrame({"x": [1, 2], "yield": [3, 4]}))


def test_an_own_idea_has_to_be_runnable_on_its_plate():
    state = fitted(plates.set_hold(campaign_from(SMALL), "temp", True, "60"), 2)
    idea = {"ligand": "L1", "base": "DBU", "temp": "60"}
    with pytest.raises(InputError, match="holds “temp” at 60"):
        plates.add_own(state, idea | {"temp": "80"})
    with pytest.raises(InputError, match="withdrawn"):
        plates.add_own(set_available(state, "ligand", "L1", False), idea)


def test_a_refill_keeps_to_the_hold_and_cap_of_wells_that_have_results():
    state = plates.set_most_levels(
        plates.set_hold(screened().state, "temp (°C)", True), "ligand", 1
    )
    state = fitted(state, 4)
    *started, last = (run.id for run in state.with_status("draft"))
    state = fitted(
        plates.reject(runs.record_results(state, "yield", dict.fromkeys(started, "0")), last)
    )
    on_plate = [run.cells for run in state.bench()]
    assert (len(on_plate), len({(c["ligand"], c["temp (°C)"]) for c in on_plate})) == (4, 1)
    assert plates.against_plan(state) is None
    other = "20" if on_plate[0]["temp (°C)"] != "20" else "40"
    assert plates.against_plan(plates.set_hold(state, "temp (°C)", True, other)).endswith(
        f"{other}."
    )


def test_a_limit_on_cost_holds_on_a_first_plate(caplog):
    state = Campaign.from_levels(
        {"ligand": ["A", "B", "C"], "temp": [20, 40]}, {"yield": "max"}
    ).state
    state = set_price(set_price(state, "ligand", "A", 100), "ligand", "B", 5)
    batch = Campaign(goals.set_limit(state, Limit(COST, highest=5))).suggest(6)
    assert sorted(batch[COST]) == [0, 0, 5, 5]
    assert "count as free: C" in caplog.text


def test_a_control_at_a_new_temperature_is_held_to_its_prediction():
    state = screened().state
    best = within_limits(state)[0]
    other = "60" if best.cells["temp (°C)"] == "80" else "80"
    state = plates.set_plan(
        plates.set_hold(state, "temp (°C)", True, other), control=best.id, controls=1
    )
    state = fitted(state, 2)
    (control,) = (run for run in state.bench() if run.kind == "control")
    for value, found in ((coupling.results(control.cells)["yield"], []), (3, [True])):
        after = runs.record_results(state, "yield", {control.id: str(value)})
        assert [drift.predicted for drift in drifts(after)] == found


def test_a_well_that_cannot_be_refilled_or_was_not_in_time_stays_empty():
    state = plates.reject(fitted(campaign_from(SMALL), 6), 7)
    assert len(wells(fitted(state))) == 5
    accepted = runs.start_runs(state, range(8, 13))
    assert plates.request_for(accepted, None).size == 0


def test_a_background_of_noise_changes_nothing(example_table, all_yields):
    plain, misled = (Campaign.from_table(example_table) for _ in range(2))
    noise = all_yields["yield"].sample(frac=1, random_state=0).to_numpy()
    misled.add_background(all_yields.assign(**{"yield": noise})[::3])
    pd.testing.assert_frame_equal(misled.suggest(4), plain.suggest(4))
