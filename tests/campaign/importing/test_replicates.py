"""Rows without an ID among many replicates, of which each has only some results."""

import random

import pytest

from gollum_core.campaign.edits.new_campaign import start_campaign
from gollum_core.campaign.importing import without_ids
from gollum_core.campaign.importing.intake import take_in
from gollum_core.sheets.table import Sheet

RESULTS = ("yield", "conversion", "purity", "recovery")


def sheet_of(rows):
    cells = tuple(("XPhos", *row) for row in rows)
    return Sheet(("ligand", *RESULTS), cells, tuple(range(2, len(rows) + 2)))


def campaign_of(rows):
    return start_campaign(sheet_of(rows), "Replicates", RESULTS[0], ["ligand"], RESULTS[1:])


@pytest.fixture(params=[2, 4_096], autouse=True)
def block(request, monkeypatch):
    monkeypatch.setattr(without_ids, "_RUNS_IN_A_BLOCK", request.param)


@pytest.mark.parametrize(
    ("row", "run_id"),
    [
        pytest.param(("10", "20", "30", ""), 4, id="the most that agree"),
        pytest.param(("10", "", "", ""), 3, id="then the fewest further results"),
        pytest.param(("10", "21", "", ""), 3, id="none may differ"),
        pytest.param(("11", "", "", "5"), 5, id="else one that shares none"),
        pytest.param(("11", "22", "33", ""), 6, id="else a new run"),
    ],
)
def test_which_replicate_a_row_is_about(row, run_id):
    runs = [
        ("10", "20", "31", ""),
        ("10", "20", "", ""),
        ("10", "", "", ""),
        ("10", "20", "30", "40"),
        ("", "50", "", ""),
    ]
    assert take_in(campaign_of(runs), sheet_of([row])).run_ids == {2: run_id}


def test_the_same_rows_in_another_order_change_nothing():
    chance = random.Random(0)
    rows = [("50", *(chance.choice(["", "10", "20"]) for _ in RESULTS[1:])) for _ in range(200)]
    intake = take_in(campaign_of(rows), sheet_of(chance.sample(rows, len(rows))))
    assert (intake.items, sorted(intake.run_ids.values())) == ([], list(range(1, 201)))
