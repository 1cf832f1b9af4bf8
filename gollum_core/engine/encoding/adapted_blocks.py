"""LoRA on whole blocks of the language model, above a cache of the frozen blocks beneath them."""

import copy
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any

import torch
from peft import LoraConfig, inject_adapter_in_model
from torch import Tensor, nn
from torch.utils.checkpoint import checkpoint

from gollum_core.campaign.records.model_settings import ModelSettings
from gollum_core.engine.encoding.encoder import READING, Encoder
from gollum_core.engine.encoding.tokens import Tokens, in_batches
from gollum_core.utils.progress import Progress, silent, with_time_left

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


def round_seed(seed: int, results: int) -> int:
    """Each round starts from other random weights, as in the paper."""
    return seed + 1_000_003 * results


@contextmanager
def seeded(seed: int) -> Iterator[None]:
    """Random weights and dropout follow from the seed, on any device."""
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(seed)
        yield


class _ReachedError(Exception):
    """Ends a pass through the model at the block whose input is wanted."""


class AdaptedBlocks(nn.Module):
    """A copy of the blocks from the first adapted one upward, with fresh adapters."""

    def __init__(self, encoder: Encoder, settings: ModelSettings) -> None:
        super().__init__()
        self._encoder = encoder
        adapted = adapted_blocks(
            len(encoder.blocks), settings.adapted_share, settings.adapted_place
        )
        self._first = adapted.start
        self._calls: dict[int, list[tuple[Any, Any]]] = {}
        with encoder.lock:
            self.blocks = copy.deepcopy(encoder.blocks[self._first :])
        config = lora_config(linear_layers(self.blocks, range(len(adapted))))
        inject_adapter_in_model(config, self.blocks)

    def train(self, mode: bool = True) -> "AdaptedBlocks":
        """Only LoRA's dropout: the model's own could not act on the cached blocks."""
        for name, module in self.blocks.named_modules():
            module.training = mode and ".lora_dropout" in name
        return self

    def lora_weights(self) -> dict[str, Tensor]:
        """All that training changes, for `load_state_dict`."""
        return {name: weight for name, weight in self.state_dict().items() if ".lora_" in name}

    def forward(self, texts: Sequence[Tokens], progress: Progress = silent) -> Tensor:
        """Each text's pooled last hidden states, as texts × width, on the CPU."""
        distinct = list(dict.fromkeys(texts))
        size = sum(len(text.ids) for text in distinct) * len(self.blocks)
        found: dict[Tokens, Tensor] = {}
        report = with_time_left(progress, READING)
        for batch in in_batches(distinct):
            report(len(found) / len(distinct))
            states = self._frozen(batch)
            if torch.is_grad_enabled() and size > _MAX_KEPT:
                pooled = checkpoint(self._pooled, states, batch[0], use_reentrant=False)
            else:
                pooled = self._pooled(states, batch[0])
            found.update(zip(batch, pooled.cpu(), strict=True))
        return torch.stack([found[text] for text in texts])

    def _pooled(self, states: Tensor, like: Tokens) -> Tensor:
        encoder = self._encoder
        for block, (arguments, options) in zip(
            self.blocks, self._calls[len(like.ids)], strict=True
        ):
            output = block(states, *arguments, **options)
            states = output[0] if isinstance(output, tuple) else output
        states = states if encoder.family.norm_in_block else encoder.last_norm(states)
        return states[:, encoder.taken(like)].mean(1)

    def _frozen(self, batch: Sequence[Tokens]) -> Tensor:
        encoder = self._encoder

        def stop(block: nn.Module, arguments: tuple[Tensor, ...]) -> None:
            raise _ReachedError(arguments[0])

        with encoder.lock:
            self._listen(batch[0])
            found = {t: s for t in batch if (s := encoder.memory.get((t, self._first))) is not None}
            if missing := [text for text in batch if text not in found]:
                try:
                    with encoder.blocks[self._first].register_forward_pre_hook(stop):
                        encoder.run(missing)
                except _ReachedError as reached:
                    for text, rows in zip(missing, reached.args[0], strict=True):
                        found[text] = rows.clone()
                        encoder.memory[(text, self._first)] = found[text]
        return torch.stack([found[text] for text in batch])

    def _listen(self, text: Tokens) -> None:
        """Note what the model itself hands each block for a text of this length.

        That is the masks, rotary angles or position bias, which differ between families, and
        which a block silently does without.
        """
        if len(text.ids) in self._calls:
            return
        calls: list[tuple[Any, Any]] = []
        with ExitStack() as hooks:
            for block in self._encoder.blocks[self._first :]:
                note = block.register_forward_pre_hook(
                    lambda _, given, named: calls.append((given[1:], named)), with_kwargs=True
                )
                hooks.enter_context(note)
            self._encoder.run([text])
        self._calls[len(text.ids)] = calls
