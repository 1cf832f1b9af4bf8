"""The lab's own language model: one LoRA adapter, trained on all of its screens together.

The adapter's A takes a reagent's line to five numbers. The first, summed over a run's reagents, is
its mean, and the other four are coordinates in the kernel. B only has to keep distances, so
it stays a fixed orthogonal frame.
"""

import hashlib
import math
from collections.abc import Iterable, Sequence
from contextlib import suppress

import torch
from safetensors import SafetensorError
from safetensors.torch import load, save
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from gollum_core.campaign.records.screens import Level
from gollum_core.engine import fitted
from gollum_core.engine.encoding.adapter import Adapter
from gollum_core.engine.encoding.encoder import Encoder
from gollum_core.engine.encoding.frozen import Frozen
from gollum_core.engine.encoding.texts import standardising
from gollum_core.engine.gp.distances import squared_distances
from gollum_core.engine.gp.evidence import HIDDEN, Evidence
from gollum_core.engine.gp.kernel import matern
from gollum_core.engine.gp.training import descend
from gollum_core.engine.memory.screen_gp import ScreenGP
from gollum_core.engine.threads import one_thread
from gollum_core.errors import GollumError
from gollum_core.language.texts import spell
from gollum_core.utils.paths import ADAPTERS, data_folder, make_folder, write_whole
from gollum_core.utils.progress import LEARNING, Progress

MOST_LINES = 2_000
"""That are read for the adapter. The longest lists of reagents are the ones left out."""
_RANK = 5
_SCREENS, _ROWS = 6, 96
"""In a step."""
_FEWEST_STEPS, _MOST_STEPS = 30, 200
_RATE = 0.3
"""In standard deviations of the prior."""
_MOST_FILES = 50


class LabAdapter:
    def __init__(
        self, encoder: Encoder, a: Tensor, b: Tensor, lines: Sequence[str], inputs: Tensor
    ) -> None:
        """It was trained on these `lines`, which have these `inputs`."""
        self.layer = Adapter.trained(a, b)
        self._encoder, self._to_effect = encoder, a[0]
        self._effects = dict(zip(lines, (inputs @ a[0]).tolist(), strict=True))

    def effects(self, levels: Sequence[Level], known: int, progress: Progress) -> Tensor:
        """What each level adds, against the average of the first `known`. One not read adds 0."""
        lines = _words(levels)
        if len(lines) <= MOST_LINES and (new := sorted(lines - self._effects.keys())):
            effects = _read(self._encoder, new, progress).inputs @ self._to_effect
            self._effects.update(zip(new, effects.tolist(), strict=True))
        own = [self._effects.get(level.words, math.nan) for level in levels]
        effects = torch.tensor(own, dtype=torch.float64)
        return (effects - effects[:known].nanmean()).nan_to_num(0)


def lab_adapter(
    screens: Sequence[ScreenGP], encoder: Encoder, progress: Progress
) -> LabAdapter | None:
    """From the disk, or else trained and kept there. None where no reagents vary."""
    lines = _lines(screens)
    if len(lines) < 2:
        return None
    facts = [(each.lesson.screen.digest, each.targets[:8].tolist()) for each in screens]
    recipe = (fitted.LAB_EFFECT, fitted.LAB_COORDINATE, fitted.SCREEN_NOISE, _RANK, _FEWEST_STEPS)
    name = hashlib.sha256(repr((facts, recipe, encoder.revision)).encode()).hexdigest()
    path = data_folder() / ADAPTERS / f"{name}.safetensors"
    frozen = _read(encoder, lines, progress)
    with suppress(OSError, SafetensorError, KeyError):
        kept = load(path.read_bytes())
        return LabAdapter(encoder, kept["a"], kept["b"], lines, frozen.inputs)
    with torch.enable_grad(), one_thread():
        a = _trained(screens, lines, frozen.inputs, progress)
        b = _frame(frozen)
    # A full disk costs only time.
    with suppress(GollumError, OSError):
        make_folder(path.parent)
        write_whole(path, save({"a": a, "b": b}))
        files = sorted(path.parent.glob("*.safetensors"), key=lambda file: file.stat().st_mtime)
        for file in files[:-_MOST_FILES]:
            file.unlink()
    return LabAdapter(encoder, a, b, lines, frozen.inputs)


def _words(levels: Iterable[Level]) -> set[str]:
    return {level.words for level in levels} - {""}


def _lines(screens: Sequence[ScreenGP]) -> list[str]:
    lists = [_words(factor.levels) for each in screens for factor in each.lesson.screen.factors]
    lines: set[str] = set()
    for own in sorted(lists, key=len):
        if len(lines) + len(own - lines) <= MOST_LINES:
            lines |= own
    return sorted(lines)


def _read(encoder: Encoder, lines: Sequence[str], progress: Progress) -> Frozen:
    tokens = encoder.vocabulary.tokenize("", list(map(spell, lines)))
    return encoder.freeze(tokens, pooled=True, progress=progress)


