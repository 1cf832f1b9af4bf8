"""Fills a plate: held parameters, few reagents, no near-copies, controls and replicates."""

import random
from collections import Counter
from collections.abc import Sequence
from functools import partial
from itertools import cycle, islice, pairwise
from statistics import mode

import torch
from torch import Tensor

from gollum_core.campaign.columns.parameters import cost_of
from gollum_core.campaign.records.requests import Conditions, Pick, Request
from gollum_core.campaign.snapshot.goal_wording import describe_limit
from gollum_core.campaign.snapshot.replicates import closest_to_goal
from gollum_core.campaign.snapshot.snapshot import NothingLeftError, Snapshot
from gollum_core.engine.acquisition.batch import Admits, pick_batch
from gollum_core.engine.acquisition.exploration import spread_out
from gollum_core.engine.acquisition.objectives import Models
from gollum_core.engine.gp.distances import amounts
from gollum_core.sheets.cells.numbers import write_number
from gollum_core.utils.progress import Progress
from gollum_core.utils.wording import listing

_NEAR = 0.095
"""Runs are near-copies if their labels agree and no amount differs by this share of its range.
It is just under a tenth, since the settings of a ten-step grid are meant to differ."""
_PROMISING = 0.1
"""Without results, the share of the candidates that the background narrows a first plate to."""


def reserved_points(
    snapshot: Snapshot, request: Request, candidates: Sequence[Conditions]
) -> list[Conditions]:
    """All that a plate might hold besides these candidates, and the lost runs."""
    repeats = map(snapshot.space.as_set, snapshot.measured if request.replicates else ())
    fixed = [*request.kept.values(), *request.beside, *filter(None, repeats)]
    return [*fixed, *_control_variants(snapshot, request, [*candidates, *fixed]), *request.lost]


def _control_variants(
    snapshot: Snapshot, request: Request, rows: Sequence[Conditions]
) -> list[Conditions]:
    """The control at each set of held levels that the plate might get."""
    held = _held(snapshot, request)
    if not request.control or not request.controls:
        return []
    return [
        _at(request.control, dict(zip(held, levels, strict=True)))
        for levels in sorted({tuple(row[i] for i in held) for row in rows})
    ]


def _held(snapshot: Snapshot, request: Request) -> list[int]:
    return [i for i, p in enumerate(snapshot.parameters) if p.name in request.holds]


def set_levels(snapshot: Snapshot, request: Request) -> dict[int, str]:
    """The held levels that the plan or the kept runs have settled, by the parameter's place."""
    parameters, levels = snapshot.parameters, {}
    for index in _held(snapshot, request):
        name, kept = parameters[index].name, {row[index] for row in request.kept.values()}
        wanted = request.holds[name]
        if request.beside:
            usual = mode(row[index] for row in request.beside)
            kept, wanted = {parameters[index].aimed_at(usual)}, None
        if len(own := kept | ({parameters[index].level(wanted)} if wanted else set())) > 1:
            raise NothingLeftError(
                f"“{name}” is held for the plate, but the plan and the pinned runs have "
                f"{listing(sorted(own))}. Unpin those that differ."
            )
        if own:
            levels[index] = own.pop()
    return levels


def _at(row: Conditions, levels: dict[int, str]) -> Conditions:
    return tuple(levels.get(index, level) for index, level in enumerate(row))


