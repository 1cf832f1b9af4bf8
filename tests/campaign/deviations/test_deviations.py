from dataclasses import replace

import pytest
from conftest import SMALL, campaign_from

from gollum_core.api.campaign import Campaign
from gollum_core.campaign.edits.bench.runs import set_excluded
from gollum_core.campaign.edits.columns import set_reading
from gollum_core.campaign.edits.deviations import spread_out
from gollum_core.campaign.edits.parameters import add_levels, add_parameter
from gollum_core.campaign.history.events import logged, undo
from gollum_core.campaign.importing.intake import take_in
from gollum_core.campaign.importing.later_deviations import in_columns
from gollum_core.campaign.questions.deviations import about_deviations
from gollum_core.campaign.reports.export import understood_table
from gollum_core.campaign.snapshot.snapshot import snapshot_of
from gollum_core.campaign.state import Run
from gollum_core.campaign.storage import store
from gollum_core.errors import InputError
from gollum_core.sheets.read import read_sheet
from gollum_core.sheets.write import to_csv

TEXT = "variation from the standard conditions"
COUPLING = {
    "none": 90,
    "PdCl2 instead of Pd(OAc)2": 52,
    "XPhos instead of SPhos": 84,
    "K3PO4 instead of K2CO3": 93,
    "toluene instead of THF": 61,
    "80 °C instead of 60 °C": 88,
    "0.2 M instead of 0.1 M": 71,
    "no Pd": "n.r.",
    "without base": 38,
    "under air": "trace",
}
UNCLEAR = COUPLING | {"LiCl": 66, "slow addition": 91}


def table(entries, header=TEXT):
    pairs = entries.items() if isinstance(entries, dict) else entries
    rows = (f"{n}\t{text}\t{result}\n" for n, (text, result) in enumerate(pairs, start=1))
    return f"entry\t{header}\tyield (%)\n" + "".join(rows)


def spread(entries, header=TEXT):
    return spread_out(campaign_from(table(entries, header)))


def changed(state, text):
    """For each run with this text, where it differs from the first run."""
    first, names = state.runs[0].cells, state.setup.named("parameter")
    return [
        {name: run.cells[name] for name in names if run.cells[name] != first[name]}
        for run in state.runs
        if run.cells.get(TEXT) == text
    ]


def standard(state):
    return {name: state.runs[0].cells[name] for name in state.setup.named("parameter")}


def open_keys(state):
    return [question.key for question in about_deviations(state) if question.answer is None]


def answered(state, key, word):
    (question,) = (each for each in about_deviations(state) if each.key == key)
    (choice,) = (each for each in question.choices if each.word == word)
    return logged(choice.edit(state), choice.label, state)


def candidates(state):
    names = state.setup.named("parameter")
    return [dict(zip(names, row, strict=True)) for row in snapshot_of(state).space]


def test_each_thing_varied_becomes_a_parameter_with_the_standard_in_other_runs():
    state = spread(COUPLING)
    assert standard(state) == {
        "Pd source": "Pd(OAc)2",
        "ligand": "SPhos",
        "base": "K2CO3",
        "solvent": "THF",
        "temperature": "60 °C",
        "concentration": "0.1 M",
        "atmosphere": "standard",
    }
    assert all(len(changed(state, text)[0]) == 1 for text in list(COUPLING)[1:])
    assert [p.name for p in state.parameters if p.numeric] == ["temperature", "concentration"]
    column = state.setup.column(TEXT)
    assert (column.role, column.kind) == ("ignored", "deviations")
    assert spread_out(state) is state


