import shutil
import subprocess
import sys
import sysconfig
import venv
import zipfile
from pathlib import Path

import pytest
from conftest import ROOT, SMALL
from driving import button, running_app, wait_for_map


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """The command from a built wheel, in an environment that borrows only the dependencies."""
    folder = tmp_path_factory.mktemp("wheel")
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder]
    subprocess.run(build, cwd=ROOT, check=True)
    (wheel,) = folder.glob("*.whl")
    tops = {name.split("/")[0] for name in zipfile.ZipFile(wheel).namelist()}
    assert {top for top in tops if not top.endswith(".dist-info")} == {"gollum_core"}

    venv.create(folder / "env", symlinks=sys.platform != "win32")
    paths = sysconfig.get_paths("venv", vars={"base": folder / "env", "platbase": folder / "env"})
    python = shutil.which("python", path=paths["scripts"])
    pip = [sys.executable, "-m", "pip", "--python", python, "install", "--no-deps", "--no-index"]
    subprocess.run([*pip, wheel], check=True)
    (Path(paths["purelib"]) / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    where = "import gollum_core; print(gollum_core.__file__)"
    assert str(folder) in subprocess.check_output([python, "-c", where], cwd=folder, text=True)
    return shutil.which("gollum-lab", path=paths["scripts"])


def test_the_wheel_suggests_from_an_empty_folder(installed, tmp_path):
    (tmp_path / "runs.csv").write_text(SMALL)
    command = [installed, "suggest", "runs.csv", "--batch", "2"]
    lines = subprocess.check_output(command, cwd=tmp_path, text=True).splitlines()
    assert (lines[0][:35], len(lines)) == ("run_id,plate,well,ligand,base,temp,", 3)


def test_the_wheel_runs_the_app_from_an_empty_folder(installed, tmp_path, page):
    with running_app(tmp_path, [installed]) as app:
        page.goto(app.url)
        button(page, "Open the example").click()
        button(page, "Suggest experiments").click()
        wait_for_map(page, Measured=24, Suggested=8)
