"""What matters: each parameter's share, each level's effect, and two parameters together."""

from collections.abc import Mapping, Sequence

import plotly.graph_objects as go

from gollum_core.campaign.snapshot.names import Name, readable
from gollum_core.campaign.snapshot.snapshot import Aim
from gollum_core.figures import style
from gollum_core.insight.coverage import MOST_LEVELS, Pairs
from gollum_core.outputs import Effect, Examination, Influence
from gollum_core.utils.wording import shortened

_ROW = 21
_PALE = "rgba(0,114,178,0.25)"
_EFFECT_STYLES = {
    "Clear": (style.BLUE, "circle"),
    "Not clear": (style.GREY, "circle"),
    "Never tried": (style.GREY, "circle-open"),
}


def importance_figure(found: Examination, called: Mapping[str, str]) -> go.Figure:
    """`called` has each parameter's name in words."""
    names = [*(called[each.parameter] for each in found.influences), "(combinations)"]
    shares = [*(each.share for each in found.influences), found.interactions]
    look = {"y": list(range(len(names))), "orientation": "h", "hovertemplate": "%{x:.0f}%"}
    bars = [
        go.Bar(x=[s.most for s in shares], name="Could be", marker_color=_PALE, **look),
        go.Bar(x=[s.shown for s in shares], name="Shown so far", marker_color=style.BLUE, **look),
    ]
    xaxis = {"title": "share of the variation (%)", "rangemode": "tozero"}
    yaxis = style.named_ticks(names, 30) | {"autorange": "reversed"}
    return style.framed(go.Figure(bars), 110 + 30 * len(names), xaxis, yaxis, barmode="overlay")


def shown_effects(influence: Influence, aim: Aim, *, numeric: bool) -> list[Effect]:
    """Amounts in their order. Labels with the best first and, of many, both ends of those tried."""
    if numeric:
        return influence.effects[:MOST_LEVELS]
    many = len(influence.effects) > MOST_LEVELS
    effects = [effect for effect in influence.effects if effect.results or not many]
    ranked = sorted(effects, key=lambda effect: -aim.goal.sign * effect.size.value)
    half = MOST_LEVELS // 2
    return ranked if len(ranked) <= MOST_LEVELS else ranked[:half] + ranked[-half:]


def effects_figure(effects: Sequence[Effect], aim: Aim, ends: tuple[float, float]) -> go.Figure:
    """The `ends` are those of all parameters' effects, so that the charts can be compared."""
    figure = go.Figure()
    by_kind: dict[str, dict[int, Effect]] = {name: {} for name in _EFFECT_STYLES}
    for row, effect in enumerate(effects):
        unclear = "Not clear" if effect.results else "Never tried"
        by_kind["Clear" if effect.clear else unclear][row] = effect
    for name, own in by_kind.items():
        colour, symbol = _EFFECT_STYLES[name]
        figure.add_scatter(
            x=[effect.size.value for effect in own.values()],
            y=list(own),
            error_x=style.error_bars([effect.size for effect in own.values()], colour),
            customdata=[[style.literal(e.level, 100), e.results] for e in own.values()],
            hovertemplate="%{customdata[0]}: %{x:+.3g}, results: %{customdata[1]}<extra></extra>",
            marker={"color": colour, "symbol": symbol, "size": 8},
            mode="markers",
            name=name,
        )
    words, unit = readable(aim)
    title = style.literal(f"effect on {Name(shortened(words, 30), aim.scale.unit.strip() or unit)}")
    xaxis = {"title": title, "zeroline": True, "zerolinecolor": style.GREY}
    margin = (ends[1] - ends[0]) / 30
    xaxis["range"] = [ends[0] - margin, ends[1] + margin]
    yaxis = style.named_ticks((effect.level for effect in effects), 46)
    yaxis["range"] = [len(effects) - 0.5, -0.5]
    return style.framed(figure, 100 + _ROW * len(effects), xaxis, yaxis, showlegend=True)


def pairs_figure(pairs: Pairs, aim: Aim, source: str) -> go.Figure:
    """Each cell has its mean, and in brackets how many results it holds."""
    cells = [[(row, column) for column in pairs.columns] for row in pairs.rows]
    means = [[pairs.means.get(cell) for cell in row] for row in cells]

    def text(cell: tuple[str, str]) -> str:
        mean = aim.scale.text(pairs.means[cell]) if cell in pairs.means else ""
        return f"{mean} ({pairs.results[cell]})" if pairs.results[cell] else mean

    heat = go.Heatmap(
        z=means,
        text=[list(map(text, row)) for row in cells],
        texttemplate="%{text}",
        customdata=[[" · ".join(map(style.literal, cell)) for cell in row] for row in cells],
        hovertemplate="%{customdata}: %{text}<extra></extra>",
        hoverongaps=False,
        colorscale=style.result_colours(aim, (mean for row in means for mean in row)),
        colorbar={
            "title": {"text": f"{source} {style.with_unit(aim)}", "side": "right"},
            "thickness": 10,
        },
        xgap=2,
        ygap=2,
    )
    down, across = map(style.literal, pairs.names)
    yaxis = style.named_ticks(pairs.rows, 44) | {"title": down, "autorange": "reversed"}
    xaxis = style.named_ticks(pairs.columns, 24) | {"title": across}
    return style.framed(go.Figure(heat), max(300, 140 + 24 * len(pairs.rows)), xaxis, yaxis)
