"""A few well-known dangers among the candidates. This is no safety assessment."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

from gollum_core.campaign.levels.parameters import Conditions, Parameter
from gollum_core.campaign.records.plans import Clause, Exclusion
from gollum_core.campaign.records.setup import Setup
from gollum_core.campaign.space.combinations import obey
from gollum_core.chemistry.hazards import BOILING_POINTS, DANGEROUS_PAIRS
from gollum_core.chemistry.reagents import components
from gollum_core.sheets.cells import headers
from gollum_core.sheets.cells.numbers import read_quantity

NO_ASSESSMENT = "These suggestions are no safety assessment. Assess each run before you start it."


@dataclass(frozen=True)
class Flag:
    text: str
    rule: Exclusion
    """Excludes the flagged runs. It has no clause where constant columns put the flag on all."""


def flags_of(setup: Setup, parameters: Sequence[Parameter]) -> list[Flag]:
    mentions = list(_mentions(setup, parameters))
    return [*_pairs(mentions), *_boiling(setup, parameters, mentions)]


def flag_texts(
    setup: Setup, parameters: Sequence[Parameter], rows: Sequence[Conditions]
) -> list[list[str]]:
    """For each row, what it is flagged for."""
    flags = [(f.text, ~obey(parameters, rows, [f.rule])) for f in flags_of(setup, parameters)]
    return [[text for text, hits in flags if hits[row]] for row in range(len(rows))]


class _Mention(NamedTuple):
    """A text in a column, the substances that it names, and what the runs that have it meet."""

    column: str
    text: str
    substances: set[str]
    clauses: tuple[Clause, ...]


def _mentions(setup: Setup, parameters: Sequence[Parameter]) -> Iterator[_Mention]:
    for parameter in (p for p in parameters if not p.numeric and len(p.levels) <= 1_000):
        for level in parameter.levels:
            clauses = (Clause(parameter.name, (level,)),)
            substances = components(level, parameter.smiles.get(level, ""))
            yield _Mention(parameter.name, level, substances, clauses)
            for name, by_level in parameter.followers.items():
                if headers.names_condition(name) and not headers.names_structure(name):
                    text = by_level.get(level, "")
                    yield _Mention(name, text, components(text), clauses)
    for column in setup.columns:
        if column.constant and not headers.names_structure(column.name):
            yield _Mention(column.name, column.constant, components(column.constant), ())


def _pairs(mentions: Sequence[_Mention]) -> Iterator[Flag]:
    for firsts, seconds, danger in DANGEROUS_PAIRS:
        ones = [each for each in mentions if each.substances.intersection(firsts)]
        others = [each for each in mentions if each.substances.intersection(seconds)]
        for one, other in product(ones, others):
            if one is other:
                yield Flag(f"The parts of {one.text} {danger}", Exclusion(one.clauses))
            elif one.column != other.column:
                clauses = tuple(dict.fromkeys(one.clauses + other.clauses))
                yield Flag(f"{one.text} and {other.text} {danger}", Exclusion(clauses))


def _boiling(
    setup: Setup, parameters: Sequence[Parameter], mentions: Sequence[_Mention]
) -> Iterator[Flag]:
    by_name = {parameter.name: parameter for parameter in parameters}
    temperatures = [
        column
        for column in setup.columns
        if headers.names_temperature(column.name) and (column.name in by_name or column.constant)
    ]
    for name, text, substances, clauses in mentions:
        points = [BOILING_POINTS[each] for each in substances if each in BOILING_POINTS]
        if not points or (headers.names_condition(name) and not headers.names_solvent(name)):
            continue
        point = min(points)
        said = f"The temperature is above the boiling point of {text}, {point} °C"
        for column in temperatures:
            parameter = by_name.get(column.name)
            cells = parameter.levels if parameter else (column.constant or "",)
            quantities = [quantity for quantity in map(read_quantity, cells) if quantity]
            unit = next((q.unit for q in quantities if q.unit), column.unit)
            limit = _as_headed(point, f"{column.name} {unit}")
            if parameter and any((parameter.amount(level) or 0) > limit for level in cells):
                above = Clause(column.name, highest=limit, negated=True)
                yield Flag(said, Exclusion((*clauses, above)))
            elif not parameter and quantities and quantities[0].value > limit:
                yield Flag(said, Exclusion(clauses))


def _as_headed(celsius: float, header: str) -> float:
    words = headers.words(header)
    if words & {"k", "kelvin"}:
        return celsius + 273.15
    return celsius * 1.8 + 32 if "f" in words else celsius
