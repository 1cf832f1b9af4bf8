"""Each experiment as one text, as the paper reads it."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import torch
from torch import Tensor

from gollum_core.campaign.records.language_models import is_vectors
from gollum_core.campaign.records.requests import Conditions
from gollum_core.campaign.snapshot.snapshot import Snapshot
from gollum_core.engine.encoding.encoder import load_encoder
from gollum_core.engine.encoding.tokens import Tokens
from gollum_core.language import vectors
from gollum_core.language.texts import whole_texts
from gollum_core.utils.progress import Progress


@dataclass(frozen=True)
class WholeText:
    tokens: list[Tokens]
    """One entry a point, or none if the embeddings came from a file."""
    embeddings: Tensor
    """Pretrained, one row a point."""


def revision_of(snapshot: Snapshot, progress: Progress) -> str:
    if is_vectors(snapshot.settings.model):
        return vectors.revision_of(snapshot.settings.model)
    return load_encoder(snapshot.settings.model, progress).revision


def read_whole(snapshot: Snapshot, points: Sequence[Conditions], progress: Progress) -> WholeText:
    if is_vectors(snapshot.settings.model):
        found = vectors.read_vectors(
            Path(snapshot.settings.model).expanduser(), snapshot.parameters, points
        )
        return WholeText([], torch.from_numpy(found))
    encoder, whole = load_encoder(snapshot.settings.model, progress), whole_texts(snapshot, points)
    tokens = encoder.vocabulary.tokenize("", whole.texts)
    embeddings = encoder.freeze(tokens, pooled=True, progress=progress).embeddings()
    return WholeText([tokens[code] for code in whole.codes], embeddings[whole.codes])
