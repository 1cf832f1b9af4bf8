import copy
import io
import pickle
import re

import pandas as pd
import pytest
from conftest import ROOT, SMALL

from gollum_core import Campaign, InputError

PREDICTIONS = ["yield_predicted", "yield_lower_90", "yield_upper_90"]


@pytest.fixture
def table():
    return pd.read_csv(io.StringIO(SMALL))


@pytest.fixture
def campaign(table):
    return Campaign.from_table(table, targets={"yield": "max"})


def test_suggest_record_save_and_open(campaign, tmp_path):
    batch = campaign.suggest(2)
    assert list(batch) == ["run_id", "ligand", "base", "temp", *PREDICTIONS]
    assert set(batch["temp"]) <= {60, 80}
    more = campaign.suggest(2)
    assert not pd.concat([batch, more]).duplicated(["ligand", "base", "temp"]).any()

    batch["yield"] = [61, None]
    own = pd.DataFrame([{"ligand": "L9", "base": "DBU", "temp": 83, "yield": 0}])
    campaign.record(pd.concat([own, batch[::-1]]))
    campaign.save(tmp_path / "saved")
    opened = Campaign.open(tmp_path / "saved")
    runs = opened.runs.set_index("run_id")
    assert runs["state"].value_counts().to_dict() == {"done": 8, "running": 3}
    assert runs.loc[batch["run_id"][0], "yield"] == 61
    pd.testing.assert_frame_equal(opened.suggest(3), campaign.suggest(3))


def test_predict_keeps_rows_and_agrees_with_suggest(example_table):
    campaign = Campaign.from_table(example_table)
    batch = campaign.suggest(3)
    rows = batch.drop(columns=PREDICTIONS).iloc[[2, 0, 1, 0]].set_axis([5, 5, 1, 0])
    rows.iloc[3, rows.columns.get_loc("ligand")] = "SPhos"
    said = campaign.predict(rows)
    pd.testing.assert_frame_equal(said.drop(columns=PREDICTIONS), rows)
    expected = batch[PREDICTIONS].to_numpy()[[2, 0, 1]]
    assert said[PREDICTIONS].to_numpy()[:3] == pytest.approx(expected, abs=1e-3)
    assert said[PREDICTIONS].iloc[3].notna().all()


def test_it_says_what_it_takes_blank_rows_for(example_table, caplog):
    Campaign.from_table(example_table)
    assert "731 candidates: the rows of the sheet that have no result" in caplog.text
    running = Campaign.from_table(example_table, blank_rows="running").runs
    assert (running["state"] == "running").sum() == 731


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"targets": {"yeild": "max"}}, "no column “yeild”"),
        ({"targets": {"yield": "highest"}}, "“max” or “min”"),
        ({"targets": {"yield": "max", "ee": "min"}}, "no column “ee”"),
        ({"limits": {"yield": 5}}, "by its ends"),
        ({"targets": {"yield": "max"}, "parameters": ["yield"]}, "both the result and a parameter"),
        ({"parameters": []}, "No column is a parameter"),
        ({"template": "{yield}"}, "is a result"),
        ({"method": "magic"}, "no method “magic”"),
        ({"acquisition": "greedy"}, "no acquisition “greedy”. There are: logei, pi"),
        ({"adapted_share": 25}, "above 0 and at most 1, not 25"),
        ({"adapted_place": "middle"}, "There are: top, bottom"),
        ({"seed": -1}, "seed"),
    ],
)
def test_bad_options(table, options, message):
    with pytest.raises(InputError, match=message):
        Campaign.from_table(table, **options)


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ({"run_id": [1, 99], "yield": [1, 2]}, "no run 99"),
        ({"run_id": [1, 1], "yield": [1, 2]}, "twice"),
        ({"run_id": [1], "Yield": [1]}, "no column “yield”"),
        ({"ligand": ["L1"], "yield": [1]}, "lacks the column base, temp"),
        ({"ligand": ["L1"], "base": ["DBU"], "temp": ["hot"], "yield": [1]}, "“hot”"),
    ],
)
def test_a_refused_record_changes_nothing(campaign, rows, message):
    before = campaign.state
    with pytest.raises(InputError, match=message):
        campaign.record(pd.DataFrame(rows))
    assert campaign.state == before


