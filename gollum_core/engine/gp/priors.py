"""What the default method expects of a campaign before its results."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import torch
from torch import Tensor

from gollum_core.engine.gp.distances import Kind, Term
from gollum_core.engine.gp.kernel import ConditionsKernel
from gollum_core.engine.gp.posterior import NOISE_FLOOR


@dataclass(frozen=True)
class Priors:
    """Normal priors on logarithms, for standardised results.

    They stand for four parameters of five levels, and shift with other sizes.
    """

    weights: Mapping[Kind, float]
    weight_sd: float
    joint_scale: float
    own_scale: float
    noise: float
    noise_sd: float
    own_rate: float
    """How fast a parameter's own part falls with its mean distance. This one is fixed."""


FORECAST = Priors(
    weights={
        "text": -2.3,
        "number text": -4.0,
        "identity": -2.0,
        "number identity": -2.5,
        "number": -2.3,
        "structure": -3.0,
        "properties": -3.0,
    },
    weight_sd=1.0,
    joint_scale=-0.3,
    own_scale=-2.0,
    noise=-2.7,
    noise_sd=1.0,
    own_rate=1.65,
)
RANKING = Priors(
    weights={
        "text": -3.5,
        "number text": -4.0,
        "identity": -1.7,
        "number identity": -2.7,
        "number": -2.6,
        "structure": -3.0,
        "properties": -3.7,
    },
    weight_sd=0.8,
    joint_scale=-0.3,
    own_scale=-1.3,
    noise=-3.0,
    noise_sd=0.6,
    own_rate=1.8,
)
_LOG_STRETCH, _LOG_STRETCH_SD = -2.7, 1.5
_RELEVANCE_SD = 0.4
_SLOPE, _SLOPE_SD = 0.7, 0.3
_PER_PARAMETERS = 0.5
_PER_LEVELS = 0.25
_MOST_LEVELS = 30


class Settings(NamedTuple):
    kernel: ConditionsKernel
    noise: Tensor
    mean: Tensor
    stretches: Tensor
    slopes: Tensor
    """Of the mean, along what each background campaign predicts."""


class Prior:
    """Gives the settings that lie some number of standard deviations from each prior's mean."""

    def __init__(self, terms: Sequence[Term], priors: Priors, backgrounds: int = 0) -> None:
        self._terms, self._own_rate = terms, priors.own_rate
        owners = sorted({term.parameter for term in terms if term.parameter is not None})
        self._members = _tensor([[term.parameter == owner for term in terms] for owner in owners])
        levels = self._members * _tensor([min(term.known, _MOST_LEVELS) for term in terms])
        # A parameter with many levels shows its own effect long before any interaction.
        size = _PER_LEVELS * (levels.amax(1) / 5).log()
        crowd = _PER_PARAMETERS * math.log(len(owners) / 4)
        weights = _tensor([priors.weights[term.kind] for term in terms])
        groups = [
            (weights - crowd - size @ self._members, priors.weight_sd),
            (torch.cat([_tensor([priors.joint_scale]), priors.own_scale - crowd + size]), 1.0),
            (torch.zeros_like(size), _RELEVANCE_SD),
            (_tensor([priors.noise]), priors.noise_sd),
            (_tensor([0.0]), 1.0),
            (_tensor([_LOG_STRETCH] * 2), _LOG_STRETCH_SD),
            (
                _tensor([_SLOPE / max(1, backgrounds)] * backgrounds),
                _SLOPE_SD / max(1, backgrounds) ** 0.5,
            ),
        ]
        self._sizes = [len(means) for means, _ in groups]
        self._means = torch.cat([means for means, _ in groups])
        self._spreads = torch.cat([torch.full_like(means, spread) for means, spread in groups])

    def centre(self) -> Tensor:
        return torch.zeros_like(self._means)

    def settings(self, deviations: Tensor) -> Settings:
        values = torch.split(torch.addcmul(self._means, self._spreads, deviations), self._sizes)
        log_weights, log_scales, relevance, log_noise, mean, log_stretches, slopes = values
        # A parameter that matters does so in all of its terms, and in its own part.
        joint = (log_weights + relevance @ self._members).exp()
        scales = (log_scales + torch.nn.functional.pad(relevance, (1, 0))).exp()
        own = self._members * joint
        weights = torch.cat([joint[None], own * (self._own_rate / own.sum(1, keepdim=True))])
        kernel = ConditionsKernel(self._terms, weights, scales)
        return Settings(kernel, NOISE_FLOOR + log_noise.exp(), mean, log_stretches.exp(), slopes)


def _tensor(values: object) -> Tensor:
    return torch.tensor(values, dtype=torch.float64)
