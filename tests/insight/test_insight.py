"""What is said beside the map: reasons, effects, trust checks, the replay and the report."""

import io
import itertools
import random
from dataclasses import replace

import pandas as pd
import pytest
from bs4 import BeautifulSoup
from conftest import SMALL, campaign_from
from coupling import replace_drafts
from viewing import view_of

from gollum_core import Campaign, InputError
from gollum_core.campaign.edits.bench.runs import record_results
from gollum_core.campaign.edits.goals import set_limit, set_trade_off
from gollum_core.campaign.edits.parameters import add_levels, set_available
from gollum_core.campaign.levels.groups import groups_of
from gollum_core.campaign.records.plans import COST, Goal, Limit
from gollum_core.campaign.snapshot.replay_pool import pool_of, rules_for
from gollum_core.campaign.snapshot.snapshot import Request, snapshot_of
from gollum_core.cli.main import main
from gollum_core.engine.tasks import replay as replaying
from gollum_core.engine.tasks.engine import Engine
from gollum_core.figures.report import report_page
from gollum_core.insight.coverage import pairs_of, untried_levels, untried_pairs
from gollum_core.insight.map.markers import Marker, markers
from gollum_core.insight.predictions_table import predictions_table
from gollum_core.insight.reasons import reasons_for
from gollum_core.insight.replays import replay_table
from gollum_core.insight.rounds import rounds_of
from gollum_core.insight.typing_errors import slips
from gollum_core.insight.verdict import judge
from gollum_core.insight.view import View
from gollum_core.insight.wording import how_they_did
from gollum_core.outputs import Replay
from gollum_core.utils.progress import silent

LIGANDS = {"XPhos": 30, "SPhos": 10, "dppf": -15, "PPh3": -25}
BASES = {"DBU": 8, "KOH": 0, "CsF": -8}
SOLVENTS = ("THF", "MeCN", "toluene", "DMF", "water")


def made_up(known=40, keep=lambda ligand, base: True, result="yield"):
    """The ligand matters most, the base a little, and the solvent not at all."""
    generator = random.Random(0)
    rows = list(itertools.product(LIGANDS, BASES, SOLVENTS))
    table = pd.DataFrame(rows, columns=["ligand", "base", "solvent"])
    values = [round(50 + LIGANDS[a] + BASES[b] + generator.gauss(0, 2), 1) for a, b, _ in rows]
    allowed = [i for i, (ligand, base, _) in enumerate(rows) if keep(ligand, base)]
    return table.assign(**{result: pd.Series(values)[generator.sample(allowed, known)]})


def state_of(table):
    return Campaign.from_table(table).state


def text_of(page):
    soup = BeautifulSoup(page, "html.parser")
    return " ".join(soup.body.get_text(" ").split())


def test_effects_recover_what_was_put_in():
    found = view_of(state_of(made_up())).claims("yield")
    assert [each.parameter for each in found.influences] == ["ligand", "base", "solvent"]
    assert found.influences[0].share.shown == pytest.approx(90, abs=6)
    for effect in (effect for each in found.influences for effect in each.effects):
        true = (LIGANDS | BASES).get(effect.level, 0)
        assert effect.size.value == pytest.approx(true, abs=2.5)
        assert effect.size.lower < effect.size.value < effect.size.upper
        assert effect.clear == (true != 0)
    before, after = found.separations
    assert sum(after.distances["high-low"]) / sum(after.distances["high-high"]) > (
        sum(before.distances["high-low"]) / sum(before.distances["high-high"])
    )


def test_a_level_is_not_credited_with_the_company_that_it_keeps():
    table = made_up(45, lambda ligand, base: base != "KOH" or ligand == "XPhos").dropna()
    state = set_available(state_of(table), "base", "KOH", False)
    bases = view_of(state).claims("yield").influences[1]
    assert table[table["base"] == "KOH"]["yield"].mean() > 75
    assert {e.level: e.size.value for e in bases.effects} == pytest.approx(BASES, abs=3)


def test_measured_amounts_that_do_nothing_have_no_clear_effect():
    chance, rows = random.Random(0), []
    for _ in range(70):
        ligand = chance.choice(list(LIGANDS))
        # As in a search, good conditions are run at few amounts.
        load = chance.gauss(1.1, 0.03) if ligand == "XPhos" else chance.uniform(0.5, 2.5)
        temp = chance.uniform(30, 110)
        rows.append((ligand, load, temp, (30 + LIGANDS[ligand]) * temp / 80 + chance.gauss(4, 1)))
    state = state_of(pd.DataFrame(rows, columns=["ligand", "loading", "temp", "yield"]))
    found = {each.parameter: each for each in view_of(state).claims("yield").influences}
    assert not any(effect.clear for effect in found["loading"].effects)
    sizes = [effect.size.value for effect in found["temp"].effects]
    assert sizes == sorted(sizes)
    assert not any(each.tied for each in found.values())


