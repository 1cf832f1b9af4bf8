"""Finds the best candidates of a space too large to place: by a scan, or by local moves."""

import math
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import islice

import torch
from torch import Tensor

from gollum_core.campaign.levels.parameters import Conditions
from gollum_core.campaign.records.model_settings import is_vectors
from gollum_core.campaign.snapshot.replicates import closest_to_goal
from gollum_core.campaign.snapshot.snapshot import Snapshot
from gollum_core.campaign.space.candidates import MAX_SCORED, Space, counted_candidates
from gollum_core.engine.acquisition.local_moves import LocalMoves, with_levels
from gollum_core.engine.acquisition.models import Models
from gollum_core.engine.acquisition.ranges.dials import Dials
from gollum_core.engine.acquisition.ranges.optimising import optima
from gollum_core.engine.gp.kernel import ConditionsKernel
from gollum_core.engine.gp.knowledge import Knowledge
from gollum_core.engine.gp.posterior import Posterior
from gollum_core.engine.threads import one_thread
from gollum_core.language.texts import told_apart
from gollum_core.utils.progress import Progress, with_time_left

MAX_SCANNED = 2_000_000
_MOST_WORK = 5e8
"""In covariances, of which some 50 million take a second."""
_TRADE_OFF_WORK = 3_000
_NARROWED = 2_000
_KEPT = 1_000
_CHUNK = 50_000
_BACKFITS = 5
_STARTS, _BEST_RUNS = 16, 4
"""Of the gradient search in ranges."""
_CLIMBERS = 50
_MOST_CLIMBS = 20
_MOST_CLIMBING_LEVELS = 5_000
_MOST_TRIED_LEVELS = 600_000
"""For many parameters, these bound the climbers and a step's moves, times the parameters."""


def searched(models: Models, levels: Mapping[int, Collection[str]], progress: Progress) -> Models:
    """The models with a large space's best candidates among `levels`, by the parameter's place."""
    snapshot, count = models.features.snapshot, models.features.snapshot.space.count()
    if count <= snapshot.space.most_scored:
        return models
    space, found = snapshot.space.among(levels), []
    if levels and not is_vectors(snapshot.settings.model):
        found = space.sample(_NARROWED, snapshot.settings.seed)
    note = f"Only a random sample of the {count:,} candidates was considered."
    if space.has_ranges:
        note = "Only a random sample of the settings was considered." if models.acquisition else ""
    if models.acquisition and _can_search(snapshot):
        wider = models.including([*found, *_with_every_level(snapshot)], progress)
        with torch.no_grad(), one_thread():
            found, note = _Search(wider, space).best(progress)
    elif models.acquisition:
        note += (
            " Searching the rest takes the default method, one placeholder a line, and at "
            f"most {MAX_SCORED:,} levels a parameter."
        )
    return replace(models.including(found, progress), found=found, search_note=note)


def _can_search(snapshot: Snapshot) -> bool:
    """Whether a point's features follow from its levels one by one, with no text to read for it."""
    method = snapshot.method
    joined = any(len(told_apart(line, snapshot)) > 1 for line in snapshot.template.lines)
    by_level = not method.compares_vectors and (method.reads == "nothing" or not joined)
    levels = [*snapshot.space.choices, *(parameter.levels for parameter in snapshot.parameters)]
    return by_level and max(map(len, levels)) <= MAX_SCORED


def _with_every_level(snapshot: Snapshot) -> list[Conditions]:
    """Points for the levels that the sample happens to lack."""
    first, rows = snapshot.points[0], []
    for index, parameter in enumerate(snapshot.parameters):
        present = {row[index] for row in snapshot.points}
        levels = dict.fromkeys([*parameter.levels, *snapshot.space.choices[index]])
        rows += [with_levels(first, {index: level}) for level in levels if level not in present]
    return rows


