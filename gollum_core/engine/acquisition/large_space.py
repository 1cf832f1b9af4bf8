"""Finds the best candidates of a space too large to place: by a scan, or by local moves."""

import math
import random
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import permutations

import torch
from torch import Tensor

from gollum_core.campaign.records.plans import Sum
from gollum_core.campaign.records.requests import Conditions
from gollum_core.campaign.snapshot.snapshot import Snapshot
from gollum_core.campaign.space.candidates import MAX_SCORED, Space, counted_candidates
from gollum_core.campaign.space.combinations import is_exact
from gollum_core.campaign.space.rules import names_in
from gollum_core.engine.acquisition.criteria import Criteria
from gollum_core.engine.gp.kernel import ConditionsKernel
from gollum_core.engine.gp.posterior import Process
from gollum_core.engine.methods.base import Features
from gollum_core.utils.progress import Progress, with_time_left

MAX_SCANNED = 2_000_000
_MOST_WORK = 5e8
"""In covariances, of which some 50 million take a second."""
_TRADE_OFF_WORK = 3_000
_KEPT = 1_000
_CHUNK = 50_000
_CLIMBERS = 50
_MOST_CLIMBS = 20
_MOVES = 40
_PAIRS = 12
"""How many levels of a parameter, and pairs of a rule's parameters, a step tries."""
_MOST_CLIMBING_LEVELS = 5_000
_MOST_TRIED_LEVELS = 600_000
"""For many parameters, these bound the climbers and a step's moves, times the parameters."""


def can_search(snapshot: Snapshot) -> bool:
    """Whether a point's features follow from its levels one by one, with no text to read for it."""
    method = snapshot.method
    joined = any(len(line.parameters) > 1 for line in snapshot.template.lines)
    by_level = method.kernel == "parameters" and (method.reads == "nothing" or not joined)
    return (
        method.learns
        and by_level
        and max(map(len, [*snapshot.space.choices, *(p.levels for p in snapshot.parameters)]))
        <= MAX_SCORED
    )


def with_every_level(snapshot: Snapshot) -> list[Conditions]:
    """Points for the levels that the sample happens to lack."""
    first, rows = snapshot.points[0], []
    for index, parameter in enumerate(snapshot.parameters):
        present = {row[index] for row in snapshot.points}
        levels = dict.fromkeys([*parameter.levels, *snapshot.space.choices[index]])
        lacking = (level for level in levels if level not in present)
        rows += [(*first[:index], level, *first[index + 1 :]) for level in lacking]
    return rows


