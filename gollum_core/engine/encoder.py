"""T5's encoder, frozen: tokens in, and out comes all that an adapter on its last layer needs."""

import itertools
import threading
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import torch
from torch import Tensor
from transformers import AutoConfig, AutoTokenizer, T5EncoderModel
from transformers.utils import logging as transformers_logging

from gollum_core.engine.cache import DiskCache, MemoryCache
from gollum_core.engine.weights import fetch
from gollum_core.errors import ModelError
from gollum_core.progress import Progress, with_time_left

MAX_TOKENS = 512
_MAX_CONTEXT_TOKENS = 384
BATCH_TOKENS = 1_024


class Tokens(NamedTuple):
    """A line's token IDs, after the `start` tokens of its context. Only its own are pooled."""

    ids: tuple[int, ...]
    start: int


@dataclass(frozen=True)
class Frozen:
    """What the frozen layers make of some lines: one row a token, or one a line if `pooled`.

    A token's last hidden state is `norm(residual + adapter(inputs))`. Pooled rows were divided
    by their frozen norm and averaged, which is exact until the adapter changes that norm.
    """

    inputs: Tensor
    residual: Tensor
    lengths: Tensor
    pooled: bool
    norm: Any

    def embeddings(self, update: Tensor | None = None) -> Tensor:
        """One a line: pretrained, or with an adapter's `update` to each row."""
        states = self.residual if update is None else self.residual + update
        return self._means(self.norm.weight * states if self.pooled else self.norm(states))

    def pooled_inputs(self) -> Tensor:
        """The inputs as a pooled cache would hold them."""
        return self.inputs if self.pooled else self._means(self.inputs / _size(self.residual))

    def split(self, counts: Sequence[int]) -> list["Frozen"]:
        """Into groups of so many lines."""
        lengths = torch.split(self.lengths, list(counts))
        rows = [int(each.sum()) for each in lengths]
        parts = zip(
            *(torch.split(t, rows) for t in (self.inputs, self.residual)), lengths, strict=True
        )
        return [replace(self, inputs=a, residual=b, lengths=c) for a, b, c in parts]

    def _means(self, rows: Tensor) -> Tensor:
        owner = torch.repeat_interleave(self.lengths)
        sums = rows.new_zeros(len(self.lengths), rows.shape[1]).index_add(0, owner, rows)
        return sums / self.lengths[:, None]


def _size(residual: Tensor) -> Tensor:
    return residual.square().mean(-1, keepdim=True).sqrt()


class Encoder:
    """No fit changes the model, so any number can share it."""

    def __init__(self, folder: Path, revision: str) -> None:
        transformers_logging.set_verbosity_error()
        transformers_logging.disable_progress_bar()
        try:
            kind = AutoConfig.from_pretrained(folder, trust_remote_code=False).model_type
            if kind != "t5":
                raise ValueError(f"it is a {kind} model, and only T5 models work")
            self.tokenizer = AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
            self.model = T5EncoderModel.from_pretrained(
                folder, dtype=torch.float32, use_safetensors=True
            )
        except Exception as error:  # each file's parser has errors of its own
            raise ModelError(f"The model in {folder} cannot be loaded: {error}") from error
        self.model.eval().requires_grad_(False)
        self.revision = revision
        self.target = f"encoder.block.{len(self.model.encoder.block) - 1}.layer.1.DenseReluDense.wo"
        self.lock = threading.RLock()
        """Held while hooks listen to the model, or the memory cache is in use."""
        self.memory = MemoryCache()

    def tokenize(self, context: str, texts: Sequence[str]) -> list[Tokens]:
        """Token IDs that differ wherever two entries of `texts` do, or are repeated.

        The tokenizer reads `10²` as `102`, and long texts are cut, so twins get a number added.
        """

        def ids(batch: Sequence[str]) -> list[list[int]]:
            return list(self.tokenizer(list(batch), add_special_tokens=False)["input_ids"])

        before = ids([context])[0][:_MAX_CONTEXT_TOKENS]
        room = MAX_TOKENS - len(before) - 1
        seen: dict[Tokens, None] = {}
        twins: defaultdict[tuple[int, ...], int] = defaultdict(lambda: 1)
        for own in ids(texts):
            suffix: list[int] = []
            while True:
                body = own[: room - len(suffix)] + suffix
                tokens = Tokens((*before, *body, self.tokenizer.eos_token_id), len(before))
                if tokens not in seen:
                    break
                twins[tuple(own[:room])] += 1
                suffix = ids([f"(variant {twins[tuple(own[:room])]})"])[0]
            seen[tokens] = None
        return list(seen)

    def freeze(self, lines: Sequence[Tokens], *, pooled: bool, progress: Progress) -> Frozen:
        """Run the frozen layers on the lines that the cache does not hold."""
        cache = DiskCache(self.revision) if pooled else self.memory
        with self.lock:
            found = {line: rows for line in lines if (rows := cache.get(line)) is not None}
            missing = [line for line in dict.fromkeys(lines) if line not in found]
            for batch in in_batches(missing, progress, BATCH_TOKENS if pooled else 0):
                for line, rows in zip(batch, self._run(batch, pooled), strict=True):
                    found[line] = rows
                    cache.put(line, rows)
        lengths = torch.tensor([len(found[line]) for line in lines])
        width = self.model.config.d_ff
        inputs = torch.cat([found[line][:, :width] for line in lines])
        residual = torch.cat([found[line][:, width:] for line in lines])
        return Frozen(inputs, residual, lengths, pooled, self.model.encoder.final_layer_norm)

    def _run(self, batch: Sequence[Tokens], pooled: bool) -> list[Tensor]:
        seen: dict[str, Tensor] = {}
        hooks = [
            self.model.get_submodule(self.target).register_forward_pre_hook(
                lambda _, args: seen.update(inputs=args[0])
            ),
            self.model.encoder.final_layer_norm.register_forward_pre_hook(
                lambda _, args: seen.update(residual=args[0])
            ),
        ]
        try:
            self.model(input_ids=torch.tensor([line.ids for line in batch]))
        finally:
            for hook in hooks:
                hook.remove()
        states = torch.cat([seen["inputs"], seen["residual"]], -1)
        if pooled:
            states /= _size(seen["residual"])
        own = [rows[line.start :] for line, rows in zip(batch, states, strict=True)]
        return [rows.mean(0, keepdim=True) if pooled else rows.clone() for rows in own]


def in_batches(lines: Sequence[Tokens], progress: Progress, tokens: int) -> Iterator[list[Tokens]]:
    """Lines of one length together, so that none is padded, with the time left as progress."""
    total, done = sum(len(line.ids) for line in lines), 0
    report = with_time_left(progress, "Reading the conditions")
    ordered = sorted(lines, key=lambda line: len(line.ids))
    for length, group in itertools.groupby(ordered, lambda line: len(line.ids)):
        while batch := list(itertools.islice(group, max(1, tokens // length))):
            report(done / total)
            yield batch
            done += length * len(batch)


def load_encoder(model: str, progress: Progress) -> Encoder:
    """The encoder for a model's name or folder. The last one used stays loaded."""
    folder = fetch(model, progress)
    progress("Loading the language model", 0)
    # A downloaded model's folder is named for its revision; a user's own may be written over.
    return _load(folder, (folder / "model.safetensors").stat().st_mtime_ns)


@lru_cache(maxsize=1)
def _load(folder: Path, modified: int) -> Encoder:
    return Encoder(folder, f"{folder} {modified}")
