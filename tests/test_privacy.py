import http.client
import subprocess
import sys

import psutil
import pytest
from conftest import ROOT
from driving import running_app

# Streamlit's own look-ups are replaced, so that a failure here still sends nothing.
WATCHED = """
import pathlib, sys
from streamlit import net_util
def look_up():
    pathlib.Path("looked-up").touch()
net_util.get_external_ip = net_util.get_internal_ip = look_up
from gollum_core.cli.main import main
main(sys.argv[1:])
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("privacy")


@pytest.fixture(scope="module")
def app(folder):
    command = [sys.executable, "-c", WATCHED]
    with running_app(folder, command, STREAMLIT_SERVER_ADDRESS="127.0.0.2") as server:
        yield server


def handshake(app, **headers):
    connection = http.client.HTTPConnection("127.0.0.1", app.port, timeout=30)
    upgrade = {
        "Connection": "Upgrade",
        "Upgrade": "websocket",
        "Sec-WebSocket-Version": "13",
        "Sec-WebSocket-Key": "AAAAAAAAAAAAAAAAAAAAAA==",
    }
    connection.request("GET", "/_stcore/stream", headers=upgrade | headers)
    status = connection.getresponse().status
    connection.close()
    return status


def test_it_listens_on_loopback_only_whatever_the_environment_says(app):
    processes = [app.process, *app.process.children(recursive=True)]
    sockets = [each for process in processes for each in process.net_connections()]
    assert {each.laddr.ip for each in sockets if each.status == psutil.CONN_LISTEN} == {"127.0.0.1"}


def test_another_host_or_site_is_refused_without_a_look_up(app, folder):
    assert handshake(app, Origin=app.url) == 101
    assert handshake(app, Host="site.invalid", Origin="http://site.invalid") == 403
    assert handshake(app, Origin="http://site.invalid") == 403
    assert not (folder / "looked-up").exists()


def test_with_the_model_on_disk_a_suggestion_opens_no_connection(tmp_path, model_folder):
    (tmp_path / "runs.csv").write_text("ligand,temp,yield\nL1,60,5\nL2,80,9\n")
    script = """
import os, sys
def guard(event, arguments):
    if event in ("socket.connect", "socket.getaddrinfo", "socket.sendto"):
        os._exit(77)
sys.addaudithook(guard)
from gollum_core.cli.main import main
sys.exit(main(["suggest", "runs.csv"]))
"""
    assert subprocess.run([sys.executable, "-c", script], cwd=tmp_path).returncode == 0


def test_the_apps_process_loads_no_model_library():
    script = """
import importlib, pkgutil, sys, gollum_core.ui as ui
for module in pkgutil.walk_packages(ui.__path__, "gollum_core.ui."):
    importlib.import_module(module.name)
print(sorted({"streamlit", "torch", "umap", "numba"} & set(sys.modules)))
"""
    loaded = subprocess.check_output([sys.executable, "-c", script], cwd=ROOT, text=True)
    assert loaded.strip() == "['streamlit']"


def test_importing_the_package_sets_no_environment_variable():
    script = """
import importlib, os, pkgutil, sys, gollum_core
setters = set()
def note(event, arguments):
    if event == "os.putenv":
        frame = sys._getframe(1)
        while frame.f_globals["__name__"] in ("os", "collections.abc"):
            frame = frame.f_back
        setters.add(frame.f_globals["__name__"].partition(".")[0])
sys.addaudithook(note)
os.environ.setdefault("GOLLUM_PROBE", "1")
for module in pkgutil.walk_packages(gollum_core.__path__, "gollum_core."):
    importlib.import_module(module.name)
print(sorted(setters & {"__main__", "gollum_core"}))
"""
    setters = subprocess.check_output([sys.executable, "-c", script], cwd=ROOT, text=True)
    assert setters.strip() == "['__main__']"
