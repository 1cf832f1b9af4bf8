"""How many wells of a plate each level may have, by the caps on wells and by the zones."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from numbers import Integral

from gollum_core.campaign.levels.parameters import Conditions, Parameter, check_parameters
from gollum_core.campaign.levels.typed_levels import check_setting
from gollum_core.campaign.records.plans import PlatePlan
from gollum_core.campaign.snapshot.snapshot import Request, Snapshot, Zone
from gollum_core.errors import InputError
from gollum_core.utils.wording import counted, listing

Room = Mapping[int, Mapping[str, int]]
"""By the parameter's place, the most wells for each level. One that is left out has no cap."""


def most_wells_of(
    parameter: Parameter, levels: Iterable[str], plan: PlatePlan | Request
) -> dict[str, int]:
    """The caps on these levels and on any scarce ones. Of two caps, the lower counts."""
    each = plan.most_wells.get(parameter.name)
    caps = dict.fromkeys(levels, each) if each else {}
    for cell, most in plan.scarce.get(parameter.name, {}).items():
        caps[parameter.level(cell)] = min(most, each or most)
    return caps


def zoned_place(snapshot: Snapshot, request: Request) -> int | None:
    return next((i for i, p in enumerate(snapshot.parameters) if p.name == request.zoned), None)


def zones_of(snapshot: Snapshot, request: Request) -> tuple[Zone, ...]:
    """The request's zones. Where the model would pick a level, pinned runs have the first say."""
    if (index := zoned_place(snapshot, request)) is None:
        return ()
    parameter = snapshot.parameters[index]
    zones = [replace(z, level=z.level and parameter.level(z.level)) for z in request.zones]
    pinned = Counter(row[index] for row in request.kept.values() if not request.refill)
    for level, count in pinned.most_common():
        while (wells := sum(len(zone.wells) for zone in zones if zone.level == level)) < count:
            free = [place for place, zone in enumerate(zones) if zone.level is None]
            if not free:
                raise InputError(
                    f"The zones have {counted(wells, 'well')} at {parameter.name} {level}, which "
                    f"is too few for {counted(count, 'pinned run')}. Unpin, or change the zones."
                )
            zones[free[0]] = replace(zones[free[0]], level=level)
    return tuple(zones)


def room_of(snapshot: Snapshot, request: Request, zones: Sequence[Zone] = ()) -> Room:
    """The room for all picks, kept ones included. With `zones`, only their levels have any."""
    room = {}
    kept = Counter(request.kept.values() if request.refill else ())
    for place, parameter in enumerate(snapshot.parameters):
        if caps := most_wells_of(parameter, _levels(snapshot, place), request):
            room[place] = caps
    room = less(room, (Counter(request.beside) - kept).elements())
    index = zoned_place(snapshot, request)
    if index is not None and zones:
        wells = Counter(zone.level for zone in zones for _ in zone.wells)
        wells.update(row[index] for row in kept.elements())
        caps = room.get(index, {})
        room[index] = {
            level: min(wells[level], caps.get(level, request.size))
            for level in [*_levels(snapshot, index), *filter(None, wells)]
        }
    return room


def _levels(snapshot: Snapshot, index: int) -> Iterable[str]:
    yield from snapshot.parameters[index].levels
    yield from snapshot.space.choices[index]


def less(room: Room, rows: Iterable[Conditions]) -> dict[int, dict[str, int]]:
    """What is left once these rows have their wells."""
    left = {index: dict(caps) for index, caps in room.items()}
    for row in rows:
        for index, caps in left.items():
            if caps.get(row[index]):
                caps[row[index]] -= 1
    return left


def capacity(room: Room, rows: Collection[Conditions]) -> int:
    """How many of the rows could have a well, going by each parameter on its own."""
    most = len(rows)
    for index, caps in room.items():
        counts = Counter(row[index] for row in rows)
        most = min(most, sum(min(n, caps.get(level, n)) for level, n in counts.items()))
    return most


def check_room(snapshot: Snapshot, request: Request) -> None:
    """Refuse zones and caps on wells that no choice of runs could meet."""
    by_name = {parameter.name: parameter for parameter in snapshot.parameters}
    check_parameters([*request.most_wells, *request.scarce], by_name)
    singles = [most for caps in request.scarce.values() for most in caps.values()]
    for most in [*request.most_wells.values(), *singles]:
        if not isinstance(most, Integral) or most < 1:
            raise InputError(f"A cap on wells is a whole number from 1 on, not {most}.")
    if request.zoned in {*request.holds, *request.most_levels}:
        raise InputError(f"“{request.zoned}” is in zones, so it cannot be held or capped as well.")
    zones = zones_of(snapshot, request)
    for name, caps in request.scarce.items():
        known = by_name[name].levels
        for level in caps:
            if by_name[name].level(level) not in known:
                check_setting(by_name[name], level)
                raise InputError(f"“{name}” has no level “{level}”. It has: {listing(known, 12)}.")
    if not request.refill:
        for index, caps in room_of(snapshot, request).items():
            _check_caps(snapshot, request, index, caps, zones)


def _check_caps(
    snapshot: Snapshot, request: Request, index: int, caps: Mapping[str, int], zones: Sequence[Zone]
) -> None:
    parameter = snapshot.parameters[index]
    name, levels = parameter.name, set(snapshot.space.choices[index])
    pinned = Counter(row[index] for row in request.kept.values())
    needs = {"the pinned runs have": pinned}
    most_levels = request.most_levels.get(name)
    if name == request.zoned:
        needs["its zone has"] = Counter(z.level for z in zones if z.level for _ in z.wells)
        most_levels = len(zones)
    elif name in request.holds:
        held, most_levels = request.holds[name], 1
        levels = {parameter.level(held)} if held else set(pinned) or levels
    for who, wells in needs.items():
        for level, count in wells.items():
            if count > caps.get(level, count):
                raise InputError(
                    f"At most {counted(caps[level], 'well')} may have {name} {level}, but {who} "
                    f"{count}. Raise the cap, or change those."
                )
    each = sorted((caps.get(level, request.size) for level in levels | set(pinned)), reverse=True)
    each = each[:most_levels]
    if 0 < sum(each) < request.size:
        raise InputError(
            f"With the caps on wells, a plate's {counted(len(each), 'level')} of “{name}” can fill "
            f"only {sum(each)} of the {request.size} wells. Raise a cap, or ask for {sum(each)}."
        )