@pytest.mark.parametrize(
    ("text", "levels"),
    [
        ("DBU in place of K2CO3", {"base": "DBU"}),
        ("DBU, rather than K₂CO₃", {"base": "DBU"}),
        ("K2CO3 was replaced by DBU", {"base": "DBU"}),
        ("replacing K2CO3 with DBU", {"base": "DBU"}),
        ("DBU for K2CO3", {"base": "DBU"}),
        ("DBU substituted for K2CO3", {"base": "DBU"}),
        ("DBU was used instead of the base", {"base": "DBU"}),
        ("K2CO3 → DBU", {"base": "DBU"}),
        ("DBU", {"base": "DBU"}),
        ("Using anisole as the solvent", {"solvent": "anisole"}),
        ("in DMF", {"solvent": "DMF"}),
        ("PhMe instead of tetrahydrofuran", {"solvent": "toluene"}),
        ("1,4-dioxane instead of THF", {"solvent": "1,4-dioxane"}),
        ("2, 6-lutidine instead of K2CO3", {"base": "2, 6-lutidine"}),
        ("THF and water instead of THF", {"solvent": "THF and water"}),
        ("THF/H2O (4:1, v/v) instead of THF", {"solvent": "THF/H2O (4:1, v/v)"}),
        ("DMF (0.5 M)", {"solvent": "DMF", "concentration": "0.5 M"}),
        ("w/o SPhos", {"ligand": "none"}),
        ("in the absence of ligand", {"ligand": "none"}),
        ("ligand-free", {"ligand": "none"}),
        ("no palladium catalyst", {"Pd source": "none"}),
        ("no catalyst", {"Pd source": "none"}),
        ("no Pd and no ligand", {"Pd source": "none", "ligand": "none"}),
        ("in the dark", {"light": "none"}),
        ("without NaI", {"NaI": "none"}),
        ("with TEMPO (2.0 eq.)", {"added": "TEMPO (2 equiv)"}),
        ("5 equiv of H2O was added", {"added": "H2O (5 equiv)"}),
        ("open flask", {"atmosphere": "air"}),
        ("2 mol% Pd instead of 5 mol%", {"Pd loading": "2 mol%"}),
        ("1.5, instead of 3.0, equiv of 2a", {"2a amount": "1.5 equiv"}),
        ("2h instead of 2a", {"2a": "2h"}),
        ("reaction run at −20 °C", {"temperature": "-20 °C"}),
        ("room temperature", {"temperature": "rt"}),
        ("12 h", {"time": "12 h"}),
        ("100 °C for 2 h", {"temperature": "100 °C", "time": "2 h"}),
        ("DMF instead of THF, 100 °C", {"solvent": "DMF", "temperature": "100 °C"}),
        ("40 °C, DMF instead of THF", {"solvent": "DMF", "temperature": "40 °C"}),
        ("DMF and DBU instead of THF and K2CO3", {"solvent": "DMF", "base": "DBU"}),
        ("PCy3 instead of SPhos; no base", {"ligand": "PCy3", "base": "none"}),
        ("RuPhos instead of XPhos", {"ligand": "RuPhos"}),
        ("as entry 4, but 40 °C", {"base": "K3PO4", "temperature": "40 °C"}),
        (
            "Pd(PPh3)4 instead of Pd(OAc)2/SPhos",
            {"Pd source": "Pd(PPh3)4", "ligand": "none"},
        ),
        ("no Pd / no ligand", {"Pd source": "none", "ligand": "none"}),
        ("with no base", {"base": "none"}),
        ("SPhos not added", {"ligand": "none"}),
        ("H2 (1 atm) instead of H2 (5 atm)", {"pressure": "1 atm"}),
        ("10% Pd/C instead of Pd(OAc)2", {"Pd source": "10% Pd/C"}),
        ("Standard conditions", {}),
        ("–", {}),
        ("none (isolated)", {}),
    ],
)
def test_the_wordings_of_papers_are_placed_without_a_question(text, levels):
    state = spread(COUPLING | {text: 45})
    assert len(state.runs) == len(COUPLING) + 1
    assert changed(state, state.runs[-1].cells[TEXT]) == [levels]
    assert open_keys(state) == ["deviations"]


