"""Where each kind of language model keeps the parts that the encoder reaches for."""

from dataclasses import dataclass
from typing import Literal

from gollum_core.errors import ModelError
from gollum_core.utils.wording import listing

Pooling = Literal["mean", "first", "last"]


@dataclass(frozen=True)
class Family:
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


def family_of(kind: object) -> Family:
    """By the `model_type` of a model's config.json."""
    if not isinstance(kind, str) or kind not in _FAMILIES:
        raise ModelError(
            f"A model of the type “{kind}” cannot be loaded. These can: {listing(_FAMILIES, 20)}."
        )
    return _FAMILIES[kind]
