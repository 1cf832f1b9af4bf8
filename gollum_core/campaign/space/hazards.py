"""A few well-known dangers among the candidates. This is no safety assessment."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product

from gollum_core.campaign.columns.parameters import Parameter
from gollum_core.campaign.records.plans import Clause, Exclusion
from gollum_core.campaign.records.requests import Conditions
from gollum_core.campaign.records.setup import Setup
from gollum_core.campaign.space.combinations import obey
from gollum_core.chemistry.reagents import components
from gollum_core.sheets.cells import headers
from gollum_core.sheets.cells.numbers import read_quantity

NO_ASSESSMENT = "These suggestions are no safety assessment. Assess each run before you start it."

_BOILING_POINTS = {
    **{"diethylether": 35, "pentane": 36, "dichloromethane": 40, "mtbe": 55, "acetone": 56},
    **{"hfip": 58, "chloroform": 61, "methanol": 65, "tetrahydrofuran": 66, "hexane": 69},
    **{"trifluoroethanol": 74, "ethylacetate": 77, "ethanol": 78, "2methf": 80, "benzene": 80},
    **{"cyclohexane": 81, "acetonitrile": 82, "isopropanol": 82, "tertbutanol": 82, "dce": 83},
    **{"dme": 85, "isopropylacetate": 89, "heptane": 98, "water": 100, "dioxane": 101},
    **{"nitromethane": 101, "tamylalcohol": 102, "trifluorotoluene": 102, "cpme": 106},
    **{"toluene": 111, "pyridine": 115, "butanol": 118, "aceticacid": 118, "chlorobenzene": 132},
    **{"xylene": 138, "dimethylformamide": 153, "anisole": 154, "dimethylacetamide": 165},
    **{"dimethylsulfoxide": 189, "nmp": 202},
}
"""In °C at 1 atm, by plain name."""

_CHLORINATED = ("dichloromethane", "chloroform", "carbontetrachloride", "dce")
_PAIRS = (
    (
        ("sodiumhydride",),
        ("dimethylformamide", "dimethylacetamide", "dimethylsulfoxide"),
        "can run away and explode (Yang et al., Org. Process Res. Dev., 2019)",
    ),
    (
        ("sodiumazide",),
        _CHLORINATED,
        "can form explosive azides (Peet and Weintraub, Chem. Eng. News, 19 April 1993)",
    ),
    (
        ("sodiumazide",),
        ("carbondisulfide",),
        "can explode (University of Illinois, Division of Research Safety)",
    ),
    (
        ("acetone",),
        ("chloroform",),
        "can explode if a base is present (University of Illinois, Division of Research Safety)",
    ),
    (
        ("hydrogenperoxide",),
        ("acetone",),
        "are incompatible (Hill and Finster, Laboratory Safety for Chemistry Students)",
    ),
    (
        ("nitricacid",),
        ("acetone", "aceticacid", "methanol", "ethanol", "isopropanol"),
        "can explode (Hill and Finster, Laboratory Safety for Chemistry Students)",
    ),
)


@dataclass(frozen=True)
class Flag:
    text: str
    rule: Exclusion
    """Excludes the flagged runs. It has no clause where constant columns put the flag on all."""


def flags_of(setup: Setup, parameters: Sequence[Parameter]) -> list[Flag]:
    return [*_pairs(setup, parameters), *_boiling(setup, parameters)]


def flag_texts(
    setup: Setup, parameters: Sequence[Parameter], rows: Sequence[Conditions]
) -> list[list[str]]:
    """For each row, what it is flagged for."""
    flags = [(f.text, ~obey(parameters, rows, [f.rule])) for f in flags_of(setup, parameters)]
    return [[text for text, hits in flags if hits[row]] for row in range(len(rows))]


_Source = tuple[str, str, set[str], tuple[Clause, ...]]
"""A column, a text in it, the substances that this names, and the clause for runs that have it."""


def _substances(setup: Setup, parameters: Sequence[Parameter]) -> Iterator[_Source]:
    for parameter in (p for p in parameters if not p.numeric and len(p.levels) <= 1_000):
        for level in parameter.levels:
            clause = (Clause(parameter.name, (level,)),)
            yield parameter.name, level, components(level, parameter.smiles.get(level, "")), clause
            for name, by_level in parameter.followers.items():
                if headers.names_condition(name) and not headers.names_structure(name):
                    yield name, by_level.get(level, ""), components(by_level.get(level, "")), clause
    for column in setup.columns:
        if column.constant and not headers.names_structure(column.name):
            yield column.name, column.constant, components(column.constant), ()


def _pairs(setup: Setup, parameters: Sequence[Parameter]) -> Iterator[Flag]:
    sources = list(_substances(setup, parameters))
    for firsts, seconds, danger in _PAIRS:
        ones, others = ([s for s in sources if s[2] & set(names)] for names in (firsts, seconds))
        for one, other in product(ones, others):
            if one is other:
                yield Flag(f"The parts of {one[1]} {danger}", Exclusion(one[3]))
            elif one[0] != other[0]:
                clauses = tuple(dict.fromkeys(one[3] + other[3]))
                yield Flag(f"{one[1]} and {other[1]} {danger}", Exclusion(clauses))


def _boiling(setup: Setup, parameters: Sequence[Parameter]) -> Iterator[Flag]:
    by_name = {parameter.name: parameter for parameter in parameters}
    temperatures = [
        column
        for column in setup.columns
        if headers.names_temperature(column.name) and (column.name in by_name or column.constant)
    ]
    for name, text, substances, clauses in _substances(setup, parameters) if temperatures else ():
        points = [_BOILING_POINTS[each] for each in substances if each in _BOILING_POINTS]
        if not points or (headers.names_condition(name) and not headers.names_solvent(name)):
            continue
        point = min(points)
        said = f"The temperature is above the boiling point of {text}, {point} °C"
        for column in temperatures:
            parameter = by_name.get(column.name)
            cells = parameter.levels if parameter else (column.constant or "",)
            quantities = [quantity for quantity in map(read_quantity, cells) if quantity]
            unit = next((q.unit for q in quantities if q.unit), column.unit)
            words = headers.words(f"{column.name} {unit}")
            limit = (
                point + 273.15
                if words & {"k", "kelvin"}
                else point * 1.8 + 32
                if "f" in words
                else point
            )
            if parameter and any((parameter.amount(level) or 0) > limit for level in cells):
                above = Clause(column.name, highest=limit, negated=True)
                yield Flag(said, Exclusion((*clauses, above)))
            elif not parameter and quantities and quantities[0].value > limit:
                yield Flag(said, Exclusion(clauses))
