"""Predictions against results, progress by round, a replay, and the paper's diagnostics."""

from collections.abc import Sequence
from functools import partial
from itertools import accumulate

import numpy as np
import plotly.graph_objects as go
from plotly.subplots import make_subplots

from gollum_core.campaign.snapshot.snapshot import Aim
from gollum_core.campaign.snapshot.standings import within_limits
from gollum_core.campaign.state import Prediction, State
from gollum_core.figures.style import (
    BLUE,
    GREEN,
    GREY,
    GUIDE_LINE,
    ORANGE,
    Spec,
    error_bars,
    framed,
    with_unit,
)
from gollum_core.insight.replays import searchers
from gollum_core.insight.rounds import Round, entries_of
from gollum_core.outputs import Replay, Separation

_MOST_BARS = 200
_MOST_NAMES = 12
_BAND: Spec = {"type": "rect", "yref": "paper", "y0": 0, "y1": 1, "layer": "below"}
_BAND |= {"fillcolor": "rgba(138,143,152,0.12)", "line": {"width": 0}}
_BAND_NAME: Spec = {"yref": "paper", "y": 1, "yanchor": "bottom", "showarrow": False}
_BAND_NAME |= {"font": {"size": 10, "color": GREY}}


def parity_figure(pairs: Sequence[tuple[float, Prediction]], aim: Aim) -> go.Figure:
    """Each measured value against what was predicted for it."""
    everything = [each for value, said in pairs for each in (value, said.value)]
    ends = [min(everything), max(everything)]
    few = len(pairs) <= _MOST_BARS
    figure = go.Figure(go.Scatter(x=ends, y=ends, mode="lines", line=GUIDE_LINE, showlegend=False))
    for name, inside, colour, symbol in (
        ("Inside its 90% interval", True, BLUE, "circle"),
        ("Outside", False, ORANGE, "x"),
    ):
        own = [(v, said) for v, said in pairs if (said.lower <= v <= said.upper) == inside]
        bars = error_bars([said for _, said in own], "rgba(138,143,152,0.45)")
        figure.add_scatter(
            x=[value for value, _ in own],
            y=[said.value for _, said in own],
            error_y=bars if few else None,
            marker={"color": colour, "symbol": symbol, "size": 7 if few else 4},
            mode="markers",
            name=name,
        )
    name = with_unit(aim)
    return framed(figure, 340, {"title": f"measured {name}"}, {"title": f"predicted {name}"})


def progress_figure(state: State, rounds: Sequence[Round], aim: Aim) -> go.Figure:
    """Each result at its entry number, with the best so far. Every other plate is shaded."""
    entries, allowed = entries_of(state), {run.id for run in within_limits(state)}
    runs = sorted((run for each in rounds for run in each.runs), key=lambda run: entries[run.id])
    values = {run.id: state.measurement(run).value or 0 for run in runs}
    figure, size = go.Figure(), 6 if len(runs) <= _MOST_BARS else 3
    others = "Outside the limits" if state.setup.limits else "Not for the given level"
    for name, inside, symbol in (("Result", True, "circle"), (others, False, "circle-open")):
        ids = [run.id for run in runs if (run.id in allowed) == inside]
        figure.add_scatter(
            x=[entries[each] for each in ids],
            y=[values[each] for each in ids],
            customdata=ids,
            hovertemplate="Entry %{x}, run %{customdata}: %{y}<extra></extra>",
            marker={"color": GREY, "size": size, "symbol": symbol},
            mode="markers",
            name=name,
        )
    if counting := [run.id for run in runs if run.id in allowed]:
        bests = list(
            accumulate(map(values.__getitem__, counting), partial(max, key=aim.goal.merit))
        )
        figure.add_scatter(
            x=[*(entries[each] for each in counting), entries[runs[-1].id]],
            y=[*bests, bests[-1]],
            line={"color": BLUE, "shape": "hv"},
            mode="lines",
            name="Best so far",
        )
    if aim.goal.target is not None:
        figure.add_hline(aim.goal.target, line=GUIDE_LINE)
    shapes, names = [], []
    for place, each in enumerate(rounds if len(rounds) > 1 else ()):
        own = [entries[run.id] for run in each.runs]
        left, right = min(own) - 0.5, max(own) + 0.5
        if place % 2:
            shapes.append(_BAND | {"x0": left, "x1": right})
        if right - left > len(entries) / _MOST_NAMES:
            names.append(_BAND_NAME | {"x": (left + right) / 2, "text": each.name})
    xaxis = {"title": "runs made", "range": [0, 1.02 * len(entries) + 0.5], "showgrid": False}
    xaxis |= {"dtick": 1} if len(entries) < 10 else {}
    figure.update_layout(shapes=[*figure.layout.shapes, *shapes], annotations=names)
    return framed(figure, 300, xaxis, {"title": with_unit(aim)}).update_layout(legend_y=1.08)


def separation_figure(before: Separation, after: Separation) -> go.Figure:
    figure = make_subplots(
        2,
        2,
        column_titles=["Pretrained", "After the fit"],
        vertical_spacing=0.2,
        shared_xaxes="rows",
    )
    for column, each in enumerate((before, after), start=1):
        for row, pairs in enumerate((each.distances, each.similarities), start=1):
            for (name, values), colour in zip(pairs.items(), (GREEN, ORANGE, BLUE), strict=True):
                style = {"marker_color": colour, "opacity": 0.55, "legendgroup": name}
                bars = go.Histogram(x=values, histnorm="percent", name=name, bingroup=row, **style)
                figure.add_trace(bars.update(showlegend=row == column == 1, nbinsx=30), row, column)
    figure.update_xaxes(title="distance, in lengthscales", row=1, automargin=True)
    figure.update_xaxes(title="similarity", row=2, automargin=True)
    figure.update_yaxes(title="pairs (%)", col=1, automargin=True)
    framed(figure, 480, {}, {}, barmode="overlay")
    return figure.update_layout(margin_t=60, legend_y=1.08)


def replay_figure(replay: Replay, aim: Aim) -> go.Figure:
    """After each round, the median search and a band that holds the middle half."""
    runs = [*range(replay.starts, replay.runs, replay.batch), replay.runs]
    figure, found = go.Figure(), searchers(replay)
    for each, colour in zip(found, [*(BLUE, ORANGE)[: len(found) - 1], GREY], strict=True):
        low, middle, high = np.quantile(each.bests[:, np.array(runs) - 1], [0.25, 0.5, 0.75], 0)
        style = {"mode": "lines", "legendgroup": each.name, "name": each.name, "line_color": colour}
        faint = {"opacity": 0.25, "line_width": 0, "hoverinfo": "skip", "showlegend": False}
        figure.add_scatter(
            x=runs + runs[::-1], y=[*low, *high[::-1]], fill="toself", **faint, **style
        )
        figure.add_scatter(x=runs, y=middle, **style)
    ends = {"x": [runs[0], runs[-1]], "y": [replay.pool[0]] * 2}
    figure.add_scatter(**ends, mode="lines", line=GUIDE_LINE, name="The best of all")
    return framed(figure, 380, {"title": "runs made"}, {"title": f"best {with_unit(aim)} so far"})
