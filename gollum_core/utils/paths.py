"""Where the app's own files and the user's data are, and writing one safely."""

import os
import shutil
import sys
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import TypeVar

import platformdirs
from filelock import FileLock

from gollum_core.errors import GollumError, InputError

_T = TypeVar("_T")

ADAPTERS = "adapters"
"""The folder of the lab's adapters, within the data folder."""
CAMPAIGN_START = b"SQLite format 3"
_DRAFT = ".saving-"
_DIGITS = 12
_PAUSES = (0.02, 0.05, 0.1, 0.2, 0.5, 1, 2) if sys.platform == "win32" else ()
"""Seconds between tries. On Windows, a virus scanner or OneDrive holds a new file for a moment."""


def app_folder() -> Path:
    """The folder with `app.py`, `pages/` and `assets/`, in a wheel or in a checkout."""
    package = Path(__file__).resolve().parents[1]
    bundled = package / "_app"
    return bundled if bundled.is_dir() else package.parent


def data_folder() -> Path:
    """The folder with the user's campaigns."""
    chosen = os.environ.get("GOLLUM_HOME")
    if chosen:
        return Path(chosen).expanduser().resolve()
    return platformdirs.user_data_path("gollum-lab", appauthor=False)


def check_replaceable(path: Path) -> None:
    """Refuse to write over a campaign, a read-only file, or one that Excel holds open."""
    with explained(path):
        if not path.is_file():
            return
        with _once_free(path, lambda: path.open("rb")) as file:
            if file.read(len(CAMPAIGN_START)) == CAMPAIGN_START:
                raise InputError(
                    f"Writing to {path} would replace a campaign. Choose another name."
                )
        check_writable(path)
        _once_free(path, partial(path.open, "r+b")).close()


def check_writable(path: Path) -> None:
    """The system would let anyone replace a read-only file, and an administrator change it."""
    if not path.stat().st_mode & 0o222 or not os.access(path, os.W_OK):
        raise GollumError(f"{path} cannot be written: it is read-only.")


def write_whole(path: Path, data: bytes) -> None:
    """The file is either the old one or the new one, also after a power cut or on a full disk."""
    with explained(path):
        if path.exists() and not path.is_file():
            # A pipe or a device is written to, not replaced.
            path.write_bytes(data)
            return
        target = path.resolve()
        with _draft_for(target, data) as draft:
            check_replaceable(path)
            _once_free(path, partial(draft.replace, target))


def write_new(path: Path, data: bytes) -> bool:
    """Write a whole file where there is none, and say whether that could be done in one step.

    It cannot if another writer comes first, or on a disk without hard links.
    """
    target = path.resolve()
    with explained(path), _draft_for(target, data) as draft:
        try:
            target.hardlink_to(draft)
        except OSError:
            return False
        return True


def make_folder(path: Path) -> None:
    with explained(path, "made"):
        path.mkdir(parents=True, exist_ok=True)


def remove_stale_drafts(folder: Path) -> None:
    """Clear away what killed writers have left. One that is at work holds its draft's lock."""
    pattern = _DRAFT + "[0-9a-f]" * _DIGITS
    for found in [*folder.glob(pattern), *folder.glob(f"{pattern}.lock")]:
        lock = found.with_suffix(".lock")
        with suppress(OSError), FileLock(lock, timeout=0):
            found.with_suffix("").unlink(missing_ok=True)
            # Windows refuses this, and there the lock's release removes its file.
            lock.unlink()


@contextmanager
def explained(path: Path, verb: str = "written") -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise GollumError(f"{path} cannot be {verb}: {error.strerror}.") from error


def _once_free(path: Path, action: Callable[[], _T]) -> _T:
    """Do what Windows refuses for as long as another program has the file open."""
    if not _PAUSES:
        return action()
    for pause in (0, *_PAUSES):
        time.sleep(pause)
        with suppress(PermissionError):
            return action()
    raise GollumError(
        f"{path} cannot be written: it is open in another program, such as Excel, or you may not "
        "change it. Close it and try again, or choose another name."
    )


def _remove(path: Path) -> None:
    """What cannot be removed now is cleared away as a stale draft by the next writer."""
    with suppress(OSError):
        path.unlink()


@contextmanager
def _draft_for(target: Path, data: bytes) -> Iterator[Path]:
    """A file with the data beside the target, and open to the same people."""
    remove_stale_drafts(target.parent)
    draft = target.with_name(_DRAFT + uuid.uuid4().hex[:_DIGITS])
    lock = draft.with_suffix(".lock")
    with ExitStack() as stack:
        # Left to itself, the lock would make a folder that is missing.
        lock.touch()
        stack.callback(_remove, lock)
        # On a disk without locks, nobody can take the draft for a stale one either.
        with suppress(OSError):
            stack.enter_context(FileLock(lock))
        stack.callback(_remove, draft)
        with draft.open("xb") as file:
            _copy_access(target, draft)
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        yield draft


def _copy_access(source: Path, target: Path) -> None:
    """As far as the source exists, and the disk and the user's rights allow."""
    if sys.platform == "win32":
        return
    with suppress(OSError):
        shutil.copymode(source, target)
        held = source.stat()
        os.chown(target, -1, held.st_gid)
        os.chown(target, held.st_uid, -1)