def test_a_standard_that_is_spelt_in_several_ways_is_one_column():
    state = spread(
        {
            "as above": 70,
            "NiI2 instead of NiBr2·glyme": 50,
            "Ni(acac)2 instead of NiBr2(dme)": 20,
            "NiCl2 instead of NiBr2": 60,
            "no [Ni]": 0,
            "bpy instead of 4,4′-dtbbpy": 44,
            "phen instead of dtbpy": 31,
            "0 °C instead of rt": 12,
            "50 °C instead of 23 °C": 66,
        }
    )
    assert standard(state) == {
        "Ni source": "NiBr2·glyme",
        "ligand": "4,4′-dtbbpy",
        "temperature": "rt",
    }
    assert open_keys(state) == ["deviations"]


def test_a_first_row_that_spells_out_the_conditions_gives_the_standards():
    state = spread(
        {"none (CuI, DBU (2 equiv), DMSO, 90 °C)": 80, "60 °C": 41, "NMP": 72, "1 equiv base": 50}
    )
    assert standard(state) == {"temperature": "90 °C", "solvent": "DMSO", "DBU amount": "2 equiv"}


@pytest.mark.parametrize(
    ("text", "typed", "runs"),
    [
        ("DMF, DMSO or NMP instead of THF", "12", {"DMF": 12, "DMSO": 12, "NMP": 12}),
        ("DMF, DMSO, and NMP instead of THF", "9", {"DMF": 9, "DMSO": 9, "NMP": 9}),
        ("DMF, DMSO", "9", {"DMF": 9, "DMSO": 9}),
        ("with LiCl or LiBr", "9", {"LiCl": 9, "LiBr": 9}),
        ("DMF/DMSO instead of THF", "12/30", {"DMF": 12, "DMSO": 30}),
        ("DMF/DMSO instead of THF", "12", {"DMF/DMSO": 12}),
        ("L2–L4 instead of SPhos", "7", {"L2": 7, "L3": 7, "L4": 7}),
        ("20 or 40 °C instead of 60 °C", "5, 33", {"20 °C": 5, "40 °C": 33}),
    ],
)
def test_alternatives_in_one_row_are_runs_of_their_own(text, typed, runs):
    state = spread(COUPLING | {text: typed})
    own = [run for run in state.runs if run.sheet_row == len(COUPLING) + 2]
    levels = [changed(state, run.cells[TEXT])[0] for run in own]
    found = zip(levels, own, strict=True)
    assert {next(iter(each.values())): state.measurement(r).value for each, r in found} == runs
    assert {len(each) for each in levels} == {1}
    assert len({run.id for run in state.runs}) == len(state.runs)


def test_a_change_before_a_list_holds_for_each_alternative():
    state = spread(COUPLING | {"no base, DMF or NMP instead of THF": 5})
    assert [changed(state, run.cells[TEXT])[0] for run in state.runs[-2:]] == [
        {"base": "none", "solvent": "DMF"},
        {"base": "none", "solvent": "NMP"},
    ]


def test_controls_that_gave_nothing_teach_the_model_and_are_not_suggested():
    state = spread(COUPLING | {"no ligand or light": 2, "other solvents instead of THF": 40})
    rows = candidates(state)
    assert len(snapshot_of(state).values) == len(COUPLING) + 3
    assert {row["base"] for row in rows} == {"K2CO3", "K3PO4", "none"}
    assert {row["solvent"] for row in rows} == {"THF", "toluene"}
    for name in ("Pd source", "ligand", "light"):
        assert "none" not in {row[name] for row in rows}
    assert {row["atmosphere"] for row in rows} == {"standard"}