@pytest.mark.parametrize("call", ["record", "merge"])
def test_a_run_made_off_its_setting_and_a_spilled_one_are_taken(campaign, caplog, call):
    campaign.record(campaign.runs[:2].drop(columns="run_id").assign(**{"yield": None}))
    rows = pd.DataFrame({"run_id": [7, 8], "temp": [65, None], "yield": [14, "spilled"]})
    getattr(campaign, call)(rows)
    runs = campaign.runs.set_index("run_id")
    assert (runs["temp"][7], runs["yield"][7], runs["state"][8]) == (65, 14, "lost")
    assert "temp 60 → 65" in caplog.text
    assert "spilled (no number, so not counted)" in caplog.text


def test_requests_that_cannot_be_met(campaign, table):
    for size in (0, 97, 2.5):
        with pytest.raises(InputError, match="1 to 96"):
            campaign.suggest(size)
    campaign.suggest(6)
    with pytest.raises(InputError, match="No candidates are left"):
        campaign.suggest(1)
    with pytest.raises(InputError, match="two results that differ"):
        Campaign.from_table(table.assign(**{"yield": 0})).predict(table)


def test_the_manuals_example_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (code,) = re.findall(r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text("utf-8"), re.S)
    exec(code, {})
    assert len(Campaign.open("amination.gollum").runs) == 10


def test_a_tables_own_run_ids_are_the_run_ids(table):
    campaign = Campaign.from_table(table.assign(run_id=[5, 4, 3, 2, 1, 0]))
    campaign.record(pd.DataFrame({"run_id": [5], "yield": [13]}).set_index("run_id"))
    assert list(campaign.runs["yield"]) == [7, 19, 5, 18, 95, 13]


def test_a_change_that_the_model_would_not_see_is_refused(table):
    campaign = Campaign.from_table(table.assign(solvent="THF"))
    for call in (campaign.record, campaign.predict):
        with pytest.raises(InputError, match="solvent “DMF” in place of “THF”"):
            call(table.assign(solvent="DMF"))


def test_types_survive_and_measured_values_replace_settings():
    loading = [2.499, 2.501, 1.02, 0.998, 0.503]
    table = pd.DataFrame(
        {
            "degas": [True, False, True, True, False],
            "loading": loading,
            "temp": [60, 80, 80, 60, 60],
        }
    )
    campaign = Campaign.from_table(table.assign(**{"yield": [5, 6, 7, 9, 1]}))
    batch = campaign.suggest(1)
    assert [batch[name].dtype.kind for name in ("degas", "temp")] == ["b", "i"]
    weighed = batch["loading"][0] + 0.003
    campaign.record(batch.assign(loading=weighed, **{"yield": 3}))
    assert campaign.runs["loading"].iloc[-1] == weighed


def test_a_new_levels_structure_counts_in_its_prediction(example_table):
    campaign = Campaign.from_table(example_table)
    row = example_table.iloc[[0]].assign(**{"aryl halide": "new"})
    said = [
        campaign.predict(row.assign(**{"aryl halide SMILES": s}))["yield_predicted"].item()
        for s in ("Clc1cccnc1", "Ic1cccnc1")
    ]
    assert said[0] < said[1]


def test_the_only_result_cannot_be_named_as_a_parameter():
    table = pd.DataFrame({"ligand": ["L1", "L2"], "yield": [5, 9]})
    with pytest.raises(InputError, match="both the result and a parameter"):
        Campaign.from_table(table, parameters=["ligand", "yield"])


def test_sums_counts_and_new_names_reach_the_suggestions():
    levels = {"x": [0, 1, 2], "y": [0, 1, 2], "base": ["DBU", "KOH"], "spare": ["a", "b"]}
    campaign = Campaign.from_levels(levels, {"yield": "max"}, method="random")
    campaign.add_up(["x", "y"], 2)
    campaign.at_most(1, ["x", "y"])
    campaign.rename("x", "z")
    campaign.rename("base", "TEA", level="DBU")
    campaign.delete("base", level="KOH")
    campaign.delete("spare")
    batch = campaign.suggest(8)
    assert sorted(batch[["z", "y", "base"]].to_numpy().tolist()) == [[0, 2, "TEA"], [2, 0, "TEA"]]
    assert "spare" not in batch


@pytest.mark.parametrize("copied", [copy.deepcopy, lambda it: pickle.loads(pickle.dumps(it))])
def test_a_copy_of_a_fitted_campaign_goes_on_like_the_original(campaign, copied):
    campaign.suggest(2)
    twin = copied(campaign)
    pd.testing.assert_frame_equal(twin.suggest(2), campaign.suggest(2))
