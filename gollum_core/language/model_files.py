"""The language model's files: finding them, downloading them once, and telling their family."""

import hashlib
import io
import json
import os
import re
import sys
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, Literal

from gollum_core.campaign.records.model_settings import LANGUAGE_MODELS, default_model, is_vectors
from gollum_core.campaign.records.setup import Setup
from gollum_core.errors import ModelError
from gollum_core.utils.progress import Progress
from gollum_core.utils.wording import listing

FILES = ("config.json", "tokenizer.json", "model.safetensors")
REVISIONS = {
    "google-t5/t5-small": "df1b051c49625cf57a3d0d8d3863ed4d13564fe4",
    "nomic-ai/modernbert-embed-base": "d556a88e332558790b210f7bdbe87da2fa94a8d8",
    "HuggingFaceTB/SmolLM2-135M-Instruct": "12fd25f77366fa6b3b4b768ec3050bf629380bac",
}
"""The commits that were tested. Any other model is downloaded as it is on the day."""
PACKED = "models"
"""The folder, within a pack's Python, that has its models by name."""
_WEIGHTS = (FILES[2], f"{FILES[2]}.index.json", "pytorch_model.bin")
"""In the order that transformers prefers them. The last is read as bare tensors, never as code."""
_SHARD = re.compile(r"[\w-][\w.-]*\.safetensors")
_SHA256 = re.compile("[0-9a-f]{64}")
_HUB_NAME = re.compile(r"(\w([\w.-]{0,94}\w)?/)?\w([\w.-]{0,94}\w)?")
Pooling = Literal["mean", "first", "last"]


@dataclass(frozen=True)
class Family:
    """Where a kind of language model keeps the parts that the encoder reaches for."""

    blocks: str
    output: str
    """Within a block, the linear layer whose output is added last."""
    norm: str
    """What turns that sum, in the last block, into the last hidden state."""
    pooling: Pooling
    centred: bool = False
    """Whether the norm takes the mean off, as LayerNorm does and RMSNorm does not."""
    norm_in_block: bool = False


_BERT = Family("encoder.layer", "output.dense", "output.LayerNorm", "first", True, True)
_LLAMA = Family("layers", "mlp.down_proj", "norm", "last")
_FAMILIES = {
    "t5": Family("encoder.block", "layer.1.DenseReluDense.wo", "encoder.final_layer_norm", "mean"),
    "modernbert": Family("layers", "mlp.Wo", "final_norm", "first", centred=True),
    **dict.fromkeys(("bert", "roberta", "xlm-roberta"), _BERT),
    **dict.fromkeys(("llama", "mistral", "qwen2", "qwen3"), _LLAMA),
}


def weight_files(folder: Path) -> list[Path]:
    """The files that the model's weights should be in, or none if there is no sign of them."""
    name = next((name for name in _WEIGHTS if (folder / name).is_file()), None)
    if name is None or not name.endswith(".json"):
        return [folder / name] if name else []
    try:
        shards = sorted(set(json.loads((folder / name).read_bytes())["weight_map"].values()))
        if shards and all(_SHARD.fullmatch(shard) for shard in shards):
            return [folder / shard for shard in shards]
    except (OSError, ValueError, KeyError, TypeError, AttributeError):
        pass
    raise unusable(folder, f"{name} is damaged")


def unusable(folder: Path, cause: object) -> ModelError:
    """The error for a model whose files are there but cannot be used."""
    downloaded = folder.parent.parent
    if folder.parent.name == "snapshots" and downloaded.name.startswith("models--"):
        remedy = f"Delete the folder {downloaded}, and it is downloaded again"
    else:
        remedy = "Copy its files into that folder again"
    return ModelError(
        f"The model in {folder} cannot be loaded: {str(cause).rstrip('.')}. "
        f"{remedy}. Or choose another model."
    )


def check_download(folder: Path) -> None:
    """Where the system has links, downloaded weights link to a file named for their checksum.

    Raises ValueError if they do not have it.
    """
    for path in weight_files(folder):
        if path.is_symlink() and _SHA256.fullmatch(expected := path.readlink().name):
            with path.open("rb") as file:
                if hashlib.file_digest(file, "sha256").hexdigest() != expected:
                    raise ValueError(f"{path.name} is damaged")


def family_in(folder: Path) -> Family:
    """By the `model_type` in its config.json."""
    try:
        kind = json.loads((folder / FILES[0]).read_bytes()).get("model_type")
    except (OSError, ValueError, AttributeError) as error:
        raise unusable(folder, error) from error
    if not isinstance(kind, str) or kind not in _FAMILIES:
        raise ModelError(
            f"A model of the type “{kind}” cannot be loaded. These can: {listing(_FAMILIES, 20)}."
        )
    return _FAMILIES[kind]


def _lacking(folder: Path) -> list[str]:
    weights = weight_files(folder) or [folder / FILES[2]]
    wanted = [folder / FILES[0], folder / FILES[1], *weights]
    return [path.name for path in wanted if not path.is_file()]