@pytest.mark.parametrize("amount", ["1 equiv of base", "1 equiv of base instead of 3 equiv"])
def test_no_candidate_has_an_amount_of_a_reagent_that_it_lacks(amount):
    rows = candidates(spread(COUPLING | {amount: 70, "Et3N (5 equiv) instead of K2CO3": 60}))
    pairs = {(row["base"] == "none", row["base amount"] in ("none", "0 equiv")) for row in rows}
    assert pairs == {(True, True), (False, False)}
    assert ("K3PO4", "5 equiv") in {(row["base"], row["base amount"]) for row in rows}


def test_controls_are_judged_by_the_readings_that_stand_at_the_confirmation():
    state = spread(COUPLING | {"no ligand": "good"})
    assert "none" not in {row["ligand"] for row in candidates(state)}
    state = set_reading(state, "yield (%)", "good", "70")
    assert (
        "ligand: the standard is SPhos. Also tried: XPhos; none."
        in next(about_deviations(state)).details
    )
    assert "none" in {row["ligand"] for row in candidates(answered(state, "deviations", "accept"))}


def test_a_neat_run_is_not_suggested_at_another_concentration():
    rows = candidates(spread(COUPLING | {"neat": 80}))
    assert {row["concentration"] for row in rows if row["solvent"] == "none"} == {"0.1 M"}


def test_suggestions_are_new_runnable_combinations(model_folder):
    state = spread(COUPLING)
    picks = Campaign(answered(state, "deviations", "accept")).suggest(6)
    rows = picks[state.setup.named("parameter")].to_dict("records")
    assert len(rows) == 6
    assert all(row in candidates(state) for row in rows)


def test_the_cells_tell_such_a_column_under_any_header():
    for header in ("conditions", "comments", "Bedingungen"):
        assert standard(spread(COUPLING, header)) == standard(spread(COUPLING))


@pytest.mark.parametrize(
    ("header", "cells"),
    [
        ("notes", ["no precipitate", "none", "no colour change", "with gas evolution", "no gas"]),
        ("notes", ["DMF instead of THF", "", "", "DCM instead of THF", ""]),
        ("additive", ["none", "no base", "with LiCl", "no light", "under air"]),
        ("temperature change", ["5 °C", "10 °C", "none", "20 °C", "40 °C"]),
        ("modification", ["none", "2'-OMe", "LNA", "PS", "2'-F"]),
        ("solvent", ["none", "THF", "DMF", "no solvent", "MeCN"]),
    ],
)
def test_other_sheets_stay_as_they_are(header, cells):
    state = campaign_from(table(zip(cells, (10, 40, 25, 70, 5), strict=True), header))
    assert spread_out(state) is state
    assert [column.name for column in state.setup.columns] == ["entry", header, "yield (%)"]
    assert list(about_deviations(state)) == []


def test_real_columns_beside_it_stay_parameters():
    rows = zip(COUPLING.items(), [12, 12, 24, 12, 24, 48, 12, 12, 24, 12], strict=True)
    lines = (f"{text},{hours},{result}\n" for (text, result), hours in rows)
    state = spread_out(campaign_from(f"{TEXT},time (h),yield\n" + "".join(lines)))
    assert standard(state) == standard(spread(COUPLING)) | {"time (h)": "12"}


def test_the_reading_is_shown_for_confirmation():
    (question,) = about_deviations(spread(COUPLING))
    assert question.answer is None
    assert "base: the standard is K2CO3. Also tried: K3PO4; none." in question.details
    assert (
        "atmosphere: the standard is not stated. Also tried: air (not to be suggested)."
        in question.details
    )
    assert open_keys(answered(spread(COUPLING), "deviations", "accept")) == []


def test_the_text_can_be_kept_as_one_parameter_and_spread_again():
    state = spread(UNCLEAR)
    kept = answered(state, "deviations", "text")
    assert kept.setup.named("parameter") == [TEXT]
    assert open_keys(kept) == []
    assert spread_out(kept) is kept
    again = answered(kept, "deviations", "accept")
    assert (again.setup.columns, again.runs) == (state.setup.columns, state.runs)


