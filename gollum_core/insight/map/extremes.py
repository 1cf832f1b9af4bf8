"""Names the best region of the map, the worst and the least known, by what the model predicts."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gollum_core.campaign.levels.parameters import Conditions, cost_of
from gollum_core.campaign.results.result_range import Scale
from gollum_core.campaign.snapshot.names import Name, readable
from gollum_core.campaign.snapshot.snapshot import Snapshot
from gollum_core.campaign.state import State
from gollum_core.insight.map.markers import best_run
from gollum_core.insight.map.regions import FEWEST_POINTS, PURITY, Region, Standing, label_of
from gollum_core.insight.map.spacing import Positions, nearest_to
from gollum_core.insight.map.traits import Trait
from gollum_core.outputs import Survey
from gollum_core.sheets.cells.numbers import write_number
from gollum_core.utils.rounding import to_digits

Values = NDArray[np.float64]
Members = NDArray[np.bool_]
"""Both have an entry for each point of the map."""

_SMALLEST = 0.02
"""The least share of the map that a region has."""
_BREADTH = 0.15
"""The power of a region's size in its score. At 0, the smallest one allowed would win."""
_BREVITY = 0.993
"""What each letter of a label leaves of the score."""
_MOST_TRAITS = 3
_BEAM = 12
_LEAST_LEAD = 0.4
"""Over the map's mean, as a share of the lead that its highest tenth has."""
_LEAST_DOUBT = 1.1
"""How much wider than usual the least known region's intervals have to be."""
_MOST_SHARED = 0.3
_SPOTS = 150
_AROUND = (FEWEST_POINTS, 30)
"""How many points around a label's spot it has to hold of."""


@dataclass(frozen=True, eq=False)
class Outlook:
    """What the model says of the main goal at each point of the map."""

    name: Name
    scale: Scale
    values: Values
    merits: Values
    """Higher is better, whatever the goal."""
    half_widths: Values
    allowed: Members
    """Whether a point has the given levels, and is predicted to meet the limits."""
    typical: Members
    """Those to take a figure over. In a sample, the runs would count for far too much."""
    marked: Sequence[int]
    """The places of the drafts and of the best run."""

    def median(self, values: Values, members: Members) -> float:
        counted = members & self.typical
        return float(np.median(values[counted if counted.any() else members]))

    def text(self, value: float) -> str:
        """A share that the sheet has as a fraction is still said in per cent."""
        if self.scale.lowest >= -1 and self.scale.highest < 2:
            return f"{value:z.0%}"
        return self.name.amount(write_number(to_digits(float(self.scale.text(value)), 3)))


def outlook_of(
    state: State, snapshot: Snapshot, survey: Survey, points: Sequence[Conditions]
) -> Outlook | None:
    if (forecast := survey.forecasts.get(snapshot.goal.result)) is None:
        return None
    places = [survey.places[point] for point in points]
    allowed = np.array([snapshot.is_given(point) for point in points])
    priced = [aim.goal.result for aim in snapshot.others if aim.priced]
    for limit in snapshot.limits:
        if limit.result in priced:
            allowed &= [limit.holds(cost_of(snapshot.parameters, point)) for point in points]
        elif other := survey.forecasts.get(limit.result):
            allowed &= [limit.holds(other.values[place]) for place in places]
    values = np.array(forecast.values)[places]
    merits = np.array([snapshot.goal.merit(value) for value in values.tolist()])
    name, half_widths = readable(snapshot.aims[0]), np.array(forecast.half_widths)[places]
    drafts = state.by_conditions(state.with_status("draft"))
    best = best_run(points, state)
    marked = [place for place, point in enumerate(points) if point in drafts or place == best]
    is_whole, candidates = snapshot.space.count() <= len(points), set(snapshot.candidates)
    typical = np.array([is_whole or point in candidates for point in points])
    return Outlook(name, snapshot.scale, values, merits, half_widths, allowed, typical, marked)


