"""Damaged caches and weights, and jobs that a worker cannot read."""

import importlib
import os
import random
import shutil
import sys
import threading

import pytest
import torch
from conftest import MODEL, SMALL, campaign_from
from utils.test_cluster import dask, free_port

from gollum_core import Campaign, GollumError, ModelError
from gollum_core.engine.encoding.cache import DiskCache
from gollum_core.engine.encoding.encoder import load_encoder
from gollum_core.jobs.worker import Job, Worker
from gollum_core.language.model_files import FILES
from gollum_core.utils import cluster
from gollum_core.utils.progress import silent


def overwrite(file, place, data):
    with file.open("r+b") as opened:
        opened.seek(place)
        opened.write(data)


def noise(seed=0):
    return random.Random(seed).randbytes(512)


def checkpointed_cache(home, rows):
    cache = DiskCache("a model")
    for line, row in enumerate(rows):
        cache[line] = row
    cache._held.close()
    return home / "cache" / "cache.db"


def test_a_damaged_vector_is_computed_again_and_the_others_are_not(home):
    encoder = load_encoder(MODEL, silent)
    tokens = encoder.vocabulary.tokenize("", ["base: DBU", "base: caesium carbonate"])
    clean = encoder.freeze(tokens, pooled=True, progress=silent)
    start = clean.inputs[0, 1_500:1_516].numpy().tobytes()
    files = [file for file in (home / "cache").iterdir() if start in file.read_bytes()]
    assert files
    for file in files:
        overwrite(file, file.read_bytes().index(start), noise())
    read = []
    with encoder.model.register_forward_hook(lambda _, __, out: read.append(len(out[0]))):
        for _ in range(2):
            again = encoder.freeze(tokens, pooled=True, progress=silent)
            assert torch.equal(again.embeddings(), clean.embeddings())
    assert read == [1]


def test_damage_anywhere_in_the_cache_gives_the_right_vector_or_none(home, tmp_path, monkeypatch):
    rows = torch.randn(8, 1, 2_560, generator=torch.Generator().manual_seed(0))
    whole, missed = checkpointed_cache(home, rows).read_bytes(), 0
    for place in range(0, len(whole), 700):
        monkeypatch.setenv("GOLLUM_HOME", str(tmp_path / str(place)))
        (file := tmp_path / str(place) / "cache" / "cache.db").parent.mkdir(parents=True)
        file.write_bytes(whole)
        overwrite(file, place, noise(place))
        cache = DiskCache("a model")
        for line, row in enumerate(rows):
            found = cache.get(line)
            assert found is None or torch.equal(found, row)
            missed += found is None
            cache[line] = row
    assert missed > 100


def refusal_for(folder):
    with pytest.raises(ModelError) as caught:
        Campaign(campaign_from(SMALL).with_setup(model=str(folder))).suggest()
    return str(caught.value)


def start_of_a_weight(file):
    weight = load_encoder(MODEL, silent).model.encoder.block[2].layer[1].DenseReluDense.wi.weight
    return file.read_bytes().index(weight[0].cpu().numpy().tobytes())


@pytest.mark.parametrize("damage", ["noise", "not a number", "header", "cut off", "tokenizer"])
def test_a_damaged_model_folder_says_what_to_do(model_folder, tmp_path, damage):
    folder = shutil.copytree(model_folder, tmp_path / "model")
    file = folder / ("tokenizer.json" if damage == "tokenizer" else "model.safetensors")
    if damage == "noise":
        overwrite(file, start_of_a_weight(file), noise())
    elif damage == "not a number":
        overwrite(file, start_of_a_weight(file), b"\xff" * 4)
    elif damage == "cut off":
        file.write_bytes(file.read_bytes()[: 10**6])
    else:
        overwrite(file, 100, noise())
    assert "Copy its files into that folder again" in refusal_for(folder)
    shutil.rmtree(folder)


@pytest.mark.skipif(sys.platform == "win32", reason="downloads are not links there")
def test_even_zeros_in_downloaded_weights_are_noticed(model_folder, tmp_path):
    copy = tmp_path / model_folder.parents[1].name
    (folder := copy / "snapshots" / model_folder.name).mkdir(parents=True)
    for name in FILES:
        blob = shutil.copyfile(model_folder / name, copy / (model_folder / name).readlink().name)
        (folder / name).symlink_to(blob)
    file = folder / "model.safetensors"
    overwrite(file, start_of_a_weight(file), bytes(512))
    assert f"Delete the folder {copy}, and it is downloaded again" in refusal_for(folder)
    shutil.rmtree(copy)


@pytest.fixture
def only_here(tmp_path, monkeypatch):
    """An object whose class no other process can import."""
    (tmp_path / "only_here.py").write_text("class Thing: pass")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delitem(sys.modules, "only_here", raising=False)
    return importlib.import_module("only_here").Thing()


JOBS = """
import os
class Thing: pass
class Service:
    def answer(self, progress): return Thing()
    def double(self, number, progress): return 2 * number
    def leave(self, progress): os._exit(7)
"""


def test_a_job_that_cannot_be_passed_on_says_why_and_the_worker_goes_on(
    only_here, tmp_path, monkeypatch
):
    (folder := tmp_path / "theirs").mkdir()
    (folder / "only_there.py").write_text(JOBS)
    monkeypatch.setenv("PYTHONPATH", str(folder), prepend=os.pathsep)
    worker = Worker("only_there:Service")

    def outcome(function, *arguments):
        said = []
        assert worker.submit(Job(function, arguments, said.append, said.append)).finished.wait(120)
        return said[0]

    try:
        for job, cause in (
            (("double", only_here), "No module named 'only_here'"),
            (("double", threading.Lock()), "could not start (TypeError: cannot pickle"),
            (("answer",), "No module named 'only_there'"),
            (("leave",), "crashed (exit code 7)"),
        ):
            assert cause in outcome(*job)
            assert outcome("double", 21) == 42
    finally:
        worker.close()


@pytest.mark.parametrize("lacking", ["only_here", "gollum_core"])
def test_a_job_that_a_cluster_cannot_read_says_why(only_here, tmp_path, lacking):
    address = f"tcp://127.0.0.1:{(port := free_port())}"
    (script := tmp_path / "lacking.py").write_text(f"import sys\nsys.modules[{lacking!r}] = None")
    with (
        dask("scheduler", "--port", str(port), "--preload", str(script)),
        dask("worker", address, "--no-nanny", "--nthreads", "1", "--preload", str(script)),
        pytest.MonkeyPatch.context() as patch,
    ):
        patch.setattr(cluster, "_SECONDS_TO_CONNECT", 120)
        with cluster.using(address), pytest.raises(GollumError, match=f"read its job.*{lacking}"):
            list(cluster.spread(repr, [(only_here,)]))
