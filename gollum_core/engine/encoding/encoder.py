"""A frozen language model: tokens in, and out comes all that an adapter on its last layer needs."""

import copy
import threading
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from functools import lru_cache
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from gollum_core.engine.encoding.cache import DiskCache, memory_cache
from gollum_core.engine.encoding.frozen import Frozen, Norm
from gollum_core.engine.encoding.loading import load_model
from gollum_core.engine.encoding.tokens import MAX_TOKENS, Tokens, Vocabulary, in_batches
from gollum_core.errors import ModelError
from gollum_core.language.model_files import Pooling, family_in, fetch, unusable, weight_files
from gollum_core.utils import cluster
from gollum_core.utils.progress import Progress, silent, with_time_left

READING = "Reading the conditions"
_MOST_SINGLY = 100
"""Read on its own, a line gives the same bits in any company, but takes several times as long."""
_pooling: ContextVar[Pooling | None] = ContextVar("pooling", default=None)


class Encoder:
    """No fit changes the model, so any number can share it."""

    def __init__(self, name: str, folder: Path, revision: str) -> None:
        self.name, self.revision = name, revision
        self.family = family = family_in(folder)
        self.pooling = family.pooling
        self.model = load_model(folder)
        # RoBERTa keeps two positions to itself.
        longest = getattr(self.model.config, "max_position_embeddings", MAX_TOKENS + 2) - 2
        try:
            breaks = self.model.config.model_type != "t5"
            self.vocabulary = Vocabulary(folder / "tokenizer.json", longest, line_breaks=breaks)
        except Exception as error:  # the parser has no error of its own
            raise unusable(folder, f"tokenizer.json is damaged ({error})") from error
        self.blocks = self.model.get_submodule(family.blocks)
        self.target = f"{family.blocks}.{len(self.blocks) - 1}.{family.output}"
        self._layer = self.model.get_submodule(self.target)
        owner = self.blocks[-1] if family.norm_in_block else self.model
        self.last_norm = norm = owner.get_submodule(family.norm)
        bias = getattr(norm, "bias", None)
        epsilon = norm.eps if family.centred else norm.variance_epsilon
        self._norm = Norm(
            norm.weight.cpu(), 0 if bias is None else bias.cpu(), epsilon, family.centred
        )
        self.lock = threading.RLock()
        """Held while hooks listen to the model, or the memory cache is in use."""
        self.memory = memory_cache()

    def pooled_by(self, pooling: Pooling) -> "Encoder":
        other = copy.copy(self)
        other.pooling, other.revision = pooling, f"{self.revision} {pooling}"
        other.memory = memory_cache()
        return other

    def taken(self, line: Tokens) -> slice:
        """The tokens whose mean is the line's embedding."""
        if self.pooling == "mean":
            return slice(line.start, None)
        return slice(1) if self.pooling == "first" else slice(-1, None)

    def run(self, batch: Sequence[Tokens]) -> None:
        """Take lines of one length through the model, for whichever hooks are listening."""
        self.model(input_ids=torch.tensor([line.ids for line in batch], device=self.model.device))

    def freeze(self, lines: Sequence[Tokens], *, pooled: bool, progress: Progress) -> Frozen:
        """Run the frozen layers on the lines that the cache does not hold."""
        cache = DiskCache(self.revision) if pooled else self.memory
        with self.lock:
            found = {line: rows for line in lines if (rows := cache.get(line)) is not None}
            missing = [line for line in dict.fromkeys(lines) if line not in found]
            total, done = sum(len(line.ids) for line in missing), 0
            report = with_time_left(progress, READING)
            if missing:
                report(0)
            batches = list(in_batches(missing, singly=not pooled and len(lines) <= _MOST_SINGLY))
            for batch, states in self._read(batches, pooled):
                for line, rows in zip(batch, states, strict=True):
                    found[line] = rows
                    cache[line] = rows
                    done += len(line.ids)
                report(done / total)
        lengths = torch.tensor([len(found[line]) for line in lines])
        width = self._layer.in_features
        inputs = torch.cat([found[line][:, :width] for line in lines])
        residual = torch.cat([found[line][:, width:] for line in lines])
        return Frozen(inputs, residual, lengths, pooled, self._norm)

    def _read(
        self, batches: Sequence[list[Tokens]], pooled: bool
    ) -> Iterator[tuple[list[Tokens], list[Tensor]]]:
        if not pooled or not cluster.is_used():
            yield from ((batch, self.states(batch, pooled)) for batch in batches)
            return
        jobs = ((self.name, self.pooling, self.signature, batch) for batch in batches)
        for place, rows in cluster.spread(_read_elsewhere, jobs):
            yield batches[place], list(torch.split(torch.tensor(rows), 1))

    @property
    def signature(self) -> bytes:
        """Tells this model from another that a worker has under the same name."""
        return bytes(self._layer.weight[0].cpu().numpy().tobytes())

    def states(self, batch: Sequence[Tokens], pooled: bool) -> list[Tensor]:
        """For each line, rows of the adapted layer's input beside the last norm's."""
        seen: list[Tensor] = []
        with self.lock, ExitStack() as hooks:
            for layer in (self._layer, self.last_norm):
                hooks.enter_context(layer.register_forward_pre_hook(lambda _, a: seen.append(a[0])))
            self.run(batch)
        found = []
        for line, inputs, residual in zip(batch, *(each.cpu() for each in seen), strict=True):
            inputs, residual = inputs[self.taken(line)], residual[self.taken(line)]
            rows = torch.cat([inputs, residual], -1)
            found.append(rows.div_(self._norm.divisors(residual)).mean(0, True) if pooled else rows)
        return found


def _read_elsewhere(
    model: str, pooling: Pooling, signature: bytes, batch: Sequence[Tokens]
) -> NDArray[np.float32]:
    with pooled_by(pooling):
        encoder = load_encoder(model, silent)
    if encoder.signature != signature:
        raise ModelError(f"A worker's copy of {model} differs from this computer's.")
    return torch.cat(encoder.states(batch, pooled=True)).numpy()


@contextmanager
def pooled_by(pooling: Pooling | None) -> Iterator[None]:
    """For benchmarks: within this, encoders pool in this way and not in their family's."""
    token = _pooling.set(pooling)
    try:
        yield
    finally:
        _pooling.reset(token)


def load_encoder(model: str, progress: Progress) -> Encoder:
    """The encoder for a model's name or folder. The last one used stays loaded."""
    folder = fetch(model, progress)
    progress("Loading the language model", 0)
    # A downloaded model's folder is named for its revision; a user's own may be written over.
    encoder = _load(model, folder, max(path.stat().st_mtime_ns for path in weight_files(folder)))
    pooling = _pooling.get() or encoder.pooling
    return encoder if pooling == encoder.pooling else encoder.pooled_by(pooling)


@lru_cache(maxsize=1)
def _load(model: str, folder: Path, modified: int) -> Encoder:
    _load.cache_clear()  # The last model goes first, since two may not fit.
    return Encoder(model, folder, f"{folder} {modified}")
