"""Finds levels that may be one thing written in two ways. Only the chemist can tell."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise

from gollum_core.campaign.parameters import Parameter
from gollum_core.campaign.records import Column
from gollum_core.sheets.numbers import read_quantity

_NAMES = """
triethylamine tea et3n net3 | diisopropylethylamine dipea diea ipr2net hünigsbase hunigsbase
acetonitrile mecn acn ch3cn | dichloromethane dcm ch2cl2 | tetrahydrofuran thf | methanol meoh
ethanol etoh | isopropanol ipa iproh 2propanol | ethylacetate etoac acoet | toluene phme tol
dimethylformamide dmf | dimethylsulfoxide dmso | dimethylacetamide dma dmac | water h2o
dioxane 14dioxane | 2methf methf | diethylether et2o | dce 12dichloroethane | aceticacid acoh hoac
kotbu tbuok | naotbu tbuona | liotbu tbuoli | koac acok | naoac acona
potassiumcarbonate k2co3 | cesiumcarbonate caesiumcarbonate cs2co3 | potassiumphosphate k3po4
triphenylphosphine pph3 ph3p | rt roomtemperature roomtemp ambient
"""
_USUAL_NAME = {
    name: group.split()[0] for group in re.split(r"[|\n]", _NAMES) for name in group.split()
}
_MOST_FOR_SLIPS = 300
"""A library's names are alike by design."""
_SHORTEST_FOR_SLIPS = 6


def twins(parameter: Parameter, column: Column) -> list[tuple[str, str]]:
    """Pairs of levels to offer for merging, without those that the chemist keeps apart."""
    if parameter.numeric:
        return []
    alike: defaultdict[str, list[str]] = defaultdict(list)
    for level in parameter.choices:
        if not read_quantity(level) and parameter.smiles.get(level) != level:
            alike[_key(level)].append(level)
    groups = list(alike.values())
    for key, levels in alike.items() if len(alike) <= _MOST_FOR_SLIPS else ():
        groups += [[levels[0], alike[slip][0]] for slip in _slips(key) if slip in alike]
    pairs = {(min(pair), max(pair)) for group in groups for pair in pairwise(group)}
    return sorted(
        pair
        for pair in pairs - set(column.kept_apart)
        if len({parameter.smiles.get(level) for level in pair} - {None}) < 2
        and not _are_element_and_compound(*pair)
    )


def _key(level: str) -> str:
    """Without case, punctuation or a version, and a common reagent by one name."""
    text = unicodedata.normalize("NFKC", level).lower().replace("−", "-")
    text = re.sub(r"[_ ]v\d\b", "", text)
    # Signs tell stereoisomers apart, and a mark between digits makes a ratio or a decimal.
    text = re.sub(r"\(-\)", "minus", re.sub(r"(?<=\d)[.:/](?=\d)", "to", text))
    key = re.sub(r"[^\w+±]|_", "", text) or text
    return _USUAL_NAME.get(key, key)


def _slips(key: str) -> Iterator[str]:
    """With a letter missing, or two swapped. The first letters make ethanol of methanol."""
    for i in range(2, len(key)) if _SHORTEST_FOR_SLIPS <= len(key) <= 40 else ():
        if key[i - 2 : i + 1].isalpha():
            yield key[:i] + key[i + 1 :]
            if key[i] != key[i - 1]:
                yield key[: i - 1] + key[i] + key[i - 1] + key[i + 1 :]


def _are_element_and_compound(first: str, second: str) -> bool:
    """As `CO` and `Co` are."""
    return len(first) == 2 and first.isupper() and second == first.capitalize()