def test_the_parts_of_a_mixture_are_said_to_be_tied():
    rows = [(a, b, 10 - a - b, t) for a in range(6) for b in range(6) for t in (20, 60)]
    table = pd.DataFrame(rows, columns=["Ni", "Fe", "Co", "temp"])
    table["activity"] = (table["Ni"] * 7 + table["temp"] / 10).sample(40, random_state=0)
    state = Campaign.from_table(table, {"activity": "max"}, list(table)[:4]).state
    found = view_of(state).claims("activity").influences
    assert {each.parameter for each in found if each.tied} == {"Ni", "Fe", "Co"}


def test_replicates_do_not_make_the_verdict_surer():
    state = state_of(made_up())
    held_out = view_of(state).examination("yield").held_out
    weak = [replace(each, guess=each.prediction.value) for each in held_out[3:]]
    weak += [replace(each, guess=each.value + 30) for each in held_out[:3]]
    assert not judge(snapshot_of(state), weak * 4).firm


def test_cost_as_a_limit_and_as_a_goal():
    state = state_of(made_up(30)).with_column(
        "ligand", prices={"XPhos": 50, "SPhos": 20, "dppf": 5, "PPh3": 1}
    )
    limited = set_limit(state, Limit(COST, None, 20))
    survey = view_of(limited).survey
    by_ligand = pd.Series(survey.chances, [row[0] for row in survey.points]).groupby(level=0).max()
    assert by_ligand["XPhos"] == 0 < 0.1 < by_ligand["SPhos"]
    traded = set_trade_off(state, COST, Goal(COST, "min"))
    view, snapshot = view_of(traded), snapshot_of(traded)
    cheap = Marker(next(row for row in snapshot.candidates if row[0] == "PPh3"), "suggested", ())
    assert "do better on reagent cost" in reasons_for(cheap, traded, snapshot, view).because
    # Chances that were worked out without a limit say nothing of it.
    assert reasons_for(cheap, limited, snapshot_of(limited), view).chance == ""


def test_a_second_result_is_reported_while_the_first_is_all_zeros():
    table = made_up(result="conversion")
    targets = {"yield": "max", "conversion": "max"}
    state = Campaign.from_table(table.assign(**{"yield": table["conversion"] * 0}), targets).state
    text = text_of(report_page(state, view_of(state)))
    assert "What matters: yield No effects yet" in text
    assert "So far, ligand makes the most difference" in text


def test_yields_given_as_fractions_are_not_predicted_above_one():
    table = made_up(15)
    state = state_of(table.assign(**{"yield": table["yield"] / table["yield"].max() * 0.98}))
    assert max(view_of(state).survey.forecasts["yield"].uppers) == 1


def test_nothing_is_claimed_of_shuffled_results(shuffled):
    view = view_of(shuffled)
    assert view.verdict("yield").kind == "guesses"
    assert view.claims("yield") is None
    text = text_of(report_page(shuffled, view))
    assert "no effect is claimed" in text
    assert "Best predicted" not in text
    assert "makes the most difference" not in text
    chosen = markers(view.survey.points[:50], shuffled)
    assert "Predicted" not in how_they_did(chosen, shuffled, snapshot_of(shuffled), view)


def test_no_effect_is_clear_while_the_lead_over_guessing_could_be_luck():
    state = state_of(made_up())
    view, snapshot = view_of(state), snapshot_of(state)
    found = view.examination("yield")
    # Guessing the average is as good as the model on all but three results.
    lucky = [replace(each, guess=each.prediction.value) for each in found.held_out[3:]]
    lucky += [replace(each, guess=each.value + 30) for each in found.held_out[:3]]
    weak = replace(view, checks=replace(view.checks, verdicts={"yield": judge(snapshot, lucky)}))
    clear = [any(e.clear for e in v.claims("yield").influences[0].effects) for v in (view, weak)]
    assert clear == [True, False]


def test_little_is_left_to_gain_once_the_best_levels_have_been_run():
    gains = [
        view_of(state_of(made_up(35, keep))).claims("yield").headroom
        for keep in (
            lambda a, b: True,
            lambda a, b: (a, b) not in {("XPhos", "DBU"), ("XPhos", "KOH")},
        )
    ]
    assert gains[0].value < 2
    assert gains[1].value > 6


