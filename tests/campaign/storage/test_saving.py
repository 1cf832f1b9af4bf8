"""Several writers on one file, and what a write may replace."""

import errno
import multiprocessing
import random
import sqlite3
import stat
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path

import pandas as pd
import pytest
from conftest import SAMPLES, SMALL, campaign_from

from gollum_core import Campaign, GollumError, InputError
from gollum_core.campaign.edits.bench.runs import record_results
from gollum_core.campaign.history.events import logged
from gollum_core.campaign.storage import store
from gollum_core.cli.main import main
from gollum_core.utils.paths import write_whole

posix = pytest.mark.skipif(sys.platform == "win32", reason="this needs modes and signals")


@pytest.fixture
def path(tmp_path):
    Campaign(logged(campaign_from(SMALL), "Started")).save(tmp_path / "a.gollum")
    return tmp_path / "a.gollum"


def record(campaign, value):
    row = {"ligand": f"L{value}", "base": "DBU", "temp": 60, "yield": value}
    campaign.record(pd.DataFrame([row]))


def saving(path, value):
    campaign = Campaign.open(path)
    record(campaign, value)
    return partial(campaign.save, path)


def typing(path, value):
    edit = partial(record_results, result="yield", typed={1: str(value)})
    return partial(store.update, path, edit, "Entered")


def starting(path, value):
    campaign = Campaign(campaign_from(SMALL.replace(",12\n", f",{value}\n")))
    return partial(campaign.save, path)


def starting_without_hard_links(path, value):
    """As on a USB stick."""
    save = starting(path, value)

    def unsupported(*_):
        raise OSError(errno.EPERM, "Operation not permitted")

    def write():
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(Path, "hardlink_to", unsupported)
            save()

    return write


def writer(pipe, line):
    while order := pipe.recv():
        prepare, path, value, pause = order
        write = prepare(path, value)
        line.wait()
        time.sleep(pause)
        try:
            write()
            pipe.send("confirmed")
        except GollumError as error:
            pipe.send(str(error))


@pytest.fixture(scope="module")
def race():
    """Has two processes write the values 71 and 72 at once, and gives their answers."""
    spawn, generator = multiprocessing.get_context("spawn"), random.Random(0)
    line, pipes = spawn.Barrier(2), [spawn.Pipe() for _ in range(2)]
    processes = [spawn.Process(target=writer, args=(theirs, line)) for _, theirs in pipes]
    for process in processes:
        process.start()

    def run(path, *writers):
        for (ours, _), prepare, value in zip(pipes, writers, (71, 72), strict=True):
            ours.send((prepare, path, value, generator.uniform(0, 0.004)))
        assert all(ours.poll(120) for ours, _ in pipes)
        return {value: ours.recv() for value, (ours, _) in zip((71, 72), pipes, strict=True)}

    yield run
    for process in processes:
        process.kill()
        process.join()


@pytest.mark.parametrize(
    ("first", "second", "races", "refusal"),
    [
        (saving, saving, 200, "changed meanwhile"),
        (saving, typing, 200, "changed meanwhile"),
        (starting, starting, 50, "holds a campaign"),
        (starting, starting_without_hard_links, 50, "holds a campaign"),
        (starting_without_hard_links, starting_without_hard_links, 50, "holds a campaign"),
    ],
)
def test_races_between_two_processes_lose_no_confirmed_change(
    race, tmp_path, first, second, races, refusal
):
    data, lost = store.to_bytes(campaign_from(SMALL)), 0
    for number in range(races):
        path = tmp_path / f"{number}.gollum"
        if first is saving:
            path.write_bytes(data)
        answers = race(path, first, second)
        confirmed = {value for value, answer in answers.items() if answer == "confirmed"}
        assert confirmed
        assert all(refusal in answers[value] for value in answers.keys() - confirmed)
        lost += confirmed != answers.keys() & store.load(path).values()
    assert lost == 0
    assert len(list(tmp_path.iterdir())) == races


def test_a_connection_that_is_open_during_a_save_goes_on_in_the_saved_file(path):
    with closing(sqlite3.connect(path)) as db:
        count = "SELECT count(*) FROM runs"
        assert db.execute(count).fetchall() == [(6,)]
        saving(path, 71)()
        assert db.execute(count).fetchall() == [(7,)]


def test_a_campaign_is_saved_over_its_own_earlier_copy_and_no_other(path, tmp_path):
    backup = tmp_path / "backup"
    for value in (71, 72):
        campaign = Campaign.open(path)
        record(campaign, value)
        campaign.exclude([value - 70])
        campaign.save(path)
        campaign.save(backup)
        assert store.load(backup) == campaign.state
    typing(backup, 50)()
    with pytest.raises(InputError, match="holds a campaign"):
        Campaign.open(path).save(backup)
    assert store.load(backup).runs[0].results["yield"].value == 50


@pytest.mark.parametrize(
    "sheet", [SMALL.replace("95", "59"), SMALL.replace("L3", "L4"), SMALL.rsplit("L3", 1)[0]]
)
def test_a_campaign_started_in_the_same_second_is_another_one(path, sheet):
    before = store.load(path)
    other = Campaign(replace(campaign_from(sheet), events=before.events))
    other.exclude([1])
    with pytest.raises(InputError, match="holds a campaign"):
        other.save(path)
    assert store.load(path) == before


