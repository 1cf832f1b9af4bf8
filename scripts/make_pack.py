"""Builds a folder that runs GOLLuM Lab on a Windows computer with no internet or admin rights.

    python run.py pack FOLDER

It takes the internet and micromamba. Python and the Visual C++ runtime come from conda-forge,
and the packages from PyPI, at the versions in constraints.txt.
"""

import argparse
import compileall
import os
import re
import shutil
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path, PurePath
from py_compile import PycInvalidationMode

from gollum_core.campaign.records.model_settings import DEFAULT_MODEL
from gollum_core.errors import GollumError
from gollum_core.language.model_files import FILES, PACKED, fetch
from gollum_core.utils.progress import silent

ROOT = Path(__file__).resolve().parents[1]
PYTHON = f"3.{sys.version_info.minor}"
"""This one's version, so that its bytecode serves the pack's."""
LONGEST_FOLDER = 120
"""The pack works from a folder with a path this long."""
FOR_COMPILERS = ("torch/include", "torch/lib/*.lib", "pyarrow/include", "bin")

LAUNCHER = rf"""@echo off
rem Double-click to start GOLLuM Lab. It needs neither the internet nor admin rights.
setlocal
set "HERE=%~dp0"
if not "%HERE:~{LONGEST_FOLDER + 1},1%"=="" goto deep
if not exist "%HERE%python\python.exe" goto zipped
rem No other Python on this computer is to mix in.
set "PYTHONHOME="
set "PYTHONPATH="
set "PYTHONNOUSERSITE=1"
rem Within this folder, the paths of UMAP's compiled code could be too long.
set "NUMBA_CACHE_DIR=%USERPROFILE%\.gollum-lab\numba"
set "PATH=%HERE%python;%HERE%python\Library\bin;%PATH%"
"%HERE%python\python.exe" -P -m gollum_core %*
set "STATUS=%ERRORLEVEL%"
if not "%STATUS%"=="0" pause
exit /b %STATUS%

:deep
echo This folder's path is too long. Move it to one of {LONGEST_FOLDER} characters at most.
pause
exit /b 1

:zipped
echo The folder "python" is not beside this file. Unzip or copy the whole folder first.
pause
exit /b 1
"""


def conda_forge(folder: Path, *arguments: str) -> None:
    options = ["--yes", "--quiet", "--override-channels", "--channel=conda-forge", "--always-copy"]
    subprocess.run(["micromamba", "create", *options, "--prefix", folder, *arguments], check=True)


def windows_python(folder: Path) -> None:
    conda_forge(folder, "--platform=win-64", f"python={PYTHON}", "vc14_runtime")
    # Elsewhere, micromamba puts pip in `lib`, which Windows cannot tell from `Lib`.
    for path in [*folder.glob("lib/python3*"), *folder.glob("bin"), *folder.rglob("*.pdb")]:
        remove(path)
    if "lib" in os.listdir(folder):  # noqa: PTH208  (by its exact name)
        (folder / "lib").rmdir()


def add_packages(packages: Path) -> None:
    """uv can choose packages as Windows would, where pip goes by the system that it runs on."""
    with tempfile.TemporaryDirectory() as tools:
        conda_forge(Path(tools, "uv"), "uv")
        uv = Path(tools, "uv", "Library/bin/uv.exe" if os.name == "nt" else "bin/uv")
        install = [str(uv), "pip", "install", "--python", sys.executable, "--target", str(packages)]
        install += ["--python-platform=x86_64-pc-windows-msvc", "--link-mode=copy"]
        for wanted in (["."], ["--no-deps", "drfp"]):
            subprocess.run([*install, "-c", "constraints.txt", *wanted], cwd=ROOT, check=True)
    for pattern in FOR_COMPILERS:
        for path in list(packages.glob(pattern)):
            remove(path)


def add_model(python: Path) -> None:
    source, target = fetch(DEFAULT_MODEL, silent), python / PACKED / DEFAULT_MODEL
    target.mkdir(parents=True)
    for name in FILES:
        shutil.copyfile(source / name, target / name)


def add_bytecode(python: Path) -> None:
    """Of a kind that stays valid when a copy or a zip changes the files' times."""
    compileall.compile_dir(
        python / "Lib",
        force=True,
        rx=re.compile(r"site-packages.*\Wtests\W"),
        quiet=2,
        workers=0,
        invalidation_mode=PycInvalidationMode.UNCHECKED_HASH,
        stripdir=str(python.parent),
    )


def fits_windows(file: PurePath) -> bool:
    """Windows allows a file's path 259 characters, and its folder's 247."""
    return len(str(file)) <= 259 and len(str(file.parent)) <= 247


def shorten(pack: Path) -> None:
    """Put what lies too deep for Windows in a zip: licences and samples, which nothing reads."""
    longest = "x" * LONGEST_FOLDER
    deep = [path for path in pack.rglob("*") if not fits_windows(longest / path.relative_to(pack))]
    with zipfile.ZipFile(pack / "deep-files.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for path in filter(Path.is_file, deep):
            if path.suffix != ".pyc":
                archive.write(path, path.relative_to(pack))
            path.unlink()
    for folder, _, _ in os.walk(pack, topdown=False):
        if not any(Path(folder).iterdir()):
            Path(folder).rmdir()


def remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path)
    else:
        path.unlink()


def build(pack: Path) -> None:
    python = pack / "python"
    print("Step 1 of 4: Python and the Visual C++ runtime", flush=True)
    windows_python(python)
    print("Step 2 of 4: the packages", flush=True)
    add_packages(python / "Lib" / "site-packages")
    print("Step 3 of 4: the language model", flush=True)
    add_model(python)
    print("Step 4 of 4: bytecode", flush=True)
    add_bytecode(python)
    shorten(pack)
    # It comes last, so that a pack which has it is whole.
    (pack / "start-windows.bat").write_text(LAUNCHER, "ascii", newline="\r\n")


def main() -> None:
    parser = argparse.ArgumentParser(prog="run.py pack", description=__doc__.partition("\n")[0])
    parser.add_argument("folder", type=Path, help="a new or empty folder")
    pack = parser.parse_args().folder.resolve()
    if pack.is_file() or any(pack.glob("*")):
        sys.exit(f"{pack} is not an empty folder. Choose a new one.")
    if not shutil.which("micromamba"):
        sys.exit(
            "Building a pack takes micromamba, which is not on PATH. See mamba.readthedocs.io."
        )
    try:
        build(pack)
    except (subprocess.CalledProcessError, OSError, GollumError) as error:
        sys.exit(f"The pack is unfinished: {error}\nDelete {pack} before you try again.")
    print(f"Copy {pack} to the Windows computer, and double-click start-windows.bat in it.")


if __name__ == "__main__":
    main()
