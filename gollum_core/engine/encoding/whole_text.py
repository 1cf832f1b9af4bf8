"""Each experiment as one text, as the paper reads it."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import torch
from torch import Tensor

from gollum_core.campaign.levels.parameters import Conditions
from gollum_core.campaign.records.model_settings import is_vectors
from gollum_core.campaign.snapshot.snapshot import Snapshot
from gollum_core.engine.encoding.encoder import load_encoder
from gollum_core.engine.encoding.tokens import Tokens
from gollum_core.language.texts import whole_texts
from gollum_core.language.vectors import read_vectors
from gollum_core.utils.progress import Progress


class WholeText(NamedTuple):
    tokens: list[Tokens]
    """One entry a point, or none if the embeddings came from a file."""
    embeddings: Tensor
    """Pretrained, as points × width."""


def read_whole(
    snapshot: Snapshot, points: Sequence[Conditions], progress: Progress, start: int = 0
) -> WholeText:
    """The points from `start` on. Their tokens differ from those of the earlier ones too."""
    model = snapshot.settings.model
    if is_vectors(model):
        found = read_vectors(Path(model).expanduser(), snapshot.parameters, points[start:])
        return WholeText([], torch.from_numpy(found))
    encoder, whole = load_encoder(model, progress), whole_texts(snapshot, points)
    distinct = encoder.vocabulary.tokenize("", whole.texts)
    wanted, places = torch.unique(torch.tensor(whole.codes[start:]), return_inverse=True)
    tokens = [distinct[code] for code in wanted.tolist()]
    embeddings = encoder.freeze(tokens, pooled=True, progress=progress).embeddings()
    return WholeText([tokens[place] for place in places.tolist()], embeddings[places])
