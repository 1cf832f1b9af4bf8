"""Starts the app, for this computer only."""

import socket
import sys
import threading
import time
import tomllib
import webbrowser
from contextlib import suppress
from importlib.resources import files
from pathlib import Path

import click
from starlette.responses import FileResponse
from starlette.routing import Route
from streamlit import net_util
from streamlit.web import cli

from gollum_core.errors import InputError
from gollum_core.utils.paths import app_folder, data_folder

_ADDRESS = "127.0.0.1"


def never_look_up_addresses() -> None:
    """Streamlit asks an outside service for this computer's address when another site calls."""
    net_util.get_external_ip = net_util.get_internal_ip = lambda: None  # type: ignore[assignment]


def plotly_route() -> Route:
    """The map's script comes from the installed package, never from the network."""
    script = Path(str(files("plotly"))) / "package_data" / "plotly.min.js"
    return Route("/plotly.min.js", lambda request: FileResponse(script))


def serve(port: int | None, *, open_browser: bool) -> None:
    if port is None:
        port = next((each for each in range(8501, 8601) if not _in_use(each)), 8501)
    if not 0 < port < 65536 or _in_use(port):
        raise InputError(f"Port {port} cannot be used. Choose another with --port.")
    # As flags, the app's own settings win over environment variables.
    config = tomllib.loads((app_folder() / ".streamlit" / "config.toml").read_text("utf-8"))
    flags = [f"--server.port={port}"]
    for section in ("server", "browser", "client"):
        for name, value in config[section].items():
            values = value if isinstance(value, list) else [value]
            flags += [f"--{section}.{name}={str(each).lower()}" for each in values]
    threading.Thread(target=_announce, args=(port, open_browser), daemon=True).start()
    with suppress(click.Abort):  # Ctrl+C
        cli.main(["run", str(app_folder() / "app.py"), *flags], standalone_mode=False)


def _in_use(port: int) -> bool:
    try:
        socket.create_server((_ADDRESS, port)).close()
    except OSError:
        return True
    return False


def _announce(port: int, open_browser: bool) -> None:
    while True:
        try:
            socket.create_connection((_ADDRESS, port), timeout=1).close()
            break
        except OSError:
            time.sleep(0.05)
    url = f"http://{_ADDRESS}:{port}"
    print(f"GOLLuM Lab is at {url}. Press Ctrl+C here to stop it.", file=sys.stderr)
    print(f"Campaigns are saved in {data_folder()}.", file=sys.stderr, flush=True)
    if open_browser:
        webbrowser.open(url)
