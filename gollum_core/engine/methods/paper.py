"""The published recipe: LoRA, a projection or both, trained together with the GP."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import nullcontext

import torch
from gpytorch.utils.grid import ScaleToBounds
from torch import Tensor, nn

from gollum_core.campaign.records.methods import PAPER_STEPS
from gollum_core.campaign.records.requests import Conditions
from gollum_core.campaign.snapshot.snapshot import Snapshot
from gollum_core.engine.encoding.adapted_blocks import AdaptedBlocks, seeded
from gollum_core.engine.encoding.encoder import load_encoder
from gollum_core.engine.encoding.whole_text import read_whole, revision_of
from gollum_core.engine.gp.posterior import Kernel, training_rows
from gollum_core.engine.gp.warp import Warp
from gollum_core.engine.methods import plain
from gollum_core.engine.methods.base import Features
from gollum_core.engine.methods.forecast import Fit
from gollum_core.engine.threads import one_thread
from gollum_core.utils.progress import Progress, with_time_left

_PROJECTED = 64
_GP_RATE = 0.2
_RATE = 0.002
_DECAY = 0.95
_WEIGHT_DECAY = 1e-3


def head(width: int, *, projected: bool) -> nn.Module:
    """What follows the pooling. Its bounds are those of the last features that it trained on."""
    if not projected:
        return nn.Sequential(ScaleToBounds(-1.0, 1.0))
    linear = nn.Linear(width, _PROJECTED)
    nn.init.xavier_uniform_(linear.weight)
    return nn.Sequential(linear, nn.ELU(), ScaleToBounds(-1.0, 1.0))


def train_jointly(
    vectors: Callable[[], Tensor],
    weights: Iterable[nn.Parameter],
    targets: Tensor,
    steps: int,
    progress: Progress,
) -> Tensor:
    """Train the `weights` behind `vectors` with the GP, and return the GP's settings."""
    settings = plain.starting_settings()
    trained = [weight for weight in weights if weight.requires_grad]
    groups = [{"params": [settings], "lr": _GP_RATE}, {"params": trained, "lr": _RATE}]
    optimiser = torch.optim.AdamW(
        groups, weight_decay=_WEIGHT_DECAY, fused=all(w.is_cpu for w in trained)
    )
    schedule = torch.optim.lr_scheduler.ExponentialLR(optimiser, _DECAY)
    report = with_time_left(progress, "Training by the paper's recipe")
    for step in range(steps):
        report(step / steps)
        optimiser.zero_grad()
        features = vectors()
        loss = plain.plain_loss(settings, plain.squared_between(features, features), targets)
        loss.backward()  # type: ignore[no-untyped-call]
        # The settings' gradient is in double precision, which Apple's GPUs do not have.
        size = nn.utils.get_total_norm([w.grad for w in (settings, *trained) if w.grad is not None])
        nn.utils.clip_grads_with_norm_([settings, *trained], 1.0, size.float())
        optimiser.step()
        schedule.step()
    return settings


class PaperFeatures(Features):
    def __init__(self, snapshot: Snapshot, extra: Sequence[Conditions], progress: Progress) -> None:
        super().__init__(snapshot, extra)
        self.text = self._kept(
            revision_of(snapshot, progress), lambda: read_whole(snapshot, self.points, progress)
        )

    def prior_kernel(self) -> Kernel:
        return plain.untrained_kernel(self.text.embeddings)

    def _fit(self, points: Tensor, values: Tensor, progress: Progress) -> Fit:
        snapshot, text = self.snapshot, self.text
        adapts = snapshot.method.adapts_blocks
        rows = training_rows(len(points), snapshot.settings.seed)
        tokens = [text.tokens[point] for point in points[rows].tolist() if adapts]
        pretrained, targets = text.embeddings[points[rows]], Warp.of(values)(values[rows])
        encoder = load_encoder(snapshot.settings.model, progress) if adapts else None
        # Each round starts from other random weights, as in the paper.
        with (
            seeded(snapshot.settings.seed + 1_000_003 * len(points)),
            nullcontext() if adapts else one_thread(),
        ):
            last = head(pretrained.shape[1], projected=snapshot.method.projects)
            blocks = AdaptedBlocks(encoder, snapshot.settings) if encoder else None
            model = nn.ModuleList([last, blocks] if blocks else [last]).train()

            def vectors() -> Tensor:
                features: Tensor = last(blocks(tokens) if blocks else pretrained)
                return features

            settings = train_jointly(vectors, model.parameters(), targets, PAPER_STEPS, progress)
            model.eval()
            with torch.no_grad():
                pooled = blocks(text.tokens, progress) if blocks else text.embeddings
                return plain.plain_fit(snapshot, settings, last(pooled), points, values)
