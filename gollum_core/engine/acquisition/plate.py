"""Fills a plate: held parameters, zones, few reagents, no near-copies, controls and replicates."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import cycle, islice, product
from statistics import mode

from gollum_core.campaign.levels.parameters import Conditions, cost_of
from gollum_core.campaign.snapshot.replicates import closest_to_goal
from gollum_core.campaign.snapshot.room import less, room_of, zoned_place, zones_of
from gollum_core.campaign.snapshot.scope import Scope, scope_of
from gollum_core.campaign.snapshot.snapshot import Pick, Request, Snapshot
from gollum_core.campaign.space.candidates import has_levels
from gollum_core.engine.acquisition.chooser import Chooser
from gollum_core.engine.acquisition.curiosity import Curiosity
from gollum_core.engine.acquisition.first_plate import evened_out
from gollum_core.engine.acquisition.local_moves import with_levels
from gollum_core.engine.acquisition.models import Models
from gollum_core.engine.acquisition.ranges.dials import Dials
from gollum_core.engine.acquisition.ranges.optimising import fine_tuned
from gollum_core.engine.acquisition.restrictions import Restrictions
from gollum_core.engine.acquisition.scope.picks import ScopePicker
from gollum_core.engine.acquisition.scores import Acquisition
from gollum_core.engine.acquisition.zones import nearest_first, wells_filled, with_picked_levels
from gollum_core.errors import InputError
from gollum_core.sheets.cells.numbers import write_number
from gollum_core.utils.grouping import grouped
from gollum_core.utils.progress import Progress
from gollum_core.utils.wording import listing


def reserved_points(
    snapshot: Snapshot, request: Request, candidates: Sequence[Conditions]
) -> list[Conditions]:
    """All that a plate might hold besides these candidates."""
    rows = [*request.kept.values(), *request.beside]
    if request.replicates:
        rows += filter(None, map(snapshot.space.as_set, snapshot.measured))
    if request.control and request.controls:
        # The control is run at whichever levels the plate gets to hold, and its zones to have.
        held, zoned, known = (
            _held(snapshot, request),
            zoned_place(snapshot, request),
            [*candidates, *rows],
        )
        moves: list[dict[int, str]] = [{}]
        if zoned is not None:
            own = {zone.level for zone in zones_of(snapshot, request) if zone.level}
            moves += [{zoned: level} for level in sorted(own | {row[zoned] for row in known})]
        for levels, move in product(sorted({tuple(row[i] for i in held) for row in known}), moves):
            rows.append(with_levels(request.control, dict(zip(held, levels, strict=True)) | move))
    return rows


def _held(snapshot: Snapshot, request: Request) -> list[int]:
    return [i for i, p in enumerate(snapshot.parameters) if p.name in request.holds]


def set_levels(snapshot: Snapshot, request: Request) -> dict[int, str]:
    """The held levels that the plan or the kept runs have settled, by the parameter's place."""
    parameters, levels = snapshot.parameters, {}
    for index in _held(snapshot, request):
        parameter = parameters[index]
        if request.beside:
            own = {parameter.aimed_at(mode(row[index] for row in request.beside))}
        else:
            own = {row[index] for row in request.kept.values()}
            if wanted := request.holds[parameter.name]:
                own.add(parameter.level(wanted))
        if len(own) > 1:
            raise InputError(
                f"“{parameter.name}” is held for the plate, but the plan and the pinned runs have "
                f"{listing(sorted(own))}. Unpin those that differ."
            )
        if own:
            levels[index] = own.pop()
    return levels


def _having(levels: dict[int, str], rows: list[Conditions]) -> list[Conditions]:
    wanted = {index: {level} for index, level in levels.items()}
    return [row for row in rows if has_levels(row, wanted)] if levels else rows


