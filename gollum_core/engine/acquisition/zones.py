"""The levels of a plate's zones, where the chemist has left them to the model."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from gollum_core.campaign.levels.parameters import Conditions, Parameter
from gollum_core.campaign.records.plans import MAX_BATCH
from gollum_core.campaign.snapshot.room import Room, capacity
from gollum_core.campaign.snapshot.snapshot import Zone
from gollum_core.utils.grouping import grouped


def with_picked_levels(
    parameters: Sequence[Parameter],
    index: int,
    zones: Sequence[Zone],
    rows: Sequence[Conditions],
    room: Room,
    best: Callable[[list[Conditions]], Conditions],
) -> tuple[Zone, ...]:
    """Zone by zone, the level of the `best` row among the levels that can fill it.

    Zones share a level only where no other can fill one. In zones of one size, amounts rise.
    """
    by_level = grouped((row[index], row) for row in rows)
    sizes = {level: capacity(room, own) for level, own in by_level.items()}
    found, parameter = list(zones), parameters[index]
    if parameter.span:
        # A range has runs enough at any setting, however few of them the rows have.
        sizes = dict.fromkeys(sizes, MAX_BATCH)
    free = [place for place, zone in enumerate(zones) if zone.level is None and zone.wells]
    for place in free if rows else ():
        used = grouped((zone.level, well) for zone in found for well in zone.wells)
        left = {level: size - len(used.get(level, ())) for level, size in sizes.items()}
        taken = {zone.level for zone in found if zone.level}
        taken |= {level for level in sizes if parameter.near(level, taken)}
        enough = min(len(zones[place].wells), max(left.values()))
        roomy = {level for level, size in left.items() if size >= enough}
        roomy = roomy - taken or roomy
        first = best([row for row in rows if row[index] in roomy])
        found[place] = replace(zones[place], level=first[index])
    for places in grouped((len(zones[place].wells), place) for place in free).values():
        levels = [found[place].level for place in places]
        levels.sort(key=lambda level: parameter.amount(level or "") or 0)
        for place, level in zip(places, levels, strict=True):
            found[place] = replace(zones[place], level=level)
    return tuple(found)


def wells_filled(
    index: int | None, zones: Sequence[Zone], rows: Sequence[Conditions], room: Room
) -> int:
    """How many wells these rows could fill at most, with a level of its own for each open zone."""
    if index is None:
        return capacity(room, rows)
    by_level = grouped((row[index], row) for row in rows)
    sizes = {level: capacity(room, own) for level, own in by_level.items()}
    wells = grouped((zone.level, well) for zone in zones for well in zone.wells)
    filled = sum(min(len(own), sizes.pop(level, 0)) for level, own in wells.items() if level)
    free = (len(zone.wells) for zone in zones if zone.level is None)
    filled += sum(map(min, free, sorted(sizes.values(), reverse=True)))
    return min(filled, capacity(room, rows))


def nearest_first(parameter: Parameter, zones: Sequence[Zone], wanted: str) -> list[str]:
    """The zones' levels, by how far they are from the one that is `wanted`."""

    def distance(level: str) -> tuple[bool, float]:
        return level != wanted, abs(
            (parameter.amount(level) or 0) - (parameter.amount(wanted) or 0)
        )

    return sorted(dict.fromkeys(zone.level for zone in zones if zone.level), key=distance)
