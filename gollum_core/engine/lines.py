"""The template's lines as distances between experiments."""

from collections.abc import Sequence

import torch
from torch import Tensor

from gollum_core.campaign.parameters import Conditions
from gollum_core.campaign.snapshot import Snapshot
from gollum_core.engine.encoder import Encoder
from gollum_core.engine.terms import Term, text_features
from gollum_core.engine.text import render_line, spell
from gollum_core.progress import Progress

MAX_EXACT_TOKENS = 6_000
"""Above this, each line is cached as one pooled row: 15 KB a line in place of 15 KB a token."""


class EncodedLines:
    """Every distinct rendering of each varying line, through the frozen layers once.

    `points` are the snapshot's points, followed by any others that are to be predicted.
    """

    def __init__(
        self, snapshot: Snapshot, points: Sequence[Conditions], encoder: Encoder, progress: Progress
    ) -> None:
        self.encoder = encoder
        self._lines: list[tuple[int | None, Tensor, int]] = []
        self._sizes: list[int] = []
        context = spell(snapshot.template.context)
        tokens, own_rows = [], []
        for line in snapshot.template.varying:
            renderings = render_line(line, points, snapshot.parameters)
            known = 1 + max(renderings.codes[: len(snapshot.points)])
            parameter = line.parameters[0] if len(line.parameters) == 1 else None
            self._lines.append((parameter, torch.tensor(renderings.codes), known))
            self._sizes.append(len(renderings.texts))
            tokens += encoder.tokenize(context, renderings.texts)
            own_rows += [row < known for row in range(len(renderings.texts))]
        size = sum(len(t.ids) - t.start for t, own in zip(tokens, own_rows, strict=True) if own)
        self.frozen = encoder.freeze(tokens, pooled=size > MAX_EXACT_TOKENS, progress=progress)
        self.own_rows = torch.tensor(own_rows)[self.frozen.owner]
        """Which rows of `frozen` belong to the snapshot, and so may set a scale."""

    def terms(self, update: Tensor | None = None) -> list[Term]:
        """One term a line: pretrained, or with the adapter's update."""
        embeddings = self.encoder.embed(self.frozen, update).split(self._sizes)  # type: ignore[no-untyped-call]
        return [
            Term("text", parameter, codes, text_features(rows, known))
            for (parameter, codes, known), rows in zip(self._lines, embeddings, strict=True)
        ]
