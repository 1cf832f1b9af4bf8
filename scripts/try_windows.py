"""Runs the Windows launcher or a pack under Wine, and drives the app from Chromium.

    apt-get install --no-install-recommends wine wine64 gcc-mingw-w64-x86-64-win32 chromium
    .venv/bin/python scripts/try_windows.py WORK              # from a copy of this folder
    .venv/bin/python scripts/try_windows.py WORK --pack PACK  # from a pack

It takes Debian 12's Wine 8, micromamba, the internet and the packages of `run.py test`. WORK is
a folder with a short path, and a second run there reuses the install. Wine is not Windows: this
shows nothing of Defender, OneDrive or AppLocker.
"""

import argparse
import codecs
import os
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import openpyxl
from make_pack import LONGEST_FOLDER, ROOT, fits_windows, windows_python
from playwright.sync_api import expect, sync_playwright

sys.path.insert(0, str(ROOT / "tests"))
import driving

WINE = ["bash", "-o", "pipefail", "-c", ': | wine "$@" 2>&1 | cat', "wine"]
"""Between pipes, since Python does not start with Wine's handle for a Linux file."""
LAUNCHER = [*WINE, "cmd", "/c", r".\start-windows.bat"]
"""Without the folder, Wine takes the name for its command `start`."""
RUNTIME = ("msvcp140", "msvcp140_atomic_wait", "vcomp140")
"""What a Windows without the Visual C++ runtime lacks, even with python.org's Python."""
OURS_AT_WORK = r"C:\Users\firstname.lastname.COMPANY\.gollum-lab"
OFFLINE = {"HF_HUB_OFFLINE": "1", "PIP_NO_INDEX": "1"}
SHEET = "ligand,temp (°C),yield\nL1,60,12\nL2,80,95\nL3,80,18\nL1,80,5\nL2,40,19\nL3,60,7\n"
RANDOM_NUMBERS = """
#include <windows.h>
BOOLEAN NTAPI SystemFunction036(PVOID data, ULONG size);
__declspec(dllexport) BOOL WINAPI ProcessPrng(PBYTE data, SIZE_T size) {
    return SystemFunction036(data, size);
}
"""
"""bcryptprimitives.dll, which Rust extensions need and Wine 8 lacks."""
HELD_FILE = """
import pathlib, threading
from gollum_core.errors import GollumError
from gollum_core.utils.paths import write_whole
path = pathlib.Path("held.csv")
path.write_bytes(b"old")
threading.Timer(0.5, path.open("rb").close).start()
write_whole(path, b"new")
with path.open("rb"):
    try:
        write_whole(path, b"newer")
    except GollumError as error:
        assert "open in another program" in str(error), error
assert path.read_bytes() == b"new"
"""


def passed(what: str) -> None:
    print(f"PASSED: {what}", flush=True)


def run(*command: str | Path, folder: Path) -> None:
    subprocess.run(command, cwd=folder, check=True)


def on_windows(path: Path) -> str:
    return "Z:" + str(path).replace("/", "\\")


def deep_folder(work: Path, name: str) -> Path:
    start = work / f"OneDrive - Müller & Söhne (R+D) {name} "
    return Path(str(start) + "x" * (LONGEST_FOLDER - len(on_windows(start))))


@contextmanager
def new_computer(prefix: Path) -> Iterator[None]:
    """A Wine prefix, without Wine's stand-ins for the Visual C++ runtime."""
    os.environ.update(
        WINEPREFIX=str(prefix),
        WINEDEBUG="-all",
        WINEDLLOVERRIDES=f"ucrtbase=n,b;{','.join(RUNTIME)}=n;mscoree,mshtml,winemenubuilder.exe=",
        KMP_AFFINITY="disabled",
        # Wine 8 claims to make links and makes none. Windows refuses them to most users.
        HF_HUB_DISABLE_SYMLINKS="1",
        LC_ALL="C.UTF-8",
    )
    for name in ("PYTHONPATH", "PYTHONDONTWRITEBYTECODE", "GOLLUM_HOME", "GOLLUM_ENV"):
        os.environ.pop(name, None)
    try:
        library = prefix / "drive_c" / "windows" / "system32" / "bcryptprimitives.dll"
        if not library.exists():
            run(*WINE, "winecfg", "-v", "win10", folder=prefix.parent)
            compiler = ["x86_64-w64-mingw32-gcc", "-shared", "-xc", "-", "-ladvapi32", "-o"]
            subprocess.run([*compiler, library], input=RANDOM_NUMBERS, text=True, check=True)
        yield
    finally:
        subprocess.run(["wineserver", "--kill"], check=False)


