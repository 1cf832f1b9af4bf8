"""Installs GOLLuM Lab if need be, and runs it. docs/install.md has the settings.

python run.py              start the app
python run.py ARGS         run `gollum-lab ARGS`
python run.py test [ARGS]  lint, check types and imports, and run `pytest ARGS`
python run.py pack FOLDER  build a folder for a Windows computer without the internet
"""

from __future__ import annotations

import hashlib
import importlib.util
import os
import re
import shutil
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
WINDOWS = os.name == "nt"
QUICK_CHECKS = [["ruff", "check"], ["ruff", "format", "--check"], ["lint-imports"]]
OLDEST_PYTHON, NEWEST_PYTHON = (3, 11), (3, 14)
"""The pins have wheels for these. The two start files name them too."""
CPU_INDEX = "https://download.pytorch.org/whl/cpu"
LONGEST_ENVIRONMENT = 66
"""Windows allows a folder's path 247 characters, and PyTorch's go 181 below the environment."""
GIGABYTES = 2.5

FULL_DISK = f"The disk is too full. It takes {GIGABYTES} GB, or 7 with PyTorch's CUDA build."
LONG_PATH = (
    "The path of the environment's folder is too long. "
    "Set GOLLUM_ENV to a new folder with a short path, such as C:\\gollum."
)
CAUSES = {
    r"No space left|Errno 28|WinError 112|quota exceeded": FULL_DISK,
    r"WinError 206|name too long|Long Path support": LONG_PATH,
    r"WinError (1260|4551)": "This computer's policy blocks the program. Ask your IT department.",
    r"Errno (13|30)\b|WinError (5|32)\b": (
        "A file may not be changed. Close GOLLuM Lab if it is running. If the folder is not "
        "yours to write in, set GOLLUM_ENV to a new folder that is."
    ),
    r"CERTIFICATE_VERIFY_FAILED|CertVerificationError|certificate verif": (
        "The connection's certificate is not trusted, as behind a proxy that opens encrypted "
        "traffic. Set PIP_CERT to the file with your organisation's certificate."
    ),
    r"ProxyError|to proxy|Tunnel connection|Proxy Authentication": (
        "The proxy does not answer, or refuses. Set HTTPS_PROXY to its address, as "
        "http://name:password@host:port, or clear that variable if this network has no proxy."
    ),
    r"Retrying \(|Connection\w*Error|timed out|incomplete-download|ailed to connect": (
        "The package index cannot be reached. Connect to the internet. If this network has a "
        "proxy, set HTTPS_PROXY to its address. docs/install.md has a way without the internet."
    ),
}
"""By what pip or the system says. The first that matches is the cause."""


class InstallError(Exception):
    """Its message names the cause."""


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def text_of(path: Path) -> str:
    return path.read_text("utf-8") if path.is_file() else ""


def wrong_python() -> str:
    version = sys.version.split()[0]
    return (
        f"GOLLuM Lab needs Python 3.{OLDEST_PYTHON[1]} to 3.{NEWEST_PYTHON[1]}, for 64-bit Intel "
        f"or AMD on Windows, Apple silicon or Linux. This is {version}, {sysconfig.get_platform()}."
    )


def is_usual_python() -> bool:
    usual = re.fullmatch(r"win-amd64|linux-(x86_64|aarch64)", sysconfig.get_platform())
    on_apple_silicon = sys.platform == "darwin" and os.uname().machine == "arm64"
    return bool(usual or on_apple_silicon) and sys.version_info[:2] <= NEWEST_PYTHON


def cause_of(complaint: str) -> str:
    for pattern, cause in CAUSES.items():
        if re.search(pattern, complaint):
            return cause
    if not re.search(r"No matching distribution|ResolutionImpossible|different Python", complaint):
        return "The lines above say why."
    if "different Python" in complaint or not is_usual_python():
        return f"A package has no build for this Python. {wrong_python()}"
    return (
        "The package index does not offer the package named above. A company's mirror or web "
        "filter may be holding it back, or this system may be too old for it."
    )


def environment_folder() -> Path:
    chosen = os.environ.get("GOLLUM_ENV")
    if chosen:
        return Path(chosen).expanduser().resolve()
    beside = ROOT / ".venv"
    in_use = (beside / "installed").exists() and text_of(beside / "made-in") == str(ROOT)
    # On Windows this folder may be deep in OneDrive. So may AppData, for the Store's Python.
    return Path.home() / ".gollum-lab" / "env" if WINDOWS and not in_use else beside


