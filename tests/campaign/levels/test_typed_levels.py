"""Amounts and levels as they are typed: with units, in lists and as ranges."""

import pytest
from conftest import campaign_from

from gollum_core import Campaign, InputError
from gollum_core.campaign.edits import levels, rules
from gollum_core.campaign.edits.parameters import (
    add_levels,
    add_parameter,
    empty_campaign,
    set_available,
    set_settings,
)
from gollum_core.campaign.levels.typed_levels import read_levels
from gollum_core.campaign.records.plans import Sum
from gollum_core.campaign.snapshot.snapshot import snapshot_of


def column(header, *cells):
    rows = [f"{cell},B{index % 2},{index}.5" for index, cell in enumerate(cells)]
    return campaign_from("\n".join([f"{header},base,yield", *rows]), parameters=[header, "base"])


def first(state):
    return state.parameters[0]


def numbers(state):
    return [first(state).number(level) for level in snapshot_of(state).space.choices[0]]


@pytest.mark.parametrize(
    ("header", "cells"),
    [("time (min)", ["10", "45"]), ("time_min", ["10", "45"]), ("time", ["10 min", "45 min"])],
)
@pytest.mark.parametrize(
    ("typed", "minutes"),
    [
        ("1h; 3h", [60, 180]),
        ("45; 3 h; 90 s", [1.5, 45, 180]),
        ("1 to 3 h by 1", [60, 120, 180]),
        ("30 min to 1.5 hours by 30 min", [30, 60, 90]),
    ],
)
def test_settings_and_new_levels_take_any_unit(header, cells, typed, minutes):
    state = column(header, *cells)
    assert first(state).measured_in == "min"
    assert numbers(set_settings(state, header, typed)) == minutes
    added = add_levels(state, header, read_levels(typed))
    assert numbers(added) == sorted({10, 45, *minutes})


def test_a_level_in_a_smaller_unit_leaves_the_settings_what_they_were():
    state = set_settings(column("time", "1 h", "3 h"), "time", "2; 6")
    assert first(add_levels(state, "time", {"30 min": ""})).choices == (
        "0.5 h",
        "2 h",
        "6 h",
    )


def test_kelvin_and_a_step_in_kelvin():
    state = set_settings(column("T (°C)", 20, 50), "T (°C)", "273.15 to 293.15 K by 10")
    assert numbers(state) == [0, 10, 20]


@pytest.mark.parametrize(
    ("header", "typed", "message"),
    [
        ("time (min)", "3 mL", "“3 mL” cannot be converted to min"),
        ("time", "3 h", "No unit is known"),
        ("salt C", "300 K", "No unit is known"),
        ("time (min)", "5 to 50 mL", "“5 mL” cannot be converted to min"),
    ],
)
def test_an_amount_that_does_not_fit_is_refused(header, typed, message):
    with pytest.raises(InputError, match=message):
        set_settings(column(header, 10, 45), header, typed)
    with pytest.raises(InputError, match=message):
        add_levels(column(header, 10, 45), header, {typed: ""})


@pytest.mark.parametrize(
    ("header", "cells"), [("time", ["20 min", "3 h"]), ("time (min)", ["20", "180"])]
)
def test_a_word_gets_its_number_in_the_columns_unit(header, cells):
    state = column(header, *cells, "weekend")
    assert first(state).measured_in == "min"
    state = levels.set_number(state, header, "weekend", 3600)
    assert numbers(state) == [20, 180, 3600]
    narrowed = set_settings(state, header, "1 h; weekend")
    assert first(narrowed).choices[1:] == ("weekend",)
    assert set_settings(narrowed, header, "") == state


def test_a_sum_of_different_units_is_refused():
    state = campaign_from("water (mL),acid (µL),yield\n1,20,5\n2,70,9\n4,30,1")
    with pytest.raises(InputError, match="one unit, not mL, µL"):
        rules.add_rule(state, Sum(("water (mL)", "acid (µL)"), 5))


