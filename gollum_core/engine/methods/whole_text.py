"""Each experiment as one text, as the paper reads it."""

from collections.abc import Sequence
from dataclasses import dataclass

from torch import Tensor

from gollum_core.campaign.parameters import Conditions
from gollum_core.campaign.snapshot import Snapshot
from gollum_core.engine.encoder import Encoder, Tokens
from gollum_core.engine.text import whole_texts
from gollum_core.progress import Progress


@dataclass(frozen=True)
class WholeText:
    tokens: list[Tokens]
    """Of each distinct text."""
    codes: list[int]
    """For each point, the index of its text."""
    embeddings: Tensor
    """Pretrained, one row a point."""


def read_whole(
    encoder: Encoder, snapshot: Snapshot, points: Sequence[Conditions], progress: Progress
) -> WholeText:
    whole = whole_texts(snapshot, points)
    tokens = encoder.tokenize("", whole.texts)
    embeddings = encoder.freeze(tokens, pooled=True, progress=progress).embeddings()
    return WholeText(tokens, whole.codes, embeddings[whole.codes])
