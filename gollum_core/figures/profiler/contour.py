"""The contour of one result over two amounts. It is plain data, which is quicker to build."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import cycle, groupby
from typing import TypeVar

from gollum_core.campaign.levels.parameters import Conditions
from gollum_core.campaign.snapshot.dials import Dial, Dials
from gollum_core.campaign.snapshot.names import readable
from gollum_core.campaign.snapshot.snapshot import Aim, Snapshot
from gollum_core.figures import style
from gollum_core.figures.profiler.scales import edges, ends_of, limit_on, round_step
from gollum_core.figures.style import Spec, literal
from gollum_core.insight.profiler.planes import Spot, little_known, spots
from gollum_core.insight.wording import describe_conditions
from gollum_core.outputs import Section
from gollum_core.utils.rounding import to_digits

T = TypeVar("T")
_MOST_SPOTS = 200
_LIMIT_COLOURS = (style.ORANGE, "#cc79a7", "#56b4e9", "#e69f00")
_BEYOND = "rgba(40,40,50,0.2)"
_PADDING = 0.03


@dataclass(frozen=True)
class _Grid:
    plane: Section
    axes: Sequence[Dial]

    @cached_property
    def _places(self) -> list[tuple[float, float]]:
        first, second = (
            [numbers[row[place]] for row in self.plane.slice.rows]
            for place, numbers in zip(self.plane.slice.places, self._numbers, strict=True)
        )
        return list(zip(first, second, strict=True))

    @property
    def _numbers(self) -> list[dict[str, float]]:
        return [dict(zip(dial.levels, dial.amounts, strict=True)) for dial in self.axes]

    @cached_property
    def xy(self) -> dict[str, list[float]]:
        return {
            name: sorted({place[side] for place in self._places}) for side, name in enumerate("xy")
        }

    def table(self, values: Sequence[T]) -> list[list[T | None]]:
        """With None where the parts of a sum cannot add up."""
        known = dict(zip(self._places, values, strict=True))
        return [[known.get((x, y)) for x in self.xy["x"]] for y in self.xy["y"]]

    def of(self, result: str) -> Spec:
        values = [to_digits(value, 5) for value in self.plane.forecasts[result].values]
        return {"type": "contour", **self.xy, "z": self.table(values), "connectgaps": False}

    def area(self, inside: Sequence[bool]) -> Spec:
        """The outline of these cells, as a strip for each stretch of a row."""
        across, up = edges(self.xy["x"]), edges(self.xy["y"])
        x: list[float | None] = []
        y: list[float | None] = []
        for row, cells in enumerate(self.table(inside)):
            for is_inside, run in groupby(range(len(cells)), cells.__getitem__):
                if is_inside:
                    left, right = across[(own := list(run))[0]], across[own[-1] + 1]
                    x += [left, right, right, left, left, None]
                    y += [up[row], up[row], up[row + 1], up[row + 1], up[row], None]
        return {"x": x, "y": y, "mode": "none", "fill": "toself", "hoverinfo": "skip"}


def contour_figure(
    snapshot: Snapshot,
    dials: Dials,
    settings: Conditions,
    plane: Section,
    aim: Aim,
    window: Mapping[str, tuple[float, float]] | None = None,
) -> Spec:
    """`window` has the ends of an operating window, by the parameter's name."""
    pair, result = plane.slice.places, aim.goal.result
    axes = [dials[place] for place in pair]
    grid = _Grid(plane, axes)
    low, high = ends_of([*aim.values, *plane.forecasts[result].values])
    colours = style.result_colours(aim, [low, high])
    scale = [[place / (len(colours) - 1), colour] for place, colour in enumerate(colours)]
    step = round_step(high - low, 16)
    title = {"text": literal(str(readable(aim)), 30), "side": "right"}
    # Plotly hangs if a contour and markers share a `coloraxis`.
    colouring = {"colorscale": scale, "cmin": low, "cmax": high}
    traces = [
        grid.of(result)
        | {
            "name": "Predicted",
            "colorscale": scale,
            "colorbar": {"title": title, "thickness": 10, "outlinewidth": 0, "xpad": 4},
            "contours": {"start": low, "end": high, "size": step},
            "autocontour": False,
            "line": {"width": 0.5, "color": "rgba(20,20,30,0.5)"},
            "hovertemplate": f"%{{x}}, %{{y}}: %{{z:.{aim.scale.decimals}f}}<extra></extra>",
        },
        *_limits(snapshot, grid),
        *_areas(grid, result),
        *_window(axes, window or {}),
        *_runs(snapshot, list(spots(dials, settings, pair, aim)), aim, colouring),
        _setting([dials[place].parameter.number(settings[place]) for place in pair]),
    ]
    layout = {
        "xaxis": _axis(axes[0]),
        "yaxis": _axis(axes[1]),
        "showlegend": True,
        "legend": {
            "orientation": "h",
            "x": -0.08,
            "y": -0.14,
            "yanchor": "top",
            "font": {"size": 11},
        },
        "margin": {
            "l": 58,
            "r": 62,
            "t": 6,
            "b": 52 + 19 * math.ceil((len(traces) - 1) / 3),
            "autoexpand": False,
        },
        "height": 460,
        "dragmode": False,
        "hovermode": "closest",
    }
    return {"data": traces, "layout": layout}


