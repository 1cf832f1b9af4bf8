"""LoRA on whole blocks of T5, above a cache of the frozen blocks beneath them."""

import copy
from collections.abc import Iterable, Sequence

import torch
from peft import LoraConfig, inject_adapter_in_model
from torch import Tensor, nn
from torch.utils.checkpoint import checkpoint

from gollum_core.engine.encoder import BATCH_TOKENS, Encoder, Tokens, in_batches
from gollum_core.progress import Progress, silent

_MAX_KEPT = 15_000
"""Tokens × blocks whose activations, 60 KB each, are kept for the gradient and not recomputed."""


def lora_config(targets: Sequence[str]) -> LoraConfig:
    return LoraConfig(
        r=4, lora_alpha=16, lora_dropout=0.2, use_rslora=True, target_modules=list(targets)
    )


def adapted_blocks(total: int, share: float, place: str) -> range:
    count = max(1, round(share * total))
    return range(total - count, total) if place == "top" else range(count)


def linear_layers(blocks: nn.Module, numbers: Iterable[int]) -> list[str]:
    return [
        name
        for number in numbers
        for name, layer in blocks.get_submodule(str(number)).named_modules(prefix=str(number))
        if isinstance(layer, nn.Linear)
    ]


class AdaptedBlocks(nn.Module):
    """A copy of the blocks from the first adapted one upward, with fresh adapters."""

    def __init__(self, encoder: Encoder, share: float, place: str) -> None:
        super().__init__()
        self._encoder = encoder
        blocks = encoder.model.encoder.block
        adapted = adapted_blocks(len(blocks), share, place)
        self._first = adapted.start
        self.blocks = copy.deepcopy(blocks[self._first :])
        config = lora_config(linear_layers(self.blocks, range(len(adapted))))
        inject_adapter_in_model(config, self.blocks)

    def train(self, mode: bool = True) -> "AdaptedBlocks":
        """Only LoRA's dropout: T5's own could not act on the cached blocks."""
        for name, module in self.blocks.named_modules():
            module.training = mode and ".lora_dropout" in name
        return self

    def forward(self, texts: Sequence[Tokens], progress: Progress = silent) -> Tensor:
        """The mean of each text's last hidden states."""
        distinct = list(dict.fromkeys(texts))
        size = sum(len(text.ids) for text in distinct) * len(self.blocks)
        found: dict[Tokens, Tensor] = {}
        for batch in in_batches(distinct, progress, BATCH_TOKENS):
            states = self._frozen(batch)
            if torch.is_grad_enabled() and size > _MAX_KEPT:
                pooled = checkpoint(self._pooled, states, use_reentrant=False)
            else:
                pooled = self._pooled(states)
            found.update(zip(batch, pooled, strict=True))
        return torch.stack([found[text] for text in texts])

    def _pooled(self, states: Tensor) -> Tensor:
        norm = self._encoder.model.encoder.final_layer_norm
        pooled: Tensor = norm(self._through(self.blocks, states)).mean(1)
        return pooled

    def _frozen(self, batch: Sequence[Tokens]) -> Tensor:
        encoder, stack = self._encoder, self._encoder.model.encoder
        with encoder.lock:
            found = {t: s for t in batch if (s := encoder.memory.get((t, self._first))) is not None}
            if missing := [text for text in batch if text not in found]:
                states = stack.embed_tokens(torch.tensor([text.ids for text in missing]))
                states = self._through(stack.block[: self._first], states)
                for text, rows in zip(missing, states, strict=True):
                    found[text] = rows.clone()
                    encoder.memory.put((text, self._first), found[text])
        return torch.stack([found[text] for text in batch])

    def _through(self, blocks: Iterable[nn.Module], states: Tensor) -> Tensor:
        # Only the first block owns the position bias. Without it, the others would use zeros.
        attention = self._encoder.model.encoder.block[0].layer[0].SelfAttention
        bias = attention.compute_bias(states.shape[1], states.shape[1])
        for block in blocks:
            states = block(states, None, bias)[0]
        return states
