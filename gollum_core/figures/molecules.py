"""Structures, drawn by RDKit."""

import base64
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from gollum_core.campaign.levels.parameters import Conditions, Parameter
from gollum_core.chemistry.structures import is_smiles

_MOST_ATOMS = 200


class Ingredient(NamedTuple):
    parameter: str
    level: str
    picture: str | None
    """An address that holds the image itself."""


def ingredients(parameters: Sequence[Parameter], row: Conditions) -> list[Ingredient]:
    width = 300 if len(parameters) < 3 else 150
    return [
        Ingredient(p.name, level or "(blank)", _picture(p.smiles.get(level, ""), width))
        for p, level in zip(parameters, row, strict=True)
    ]


@lru_cache(maxsize=500)
def _picture(smiles: str, width: int) -> str | None:
    if not is_smiles(smiles):
        return None
    from rdkit import Chem, rdBase
    from rdkit.Chem.Draw import rdMolDraw2D

    with rdBase.BlockLogs():
        molecule = Chem.MolFromSmiles(smiles)
        if molecule.GetNumAtoms() > _MOST_ATOMS:
            return None
        canvas = rdMolDraw2D.MolDraw2DSVG(width, 100)
        canvas.drawOptions().bondLineWidth = 1.2
        canvas.drawOptions().fixedBondLength = 22
        rdMolDraw2D.PrepareAndDrawMolecule(canvas, molecule)
        canvas.FinishDrawing()
    drawing = canvas.GetDrawingText().encode()
    return f"data:image/svg+xml;base64,{base64.b64encode(drawing).decode()}"
