"""Predictions against results, progress by round, a replay, and the paper's diagnostics."""

from collections.abc import Sequence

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
    error_bars,
    framed,
    named_ticks,
    with_unit,
)
from gollum_core.insight.replays import searchers
from gollum_core.insight.rounds import Round
from gollum_core.outputs import Replay, Separation

_MOST_BARS = 200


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
    allowed = {run.id for run in within_limits(state)}
    x, y, ids, bests = [], [], [], []
    best = None
    for place, each in enumerate(rounds):
        for number, run in enumerate(each.runs):
            value = state.measurement(run).value or 0
            x.append(place + 0.4 * ((number + 0.5) / len(each.runs) - 0.5))
            y.append(value)
            ids.append(run.id)
            if run.id in allowed:
                best = value if best is None else max(best, value, key=aim.goal.merit)
        bests.append(best)
    figure = go.Figure()
    figure.add_scatter(
        x=x,
        y=y,
        customdata=ids,
        hovertemplate="Run %{customdata}: %{y}<extra></extra>",
        marker={"color": GREY, "size": 6},
        mode="markers",
        name="Result",
    )
    name = "Best so far within the limits" if state.setup.limits else "Best so far"
    figure.add_scatter(y=bests, line={"color": BLUE}, mode="lines+markers", name=name)
    xaxis = named_ticks((each.name for each in rounds), 20) | {"range": [-0.5, len(rounds) - 0.5]}
    step = 1 + len(rounds) // 12
    xaxis |= {key: xaxis[key][::step] for key in ("tickvals", "ticktext")}
    return framed(figure, 300, xaxis, {"title": with_unit(aim)})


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
