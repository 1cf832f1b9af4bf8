"""What a column's header says about it."""

import re

from gollum_core.campaign.records import Direction


def _vocabulary(text: str) -> frozenset[str]:
    return frozenset(text.split())


_RESULT = _vocabulary(
    "yield yields yld conversion conv ee er dr selectivity purity impurity impurities byproduct "
    "ton tof area lcap recovery efficiency score response result outcome objective productivity "
    "sty activity overpotential ausbeute umsatz rendement"
)
_CONDITION = _vocabulary(
    "ligand base solvent catalyst cat precatalyst additive acid reagent reactant substrate halide "
    "amine oxidant reductant metal support salt buffer temperature temp t time equiv equivs "
    "equivalents eq loading concentration conc molarity pressure ph flow volume amount input "
    "light wavelength speed current voltage"
)
_IDENTIFIER = _vocabulary(
    "id ids entry index idx no nr number run exp expt experiment notebook eln page well plate "
    "vial batch lot sample barcode position row column replicate rep round iteration order rxn "
    "reaction name code ref reference priority status state"
)
_REMARK = _vocabulary(
    "note notes comment comments remark remarks observation observations description procedure "
    "appearance operator chemist user initials author analyst who by date timestamp unnamed"
)
_LOWER_IS_BETTER = _vocabulary(
    "impurity impurities byproduct side cost price error loss waste pmi overpotential diameter "
    "pdi docking remaining residual toxicity"
)
_PERCENT = _vocabulary("yield yields yld conversion conv purity recovery % ausbeute umsatz")
_PREDICTION = re.compile(r".+_(predicted|lower_90|upper_90)")


def words(header: str) -> frozenset[str]:
    spaced = re.sub(r"(?<=[a-z]{2})(?=[A-Z])", " ", header).lower()
    spaced = spaced.replace("by-product", "byproduct").replace("e.e.", "ee")
    return frozenset(re.findall(r"[^\W\d_]+|%|#", spaced))


def names_result(header: str) -> bool:
    found = words(header)
    if found >= {"drug", "loading"}:
        return True
    # A catalyst's surface area or a reagent's purity is something chosen.
    return bool(found & _RESULT) and (
        names_yield(header) or not found & (_CONDITION - {"t", "time"} | {"surface"})
    )


def names_yield(header: str) -> bool:
    return bool(words(header) & {"yield", "yields", "yld", "ausbeute", "rendement"})


def names_condition(header: str) -> bool:
    return bool(words(header) & _CONDITION)


def names_identifier(header: str) -> bool:
    """`Entry` and `Notebook ID` do. `Ligand ID` and `Reaction time` name a condition."""
    found = words(header)
    if found & _CONDITION:
        return False
    if "number" in found and found & {"reaction", "run", "experiment", "entry"}:
        return True
    return found <= _IDENTIFIER | {"#", "lab"} or bool(found & {"id", "notebook", "eln", "barcode"})


def names_remark(header: str) -> bool:
    return bool(words(header) & _REMARK) and not names_result(header)


def names_prediction(header: str) -> bool:
    return bool(_PREDICTION.fullmatch(header)) or "predicted" in words(header)


def names_structure(header: str) -> bool:
    return "smiles" in header.lower()


def names_percentage(header: str) -> bool:
    """Whether the result is a share of the whole, and so lies between 0 and 100."""
    found = words(header)
    return bool(found & _PERCENT) and not found & {"mg", "g", "mmol", "count", "space", "log"}


def direction(header: str) -> Direction:
    return "min" if words(header) & _LOWER_IS_BETTER else "max"
