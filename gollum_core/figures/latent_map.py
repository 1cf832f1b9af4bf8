"""The map of the latent space."""

import html
from collections.abc import Sequence
from typing import Any, Literal

import numpy as np
import plotly.graph_objects as go
from plotly.colors import sequential

from gollum_core.campaign.snapshot import Snapshot
from gollum_core.errors import shortened
from gollum_core.insight.layout import Map
from gollum_core.insight.markers import Kind, Marker
from gollum_core.sheets.numbers import write_number

Colouring = Literal["result", "uncertainty"]
Spec = dict[str, Any]

_GREY = "#8a8f98"
_STYLES: dict[Kind, tuple[str, str, int]] = {
    "candidate": ("Candidate", "circle", 6),
    "measured": ("Measured", "square", 9),
    "running": ("Running", "triangle-up", 14),
    "suggested": ("Suggested", "star", 17),
}
_UNCERTAINTY = ["#d4d4d8", "#67c7e8", "#2f6fed", "#7c1fd6"]
_OUTLINES: dict[Kind, str] = {"running": "#ff8c00", "suggested": "#ff2d6f"}


def map_figure(
    latent: Map,
    points: Sequence[Marker],
    snapshot: Snapshot,
    colourings: Sequence[Colouring],
    height: int,
) -> go.Figure:
    """One panel for each colouring, one above the other and zooming together."""
    groups = {kind: [point for point in points if point.kind == kind] for kind in _STYLES}
    groups = {kind: group for kind, group in groups.items() if group}
    hovers = {kind: [_hover(latent, p, snapshot) for p in group] for kind, group in groups.items()}
    places = {"pretrained": np.array(latent.pretrained), "finetuned": np.array(latent.positions)}
    # Each view is stretched to fill the plot: the axes have no meaning to distort.
    places = {view: (xy - xy.min(0)) / np.ptp(xy, axis=0).clip(1e-3) for view, xy in places.items()}
    layout: Spec = {
        "template": "none",
        "height": height,
        "margin": {"l": 2, "r": 2, "t": 34, "b": 2},
        "legend": {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom", "itemwidth": 30},
        "hoverlabel": {"align": "left"},
        "dragmode": "zoom",
    }
    traces: list[Spec] = []
    moves: dict[str, list[Spec]] = {view: [] for view in places}
    for panel, colouring in enumerate(colourings):
        axis = str(panel + 1) if panel else ""
        share = 1 / len(colourings)
        bottom, top = 1 - (panel + 1) * share, 1 - panel * share - 0.03 * panel
        frame = {"visible": False, "range": [-0.04, 1.04]}
        layout[f"xaxis{axis}"] = frame | {"anchor": f"y{axis}", "matches": "x" if panel else None}
        layout[f"yaxis{axis}"] = frame | {
            "domain": [bottom, top],
            "matches": "y" if panel else None,
        }
        layout[f"coloraxis{axis}"] = _colour_axis(colouring, snapshot, bottom, top)
        for kind, group in groups.items():
            name, symbol, size = _STYLES[kind]
            colours = _colours(latent, group, colouring)
            outline = {
                "color": _OUTLINES.get(kind, _GREY),
                "width": 2 if kind in _OUTLINES else 1.2,
            }
            marker = {
                "symbol": symbol,
                "size": size + (4 if kind == "candidate" and len(points) < 150 else 0),
                "opacity": 0.75 if kind == "candidate" else 1,
                "line": {"width": 0} if kind == "candidate" else outline,
            } | (
                {"color": _GREY}
                if colours is None
                else {"color": colours, "coloraxis": f"coloraxis{axis}"}
            )
            rows = [point.index for point in group]
            for view, xy in places.items():
                moves[view].append({"x": xy[rows, 0], "y": xy[rows, 1]})
            traces.append(
                moves["finetuned"][-1]
                | {"type": "scatter", "mode": "markers", "xaxis": f"x{axis}", "yaxis": f"y{axis}"}
                | {"name": name, "legendgroup": name, "showlegend": False, "marker": marker}
                | {"hovertext": np.array(hovers[kind], dtype=object), "hoverinfo": "text"}
            )
    legend = list(map(_legend_entry, groups))
    if latent.predicted is None:
        return go.Figure(traces + legend, layout)

    layout["updatemenus"] = [_play_button()]
    caption = {"type": "scatter", "mode": "text", "x": [0.5], "y": [1.01], "hoverinfo": "skip"}
    traces.append(caption | {"text": [""], "showlegend": False, "textfont": {"size": 15}})
    frames = [
        {"name": "pretrained", "data": [*moves["pretrained"], {"text": ["<b>Pretrained</b>"]}]},
        {
            "name": "finetuned",
            "data": [*moves["finetuned"], {"text": ["<b>Learning from your results</b>"]}],
        },
        {"name": "rest", "data": [*moves["finetuned"], {"text": [""]}]},
    ]
    return go.Figure(traces + legend, layout, frames)


def _legend_entry(kind: Kind) -> Spec:
    """An empty trace in grey. Plotly would draw a colour-scaled one in black, even on black."""
    name, symbol, size = _STYLES[kind]
    outline = {"color": _OUTLINES.get(kind, _GREY), "width": 2}
    marker = {"symbol": symbol, "size": size, "color": _GREY, "line": outline}
    entry = {"type": "scatter", "mode": "markers", "x": [None], "y": [None], "marker": marker}
    return entry | {"name": name, "legendgroup": name}


def literal(text: str, longest: int = 60) -> str:
    """Plotly reads tags in text, and has no line wrapping."""
    return html.escape(shortened(text, longest), quote=False)


def _colours(latent: Map, group: Sequence[Marker], colouring: Colouring) -> Any:
    if colouring == "result" and group[0].kind == "measured":
        return np.array([point.mean for point in group])
    values = latent.predicted if colouring == "result" else latent.half_widths
    return None if values is None else np.array([values[point.index] for point in group])


def _colour_axis(colouring: Colouring, snapshot: Snapshot, bottom: float, top: float) -> Spec:
    result = literal(snapshot.goal.result, 30)
    title = (
        result if colouring == "result" else f"uncertainty, ±{snapshot.scale.unit or ' ' + result}"
    )
    return {
        # Without its darkest step, so that points show on a dark page too.
        "colorscale": sequential.Viridis[1:] if colouring == "result" else _UNCERTAINTY,
        "reversescale": colouring == "result" and snapshot.goal.direction == "min",
        "colorbar": {
            "title": {"text": title, "side": "right"},
            "thickness": 10,
            "outlinewidth": 0,
            "y": bottom,
            "yanchor": "bottom",
            "len": top - bottom,
        },
    }


def _hover(latent: Map, point: Marker, snapshot: Snapshot) -> str:
    scale, result = snapshot.scale, literal(snapshot.goal.result)
    runs = f", run {', '.join(map(str, point.run_ids[:6]))}" if point.run_ids else ""
    lines = [f"<b>{_STYLES[point.kind][0]}{runs}</b>"]
    conditions = zip(latent.parameters, latent.points[point.index], strict=True)
    lines += [f"{literal(name)}: {literal(level)}" for name, level in conditions]
    if point.results:
        lines.append(f"<b>measured {result}: {', '.join(map(write_number, point.results[:6]))}</b>")
    if latent.predicted and latent.half_widths:
        if not point.results:
            lines.append(f"<b>predicted {result}: {scale.text(latent.predicted[point.index])}</b>")
        lines.append(
            f"uncertainty: ±{scale.difference(latent.half_widths[point.index])}{scale.unit}"
        )
    return "<br>".join(lines)


def _play_button() -> Spec:
    steps = {"pretrained": (1200, 0), "finetuned": (2000, 1900), "rest": (0, 0)}
    options = {
        "mode": "immediate",
        "frame": [{"duration": shown, "redraw": False} for shown, _ in steps.values()],
        "transition": [{"duration": move, "easing": "cubic-in-out"} for _, move in steps.values()],
    }
    return {
        "type": "buttons",
        "showactive": False,
        "x": 1,
        "y": 1,
        "xanchor": "right",
        "yanchor": "bottom",
        "bgcolor": "#f0f2f6",
        "font": {"color": "#262730"},
        "buttons": [{"label": "▶ Play", "method": "animate", "args": [list(steps), options]}],
    }
