"""The template as vectors: a line at a time for the default method, or whole as in the paper."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

import torch
from torch import Tensor

from gollum_core.campaign.levels.parameters import Conditions
from gollum_core.campaign.records.model_settings import is_vectors
from gollum_core.campaign.snapshot.snapshot import Snapshot
from gollum_core.engine.encoding.adapter import Adapter
from gollum_core.engine.encoding.encoder import load_encoder
from gollum_core.engine.encoding.frozen import Frozen
from gollum_core.engine.encoding.tokens import Tokens
from gollum_core.engine.gp.distances import Term
from gollum_core.language.texts import Renderings, is_of_amounts, lines_to_read, spell, whole_texts
from gollum_core.language.vectors import read_vectors
from gollum_core.utils.progress import Progress

MAX_EXACT_TOKENS = 6_000
"""Above this, each line is cached as one pooled row: 15 KB a line in place of 15 KB a token."""
LEAST_DISTANCE = 2e-12


@dataclass(frozen=True)
class EncodedLine:
    """The renderings of one line. A term's features are `(embedding - centre) * factor`."""

    term: Term
    renderings: Renderings
    frozen: tuple[Frozen, ...]
    """The snapshot's own renderings, and then those of each extension."""
    pooled_inputs: Tensor
    """For training, and so only of the own renderings."""
    centre: Tensor
    factor: Tensor

    @property
    def nbytes(self) -> int:
        return sum(each.inputs.nbytes + each.residual.nbytes for each in self.frozen)

    def adapted(self, adapter: Adapter, train_x: Tensor) -> Term:
        """The term after finetuning on the results at `train_x`."""
        parts = [each.embeddings(adapter(each.inputs)) for each in self.frozen]
        features = (torch.cat(parts).double() - self.centre) * self.factor
        levels = torch.unique(self.term.codes[train_x])
        # The mean distance stays as it was, so an adapter can only rearrange.
        ratio = mean_distance(self.term.features[levels]) / mean_distance(features[levels])
        return replace(self.term, features=features * ratio.sqrt())


def mean_distance(features: Tensor) -> Tensor:
    """The mean squared distance between the rows, which is twice their total variance."""
    return 2 * (features - features.mean(0)).square().sum(1).mean() + LEAST_DISTANCE


def encode_lines(snapshot: Snapshot, lab: Adapter | None, progress: Progress) -> list[EncodedLine]:
    """Take every distinct rendering of a line through the frozen layers and the lab's adapter."""
    encoder = load_encoder(snapshot.settings.model, progress)
    lines, context = lines_to_read(snapshot), spell(snapshot.template.context)
    if not lines:
        return []
    tokens = [encoder.vocabulary.tokenize(context, line.texts) for line in lines]
    every = [rendering for each in tokens for rendering in each]
    # The lab's adapter was trained on pooled rows.
    pooled = lab is not None or sum(len(e.ids) - e.start for e in every) > MAX_EXACT_TOKENS
    together = encoder.freeze(every, pooled=pooled, progress=progress).merged(lab)
    encoded = []
    for line, frozen in zip(lines, together.split(list(map(len, tokens))), strict=True):
        embeddings = frozen.embeddings().double()
        centre, factor = standardising(embeddings)
        term = Term(
            "number text" if is_of_amounts(line, snapshot) else "text",
            line.used[0] if len(line.used) == 1 else None,
            torch.tensor(line.codes),
            (embeddings - centre) * factor,
            line.known,
        )
        encoded.append(EncodedLine(term, line, (frozen,), frozen.pooled_inputs(), centre, factor))
    return encoded


def extended_line(
    old: EncodedLine,
    snapshot: Snapshot,
    further: Sequence[Conditions],
    lab: Adapter | None,
    progress: Progress,
) -> EncodedLine:
    """The same line with `further` points. Only new renderings are read."""
    line = old.renderings.followed_by(snapshot, further)
    features, frozen = old.term.features, old.frozen
    if len(line.texts) > len(features):
        encoder = load_encoder(snapshot.settings.model, progress)
        tokens = encoder.vocabulary.tokenize(spell(snapshot.template.context), line.texts)
        new = encoder.freeze(
            tokens[len(features) :], pooled=frozen[0].pooled, progress=progress
        ).merged(lab)
        features = torch.cat([features, (new.embeddings().double() - old.centre) * old.factor])
        frozen += (new,)
    codes = torch.cat([old.term.codes, torch.tensor(line.codes)])
    term = replace(old.term, codes=codes, features=features)
    return replace(old, term=term, renderings=line, frozen=frozen)


def standardising(embeddings: Tensor) -> tuple[Tensor, Tensor]:
    """The mean, and factors ∝ 1 / (SD + 0.3 × mean SD) that make the mean squared distance 1."""
    centre = embeddings.mean(0)
    variances = (embeddings - centre).square().mean(0)
    if len(embeddings) < 2 or not variances.any():
        return centre, centre * 0
    factors = 1 / (variances.sqrt() + 0.3 * variances.sqrt().mean())
    distance = 2 * variances @ factors.square() * len(embeddings) / (len(embeddings) - 1)
    return centre, factors / distance.sqrt()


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