class Plate:
    def __init__(
        self, models: Models, candidates: Sequence[Conditions], request: Request, progress: Progress
    ) -> None:
        self._snapshot = snapshot = models.features.snapshot
        self.notes: list[str] = []
        self._scope, self._scope_picker = scope_of(snapshot), None
        if self._scope:
            candidates = self._general(self._scope, candidates, request)
            if models.main:
                picker = self._scope_picker = ScopePicker(models, self._scope, candidates, progress)
                models, candidates = picker.models, picker.candidates
        self._models, self._features, self._request = models, models.features, request
        self._progress = progress
        kept = set(request.kept.values())
        self._candidates = [row for row in candidates if row not in kept]
        # Chance takes a new turn with each round. Ties go to the first, so it settles them too.
        turn = f"{snapshot.settings.seed} {len(snapshot.space.taken)}"
        self._chance, self._seed = random.Random(turn), random.Random(turn).getrandbits(32)
        self._curiosity = None
        if models.main and not snapshot.method.compares_vectors:
            self._curiosity = Curiosity(models.features, request.size, models.main.luck, self._seed)
        self._acquisition = self._aimed(models) if models.acquisition else None
        self._cost_limit = models.cost_limit
        self._restrictions = Restrictions(models.features, candidates, request)
        self._zoned = zoned_place(snapshot, request)
        self.zones = zones_of(snapshot, request)
        settled = self.zones if all(zone.level for zone in self.zones) else ()
        self._restrictions.keep_to(room_of(snapshot, request, settled))
        self._chooser = Chooser(
            models.features,
            self._restrictions,
            request.beside,
            self._acquisition,
            self._curiosity,
            self._scope,
            self._scope_picker,
            self._seed,
        )

    def _aimed(self, models: Models) -> Acquisition:
        assert models.acquisition
        return models.acquisition.aiming_higher(self._curiosity.margin if self._curiosity else 0)

    def _general(
        self, scope: Scope, rows: Sequence[Conditions], request: Request
    ) -> list[Conditions]:
        scope.check()
        general = scope.general(rows)
        if rows and request.new and not general:
            raise scope.nothing_general()
        if len(general) < len(rows):
            self.notes.append(scope.left_out())
        return general

    def fill(self) -> list[Pick]:
        request, snapshot = self._request, self._snapshot
        picks = [Pick(row, run_id=run_id) for run_id, row in request.kept.items()]
        candidates = self._affordable(self._candidates)
        self._chance.shuffle(candidates)
        earlier = self._affordable(self._best_runs())
        held = self._held_levels(candidates if request.new else earlier)
        candidates, earlier = _having(held, candidates), _having(held, earlier)
        self._settle_zones(earlier if earlier and not request.new else candidates, held)
        earlier = [row for row in earlier if self._has_room(row, [])]

        self._add_controls(picks, held)
        for row in islice(self._in_turn(earlier, picks), request.replicates):
            if self._restrictions.within_caps(self._features.indices([row]), self._indices(picks)):
                picks.append(Pick(row, kind="replicate"))
        # Before there are results, the plate's own first picks are run twice.
        twice = 0 if earlier else request.replicates
        taken = {pick.conditions for pick in picks}
        candidates = [row for row in candidates if row not in taken]
        new = self._chooser.fill(candidates, request.size - len(picks) - twice, picks)
        if new and snapshot.method.learns and self._acquisition is None:
            new = self._first_plate(new, candidates, picks)
        picks = self._with_twins(picks, new, twice, candidates)
        if not picks:
            self._check_cost()
            raise InputError("No candidate or earlier run fits this plate's holds and cost.")
        return self._fine_tuned(picks)

    def _fine_tuned(self, picks: list[Pick]) -> list[Pick]:
        """The new runs and their twins, at the best amounts that the plate's plan leaves open."""
        snapshot, restrictions = self._snapshot, self._restrictions
        is_scored = self._acquisition and not self._acquisition.is_drawn and not self._scope
        if not is_scored or not snapshot.space.has_ranges or snapshot.method.compares_vectors:
            return picks
        bound = {*_held(snapshot, self._request), *restrictions.caps, *restrictions.room}
        dials = Dials(self._features, snapshot.space, bound)
        new = [pick.conditions for pick in picks if pick.run_id is None and not pick.kind]
        if not dials.free or not new:
            return picks
        present = [pick.conditions for pick in picks if pick.conditions not in new]
        beside = list(filter(snapshot.is_given, [*snapshot.running, *present]))

        def admits(row: Conditions, others: Sequence[Conditions]) -> bool:
            is_new = row not in present and restrictions.are_distinct([row], [*others, *present])
            return is_new and bool(self._affordable([row]))

        tuned = fine_tuned(
            self._models, self._aimed, dials, new, beside, admits, self._seed, self._progress
        )
        moved = dict(zip(new, tuned, strict=True))
        return [replace(p, conditions=moved.get(p.conditions, p.conditions)) for p in picks]

    def _with_twins(
        self, present: list[Pick], new: list[Conditions], twice: int, candidates: list[Conditions]
    ) -> list[Pick]:
        """The whole plate, with `twice` of the new runs repeated where zones and caps have room."""
        size, picks = self._request.size, [*present, *map(Pick, new)]
        wells = len(picks) + twice
        for row in islice(self._in_turn(new, picks), twice):
            picks.append(Pick(row, kind="replicate"))
        if len(picks) == wells or not self._restrictions.room:
            return picks
        self.notes.append("New runs have the wells where the plan leaves no room for a replicate.")
        others = [row for row in candidates if row not in new]
        picks += map(Pick, self._chooser.fill(others, size - len(picks), picks))
        if len(picks) == size:
            return picks
        singles = self._chooser.fill(candidates, size - len(present), present)
        return max(picks, [*present, *map(Pick, singles)], key=len)

    def _add_controls(self, picks: list[Pick], held: dict[int, str]) -> None:
        """In the zone that has the control's own level, or else in the nearest."""
        request, snapshot = self._request, self._snapshot
        if not request.control or not request.controls:
            return
        rows = [with_levels(request.control, held)]
        if (index := self._zoned) is not None:
            levels = nearest_first(snapshot.parameters[index], self.zones, request.control[index])
            rows = [with_levels(rows[0], {index: level}) for level in levels]
        rows, placed = snapshot.space.runnable(rows), []
        for _ in range(request.controls):
            if row := next((row for row in rows if self._has_room(row, picks)), None):
                picks.append(Pick(row, kind="control"))
                placed.append(row)
        if not rows:
            self.notes.append("The control is withdrawn or ruled out, so new runs have its wells.")
        elif len(placed) < request.controls:
            self.notes.append(
                f"The caps on wells leave room for {len(placed)} of the {request.controls} "
                "controls, so new runs have the other wells."
            )
        if any(row != request.control for row in placed):
            self.notes.append("The control is run at the levels that this plate holds.")

    def _in_turn(self, rows: list[Conditions], picks: list[Pick]) -> Iterator[Conditions]:
        """The rows round and round, but for those that have no room beside the growing `picks`."""
        turns = cycle(rows)
        while row := next((r for r in islice(turns, len(rows)) if self._has_room(r, picks)), None):
            yield row

    def _has_room(self, row: Conditions, picks: Sequence[Pick]) -> bool:
        return all(
            sum(pick.conditions[index] == row[index] for pick in picks) < caps[row[index]]
            for index, caps in self._restrictions.room.items()
            if row[index] in caps
        )

    def _indices(self, picks: Sequence[Pick]) -> list[int]:
        return self._features.indices(pick.conditions for pick in picks).tolist()

    def _best_runs(self) -> list[Conditions]:
        """The conditions that could be repeated, the closest to the goal first."""
        if not self._request.replicates:
            return []
        space = self._snapshot.space
        rows = dict.fromkeys(filter(None, map(space.as_set, closest_to_goal(self._snapshot))))
        runnable = space.runnable(list(rows))
        return self._scope_picker.best_first(runnable) if self._scope_picker else runnable

    def _affordable(self, rows: list[Conditions]) -> list[Conditions]:
        limit, parameters = self._cost_limit, self._snapshot.parameters
        if limit is None:
            return list(rows)
        return [row for row in rows if limit.holds(cost_of(parameters, row))]

    def _check_cost(self) -> None:
        """Blame the limit on cost, if there were runs to choose from and none is within it."""
        rows = self._candidates if self._request.new else self._best_runs()
        if self._cost_limit is None or not rows or self._affordable(rows):
            return
        costs = [cost_of(self._snapshot.parameters, row) for row in rows]
        span = " to ".join(map(write_number, sorted({min(costs), max(costs)})))
        raise InputError(
            f"No run for this plate meets the limit {self._cost_limit.describe()}: those "
            f"considered cost {span}. Change the limit or the prices."
        )

    def _held_levels(self, rows: list[Conditions]) -> dict[int, str]:
        """As set, as the kept runs have them, or else those of the best row with enough others."""
        request, parameters = self._request, self._snapshot.parameters
        held, levels = _held(self._snapshot, request), set_levels(self._snapshot, request)
        rows = _having(levels, rows)
        if levels and request.new and not rows:
            self._check_cost()
            named = listing(f"{parameters[index].name} {level}" for index, level in levels.items())
            raise InputError(f"No candidates are left with {named}.")
        if len(levels) == len(held) or not rows:
            return levels
        first = rows[0]
        if request.new:
            groups = grouped((tuple(row[i] for i in held), row) for row in rows)
            room = less(self._restrictions.room, request.kept.values())
            sizes = {
                key: wells_filled(self._zoned, self.zones, own, room) for key, own in groups.items()
            }
            enough = min(request.new, max(sizes.values()))
            roomy = [row for row in rows if sizes[tuple(row[i] for i in held)] >= enough]
            first = next(iter(self._chooser.choose(roomy, 1, [])), first)
        return {index: first[index] for index in held}

    def _settle_zones(self, rows: list[Conditions], held: dict[int, str]) -> None:
        """Each zone without a level gets that of the best row, among the levels not yet used."""
        request, snapshot, index = self._request, self._snapshot, self._zoned
        if index is None:
            return
        offered = {row[index] for row in [*rows, *request.kept.values()]}
        lacking = [z.level for z in self.zones if z.level and z.level not in offered]
        if lacking and request.new and not request.refill:
            self._check_cost()
            beside = "".join(f" and {snapshot.parameters[i].name} {held[i]}" for i in held)
            raise InputError(
                f"No candidates are left with {request.zoned} {lacking[0]}{beside}. Give that "
                "zone another level."
            )
        leaders: list[Pick] = []

        def best(among: list[Conditions]) -> Conditions:
            chosen = self._chooser.choose(among, 1, leaders) if request.new else []
            leaders.extend(map(Pick, chosen))
            return (chosen or among)[0]

        caps = less(room_of(snapshot, request), request.kept.values())
        self.zones = with_picked_levels(snapshot.parameters, index, self.zones, rows, caps, best)
        self._restrictions.keep_to(room_of(snapshot, request, self.zones))

    def _first_plate(
        self, rows: list[Conditions], candidates: Sequence[Conditions], present: Sequence[Pick]
    ) -> list[Conditions]:
        space = self._snapshot.space
        is_sample = space.listed is None and space.count() > space.most_scored

        def are_free(new: list[Conditions]) -> bool:
            unused = is_sample and space.taken.isdisjoint(new)
            general = self._scope.general(new) if self._scope else new
            return unused and self._affordable(space.obeying(general)) == new

        return evened_out(
            self._snapshot,
            rows,
            [pick.conditions for pick in present],
            pool=set(candidates),
            beyond_pool=are_free,
            restrictions=self._restrictions,
            chance=self._chance,
        )