def test_why_a_run_was_picked():
    state = state_of(made_up(25, lambda ligand, base: (ligand, base) != ("XPhos", "DBU")))
    picks = Engine().suggest(snapshot_of(state), Request(20), silent).picks
    state, snapshot = replace_drafts(state, picks), snapshot_of(state)
    view = view_of(state)
    points = markers([pick.conditions for pick in picks], state)
    first, last = (reasons_for(points[i], state, snapshot, view) for i in (0, -1))
    assert picks[0].conditions[:2] == ("XPhos", "DBU")
    assert (first.purpose.split()[0], last.purpose) == ("Exploits", "Explores")
    assert first.chance.endswith(f"% chance of beating {max(state.values())}.")
    assert last.chance.startswith("Under 1%")
    run = next(run for run in state.runs if first.nearest[0].startswith(f"Run {run.id} gave"))
    assert run.cells["ligand"] == "XPhos"
    assert f"gave {run.results['yield'].value:g} with base {run.cells['base']}" in first.nearest[0]
    assert "ligand" not in first.nearest[0]
    assert view.survey.worths[view.survey.places[picks[0].conditions]] == 100


def test_the_chance_follows_the_goal_and_the_limits():
    table = made_up(30, lambda ligand, base: base != "KOH" or ligand != "PPh3", "impurity")
    table["purity"] = table["impurity"] * 0 + table["base"].map({"DBU": 99, "KOH": 98, "CsF": 60})
    state = Campaign.from_table(table, {"impurity": "min"}).state

    def likeliest(state):
        survey = view_of(state).survey
        rows = snapshot_of(state).candidates
        return max(rows, key=lambda row: survey.chances[survey.places[row]])[:2]

    assert likeliest(state) == ("PPh3", "CsF")
    assert likeliest(set_limit(state, Limit("purity", 90))) == ("PPh3", "KOH")
    assert likeliest(state.with_setup(goal=Goal("impurity", "target", 60.5))) == ("SPhos", "KOH")


def test_a_slip_is_flagged_with_what_was_likely_meant_and_still_counts():
    state = state_of(made_up())
    assert slips(state, "yield", view_of(state)) == []
    run = max(state.with_status("done"), key=lambda run: run.results["yield"].value)
    state = record_results(state, "yield", {run.id: "8.7"})
    view = view_of(state)
    (slip,) = slips(state, "yield", view)
    assert (slip.run.id, slip.why.endswith("Was it 87?")) == (run.id, True)
    assert 8.7 in snapshot_of(state).values
    assert slips(record_results(state, "yield", {run.id: "87"}), "yield", view) == []


def test_rounds_follow_the_plates_and_a_run_on_the_side_joins_the_latest():
    campaign = Campaign.from_table(made_up(10), method="no-language-model")
    for size in (2, 3):
        campaign.record(campaign.suggest(size).assign(**{"yield": 50}))
        if size == 2:
            campaign.record(pd.DataFrame([["L9", "DBU", "THF", 97]], columns=made_up().columns))
    campaign.suggest(1)
    rounds = rounds_of(campaign.state)
    assert {each.name: len(each.runs) for each in rounds} == {
        "Start": 10,
        "Plate 1": 3,
        "Plate 2": 3,
    }
    kinds = [
        m.kind for m in markers(snapshot_of(campaign.state).points, campaign.state, rounds[:2])
    ]
    assert [kinds.count(kind) for kind in ("measured", "this round", "running")] == [10, 3, 0]


def test_what_has_never_been_tried():
    state = add_levels(campaign_from(SMALL + "L1,DBU,80,9\n"), "ligand", {"L4": ""})
    snapshot = snapshot_of(state)
    assert untried_levels(snapshot) == {"ligand": ["L4"]}
    assert untried_pairs(snapshot) == {}
    fewer = snapshot_of(campaign_from(SMALL.replace("L3,DBU,60,7\n", "")))
    assert untried_pairs(fewer)["ligand", "base"] == [("L3", "DBU")]
    table = pairs_of(snapshot, 0, 1, zip(snapshot.measured, snapshot.values, strict=True))
    assert (table.means["L1", "DBU"], table.results["L1", "DBU"]) == (7, 2)
    assert "L4" in table.rows


def test_many_amounts_fall_into_ordered_ranges():
    rows = [f"{temp},{'AB'[temp % 2]},{temp}" for temp in range(5, 35)]
    state = campaign_from("\n".join(["temp,base,yield", *rows])).with_column("temp", settings=None)
    groups = groups_of(state.parameters[0], ["100"])
    assert list(dict.fromkeys(groups.values())) == [f"{t} to {t + 4}" for t in range(5, 35, 5)]
    assert (groups["9"], groups["10"], groups["100"]) == ("5 to 9", "10 to 14", "30 to 34")


