"""Common reagents under their many names."""

import re
import unicodedata

_NAMES = """
triethylamine tea et3n net3 | diisopropylethylamine dipea diea ipr2net hünigsbase hunigsbase
acetonitrile mecn acn ch3cn | dichloromethane dcm ch2cl2 methylenechloride | tetrahydrofuran thf
methanol meoh | ethanol etoh | isopropanol ipa iproh 2propanol | ethylacetate etoac acoet
toluene phme tol | dimethylformamide dmf | dimethylsulfoxide dmso | dimethylacetamide dma dmac
water h2o | dioxane 14dioxane | 2methf methf 2methyltetrahydrofuran | diethylether et2o ether
dce 12dichloroethane dichloroethane | aceticacid acoh hoac | chloroform chcl3 cdcl3
carbontetrachloride ccl4 | mtbe tbme | dme dimethoxyethane 12dimethoxyethane glyme
tertbutanol tbuoh tbutanol | tamylalcohol tamoh tamyloh | butanol nbuoh nbutanol 1butanol
hexane nhexane hexanes | heptane nheptane | benzene phh | chlorobenzene phcl | acetone me2co
trifluorotoluene phcf3 | trifluoroethanol tfe | isopropylacetate iproac ipac
nitromethane meno2 | sodiumhydride nah | sodiumazide nan3 | hydrogenperoxide h2o2
nitricacid hno3 | sulfuricacid h2so4 | carbondisulfide cs2
kotbu tbuok | naotbu tbuona | liotbu tbuoli | koac acok | naoac acona
potassiumcarbonate k2co3 | cesiumcarbonate caesiumcarbonate cs2co3 | potassiumphosphate k3po4
triphenylphosphine pph3 ph3p | rt roomtemperature roomtemp ambient
"""
_USUAL_NAME = {
    name: group.split()[0] for group in re.split(r"[|\n]", _NAMES) for name in group.split()
}
_NOTHING = re.compile(r"none|no( .+)?|without( .+)?|neat|n/?a|[-–—]?", re.IGNORECASE)


def plain_name(level: str) -> str:
    """Without case, punctuation or a version, and a common reagent by one name."""
    text = unicodedata.normalize("NFKC", level).lower().replace("−", "-")
    text = re.sub(r"[_ ]v\d\b", "", text)
    # Signs tell stereoisomers apart, and a mark between digits makes a ratio or a decimal.
    text = re.sub(r"\(-\)", "minus", re.sub(r"(?<=\d)[.:/](?=\d)", "to", text))
    name = re.sub(r"[^\w+±]|_", "", text) or text
    return _USUAL_NAME.get(name, name)


def components(level: str) -> set[str]:
    """The plain names in a level such as `THF/water 9:1` or `NaH (60%)`."""
    parts = re.split(r"[/:;+]|, | in | and |\s\(", level)
    words = (word for part in parts for word in part.split() if word.lower() != "ether")
    named = {plain_name(re.sub(r"[\s\d.%)]+$" if " " in part else "$", "", part)) for part in parts}
    return {plain_name(level), *named, *(plain_name(word) for word in words if len(word) > 2)}


def is_none(level: str) -> bool:
    """Whether the level says that none was used. `NO` and `Na` are substances."""
    return level not in ("NO", "Na") and bool(_NOTHING.fullmatch(level))
