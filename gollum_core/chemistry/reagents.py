"""Common reagents under their many names."""

import re
import unicodedata
from functools import cache

from gollum_core.chemistry.structures import canonical, is_smiles

_NAMES = """
triethylamine tea et3n net3 | diisopropylethylamine dipea diea ipr2net hünigsbase hunigsbase
acetonitrile mecn acn ch3cn | dichloromethane dcm ch2cl2 methylenechloride | tetrahydrofuran thf
methanol meoh | ethanol etoh | isopropanol ipa iproh 2propanol isopropylalcohol
ethylacetate etoac acoet | toluene phme tol | dimethylformamide dmf nndimethylformamide
dimethylsulfoxide dmso | dimethylacetamide dma dmac nndimethylacetamide | water h2o
dioxane 14dioxane | 2methf methf 2methylthf 2methyltetrahydrofuran | diethylether et2o ether
dce 12dce 12dichloroethane dichloroethane | aceticacid acoh hoac | chloroform chcl3 cdcl3
carbontetrachloride ccl4 | mtbe tbme | dme dimethoxyethane 12dimethoxyethane glyme
tertbutanol tbuoh tbutanol | tamylalcohol tertamylalcohol tamoh tamyloh
butanol nbuoh nbutanol 1butanol | hexane nhexane hexanes | heptane nheptane | benzene phh
chlorobenzene phcl | acetone me2co | trifluorotoluene phcf3 | trifluoroethanol tfe
isopropylacetate iproac ipac | mtbe methyltertbutylether tertbutylmethylether
xylene xylenes pxylene mxylene oxylene | nitromethane meno2 | sodiumhydride nah | sodiumazide nan3
hydrogenperoxide h2o2 | nitricacid hno3 | sulfuricacid h2so4 | carbondisulfide cs2 | kotbu tbuok
naotbu tbuona | liotbu tbuoli | koac acok | naoac acona | potassiumcarbonate k2co3
cesiumcarbonate caesiumcarbonate cs2co3 | potassiumphosphate k3po4 | triphenylphosphine pph3 ph3p
rt roomtemperature roomtemp ambient
"""
_USUAL_NAME = {
    name: group.split()[0] for group in re.split(r"[|\n]", _NAMES) for name in group.split()
}
_QUALIFIERS = re.compile(
    r"\b(dry|anhydrous|anhyd\.?|degassed|wet|aq\.?|aqueous|conc\.?|glacial|dispersion)(?!\w)"
    r"|-d\d+\b|(?:^|\s)[\d.]+ ?(%|M)?(?=\s|$|\))",
    re.IGNORECASE,
)
_STRUCTURES = """
sodiumhydride=[NaH] sodiumhydride=[H-].[Na+] sodiumazide=[Na+].[N-]=[N+]=[N-] hydrogenperoxide=OO
dimethylformamide=CN(C)C=O dimethylacetamide=CC(=O)N(C)C dimethylsulfoxide=CS(C)=O acetone=CC(C)=O
dichloromethane=ClCCl chloroform=ClC(Cl)Cl dce=ClCCCl tetrahydrofuran=C1CCOC1 2methf=CC1CCCO1
diethylether=CCOCC dioxane=C1COCCO1 acetonitrile=CC#N methanol=CO ethanol=CCO isopropanol=CC(C)O
ethylacetate=CCOC(C)=O toluene=Cc1ccccc1
"""
_NOTHING = re.compile(r"none|no( .+)?|without( .+)?|neat|n/?a|[-–—]?", re.IGNORECASE)


def plain_name(level: str) -> str:
    """Without case, punctuation or a version, and a common reagent by one name."""
    text = unicodedata.normalize("NFKC", level).lower().replace("−", "-")
    text = re.sub(r"[_ ]v\d\b", "", text)
    # Signs tell stereoisomers apart, and a mark between digits makes a ratio or a decimal.
    text = re.sub(r"\(-\)", "minus", re.sub(r"(?<=\d)[.:/](?=\d)", "to", text))
    name = re.sub(r"[^\w+±]|_", "", text) or text
    return _USUAL_NAME.get(name, name)


def components(level: str, smiles: str = "") -> set[str]:
    """The plain names in a level such as `THF-water (4:1)`, `dry DMSO-d6` or `NaH, 60% in oil`."""
    names = set()
    for part in re.split(r"[/:;+]|, | in | and |\s\(", level):
        part = _QUALIFIERS.sub("", part).strip(" )")
        pieces = [plain_name(piece) for piece in re.split("[-–]", part)]
        mixed = plain_name(part) not in _USUAL_NAME and all(p in _USUAL_NAME for p in pieces)
        names.update(pieces if mixed else [plain_name(part)])
    if len(smiles) < 40 and is_smiles(smiles):
        for each in {smiles, *smiles.split(".")}:
            names.add(_by_structure().get(canonical(each), ""))
    return names


@cache
def _by_structure() -> dict[str, str]:
    pairs = (pair.split("=", 1) for pair in _STRUCTURES.split())
    return {canonical(smiles): name for name, smiles in pairs}


def is_none(level: str) -> bool:
    """Whether the level says that none was used. `NO` and `Na` are substances."""
    return level not in ("NO", "Na") and bool(_NOTHING.fullmatch(level))
