"""A replay's curves: the best result so far against the number of runs."""

import numpy as np
import plotly.graph_objects as go

from gollum_core.campaign.snapshot.snapshot import Aim
from gollum_core.figures.common import BLUE, GREY, GUIDE_LINE, ORANGE, framed, with_unit
from gollum_core.insight.replays import searchers
from gollum_core.outputs import Replay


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
