"""What the map's points can be coloured by."""

import math
from collections import defaultdict
from collections.abc import Container, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from plotly.colors import find_intermediate_color, hex_to_rgb, label_rgb, sequential

from gollum_core.campaign.snapshot.names import readable
from gollum_core.campaign.snapshot.snapshot import Aim, Snapshot
from gollum_core.campaign.state import State
from gollum_core.figures.style import PALE_GREY, VIRIDIS, Spec, literal, result_colours
from gollum_core.insight.map.markers import Marker
from gollum_core.insight.view import View
from gollum_core.insight.wording import has_chances, has_worths
from gollum_core.outputs import Survey

_UNCERTAINTY = ["#d4d4d8", "#67c7e8", "#2f6fed", "#7c1fd6"]
_LEVELS = [
    *("#332288", "#88ccee", "#117733", "#ddcc77", "#cc6677"),
    *("#44aa99", "#882255", "#999933", "#aa4499"),
]
"""Paul Tol's muted set, which is made for colour-blind readers."""
_MUTING = 0.8


class Colouring(NamedTuple):
    kind: Literal["result", "measured", "predicted", "uncertainty", "worth", "chance", "parameter"]
    """`result` is the measured value where there is one, and else the predicted."""
    subject: str = ""
    """The result or the parameter."""

    @property
    def label(self) -> str:
        name = readable(self.subject)
        return {
            "result": str(name),
            "measured": f"Measured {name}",
            "predicted": f"Predicted {name}",
            "uncertainty": f"Uncertainty of {name}",
            "worth": "Acquisition value",
            "chance": "Chance to beat the best",
            "parameter": f"Parameter: {name}",
        }[self.kind]


@dataclass(frozen=True)
class Paint:
    values: list[float | None]
    """One a point. Without a value, it is grey."""
    title: str
    scale: Sequence[str]
    muted: Container[int] = ()
    """The places of the points that show an unproven model's prediction."""
    levels: Sequence[str] = ()
    """The names of the values 0, 1, 2, where those are not amounts."""

    def axes(self, bottom: float, top: float) -> tuple[Spec, Spec]:
        """Plotly's colour axes, in full and washed out, for a panel between these heights."""
        known = [value for value in self.values if value is not None]
        ends = {"cmin": min(known, default=0), "cmax": max(known, default=1)}
        bar: Spec = {"title": {"text": self.title, "side": "right"}, "thickness": 10}
        bar |= {"outlinewidth": 0, "y": bottom, "len": top - bottom, "yanchor": "bottom"}
        steps = [[i / max(1, len(self.scale) - 1), colour] for i, colour in enumerate(self.scale)]
        if count := len(self.levels):
            ends = {"cmin": -0.5, "cmax": count - 0.5}
            names = [literal(level, 18) for level in self.levels]
            bar |= {"tickvals": list(range(count)), "ticktext": names}
            steps = [[(i + end) / count, self.scale[i]] for i in range(count) for end in (0, 1)]
        washed = [[place, _washed(str(colour))] for place, colour in steps]
        shared = ends | {"colorbar": bar}
        return shared | {"colorscale": steps}, shared | {"colorscale": washed}


def _washed(colour: str) -> str:
    mixed = find_intermediate_color(hex_to_rgb(colour), hex_to_rgb("#b4b8bf"), _MUTING)
    return str(label_rgb(tuple(map(round, mixed))))


def colourings_of(snapshot: Snapshot, view: View) -> list[Colouring]:
    found = []
    for result in (aim.goal.result for aim in snapshot.aims if not aim.priced):
        found.append(Colouring("measured", result))
        if view.survey and result in view.survey.forecasts:
            found += [Colouring("predicted", result), Colouring("uncertainty", result)]
    if has_worths(snapshot, view.survey):
        found.append(Colouring("worth"))
    if has_chances(snapshot, view.survey):
        found.append(Colouring("chance"))
    return found + [Colouring("parameter", parameter.name) for parameter in snapshot.parameters]


def paint(
    colouring: Colouring, points: Sequence[Marker], state: State, snapshot: Snapshot, view: View
) -> Paint:
    if colouring.kind == "parameter":
        return _by_parameter(colouring.subject, points, snapshot)
    result, survey = colouring.subject or snapshot.goal.result, view.survey
    values: list[float | None] = [None] * len(points)
    if colouring.kind in ("result", "measured"):
        values = [point.mean(state, result) for point in points]
    modelled = set()
    if survey and (said := _from_model(colouring, survey, result)):
        for index, point in enumerate(points):
            if values[index] is None and (place := survey.places.get(point.conditions)) is not None:
                values[index] = said[place]
                modelled.add(index)
    stands = view.trusts(result) or view.remembers(result) or colouring.kind == "uncertainty"
    if colouring.kind == "result" and len(modelled) == len(points):
        colouring = Colouring("predicted", result)
    aim = next(aim for aim in snapshot.aims if aim.goal.result == result)
    return Paint(values, *_look(colouring, aim, values), () if stands else modelled)


def _from_model(colouring: Colouring, survey: Survey, result: str) -> Sequence[float]:
    """A value for each point of the survey, or none at all."""
    if colouring.kind == "measured" or result not in survey.forecasts:
        return ()
    if colouring.kind == "worth":
        return survey.worths
    if colouring.kind == "chance":
        return [100 * chance for chance in survey.chances]
    forecast = survey.forecasts[result]
    return forecast.half_widths if colouring.kind == "uncertainty" else forecast.values


def _look(
    colouring: Colouring, aim: Aim, values: Sequence[float | None]
) -> tuple[str, Sequence[str]]:
    name = literal(str(readable(aim)), 40)
    if colouring.kind == "uncertainty":
        return f"uncertainty, ±{aim.scale.unit or ' ' + name}", _UNCERTAINTY
    if colouring.kind == "worth":
        return "acquisition value (% of the highest)", VIRIDIS
    if colouring.kind == "chance":
        return "chance to beat the best (%)", VIRIDIS
    source = "" if colouring.kind == "result" else f"{colouring.kind} "
    return source + name, result_colours(aim, values)


def _by_parameter(name: str, points: Sequence[Marker], snapshot: Snapshot) -> Paint:
    index = [parameter.name for parameter in snapshot.parameters].index(name)
    parameter, levels = snapshot.parameters[index], [point.conditions[index] for point in points]
    title = literal(str(readable(parameter)), 40)
    if parameter.numeric:
        numbers = {level: parameter.number(level) for level in set(levels)}
        return Paint([numbers[level] for level in levels], title, sequential.Plasma)
    # There are colours for only a few, which go to those with the best results.
    best: defaultdict[str, float] = defaultdict(lambda: -math.inf)
    for row, value in zip(snapshot.measured, snapshot.values, strict=True):
        best[row[index]] = max(best[row[index]], snapshot.goal.merit(value))
    ranked = sorted(sorted(set(levels)), key=lambda level: -best[level])
    names = sorted(ranked[: len(_LEVELS)])
    codes = {level: code for code, level in enumerate(names)}
    values: list[float | None] = [codes.get(level, len(names)) for level in levels]
    labels = [level or "(blank)" for level in names]
    if more := len(ranked) - len(names):
        labels.append(f"{more:,} more")
    return Paint(values, title, [*_LEVELS[: len(names)], PALE_GREY], levels=labels)