class Search:
    """A candidate is a row of points here: for each parameter, one that has its level."""

    def __init__(self, features: Features, criteria: Criteria, space: Space) -> None:
        self._features, self._criteria = features, criteria
        self._snapshot = features.snapshot
        self._space = space
        self._examples = [
            {level: point for point, level in enumerate(column)}
            for column in zip(*features.points, strict=True)
        ]
        made = features.runs_to_beat()
        self._achieved = criteria.achieved(criteria.outcomes(made))
        self._offsets = list(map(self._by_level, criteria.processes))

    def best(self, progress: Progress) -> tuple[list[Conditions], str]:
        """The candidates that score highest, and how they were found."""
        count, total = self._space.count(), self._snapshot.space.count()
        sizes = [len(process.points) for process in self._criteria.processes]
        work = sum(size + size**2 / 400 for size in sizes)
        work += _TRADE_OFF_WORK * (len(self._criteria.objectives) > 1)
        if self._space.listed is not None or (count <= MAX_SCANNED and count * work <= _MOST_WORK):
            held = " with this plate's levels" * (count < total)
            return self._scan(progress), f"All {count:,} candidates{held} were scored."
        sample = self._space.sample(MAX_SCORED, self._snapshot.settings.seed)
        return self._climb(sample, progress), (
            f"{counted_candidates(count)} are too many to score. A random {len(sample):,} were, "
            "and the best of those were improved step by step, so a better one may have been "
            "missed."
        )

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
        blocks = self._space.blocks if self._space.count() else []
        tables = [self._points(list(block), block.indices) for block in blocks]
        total = math.prod(map(len, tables)) if tables else 0
        for start in range(0, total, _CHUNK):
            numbers = torch.arange(start, min(total, start + _CHUNK))
            points = numbers.new_empty(len(numbers), len(self._examples))
            for block, table in zip(blocks, tables, strict=True):
                points[:, block.indices], numbers = (
                    table[numbers % len(table)],
                    numbers // len(table),
                )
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
        generator, seen = random.Random(self._snapshot.settings.seed), dict[Conditions, float]()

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
            around = [[row, *self._moves(row, most, generator)] for row in climbers]
            score([row for rows in around for row in rows])
            tops = (max(rows, key=lambda row: seen.get(row, -math.inf)) for rows in around)
            climbers = sorted(set(tops) - set(climbers))
        ranked = sorted(seen, key=seen.__getitem__, reverse=True)
        return [row for row in ranked if row not in self._space.taken][:_KEPT]

    def _moves(self, row: Conditions, most: int, generator: random.Random) -> Iterator[Conditions]:
        """One parameter changed, or two that a rule ties, which may not change alone."""
        choices, rules = self._space.choices, self._space.rules
        places = {parameter.name: index for index, parameter in enumerate(self._space.parameters)}
        options = [generator.sample(levels, min(len(levels), _MOVES)) for levels in choices]
        summed = {places[name] for rule in rules if is_exact(rule) for name in names_in(rule)}
        changes = [
            {index: level}
            for index, levels in enumerate(options)
            for level in levels
            if index not in summed
        ]
        for rule in rules:
            tied = [places[name] for name in names_in(rule)]
            pairs = list(permutations(tied, 2))
            pairs = generator.sample(pairs, min(len(pairs), _PAIRS))
            if isinstance(rule, Sum):
                # Each ingredient also trades with some that are there to give way.
                for index in tied:
                    partners = [other for other in tied if other != index and self._has(row, other)]
                    if partners:
                        pairs.append((index, max(partners, key=lambda i: len(choices[i]))))
                        pairs.append((index, generator.choice(partners)))
                for a, b in dict.fromkeys(pairs):
                    changes += self._trades(row, a, b, options[a])
            else:
                for a, b in pairs:
                    changes += [{a: level, b: generator.choice(choices[b])} for level in options[a]]
        if len(changes) > most:
            changes = generator.sample(changes, most)
        for change in changes:
            moved = list(row)
            for index, level in change.items():
                moved[index] = level
            yield tuple(moved)

    def _has(self, row: Conditions, index: int) -> bool:
        return self._amounts[index][row[index]] != 0

    def _trades(
        self, row: Conditions, first: int, second: int, levels: Sequence[str]
    ) -> Iterator[dict[int, str]]:
        """The first parameter at each of these levels, where the second can make up for that."""
        total = self._amounts[first][row[first]] + self._amounts[second][row[second]]
        for level in levels:
            rest = round(total - self._amounts[first][level], 9)
            if rest in self._levels[second]:
                yield {first: level, second: self._levels[second][rest]}

    @cached_property
    def _amounts(self) -> list[dict[str, float]]:
        pairs = zip(self._space.parameters, self._space.choices, strict=True)
        return [{level: p.amount(level) or 0 for level in levels} for p, levels in pairs]

    @cached_property
    def _levels(self) -> list[dict[float, str]]:
        return [{round(amount, 9): level for level, amount in a.items()} for a in self._amounts]

    def _scores(self, points: Tensor) -> Tensor:
        marginals = map(
            self._marginals, self._criteria.processes, self._offsets, [points] * len(self._offsets)
        )
        means, variances = (torch.stack(each, 1) for each in zip(*marginals, strict=True))
        return self._criteria.scores(means, variances, self._achieved).nan_to_num(-1e300)

    def _marginals(
        self, process: Process, offsets: Tensor | None, points: Tensor
    ) -> tuple[Tensor, Tensor]:
        added = 0 if offsets is None else offsets.gather(0, points).sum(1)
        if not isinstance(kernel := process.kernel, ConditionsKernel):
            # A cost, which is known.
            return torch.zeros(len(points)).double() + added, kernel.variance.expand(len(points))
        terms = [
            replace(term, codes=torch.cat([term.codes, term.codes[points[:, term.parameter]]]))
            for term in kernel.terms
        ]
        new = torch.arange(len(points)) + len(self._features.points)
        means, variances = process.marginals_by(replace(kernel, terms=terms), new)
        return means + added, variances

    def _by_level(self, process: Process) -> Tensor | None:
        """A cost or a background's hint, as a sum over parameters: a row a point, a column each.

        For a hint that is rough, but it only makes the shortlist, which is then scored in full.
        """
        if process.offsets is None:
            return None
        codes = self._features.codes
        parts, rest = torch.zeros(codes.shape, dtype=torch.float64), process.offsets
        for _ in range(5):
            for index, column in enumerate(codes.T):
                step = (torch.bincount(column, rest) / torch.bincount(column))[column]
                parts[:, index], rest = parts[:, index] + step, rest - step
        return parts
