"""Finds the language model on disk, and downloads it the first time."""

import io
import os
import re
from collections.abc import Collection
from pathlib import Path
from typing import Any

from gollum_core.campaign.methods import METHODS
from gollum_core.campaign.records import DEFAULT_MODEL, Setup, default_model
from gollum_core.errors import ModelError, listing
from gollum_core.progress import Progress

FILES = ("config.json", "tokenizer.json", "model.safetensors")
_HUB_NAME = re.compile(r"(\w([\w.-]{0,94}\w)?/)?\w([\w.-]{0,94}\w)?")

# Read when huggingface_hub is first imported. Plain HTTP downloads report their progress from
# Python, and so can be cancelled.
os.environ.setdefault("HF_HUB_DISABLE_XET", "1")
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")


def find_on_disk(model: str) -> Path | None:
    """The folder that holds the model, if it is here. This never uses the network."""
    from huggingface_hub import try_to_load_from_cache

    folder = Path(os.path.expanduser(model))  # noqa: PTH111  (an unknown user is no error)
    if os.path.isdir(folder):  # noqa: PTH112  (nor is a name that is too long)
        if missing := [name for name in FILES if not (folder / name).is_file()]:
            raise ModelError(f"The model folder {folder} lacks {listing(missing)}.")
        return folder.resolve()
    if not _HUB_NAME.fullmatch(model) or re.search(r"--|\.\.|\.git$", model):
        raise ModelError(f"“{model}” is neither a folder nor the name of a model.")
    cached = [try_to_load_from_cache(model, name) for name in FILES]
    return Path(str(cached[0])).parent if all(isinstance(p, str) for p in cached) else None


def needs_consent(setup: Setup, approved: Collection[str]) -> bool:
    """Whether a fit would reach another computer for a model that only the campaign names."""
    if METHODS[setup.method].reads == "nothing":
        return False
    if setup.model in (DEFAULT_MODEL, default_model(), *approved):
        return False
    try:
        # On Windows, merely looking at `\\\\host\\folder` connects to that host.
        return bool(re.match(r"\\|/[\\/?]", setup.model)) or find_on_disk(setup.model) is None
    except ModelError:
        return False


def fetch(model: str, progress: Progress) -> Path:
    """The folder that holds the model, after downloading it if need be."""
    if folder := find_on_disk(model):
        return folder
    from huggingface_hub import get_hf_file_metadata, hf_hub_download, hf_hub_url
    from huggingface_hub.errors import HfHubHTTPError
    from tqdm import tqdm

    class Bar(tqdm):  # type: ignore[misc]
        def __init__(self, *args: Any, **kwargs: Any) -> None:
            kwargs.pop("name", None)
            super().__init__(*args, **kwargs | {"disable": False, "file": io.StringIO()})

        def update(self, n: float = 1) -> None:
            super().update(n)
            if self.total and self.total > 10**7:
                size = f"{self.n / 10**6:,.0f} of {self.total / 10**6:,.0f} MB"
                progress(f"Downloading the language model, once: {size}", self.n / self.total)

    progress("Downloading the language model, once", 0)
    try:
        # Offline, this fails at once, where a download would keep trying for half a minute.
        get_hf_file_metadata(hf_hub_url(model, FILES[0]), token=False, timeout=10)
        paths = [hf_hub_download(model, name, token=False, tqdm_class=Bar) for name in FILES]
    except Exception as error:  # the network fails in each library's own way
        if isinstance(error, HfHubHTTPError) and error.response.status_code in (401, 403, 404):
            cause = "huggingface.co does not offer it. Check its name"
        elif isinstance(error, OSError) and error.errno:
            cause = f"the download failed ({error.strerror}). Put that right and try again"
        else:
            cause = "huggingface.co cannot be reached. Connect to the internet once and try again"
        raise ModelError(
            f"The language model {model} is not on this computer, and {cause}. Or copy "
            f"{listing(FILES)} from huggingface.co/{model} into a folder, and give that folder "
            "as the model: under Advanced in the app, or with --model."
        ) from error
    return Path(paths[0]).parent
