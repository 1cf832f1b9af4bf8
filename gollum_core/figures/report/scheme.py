"""The reaction scheme: substrates, the best conditions over the arrow, and the product."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from gollum_core.campaign.memory.reactions import reaction_between, reaction_named
from gollum_core.campaign.memory.substrates import molecules, names_substrate
from gollum_core.campaign.state import Run, State
from gollum_core.chemistry.structures import is_reaction, is_smiles, molecule_of, picture
from gollum_core.figures.blocks import macro
from gollum_core.figures.report import naming
from gollum_core.figures.report.conclusion import Conclusion
from gollum_core.figures.report.contents import Item, contents, names_product
from gollum_core.sheets.cells import headers
from gollum_core.utils.wording import shortened

_MOST_LINES = 7
_MOST_REAGENTS = 6
_LATER = re.compile(r"product[ _][2-9](?![a-z])", re.IGNORECASE)
"""SURF numbers the side products on from the product."""
_LEAVING = "[Cl,Br,I,$(OS(=O)=O)]"
_AMINE = "[NX3;!H0;!$(N[C,S]=[O,S,N]):2]"
_COUPLINGS = {
    "Suzuki coupling": f"[c:1]{_LEAVING}.[#6:2][#5]>>[c:1]-[#6:2]",
    "Sonogashira coupling": f"[c:1]{_LEAVING}.[CH:2]#[C:3]>>[c:1]-[CH0:2]#[C:3]",
    "amination": f"[c:1]{_LEAVING}.{_AMINE}>>[c:1]-[N:2]",
    "amide coupling": f"[C:1](=[O:3])[OX2H].{_AMINE}>>[C:1](=[O:3])-[N:2]",
}


class Figure(NamedTuple):
    picture: str | None
    caption: str


@dataclass(frozen=True)
class Scheme:
    substrates: Sequence[Figure]
    above: Sequence[str]
    below: Sequence[str]
    """The lines at the arrow."""
    product: Figure
    outcome: str
    reagents: Sequence[Figure]
    """Those of the conditions that were varied."""

    def html(self) -> str:
        return macro("scheme", self, file="report_parts.html")


def scheme_of(state: State, found: Conclusion) -> Scheme | None:
    """None where no structure is known. Where no reaction is, it has only the structures."""
    items = [
        each for each in contents(state, found.conditions) if each.column != state.setup.across
    ]
    reacting = [item for item in items if item.is_substrate]
    others = [item for item in items if not item.is_substrate and not is_reaction(item.substance)]
    cells = {**state.setup.constants(), **(found.run.cells if found.run else {})}
    substrates, product = _sides(state, reacting, cells)
    # A formulation's ingredients can pass for substrates, but none is called one.
    is_named = any(item.smiles and names_substrate(item.column) for item in reacting)
    if not product and not is_named:
        drawn = _structures(state, items)
        return Scheme([], [], [], Figure(None, ""), "", drawn) if drawn else None
    above = [each for each in others if each.substance and _is_chemical(state, each)]
    return Scheme(
        substrates or [Figure(None, "substrate")],
        _lines(list(map(_short, above))),
        _lines([str(item) for item in others if item not in above]),
        product or Figure(None, "product"),
        _outcome(state, found.run),
        _structures(state, others),
    )


def _sides(
    state: State, reacting: Sequence[Item], cells: dict[str, str]
) -> tuple[list[Figure], Figure | None]:
    """The substrates and, if it is known, the product."""
    substrates, product = list(map(_drawn, reacting)), _stated_product(state, cells)
    if scope := state.parameters_by_name.get(state.setup.across or ""):
        return [Figure(None, f"every {naming.spoken(scope).words}"), *substrates], product
    if reaction := next(filter(is_reaction, cells.values()), None):
        product = product or Figure(_picture(reaction.rpartition(">")[2]), "")
        if not any(each.picture for each in substrates):
            substrates = [Figure(_picture(each), "") for each in molecules([reaction])]
    return substrates, product or _expected_product(state, [item.smiles for item in reacting])


def _is_chemical(state: State, item: Item) -> bool:
    """As against a way of stirring, say, which goes below the arrow."""
    return bool(item.smiles) or item.column not in state.setup.constants()


def _structures(state: State, items: Sequence[Item]) -> list[Figure]:
    """Of the levels that were chosen. Nobody needs a solvent drawn."""
    chosen = (item for item in items if item.column in state.parameters_by_name)
    drawn = (_drawn(item) for item in chosen if not headers.names_solvent(item.column))
    return [each for each in drawn if each.picture][:_MOST_REAGENTS]


def _picture(smiles: str) -> str | None:
    """As wide as the molecule, so that all have the same bond length."""
    return picture(smiles, -1)


def _short(item: Item) -> str:
    """A substance that is known needs no word on its part."""
    if not item.smiles or item.smiles == item.substance:
        return shortened(str(item), 50)
    return shortened(item.substance, 50) + (f" ({item.dose})" if item.dose else "")


def _drawn(item: Item) -> Figure:
    is_nameless = item.smiles == item.substance
    return Figure(_picture(item.smiles), item.name.words if is_nameless else _short(item))


def _lines(texts: list[str]) -> list[str]:
    if len(texts) <= _MOST_LINES:
        return texts
    return [*texts[: _MOST_LINES - 1], f"and {len(texts) - _MOST_LINES + 1} more"]


def _outcome(state: State, run: Run | None) -> str:
    if run is None:
        return ""
    said = ((n, naming.measured(state, run, n)) for n in state.setup.measured_aims())
    return ", ".join(f"{naming.result_name(state, n).words} {text}" for n, text in said if text)


def _stated_product(state: State, cells: dict[str, str]) -> Figure | None:
    own = {
        name: text
        for name, text in cells.items()
        if names_product(name)
        and name not in state.setup.named("result")
        and not _LATER.search(name)
    }
    smiles = next((text for text in own.values() if len(text) > 2 and is_smiles(text)), None)
    named = (text for name, text in own.items() if "name" in headers.words(name))
    return Figure(_picture(smiles), shortened(next(named, ""), 60)) if smiles else None


def _expected_product(state: State, smiles: Sequence[str]) -> Figure | None:
    """Where the campaign's name says which coupling it is, and the substrates allow one product."""
    from rdkit import Chem, rdBase
    from rdkit.Chem.rdChemReactions import ReactionFromSmarts

    partners, kind = molecules(smiles), reaction_named(state.setup.name)
    if kind not in _COUPLINGS or reaction_between(partners) != kind:
        return None
    pair, reaction = tuple(map(molecule_of, partners)), ReactionFromSmarts(_COUPLINGS[kind])
    with rdBase.BlockLogs():
        made = [*reaction.RunReactants(pair), *reaction.RunReactants(pair[::-1])]
    products = molecules(Chem.MolToSmiles(product) for (product,) in made)
    return Figure(_picture(products[0]), "expected product") if len(products) == 1 else None
