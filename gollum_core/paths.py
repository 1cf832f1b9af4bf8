"""Where the app's own files and the user's data are."""

import os
from pathlib import Path

import platformdirs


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