def extremes(positions: Positions, traits: Sequence[Trait], outlook: Outlook) -> list[Region]:
    """The best first. A region's figure is the median wherever its label holds."""
    if len(positions) < 2 * FEWEST_POINTS or not np.ptp(outlook.merits):
        return []
    merits, widths, usual = outlook.merits, outlook.half_widths, np.median(outlook.half_widths)
    found, named = [], np.zeros(len(positions), dtype=bool)

    def name(standing: Standing, label: str, members: Members, spot: int, figure: str = "") -> None:
        figure = figure or f"about {outlook.text(outlook.median(outlook.values, members))}"
        x, y = positions[spot].round(4).tolist()
        found.append(Region(label, x, y, standing, figure))
        named[members] = True

    within_limits = np.where(outlook.allowed, merits, merits.min() - merits.std())
    best = _highest(positions, traits, within_limits, named)
    if outlook.allowed[best.members].mean() > 0.5:
        name("best", *best)
    name("worst", *_highest(positions, traits, -merits, named))
    # Intervals are wide wherever results are high, so the best region would often be named twice.
    vague = _highest(positions, traits, np.where(named, usual, widths), named)
    if (width := outlook.median(widths, vague.members)) >= _LEAST_DOUBT * usual:
        name("least known", *vague, f"±{outlook.text(width)}".replace("%", " points"))
    return found


class _Found(NamedTuple):
    label: str
    members: Members
    spot: int
    """The place of the point that the label goes to."""


def _highest(
    positions: Positions, traits: Sequence[Trait], scores: Values, named: Members
) -> _Found:
    """The region that scores highest, of those that lie mostly beyond the `named` points.

    Where no traits tell it from the rest, it is a neighbourhood without a label.
    """
    count, leads = len(scores), scores - scores.mean()
    fewest = max(FEWEST_POINTS, round(_SMALLEST * count))
    highest = leads.argsort()[::-1][: max(fewest, count // 10)]
    for chosen, members in _offers(traits, leads, fewest):
        stands_out = leads[members].mean() >= _LEAST_LEAD * leads[highest].mean()
        is_new = named[members].mean() < _MOST_SHARED
        if stands_out and is_new and (spot := _heart(positions, members, leads)) is not None:
            return _Found(label_of(chosen), members, spot)
    around = nearest_to(positions[highest[:_SPOTS]], positions, fewest)
    closest = around[leads[around].mean(1).argmax()]
    return _Found("", np.isin(np.arange(count), closest), int(closest[0]))


def _offers(
    traits: Sequence[Trait], leads: Values, fewest: int
) -> Iterator[tuple[list[Trait], Members]]:
    """A beam search for traits that hold together of points with a lead, the most telling first.

    With a label of t letters, k points of a mean lead m score m · k^0.15 · 0.993^t.
    """
    table = np.array([trait.holds for trait in traits], dtype=float).reshape(-1, len(leads))
    scores: dict[frozenset[int], float] = {}
    beam: list[frozenset[int]] = [frozenset()]
    for _ in range(_MOST_TRAITS):
        longer = {}
        for chosen in beam:
            inside = table[list(chosen)].prod(0)
            sizes, totals = table @ inside, table @ (inside * leads)
            for index in np.flatnonzero((sizes >= fewest) & (totals > 0)).tolist():
                if all(traits[index].goes_with(traits[other]) for other in chosen):
                    letters = len(label_of(traits[each] for each in (*chosen, index)))
                    size = sizes[index] ** (_BREADTH - 1)
                    longer[chosen | {index}] = totals[index] * size * _BREVITY**letters
        beam = sorted(longer, key=lambda each: -longer[each])[:_BEAM]
        scores |= {each: longer[each] for each in beam}
    for chosen in sorted(scores, key=lambda each: -scores[each]):
        yield [traits[index] for index in sorted(chosen)], table[list(chosen)].prod(0) > 0


def _heart(positions: Positions, members: Members, leads: Values) -> int | None:
    """Of the members with hardly any but members around them, one that leads more than most."""
    places = np.flatnonzero(members)
    spots = places[:: 1 + len(places) // _SPOTS]
    around = nearest_to(positions[spots], positions, int(np.clip(len(places) // 6, *_AROUND)))
    pure = members[around].mean(1) >= PURITY
    # The very tip is where the suggestions lie.
    ranked = spots[pure][leads[around[pure]].mean(1).argsort()]
    return int(ranked[len(ranked) * 2 // 3]) if len(ranked) else None