class Plate:
    def __init__(
        self, models: Models, candidates: Sequence[Conditions], request: Request, progress: Progress
    ) -> None:
        self._features, self._request, self._progress = models.features, request, progress
        self._snapshot = snapshot = models.features.snapshot
        self._criteria, self._candidates = models.criteria(), candidates
        # Chance takes a new turn with each round. Ties go to the first, so it settles them too.
        self._chance = random.Random(f"{snapshot.settings.seed} {len(snapshot.space.taken)}")
        self.notes: list[str] = []
        self._beside: list[int] = self._features.indices(request.beside).tolist()
        priced = {aim.goal.result for aim in snapshot.others if aim.priced}
        self._cost_limit = next((each for each in snapshot.limits if each.result in priced), None)
        self._caps = {
            index: request.most_levels[parameter.name]
            for index, parameter in enumerate(snapshot.parameters)
            if parameter.name in request.most_levels
        }
        self._amounts = self._fine_amounts() if request.size > 1 else {}

    def fill(self) -> list[Pick]:
        request, snapshot = self._request, self._snapshot
        picks = [Pick(row, run_id=run_id) for run_id, row in request.kept.items()]
        kept = set(request.kept.values())
        candidates = self._affordable([row for row in self._candidates if row not in kept])
        self._chance.shuffle(candidates)
        earlier = self._affordable(self._best_runs())
        held = self._held_levels(candidates if request.new else earlier)
        candidates, earlier = (
            [r for r in rows if r == _at(r, held)] if held else rows
            for rows in (candidates, earlier)
        )

        if request.control and request.controls:
            control = snapshot.space.runnable([_at(request.control, held)])
            picks += [Pick(row, kind="control") for row in control] * request.controls
            if not control:
                self.notes.append(
                    "The control is withdrawn or ruled out, so new runs have its wells."
                )
            elif control != [request.control]:
                self.notes.append("The control is run at the levels that this plate holds.")
        for row in islice(cycle(earlier), request.replicates):
            if self._within_caps(self._features.indices([row]), self._indices(picks)).all():
                picks.append(Pick(row, kind="replicate"))
        # Before there are results, the plate's own first picks are run twice.
        twice = 0 if earlier else request.replicates
        taken = {pick.conditions for pick in picks}
        candidates = [row for row in candidates if row not in taken]
        new = self._choose(candidates, request.size - len(picks) - twice, picks)
        picks += [*map(Pick, new), *(Pick(r, kind="replicate") for r in islice(cycle(new), twice))]
        if not picks:
            self._check_cost()
            raise NothingLeftError("No candidate or earlier run fits this plate's holds and cost.")
        return picks

    def _indices(self, picks: Sequence[Pick]) -> list[int]:
        return self._features.indices([pick.conditions for pick in picks]).tolist()

    def _best_runs(self) -> list[Conditions]:
        """The conditions that could be repeated, the closest to the goal first."""
        if not self._request.replicates:
            return []
        space = self._snapshot.space
        rows = dict.fromkeys(filter(None, map(space.as_set, closest_to_goal(self._snapshot))))
        return space.runnable(list(rows))

    def _affordable(self, rows: list[Conditions]) -> list[Conditions]:
        """A cost from prices is known ahead, so a limit on it is no matter of chance."""
        limit, parameters = self._cost_limit, self._snapshot.parameters
        if limit is None:
            return rows
        return [row for row in rows if limit.holds(cost_of(parameters, row))]

    def _check_cost(self) -> None:
        """Blame the limit on cost, if there were runs to choose from and none is within it."""
        rows = self._best_runs()
        if self._request.new:
            kept = set(self._request.kept.values())
            rows = [row for row in self._candidates if row not in kept]
        if self._cost_limit is None or not rows or self._affordable(rows):
            return
        costs = [cost_of(self._snapshot.parameters, row) for row in rows]
        span = " to ".join(map(write_number, sorted({min(costs), max(costs)})))
        raise NothingLeftError(
            f"No run for this plate meets the limit {describe_limit(self._cost_limit)}: those "
            f"considered cost {span}. Change the limit or the prices."
        )

    def _held_levels(self, rows: Sequence[Conditions]) -> dict[int, str]:
        """As set, as the kept runs have them, or else those of the best row with enough others."""
        request, parameters = self._request, self._snapshot.parameters
        held, levels = _held(self._snapshot, request), set_levels(self._snapshot, request)
        rows = [row for row in rows if row == _at(row, levels)] if levels else rows
        if levels and request.new and not rows:
            self._check_cost()
            said = listing(f"{parameters[index].name} {level}" for index, level in levels.items())
            raise NothingLeftError(f"No candidates are left with {said}.")
        if len(levels) == len(held) or not rows:
            return levels
        first = rows[0]
        if request.new:
            sizes = Counter(tuple(row[i] for i in held) for row in rows)
            enough = min(request.new, max(sizes.values()))
            (first,) = self._choose(
                [r for r in rows if sizes[tuple(r[i] for i in held)] >= enough], 1, []
            )
        return {index: first[index] for index in held}

    def _choose(
        self, rows: Sequence[Conditions], size: int, present: Sequence[Pick]
    ) -> list[Conditions]:
        features, on_plate = self._features, self._indices(present)
        candidates, chosen = features.indices(rows), list[int]()
        while len(chosen) < size:
            before = on_plate + chosen
            candidates = candidates[~torch.isin(candidates, torch.tensor(chosen, dtype=torch.long))]
            candidates = candidates[self._within_caps(candidates, before)]
            if not len(candidates):
                break
            # Near-copies come last, when nothing else is left.
            distinct = candidates[self._distinct(candidates, before)]
            admits = partial(self._admits, before, bool(len(distinct)))
            restricted = admits if self._caps or self._amounts else None
            chosen += self._some(
                distinct if len(distinct) else candidates, size - len(chosen), before, restricted
            )
        return [features.points[point] for point in chosen]

    def _some(
        self, candidates: Tensor, size: int, before: list[int], admits: Admits | None
    ) -> list[int]:
        features, snapshot = self._features, self._snapshot
        if not snapshot.method.learns:
            return candidates[: 1 if admits else size].tolist()
        running = torch.cat(
            [features.indices(snapshot.running), torch.tensor(before, dtype=torch.long)]
        )
        if self._criteria is None:
            hints = features.hints(self._progress) if snapshot.goal.target is None else None
            if hints and hints[1].any():
                order = hints[1].mean(0)[candidates].argsort(descending=True, stable=True)
                candidates = candidates[order[: max(2 * size, int(_PROMISING * len(order)))]]
            return spread_out(features, running, candidates, size, admits)
        made = features.runs_to_beat()
        given = torch.tensor(
            [snapshot.is_given(features.points[p]) for p in running.tolist()], dtype=torch.bool
        )
        seed = self._chance.getrandbits(32)
        return pick_batch(
            self._criteria, made, running[given], candidates, size, seed=seed, admits=admits
        )

    def _admits(
        self, before: list[int], strictly: bool, points: Tensor, picks: list[int]
    ) -> Tensor:
        within = self._within_caps(points, before + picks)
        return within & self._distinct(points, picks[-1:]) if strictly else within

    def _within_caps(self, points: Tensor, present: list[int]) -> Tensor:
        allowed = torch.ones(len(points), dtype=torch.bool)
        for index, most in self._caps.items():
            codes = self._features.codes[:, index]
            if len(used := torch.unique(codes[self._beside + present])) >= most:
                allowed &= torch.isin(codes[points], used)
        return allowed

    def _fine_amounts(self) -> dict[int, Tensor]:
        """Every point's amount, for the parameters with settings close enough for near-copies."""
        fine = {}
        for index, parameter in enumerate(self._snapshot.parameters):
            if parameter.numeric:
                levels = list(
                    dict.fromkeys([*parameter.levels, *(r[index] for r in self._features.points)])
                )
                scaled = dict(zip(levels, amounts(parameter, levels)[:, 0].tolist(), strict=True))
                offered = sorted({scaled[row[index]] for row in self._candidates})
                if any(high - low < _NEAR for low, high in pairwise(offered)):
                    fine[index] = torch.tensor(
                        [scaled[row[index]] for row in self._features.points]
                    )
        return fine

    def _distinct(self, points: Tensor, present: list[int]) -> Tensor:
        distinct = torch.ones(len(points), dtype=torch.bool)
        if self._amounts and present:
            others = [i for i in range(len(self._snapshot.parameters)) if i not in self._amounts]
            codes = self._features.codes[:, others]
            for point in present:
                near = (codes[points] == codes[point]).all(1)
                for values in self._amounts.values():
                    near &= (values[points] - values[point]).abs() < _NEAR
                distinct &= ~near
        return distinct