def test_a_replay_sees_only_what_it_has_picked_and_beats_random_picks():
    snapshot = snapshot_of(state_of(made_up(60)))
    rules = rules_for(snapshot, 4, 3)
    found = replaying.replay(snapshot, rules, silent)
    own, plain = found.searches["gollum"], found.searches["descriptors"]
    assert [run[:10] for run in own] == [run[:10] for run in plain]
    assert all(0 in run and len(set(run)) == len(run) for run in own)
    table = replay_table(found)
    assert table["Method"] == ["GOLLuM Lab", "Plain GP", "Random picks"]
    assert int(table["Median runs to the best"][0]) < int(table["Median runs to the best"][2])

    # Results that it has not picked are moved, in a way that leaves their order as it was.
    repeat = max(range(3), key=lambda each: len(own[each]))
    pool = pool_of(snapshot)
    best = next(iter(pool))
    values = tuple(
        v + 500 * (row == best) for row, v in zip(snapshot.measured, snapshot.values, strict=True)
    )
    assert len(own[repeat]) > 10
    assert (
        replaying.search(replace(snapshot, values=values), rules, "gollum", repeat) == own[repeat]
    )


def test_a_replay_counts_whole_rounds_and_searches_that_ran_out():
    searches = {
        "gollum": [[5, 6, 7, 0, 8]] * 2 + [[5, 6, 7, 8, 9, 4, 3, 2]],
        "descriptors": [[5, 6, 7, 8, 9, 4, 3, 2]],
    }
    table = replay_table(Replay("", 2, 3, 8, list(range(30, 0, -1)), searches))
    assert table["Median runs to the best"][:2] == ["5", "over 8"]
    assert table["Found the best within 8 runs"][:2] == ["67%", "0%"]
    assert int(table["Found the best within 8 runs"][2][:-1]) == pytest.approx(100 * 6 / 28, abs=7)
    with pytest.raises(InputError, match="at least 20 different runs"):
        rules_for(snapshot_of(campaign_from(SMALL)), 4)


def test_a_report_without_refitting_has_the_new_best_and_marks_the_predictions():
    state = state_of(made_up(25))
    view = view_of(state)
    assert "older than the data" not in text_of(report_page(state, view))
    later = record_results(state, "yield", {state.with_status("candidate")[0].id: "97"})
    text = text_of(report_page(later, view))
    assert "The best of 26 runs gave yield 97.0%, with" in text
    assert "The predictions are older than the data" in text
    assert "Best predicted (older than the data)" in text
    assert "has not been fitted yet" in text_of(report_page(later, View()))
    other_goal = later.with_setup(goal=Goal("yield", "min"))
    assert "Best predicted" not in text_of(report_page(other_goal, view))


def test_the_table_has_every_point_and_agrees_with_predict():
    campaign = Campaign.from_table(
        made_up(25).rename(columns={"solvent": "state"}), parameters=["ligand", "base", "state"]
    )
    table = pd.DataFrame(predictions_table(campaign.state, view_of(campaign.state)))
    assert table["state_"].value_counts().to_dict() == {"candidate": 35, "measured": 25}
    expected = campaign.predict(table[["ligand", "base", "state"]])
    for column in ("yield_predicted", "yield_lower_90", "yield_upper_90"):
        assert list(table[column]) == pytest.approx(list(expected[column]), abs=0.06)
    view = view_of(campaign.state)
    campaign.record(pd.DataFrame([["L9", "DBU", "THF", 99]], columns=[*table.columns[:3], "yield"]))
    later = pd.DataFrame(predictions_table(campaign.state, view))
    assert sorted(later["yield_measured"].dropna()) == sorted(campaign.state.values())
    assert later["yield_predicted"].isna().sum() == 1


def test_the_commands(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    made_up(25).to_csv("runs.csv", index=False)
    assert main(["report", "runs.csv", "-o", "runs.csv"]) == 2
    assert main(["report", "runs.csv", "-o", "report.pdf"]) == 2
    assert "has to end in .html" in capsys.readouterr().err
    options = "--batch 3 --seed 7 --hold base=KOH --table all.csv"
    assert main(["report", "runs.csv", "-o", "r.html", *options.split()]) == 0
    assert capsys.readouterr().out == ""
    text = text_of((tmp_path / "r.html").read_text("utf-8"))
    for part in (
        "UMAP of the latent",
        "The seed was 7",
        "t5-small",
        "ligand: {ligand}",
        "torch 2.",
    ):
        assert part in text
    table = pd.read_csv("all.csv")
    assert list(table[table["state"] == "suggested"]["base"]) == ["KOH"] * 3
    assert table["map_x"].between(0, 1).all()

    assert main(["replay", "runs.csv", "--repeats", "2", "--method", "no-language-model"]) == 0
    assert list(pd.read_csv(io.StringIO(capsys.readouterr().out))["Method"])[1:] == [
        "Plain GP",
        "Random picks",
    ]
