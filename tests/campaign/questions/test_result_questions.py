"""The questions about result cells, and what their answers do to the numbers."""

from dataclasses import replace

import pytest
from conftest import campaign_from

from gollum_core.campaign.edits import goals
from gollum_core.campaign.edits.bench.runs import record_results
from gollum_core.campaign.edits.goals import set_goal
from gollum_core.campaign.importing.intake import take_in
from gollum_core.campaign.questions.results import about_results
from gollum_core.campaign.records.plans import Goal, Limit
from gollum_core.campaign.reports.data_checks import findings
from gollum_core.campaign.results.numbers import read_results
from gollum_core.campaign.results.result_range import scale_of
from gollum_core.campaign.state import Run
from gollum_core.sheets.read import read_sheet

PRECISE = ["0.021", "0.35", "0.118", "0.62", "0.07", "0.44", "0.281", "0.53", "0.09", "0.76"]


def column(header, *cells):
    rows = [f"L{index};{cell}" for index, cell in enumerate(cells)]
    return campaign_from("\n".join([f"ligand;{header}", *rows]), result=header)


def with_plate(state, plate, *typed):
    """Enters the results one by one, and checks that no entry changes another run's number."""
    result = state.setup.goal.result
    for text in typed:
        run = Run(len(state.runs) + 1, "running", {"ligand": "L0"}, plate=plate)
        before = state.values()
        state = record_results(replace(state, runs=(*state.runs, run)), result, {run.id: text})
        assert state.values()[:-1] == before
    return state


def open_keys(state):
    return [question.key for question in about_results(state) if question.answer is None]


def answered(state, key, word):
    question = next(each for each in about_results(state) if each.key == key)
    after = next(choice for choice in question.choices if choice.word == word).edit(state)
    assert next(each for each in about_results(after) if each.key == key).answer == word
    return after


@pytest.mark.parametrize("header", ["yield", "Yield (%)", "response"])
def test_one_percentage_among_small_numbers_is_a_question(header):
    state = column(header, "0.4", "0.1", "15%", "0.8", "0")
    assert open_keys(state) == [f"scale of {header}"]
    assert state.values() == [0.4, 0.1, 15, 0.8, 0]
    fractions = answered(state, f"scale of {header}", "fractions")
    assert fractions.values() == [0.4, 0.1, 0.15, 0.8, 0]
    assert answered(fractions, f"scale of {header}", "percent").values() == state.values()


@pytest.mark.parametrize(
    ("header", "cells", "values"),
    [
        ("yld", [*PRECISE, "≥85%"], [0.85]),
        ("product_1_area%", [*PRECISE, "<5"], [0.05]),
        ("yield", ["0.4", "0.1", "0.8"], [0.8]),
        ("yield", ["45", "0.5", "80", "0.2", "7"], [7]),
        ("yield", ["90", "45", "6", "0.9", "0.5", "0.3", "0.2"], [0.2]),
        ("impurity (%)", [*PRECISE, "<1"], [1]),
        ("impurity", ["0.4", "0.1", "0.8", "0.3", "2.5"], [2.5]),
        ("TOF", ["0.4", "0.1", "0.8", "0.3", "<5", "40"], [5, 40]),
    ],
)
def test_a_column_of_one_scale_asks_nothing(header, cells, values):
    state = column(header, *cells)
    assert (open_keys(state), state.values()[-len(values) :]) == ([], values)


def test_each_plate_of_small_numbers_among_percentages_has_its_own_answer():
    state = with_plate(column("yield (%)", "45", "0.5", "80"), 1, "0.5", "0.92", "1")
    assert open_keys(state) == ["scale of yield (%) on plate 1"]
    state = with_plate(
        answered(state, "scale of yield (%) on plate 1", "fractions"), 1, "0.7", "60"
    )
    state = with_plate(state, 2, "0.3", "0.5")
    state = with_plate(answered(state, "scale of yield (%) on plate 2", "percent"), 3, "0.5", "33")
    assert state.values() == [45, 0.5, 80, 50, 92, 100, 70, 60, 0.3, 0.5, 0.5, 33]
    assert open_keys(state) == []


@pytest.mark.parametrize(
    ("word", "values"), [("fractions", [0.76, 0.9, 0.45, 0.03]), ("percent", [0.76, 90, 45, 3])]
)
def test_a_plate_in_per_cent_after_small_numbers_is_a_question(word, values):
    state = with_plate(column("yield", *PRECISE, "≥90%"), 1, "45", "3")
    assert open_keys(state) == ["scale of yield"]
    state = answered(state, "scale of yield", word)
    assert (open_keys(state), state.values()[-4:]) == ([], values)


def test_a_small_number_on_a_plate_in_per_cent_among_fractions_is_asked_about():
    state = with_plate(column("yield", *PRECISE), 1, "45")
    state = with_plate(answered(state, "scale of yield", "fractions"), 1, "0.5")
    assert answered(state, "scale of yield on plate 1", "percent").values()[-2:] == [0.45, 0.005]


def test_a_stretch_of_fractions_within_a_sheet_is_a_question():
    state = column("yield", "0.5", "45", "80", "0.35", "0", "0.9", "0.5", "0.62")
    state = answered(state, "scale of yield", "fractions")
    assert state.values() == [0.5, 45, 80, 35, 0, 90, 50, 62]


def test_results_that_come_without_a_plate_are_asked_about_too():
    state = with_plate(column("yield", "45", "80"), None, "0.35", "0.9")
    assert answered(state, "scale of yield in later runs", "fractions").values()[2:] == [35, 90]


