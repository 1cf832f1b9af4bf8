"""The parts that both the Insights page and the report are put together from."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Literal

import jinja2
import plotly.graph_objects as go

from gollum_core.campaign.levels.parameters import Conditions, Parameter
from gollum_core.chemistry.structures import picture
from gollum_core.figures.style import Spec
from gollum_core.utils.paths import app_folder
from gollum_core.utils.wording import Tone


@dataclass(frozen=True)
class Heading:
    text: str


@dataclass(frozen=True)
class Text:
    text: str
    tone: Tone = "plain"
    lead: str = ""


@dataclass(frozen=True)
class Chart:
    name: str
    """For its image file."""
    figure: go.Figure | Spec


@dataclass(frozen=True)
class Table:
    columns: Mapping[str, Sequence[str]]

    def html(self) -> str:
        rows = zip(*self.columns.values(), strict=True)
        return macro("table", list(self.columns), list(rows))


@dataclass(frozen=True)
class Recipe:
    """A run's levels, with their structures."""

    parameters: Sequence[Parameter]
    row: Conditions

    def html(self) -> str:
        width = 300 if len(self.parameters) < 3 else 150
        ingredients = [
            (p.name, level or "(blank)", picture(p.smiles.get(level, ""), width))
            for p, level in zip(self.parameters, self.row, strict=True)
        ]
        return macro("recipe", ingredients)


@dataclass(frozen=True)
class Cell:
    text: str
    kind: Literal["measured", "predicted"]
    shade: int
    """The strength of its colour, in per cent."""
    about: str
    """Shown under the pointer."""


@dataclass(frozen=True)
class Grid:
    """Sets of conditions by the levels of a scope. A row has its texts, and then a cell a level."""

    headers: Sequence[str]
    levels: Sequence[tuple[str, str]]
    """Each one's short name and its whole one."""
    rows: Sequence[tuple[Sequence[str], Sequence[Cell]]]

    def html(self) -> str:
        return macro("grid", self.headers, self.levels, self.rows, file="scope.html")


@dataclass(frozen=True)
class Drawing:
    markup: str
    """A picture as HTML, in which the user's text is escaped already."""

    def html(self) -> str:
        return self.markup


Block = Heading | Text | Chart | Table | Recipe | Grid | Drawing


@cache
def templates() -> jinja2.Environment:
    loader = jinja2.FileSystemLoader(app_folder() / "assets")
    return jinja2.Environment(loader=loader, autoescape=True, undefined=jinja2.StrictUndefined)


def macro(name: str, *arguments: object, file: str = "blocks.html") -> str:
    return str(getattr(templates().get_template(file).module, name)(*arguments))
