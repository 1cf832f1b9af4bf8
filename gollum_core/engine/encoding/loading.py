"""A language model's weights in memory, on the fastest device that gives the CPU's answers."""

import os
from pathlib import Path
from typing import Any

import torch
from transformers import AutoConfig, AutoModel, T5EncoderModel
from transformers.utils import logging as transformers_logging

from gollum_core.language.model_files import check_download, unusable
from gollum_core.utils.progress import log

_TOLERANCE = 1e-2
_LARGEST_WEIGHT = 1e6
"""Far above any trained weight. Of random bytes read as numbers, two in five exceed it."""


def best_device() -> str:
    if chosen := os.environ.get("GOLLUM_DEVICE"):
        return chosen
    if torch.cuda.is_available():
        return "cuda"
    return "mps" if torch.mps.is_available() else "cpu"


def load_model(folder: Path) -> Any:
    """Frozen, and without any head."""
    model, device = _on_cpu(folder), best_device()
    if device == "cpu":
        return model
    ids = torch.arange(100, 140).view(2, -1)
    expected = model(input_ids=ids).last_hidden_state
    try:
        found = model.to(device)(input_ids=ids.to(device)).last_hidden_state.cpu()
        if (found - expected).norm() < _TOLERANCE * expected.norm():
            return model
        problem = "its answers differ from the CPU's"
    except (RuntimeError, AssertionError) as error:  # torch asserts that it was built for a device
        problem = str(error).partition("\n")[0]
    log.warning("The language model runs on the CPU, since %s does not work: %s", device, problem)
    del model
    return _on_cpu(folder)


def _on_cpu(folder: Path) -> Any:
    transformers_logging.set_verbosity_error()
    transformers_logging.disable_progress_bar()
    try:
        check_download(folder)
        config = AutoConfig.from_pretrained(folder, trust_remote_code=False)
        config.use_cache = False
        kind = T5EncoderModel if config.model_type == "t5" else AutoModel
        model, report = kind.from_pretrained(
            folder,
            config=config,
            dtype=torch.float32,
            # Naming it keeps the model's own config from asking for a kernel from the Hub.
            attn_implementation="sdpa",
            trust_remote_code=False,
            weights_only=True,
            output_loading_info=True,
        )
    except Exception as error:  # each file's parser has errors of its own
        raise unusable(folder, error) from error
    if missing := [name for name in report["missing_keys"] if not name.startswith("pooler.")]:
        raise unusable(folder, f"it lacks weights, such as {min(missing)}")
    model.eval().requires_grad_(False)
    for weights in model.parameters():
        if not all(abs(end) < _LARGEST_WEIGHT for end in weights.aminmax()):
            raise unusable(folder, "its weights are damaged")
    return model