def find_on_disk(model: str) -> Path | None:
    """The folder that holds the model, if it is here. This never uses the network."""
    from huggingface_hub import try_to_load_from_cache

    folder = Path(os.path.expanduser(model))  # noqa: PTH111  (an unknown user is no error)
    if os.path.isdir(folder):  # noqa: PTH112  (nor is a name that is too long)
        if missing := _lacking(folder):
            raise ModelError(f"The model folder {folder} lacks {listing(missing)}.")
        return folder.resolve()
    if not _HUB_NAME.fullmatch(model) or re.search(r"--|\.\.|\.git$", model):
        raise ModelError(f"“{model}” is neither a folder nor the name of a model.")
    if not _lacking(packed := Path(sys.prefix, PACKED, model)):
        return packed
    for revision in (REVISIONS.get(model), "main"):
        config = try_to_load_from_cache(model, FILES[0], revision=revision)
        if isinstance(config, str) and not _lacking(Path(config).parent):
            return Path(config).parent
    return None


def needs_consent(setup: Setup, approved: Collection[str]) -> bool:
    """Whether a fit would reach another computer for a model that only the campaign names."""
    if setup.capabilities.reads == "nothing":
        return False
    if setup.model in (*LANGUAGE_MODELS, default_model(), *approved):
        return False
    # On Windows, merely looking at `\\\\host\\folder` connects to that host.
    if re.match(r"\\|/[\\/?]", setup.model):
        return True
    try:
        return not is_vectors(setup.model) and find_on_disk(setup.model) is None
    except ModelError:
        return False


@contextmanager
def hub_settings() -> Iterator[None]:
    """No telemetry, and plain HTTP, which reports its progress and so can be cancelled.

    Nor is a chemist told to turn on Windows' Developer Mode for links that we do not need.
    """
    from huggingface_hub import constants

    names = [f"HF_HUB_DISABLE_{name}" for name in ("TELEMETRY", "XET", "SYMLINKS_WARNING")]
    before = {name: getattr(constants, name) for name in names}
    vars(constants).update(dict.fromkeys(names, True))
    try:
        yield
    finally:
        vars(constants).update(before)


def fetch(model: str, progress: Progress) -> Path:
    """The folder that holds the model, after downloading it if need be."""
    return find_on_disk(model) or _download(model, progress)


@hub_settings()
def _download(model: str, progress: Progress) -> Path:
    from huggingface_hub import get_hf_file_metadata, hf_hub_download, hf_hub_url
    from huggingface_hub.errors import RemoteEntryNotFoundError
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
    revision = REVISIONS.get(model)
    try:
        # Offline, this fails at once, where a download would keep trying for half a minute.
        address = hf_hub_url(model, FILES[0], revision=revision)
        get_hf_file_metadata(address, token=False, timeout=10)
        get = partial(hf_hub_download, model, revision=revision, token=False, tqdm_class=Bar)
        folder = Path(get(FILES[0])).parent
        # Before gigabytes are fetched for nothing.
        family_in(folder)
        get(FILES[1])
        for name in _WEIGHTS:
            with suppress(RemoteEntryNotFoundError):
                get(name)
                break
        for path in weight_files(folder):
            get(path.name)
    except RemoteEntryNotFoundError as error:
        raise ModelError(f"huggingface.co/{model} lacks one of {listing(FILES)}.") from error
    except ModelError:
        raise
    except Exception as error:  # the network fails in each library's own way
        raise ModelError(
            f"The language model {model} is not on this computer, and {_cause(error)}. Or copy "
            f"{listing(FILES)} from huggingface.co/{model} into a folder, and give that folder "
            "as the model: under Advanced in the app, or with --model."
        ) from error
    if missing := _lacking(folder):
        raise ModelError(f"huggingface.co/{model} lacks {listing(missing)}.")
    return folder


def _cause(error: Exception) -> str:
    """Why a download failed, and what to do."""
    from ssl import SSLCertVerificationError
    from urllib.request import getproxies

    from huggingface_hub.errors import HfHubHTTPError

    status = error.response.status_code if isinstance(error, HfHubHTTPError) else None
    if status in (401, 403, 404):
        return "huggingface.co does not offer it. Check its name, and that the site is not blocked"
    if isinstance(error, OSError) and error.errno:
        return f"the download failed ({error.strerror}). Put that right and try again"
    # By its type, since Windows words this in its own way and language.
    if _comes_from(error, SSLCertVerificationError):
        return (
            "the connection's certificate is not trusted, as behind a proxy that opens encrypted "
            "traffic. Set SSL_CERT_FILE to the file with your organisation's certificate"
        )
    if status in (None, 407) and {"http", "https", "all"} & getproxies().keys():
        return (
            "huggingface.co cannot be reached through this computer's proxy. "
            "Check the proxy's address and password in HTTPS_PROXY"
        )
    if _comes_from(error, OSError):
        return "huggingface.co cannot be reached. Connect to the internet once and try again"
    return f"the download failed ({type(error).__name__}: {error}). Try again"


def _comes_from(error: BaseException | None, kind: type[Exception]) -> bool:
    return error is not None and (isinstance(error, kind) or _comes_from(error.__context__, kind))