@pytest.mark.parametrize(
    ("more", "word", "levels"),
    [
        ({"LiCl": 66}, "base", {"base": "LiCl"}),
        ({"LiCl": 66}, "own", {"LiCl": "LiCl"}),
        ({"sealed tube": 66}, "own", {"sealed tube": "sealed tube"}),
        ({"outside a glovebox": 66}, "atmosphere", {"atmosphere": "outside a glovebox"}),
        ({"only Pd(OAc)2": 66}, "own", {"only Pd(OAc)2": "only Pd(OAc)2"}),
        ({"with DBU": 66}, "base", {"base": "DBU"}),
        ({"MeOH instead of H2O": 66}, "solvent", {"solvent": "MeOH"}),
        ({"MeOH instead of H2O": 66}, "own", {"H2O": "MeOH"}),
        ({"1 mol% instead of 5 mol%": 66}, "Pd source", {"Pd loading": "1 mol%"}),
        ({"Ag2O instead of Cu(OAc)2": 20, "no oxidant": 66}, "Cu(OAc)2", {"Cu(OAc)2": "none"}),
        ({"as above": 66}, "standard", {}),
        ({"as above": 66}, "above", {"atmosphere": "air"}),
    ],
)
def test_what_cannot_be_placed_is_asked(more, word, levels):
    state = spread(COUPLING | more)
    key = f"change in row {len(COUPLING | more) + 1}"
    assert open_keys(state) == ["deviations", key]
    state = answered(state, key, word)
    assert changed(state, list(more)[-1]) == [levels]
    assert open_keys(state) == ["deviations"]


def test_a_run_that_is_left_out_is_asked_about_again_if_it_is_counted_in():
    state = answered(spread(COUPLING | {"LiCl": 66}), "change in row 12", "out")
    assert [run.cells[TEXT] for run in state.with_status("excluded")] == ["LiCl"]
    assert standard(state) == standard(spread(COUPLING))
    counted = set_excluded(state, [state.runs[-1].id], False)
    assert "change in row 12" in open_keys(counted)
    assert answered(counted, "change in row 12", "out").runs == state.runs
    assert answered(state, "change in row 12", "base").with_status("excluded") == []


def test_answers_come_in_any_order_and_can_be_changed():
    def after(*answers):
        state = spread(UNCLEAR)
        for row, word in answers:
            state = answered(state, f"change in row {row}", word)
        return state.setup, state.runs

    wanted = after((12, "base"), (13, "own"))
    assert after((13, "own"), (12, "base")) == wanted
    assert after((13, "LiCl"), (12, "out"), (13, "solvent"), (12, "base"), (13, "own")) == wanted


def test_an_answer_keeps_what_the_chemist_did_to_a_column():
    state = add_levels(spread(UNCLEAR), "base", {"CsF": ""})
    state = answered(state, "change in row 12", "base")
    assert {row["base"] for row in candidates(state)} == {"K2CO3", "K3PO4", "none", "CsF", "LiCl"}


@pytest.mark.parametrize(
    ("key", "word"),
    [("deviations", "text"), ("change in row 12", "base"), ("change in row 13", "out")],
)
def test_an_answer_is_saved_and_can_be_undone(tmp_path, key, word):
    before = spread(UNCLEAR)
    after = answered(before, key, word)
    store.save(tmp_path / "a.gollum", after)
    opened = store.load(tmp_path / "a.gollum")
    assert opened == after
    assert [q.answer for q in about_deviations(opened) if q.key == key] == [word]
    undone = undo(opened, len(opened.events) - 1)
    assert (undone.setup, undone.runs) == (before.setup, before.runs)


def test_a_column_that_a_started_run_uses_cannot_be_answered_away():
    state = spread(UNCLEAR)
    started = Run(99, "running", standard(state) | {"LiCl": "LiCl"})
    state = replace(state, runs=(*state.runs, started))
    for key, word in (("change in row 12", "base"), ("deviations", "text")):
        with pytest.raises(InputError, match="started with them: run 99"):
            answered(state, key, word)
    assert answered(state, "change in row 13", "out").runs[-1].cells["LiCl"] == "LiCl"


