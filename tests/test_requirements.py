"""The ranges in requirements.txt agree with the pins, with each other and with the imports."""

import ast
import runpy
import sys
import tomllib
from importlib import metadata

import pytest
from conftest import ROOT
from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name
from packaging.version import Version

# A newer Python may need newer packages, and an extra's needs are not ours.
OLDEST_INSTALL = {"python_version": "3.11", "python_full_version": "3.11.0", "extra": ""}
OPTIONAL = {"distributed", "drfp"}


def read_requirements(name):
    lines = (line.partition("#")[0].strip() for line in (ROOT / name).read_text().splitlines())
    return {canonicalize_name(each.name): each for each in map(Requirement, filter(None, lines))}


RANGES = read_requirements("requirements.txt")
PINS = read_requirements("constraints.txt")
CAPPED = [name for name, wanted in RANGES.items() if "<" in str(wanted.specifier)]


def bound(requirement, operator):
    (version,) = (each.version for each in requirement.specifier if each.operator == operator)
    return Version(version)


def imported_modules(path):
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.level == 0:
            yield node.module


@pytest.mark.parametrize("name", RANGES)
def test_the_pin_is_in_its_range_and_is_the_version_under_test(name):
    assert bound(PINS[name], "==") in RANGES[name].specifier
    assert metadata.version(name) in PINS[name].specifier


@pytest.mark.parametrize("name", CAPPED)
def test_a_cap_admits_no_minor_version_after_the_pin(name):
    pin = bound(PINS[name], "==")
    assert bound(RANGES[name], "<") == Version(f"{pin.major}.{pin.minor + 1}")


@pytest.mark.parametrize("name", RANGES)
def test_a_requirement_accepts_the_floors_of_the_others(name):
    """Only the installed version's needs are known offline, and its own floor may need less.

    Raising a floor is safe even then. A cap that only an older version has is not seen here.
    """
    refused = []
    for need in map(Requirement, metadata.requires(name) or []):
        ours = RANGES.get(canonicalize_name(need.name))
        applies = need.marker is None or need.marker.evaluate(OLDEST_INSTALL)
        if ours and applies and bound(ours, ">=") not in need.specifier:
            refused.append(f"{name} needs {need}, and requirements.txt has {ours}")
    assert refused == []


def test_the_requirements_are_the_packages_that_are_imported():
    paths = [ROOT / "app.py", *ROOT.glob("pages/*.py"), *ROOT.glob("gollum_core/**/*.py")]
    modules = {module.split(".")[0] for path in paths for module in imported_modules(path)}
    modules -= {"gollum_core", *sys.stdlib_module_names, *OPTIONAL}
    owners = metadata.packages_distributions()
    imported = {canonicalize_name(owner) for module in modules for owner in owners[module]}
    assert imported == set(RANGES)


def pythons():
    """The first release of each Python that run.py takes."""
    limits = runpy.run_path(str(ROOT / "run.py"))
    return [f"3.{n}.0" for n in range(limits["OLDEST_PYTHON"][1], limits["NEWEST_PYTHON"][1] + 1)]


def test_the_readme_and_the_start_files_name_the_same_pythons():
    first, *_, last = (Version(each).minor for each in pythons())
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    assert project["requires-python"] == f">=3.{first}"
    for name in ("README.md", "docs/install.md", "start-windows.bat", "start-mac.command"):
        text = (ROOT / name).read_text("utf-8")
        assert f"Python 3.{first} to 3.{last}" in text
        assert name.endswith(".md") or f"range({first}, {last + 1})" in text


def test_every_pin_installs_on_each_of_those_pythons():
    installed = {canonicalize_name(each.name): each for each in metadata.distributions()}
    assert PINS.keys() - installed.keys() <= {"colorama"}, "only Windows needs it"
    refused = []
    for name in PINS.keys() & installed.keys():
        # Only the installed version's needs are known offline.
        assert installed[name].version in PINS[name].specifier, name
        allowed = SpecifierSet(installed[name].metadata.get("Requires-Python") or "")
        refused += [f"{PINS[name]} on {each}" for each in pythons() if each not in allowed]
    assert refused == []


def test_all_that_windows_needs_is_pinned():
    windows = {"sys_platform": "win32", "platform_system": "Windows", "os_name": "nt"}
    needed, waiting = set(), set(RANGES)
    while waiting:
        needed.add(name := waiting.pop())
        needs = [] if name == "colorama" else map(Requirement, metadata.requires(name) or [])
        for need in needs:
            if need.marker is None or need.marker.evaluate(OLDEST_INSTALL | windows):
                waiting |= {canonicalize_name(need.name)} - needed
    assert "colorama" in needed
    assert needed <= PINS.keys()
