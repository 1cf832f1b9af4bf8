"""Installs GOLLuM Lab into `.venv` if need be, and runs it.

python run.py              start the app
python run.py ARGS         run `gollum-lab ARGS`
python run.py test [ARGS]  lint, check types and imports, and run `pytest ARGS`
"""

from __future__ import annotations

import hashlib
import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PROGRAMS = VENV / ("Scripts" if os.name == "nt" else "bin")
CHECKS = [["ruff", "check"], ["ruff", "format", "--check"], ["mypy"], ["lint-imports"]]
OLDEST_PYTHON = (3, 11)


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def install(*, testing: bool) -> None:
    """Install the tested versions, unless the last install was of the same ones."""
    sources = ("constraints.txt", "requirements.txt", "pyproject.toml")
    wanted = hashlib.sha256(b"".join((ROOT / name).read_bytes() for name in sources)).hexdigest()
    place, stamp = VENV / "made-in", VENV / "installed"
    python = PROGRAMS / ("python.exe" if os.name == "nt" else "python")
    # An environment stops working when its folder is moved, or its Python is removed.
    moved = place.exists() and place.read_text("utf-8") != str(ROOT)
    if moved or not python.exists() or not place.exists():
        say(f"Making a Python environment in {VENV}")
        venv.create(VENV, clear=moved or not python.exists(), symlinks=os.name != "nt")
        subprocess.run([str(python), "-m", "ensurepip"], stdout=subprocess.DEVNULL, check=True)
        place.write_text(str(ROOT), "utf-8")
    installed = stamp.read_text("utf-8") if stamp.exists() else ""
    if installed == f"{wanted} dev" or (installed == wanted and not testing):
        return
    say("Installing what GOLLuM Lab needs. This takes a few minutes, once.")
    pip = [str(python), "-m", "pip", "install", "--disable-pip-version-check"]
    packages = ["-c", "constraints.txt", "-e", ".[dev]" if testing else "."]
    subprocess.run([*pip, *packages], cwd=ROOT, stdout=sys.stderr, check=True)
    # drfp asks for 600 MB of packages that its fingerprints do not use.
    drfp = ["-c", "constraints.txt", "--no-deps", "drfp"]
    subprocess.run([*pip, *drfp], cwd=ROOT, stdout=sys.stderr, check=True)
    stamp.write_text(f"{wanted} dev" if testing else wanted, "utf-8")


def test(arguments: list[str]) -> int:
    # The tests run in two processes, whose threads would only wait for each other.
    environment = {"OMP_NUM_THREADS": "1", **os.environ}
    for program, *options in [*CHECKS, ["pytest", *arguments]]:
        say(f"> {program} {' '.join(options)}")
        status = subprocess.call([str(PROGRAMS / program), *options], cwd=ROOT, env=environment)
        if status:
            return status
    return 0


def main(arguments: list[str]) -> int:
    if sys.version_info < OLDEST_PYTHON:
        say(f"GOLLuM Lab needs Python 3.11 or newer. This is {sys.version.split()[0]}.")
        return 1
    testing = arguments[:1] == ["test"]
    try:
        install(testing=testing)
    except (subprocess.CalledProcessError, OSError) as error:
        say(f"The install failed: {error}")
        say("It needs the internet and a few GB of disk; on Debian and Ubuntu, python3-venv too.")
        return 1
    if testing:
        return test(arguments[1:])
    command = [str(PROGRAMS / "gollum-lab"), *arguments]
    if os.name != "nt":
        os.execv(command[0], command)
    return subprocess.call(command)


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(130)
