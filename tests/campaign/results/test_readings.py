"""What result cells count as, and the chemist's say in that."""

import pandas as pd
import pytest
from conftest import asked, campaign_from

from gollum_core import Campaign, InputError
from gollum_core.campaign.edits import columns
from gollum_core.campaign.edits.bench.runs import record_results
from gollum_core.campaign.records.plans import Goal
from gollum_core.campaign.reports.data_checks import findings
from gollum_core.campaign.results.numbers import rereads
from gollum_core.campaign.results.result_range import scale_of
from gollum_core.campaign.snapshot.snapshot import snapshot_of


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
        ("yield", ["92 (88)b", "72d", "60c,d", "61[b,c]", "decomp."], [92, 72, 60, 61, None]),
        ("yield", ["0.5", "0.3", "<5", "<1"], [0.5, 0.3, 0.05, 0.01]),
        ("impurity", ["0.5", "0.8", "0.12", "0.3%", "<0.05%"], [0.5, 0.8, 0.12, 0.3, 0.05]),
        ("ee", ["85 (R)", "60 (R)", "rac"], [85, 60, 0]),
        ("ee", ["85 (R)", "60 (S)"], [85, -60]),
        ("er", ["95/5", "80:20", "70:30", "90", "rac"], [95, 80, 70, 90, 50]),
        ("impurity", ["2", "trace", "n.r."], [2, 0, None]),
        ("IC50", ["5 nM", "80 nM", "1.2 µM"], [5, 80, 1200]),
    ],
)
def test_the_rule(header, cells, values):
    assert numbers(column(header, *cells)) == values
    blank = column(header, *[""] * len(cells))
    state = record_results(blank, header, dict(enumerate(cells, start=1)), strict=False)
    assert numbers(state) == values
    assert [state.measurement(run).typed for run in state.runs] == cells


def test_a_percent_sign_below_the_header_settles_the_scale():
    assert campaign_from("ligand,impurity\n,%\nA,0.4\nB,0.2\nC,<5").values() == [0.4, 0.2, 5]


def test_a_ratio_is_predicted_as_a_share_and_one_turned_into_a_time_is_pointed_out():
    state = column("er", "95:5", "80:20", "90:10:00", "20:01", "60:40")
    assert numbers(state) == [95, 80, None, None, 60]
    assert (scale_of(state).lowest, scale_of(state).highest) == (0, 100)
    assert "Excel makes of ratios such as 95:5: “90:10:00” (row 4)" in " ".join(findings(state))
    assert numbers(columns.set_reading(state, "er", "90:10:00", "90:10"))[2] == 90
    assert numbers(record_results(state, "er", {3: "4:1"}))[2] == 80
    with pytest.raises(InputError, match="not clearly a ratio"):
        record_results(state, "er", {3: "19"})


def test_every_reading_is_listed_and_can_be_changed_and_changed_back():
    state = column("yield", "40", "<5", "<5", "cracked", "-", "85%", "")
    listed = [(r.typed, r.reading, len(r.runs)) for r in rereads(state, "yield")]
    assert listed == [("<5", 5, 2), ("cracked", "lost", 1), ("-", "pending", 1)]
    changed = state
    for typed, text in (("<5", "2,5"), ("cracked", "pending"), ("-", "Lost")):
        changed = columns.set_reading(changed, "yield", typed, text)
    assert numbers(changed) == [40, 2.5, 2.5, None, None, 85, None]
    assert list(snapshot_of(changed).space) == [("L3",), ("L6",)]
    assert numbers(record_results(changed, "yield", {7: "<5"}))[6] == 2.5
    for typed in ("<5", "cracked", "-"):
        changed = columns.set_reading(changed, "yield", typed, "")
    assert changed == state
    with pytest.raises(InputError, match="“five” is not a number"):
        columns.set_reading(state, "yield", "<5", "five")


def test_many_nas_are_blanks_and_a_few_are_lost_runs():
    state = column("yield", "40", "NA", "NA")
    assert [state.status(run) for run in state.runs] == ["done", "candidate", "candidate"]
    assert len(column("yield", "40", "NA", "7").with_status("lost")) == 1
    assert "“NA” as pending (row 3, row 4)" in " ".join(findings(state))


def test_a_fraction_among_percentages_is_pointed_out():
    state = column("yield", "40%", "0.85", "7%")
    assert "lost their format: “0.85” (row 3)" in " ".join(findings(state))
    assert numbers(columns.set_reading(state, "yield", "0.85", "85")) == [40, 85, 7]


def test_nd_is_asked_once_and_is_never_a_zero_before():
    state = column("yield", "40", "n.d.", "ND", "7", "")
    assert "n.d. in yield" in asked(state)
    assert numbers(state)[1:3] == [None, None]
    with pytest.raises(InputError, match="could mean two things"):
        record_results(state, "yield", {5: "n.d."})
    for is_zero, value in ((True, 0), (False, None)):
        answered = record_results(columns.set_nd(state, "yield", is_zero), "yield", {5: "n/d"})
        assert "n.d. in yield" not in asked(answered)
        assert numbers(answered) == [40, value, value, 7, value]


@pytest.mark.parametrize(
    ("header", "cells", "either"),
    [("ee", ["-97", "60", "-1"], [97, 60, 1]), ("e.r.", ["3:97", "80:20", "1:1"], [97, 80, 50])],
)
def test_either_enantiomer_is_asked_about(header, cells, either):
    state = column(header, *cells)
    assert asked(state) == [f"enantiomer of {header}"]
    assert numbers(columns.set_enantiomer(state, header, "either")) == either
    second = columns.set_enantiomer(
        columns.set_enantiomer(state, header, "either"), header, "negative"
    )
    assert (numbers(second), second.setup.goal) == (numbers(state), Goal(header, "min"))
    assert asked(second) == []
    assert asked(column(header, *cells[1:])) == []


def test_python_names_the_argument_that_settles_a_question():
    table = pd.DataFrame({"ligand": ["A", "B", "C"], "ee": ["-97", "n.d.", "60"]})
    with pytest.raises(InputError, match=r'row 3.*nd="zero"'):
        Campaign.from_table(table)
    with pytest.raises(InputError, match=r'row 2.*enantiomer="either"'):
        Campaign.from_table(table, nd="missing")
    assert Campaign.from_table(table, nd="missing", enantiomer="either").state.values() == [97, 60]
    assert Campaign.from_table(table, {"ee": "max"}, nd="zero").state.values() == [-97, 60]


@pytest.mark.parametrize(
    ("header", "cells", "entries"),
    [
        ("er", ["90", "85", "95:5", "80:20"], ["97:3", "96:4"]),
        ("mass", ["120 mg", "250", "300"], ["1.2 g", "2 g"]),
        ("dr", ["4", "12", "60", "7", "95:5"], ["99", "70"]),
    ],
)
def test_a_new_entry_changes_no_other_runs_number(header, cells, entries):
    state = column(header, *cells, "", "")
    typed = dict(enumerate(entries, start=len(cells) + 1))
    assert record_results(state, header, typed).values()[:-2] == state.values()
