"""What all charts share: colours, axes, margins, and text that stays text."""

import html
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go
from plotly.colors import sequential

from gollum_core.campaign.snapshot.names import Name, readable
from gollum_core.campaign.snapshot.snapshot import Aim
from gollum_core.campaign.state import Prediction
from gollum_core.utils.wording import shortened

Spec = dict[str, Any]

GREY, PALE_GREY, INK = "#8a8f98", "#c4c7cc", "#1b1f27"
BLUE, ORANGE, GREEN = "#0072b2", "#d55e00", "#009e73"
"""From Okabe and Ito's set, which stays distinct with any kind of colour vision."""
VIRIDIS = sequential.Viridis[1:]
"""Without its darkest step, so that points show on a dark page too."""
GUIDE_LINE = {"color": GREY, "dash": "dot", "width": 1}


def literal(text: str, longest: int = 60) -> str:
    """Plotly reads tags in text, and has no line wrapping."""
    return html.escape(shortened(text, longest), quote=False)


def with_unit(aim: Aim) -> str:
    """The result's name, for an axis."""
    words, unit = readable(aim)
    return literal(str(Name(shortened(words, 30), unit)))


def result_colours(aim: Aim, values: Iterable[float | None]) -> list[str]:
    """From the lowest of the values to the highest, with the brightest for the best."""
    known = [value for value in values if value is not None]
    if aim.goal.target is None or len(set(known)) < 2:
        return list(VIRIDIS[:: aim.goal.sign])
    misses = np.abs(np.linspace(min(known), max(known), 41) - aim.goal.target)
    return [VIRIDIS[round((len(VIRIDIS) - 1) * (1 - miss / misses.max()))] for miss in misses]


def named_ticks(names: Iterable[str], longest: int) -> Spec:
    """An axis with these names at 0, 1, 2. As categories, two that are cut alike would merge."""
    texts = [literal(name, longest) for name in names]
    ticks = {"tickvals": list(range(len(texts))), "ticktext": texts}
    return ticks | {"showgrid": False, "zeroline": False}


def error_bars(sizes: Sequence[Prediction], colour: str) -> Spec:
    return {
        "array": [max(0, size.upper - size.value) for size in sizes],
        "arrayminus": [max(0, size.value - size.lower) for size in sizes],
        "color": colour,
        "thickness": 1.3,
        "width": 0,
    }


def framed(figure: go.Figure, height: int, xaxis: Spec, yaxis: Spec, **more: Any) -> go.Figure:
    """With the legend on top, and no more margin than the axes' texts need."""
    legend = {"orientation": "h", "x": 0, "y": 1.02, "yanchor": "bottom"}
    margin = {"l": 10, "r": 10, "t": 30, "b": 10}
    axes = {"xaxis": xaxis | {"automargin": True}, "yaxis": yaxis | {"automargin": True}}
    return figure.update_layout(height=height, margin=margin, legend=legend, **axes, **more)


def plot_config(name: str) -> Spec:
    """Plotly would otherwise offer to upload the chart."""
    return {
        "modeBarButtons": [["zoom2d", "pan2d", "resetScale2d", "toImage"]],
        "toImageButtonOptions": {"filename": name, "scale": 3},
        "displaylogo": False,
        "showSendToCloud": False,
    }
