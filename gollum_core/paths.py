"""Where the app's own files and the user's data are, and writing one safely."""

import os
import uuid
from pathlib import Path

import platformdirs

from gollum_core.errors import GollumError


def app_folder() -> Path:
    """The folder with `app.py`, `pages/` and `assets/`, in a wheel or in a checkout."""
    package = Path(__file__).resolve().parent
    bundled = package / "_app"
    return bundled if bundled.is_dir() else package.parent


def data_folder() -> Path:
    """The folder with the user's campaigns."""
    chosen = os.environ.get("GOLLUM_HOME")
    if chosen:
        return Path(chosen).expanduser().resolve()
    return platformdirs.user_data_path("gollum-lab", appauthor=False)


def write_whole(path: Path, data: bytes) -> None:
    """The file is either the old one or the new one, also after a power cut or on a full disk."""
    try:
        if path.exists() and not path.is_file():
            # A pipe or a device is written to, not replaced.
            path.write_bytes(data)
            return
        path = path.resolve()
        draft = path.with_name(f".saving-{uuid.uuid4().hex[:12]}")
        try:
            with draft.open("xb") as file:
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise GollumError(f"{path} cannot be written: {error.strerror}.") from error
