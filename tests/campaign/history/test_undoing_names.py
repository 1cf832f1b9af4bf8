"""Undoing a change of names out of order, and how such changes read in the history."""

import pytest
from coupling import replace_drafts
from test_history import essence
from test_old_and_new import in_turn

from gollum_core import InputError
from gollum_core.campaign.edits import rules
from gollum_core.campaign.edits.bench import plates, runs
from gollum_core.campaign.edits.naming.levels import delete_level, rename_level
from gollum_core.campaign.edits.naming.parameters import delete_parameter, rename_parameter
from gollum_core.campaign.edits.parameters import add_levels, add_parameter, set_available
from gollum_core.campaign.edits.setup import set_template
from gollum_core.campaign.history.events import undo
from gollum_core.campaign.history.old_and_new import old_and_new
from gollum_core.campaign.records.plans import Clause, Exclusion
from gollum_core.campaign.snapshot.snapshot import Pick

NEW_LEVEL = (rename_level, "ligand", "L1", "XPhos")
NEW_NAME = (rename_parameter, "ligand", "phosphine")
SALT = (add_parameter, "salt", {"KF": "", "LiCl": ""}, "none")


def forbidding(parameter, level):
    return rules.add_rule, Exclusion((Clause(parameter, (level,)), Clause("base", ("DBU",))))


def made(state, level):
    state = replace_drafts(state, [Pick((level, "DBU", "60"))])
    return runs.record_results(state, "yield", {7: "50"})


@pytest.mark.parametrize(
    ("change", "later"),
    [
        (NEW_LEVEL, (made, "XPhos")),
        (NEW_LEVEL, forbidding("ligand", "XPhos")),
        (NEW_LEVEL, (set_available, "ligand", "XPhos", False)),
        (NEW_NAME, (made, "L1")),
        (NEW_NAME, forbidding("phosphine", "L1")),
        (NEW_NAME, (set_template, "with {phosphine}")),
        (NEW_NAME, (lambda state: plates.set_plan(state, holds={"phosphine": None}),)),
        (SALT, forbidding("salt", "KF")),
    ],
)
def test_a_name_that_a_later_change_uses_is_only_taken_back_after_that(change, later):
    state = in_turn(change, later)
    with pytest.raises(InputError, match="a later change builds on it"):
        undo(state, 0)
    assert essence(undo(undo(state, 1), 0)) == essence(in_turn())


@pytest.mark.parametrize("change", [NEW_LEVEL, NEW_NAME])
def test_a_new_name_is_taken_back_without_a_later_result(change):
    typed = (runs.record_results, "yield", {1: "77"})
    assert essence(undo(in_turn(change, typed), 0)) == essence(in_turn(typed))


@pytest.mark.parametrize(
    ("steps", "lines"),
    [
        ([NEW_NAME], ["Columns: ligand → phosphine"]),
        (
            [NEW_LEVEL],
            ["ligand, L1 counts as: (not set) → XPhos", "Runs 1, 4, ligand: L1 → XPhos"],
        ),
        ([SALT, (delete_parameter, "salt")], ["Columns: removed salt"]),
        (
            [(add_levels, "ligand", {"L9": ""}), (delete_level, "ligand", "L9")],
            ["ligand, levels: removed L9"],
        ),
    ],
)
def test_renaming_and_deleting_read_briefly(steps, lines):
    assert old_and_new(in_turn(*steps).events[-1]) == lines