class Environment:
    """The virtual environment with the tested versions."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.programs = folder / ("Scripts" if WINDOWS else "bin")
        self.python = self.programs / ("python.exe" if WINDOWS else "python")
        self.stamp = folder / "installed"
        self.variables = dict(os.environ)
        self.is_beside = folder == ROOT / ".venv"
        if not self.is_beside:
            # It then serves this folder's code wherever that is moved, and whatever its name.
            paths = [str(ROOT), os.environ.get("PYTHONPATH", "")]
            self.variables["PYTHONPATH"] = os.pathsep.join(filter(None, paths))

    def install(self, *, testing: bool) -> None:
        """Install the tested versions, unless the last install was of the same ones."""
        sources = ("constraints.txt", "requirements.txt", "pyproject.toml")
        pins = b"".join((ROOT / name).read_bytes() for name in sources)
        wanted = hashlib.sha256(pins).hexdigest()
        self.make()
        installed = text_of(self.stamp)
        if installed == f"{wanted} dev" or (installed == wanted and not testing):
            return
        say("Installing what GOLLuM Lab needs. This takes a few minutes, once.")
        say("Step 1 of 3: PyTorch")
        self.install_torch()
        say("Step 2 of 3: the other packages. After their download, a minute or two pass quietly.")
        self.pip(*(["-e"] if testing or self.is_beside else []), ".[dev]" if testing else ".")
        # drfp asks for 600 MB of packages that its fingerprints do not use.
        self.pip("--no-deps", "drfp")
        if WINDOWS:
            lend_runtime(self.folder)
        say("Step 3 of 3: the language model and the map")
        self.prepare()
        self.stamp.write_text(f"{wanted} dev" if testing else wanted, "utf-8")

    def make(self) -> None:
        """Make it if it is missing, and anew if it has stopped working."""
        place = self.folder / "made-in"
        here = str(ROOT if self.is_beside else self.folder)
        if not self.is_beside and not place.exists() and any(self.folder.glob("*")):
            raise InstallError(f"{self.folder} holds other files. Set GOLLUM_ENV to a new folder.")
        settings = dict(re.findall(r"(\w+) = (.*)", text_of(self.folder / "pyvenv.cfg")))
        has_python = self.python.exists() and Path(settings.get("home", "")).exists()
        moved = text_of(place) not in ("", here)
        # An install that never finished may have failed on the Python that began it.
        begun = place.exists() and not self.stamp.exists()
        minor = f"3.{sys.version_info[1]}."
        other_python = not settings.get("version", minor).startswith(minor)
        anew = not has_python or moved or (begun and other_python)
        if not anew and self.stamp.exists():
            return
        if importlib.util.find_spec("ensurepip") is None:
            raise InstallError("This Python lacks pip. On Debian and Ubuntu, install python3-venv.")
        if WINDOWS and len(str(self.folder)) > LONGEST_ENVIRONMENT and not has_long_paths():
            raise InstallError(LONG_PATH)
        self.folder.mkdir(parents=True, exist_ok=True)
        if anew:
            say(f"Making a Python environment in {self.folder}")
            venv.EnvBuilder().clear_directory(self.folder)
            if shutil.disk_usage(self.folder).free < GIGABYTES * 10**9:
                raise InstallError(FULL_DISK)
        place.write_text(here, "utf-8")
        if anew:
            venv.create(self.folder, symlinks=not WINDOWS)
        self.run("-m", "ensurepip", quietly=True)

    def install_torch(self) -> None:
        """PyPI's build is for the CPU but on Linux, where it brings several GB of CUDA."""
        usual = CPU_INDEX if sys.platform == "linux" else "pypi"
        index = os.environ.get("GOLLUM_TORCH_INDEX") or usual
        if index.lower() == "pypi":
            say("It comes from PyPI, with the other packages.")
            return
        try:
            self.pip("--no-deps", "--retries=0", "--timeout=10", f"--index-url={index}", "torch")
        except InstallError:
            say(f"PyTorch could not be had from {index}, so PyPI's build is taken.")

    def pip(self, *arguments: str) -> None:
        usual = ["--disable-pip-version-check", "--no-warn-script-location", "--no-compile"]
        pinned = ["--only-binary=:all:", "-c", "constraints.txt"]
        self.run("-m", "pip", "install", *usual, *pinned, *arguments)

    def run(self, *arguments: str, quietly: bool = False) -> None:
        """Its progress goes straight to the terminal. Its complaints are also read, for a cause."""
        complaint = []
        with subprocess.Popen(
            [str(self.python), *arguments],
            cwd=ROOT,
            stdout=subprocess.DEVNULL if quietly else sys.stderr,
            stderr=subprocess.PIPE,
            errors="replace",
        ) as process:
            for line in process.stderr or ():
                say(line.rstrip())
                complaint.append(line)
        if process.returncode:
            raise InstallError(cause_of("".join(complaint)))

    def prepare(self) -> None:
        """UMAP compiles on one core, so the packages' bytecode is made on another meanwhile."""
        packages = self.folder / ("Lib" if WINDOWS else "lib")
        bytecode = [str(self.python), "-m", "compileall", "-qq", "-x", r"site-packages.*\Wtests\W"]
        with subprocess.Popen([*bytecode, str(packages)], stderr=subprocess.DEVNULL) as compiling:
            failed = subprocess.call(self.command("prepare"), env=self.variables, stdout=sys.stderr)
            # Most of what is left is never imported, and Python compiles the rest when it is.
            compiling.terminate()
        if failed:
            raise InstallError("The packages are there, but do not start: see above.")

    def command(self, *arguments: str) -> list[str]:
        """Not `gollum-lab.exe`, which is unsigned and may be blocked."""
        return [str(self.python), "-P", "-m", "gollum_core", *arguments]

    def test(self, arguments: list[str]) -> int:
        # The tests run in two processes, whose threads would only wait for each other.
        variables = {"OMP_NUM_THREADS": "1", **self.variables}
        # They start hundreds of programs, each of which would compile the source again.
        variables.pop("PYTHONDONTWRITEBYTECODE", None)

        def start(program: str, *options: str, out: int | None = None) -> subprocess.Popen[str]:
            say(f"> {program} {' '.join(options)}")
            command = [str(self.programs / program), *options]
            return subprocess.Popen(command, cwd=ROOT, env=variables, stdout=out, text=True)

        for check in QUICK_CHECKS:
            if status := start(*check).wait():
                return status
        # On its own, mypy would leave a core idle.
        with start("mypy", out=subprocess.PIPE) as mypy, start("pytest", *arguments) as pytest:
            found, _ = mypy.communicate()
        say(f"mypy: {found.rstrip()}")
        return pytest.returncode or mypy.returncode


