"""A real Dask scheduler and two worker processes on loopback."""

import socket
import subprocess
import sys
import threading
import time
from contextlib import contextmanager

import pandas as pd
import pytest
import torch
from benchmark.test_benchmark import folder  # noqa: F401
from conftest import MODEL
from distributed import Client
from insight.test_insight import made_up

from gollum_core.benchmark.results import Results
from gollum_core.cli.main import main
from gollum_core.engine.encoding.encoder import load_encoder
from gollum_core.utils import cluster
from gollum_core.utils.progress import silent

LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard"]


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@contextmanager
def dask(part, *options):
    command = [sys.executable, "-m", f"distributed.cli.dask_{part}", *LOOPBACK, *options]
    with subprocess.Popen([*command, "--dashboard-address", "127.0.0.1:0"]) as process:
        try:
            yield process
        finally:
            process.kill()


@pytest.fixture(scope="module")
def running(model_folder, tmp_path_factory):
    port = free_port()
    address = f"tcp://127.0.0.1:{port}"
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("GOLLUM_HOME", str(tmp_path_factory.mktemp("workers")))
        patch.setenv("OMP_NUM_THREADS", "1")
        with (
            dask("scheduler", "--port", str(port)),
            dask("worker", address, "--no-nanny", "--nthreads", "2", "--memory-limit", "0"),
            dask(
                "worker",
                address,
                "--no-nanny",
                "--nthreads",
                "1",
                "--memory-limit",
                "0",
                "--name",
                "doomed",
            ) as doomed,
            Client(address, timeout=120, set_as_default=False) as client,
        ):
            client.wait_for_workers(2, timeout=120)
            yield address, client, doomed


def test_a_first_pass_is_read_on_the_workers_and_cached_here(running, tmp_path, monkeypatch):
    encoder = load_encoder(MODEL, silent)
    tokens = encoder.vocabulary.tokenize("", [f"molecule: {'C' * (i % 40)}{i}" for i in range(120)])
    here = encoder.freeze(tokens, pooled=True, progress=silent)
    monkeypatch.setenv("GOLLUM_HOME", str(tmp_path / "empty"))
    shares = []
    with encoder.model.register_forward_hook(lambda *_: pytest.fail("It was read here.")):
        with cluster.using(running[0]):
            there = encoder.freeze(
                tokens, pooled=True, progress=lambda _, share: shares.append(share)
            )
        again = encoder.freeze(tokens, pooled=True, progress=silent)
    torch.testing.assert_close(there.embeddings(), here.embeddings(), atol=1e-6, rtol=0)
    assert torch.equal(again.inputs, there.inputs)
    assert (shares[0], shares[-1], shares) == (0, 1, sorted(shares))


def test_a_replay_is_the_same_as_here(running, tmp_path, capsys):
    made_up(60).to_csv(tmp_path / "runs.csv", index=False)
    command, printed = ["replay", str(tmp_path / "runs.csv"), "--repeats", "3", "--batch", "2"], []
    before = len(running[1].get_task_stream())
    for more in ([], ["--scheduler", running[0]]):
        assert main([*command, *more]) == 0
        printed.append(capsys.readouterr().out)
    assert printed[0] == printed[1]
    assert len(running[1].get_task_stream()) == before + 6


def test_a_benchmark_outlives_a_killed_worker_with_the_same_results(running, folder):  # noqa: F811
    address, client, doomed = running
    command = ["benchmark", str(folder), "--methods", "gollum,paper-projection", "--seeds", "2"]
    command += ["--batches", "24", "--rows", "20"]
    lost = []

    def kill_midway():
        (worker,) = (
            a for a, w in client.scheduler_info()["workers"].items() if w["name"] == "doomed"
        )
        while not lost:
            time.sleep(0.05)
            if len(list(folder.glob("there/runs/*.json"))) >= 2:
                lost.extend(client.processing()[worker])
        doomed.kill()

    threading.Thread(target=kill_midway, daemon=True).start()
    assert main([*command, "-o", str(folder / "there"), "--scheduler", address]) == 0
    assert lost
    assert len(client.nthreads()) == 1
    assert main([*command, "-o", str(folder / "here"), "--jobs", "1"]) == 0
    there, here = (Results(folder / name).all() for name in ("there", "here"))
    assert len(there) == 16
    assert [run.rows for run in there] == [run.rows for run in here]
    tables = [pd.read_csv(folder / name / "runs.csv") for name in ("there", "here")]
    pd.testing.assert_frame_equal(
        *(table.drop(columns="seconds_per_suggestion") for table in tables)
    )


def test_a_scheduler_that_does_not_answer_is_a_message(folder, monkeypatch, capsys):  # noqa: F811
    monkeypatch.setattr(cluster, "_SECONDS_TO_CONNECT", 1)
    assert main(["benchmark", str(folder), "--scheduler", f"tcp://127.0.0.1:{free_port()}"]) == 2
    assert "No Dask scheduler answers at" in capsys.readouterr().err
