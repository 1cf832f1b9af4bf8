"""The map of the latent space. It is plain data, since checking thousands of points is slow."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from gollum_core.campaign.snapshot.names import readable
from gollum_core.campaign.snapshot.snapshot import Snapshot
from gollum_core.campaign.state import State
from gollum_core.figures.map_colours import Colouring, Paint, paint
from gollum_core.figures.style import GREEN, GREY, INK, ORANGE, PALE_GREY, Spec, literal
from gollum_core.insight.map.callouts import KEEP_CLEAR, X_RANGE, Y_RANGE, Callout, callouts
from gollum_core.insight.map.layout import Layout
from gollum_core.insight.map.markers import Kind, Marker, best_run, markers
from gollum_core.insight.map.regions import Region, Standing
from gollum_core.insight.rounds import Round
from gollum_core.insight.view import View
from gollum_core.sheets.cells.numbers import write_number

_STYLES: dict[Kind, tuple[str, int]] = {
    "candidate": ("circle", 7),
    "lost": ("x", 11),
    "measured": ("square", 10),
    "running": ("triangle-up", 14),
    "suggested": ("star", 17),
    "this round": ("diamond", 13),
}
_PINK = "#ff2d6f"
_OUTLINES: dict[Kind, str] = {"running": "#ff8c00", "suggested": _PINK, "this round": _PINK}
_BORDERS: dict[Standing, str] = {"best": GREEN, "worst": ORANGE, "least known": GREY}
_MARGIN = {"l": 2, "r": 2, "t": 58, "b": 20}
"""The legend has a line of its own below the tools."""
_NARROWEST, _LOWEST = 375, 505
"""The pixels that labels can count on: the width beside the colour bar, and the whole height."""
_BEND = 0.12


def map_figure(
    state: State,
    snapshot: Snapshot,
    view: View,
    colourings: Sequence[Colouring],
    height: int,
    so_far: Sequence[Round] | None = None,
) -> Spec:
    """One panel for each colouring, one above the other. `customdata` is each point's place."""
    assert view.map
    result = snapshot.goal.result
    points, placed = markers(view.map.points, state, so_far), view.layout(result)
    regions, best = view.regions(result), best_run(view.map.points, state)
    if so_far is not None:
        # The model has seen later results, so nothing that it says is shown.
        view, regions, best = View(), [each for each in regions if not each.standing], None
    hovers = _hovers(points, state, snapshot, view)
    legend = {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom", "itemwidth": 30}
    layout: Spec = {
        "height": height,
        "margin": _MARGIN,
        "legend": legend | {"itemclick": False, "itemdoubleclick": False},
        "hoverlabel": {"align": "left", "bgcolor": "white", "font": {"color": INK}},
        "hovermode": "closest",
        "dragmode": "pan",
        "annotations": [],
    }
    share = 1 / len(colourings)
    plot = _NARROWEST, int((min(height, _LOWEST) - _MARGIN["t"] - _MARGIN["b"]) * (share - 0.03))
    positions, costs = np.array(placed.positions), _costs(points, best)
    traces: list[Spec] = []
    marks: list[Spec] = []
    room = (len(points) * len(colourings)) ** -0.5
    for panel, colouring in enumerate(colourings):
        axis = str(panel + 1) if panel else ""
        bottom, top = 1 - (panel + 1) * share, 1 - panel * share - 0.03 * panel
        across = {"range": X_RANGE, "anchor": f"y{axis}"}
        for letter, own in (("x", across), ("y", {"range": Y_RANGE, "domain": [bottom, top]})):
            layout[f"{letter}axis{axis}"] = {"visible": False} | own
            if panel:
                layout[f"{letter}axis{axis}"]["matches"] = letter
        painted = paint(colouring, points, state, snapshot, view)
        groups = _grouped(points, painted)
        full, washed = painted.axes(bottom, top)
        names = {"full": f"coloraxis{2 * panel + 1}" if panel else "coloraxis"}
        names["muted"] = f"coloraxis{2 * panel + 2}"
        layout[names["full"]] = full
        layout[names["muted"]] = washed | {"showscale": all(shade != "full" for _, shade in groups)}
        for (kind, shade), places in groups.items():
            marker = _marker(kind, room, len(snapshot.values))
            if shade != "grey":
                marker |= {"color": [painted.values[p] for p in places], "coloraxis": names[shade]}
            traces.append(
                {"type": "scatter", "mode": "markers", "xaxis": f"x{axis}", "yaxis": f"y{axis}"}
                | {"x": [placed.positions[p][0] for p in places], "customdata": places}
                | {"y": [placed.positions[p][1] for p in places], "marker": marker}
                | {"name": kind.capitalize(), "showlegend": False}
                | {"hovertext": [hovers[p] for p in places], "hoverinfo": "text"}
            )
        labels = callouts(_for_panel(regions, colouring, len(colourings)), positions, costs, plot)
        layout["annotations"] += [_annotation(label, axis) for label in labels]
        marks += [] if best is None else _way(placed, points, best, axis)
    kinds = {point.kind for point in points}
    if marks:
        layout["annotations"].append(_key(has_lines="suggested" in kinds))
    legends = [_legend_entry(kind) for kind in _STYLES if kind in kinds]
    return {"data": traces + legends + marks, "layout": layout}


def _for_panel(regions: Sequence[Region], colouring: Colouring, panels: int) -> Sequence[Region]:
    """Half a plot has room for few labels, so each goes with the colours that show its point."""
    if panels == 1:
        return regions
    own = ("least known",) if colouring.kind == "uncertainty" else ("best", "worst")
    return [region for region in regions if region.standing in (*own, None)][:3]


def _costs(points: Sequence[Marker], best: int | None) -> NDArray[np.float64]:
    """What it costs a label to hide each point."""
    usual = 400 / len(points)
    by_kind = {"candidate": usual, "measured": 3 * usual, "lost": usual}
    costs = np.array([by_kind.get(point.kind, KEEP_CLEAR) for point in points])
    if best is not None:
        costs[best] = 10 * KEEP_CLEAR
    return costs


def _annotation(label: Callout, axis: str) -> Spec:
    region, text = label.region, "<br>".join(map(literal, label.lines))
    look: Spec = {"font": {"size": 11, "color": "#464c57"}, "bgcolor": "rgba(255,255,255,0.85)"}
    look |= {"arrowcolor": GREY, "arrowwidth": 1, "borderpad": 0}
    if region.standing:
        colour = _BORDERS[region.standing]
        text = "<b>" + text.replace(":", ":</b>", 1)
        look = {"font": {"size": 12, "color": INK}, "bgcolor": "white", "borderpad": 2}
        look |= {"bordercolor": colour, "borderwidth": 1.5, "arrowcolor": colour, "arrowwidth": 1.5}
    place = {"x": label.x, "y": label.y, "showarrow": False}
    if label.is_apart:
        place = {"x": region.x, "y": region.y, "ax": label.x, "ay": label.y, "arrowhead": 6}
        look |= {"axref": f"x{axis}", "ayref": f"y{axis}", "arrowsize": 0.8}
    return look | place | {"text": text, "xref": f"x{axis}", "yref": f"y{axis}"}


def _way(placed: Layout, points: Sequence[Marker], best: int, axis: str) -> list[Spec]:
    """A ring around the best run, and a bow from there to each suggestion."""
    x, y = placed.positions[best]
    ends = [xy for xy, p in zip(placed.positions, points, strict=True) if p.kind == "suggested"]
    xs: list[float | None] = []
    ys: list[float | None] = []
    for to_x, to_y in ends:
        xs += [x, (x + to_x) / 2 - _BEND * (to_y - y), to_x, None]
        ys += [y, (y + to_y) / 2 + _BEND * (to_x - x), to_y, None]
    shared: dict[str, object] = {"type": "scatter", "xaxis": f"x{axis}", "yaxis": f"y{axis}"}
    shared |= {"hoverinfo": "skip", "showlegend": False}
    line = {"color": _PINK, "width": 1.3 if len(ends) <= 24 else 0.6, "shape": "spline"}
    bows = {"mode": "lines", "x": xs, "y": ys, "line": line, "opacity": 0.7}
    marker = {"symbol": "circle-open", "size": 20, "color": _PINK, "line": {"width": 2.5}}
    ring = {"mode": "markers", "x": [x], "y": [y], "marker": marker}
    # Play hides them by the start of their `uid`.
    return [
        shared | bows | {"name": "Way", "uid": f"way{axis}"},
        shared | ring | {"name": "Best run", "uid": f"waystart{axis}"},
    ]


def _key(*, has_lines: bool) -> Spec:
    """Below the plot, since the legend has no room for it."""
    lines = ", with lines to the suggestions" if has_lines else ""
    text = f'<span style="color:{_PINK}"><b>◯</b></span> Best run{lines}'
    corner = {
        "x": 1,
        "y": 0,
        "xref": "paper",
        "yref": "paper",
        "xanchor": "right",
        "yanchor": "top",
    }
    return corner | {"text": text, "showarrow": False, "font": {"size": 12}}


def _grouped(points: Sequence[Marker], painted: Paint) -> dict[tuple[Kind, str], list[int]]:
    """The points' places by kind, in the order of drawing, and by shade: full, muted or grey."""
    groups: defaultdict[tuple[Kind, str], list[int]] = defaultdict(list)
    for place, point in enumerate(points):
        shade = "muted" if place in painted.muted else "full"
        groups[point.kind, "grey" if painted.values[place] is None else shade].append(place)
    return dict(sorted(groups.items(), key=lambda each: list(_STYLES).index(each[0][0])))


def _marker(kind: Kind, room: float, results: int) -> Spec:
    """Candidates take the room that there is, and so do results once they are many."""
    symbol, size = _STYLES[kind]
    dot = min(12, max(3.5, 235 * room))
    if kind == "candidate":
        return {"symbol": symbol, "size": dot, "color": PALE_GREY, "line": {"width": 0}}
    if kind == "measured" and results > 300:
        return {"symbol": symbol, "size": dot, "color": GREY, "line": {"width": 0}}
    outline = {"color": _OUTLINES.get(kind, "#30343c"), "width": 2 if kind in _OUTLINES else 1.2}
    return {"symbol": symbol, "size": max(size, dot), "color": GREY, "line": outline}


def _legend_entry(kind: Kind) -> Spec:
    """An empty trace in grey. Plotly would draw a colour-scaled one in black, even on black."""
    entry = {"type": "scatter", "mode": "markers", "x": [None], "y": [None]}
    return entry | {"name": kind.capitalize(), "marker": _marker(kind, 0.03, 0)}


def _hovers(points: Sequence[Marker], state: State, snapshot: Snapshot, view: View) -> list[str]:
    scale, result, survey = snapshot.scale, snapshot.goal.result, view.survey
    forecast = survey.forecasts.get(result) if survey else None
    name = literal(readable(snapshot.aims[0]).words)
    wordings = []
    for index, parameter in enumerate(snapshot.parameters):
        levels = {point.conditions[index] for point in points}
        heading = literal(str(readable(parameter)))
        wordings.append({level: f"{heading}: {literal(level)}" for level in levels})
    found = []
    for point in points:
        runs = f", run {', '.join(str(run.id) for run in point.runs[:6])}" if point.runs else ""
        lines = [f"<b>{point.kind.capitalize()}{runs}</b>"]
        lines += map(dict.__getitem__, wordings, point.conditions)
        if results := state.values(result, point.runs):
            lines.append(f"<b>measured {name}: {', '.join(map(write_number, results[:6]))}</b>")
        if survey and forecast and (place := survey.places.get(point.conditions)) is not None:
            if not results:
                lines.append(f"<b>predicted {name}: {scale.text(forecast.values[place])}</b>")
            spread = scale.difference(forecast.half_widths[place])
            lines.append(f"uncertainty: ±{spread}{scale.unit}")
        found.append("<br>".join(lines))
    return found


def map_caption(snapshot: Snapshot, view: View) -> str:
    assert view.map
    latent = view.map
    result = snapshot.goal.result
    verdict, name = view.verdict(result), readable(snapshot.aims[0]).words
    rests_on = "how alike the conditions look before any result"
    if view.layout(result) is not latent.pretrained:
        rests_on = f"the predicted {name} and by like conditions"
    parts = [f"{latent.method} of the latent space, laid out by {rests_on}. The axes mean nothing."]
    if view.remembers(result):
        parts.append("Predictions rest on earlier campaigns, and are not checked here yet.")
    elif latent.finetuned and verdict and verdict.kind != "predicts":
        parts.append(
            "Predicted colours are muted, and the measured runs may be sorted by construction."
            if verdict.kind == "unchecked"
            else "Until the model predicts, its colours are muted and no region is called good."
        )
    if any(region.standing for region in view.regions(result)):
        parts.append("The labels' figures are predictions.")
    if len(latent.points) < latent.total and snapshot.space.has_ranges:
        parts.append("A sample of the ranges, with every run.")
    elif len(latent.points) < latent.total:
        parts.append(
            f"A sample: {len(latent.points):,} of {latent.total:,} points, with every run."
        )
    return " ".join(parts)
