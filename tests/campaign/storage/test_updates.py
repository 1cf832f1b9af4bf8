"""A change to an open campaign reads and writes only its own rows."""

import hashlib
import json
import os
import pickle
import sqlite3
from contextlib import closing
from dataclasses import replace
from functools import partial

import pytest
from conftest import SMALL, campaign_from
from coupling import replace_drafts

from gollum_core import GollumError, InputError
from gollum_core.campaign.edits.bench.runs import enter_result, record_results, set_excluded
from gollum_core.campaign.history.events import last_undoable, undo
from gollum_core.campaign.records.plans import Limit
from gollum_core.campaign.reports.summary import summary_lines
from gollum_core.campaign.results import typed
from gollum_core.campaign.snapshot.snapshot import Pick
from gollum_core.campaign.state import Prediction, Run
from gollum_core.campaign.storage import checksum, schema, store
from gollum_core.campaign.storage.folder import Shelf


@pytest.fixture
def shelf(tmp_path):
    return Shelf(tmp_path)


@pytest.fixture
def one(shelf):
    campaign = shelf.add(campaign_from(SMALL))
    shelf.load(campaign)
    return campaign


def typing(run, text):
    return partial(record_results, result="yield", typed={run: text})


def with_run(run_id, state):
    run = Run(run_id, "running", {**state.runs[0].cells, "yield": "", "ligand": 'a"]\n[\t°𝛼'})
    return replace(state, runs=(*state.runs, run))


def has_documented_checksum(path):
    with closing(sqlite3.connect(path)) as db:
        names = ("setup", "runs", "measurements", "predictions", "events")
        rows = [db.execute(f"SELECT * FROM {name} ORDER BY rowid").fetchall() for name in names]
        (stated,) = db.execute("SELECT sha256 FROM checksum").fetchone()
    return stated == hashlib.sha256(json.dumps(rows).encode()).hexdigest()


@pytest.mark.parametrize("block", [1, 2, 1000])
def test_after_each_change_the_open_campaign_is_what_the_file_holds(shelf, monkeypatch, block):
    monkeypatch.setattr(checksum, "_BLOCK_SIZE", block)
    one = shelf.add(campaign_from(SMALL))
    pick = Pick(("L1", "DBU", "60"), {"yield": Prediction(1 / 3, 0, 1)})
    for edit in (
        typing(6, "≥99"),
        typing(6, "1e-7"),
        typing(1, ""),
        partial(replace_drafts, picks=[pick]),
        typing(7, "5"),
        lambda state: undo(state, last_undoable(state)),
        lambda state: state.with_setup(limits=(Limit("yield", 5, None),)),
        partial(with_run, 90),
        partial(with_run, 50),
        partial(set_excluded, run_ids=[2, 50], excluded=True),
    ):
        shelf.update(one, edit, "Changed")
        assert repr(shelf.load(one)) == repr(store.load(shelf.path(one)))
        assert has_documented_checksum(shelf.path(one))


def test_a_typed_result_reads_neither_the_file_nor_the_other_cells_again(shelf, monkeypatch):
    read, read_cell = [], typed.read_cell
    monkeypatch.setattr(typed, "read_cell", lambda *cell: read.append(cell) or read_cell(*cell))
    one = shelf.add(campaign_from(SMALL))
    before = shelf.update(one, typing(1, "11.5"), "Typed")
    read.clear()
    monkeypatch.setattr(schema, "read", None)
    shelf.update(one, typing(2, "22.5"), "Typed")
    after = shelf.load(one)
    assert (read, after.values()[:2]) == ([("yield", "22.5")], [11.5, 22.5])
    assert after.runs[2] is before.runs[2]


def test_another_programs_change_counts_even_if_the_file_keeps_its_date(shelf, one):
    path = shelf.path(one)
    status = path.stat()
    store.update(path, typing(1, "11"), "Typed")
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))
    shelf.update(one, typing(2, "22"), "Typed")
    assert store.load(path).values()[:2] == [11, 22]


def damage(path, seconds_later):
    status = path.stat()
    with closing(sqlite3.connect(path)) as db, db:
        db.execute("UPDATE measurements SET value = 1234 WHERE run = 3")
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns + seconds_later * 10**9))


def test_an_open_campaign_that_another_program_damages_is_refused(shelf, one):
    damage(shelf.path(one), 5)
    with pytest.raises(InputError, match="damaged"):
        shelf.update(one, typing(2, "22"), "Typed")


def test_damage_that_leaves_no_date_is_not_sealed_in(shelf, one):
    damage(shelf.path(one), 0)
    shelf.update(one, typing(2, "22"), "Typed")
    with pytest.raises(InputError, match="damaged"):
        store.load(shelf.path(one))


def test_a_change_that_fails_half_way_leaves_no_trace(shelf, one, monkeypatch):
    def fail(*_):
        raise sqlite3.OperationalError

    before = shelf.load(one)
    with monkeypatch.context() as patch:
        patch.setattr(schema, "_write_checksum", fail)
        with pytest.raises(GollumError):
            shelf.update(one, typing(1, "11"), "Typed")
    assert shelf.load(one) == before
    shelf.update(one, typing(2, "22"), "Typed")
    assert store.load(shelf.path(one)).values()[:2] == [before.values()[0], 22]


@pytest.mark.parametrize(
    ("result", "run", "message"), [("ee", 1, "no longer a result"), ("yield", 99, "no longer in")]
)
def test_an_entry_for_what_has_gone_is_refused(result, run, message):
    with pytest.raises(InputError, match=message):
        enter_result(campaign_from(SMALL), result, run, "5", ())


def test_a_state_that_has_been_worked_on_can_be_pickled():
    state = typing(1, "11")(campaign_from(SMALL))
    lines = summary_lines(state)
    assert summary_lines(pickle.loads(pickle.dumps(state))) == lines