def typed_in(text):
    state = empty_campaign("test", "yield")
    return add_parameter(state, "x", read_levels(text))


@pytest.mark.parametrize(
    ("text", "choices", "numeric"),
    [
        ("2, 3.5, 8", ["2", "3.5", "8"], True),
        ("2, 8", ["2", "8"], True),
        ("10,20,40", ["10", "20", "40"], True),
        ("1,5; 2,5", ["1.5", "2.5"], True),
        ("3,5", ["3.5"], True),
        ("5 min, 1 h", ["5 min", "60 min"], True),
        ("40 to 60 °C by 20", ["40 °C", "60 °C"], True),
        ("1,2-dichloroethane", ["1,2-dichloroethane"], False),
        ("Pd/C, wet", ["Pd/C, wet"], False),
        ("DMF, MeOH (dry, degassed), water", ["DMF", "MeOH (dry, degassed)", "water"], False),
        ("0 to rt; 40-60", ["0 to rt", "40-60"], False),
    ],
)
def test_lists_of_levels(text, choices, numeric):
    parameter = first(typed_in(text))
    assert (list(parameter.choices), parameter.numeric) == (choices, numeric)


def test_a_range_beside_other_values_needs_a_step():
    with pytest.raises(InputError, match="a step"):
        typed_in("5, 25 to 95")
    with pytest.raises(InputError, match="a step"):
        set_settings(column("temp", 20, 50), "temp", "5; 25 to 95")


def test_a_program_gives_lists_and_ranges_as_the_page_does():
    campaign = Campaign.from_levels({"x": ["2, 3.5"], "base": ["A"]}, {"yield": "max"})
    campaign.add_levels("x", ["10 to 30 by 10"])
    assert numbers(campaign.state) == [2, 3.5, 10, 20, 30]


def test_a_typed_parameter_keeps_its_unit_when_its_settings_change():
    state = set_settings(typed_in("1 h; 2 h"), "x", "4; 30 min")
    assert first(state).choices == ("0.5 h", "4 h")


def test_letter_case_counts_except_in_true_and_false():
    assert len(first(column("dry", "TRUE", "true", "False", "FALSE", "True")).levels) == 2
    assert len(first(column("dry", "YES", "yes", "NO", "no", "No")).levels) == 2
    assert len(first(column("additive", "Co", "CO", "NO", "no")).levels) == 4


def test_a_withdrawn_level_stays_withdrawn_when_the_settings_change():
    state = set_available(column("temp", 30, 50, 70), "temp", "50", False)
    edited = set_settings(state, "temp", "30; 50; 70; 90")
    assert numbers(edited) == [30, 70, 90]
    assert numbers(set_settings(edited, "temp", "")) == [30, 70]
    assert numbers(set_available(edited, "temp", "50", True)) == [30, 50, 70, 90]


def test_a_temperature_without_a_unit_is_in_celsius_unless_it_could_be_kelvin():
    assert numbers(set_settings(column("temp", 20, 50), "temp", "70 °C")) == [70]
    with pytest.raises(InputError, match="No unit is known"):
        set_settings(column("temp", 298, 323), "temp", "70 °C")


def test_a_concentration_is_taken_in_moles_a_litre():
    state = set_settings(column("conc (M)", 1, 2), "conc (M)", "0.2 mol/L; 50 mM")
    assert numbers(state) == [0.05, 0.2]


@pytest.mark.parametrize("given", [["2, 4", "3, 4"], ["0 to 25", "25 to 60"]])
def test_each_of_several_levels_is_one_level(given):
    campaign = Campaign.from_levels({"x": given}, {"yield": "max"})
    assert list(first(campaign.state).choices) == given


@pytest.mark.parametrize("word", ["by", "step", "in steps of"])
def test_a_range_with_its_step_is_spelt_out_among_other_levels(word):
    campaign = Campaign.from_levels({"x": [5, f"10 to 30 {word} 10"]}, {"yield": "max"})
    assert numbers(campaign.state) == [5, 10, 20, 30]
