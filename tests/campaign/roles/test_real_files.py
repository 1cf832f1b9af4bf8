"""Seven published sheets. `docs/development.md` says where they are from."""

import os
from pathlib import Path

import pytest

from gollum_core import Campaign, InputError
from gollum_core.campaign.edits.new_campaign import start_campaign
from gollum_core.campaign.questions.asked import open_questions
from gollum_core.campaign.records.plans import Goal
from gollum_core.campaign.records.setup import Span
from gollum_core.campaign.reports.data_checks import findings
from gollum_core.sheets.read import read_sheet

FOLDER = os.environ.get("GOLLUM_REAL_FILES")
pytestmark = pytest.mark.skipif(not FOLDER, reason="GOLLUM_REAL_FILES names no folder")

FILES = {
    "aap9112_Data_File_S1.xlsx": (
        5760,
        "Reactant_1_Name,Reactant_2_Name,Ligand_Short_Hand,Reagent_1_Short_Hand,Solvent_1_Short_Hand",
        {"Product_Yield_PCT_Area_UV": 5760, "Product_Yield_Mass_Ion_Count": 5760},
    ),
    "edbo_crosscoupling_photoredox_yield_ee_round4.csv": (
        1728,
        "Ligand,Additive,Ni source,Solvent,Concentration,Photosource",
        {"yield": 12, "ee": 12},
    ),
    "LNP_Automation_Dataset_three_objectives.xlsx": (
        128,
        "Drug_input_(µg/well),Solid_lipid,Solid_lipid_input_(µg/well),"
        "Liquid_lipid_input_(µg/well),Surfactant_input",
        {"Drug_loading": 128, "Encapsulation_efficiency": 128, "Particle_diameter_(nm)": 128},
    ),
    "baumgartner_data.xlsx": (
        374,
        "Optimization,Base,Base equivalents,Temperature (degC),Residence Time Actual (s)",
        {"Reaction Yield": 360 + 14, "Conversion": 349 + 14},
    ),
    "reizman_suzuki_case_4.csv": (
        97,
        "catalyst,t_res,temperature,catalyst_loading",
        {"yld": 97, "ton": 97},
    ),
    "ni_suzuki_plate_1_SURF.csv": (
        96,
        "temperature_deg_c,reagent_1_name,catalyst_name,ligand_name,solvent_1_name,solvent_2_name",
        {"product_1_area%": 96, "startingmat_1_area%": 96},
    ),
    "baumgartenter_benzamide_cross_coupling.csv": (
        59,
        "catalyst,base,base_equivalents,temperature,t_res",
        {"yld": 54 + 5},
    ),
}


def opened(name):
    tab = "Reaction data" if name == "baumgartner_data.xlsx" else None
    return start_campaign(read_sheet((Path(FOLDER) / name).read_bytes(), tab), name)


@pytest.mark.parametrize("name", FILES)
def test_rows_parameters_and_results(name):
    rows, parameters, results = FILES[name]
    state = opened(name)
    assert (len(state.runs), state.setup.named("parameter")) == (rows, parameters.split(","))
    assert state.setup.goal == Goal(next(iter(results)), "max")
    # Of three results and no yield, any could be the goal.
    needed = [question.key for question in open_questions(state) if question.usual is None]
    assert needed == (["goal"] if name.startswith("LNP") else [])
    assert results == {
        result: sum(run.results[result].value is not None for run in state.runs)
        for result in state.setup.named("result")
    }


def test_percent_formats_bounds_and_two_names_for_one_base():
    state = opened("baumgartner_data.xlsx")
    assert (round(max(state.values())), state.values().count(90)) == (103, 14)
    assert "TEA and Triethylamine" in " ".join(findings(state))
    assert opened("baumgartenter_benzamide_cross_coupling.csv").values().count(0.9) == 5


def suggested(name, count=8):
    campaign = Campaign(opened(name))
    if name.startswith("LNP"):
        campaign.answer("goal", "Drug_loading")
    return campaign.suggest(count)


def test_a_flow_screens_logged_amounts_are_ranges():
    spans = [each.span for each in opened("reizman_suzuki_case_4.csv").parameters]
    assert spans == [None, Span(60, 600, 1), Span(30, 110, 1), Span(0.5, 2.5, 0.01)]


def test_the_full_factorial_has_nothing_left():
    with pytest.raises(InputError, match="No candidates are left"):
        suggested("aap9112_Data_File_S1.xlsx")


def test_the_lipids_add_up_in_every_suggestion():
    batch = suggested("LNP_Automation_Dataset_three_objectives.xlsx")
    assert set(batch["Solid_lipid_input_(µg/well)"] + batch["Liquid_lipid_input_(µg/well)"]) == {
        120
    }


@pytest.mark.parametrize("name", [name for name in FILES if not name.startswith("aap")])
def test_suggestions_are_complete_and_use_round_settings_within_the_sheets_range(name):
    state, batch = opened(name), suggested(name)
    for column in state.setup.columns:
        if column.role == "parameter" or column.formula or column.follows or column.constant:
            assert batch[column.name].notna().all(), column.name
        if column.offered:
            used = [float(run.cells[column.name]) for run in state.runs]
            assert batch[column.name].between(0.95 * min(used), 1.05 * max(used)).all()
            assert set(batch[column.name]) <= set(column.offered)
            assert all(float(f"{value:.3g}") == value for value in column.offered)
