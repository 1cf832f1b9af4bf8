"""Writes a results folder's tables, and its curves of coverage and the best result."""

import html

import pandas as pd
import plotly.graph_objects as go
from plotly.colors import qualitative
from plotly.subplots import make_subplots

from gollum_core.benchmark import summary
from gollum_core.benchmark.results import Results
from gollum_core.sheets import write
from gollum_core.utils.rounding import to_digits

_AXES = {"coverage": "top 5% found (%)", "best": "best result"}
_ROW_HEIGHT = 300


def write_report(results: Results) -> str:
    """From every run in the folder. Returns the summary as CSV."""
    runs = results.all()
    rows, curves = summary.run_rows(runs), summary.curve_rows(runs)
    tables = {
        "runs": rows,
        "summary": summary.summary(rows),
        "differences": summary.differences(rows),
        "curves": curves,
    }
    for name, table in tables.items():
        results.write(results.folder / f"{name}.csv", write.to_csv_file(_cells(table)))
    results.write(results.folder / "curves.html", curves_page(curves).encode())
    return write.to_csv(_cells(tables["summary"]))


def _cells(table: pd.DataFrame) -> write.Table:
    return {
        str(name): [
            None if pd.isna(cell) else to_digits(cell, 5) if isinstance(cell, float) else cell
            for cell in column.tolist()
        ]
        for name, column in table.items()
    }


def curves_page(curves: pd.DataFrame) -> str:
    """A page that needs no network, with a row for each task and batch size."""
    panels = list(curves.groupby(["size", "columns", "task"]))
    titles = [
        f"{html.escape(str(task), quote=False)}, batches of {size}"
        + {"names": ", names only", "smiles": ", SMILES as text"}.get(str(columns), "")
        for (size, columns, task), _ in panels
        for _ in _AXES
    ]
    rows = max(1, len(panels))
    figure = make_subplots(rows, len(_AXES), subplot_titles=titles, vertical_spacing=0.3 / rows)
    methods = sorted(set(curves["method"]), key=lambda method: (method != "gollum", method))
    traces, places, named = [], [], set()
    for row, (_, panel) in enumerate(panels, start=1):
        for method, curve in panel.groupby("method"):
            rank = methods.index(method)
            name, colour = html.escape(str(method), quote=False), qualitative.D3[rank % 10]
            style = {"mode": "lines", "line_color": colour, "legendgroup": name, "name": name}
            for column, metric in enumerate(_AXES, start=1):
                x, y, error = curve["experiments"], curve[metric], curve[f"{metric}_se"].fillna(0)
                band = {"x": [*x, *x[::-1]], "y": [*(y + error), *(y - error)[::-1]]}
                faint = {"opacity": 0.3, "line_width": 0, "hoverinfo": "skip", "showlegend": False}
                traces.append(go.Scatter(**band, fill="toself", **faint, **style))
                first = name not in named
                traces.append(go.Scatter(x=x, y=y, showlegend=first, legendrank=rank, **style))
                places += [(row, column)] * 2
                named.add(name)
    figure.add_traces(traces, [row for row, _ in places], [column for _, column in places])
    figure.update_xaxes(title="experiments")
    for column, title in enumerate(_AXES.values(), start=1):
        figure.update_yaxes(title=title, col=column)
    figure.update_layout(
        title="Mean over the seeds, with a band of one standard error",
        template="plotly_white",
        height=150 + _ROW_HEIGHT * rows,
    )
    page: str = figure.to_html(config={"showSendToCloud": False, "displaylogo": False})
    return page