class _Sample:
    """A screen's sample: each run's lines, and the parts of the kernel that no adapter moves."""

    def __init__(self, screen: ScreenGP, places: dict[str, int]) -> None:
        """The place after the last stands for no line."""
        rows, amplitude, self._noise = screen.sample, screen.amplitude, screen.noise
        columns = []
        for factor, codes in zip(screen.lesson.screen.factors, screen.codes, strict=True):
            read = _words(factor.levels) <= places.keys()
            own = [places.get(level.words if read else "", len(places)) for level in factor.levels]
            columns.append(torch.tensor(own)[codes[rows]])
        self._lines, self._targets = torch.stack(columns), screen.targets[rows]
        variance = float(screen.kernel.settled[1][0, 0])
        distances = screen.kernel.latent_distances(rows)
        rest = screen.kernel.covariance(rows, rows) - variance * matern(distances) + 1
        self.variance = amplitude * variance
        self._matrices = torch.stack([distances, amplitude * rest]).float()

    def drawn(self, size: int, generator: torch.Generator) -> tuple[Tensor, Tensor, Tensor]:
        """Lines, targets, and the distances and the other covariance. Hidden rows fill it up."""
        count = len(self._targets)
        order = torch.randperm(count, generator=generator)
        rows = torch.cat([order, order.new_zeros(max(0, size - count))])[:size]
        matrices = self._matrices.index_select(1, rows).index_select(2, rows)
        matrices[1].diagonal().add_(self._noise + HIDDEN * (torch.arange(size) >= count))
        return self._lines[:, rows], self._targets[rows], matrices


def _trained(
    screens: Sequence[ScreenGP], lines: Sequence[str], inputs: Tensor, progress: Progress
) -> Tensor:
    """A, by Adam on the sum of the screens' marginal likelihoods and a normal prior.

    It is trained along the principal axes of the lines' inputs, the only ones that results move.
    """
    centre, factor = standardising(inputs.double())
    scaled = (inputs - centre) * factor * math.sqrt(2)
    squares, axes = torch.linalg.eigh(scaled @ scaled.T)
    useful = squares > 1e-6
    lengths, axes = squares[useful].sqrt(), axes[:, useful]
    basis = torch.nn.functional.pad(axes * lengths, (0, 0, 0, 1)).float()
    places = {line: place for place, line in enumerate(lines)}
    samples = []
    for done, screen in enumerate(screens):
        progress(LEARNING, done / len(screens) / 2)
        samples.append(_Sample(screen, places))

    generator = torch.Generator().manual_seed(0)
    sds = torch.tensor([fitted.LAB_EFFECT, *[fitted.LAB_COORDINATE] * (_RANK - 1)])
    weights = 0.1 * torch.randn(len(lengths), _RANK, generator=generator)
    weights[:, 0] = 0
    optimiser = torch.optim.Adam([weights.requires_grad_()], _RATE, (0.8, 0.999), fused=True)
    steps = min(max(_FEWEST_STEPS, len(screens)), _MOST_STEPS)
    schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1, 0.1, steps)
    batch, size = min(_SCREENS, len(screens)), min(_ROWS, max(len(s.sample) for s in screens))
    blank = torch.zeros(batch, size, dtype=torch.float64)
    evidence = Evidence(blank, blank.new_tensor(1e-4))
    for step in range(steps):
        progress(LEARNING, (1 + step / steps) / 2)
        chosen = [samples[i] for i in torch.randperm(len(samples), generator=generator)[:batch]]
        codes, targets, matrices = zip(*(s.drawn(size, generator) for s in chosen), strict=True)
        # Screens × rows × factors × rank.
        outputs = (basis @ (weights * sds))[pad_sequence(list(codes), True, len(lines)).mT]
        coordinates = outputs[..., 1:].flatten(2) * math.exp(fitted.TEXT / 2)
        distances, rest = torch.stack(matrices).unbind(1)
        variances = torch.tensor([each.variance for each in chosen])[:, None, None]
        covariances = torch.addcmul(
            rest, variances, matern(distances + squared_distances(coordinates))
        )
        fit = evidence.of(covariances, torch.stack(targets) - outputs[..., 0].sum(2))
        descend(optimiser, weights.square().sum() / 2 - fit * len(samples) / batch)
        schedule.step()
    along = (weights.detach() * sds).double().T @ (axes / lengths).T
    a: Tensor = along @ scaled * factor * math.sqrt(2)
    return a.float().contiguous()


def _frame(frozen: Frozen) -> Tensor:
    """B. It adds the outputs at right angles, to embeddings whose mean squared distance is 1."""
    _, factor = standardising(frozen.embeddings().double())
    generator = torch.Generator().manual_seed(0)
    frame = torch.linalg.qr(torch.randn(len(factor), _RANK, generator=generator)).Q
    scale = (factor * frozen.norm.weight)[:, None].float()
    b: Tensor = frame * scale / (scale.square() + 1e-4 * scale.square().median())
    return b.nan_to_num(0).contiguous()
