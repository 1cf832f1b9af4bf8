"""The settings under “Advanced”, and the language models on offer there."""

import os
from dataclasses import dataclass, field, fields
from numbers import Integral, Real

from gollum_core.campaign.records.methods import ACQUISITIONS, METHODS, PLACES, Method
from gollum_core.errors import InputError
from gollum_core.utils.wording import listing

MAX_SEED = 2**31 - 1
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


@dataclass(frozen=True, kw_only=True)
class ModelSettings:
    """`Setup` inherits these, so that a file and the history keep each on its own."""

    model: str = field(default_factory=default_model)
    method: str = "gollum"
    acquisition: str = "logei"
    adapted_share: float = 0.25
    adapted_place: str = "top"
    """Which of the language model's blocks the paper's LoRA methods train."""
    seed: int = 0

    @staticmethod
    def of(source: object) -> "ModelSettings":
        """The settings among the attributes of a setup, a trial or a command's options."""
        names = (each.name for each in fields(ModelSettings))
        return ModelSettings(**{name: getattr(source, name) for name in names})

    @property
    def capabilities(self) -> Method:
        return METHODS[self.method]

    def check(self) -> None:
        if not self.model.strip():
            raise InputError("Give the language model's name, or the folder that holds it.")
        for what, chosen, known in (
            ("method", self.method, METHODS),
            ("acquisition", self.acquisition, ACQUISITIONS),
            ("place for the adapted blocks", self.adapted_place, PLACES),
        ):
            if chosen not in known:
                raise InputError(f"There is no {what} “{chosen}”. There are: {listing(known, 20)}.")
        seed, share = self.seed, self.adapted_share
        if not isinstance(seed, Integral) or not 0 <= seed <= MAX_SEED:
            raise InputError(f"The seed is a whole number from 0 to {MAX_SEED:,}, not {seed}.")
        if not isinstance(share, Real) or not 0 < share <= 1:
            raise InputError(f"The share of adapted blocks is above 0 and at most 1, not {share}.")
