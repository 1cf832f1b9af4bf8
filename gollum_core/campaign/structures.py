"""SMILES: telling them from names, and comparing them."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

_SYNTAX = re.compile(r"[()=#\[]|[A-Za-z]\d[A-Za-z]|CCC")
_BITS = 2048


@lru_cache(maxsize=50_000)
def is_smiles(text: str) -> bool:
    # RDKit takes a while to import, and most pages never need it.
    from rdkit import Chem, rdBase

    # RDKit would read `C 18` as methane named 18.
    if not text or " " in text:
        return False
    with rdBase.BlockLogs():
        return Chem.MolFromSmiles(text) is not None


def holds_smiles(cells: Iterable[str]) -> bool:
    """Whether a column is one of SMILES. `B`, `CO` and `NO` alone are more likely names."""
    sample = sorted(set(cells) - {""})[:200]
    if not any(_SYNTAX.search(cell) for cell in sample):
        return False
    return sum(map(is_smiles, sample)) >= 0.7 * len(sample)


def fingerprints(smiles: Sequence[str]) -> NDArray[np.float32]:
    """Morgan count fingerprints of radius 2, one a row. What is not a SMILES gets zeros."""
    from rdkit import Chem
    from rdkit.Chem import rdFingerprintGenerator

    generator = rdFingerprintGenerator.GetMorganGenerator(
        radius=2, fpSize=_BITS, includeChirality=True
    )
    counts = np.zeros((len(smiles), _BITS), dtype=np.float32)
    for row, text in enumerate(smiles):
        if is_smiles(text):
            counts[row] = generator.GetCountFingerprintAsNumPy(Chem.MolFromSmiles(text))
    return counts