def has_long_paths() -> bool:
    """Only an administrator can lift Windows' limit."""
    if sys.platform != "win32":
        return True
    import winreg

    name = r"SYSTEM\CurrentControlSet\Control\FileSystem"
    try:
        with winreg.OpenKey(winreg.HKEY_LOCAL_MACHINE, name) as key:
            return bool(winreg.QueryValueEx(key, "LongPathsEnabled")[0])
    except OSError:
        return False


def lend_runtime(folder: Path) -> None:
    """Give PyTorch and numba the Visual C++ runtime, whose installer needs an administrator.

    scikit-learn and pyarrow bring its files along for their own use, pyarrow under other names.
    """
    packages, runtime = folder / "Lib" / "site-packages", folder / "runtime"
    runtime.mkdir(exist_ok=True)
    for file in [*packages.glob("sklearn/.libs/*140.dll"), *packages.glob("pyarrow.libs/msvcp*")]:
        shutil.copyfile(file, runtime / re.sub(r"(?<=_wait)-\w+", "", file.name))
    line = "import os, sys; os.add_dll_directory(os.path.join(sys.prefix, 'runtime'))\n"
    (packages / "gollum_runtime.pth").write_text(line, "ascii")


def main(arguments: list[str]) -> int:
    if sys.version_info < OLDEST_PYTHON:
        say(wrong_python())
        return 1
    environment = Environment(environment_folder())
    testing = arguments[:1] == ["test"]
    try:
        environment.install(testing=testing)
    except InstallError as error:
        say(f"The install failed. {error}")
        return 1
    except OSError as error:
        say(f"{error}\nThe install failed. {cause_of(str(error))}")
        return 1
    if testing:
        return environment.test(arguments[1:])
    command = environment.command(*arguments)
    if arguments[:1] == ["pack"]:
        command = [str(environment.python), str(ROOT / "scripts" / "make_pack.py"), *arguments[1:]]
    if not WINDOWS:
        os.execve(command[0], command, environment.variables)
    return subprocess.call(command, env=environment.variables)


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(130)
