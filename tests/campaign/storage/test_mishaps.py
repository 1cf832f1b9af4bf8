"""Killed processes and full disks. `benchmarks/kills.py` does the same to the whole app."""

import multiprocessing
import random
import subprocess
import sys
import time
from functools import partial

import pytest
from conftest import SMALL, campaign_from
from driving import COMMAND

from gollum_core import GollumError
from gollum_core.campaign.edits.bench.runs import record_results
from gollum_core.campaign.storage import store
from gollum_core.campaign.storage.folder import Shelf

resource = pytest.importorskip("resource", reason="this needs fork and limits on file sizes")


def import_and_type(shelf, first, confirmations):
    for number in range(first, first + 1_000):
        campaign = shelf.add(campaign_from(SMALL))
        for run in range(1, 7):
            edit = partial(record_results, result="yield", typed={run: str(number)})
            store.update(shelf.path(campaign), edit, "Entered")
            confirmations.send((campaign, run, number))


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_kill_at_any_moment_loses_no_confirmed_result(tmp_path):
    generator, fork = random.Random(0), multiprocessing.get_context("fork")
    shelf, confirmed = Shelf(tmp_path / "shelf"), []
    for kill in range(50):
        ours, theirs = fork.Pipe(duplex=False)
        process = fork.Process(target=import_and_type, args=(shelf, 1_000 * (kill + 1), theirs))
        process.start()
        assert ours.poll(60)
        time.sleep(generator.uniform(0, 0.06))
        process.kill()
        process.join()
        while ours.poll():
            confirmed.append(ours.recv())
    states = {entry.id: store.load(shelf.path(entry.id)) for entry in shelf.entries()}
    assert all(states[campaign].values()[run - 1] == n for campaign, run, n in confirmed)
    for state in states.values():
        assert sum(value >= 1_000 for value in state.values()) == len(state.events) - 1


def files_up_to(size):
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, resource.getrlimit(resource.RLIMIT_FSIZE)[1]))


@pytest.mark.parametrize("room", [0, 5_000, 20_000])
def test_a_full_disk_gives_a_message_and_loses_nothing(tmp_path, room):
    shelf = Shelf(tmp_path / "shelf")
    path = shelf.path(shelf.add(campaign_from(SMALL)))
    before, usual = store.load(path), resource.getrlimit(resource.RLIMIT_FSIZE)[0]
    edit = partial(record_results, result="yield", typed={1: "50"})
    for attempt, message in (
        (partial(store.update, path, edit, "Entered"), "If the disk is full"),
        (partial(store.save, path, edit(before), before.events), "If the disk is full"),
        (partial(shelf.add, before), "cannot be written"),
    ):
        files_up_to(room)
        try:
            with pytest.raises(GollumError, match=message):
                attempt()
        finally:
            files_up_to(usual)
        assert store.load(path) == before
    assert list(shelf.folder.iterdir()) == [path]
    assert store.update(path, edit, "Entered").values()[0] == 50


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has /dev/full")
def test_output_to_a_full_disk_gives_a_message(tmp_path):
    (tmp_path / "runs.csv").write_text(SMALL)
    with open("/dev/full", "w") as full:  # noqa: PTH123
        command = [*COMMAND, "read", tmp_path / "runs.csv"]
        done = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, text=True)
    assert done.returncode == 2
    assert done.stderr.endswith("cannot be written: No space left on device.\n")
