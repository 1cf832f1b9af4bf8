"""The language models on offer. Any other of the same families can be named."""

import os
from dataclasses import dataclass

DEFAULT_MODEL = "google-t5/t5-small"


@dataclass(frozen=True)
class LanguageModel:
    label: str
    megabytes: int
    """To download."""
    slowness: float
    """The time that it takes to read a text, against the default."""


LANGUAGE_MODELS = {
    "google-t5/t5-small": LanguageModel("T5-small", 242, 1),
    "google-t5/t5-base": LanguageModel("T5-base", 892, 4.4),
    "google/flan-t5-base": LanguageModel("Flan-T5-base", 990, 5.4),
    "google-bert/bert-base-cased": LanguageModel("BERT", 436, 4.2),
    "nomic-ai/modernbert-embed-base": LanguageModel("ModernBERT", 596, 5.7),
    "HuggingFaceTB/SmolLM2-135M-Instruct": LanguageModel("SmolLM2", 269, 5.4),
}


def is_vectors(model: str) -> bool:
    """Whether it is a file of embeddings that were made elsewhere."""
    return model.lower().endswith(".csv")


def default_model() -> str:
    return os.environ.get("GOLLUM_MODEL") or DEFAULT_MODEL
