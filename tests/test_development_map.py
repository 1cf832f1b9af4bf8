"""`docs/development.md` is a map, so it has to agree with the folders."""

import ast
import re

import pytest
from conftest import ROOT

CORE = ROOT / "gollum_core"
MAP = (ROOT / "docs" / "development.md").read_text("utf-8")
NAMED = set(re.findall(r"`([\w/]+(?:/|\.py|\.js))`", MAP))
PACKAGES = sorted(path.parent for path in CORE.rglob("__init__.py") if "_app" not in path.parts)


def test_every_path_on_the_map_exists():
    folders = [ROOT, ROOT / "assets", ROOT / "benchmarks", *PACKAGES, *ROOT.glob("tests/**/")]
    assert len(NAMED) > 80
    assert [name for name in NAMED if not any((each / name).exists() for each in folders)] == []


@pytest.mark.parametrize("house", ["", "campaign", "engine"])
def test_every_package_is_on_the_map(house):
    rooms = {f"{package.name}/" for package in PACKAGES if package.parent == CORE / house}
    assert rooms
    assert rooms <= NAMED


@pytest.mark.parametrize("package", PACKAGES, ids=lambda path: path.name)
def test_a_package_says_its_job_and_has_a_dozen_modules_at_most(package):
    assert ast.get_docstring(ast.parse((package / "__init__.py").read_bytes()))
    assert len([path for path in package.glob("*.py") if path.stem != "__init__"]) <= 12
