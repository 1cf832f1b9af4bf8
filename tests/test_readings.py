"""What result cells count as, and the chemist's say in that."""

import pandas as pd
import pytest
from conftest import campaign_from

from gollum_core import Campaign, InputError
from gollum_core.campaign import readings
from gollum_core.campaign.checks import findings
from gollum_core.campaign.records import Goal
from gollum_core.campaign.runs import record_results
from gollum_core.campaign.scale import scale_of
from gollum_core.campaign.snapshot import snapshot_of


def column(header, *cells):
    rows = [f"L{index};{cell}" for index, cell in enumerate(cells)]
    return campaign_from("\n".join([f"ligand;{header}", *rows]), result=header)


def numbers(state):
    return [state.measurement(run).value for run in state.runs]


@pytest.mark.parametrize(
    ("header", "cells", "values"),
    [
        ("yield", ["85%", "85 %", "~85", "85 ± 2", "85b", "85*", "85[a]"], [85] * 7),
        ("yield", ["40", ">99", "<5", "trace", "quant.", "n.r."], [40, 99, 5, 0, 100, 0]),
        ("yield", ["0.4", "0.2", "≥90%", "quant."], [0.4, 0.2, 0.9, 1]),
        ("yield", ["40", "50", "vial cracked", "95:5", "12 mg"], [40, 50, None, None, None]),
        ("er", ["95:5", "3 : 1", ">99:1", "90:8:2", "19"], [95, 75, 99, 90, None]),
        ("dr", ["4.5", "12", "7", ">20:1", "1:2"], [4.5, 12, 7, 20, 0.5]),
        ("er", ["91", "88", "95:5"], [91, 88, 95]),
        ("ee", ["80", "95:5", "n.r.", "trace"], [80, 90, None, None]),
        ("impurity", ["2", "trace", "n.r."], [2, 0, None]),
        ("IC50", ["5 nM", "80 nM", "1.2 µM"], [5, 80, 1200]),
    ],
)
def test_the_rule(header, cells, values):
    state = column(header, *cells)
    assert numbers(state) == values
    assert [state.measurement(run).typed for run in state.runs] == cells


def test_a_percent_sign_below_the_header_settles_the_scale():
    assert campaign_from("ligand,impurity\n,%\nA,0.4\nB,0.2\nC,<5").values() == [0.4, 0.2, 5]


def test_a_ratio_is_predicted_as_a_share_and_one_turned_into_a_time_is_pointed_out():
    state = column("er", "95:5", "80:20", "90:10:00", "20:01", "60:40")
    assert numbers(state) == [95, 80, None, None, 60]
    assert (scale_of(state).lowest, scale_of(state).highest) == (0, 100)
    assert "Excel makes of ratios such as 95:5: “90:10:00” (row 4)" in " ".join(findings(state))
    assert numbers(readings.set_reading(state, "er", "90:10:00", "90:10"))[2] == 90
    assert numbers(record_results(state, "er", {3: "4:1"}))[2] == 80
    with pytest.raises(InputError, match="not clearly a ratio"):
        record_results(state, "er", {3: "19"})


def test_every_reading_is_listed_and_can_be_changed_and_changed_back():
    state = column("yield", "40", "<5", "<5", "cracked", "-", "85%", "")
    listed = [(r.typed, r.reading, len(r.runs)) for r in readings.rereads(state, "yield")]
    assert listed == [("<5", 5, 2), ("cracked", "lost", 1), ("-", "pending", 1)]
    changed = state
    for typed, text in (("<5", "2,5"), ("cracked", "pending"), ("-", "Lost")):
        changed = readings.set_reading(changed, "yield", typed, text)
    assert numbers(changed) == [40, 2.5, 2.5, None, None, 85, None]
    assert list(snapshot_of(changed).space) == [("L3",), ("L6",)]
    assert numbers(record_results(changed, "yield", {7: "<5"}))[6] == 2.5
    for typed in ("<5", "cracked", "-"):
        changed = readings.set_reading(changed, "yield", typed, "")
    assert changed == state
    with pytest.raises(InputError, match="“five” is not a number"):
        readings.set_reading(state, "yield", "<5", "five")


def test_what_r_writes_for_a_blank_is_no_result_yet():
    state = column("yield", "40", "NA", "NA", "7")
    assert [state.status(run) for run in state.runs] == ["done", "candidate", "candidate", "done"]
    assert "“NA” as pending (row 3, row 4)" in " ".join(findings(state))


def test_a_fraction_among_percentages_is_pointed_out():
    state = column("yield", "40%", "0.85", "7%")
    assert "lost their format: “0.85” (row 3)" in " ".join(findings(state))
    assert numbers(readings.set_reading(state, "yield", "0.85", "85")) == [40, 85, 7]


def test_nd_is_asked_once_and_is_never_a_zero_before():
    state = column("yield", "40", "n.d.", "ND", "7", "")
    assert readings.needs_nd_answer(state)
    assert numbers(state)[1:3] == [None, None]
    with pytest.raises(InputError, match="could mean two things"):
        record_results(state, "yield", {5: "n.d."})
    for is_zero, value in ((True, 0), (False, None)):
        answered = record_results(readings.set_nd(state, "yield", is_zero), "yield", {5: "n/d"})
        assert not readings.needs_nd_answer(answered)
        assert numbers(answered) == [40, value, value, 7, value]


@pytest.mark.parametrize(
    ("header", "cells", "either"),
    [("ee", ["-97", "60", "-1"], [97, 60, 1]), ("e.r.", ["3:97", "80:20", "1:1"], [97, 80, 50])],
)
def test_either_enantiomer_is_asked_about(header, cells, either):
    state = column(header, *cells)
    assert readings.needs_enantiomer_answer(state)
    assert numbers(readings.set_enantiomer(state, "either")) == either
    second = readings.set_enantiomer(readings.set_enantiomer(state, "either"), "negative")
    assert (numbers(second), second.setup.goal) == (numbers(state), Goal(header, "min"))
    assert not readings.needs_enantiomer_answer(second)
    assert not readings.needs_enantiomer_answer(column(header, *cells[1:]))


def test_python_names_the_argument_that_settles_a_question():
    table = pd.DataFrame({"ligand": ["A", "B", "C"], "ee": ["-97", "n.d.", "60"]})
    with pytest.raises(InputError, match=r'row 3.*nd="zero"'):
        Campaign.from_table(table)
    with pytest.raises(InputError, match=r'row 2.*enantiomer="either"'):
        Campaign.from_table(table, nd="missing")
    assert Campaign.from_table(table, nd="missing", enantiomer="either").state.values() == [97, 60]
    assert Campaign.from_table(table, {"ee": "max"}, nd="zero").state.values() == [-97, 0, 60]