def test_a_dash_among_finished_runs_is_a_question():
    state = column("yield", "45", "–", "80", "-")
    assert open_keys(state) == ["dashes in yield"]
    for word, status in (("zero", "done"), ("missing", "lost"), ("pending", "candidate")):
        state = answered(state, "dashes in yield", word)
        assert [state.status(run) for run in state.runs] == ["done", status, "done", status]
        assert state.has_list() == (word == "pending")
    assert answered(state, "dashes in yield", "zero").values() == [45, 0, 80, 0]
    assert open_keys(column("yield", "45", *"-" * 9)) == []


def test_nd_with_a_footnote_is_the_same_question():
    state = column("yield", "45", "n.d.", "", "80")
    assert [question.option for question in about_results(state)] == ["nd"]
    state = record_results(answered(state, "n.d. in yield", "zero"), "yield", {3: "n.d.ᵇ"})
    assert state.values() == [45, 0, 0, 80]
    assert answered(state, "n.d. in yield", "missing").values() == [45, 80]


def test_the_enantiomer_is_asked_for_unless_a_limit_names_it():
    state = column("ee", "-97", "60")
    assert answered(state, "enantiomer of ee", "either").values() == [97, 60]
    assert answered(state, "enantiomer of ee", "negative").setup.goal == Goal("ee", "min")
    assert open_keys(state.with_setup(limits=(Limit("ee", 50),))) == []


@pytest.mark.parametrize(
    ("aims", "dead"),
    [
        ({"goal": Goal("Dimer (%)", "min")}, None),
        ({"goal": Goal("Dimer (%)", "target", 2)}, None),
        ({"trade_offs": (Goal("Dimer (%)", "min"),)}, None),
        ({"limits": (Limit("Dimer (%)", None, 5),)}, None),
        ({"limits": (Limit("Dimer (%)", 5),)}, 0),
        ({"goal": Goal("Dimer (%)", "max")}, 0),
    ],
)
def test_a_dead_reaction_is_0_only_where_that_is_the_worst(aims, dead):
    text = "ligand,yield,Dimer (%)\nA,50,12\nB,n.r.,n.r.\nC,70,trace\n"
    state = campaign_from(text, result="yield", results=["Dimer (%)"])
    state = read_results(state.with_setup(**aims))
    assert [state.value(run, "Dimer (%)") for run in state.runs] == [12, dead, 0]


def test_a_byproduct_that_is_wanted_counts_a_dead_reaction_as_0():
    state = column("byproduct", "5", "n.r.").with_setup(goal=Goal("byproduct", "max"))
    assert read_results(state).values() == [5, 0]


@pytest.mark.parametrize(
    ("typed", "value"),
    [
        *[(text, 0) for text in ("trace[b]", "tr.", "Tr", "traceᵈ", "traceb", "n.r.[a,b]")],
        *[(text, 0) for text in ("trace (<5)", "n.r. (SM recovered)", "0 (decomp.)", "NRc")],
        *[(text, 85) for text in ("85[b] (80)", "85b (80)", "85 (80ᶜ)", "85 [80]", "85ᵃ,ᵇ")],
        *[(text, 85) for text in ("85 (NMR)", "85% yield", "85% isolated yield", "85 (by GC)")],
        *[
            (text, 85)
            for text in ("(85)", "85d", "85²", "85†", "85 (92% ee)", "85% (NMR yield)[c]", "85^a")
        ],
        *[("quant.[c]", 100), ("quant. (95)", 100), ("10²", 10), ("2.5 × 10⁻¹", 0.25)],
        *[(text, None) for text in ("90 (SM)", "92% ee", "60 (conv.)", "40-50", "85 (spilled)")],
    ],
)
def test_a_yield_as_papers_print_it(typed, value):
    state = column("yield", "45", "70", "")
    after = record_results(state, "yield", {3: typed}, strict=value is not None)
    assert after.value(after.runs[2], "yield") == value


def test_a_dead_reaction_follows_each_change_of_a_goal_or_a_limit():
    text = "ligand,yield,Dimer (%)\nA,50,12\nB,n.r.,n.r.\n"
    state = campaign_from(text, result="yield", results=["Dimer (%)"])
    lowered = Goal("Dimer (%)", "min")
    assert set_goal(state, lowered).values() == [12]
    assert record_results(set_goal(state, lowered), "Dimer (%)", {1: "n.r."}).values() == []
    assert goals.set_trade_off(state, "Dimer (%)", lowered).values("Dimer (%)") == [12]
    capped = goals.set_limit(state, Limit("Dimer (%)", None, 5))
    assert capped.values("Dimer (%)") == [12]
    assert goals.set_limit(capped, Limit("Dimer (%)", 5)).values("Dimer (%)") == [12, 0]


def test_fractions_under_a_percent_header_get_no_note_and_end_at_one():
    state = column("product area%", *PRECISE)
    assert (findings(state), scale_of(state).highest) == ([], 1)


def test_an_export_of_a_plate_in_fractions_comes_back_unchanged():
    state = with_plate(column("yield", "45", "80"), 1, "0.015", "0.5")
    state = answered(state, "scale of yield on plate 1", "fractions")
    exported = read_sheet(b"run_id,ligand,yield\n3,L0,1.5\n4,L0,50\n")
    assert take_in(state, exported).state.values() == [45, 80, 1.5, 50]
