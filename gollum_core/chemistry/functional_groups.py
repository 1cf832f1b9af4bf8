"""The functional groups and rings in a molecule, by the names that a chemist would use."""

from functools import cache, lru_cache
from typing import Any

from gollum_core.chemistry.structures import molecule_of

HALIDES = {
    "fluoride": "[#6;!$(C(F)F)]F",
    "chloride": "[#6]Cl",
    "bromide": "[#6]Br",
    "iodide": "[#6]I",
}
_PATTERNS = HALIDES | {
    "CF3": "[CX4](F)(F)F",
    "nitro": "[#6][N+](=O)[O-]",
    "nitrile": "[#6]C#N",
    "acid": "[CX3](=O)[OX2H]",
    "ester": "[#6][CX3](=O)O[#6]",
    "amide": "[CX3](=O)[NX3]",
    "ketone": "[#6][CX3](=O)[#6]",
    "aldehyde": "[#6][CX3H]=O",
    "alcohol": "[CX4][OX2H]",
    "phenol": "c[OX2H]",
    "ether": "[#6;!$(C=O)][OX2;!a][#6;!$(C=O)]",
    "alkylamine": "[NX3;!$(N-[!#6]);!$(N-[c,$(C=*)]);$(N[CX4])]",
    "arylamine": "c[NX3;!$(N-[!#6]);!$(NC=*)]",
    "alkene": "[CX3]=[CX3]",
    "alkyne": "C#C",
    "azo": "[#6]N=N[#6]",
    "thioether": "[#6][SX2;!a][#6]",
    "sulfonyl": "[SX4](=O)=O",
    "phosphine": "[PX3]([#6])([#6])[#6]",
    "boron": "[B]",
    "silicon": "[#14]",
    "selenium": "[#34]",
    "benzene ring": "c1ccccc1",
    "naphthalene": "c1ccc2ccccc2c1",
    "pyridine": "[nX2]1ccccc1",
    "pyrimidine": "n1cnccc1",
    "pyrazine": "n1ccncc1",
    "pyrrole": "[nX3]1cccc1",
    "pyrazole": "n1nccc1",
    "imidazole": "n1cncc1",
    "triazole": "[$(n1nncc1),$(n1ncnc1)]",
    "tetrazole": "n1nnnc1",
    "isoxazole": "o1nccc1",
    "oxazole": "o1cncc1",
    "thiazole": "s1cncc1",
    "thiadiazole": "[$(s1nccn1),$(s1cnnc1),$(s1nncc1),$(s1ncnc1)]",
    "furan": "o1cccc1",
    "thiophene": "s1cccc1",
    "piperidine": "N1CCCCC1",
    "piperazine": "N1CCNCC1",
    "morpholine": "N1CCOCC1",
}


@lru_cache(maxsize=50_000)
def groups_in(smiles: str) -> frozenset[str]:
    if (molecule := molecule_of(smiles)) is None:
        return frozenset()
    return frozenset(name for name, query in _queries() if molecule.HasSubstructMatch(query))


@cache
def _queries() -> list[tuple[str, Any]]:
    from rdkit import Chem

    return [(name, Chem.MolFromSmarts(pattern)) for name, pattern in _PATTERNS.items()]
