"""T5's encoder with a LoRA adapter on its last layer, and a cache of all that lies below it."""

import threading
import time
from collections import OrderedDict, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import torch
from peft import LoraConfig, inject_adapter_in_model
from torch import Tensor
from transformers import AutoConfig, AutoTokenizer, T5EncoderModel
from transformers.utils import logging as transformers_logging

from gollum_core.engine.weights import fetch
from gollum_core.errors import ModelError
from gollum_core.progress import Progress, duration

RANK = 4
MAX_TOKENS = 512
_MAX_CONTEXT_TOKENS = 384
_CACHE_BYTES = 400 * 2**20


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
    owner: Tensor
    lengths: Tensor
    pooled: bool


class Encoder:
    """Hold `lock` throughout a fit: the adapter is state that all fits share."""

    def __init__(self, folder: Path) -> None:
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
        self.target = f"encoder.block.{len(self.model.encoder.block) - 1}.layer.1.DenseReluDense.wo"
        config = LoraConfig(r=RANK, lora_alpha=RANK, target_modules=[self.target])
        with torch.random.fork_rng(devices=[]):
            inject_adapter_in_model(config, self.model)
        self.model.eval()
        self._adapted = self.model.get_submodule(self.target)
        self.down: torch.nn.Linear = self._adapted.lora_A["default"]
        self.up: torch.nn.Linear = self._adapted.lora_B["default"]
        self.lock = threading.RLock()
        self._cache: OrderedDict[tuple[Tokens, bool], tuple[Tensor, Tensor]] = OrderedDict()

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
        missing = [line for line in dict.fromkeys(lines) if (line, pooled) not in self._cache]
        total, done, began = sum(len(line.ids) for line in missing), 0, time.monotonic()
        for line in missing:
            spent = time.monotonic() - began
            left = (
                f", about {duration(spent * (total - done) / done)} left"
                if spent > 2 and done
                else ""
            )
            progress(f"Reading the conditions{left}", done / total)
            self._cache[line, pooled] = self._run(line, pooled)
            done += len(line.ids)

        for line in lines:
            self._cache.move_to_end((line, pooled))
        inputs, residual = zip(*(self._cache[line, pooled] for line in lines), strict=True)
        held = sum(a.nbytes + b.nbytes for a, b in self._cache.values())
        while held > _CACHE_BYTES:
            held -= sum(part.nbytes for part in self._cache.popitem(last=False)[1])
        lengths = torch.tensor([len(rows) for rows in inputs])
        owner = torch.repeat_interleave(lengths)
        return Frozen(torch.cat(inputs), torch.cat(residual), owner, lengths, pooled)

    def embed(self, frozen: Frozen, update: Tensor | None = None) -> Tensor:
        """One embedding a line: pretrained, or with the adapter's `update` to each row."""
        states = frozen.residual if update is None else frozen.residual + update
        norm = self.model.encoder.final_layer_norm
        rows: Tensor = norm.weight * states if frozen.pooled else norm(states)
        sums = rows.new_zeros(len(frozen.lengths), rows.shape[1]).index_add(0, frozen.owner, rows)
        return sums / frozen.lengths[:, None]

    def update(self, frozen: Frozen) -> Tensor:
        """What the adapter adds to each row of the residual."""
        update: Tensor = self.up(self.down(frozen.inputs)) * self._adapted.scaling["default"]
        return update

    @torch.no_grad()
    def _run(self, line: Tokens, pooled: bool) -> tuple[Tensor, Tensor]:
        # One line at a time: in a batch, the last digits depend on which others were uncached.
        seen: dict[str, Tensor] = {}
        hooks = [
            self._adapted.register_forward_pre_hook(lambda _, args: seen.update(inputs=args[0])),
            self.model.encoder.final_layer_norm.register_forward_pre_hook(
                lambda _, args: seen.update(residual=args[0])
            ),
        ]
        self.up.weight.zero_()
        try:
            self.model(input_ids=torch.tensor([line.ids]))
        finally:
            for hook in hooks:
                hook.remove()
        inputs, residual = (seen[part][0, line.start :] for part in ("inputs", "residual"))
        if pooled:
            size = residual.square().mean(-1, keepdim=True).sqrt()
            return (inputs / size).mean(0, keepdim=True), (residual / size).mean(0, keepdim=True)
        return inputs.clone(), residual.clone()


def load_encoder(model: str, progress: Progress) -> Encoder:
    """The encoder for a model's name or folder. The last one used stays loaded."""
    folder = fetch(model, progress)
    progress("Loading the language model", 0)
    # A downloaded model's folder is named for its revision; a user's own may be written over.
    return _load(folder, (folder / "model.safetensors").stat().st_mtime_ns)


@lru_cache(maxsize=1)
def _load(folder: Path, modified: int) -> Encoder:
    return Encoder(folder)
