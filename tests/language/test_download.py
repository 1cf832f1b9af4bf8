"""Getting the model. A server on this machine stands in for the hub, with the real files."""

import hashlib
import os
import ssl
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from conftest import MODEL, SMALL, campaign_from

from gollum_core import ModelError
from gollum_core.campaign.snapshot.snapshot import Request, snapshot_of
from gollum_core.engine.tasks.engine import Engine
from gollum_core.language.model_files import FILES, PACKED, REVISIONS, fetch, find_on_disk
from gollum_core.utils.progress import silent

FETCH = """
import sys
from gollum_core.language.model_files import fetch
print(fetch(sys.argv[1], lambda step, share: print(f"{step} {share:.2f}")))
"""


@pytest.fixture
def hub(model_folder):
    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            server.asked.append(self.path)
            server.agents.add(self.headers["User-Agent"])
            file = model_folder / self.path.rsplit("/", 1)[1]
            if not self.path.startswith(f"/{MODEL}/") or not file.is_file():
                return self.send_error(404)
            self.send_response(200)
            self.send_header("X-Repo-Commit", REVISIONS[MODEL])
            self.send_header("ETag", hashlib.sha1(file.name.encode()).hexdigest())
            self.send_header("Content-Length", str(file.stat().st_size))
            self.end_headers()
            return self.wfile.write(file.read_bytes()) if self.command == "GET" else None

        do_GET = do_HEAD  # noqa: N815

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.asked, server.agents = [], set()
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


def fetch_from(hub, cache, model=MODEL, **variables):
    address = {"HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}", "HF_HUB_CACHE": str(cache)}
    command = [sys.executable, "-c", FETCH, model]
    direct = {name: value for name, value in os.environ.items() if "proxy" not in name.lower()}
    return subprocess.run(command, env=direct | address | variables, capture_output=True, text=True)


def test_downloads_once_with_progress_and_size_and_then_asks_for_nothing(hub, tmp_path):
    *steps, folder = fetch_from(hub, tmp_path).stdout.splitlines()
    assert steps[-1] == "Downloading the language model, once: 242 of 242 MB 1.00"
    assert len(set(steps)) > 5
    assert set(hub.asked) == {f"/{MODEL}/resolve/{REVISIONS[MODEL]}/{name}" for name in FILES}
    assert not any("torch" in agent for agent in hub.agents)
    hub.asked.clear()
    assert fetch_from(hub, tmp_path).stdout.splitlines() == [folder]
    assert hub.asked == []


def test_without_the_model_the_message_says_what_to_do(hub, tmp_path):
    assert "does not offer it. Check its name" in fetch_from(hub, tmp_path, "a/b").stderr
    hub.shutdown()
    hub.server_close()
    message = fetch_from(hub, tmp_path).stderr.splitlines()[-1]
    assert "ModelError" in message
    assert "Connect to the internet once" in message
    assert "model.safetensors" in message
    dead = f"http://127.0.0.1:{hub.server_port}"
    assert "this computer's proxy" in fetch_from(hub, tmp_path, HTTP_PROXY=dead).stderr


@pytest.mark.parametrize(
    ("origin", "cause"),
    [
        (ssl.SSLCertVerificationError("Eine Zertifikatkette wurde verarbeitet"), "SSL_CERT_FILE"),
        (OverflowError("timeout too long"), "download failed .*timeout too long"),
    ],
)
def test_the_connection_is_not_blamed_for_another_cause(origin, cause, monkeypatch):
    def fail(*arguments, **options):
        try:
            raise origin
        except type(origin) as error:
            raise RuntimeError(str(error)) from None

    monkeypatch.setattr("huggingface_hub.get_hf_file_metadata", fail)
    monkeypatch.setattr("urllib.request.getproxies", dict)
    with pytest.raises(ModelError, match=cause):
        fetch("a/b", silent)


def test_a_copy_from_before_the_pin_goes_on_being_used(hub, tmp_path):
    held = tmp_path / f"models--{MODEL.replace('/', '--')}"
    earlier = held / "snapshots" / ("a" * 40)
    earlier.mkdir(parents=True)
    for name in FILES:
        (earlier / name).touch()
    (held / "refs").mkdir()
    (held / "refs" / "main").write_text(earlier.name)
    assert fetch_from(hub, tmp_path).stdout.splitlines() == [str(earlier)]
    assert hub.asked == []


def test_a_packs_own_model_is_found_by_its_name(tmp_path, monkeypatch):
    packed = tmp_path / PACKED / MODEL
    packed.mkdir(parents=True)
    for name in FILES:
        (packed / name).touch()
    monkeypatch.setattr(sys, "prefix", str(tmp_path))
    assert find_on_disk(MODEL) == packed


def test_a_local_folder_gives_the_same_suggestions(model_folder, tmp_path):
    def picks(model):
        state = campaign_from(SMALL).with_setup(model=str(model))
        return Engine().suggest(snapshot_of(state), Request(3), silent).picks

    with pytest.raises(ModelError, match=r"lacks config\.json"):
        picks(tmp_path)
    with pytest.raises(ModelError, match="neither a folder nor"):
        picks(tmp_path / "missing")
    for name in FILES:
        (tmp_path / name).write_text("{}")
    with pytest.raises(ModelError, match="cannot be loaded"):
        picks(tmp_path)
    for name in FILES:
        (tmp_path / name).write_bytes((model_folder / name).read_bytes())
    assert picks(tmp_path) == picks(MODEL)
