"""Two results against each other, with the Pareto front and the limits."""

import plotly.graph_objects as go

from gollum_core.campaign.snapshot import standings
from gollum_core.campaign.snapshot.snapshot import snapshot_of
from gollum_core.campaign.state import State
from gollum_core.figures.style import framed, literal, with_unit

_CROSS = {"color": "#999", "symbol": "x-thin", "size": 8, "line": {"width": 1.5, "color": "#999"}}
_DOT = {"color": "#0072B2", "size": 8}
_DIAMOND = {"color": "#E69F00", "symbol": "diamond", "size": 12}


def trade_off_figure(state: State, across: str) -> go.Figure:
    setup, up = state.setup, state.setup.goal.result
    front = {run.id for run in standings.pareto_front(state)}
    within = {run.id for run in standings.within_limits(state)}
    done = {run.id for run in standings.contenders(state)}
    groups = (
        ("Not shown to meet the limits", done - within, _CROSS),
        ("Within the limits" if setup.limits else "Measured", within - front, _DOT),
        ("Pareto front" if setup.trade_offs else "Best", front, _DIAMOND),
    )
    figure = go.Figure()
    for name, ids, marker in groups:
        runs = [run for run in state.runs if run.id in ids]
        x, y = ([standings.result_of(state, r, each) for r in runs] for each in (across, up))
        texts = [
            "<br>".join([f"Run {run.id}", *map(literal, state.conditions(run))]) for run in runs
        ]
        figure.add_scatter(
            x=x,
            y=y,
            text=texts,
            name=name,
            mode="markers",
            marker=marker,
            hoverinfo="text+x+y",
        )
    for limit in setup.limits:
        draw = {across: figure.add_vline, up: figure.add_hline}.get(limit.result)
        for end in (limit.lowest, limit.highest):
            if draw and end is not None:
                draw(end, line={"dash": "dash", "color": "#999", "width": 1})
    names = {aim.goal.result: with_unit(aim) for aim in snapshot_of(state).aims}
    return framed(figure, 360, {"title": names[across]}, {"title": names[up]}, showlegend=True)