def uploaded(state, entries):
    return take_in(*in_columns(state, read_sheet(table(entries).encode()))).state


def test_a_longer_table_adds_only_its_new_rows_in_the_same_columns():
    first = UNCLEAR | {"DMF or DMA instead of THF": 15}
    state = answered(spread(first), "change in row 12", "base")
    state = answered(state, "change in row 13", "out")
    more = {"CsF instead of K2CO3, 100 °C": 77, "no ligand": 0, "MeCN or DCE as solvent": 9}
    after = uploaded(state, first | more)
    assert [(run.id, after.status(run)) for run in after.runs[:-4]] == [
        (run.id, state.status(run)) for run in state.runs
    ]
    assert [changed(after, run.cells[TEXT])[0] for run in after.runs[-4:]] == [
        {"base": "CsF", "temperature": "100 °C"},
        {"ligand": "none"},
        {"solvent": "MeCN"},
        {"solvent": "DCE"},
    ]
    assert "none" not in {row["ligand"] for row in candidates(after)}
    assert len(uploaded(after, first | more).runs) == len(after.runs)


def test_later_rows_that_fit_no_column_are_refused_by_name():
    state = answered(spread(UNCLEAR), "change in row 12", "base")
    with pytest.raises(InputError, match=r"is changed in “NaBr” \(row 12\)\. Write"):
        uploaded(state, COUPLING | {"NaBr": 5, "DBU instead of K2CO3": 50})


def test_a_later_row_that_varies_a_new_thing_is_taken_once_that_is_a_parameter():
    state, longer = spread(COUPLING), COUPLING | {"4 h instead of 16 h": 30, "DBU": 50}
    with pytest.raises(InputError, match=r"\(row 12\), first add the parameter “time”, .* “16 h”"):
        uploaded(state, longer)
    after = uploaded(add_parameter(state, "time", {"4 h": ""}, so_far="16 h"), longer)
    times = [row[-1] for row in snapshot_of(after).measured]
    assert sorted(times) == ["16 h"] * (len(COUPLING) + 1) + ["4 h"]


def test_a_sheet_that_has_the_columns_beside_the_text_gets_no_second_set():
    state = spread(COUPLING)
    again = spread_out(campaign_from(to_csv(understood_table(state))))
    assert standard(again) == standard(state)
    assert candidates(again) == candidates(state)
    assert list(about_deviations(again)) == []


def test_a_later_sheet_of_another_campaign_is_not_touched():
    state, sheet = campaign_from(SMALL), read_sheet(SMALL.encode())
    assert in_columns(state, sheet) == (state, sheet)


@pytest.mark.parametrize(
    "group",
    ["other solvents", "all other solvents", "polar solvents", "any other solvent", "others"],
)
def test_a_group_of_reagents_is_never_suggested(group):
    state = spread(COUPLING | {f"{group} instead of THF": 40})
    assert {row["solvent"] for row in candidates(state)} == {"THF", "toluene"}


def test_a_slip_in_instead_still_names_a_swap():
    state = spread(COUPLING | {"DMF isntead of THF": 40, "DCE insted of THF": 30})
    assert changed(state, "DMF isntead of THF") == [{"solvent": "DMF"}]
    assert changed(state, "DCE insted of THF") == [{"solvent": "DCE"}]


def test_the_heat_of_a_failed_control_in_the_dark_is_not_suggested():
    entries = COUPLING | {"dark, 120 °C": 0, "dark, 80 °C": 0, "20 °C instead of 60 °C": 0}
    levels = {row["temperature"] for row in candidates(spread(entries))}
    assert {level.split()[0] for level in levels} == {"20", "60", "80"}
