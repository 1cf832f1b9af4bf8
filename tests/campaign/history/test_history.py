import random
from dataclasses import replace

import pandas as pd
import pytest
from conftest import SMALL, campaign_from
from coupling import replace_drafts

from gollum_core import Campaign, InputError
from gollum_core.campaign.edits import columns, goals, levels
from gollum_core.campaign.edits.bench import plates, runs
from gollum_core.campaign.edits.columns import set_role
from gollum_core.campaign.edits.goals import set_result
from gollum_core.campaign.edits.parameters import (
    add_levels,
    add_parameter,
    add_result,
    set_settings,
)
from gollum_core.campaign.edits.setup import rename, set_deleted, set_template
from gollum_core.campaign.history.events import check_unseen, last_undoable, logged, undo
from gollum_core.campaign.records.plans import Limit
from gollum_core.campaign.snapshot.snapshot import Pick, snapshot_of
from gollum_core.campaign.state import Prediction
from gollum_core.campaign.storage import store

UNTIDY = """ligand,base,temp,yield,ee
L1,K2CO3,60,12,-80
L2,DBU,rt,>95,n.d.
L3,,80,cracked,5
l1,DBU,80,5,60
"""


def did(state, edit, *arguments):
    return logged(edit(state, *arguments), edit.__name__, state)


def suggest(state, count=2):
    rows = list(snapshot_of(state).space)[:count]
    return replace_drafts(state, [Pick(row, {"yield": Prediction(1 / 3, 0, 1)}) for row in rows])


def ids(state, *statuses):
    return [run.id for run in state.with_status(*statuses)]


def essence(state):
    """A suggestion that was undone keeps its ID, as a replaced one."""
    return state.setup, [run for run in state.runs if run.stage != "replaced"]


def any_change(state, generator):
    run = generator.choice(ids(state, "done", "lost", "running", "draft", "excluded", "candidate"))
    result = state.setup.goal.result
    return generator.choice(
        [
            (suggest,),
            (suggest, 3),
            (runs.start_runs, ids(state, "draft")),
            (runs.withdraw_runs, ids(state, "running")),
            *[(runs.record_results, result, {run: text}) for text in ("7", "0.5", "lost", "")],
            (rename, str(generator.random())),
            (set_result, generator.choice(["yield", "ee"])),
            (set_role, "base", generator.choice(["ignored", "parameter"])),
            (set_role, "ee", generator.choice(["ignored", "result"])),
            (set_template, generator.choice([None, "with {ligand}"])),
            (runs.set_excluded, [run], generator.random() < 0.7),
            (plates.set_pinned, run, True),
            (plates.reject, run),
            (add_levels, "ligand", {f"L{generator.randrange(9)}": ""}),
            (add_parameter, "salt", {"KF": "", "LiCl": ""}, "none"),
            (add_result, "purity"),
            (goals.set_limit, Limit(generator.choice(["ee", "purity"]), 90)),
            (set_settings, "temp", "40; 60"),
            (set_deleted, generator.random() < 0.5),
            (columns.set_reading, "yield", ">95", generator.choice(["97", "lost", ""])),
            (columns.set_enantiomer, "ee", generator.choice(["either", "negative"])),
            (columns.set_nd, result, generator.random() < 0.5),
            (levels.merge_levels, "ligand", "l1", "L1"),
            (levels.set_number, "temp", "rt", generator.choice([22, None])),
            (generator.choice([levels.fill_down, levels.blank_is_none]), "base"),
        ]
    )


def played(seed, steps):
    generator, states = random.Random(seed), [campaign_from(UNTIDY)]
    while len(states) <= steps:
        try:
            after = did(states[-1], *any_change(states[-1], generator))
        except InputError:
            continue
        states.append(after)
    return states


@pytest.mark.parametrize("seed", range(40))
def test_any_series_of_changes_can_be_undone_and_redone_from_the_file(seed):
    states = played(seed, 15)
    state = store.from_bytes(store.to_bytes(states[-1]), "file")
    for earlier in reversed(states[:-1]):
        state = undo(state, last_undoable(state))
        assert essence(state) == essence(earlier)
    assert last_undoable(state) is None
    for place in reversed(range(15, 30)):
        state = undo(state, place)
    assert essence(state) == essence(states[-1])
    assert state.events[-1].text.startswith("Redid: ")


@pytest.mark.parametrize("seed", range(40))
def test_undoing_out_of_order_never_touches_a_result_that_another_change_entered(seed):
    state = played(seed, 15)[-1]

    def typed(state):
        return {(r.id, n): m.typed for r in state.runs for n, m in r.results.items() if m.typed}

    for place in random.Random(seed).sample(range(15), 15):
        try:
            after = undo(state, place)
        except InputError:
            continue
        differing = {run for (run, _), _ in typed(after).items() ^ typed(state).items()}
        assert len(differing) <= (state.events[place].text == "record_results")
        assert len(snapshot_of(after).values) == len(after.with_status("done"))
        state = after


def test_a_mistaken_result_is_undone_without_the_ones_after_it():
    state = did(campaign_from(SMALL), suggest)
    state = did(state, runs.record_results, "yield", {7: "99"})
    state = did(did(state, runs.record_results, "yield", {8: "40"}), suggest)
    undone = undo(state, 1)
    assert (undone.values()[6:], undone.status(undone.runs[6])) == ([40], "running")
    with pytest.raises(InputError, match="a later change builds on it"):
        undo(undone, 0)
    with pytest.raises(InputError, match="undone already"):
        undo(undone, 1)


def test_an_undone_suggestion_gives_its_run_id_to_no_other_conditions():
    state = undo(did(campaign_from(SMALL), suggest, 1), 0)
    other = replace_drafts(state, [Pick(("L3", "DBU", "80"))])
    assert ids(other, "draft") == [8]


def test_a_recorded_run_is_undone_whole_after_a_fit_has_closed_it():
    campaign = Campaign(campaign_from(SMALL))
    campaign.record(pd.DataFrame([{"ligand": "L9", "base": "DBU", "temp": 60, "yield": 99}]))
    assert 99 not in undo(did(campaign.state, suggest), 0).values()


def test_undo_from_python():
    campaign = Campaign(campaign_from(SMALL))
    before = campaign.runs
    campaign.record(pd.DataFrame([{"ligand": "L9", "base": "DBU", "temp": 60, "yield": 99}]))
    assert campaign.undo() == "Recorded 1 row"
    assert campaign.runs.equals(before)
    assert snapshot_of(campaign.state).digest == snapshot_of(campaign_from(SMALL)).digest
    assert list(campaign.history["change"]) == ["Recorded 1 row", "Undid: Recorded 1 row"]
    with pytest.raises(InputError, match="nothing to undo"):
        campaign.undo()


def test_a_setting_changed_elsewhere_is_not_written_over_unseen():
    seen = campaign_from(SMALL).setup
    now = replace(seen, name="theirs")
    assert len(check_unseen(seen, now, replace(now, seed=4), {})) == 1
    with pytest.raises(InputError, match="another tab"):
        check_unseen(seen, now, replace(now, name="mine"), {})
    check_unseen(seen, now, replace(now, name="mine"), {("setup", "", "name"): "theirs"})
