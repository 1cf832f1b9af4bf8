"""The template's lines as distances between experiments."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import torch
from torch import Tensor

from gollum_core.engine.encoding.encoder import Encoder
from gollum_core.engine.encoding.frozen import Frozen
from gollum_core.engine.gp.distances import Term, standardising
from gollum_core.language.texts import Renderings
from gollum_core.utils.progress import Progress

MAX_EXACT_TOKENS = 6_000
"""Above this, each line is cached as one pooled row: 15 KB a line in place of 15 KB a token."""
LEAST_SPREAD = 2e-12


class Adapter(NamedTuple):
    """LoRA on the last block's output layer: it adds `inputs @ down @ up`."""

    down: Tensor
    up: Tensor


@dataclass(frozen=True)
class EncodedLine:
    """The renderings of one line. A term's features are `(embedding - centre) * factor`."""

    term: Term
    frozen: Frozen
    pooled_inputs: Tensor
    centre: Tensor
    factor: Tensor
    gain: Tensor
    """The final norm's weights."""

    def adapted(self, adapter: Adapter, measured: Tensor) -> Term:
        """The term after finetuning on the results at the `measured` points."""
        embeddings = self.frozen.embeddings(self.frozen.inputs @ adapter.down @ adapter.up)
        features = (embeddings.double() - self.centre) * self.factor
        levels = torch.unique(self.term.codes[measured])
        # The mean distance stays as it was, so an adapter can only rearrange.
        ratio = spread(self.term.features[levels]) / spread(features[levels])
        return replace(self.term, features=features * ratio.sqrt())


def spread(features: Tensor) -> Tensor:
    """The mean squared distance between the rows."""
    return 2 * (features - features.mean(0)).square().sum(1).mean() + LEAST_SPREAD


def encode_lines(
    encoder: Encoder, context: str, lines: Sequence[Renderings], progress: Progress
) -> list[EncodedLine]:
    """Take every distinct rendering of each line through the frozen layers, once."""
    tokens = [encoder.vocabulary.tokenize(context, line.texts) for line in lines]
    own = [t for line, each in zip(lines, tokens, strict=True) for t in each[: line.known]]
    pooled = sum(len(t.ids) - t.start for t in own) > MAX_EXACT_TOKENS
    together = encoder.freeze(
        [t for each in tokens for t in each], pooled=pooled, progress=progress
    )
    encoded = []
    for line, frozen in zip(lines, together.split(list(map(len, tokens))), strict=True):
        embeddings = frozen.embeddings().double()
        centre, factor = standardising(embeddings[: line.known])
        term = Term(
            "number text" if line.numeric else "text",
            line.parameter,
            torch.tensor(line.codes),
            (embeddings - centre) * factor,
            line.known,
        )
        gain = frozen.norm.weight
        encoded.append(EncodedLine(term, frozen, frozen.pooled_inputs(), centre, factor, gain))
    return encoded