class _Search:
    """A candidate is a row of points here: for each parameter, one that has its level."""

    def __init__(self, models: Models, space: Space) -> None:
        assert models.acquisition
        self._models, self._acquisition = models, models.acquisition.central
        self._features = features = models.features
        self._snapshot = features.snapshot
        self._space = space
        self._examples = [
            {level: point for point, level in enumerate(column)}
            for column in zip(*features.points, strict=True)
        ]
        self._best = self._acquisition.best_of(features.runs_to_beat())
        self._parts = list(map(self._by_level, self._acquisition.posteriors))

    def best(self, progress: Progress) -> tuple[list[Conditions], str]:
        """The candidates that score highest, and how they were found."""
        if self._space.has_ranges and (dials := Dials(self._features, self._space)).free:
            return self._within_ranges(dials, progress), ""
        count, total = self._space.count(), self._snapshot.space.count()
        sizes = [len(posterior.train_x) for posterior in self._acquisition.posteriors]
        work = sum(size + size**2 / 400 for size in sizes)
        if len(self._acquisition.objectives) > 1:
            work += _TRADE_OFF_WORK
        if self._space.listed is not None or (count <= MAX_SCANNED and count * work <= _MOST_WORK):
            held = " with this plate's levels" if count < total else ""
            return self._scan(progress), f"All {count:,} candidates{held} were scored."
        sample = self._space.sample(MAX_SCORED, self._snapshot.settings.seed)
        return self._climb(sample, progress), (
            f"{counted_candidates(count)} are too many to score. A random {len(sample):,} were, "
            "and the best of those were improved step by step, so a better one may have been "
            "missed."
        )

    def _within_ranges(self, dials: Dials, progress: Progress) -> list[Conditions]:
        """The sample's best get their best labels. They and the best runs then get amounts."""
        snapshot, sample = self._snapshot, self._snapshot.candidates
        if self._space != snapshot.space:
            sample = self._space.sample(_NARROWED, snapshot.settings.seed)
        found = self._climb(sample, progress)
        runs = (dials.dialled(row, dials.shares(row)) for row in closest_to_goal(snapshot))
        runs = (row for row in runs if all(map(tuple.__contains__, self._space.choices, row)))
        starts = [*found[:_STARTS], *self._space.obeying(list(islice(runs, _BEST_RUNS)))]
        return [*optima(self._models, dials, starts, progress), *found] if starts else []

    def _points(self, rows: Sequence[Conditions], columns: Sequence[int] | None = None) -> Tensor:
        examples = self._examples if columns is None else [self._examples[i] for i in columns]
        return torch.tensor([list(map(dict.__getitem__, examples, row)) for row in rows])

    def _rows(self, points: Tensor) -> list[Conditions]:
        known = self._features.points
        return [tuple([known[p][i] for i, p in enumerate(row)]) for row in points.tolist()]

    def _chunks(self) -> Iterator[Tensor]:
        """All combinations that the rules allow, whether or not they have been run."""
        if self._space.listed is not None:
            rows = list(self._space)
            yield from (self._points(rows[i : i + _CHUNK]) for i in range(0, len(rows), _CHUNK))
            return
        if not self._space.count():
            return
        blocks = self._space.blocks
        tables = [self._points(list(block), block.indices) for block in blocks]
        total = math.prod(map(len, tables))
        for start in range(0, total, _CHUNK):
            numbers = torch.arange(start, min(total, start + _CHUNK))
            points = numbers.new_empty(len(numbers), len(self._examples))
            for block, table in zip(blocks, tables, strict=True):
                points[:, block.indices] = table[numbers % len(table)]
                numbers = numbers // len(table)
            yield points

    def _scan(self, progress: Progress) -> list[Conditions]:
        report, done = with_time_left(progress, "Scoring the candidates"), 0
        room = _KEPT + len(self._space.taken)
        best, scores = torch.zeros(0, len(self._examples)).long(), torch.zeros(0).double()
        for points in self._chunks():
            report(min(1, done / self._space.count()))
            done += len(points)
            scores = torch.cat([scores, self._scores(points)])
            scores, places = scores.topk(min(room, len(scores)))
            best = torch.cat([best, points])[places]
        return [row for row in self._rows(best) if row not in self._space.taken][:_KEPT]

    def _climb(self, sample: Sequence[Conditions], progress: Progress) -> list[Conditions]:
        """The best of a sample each go to their best neighbour, for as long as that is better."""
        moves = LocalMoves(self._space, self._snapshot.settings.seed)
        seen: dict[Conditions, float] = {}

        def score(rows: Sequence[Conditions]) -> None:
            new = [row for row in dict.fromkeys(rows) if row not in seen]
            if new := self._space.obeying(new):
                seen.update(zip(new, self._scores(self._points(new)).tolist(), strict=True))

        score(sample)
        width = len(self._space.parameters)
        climbers = sorted(seen, key=seen.__getitem__, reverse=True)
        climbers = climbers[: min(_CLIMBERS, _MOST_CLIMBING_LEVELS // width)][::-1]
        for step in range(_MOST_CLIMBS):
            if not climbers:
                break
            progress("Improving the best candidates", step / _MOST_CLIMBS)
            most = _MOST_TRIED_LEVELS // (width * len(climbers))
            around = [[row, *moves.around(row, most)] for row in climbers]
            score([row for rows in around for row in rows])
            tops = (max(rows, key=lambda row: seen.get(row, -math.inf)) for rows in around)
            climbers = sorted(set(tops) - set(climbers))
        ranked = sorted(seen, key=seen.__getitem__, reverse=True)
        return [row for row in ranked if row not in self._space.taken][:_KEPT]

    def _scores(self, points: Tensor) -> Tensor:
        pairs = zip(self._acquisition.posteriors, self._parts, strict=True)
        marginals = [self._marginals(posterior, parts, points) for posterior, parts in pairs]
        return self._acquisition.first_scores(marginals, self._best)

    def _marginals(
        self, posterior: Posterior, parts: list[Tensor], points: Tensor
    ) -> tuple[Tensor, Tensor]:
        kernel, codes, knowledge = posterior.kernel, self._features.codes, None
        if parts:
            added = torch.zeros(len(points), parts[0].shape[1], dtype=torch.float64)
            for index, part in enumerate(parts):
                added += part[codes[points[:, index], index]]
            if not isinstance(kernel, ConditionsKernel):
                # A cost, which is known.
                return added.T, posterior.prior_variances(points[:, 0])
            table = torch.cat([_table(posterior), added])
            knowledge = Knowledge(table[:, 0], table[:, 2:], table[:, 1].clamp(0, 1))
        assert isinstance(kernel, ConditionsKernel)
        terms = [
            replace(term, codes=torch.cat([term.codes, term.codes[points[:, term.parameter]]]))
            for term in kernel.terms
        ]
        mean = posterior.mean.on(knowledge.mean if knowledge else None)
        placed = posterior.on(ConditionsKernel(terms, kernel.scales, knowledge), mean)
        return placed.rough_marginals(torch.arange(len(points)) + len(codes))

    def _by_level(self, posterior: Posterior) -> list[Tensor]:
        """What is known of the points as a sum over parameters, each with a row for every level.

        For earlier screens that is rough, but it only makes a shortlist, which is scored in full.
        """
        if posterior.mean.offsets is None:
            return []
        rest, columns = _table(posterior), self._features.codes.T
        parts = [rest.new_zeros(int(column.max()) + 1, rest.shape[1]) for column in columns]
        for _ in range(_BACKFITS):
            for part, column in zip(parts, columns, strict=True):
                step = (
                    torch.zeros_like(part).index_add(0, column, rest) / column.bincount()[:, None]
                )
                part += step
                rest = rest - step[column]
        return parts


def _table(posterior: Posterior) -> Tensor:
    """A row for each point: its prior mean's offset, and then any spread and directions."""
    kernel, offsets = posterior.kernel, posterior.mean.offsets
    assert offsets is not None
    if isinstance(kernel, ConditionsKernel) and kernel.knowledge:
        return torch.column_stack([offsets, kernel.knowledge.spreads, kernel.knowledge.directions])
    return offsets[:, None]