def our_folder(prefix: Path) -> Path:
    (data,) = prefix.glob("drive_c/users/*/AppData")
    return data.parent / ".gollum-lab"


def check_path_lengths(folder: Path, name: str) -> None:
    """Wine does not hold to Windows' limits, so the files that were made are measured."""
    files = [name / path.relative_to(folder) for path in folder.rglob("*") if path.is_file()]
    # numba first writes each of its files under a longer name.
    files += [Path(f"{file}.tmp.{'0' * 16}") for file in files if file.suffix in (".nbi", ".nbc")]
    too_long = [file for file in files if not fits_windows(file)]
    assert files
    assert not too_long, too_long
    passed(f"the longest path under {name} has {max(len(str(file)) for file in files)} characters")


def check_command_line(folder: Path) -> None:
    (folder / "runs.csv").write_text(SHEET, "utf-8")
    (folder / "next.bat").write_text(f"call {LAUNCHER[-1]} suggest runs.csv --batch 2 >next.csv")
    run(*WINE, "cmd", "/c", "next.bat", folder=folder)
    printed = (folder / "next.csv").read_bytes()
    assert printed.startswith(codecs.BOM_UTF8), printed
    header, *rows = printed.decode("utf-8-sig").splitlines()
    assert ("temp (°C)" in header, len(rows)) == (True, 2), printed
    passed("suggest > next.csv keeps °C")


def check_app(folder: Path, screenshot: Path) -> None:
    with driving.running_app(folder, LAUNCHER, GOLLUM_HOME="") as app, sync_playwright() as tool:
        page = driving.launch(tool).new_page(viewport={"width": 1280, "height": 720})
        page.set_default_timeout(600_000)
        expect.set_options(timeout=600_000)
        page.goto(app.url)
        driving.suggest_for_the_example(page)
        page.screenshot(path=screenshot)
        with driving.download(page, "Excel").open("rb") as file:
            assert openpyxl.load_workbook(file).worksheets[0].max_row > 8
        driving.wait_for_map(page, Running=8)
        assert page.get_by_test_id("stException").count() == 0
    passed("the app fits the example, draws its UMAP and exports the run sheet")


def try_launcher(work: Path) -> None:
    python, first, folder = work / "python", deep_folder(work, "first"), deep_folder(work, "moved")
    if not python.exists():
        windows_python(python)
        for file in [file for name in RUNTIME for file in python.rglob(f"{name}.dll")]:
            file.unlink()
    os.environ["WINEPATH"] = on_windows(python)
    for old in (first, folder):
        shutil.rmtree(old, ignore_errors=True)
    shutil.copytree(ROOT, first, ignore=shutil.ignore_patterns(".git", ".venv*", ".*_cache"))
    with new_computer(work / "wine"):
        ours = our_folder(work / "wine")
        # A launcher that misses this Python is to fail, and not to download another with uv.
        (ours / "tools").mkdir(parents=True, exist_ok=True)
        (ours / "tools" / "uv.exe").touch()
        run(*LAUNCHER, "reagents", "XPhos", folder=first)
        passed(f"the launcher installs from {on_windows(first)}")
        first.rename(folder)
        os.environ.update(OFFLINE)
        check_command_line(folder)
        passed("it starts from a moved folder, and downloads nothing")
        run(*WINE, ours / "env" / "Scripts" / "python.exe", "-c", HELD_FILE, folder=folder)
        passed("a file that is held for a moment is written, and one that stays open is refused")
        check_app(folder, work / "launcher.png")
    check_path_lengths(folder, on_windows(folder))
    check_path_lengths(ours, OURS_AT_WORK)


def try_pack(work: Path, pack: Path) -> None:
    folder = deep_folder(work, "pack")
    shutil.rmtree(folder, ignore_errors=True)
    shutil.copytree(pack, folder)
    os.environ.update(OFFLINE)
    with new_computer(work / "wine-for-pack"):
        check_command_line(folder)
        check_app(folder, work / "pack.png")
    check_path_lengths(folder, on_windows(folder))
    check_path_lengths(our_folder(work / "wine-for-pack"), OURS_AT_WORK)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("work", type=Path)
    parser.add_argument("--pack", type=Path, help="a folder made by `run.py pack`")
    options = parser.parse_args()
    work = options.work.resolve()
    work.mkdir(parents=True, exist_ok=True)
    if options.pack:
        try_pack(work, options.pack)
    else:
        try_launcher(work)


if __name__ == "__main__":
    main()
