"""That a later sheet, an exclusion or an undo leaves the rest of the record as it was."""

from dataclasses import replace

import pandas as pd
import pytest
from conftest import campaign_from
from coupling import replace_drafts
from test_importing import SCREEN, T, did, exported, filled, merged, on_the_bench, results

from gollum_core import Campaign, InputError
from gollum_core.campaign.edits import columns, dosing
from gollum_core.campaign.edits.bench import runs
from gollum_core.campaign.edits.naming.levels import rename_level
from gollum_core.campaign.edits.naming.parameters import rename_parameter
from gollum_core.campaign.edits.new_campaign import start_campaign
from gollum_core.campaign.edits.parameters import add_levels
from gollum_core.campaign.history.events import last_undoable, undo
from gollum_core.campaign.importing.intake import take_in
from gollum_core.campaign.questions import asked
from gollum_core.campaign.snapshot.snapshot import Pick
from gollum_core.campaign.state import Measurement
from gollum_core.campaign.storage import migrations
from gollum_core.sheets.read import read_sheet
from gollum_core.sheets.table import Sheet

ADD = "solvent: add (mg)"
PLATE = range(7, 11)


def finished():
    start = on_the_bench()
    return merged(start, filled(start, {run: {"yield": run} for run in PLATE}))


def text_sheet(text):
    return read_sheet(text.encode())


def held(state, sheet):
    changes = (item.change for item in take_in(state, sheet).items)
    return {(change.run_id, change.header) for change in changes if change.hold}


def undone(state):
    return undo(state, last_undoable(state))


@pytest.mark.parametrize(
    "cells", [{"yield": 50}, {"yield": 7, "ligand": "L4"}, {"yield": None, "ligand": "L4"}]
)
def test_a_copy_of_a_finished_run_sheet_without_ids_makes_new_runs_once(cells):
    start = finished()
    sheet = filled(start, {run: cells | {"run_id": None} for run in PLATE})
    state = merged(start, sheet)
    assert (state.runs[:10], len(state.runs)) == (start.runs, 14)
    assert take_in(state, sheet).state == state


def test_a_well_finds_the_finished_run_that_has_the_rows_result():
    start = finished()
    state = merged(start, filled(start, {7: {"run_id": None, T: 83, "ee": 91}}))
    assert (exported(state)[7][T], results(state, 7), len(state.runs)) == (83, (7, 91), 10)


def test_a_campaign_that_holds_footnote_marks_knows_its_own_sheet():
    headers = ("ligand", "time (h)", "Yield (%)b")
    rows = [("PPh3", "2", "10"), ("PPh3[a]", "2", "20"), ("dppf", "12d", "30"), ("dppf", "4c", "")]
    rows += [("dppe", "4", "50"), ("dppe", "2", "60")]
    state = start_campaign(Sheet(headers, tuple(rows), tuple(range(2, 8))), "old", headers[2])
    text = "\n".join(map(",".join, [headers, *rows])).replace("4c,", "4c,40")
    after = take_in(state, text_sheet(text)).state
    assert [run.cells for run in after.runs] == [run.cells for run in state.runs]
    assert after.values() == [10, 20, 30, 40, 50, 60]


def test_a_ditto_mark_in_a_later_sheet_takes_the_cell_above():
    start = on_the_bench()
    state = merged(start, filled(start, {7: {"ligand": "L3"}, 8: {"ligand": "〃"}}))
    assert [exported(state)[run]["ligand"] for run in (7, 8)] == ["L3", "L3"]
    with pytest.raises(InputError, match=r"Row 2: .* ditto mark"):
        take_in(start, filled(start, {7: {"ligand": "ditto"}}))


@pytest.mark.parametrize("gap", ["〃", ""])
def test_a_sheet_that_was_filled_down_adds_nothing_the_second_time(gap):
    text = f"ligand,temp,yield\nL1,60,5\n{gap},80,6\nL2,60,7\n{gap},80,8\n"
    state = asked.answer(campaign_from(text), "blanks in ligand", "above")
    after = take_in(state, text_sheet(f"{text}{gap},100,9")).state
    assert [run.cells["ligand"] for run in after.runs] == ["L1", "L1", "L2", "L2", "L2"]


@pytest.mark.parametrize("started", [True, False])
def test_the_original_run_sheet_with_the_ee_undoes_no_correction(started):
    start = on_the_bench() if started else runs.withdraw_runs(on_the_bench(), PLATE)
    state = merged(start, filled(start, {9: {"notes": "cloudy"}}))
    original = filled(state, {7: {"ee": 91}})
    corrections = {7: {"solvent": "DMF", ADD: 15}, 8: {ADD: 14}, 9: {"notes": "clear"}}
    state = merged(state, filled(state, corrections))
    before = exported(state)
    assert exported(merged(state, original)) == before | {7: before[7] | {"ee": 91}}
    assert held(state, original) == {(7, "solvent"), (7, ADD), (8, ADD), (9, "notes")}


def test_an_old_sheet_does_not_move_runs_to_a_new_level_with_their_former_name():
    start = on_the_bench()
    state = add_levels(did(start, rename_level, "ligand", "L1", "L9"), "ligand", {"L1": ""})
    after = merged(state, filled(start, {7: {"yield": 5}}))
    assert (exported(after)[7]["ligand"], results(after, 7)[0]) == ("L9", 5)


