"""The methods and the ways of picking, in the chemist's words."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Method:
    label: str
    about: str
    reads: Literal["lines", "whole text", "nothing"]
    """What goes through the language model."""
    adapts_blocks: bool = False
    """Whether it trains whole blocks of the language model, which takes minutes."""


METHODS = {
    "gollum": Method(
        "GOLLuM Lab (recommended)",
        "Finetunes the language model on your template's lines, and also compares amounts and "
        "structures.",
        "lines",
    ),
    "no-finetuning": Method(
        "GOLLuM Lab without finetuning", "The language model stays as pretrained.", "lines"
    ),
    "no-language-model": Method(
        "GOLLuM Lab without the language model",
        "Compares levels, amounts and structures. The template is not used.",
        "nothing",
    ),
    "paper": Method(
        "Paper: finetuning and projection",
        "The published recipe in full. Its intervals are too narrow.",
        "whole text",
        adapts_blocks=True,
    ),
    "paper-lora": Method(
        "Paper: finetuning only",
        "The published recipe without its projection layer. Its intervals may be too narrow.",
        "whole text",
        adapts_blocks=True,
    ),
    "paper-projection": Method(
        "Paper: projection only",
        "Trains a layer on top of the pretrained language model. Its intervals are too narrow.",
        "whole text",
    ),
    "frozen": Method(
        "Paper: pretrained only", "Uses the pretrained language model as it is.", "whole text"
    ),
    "descriptors": Method(
        "Fingerprints",
        "Compares reaction or molecule fingerprints, and else levels and amounts.",
        "nothing",
    ),
    "random": Method("Random picks", "Learns nothing and predicts nothing.", "nothing"),
}

ACQUISITIONS = {
    "logei": "Balanced: the largest expected gain over your best",
    "pi": "Cautious: the best chance of beating your best",
    "ucb": "Adventurous: the highest best case",
    "thompson": "Varied: each run by its chance of being the best",
}
ACQUISITION_NAMES = {
    "logei": "log expected improvement",
    "pi": "probability of improvement",
    "ucb": "upper confidence bound",
    "thompson": "Thompson sampling",
}

PLACES = ("top", "bottom")
MAX_TRAINING_ROWS = 400
PAPER_STEPS = 60
"""By then the paper's falling learning rates have spent 95% of their sum."""
