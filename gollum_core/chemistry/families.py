"""The families that chemists sort reagents into, going by the reagent list's descriptions."""

import re

from gollum_core.chemistry.substances import Substance

_LIGANDS = {
    "biaryl phosphine": "biaryl monophosphine",
    "bisphosphine": "bisphosphine",
    "trialkylphosphine": "trialkylphosphine",
    "triarylphosphine": "triarylphosphine",
    "NHC": "carbene",
    "N,N ligand": "bipyridine|phenanthroline|bi(?:s)?oxazoline",
}
_FAMILIES = {
    "base": {
        "amine base": "amine|amidine|guanidine",
        "phosphazene": "phosphazene",
        "inorganic base": "inorganic|(?:carbonate|phosphate|strong hydroxide) base",
        "carbonate": "carbonate",
        "phosphate": "phosphate",
        "hydroxide": "hydroxide",
        "alkoxide": "alkoxide",
        "carboxylate": "carboxylate",
    },
    "solvent": {
        "alcohol": "alcohol",
        "ether": "ether solvent",
        "ester": "ester solvent",
        "alkane": "alkane",
        "aromatic solvent": "aromatic",
        "chlorinated solvent": "chlorinated",
        "polar aprotic": "polar aprotic",
    },
    "ligand": _LIGANDS,
    "precatalyst": _LIGANDS,
}
"""By kind of reagent, each family's name and the words that tell of it."""


def families_of(substance: Substance) -> list[str]:
    """DBU is an `amine base`, and K2CO3 both an `inorganic base` and a `carbonate`."""
    families = _FAMILIES.get(substance.kind, {})
    return [name for name, words in families.items() if re.search(words, substance.about)]