def test_a_weighed_amount_outlasts_a_corrected_condition_and_a_planned_one_does_not():
    start = on_the_bench()
    state = merged(start, filled(start, {7: {ADD: 15}, 8: {T: 83}}))
    state = dosing.set_scale(state, 1)
    state = merged(state, text_sheet("run_id,solvent,yield\n7,DMF,5\n8,DMF,6"))
    assert [exported(state)[run][ADD] for run in (7, 8)] == [15, "?"]


def test_going_back_to_the_planned_conditions_brings_their_amount_back():
    start = on_the_bench()
    state = merged(start, filled(start, {7: {"solvent": "DMF"}}))
    assert exported(merged(state, filled(start, {}), (7, "solvent"), (7, ADD))) == exported(start)


@pytest.mark.parametrize(("name", "cells"), [("er", ["95:5", "30:70"]), ("ee", ["90", "-80"])])
def test_the_table_of_runs_comes_back_unchanged(name, cells):
    state = campaign_from(f"ligand,{name}\nL1,{cells[0]}\nL2,{cells[1]}", result=name)
    campaign = Campaign(columns.set_enantiomer(state, name, "either"))
    before = campaign.state.runs
    campaign.record(campaign.runs)
    campaign.merge(campaign.runs.drop(columns="run_id"))
    assert campaign.state.runs == before


def test_a_text_without_a_number_does_not_replace_a_result_but_lost_does():
    start = finished()
    texts = {7: "#DIV/0!", 8: "see notebook", 9: "Lost", 10: "trace"}
    state = merged(start, filled(start, {run: {"yield": text} for run, text in texts.items()}))
    assert [results(state, run)[0] for run in PLATE] == [7, 8, "Lost", "trace"]


def test_a_column_keeps_its_unit_when_its_first_run_is_excluded():
    state = campaign_from("ligand,time\nL1,30 min\nL2,2 h\nL3,45", result="time")
    assert runs.set_excluded(state, [1], True).values() == [120, 45]


def test_a_row_with_one_runs_id_and_anothers_well_is_held():
    start = on_the_bench()
    wells = {run: row["well"] for run, row in exported(start).items()}
    rows = f"7,{wells[8]},1\n8,{wells[7]},2\n9,{wells[9]},3"
    intake = take_in(start, text_sheet(f"run_id,well,yield\n{rows}"))
    assert [results(intake.state, run)[0] for run in (7, 8, 9)] == [None, None, 3]
    assert sum("another run's well" in warning for warning in intake.warnings()) == 2


def test_a_row_that_changes_both_conditions_and_result_of_a_finished_run_is_held():
    start = finished()
    sheet = filled(start, {7: {"ligand": "L3", "yield": 99}, 8: {T: 83}, 9: {"yield": 90}})
    assert held(start, sheet) == {(7, "ligand"), (7, "yield")}


def test_a_row_that_could_be_a_waiting_replicates_is_named():
    state = runs.start_runs(replace_drafts(finished(), [Pick(("L1", "THF", "80"))]), [11])
    (note,) = take_in(state, text_sheet(f"ligand,solvent,{T},yield\nL1,THF,80,7")).notes
    assert note.endswith("row 2 (run 11).")


def test_an_answer_on_the_scale_of_later_runs_is_only_about_those():
    campaign = Campaign(campaign_from("temp,yield\n20,45\n30,80"))

    def record(*values):
        campaign.record(pd.DataFrame({"temp": 40, "yield": values}))

    record(0.2, 0.5)
    campaign.answer("scale of yield in later runs", "fractions")
    record(0.5, 45)
    assert campaign.state.values() == [45, 80, 20, 50, 0.5, 45]
    record(0.1, 0.2, 0.3)
    campaign.answer("scale of yield in later runs (2)", "percent")
    assert campaign.state.values() == [45, 80, 20, 50, 0.5, 45, 0.1, 0.2, 0.3]


def stored_as(state, run_id, value):
    run = state.runs[run_id - 1]
    stored = {name: Measurement(m.typed, value) for name, m in run.results.items()}
    return state.with_runs([replace(run, results=stored)])


def test_a_number_kept_from_an_earlier_rule_does_not_block_the_undo_of_a_reading():
    state = campaign_from("ligand,impurity\nL1,5\nL2,n.r.\nL3,oil", result="impurity")
    state = stored_as(did(state, columns.set_reading, "impurity", "oil", "9"), 2, 0)
    assert undone(migrations.upgraded(state)).values() == [5, 0]


def test_a_number_stored_in_another_scale_follows_the_answer_on_the_scale():
    state = campaign_from("ligand,yield\nL1,0.1\nL2,0.45\nL3,0.8\nL4,0.3\nL5,12%")
    for stored in (0.12, 12):
        opened = migrations.upgraded(stored_as(state, 5, stored))
        for word, value in (("fractions", 0.12), ("percent", 12)):
            assert asked.answer(opened, "scale of yield", word).values()[-1] == value


def suggested(state):
    return replace_drafts(state, [Pick(("L1", "THF", "80"))])


def test_an_undone_suggestion_that_was_run_anyway_keeps_its_well_and_amounts():
    state = did(
        dosing.add_reagent(dosing.set_scale(campaign_from(SCREEN), 1), "solvent"), suggested
    )
    sheet = filled(state, {7: {"yield": 5}})
    assert exported(merged(undone(state), sheet)) == exported(merged(state, sheet))


def test_an_undone_suggestion_follows_the_undo_of_a_renaming():
    state = did(did(campaign_from(SCREEN), rename_parameter, "ligand", "L"), suggested)
    state = merged(undone(undone(state)), text_sheet("run_id,yield\n7,50"))
    assert exported(state)[7]["ligand"] == "L1"