def _axis(dial: Dial) -> Spec:
    """With room for the runs at its ends."""
    low, high = dial.amounts[0], dial.amounts[-1]
    if dial.is_logarithmic:
        low, high = math.log10(low), math.log10(high)
    room = _PADDING * (high - low)
    return {
        "title": {"text": literal(str(readable(dial.parameter)), 40), "standoff": 6},
        "type": "log" if dial.is_logarithmic else "linear",
        "range": [low - room, high + room],
        "ticks": "",
        "showgrid": False,
        "zeroline": False,
        "fixedrange": True,
    }


def _limits(snapshot: Snapshot, grid: _Grid) -> Iterator[Spec]:
    """Each is a line, and Plotly shades the side on which it is missed."""
    shown = (aim for aim in snapshot.aims if aim.goal.result in grid.plane.forecasts)
    limited = [(aim, limit) for aim in shown if (limit := limit_on(snapshot, aim))]
    for (aim, limit), colour in zip(limited, cycle(_LIMIT_COLOURS)):
        if limit.lowest is None:
            bound: Spec = {"operation": "<=", "value": limit.highest}
        elif limit.highest is None:
            bound = {"operation": ">=", "value": limit.lowest}
        else:
            bound = {"operation": "[]", "value": [limit.lowest, limit.highest]}
        yield grid.of(aim.goal.result) | {
            "name": literal(limit.describe(), 40),
            "contours": {"type": "constraint", **bound},
            "line": {"color": colour, "width": 2.5},
            "fillcolor": _BEYOND,
            "hoverinfo": "skip",
            "showlegend": True,
        }


def _areas(grid: _Grid, result: str) -> Iterator[Spec]:
    allowed = grid.plane.slice.allowed
    doubted = [a and b for a, b in zip(little_known(grid.plane, result), allowed, strict=True)]
    if any(doubted):
        look = {"shape": ".", "fgcolor": "#555b66", "bgcolor": "rgba(255,255,255,0.45)"}
        pattern = look | {"size": 6, "solidity": 0.12}
        yield grid.area(doubted) | {"name": "Little known", "fillpattern": pattern}
    if not all(allowed):
        look = {"shape": "/", "fgcolor": style.INK, "bgcolor": "rgba(150,153,160,0.8)"}
        pattern = look | {"size": 7, "solidity": 0.12}
        yield grid.area([not each for each in allowed]) | {
            "name": "Ruled out",
            "fillpattern": pattern,
        }


def _window(axes: Sequence[Dial], ends: Mapping[str, tuple[float, float]]) -> Iterator[Spec]:
    if all(dial.parameter.name in ends for dial in axes):
        (left, right), (bottom, top) = (ends[dial.parameter.name] for dial in axes)
        yield {
            "name": "Window",
            "x": [left, right, right, left, left],
            "y": [bottom, bottom, top, top, bottom],
            "mode": "lines",
            "line": {"color": "#e11d74", "width": 2, "dash": "dash"},
            "hoverinfo": "skip",
        }


def _runs(snapshot: Snapshot, found: Sequence[Spot], aim: Aim, colouring: Spec) -> Iterator[Spec]:
    """Of very many, an even sample. Far runs that lie on each other are drawn once."""
    near = [spot for spot in found if spot.is_near]
    far = list({(spot.x, spot.y): spot for spot in found if not spot.is_near}.values())
    for name, own in (("Other runs", far), ("Nearby runs", near)):
        own = own[:: 1 + len(own) // _MOST_SPOTS]
        marker: Spec = {"size": 5, "color": "rgba(255,255,255,0.55)"}
        marker["line"] = {"color": "rgba(20,20,30,0.55)", "width": 0.7}
        if own and own[0].is_near:
            marker = {"size": 11, "color": [spot.value for spot in own], **colouring}
            marker["line"] = {"color": style.INK, "width": 1.5}
        yield {
            "name": name,
            "x": [spot.x for spot in own],
            "y": [spot.y for spot in own],
            "text": [
                f"Measured {aim.scale.text(spot.value)}<br>"
                + literal(describe_conditions(snapshot, spot.row, 20), 90)
                for spot in own
            ],
            "mode": "markers",
            "marker": marker,
            "hoverinfo": "text",
        }


def _setting(amounts: Sequence[float | None]) -> Spec:
    outline = {"color": style.INK, "width": 1.5}
    return {
        "name": "Settings",
        "x": amounts[:1],
        "y": amounts[1:],
        "mode": "markers",
        "marker": {"symbol": "cross", "size": 15, "color": "white", "line": outline},
        "hoverinfo": "skip",
        "cliponaxis": False,
    }