def test_an_empty_file_and_an_earlier_format_are_saved_over(tmp_path):
    (old := tmp_path / "old").write_bytes((SAMPLES / "format-1.gollum").read_bytes())
    (empty := tmp_path / "empty").touch()
    campaign = Campaign.open(old)
    campaign.exclude([1])
    for file in (old, empty):
        campaign.save(file)
        assert store.load(file) == campaign.state
    assert sorted(tmp_path.iterdir()) == [empty, old]


@pytest.mark.parametrize("name", ["x.gollum", "x.csv", "x.xlsx"])
def test_no_output_replaces_a_campaign_whatever_its_name(path, tmp_path, capsys, name):
    (sheet := tmp_path / "runs.csv").write_text(SMALL)
    before, path = path.read_bytes(), path.rename(tmp_path / name)
    assert main(["read", str(sheet), "-o", str(path)]) == 2
    assert "would replace a campaign" in capsys.readouterr().err
    assert path.read_bytes() == before
    path.write_text("no campaign")
    assert main(["read", str(sheet), "-o", str(path)]) == 0


def writes(path):
    """A save and an output, each with the file that it writes over."""
    (table := path.with_name("table.csv")).write_text("old")
    return [(path, saving(path, 71)), (table, partial(write_whole, table, b"new"))]


@posix
@pytest.mark.parametrize("mode", [0o600, 0o664])
def test_a_file_keeps_its_mode(path, mode):
    for file, write in writes(path):
        file.chmod(mode)
        before = file.read_bytes()
        write()
        assert file.read_bytes() != before
        assert stat.S_IMODE(file.stat().st_mode) == mode


def test_a_read_only_file_is_refused(path):
    for file, write in [*writes(path), (path, typing(path, 50))]:
        file.chmod(0o444)
        before = file.read_bytes()
        with pytest.raises(GollumError, match=r"read-?only"):
            write()
        assert file.read_bytes() == before
    assert len(list(path.parent.iterdir())) == 2


def test_a_missing_folder_is_a_message_and_is_not_made(tmp_path):
    file = tmp_path / "missing" / "a"
    for write in (starting(file, 71), partial(write_whole, file, b"new")):
        with pytest.raises(GollumError, match="cannot be written"):
            write()
    assert list(tmp_path.iterdir()) == []


HALTING = """
import os, pathlib, sys
from gollum_core.utils.paths import write_whole
os.fsync = lambda _: input("halfway\\n")
write_whole(pathlib.Path(sys.argv[1]), b"theirs")
"""


@contextmanager
def halfway_through(file):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", HALTING, file], **pipes) as process:
        assert process.stdout.readline().strip() == b"halfway"
        yield process


def test_a_killed_writers_draft_is_cleared_away_and_a_living_ones_is_not(path, tmp_path):
    (notes := tmp_path / ".saving-notes").write_text("mine")
    with halfway_through(theirs := tmp_path / "theirs.csv") as living:
        at_work = set(tmp_path.iterdir())
        with halfway_through(tmp_path / "killed.csv") as killed:
            killed.kill()
        assert set(tmp_path.iterdir()) > at_work
        saving(path, 71)()
        assert set(tmp_path.iterdir()) == at_work
        living.communicate(b"\n")
    assert theirs.read_bytes() == b"theirs"
    assert set(tmp_path.iterdir()) == {path, notes, theirs}


def test_writers_in_one_folder_never_take_each_others_drafts(tmp_path):
    files = [tmp_path / f"{number}.csv" for number in range(300)]
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda file: write_whole(file, file.name.encode()), files))
    assert {file.read_text() for file in tmp_path.iterdir()} == {file.name for file in files}


def save_until_killed(path, pipe):
    while True:
        campaign = Campaign.open(path)
        campaign.exclude([1], excluded=not campaign.state.runs[0].excluded)
        campaign.save(path)
        pipe.send(len(campaign.state.events))


@posix
@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_kill_during_a_save_leaves_the_old_campaign_or_the_new_one(path):
    generator, fork = random.Random(0), multiprocessing.get_context("fork")
    for _ in range(40):
        ours, theirs = fork.Pipe(duplex=False)
        process = fork.Process(target=save_until_killed, args=(path, theirs))
        process.start()
        assert ours.poll(60)
        time.sleep(generator.uniform(0, 0.03))
        process.kill()
        process.join()
        while ours.poll():
            confirmed = ours.recv()
        assert len(store.load(path).events) in (confirmed, confirmed + 1)
    saving(path, 71)()
    assert list(path.parent.iterdir()) == [path]


def test_the_journal_of_a_deleted_campaign_does_not_damage_the_next_one(path):
    journal = path.with_name(f"{path.name}-journal")
    with closing(sqlite3.connect(path)) as db:
        db.execute("PRAGMA synchronous = OFF")
        db.execute("DELETE FROM measurements")
        left_by_a_kill = journal.read_bytes()
    path.unlink()
    journal.write_bytes(left_by_a_kill)
    starting(path, 71)()
    assert store.load(path).values()[0] == 71
