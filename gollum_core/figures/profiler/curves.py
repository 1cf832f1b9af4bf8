"""The curves: a column for each parameter and a row for each result, drawn as SVG.

Plotly would take longer to redraw so many panels than the model takes to predict them. All places
are in per cent of a panel, from its left and from its top.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from gollum_core.campaign.snapshot.dials import Dial, Dials
from gollum_core.campaign.snapshot.names import readable
from gollum_core.campaign.snapshot.snapshot import Aim, Snapshot
from gollum_core.figures.blocks import templates
from gollum_core.figures.profiler.scales import edges, ends_of, is_proven, limit_on, ticks_within
from gollum_core.insight.view import View
from gollum_core.insight.wording import rounded
from gollum_core.outputs import Profile, Section
from gollum_core.utils.wording import shortened

_MOST_BARS = 12
_HEIGHTS = {1: 280, 2: 165, 3: 115}
"""Of a panel, by how many lie above each other."""
_LOWEST = 100
_LONGEST_NAME = 14
Marks = list[tuple[float, str]]


@dataclass(frozen=True)
class _Row:
    aim: Aim
    low: float
    high: float
    name: str
    value: str
    interval: str
    aimed: str
    """Its limit or its target."""
    is_missed: bool
    is_proven: bool
    lines: list[tuple[float, str]]
    """The results at which a line is drawn, each with its kind."""

    def y(self, value: float) -> float:
        """A band may run off the panel."""
        return round(min(max(100 * (self.high - value) / (self.high - self.low), -5), 105), 2)

    @property
    def ticks(self) -> Marks:
        return [(self.y(each), rounded(each)) for each in ticks_within(self.low, self.high, 4)]


@dataclass(frozen=True)
class _Column:
    place: int
    dial: Dial
    name: str
    level: str
    section: Section
    stops: list[tuple[float, int]]
    """Where each is drawn, and its place in the section."""
    at: float | None
    ticks: Marks
    left_out: int

    def level_at(self, stop: int) -> str:
        return self.section.slice.rows[stop][self.place]

    @property
    def width(self) -> float:
        """Beside that of an amount. Many names need more."""
        return 1 if self.dial.amounts else max(1, len(self.stops) / 7)

    @property
    def options(self) -> list[str]:
        return [] if self.dial.amounts else list(dict.fromkeys([*self.dial.levels, self.level]))

    @property
    def excluded(self) -> Iterator[tuple[float, float]]:
        """The start and the width of each stretch that cannot be run."""
        if not self.stops:
            return
        ends = edges([x for x, _ in self.stops])
        if not self.dial.amounts:
            ends[0], ends[-1] = 0, 100
        allowed = self.section.slice.allowed
        for is_allowed, run in groupby(range(len(self.stops)), lambda i: allowed[self.stops[i][1]]):
            if not is_allowed:
                first, last = (inside := list(run))[0], inside[-1]
                yield ends[first], ends[last + 1] - ends[first]

    def line(self, row: _Row) -> str:
        return self._points(row, self.section.forecasts[row.aim.goal.result].values, 1)

    def band(self, row: _Row) -> str:
        own = self.section.forecasts[row.aim.goal.result]
        return f"{self._points(row, own.uppers, 1)} {self._points(row, own.lowers, -1)}"

    def _points(self, row: _Row, values: Sequence[float], way: int) -> str:
        return " ".join(f"{x},{row.y(values[stop])}" for x, stop in self.stops[::way])


def curves_html(
    snapshot: Snapshot, view: View, dials: Dials, profile: Profile, *, across: int, live: bool
) -> str:
    """At most so many columns lie `across`. A `live` picture has the boxes and sliders too."""
    aims = [aim for aim in snapshot.aims if aim.goal.result in profile.point.forecasts]
    rows = [_row(snapshot, view, aim, profile) for aim in aims]
    columns = [_column(snapshot, dials, profile, curve) for curve in profile.curves]
    count = math.ceil(len(columns) / across)
    size = math.ceil(len(columns) / count)
    return (
        templates()
        .get_template("profiler.html")
        .render(
            rows=rows,
            blocks=[columns[start : start + size] for start in range(0, len(columns), size)],
            size=size,
            height=_HEIGHTS.get(len(rows) * count, _LOWEST),
            here=profile.point.forecasts,
            live=live,
        )
    )


def _row(snapshot: Snapshot, view: View, aim: Aim, profile: Profile) -> _Row:
    """The scale takes in all measured results, and so seldom changes with a move."""
    result, limit, text = aim.goal.result, limit_on(snapshot, aim), aim.scale.text
    said = profile.point.forecasts[result].at(0)
    ends = (limit.lowest, limit.highest) if limit else ()
    lines = [(end, "limit") for end in ends if end is not None]
    aimed = limit.describe().replace(f"{limit.result} ", "") if limit else ""
    if aim.improved and aim.goal.target is not None:
        lines.append((aim.goal.target, "target"))
        aimed = aimed or f"target {rounded(aim.goal.target)}"
    forecasts = [curve.forecasts[result] for curve in (profile.point, *profile.curves)]
    shown = [*aim.values, *(end for end, _ in lines), *(v for f in forecasts for v in f.values)]
    low, high = min(shown), max(shown)
    lower = min(value for each in forecasts for value in each.lowers)
    upper = max(value for each in forecasts for value in each.uppers)
    # A wide band may add half as much again, or it would flatten the curves.
    room = (high - low) / 2 or math.inf
    low, high = ends_of([low, high, max(lower, low - room), min(upper, high + room)])
    margin = 0.04 * (high - low)
    return _Row(
        aim,
        low - margin,
        high + margin,
        str(readable(aim)),
        rounded(said.value) if aim.priced else text(said.value),
        "" if aim.priced else f"{text(said.lower)} to {text(said.upper)}",
        aimed,
        is_missed=limit is not None and not limit.holds(said.value),
        is_proven=is_proven(view, aim),
        lines=lines,
    )


def _column(snapshot: Snapshot, dials: Dials, profile: Profile, curve: Section) -> _Column:
    (place,) = curve.slice.places
    dial, level = dials[place], profile.settings[place]
    levels = [row[place] for row in curve.slice.rows]
    if dial.amounts:
        shown = list(range(len(levels)))
        xs = [_x(dial, dial.parameter.number(each) or 0) for each in levels]
        ticks = [(_x(dial, amount), rounded(amount)) for amount in _amount_ticks(dial)]
    else:
        shown = _bars(snapshot, curve, levels, level)
        xs = [round(100 * (each + 0.5) / len(shown), 2) for each in range(len(shown))]
        names = _short_names([levels[stop] or "(blank)" for stop in shown])
        ticks = list(zip(xs, names, strict=True))
    stops = list(zip(xs, shown, strict=True))
    at = next((x for x, stop in stops if levels[stop] == level), None)
    name = str(readable(dial.parameter))
    left_out = 0 if dial.amounts else max(len(dial.parameter.choices), len(levels)) - len(shown)
    return _Column(place, dial, name, level, curve, stops, at, ticks, left_out)


def _short_names(names: Sequence[str]) -> list[str]:
    """Names that begin alike keep their ends."""
    starts = [shortened(name, _LONGEST_NAME) for name in names]
    return [
        start if starts.count(start) == 1 else f"{name[:5]}…{name[6 - _LONGEST_NAME :]}"
        for name, start in zip(names, starts, strict=True)
    ]


def _x(dial: Dial, amount: float) -> float:
    return round(100 * dial.position(amount), 2)


def _amount_ticks(dial: Dial) -> Sequence[float]:
    low, high = dial.amounts[0], dial.amounts[-1]
    if len(dial.amounts) <= 3:
        return dial.amounts
    if dial.is_logarithmic:
        powers = range(math.ceil(math.log10(low)), math.floor(math.log10(high)) + 1)
        return [10.0**power for power in powers[:: 1 + len(powers) // 5]]
    inner = ticks_within(low, high, 4)
    return [low, *(tick for tick in inner if 0.24 < dial.position(tick) < 0.76), high]


def _bars(snapshot: Snapshot, curve: Section, levels: Sequence[str], own: str) -> list[int]:
    """All levels in their order or, of many, the best for the main goal and the one that is set."""
    stops = list(range(len(levels)))
    if len(stops) <= _MOST_BARS:
        return stops
    values = curve.forecasts[snapshot.goal.result].values
    stops.sort(key=lambda stop: (not curve.slice.allowed[stop], -snapshot.goal.merit(values[stop])))
    best = stops[:_MOST_BARS]
    return best if levels.index(own) in best else [*best[:-1], levels.index(own)]
