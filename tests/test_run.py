"""run.py's install, with a real pip. A server on this machine stands in for the indexes."""

import importlib.util
import io
import os
import shutil
import socket
import subprocess
import sys
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from conftest import ROOT

PINS = "torch==2.13.0\nmodern==1\ndeep==1\nabsent==1\n"


def wheel(name, version, python=">=3", file="module.py"):
    out, info = io.BytesIO(), f"{name}-{version}.dist-info"
    about = f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\nRequires-Python: {python}\n"
    with zipfile.ZipFile(out, "w") as archive:
        archive.writestr(f"{name}/{file}", "")
        archive.writestr(f"{info}/METADATA", about)
        archive.writestr(f"{info}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\n")
        archive.writestr(f"{info}/RECORD", "")
    return f"{name}-{version}-py3-none-any.whl", out.getvalue()


WHEELS = {
    "/cpu/torch/": wheel("torch", "2.13.0+cpu"),
    "/simple/modern/": wheel("modern", "1", python=">=3.99"),
    "/simple/deep/": wheel("deep", "1", file="x" * 300),
}


class Index(BaseHTTPRequestHandler):
    def do_GET(self):
        page, _, file = self.path.rpartition("/")
        if f"{page}/" not in WHEELS:
            return self.send_error(404)
        name, data = WHEELS[f"{page}/"]
        self.send_response(200)
        self.send_header("Content-Type", "application/zip" if file else "text/html")
        self.end_headers()
        return self.wfile.write(data if file else f'<a href="{name}">{name}</a>'.encode())

    def do_CONNECT(self):
        self.send_error(407)

    def log_message(self, *arguments):
        pass


@pytest.fixture(scope="module")
def index():
    with ThreadingHTTPServer(("127.0.0.1", 0), Index) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.fixture
def nobody():
    """An address where nothing listens."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"127.0.0.1:{held.getsockname()[1]}"


def launcher_in(folder):
    folder.mkdir(exist_ok=True)
    (folder / "constraints.txt").write_text(PINS)
    spec = importlib.util.spec_from_file_location("run", shutil.copy(ROOT / "run.py", folder))
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    return launcher_in(tmp_path_factory.mktemp("download"))


@pytest.fixture(scope="module")
def environment(run):
    made = run.Environment(run.ROOT / ".venv")
    made.make()
    return made


@pytest.fixture(autouse=True)
def _only_our_index(monkeypatch, index):
    for name in list(os.environ):
        if name.startswith(("PIP_", "GOLLUM_ENV", "GOLLUM_TORCH")) or "proxy" in name.lower():
            monkeypatch.delenv(name)
    settings = {"CONFIG_FILE": os.devnull, "INDEX_URL": f"{index}/simple", "NO_CACHE_DIR": "1"}
    for name, value in (settings | {"RETRIES": "1"}).items():
        monkeypatch.setenv(f"PIP_{name}", value)


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere, PyPI's build is for the CPU")
def test_torch_comes_from_the_cpu_index_if_that_answers_and_nothing_else_is_asked_for(
    run, environment, index, nobody, monkeypatch, capfd
):
    def builds(address):
        monkeypatch.setattr(run, "CPU_INDEX", address)
        environment.install_torch()
        return [path.name for path in environment.folder.rglob("torch-*")]

    assert builds(f"http://{nobody}/cpu") == []
    assert "so PyPI's build is taken" in capfd.readouterr().err
    monkeypatch.setenv("GOLLUM_TORCH_INDEX", "pypi")
    assert builds(f"{index}/cpu") == []
    monkeypatch.delenv("GOLLUM_TORCH_INDEX")
    assert builds(f"{index}/cpu") == ["torch-2.13.0+cpu.dist-info"]


@pytest.mark.parametrize(
    ("package", "variables", "cause"),
    [
        ("absent", {"PIP_INDEX_URL": "http://{nobody}"}, "index cannot be reached"),
        ("absent", {"PIP_INDEX_URL": "https://{nobody}", "HTTPS_PROXY": "{index}"}, "The proxy"),
        ("absent", {"HTTP_PROXY": "http://{nobody}"}, "The proxy"),
        ("absent", {}, "does not offer the package"),
        ("modern", {}, "no build for this Python"),
        ("deep", {}, "path .* is too long"),
    ],
    ids=["offline", "proxy refuses", "proxy is down", "mirror lacks it", "Python", "path"],
)
def test_a_failure_names_its_cause(
    run, environment, index, nobody, monkeypatch, package, variables, cause
):
    for name, value in variables.items():
        monkeypatch.setenv(name, value.format(index=index, nobody=nobody))
    with pytest.raises(run.InstallError, match=cause):
        environment.pip(package)


def test_a_certificate_is_the_cause_in_any_language_of_windows(run):
    complaint = "Retrying (Retry(total=0)) after 'SSLError(SSLCertVerificationError('Eine Kette'))'"
    assert "Set PIP_CERT" in run.cause_of(complaint)


def test_a_full_disk_and_a_long_path_are_refused_before_any_download(run, tmp_path, monkeypatch):
    monkeypatch.setattr(run, "GIGABYTES", 10**9)
    with pytest.raises(run.InstallError, match="disk is too full"):
        run.Environment(tmp_path / "env").make()
    monkeypatch.setattr(run, "WINDOWS", True)
    monkeypatch.setattr(run, "has_long_paths", lambda: False)
    with pytest.raises(run.InstallError, match="is too long"):
        run.Environment(tmp_path / ("x" * 70)).make()


def test_a_folder_of_other_files_is_never_emptied(run, tmp_path):
    (tmp_path / "thesis.docx").write_text("mine")
    with pytest.raises(run.InstallError, match="holds other files"):
        run.Environment(tmp_path).make()
    assert (tmp_path / "thesis.docx").read_text() == "mine"


def test_on_windows_an_earlier_install_is_used_until_its_folder_moves(tmp_path, monkeypatch):
    def chosen(folder):
        launcher = launcher_in(folder)
        launcher.WINDOWS = True
        return launcher.environment_folder()

    first, ours = tmp_path / "first", tmp_path / ".gollum-lab" / "env"
    monkeypatch.setattr("pathlib.Path.home", lambda: tmp_path)
    assert chosen(first) == ours
    (first / ".venv").mkdir()
    (first / ".venv" / "made-in").write_text(str(first), "utf-8")
    assert chosen(first) == ours
    (first / ".venv" / "installed").touch()
    assert chosen(first) == first / ".venv"
    assert chosen(first.rename(tmp_path / "second")) == ours


def test_an_environment_elsewhere_runs_this_folders_code(tmp_path):
    launcher = launcher_in(tmp_path)
    (tmp_path / "gollum_core").mkdir()
    (tmp_path / "gollum_core" / "__init__.py").touch()
    (tmp_path / "gollum_core" / "__main__.py").write_text("print('from here')")
    elsewhere = launcher.Environment(tmp_path / "env")
    elsewhere.python = sys.executable
    printed = subprocess.check_output(elsewhere.command(), env=elsewhere.variables, text=True)
    assert printed == "from here\n"
