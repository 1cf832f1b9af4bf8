import pytest
from conftest import SMALL, asked, campaign_from
from coupling import replace_drafts

from gollum_core import InputError
from gollum_core.campaign.edits import example as playing
from gollum_core.campaign.edits.bench.runs import record_results, start_runs, withdraw_runs
from gollum_core.campaign.edits.columns import set_role
from gollum_core.campaign.edits.new_campaign import start_campaign
from gollum_core.campaign.questions.results import about_results
from gollum_core.campaign.reports.export import run_table
from gollum_core.campaign.snapshot.snapshot import Pick, snapshot_of
from gollum_core.campaign.state import Prediction
from gollum_core.sheets.read import read_sheet
from gollum_core.sheets.write import to_csv_file


def suggested(state, count, skip=0):
    picks = list(snapshot_of(state).space)[skip : skip + count]
    return replace_drafts(state, [Pick(row, {"yield": Prediction(50.04, 20, 80)}) for row in picks])


def bench(state):
    return {run.id: state.status(run) for run in state.bench()}


def test_a_new_fit_replaces_drafts_only():
    state = start_runs(suggested(campaign_from(SMALL), 3), [7])
    state = record_results(state, "yield", {8: "61"})
    assert bench(state) == {7: "running", 8: "done", 9: "draft"}
    state = suggested(state, 1, skip=1)
    assert bench(state) == {10: "draft", 7: "running"}
    assert state.runs[7].predictions["yield"].value == 50.04
    assert 61 in state.values()


def test_a_result_typed_for_a_replaced_draft_stays_with_its_own_conditions():
    first = suggested(campaign_from(SMALL), 1)
    conditions = tuple(first.bench()[0].cells.values())
    snapshot = snapshot_of(record_results(suggested(first, 1, skip=1), "yield", {7: "33"}))
    assert dict(zip(snapshot.measured, snapshot.values, strict=True))[conditions] == 33


def test_only_results_put_a_fit_out_of_date():
    start = campaign_from(SMALL)
    running = start_runs(suggested(start, 2), [7, 8])
    assert snapshot_of(running).digest == snapshot_of(start).digest
    assert snapshot_of(running).space.count() == 4
    assert snapshot_of(withdraw_runs(running, [7, 8])).space.count() == 6
    assert (
        snapshot_of(record_results(running, "yield", {7: "0"})).digest != snapshot_of(start).digest
    )


def test_a_lost_run_is_no_zero_and_nonsense_is_refused():
    state = record_results(suggested(campaign_from(SMALL), 2), "yield", {7: "lost"})
    assert (bench(state)[7], len(state.values())) == ("lost", 6)
    with pytest.raises(InputError, match="Run 8: “6o”"):
        record_results(state, "yield", {8: "6o"})


def test_correcting_a_result_of_the_sheet_leaves_the_candidates_alone():
    state = campaign_from(SMALL)
    for typed in ("21", ""):
        state = record_results(state, "yield", {1: typed})
        assert snapshot_of(state).space.count() == 6
        assert "blank rows" not in asked(state)
    assert state.runs[0].cells["yield"] == "12"


def test_a_list_of_candidates_stays_the_list_when_it_is_used_up():
    state = suggested(campaign_from(SMALL + "L1,DBU,60,\n"), 1)
    assert snapshot_of(record_results(state, "yield", {7: "1"})).space.count() == 0


def test_the_export_has_constants_structures_and_room_for_results():
    text = (
        "ligand,ligand_smiles,conc,solvent,scale,yield,ee\n"
        "L1,CP(C)C,0.057,THF,0.2,1,5\nL2,CCP(C)C,0.153,THF,0.2,70,6\n"
    )
    state = suggested(campaign_from(text), 1)
    table = run_table(state, state.bench())
    assert {header: values[0] for header, values in table.items()} == {
        "run_id": 3,
        "ligand": "L1",
        "conc": 0.153,
        "solvent": "THF",
        "scale": 0.2,
        "ligand_smiles": "CP(C)C",
        "yield_predicted": 50.0,
        "yield_lower_90": 20,
        "yield_upper_90": 80,
        "yield": None,
        "ee": None,
    }


def test_an_export_opens_again_without_its_predictions_as_parameters_or_results():
    state = record_results(suggested(campaign_from(SMALL), 2), "yield", {7: "61", 8: "3"})
    again = start_campaign(read_sheet(to_csv_file(run_table(state, state.made()))), "again")
    assert again.setup.named("result") == ["yield"]
    assert snapshot_of(again).digest == snapshot_of(state).digest


def test_the_example_reveals_the_published_yield_of_each_suggested_run(example, all_yields):
    state = playing.reveal(suggested(example, 3, skip=40))
    truth = all_yields.set_index(example.setup.named("parameter"))["yield"]
    snapshot = snapshot_of(state)
    assert len(snapshot.values) == 63
    assert list(snapshot.values) == [truth[row] for row in snapshot.measured]


def test_a_result_column_keeps_one_scale_as_entries_come_in():
    state = suggested(campaign_from("ligand,base,yield\nx,p,0.5\ny,q,0.2\n"), 2)
    state = record_results(state, "yield", {3: "45%"})
    assert state.values() == [0.5, 0.2, 0.45]
    state = record_results(state, "yield", {4: "20"})
    (asked,) = (question for question in about_results(state) if question.answer is None)
    (percent,) = (choice for choice in asked.choices if choice.word == "percent")
    assert percent.edit(state).values() == [0.5, 0.2, 45, 20]


def test_changing_the_parameters_drops_drafts_and_running_runs_keep_their_conditions():
    state = start_runs(suggested(campaign_from(SMALL), 2), [7])
    state = set_role(state, "base", "ignored")
    assert bench(state) == {7: "running"}
    assert run_table(state, state.bench())["base"] == ["DBU"]


def test_a_listed_candidate_is_exported_with_the_constants_that_its_row_left_blank():
    state = suggested(
        campaign_from("ligand,temp,solvent,yield\nL1,60,THF,5\nL2,80,THF,9\nL1,80,,\n"), 1
    )
    assert run_table(state, state.bench())["solvent"] == ["THF"]


@pytest.mark.parametrize("text", ["85d", "85h", "85[b] (80)", "85 (NMR)", "85% yield"])
def test_what_a_sheet_may_hold_can_be_typed(text):
    state = suggested(campaign_from(SMALL), 1)
    assert record_results(state, "yield", {7: text}).values()[-1] == 85
    with pytest.raises(InputError, match="“85 mg” is not in %"):
        record_results(state, "yield", {7: "85 mg"})
