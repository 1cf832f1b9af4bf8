"""BoTorch's gradient search over the ranges: for the best candidates, and for a plate's picks."""

import warnings
from collections.abc import Callable, Sequence

import numpy as np
import torch
from botorch.generation.gen import gen_candidates_scipy
from torch import Tensor

from gollum_core.campaign.levels.parameters import Conditions
from gollum_core.engine.acquisition.models import Models
from gollum_core.engine.acquisition.ranges.dials import Dials, Leeway, Shares
from gollum_core.engine.acquisition.ranges.gain import Gain, Sliding
from gollum_core.engine.acquisition.scores import Acquisition
from gollum_core.utils.progress import Progress

Linear = list[tuple[Tensor, Tensor, float]]
"""Constraints as BoTorch takes them: places, their coefficients, and the least or exact total."""

_STEPS = 20
_TOLERANCE = 1e-4
"""Of the log score, so a ten-thousandth of the expected gain."""
_EPSILON = float(np.finfo(float).eps)
_WAYS = (1, 0.75, 0.5, 0.25)
"""How much of the way to its optimum a run is tried at, since the optimum may be ruled out."""
_TURNS = 6
"""A plate's picks are optimised in so many groups, one after another."""
_MOST_OTHERS = 200


def optima(
    models: Models, dials: Dials, starts: Sequence[Conditions], progress: Progress
) -> list[Conditions]:
    """The candidates that the starts lead to, each as the first pick of a plate."""
    models = models.including(starts, progress)
    assert models.acquisition
    features, nothing = models.features, torch.empty(0, dtype=torch.long)
    gain = Gain(models.acquisition, features.runs_to_beat(), nothing, 0)
    ways = _ways(dials, starts, gain.sliding(features.indices(starts), dials.free))
    return [row for rows in ways for row in rows]


def fine_tuned(
    models: Models,
    aimed: Callable[[Models], Acquisition],
    dials: Dials,
    picks: Sequence[Conditions],
    beside: Sequence[Conditions],
    admits: Callable[[Conditions, Sequence[Conditions]], bool],
    seed: int,
    progress: Progress,
) -> list[Conditions]:
    """The picks, each moved to where it adds most to the others and to the runs `beside` them.

    `admits` says whether a moved run may join the other picks.
    """
    picks, turns = list(picks), min(_TURNS, len(picks))

    def gain_after(others: Sequence[Conditions]) -> Gain:
        features = models.features
        return Gain(aimed(models), features.runs_to_beat(), features.indices(others), seed)

    for turn in range(turns):
        progress("Optimising the amounts", turn / turns)
        places = range(turn, len(picks), turns)
        starts = [picks[place] for place in places]
        others = [*beside, *(row for row in picks if row not in starts)][-_MOST_OTHERS:]
        sliding = gain_after(others).sliding(models.features.indices(starts), dials.free)
        ways = _ways(dials, starts, sliding)
        rows = [*starts, *(row for own in ways for row in own)]
        # Sliding leaves out what earlier campaigns and marks say of the amounts.
        models = models.including(rows, progress)
        scores = gain_after(others).at(models.features.indices(rows)).tolist()
        score_of = dict(zip(rows, scores, strict=True))
        for place, own in zip(places, ways, strict=True):
            rest = [*picks[:place], *picks[place + 1 :]]
            options = [row for row in own if row not in rest and admits(row, rest)]
            picks[place] = max([picks[place], *options], key=score_of.__getitem__)
    return picks


def _ways(dials: Dials, starts: Sequence[Conditions], scores: Sliding) -> list[list[Conditions]]:
    """For each start, the candidates on the way to its optimum."""
    leeways = list(map(dials.leeway, starts))
    if dials.sums:
        # What is left of a sum differs from run to run, and BoTorch takes one total a call.
        ends = [_climbed(dials, leeways, [place], scores)[0] for place in range(len(starts))]
    else:
        ends = list(_climbed(dials, leeways, range(len(starts)), scores))
    ways = []
    for row, end in zip(starts, ends, strict=True):
        start = dials.shares(row)
        ways.append(dials.allowed([dials.dialled(row, start + w * (end - start)) for w in _WAYS]))
    return ways


def _climbed(
    dials: Dials, leeways: Sequence[Leeway], places: Sequence[int], scores: Sliding
) -> Shares:
    """The optima of the starts at these places.

    BoTorch sees each one's leeway as a unit cube, and its place as a last column that is fixed.
    """
    table = np.array([list(map(dials.shares, leeway)) for leeway in leeways])
    rows, lowest, highest = torch.from_numpy(table).unbind(1)
    widths, which = highest - lowest, torch.tensor(places)

    def score(x: Tensor) -> Tensor:
        own = x[:, 0, -1].long()
        return scores(own, lowest[own] + widths[own] * x[:, 0, :-1])

    units = ((rows - lowest) / widths).nan_to_num(0).clamp(0, 1)[which]
    exact, least = _sums(dials, leeways[places[0]])
    # With constraints BoTorch takes SLSQP, and else L-BFGS-B, which counts in machine epsilons.
    precision = {"ftol": _TOLERANCE} if exact or least else {"factr": _TOLERANCE / _EPSILON}
    # BoTorch insists on a warning where a search stops short, which only leaves a run as it was.
    with torch.enable_grad(), warnings.catch_warnings(record=True):
        found, _ = gen_candidates_scipy(
            torch.column_stack([units, which])[:, None],
            score,
            lower_bounds=0.0,
            upper_bounds=1.0,
            equality_constraints=exact or None,
            inequality_constraints=least or None,
            fixed_features={len(dials.free): which.double()},
            options={"maxiter": _STEPS, **precision},
        )
    shares: Shares = (lowest[which] + widths[which] * found[:, 0, :-1].detach()).numpy()
    return shares


def _sums(dials: Dials, leeway: Leeway) -> tuple[Linear, Linear]:
    """The exact sums and the upper limits, on the unit cube."""
    exact: Linear = []
    least: Linear = []
    for rule in dials.sums:
        low, high = (
            torch.tensor(dials.parts(rule, end), dtype=torch.float64) for end in leeway[1:]
        )
        widths, left = (high - low)[dials.free], rule.total - float(low.sum())
        if len(places := widths.nonzero()[:, 0]):
            size = float(widths.max())
            (least if rule.at_most else exact).append(
                (places, -widths[places] / size, -left / size)
            )
    return exact, least
