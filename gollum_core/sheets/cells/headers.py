"""What a column's header says about it."""

import re
from functools import lru_cache
from itertools import takewhile
from typing import Literal

from gollum_core.sheets.cells.units import UNIT, same_unit


def _vocabulary(text: str) -> frozenset[str]:
    return frozenset(text.split())


_YIELD = _vocabulary("yield yields yld ausbeute rendement")
_PERCENT = _YIELD | _vocabulary(
    "conversion conv umsatz purity recovery selectivity efficiency impurity impurities %"
)
_RESULT = _YIELD | _vocabulary(
    "conversion conv umsatz ee er dr de selectivity sel impurity impurities byproduct ton tof "
    "lcap efficiency overpotential homocoupling rsm isolated icfifty rr"
)
_SELECTIVITY = _vocabulary("ee er de dr rr selectivity sel ratio")
# These name a result only where no condition is named too, as in "catalyst surface area".
_MAYBE_RESULT = _vocabulary(
    "purity area recovery score response result outcome objective productivity sty activity "
    "assay product"
)
_SIDE_RESULT = _vocabulary("sd std stdev stddev rsd sem error theoretical theor expected")
_STARTING_MATERIAL = _vocabulary("sm rsm educt unreacted")
_STANDARD = _vocabulary("is istd")
_PRODUCT = _vocabulary("product prod pdt lcap")
_CONDITION = _vocabulary(
    "ligand phosphine l base solvent catalyst cat precatalyst enzyme additive acid reagent "
    "reactant substrate halide amine oxidant reductant metal support salt buffer water electrode "
    "surface temperature temp t time equiv equivs equivalents eq loading concentration conc "
    "molarity pressure ph flow volume amount input light speed current voltage mol wt vol "
    "organocatalyst photocatalyst cocatalyst pc nucleophile electrophile atmosphere cycles led "
    "electrolyte cosolvent degassed"
)
_COMPOUND = _vocabulary(
    "ligand phosphine catalyst cat precatalyst organocatalyst photocatalyst enzyme substrate "
    "reactant reagent product compound amine halide nucleophile electrophile base acid additive"
)
_ISOMERS = re.compile(
    r"\b(?:[ez][/:][ez]|[lb][/:][lb]|[αβ][/:][αβ]|(?:syn|anti|cis|trans|endo|exo)[/:][a-z]{3,5})\b"
)
_FOOTNOTED = re.compile(r"\b(yield|conversion|conv|ee|er|dr|time|temp)[a-f]\b")
_DESCRIPTOR = _vocabulary("mw cas density supplier vendor pka inchi inchikey formula")
_IDENTIFIER = _vocabulary(
    "id ids entry index idx no nr number run exp expt experiment notebook eln page well plate "
    "vial batch lot sample barcode position row column col replicate rep round iteration order rxn "
    "reaction name code ref reference priority status state purpose own lab #"
)
_REMARK = _vocabulary(
    "note notes comment comments remark remarks observation observations obs description "
    "procedure appearance colour color operator chemist scientist researcher user initials author "
    "analyst who by date timestamp unnamed safety tlc bearbeiter opérateur"
)
_HIGHER_IS_BETTER = (
    _YIELD
    | _PRODUCT
    | _vocabulary(
        "conversion conv umsatz ee er dr de rr selectivity sel purity assay isolated ton tof sty "
        "productivity throughput efficiency recovery score activity strength conductivity"
    )
)
_LOWER_IS_BETTER = _vocabulary(
    "impurity impurities byproduct byproducts side cost price waste pmi overpotential pdi "
    "toxicity homocoupling icfifty"
)
# These turn a result's sense around, or hint at less without settling it.
_PERHAPS_LOWER = _vocabulary(
    "loss error docking remaining residual recovered diameter neg negative inverse minus "
    "undesired unwanted dimer decay drop tar coke"
)
# These say how or when a result was taken, and leave it what it is.
_NEUTRAL = _vocabulary(
    "% pct percent area peak nmr qnmr gc hplc uplc lc lcms gcms ms uv fid crude isolated assay "
    "mean avg average measured exp obs observed found calc corrected reaction rxn overall total "
    "desired main target of the by based on sm istd ratio mol wt mg mmol conc"
)
_PREPOSITIONS = _vocabulary("of to for by at after in on per based from vs")
_STAGE = _vocabulary(
    "type phase stage step set group series campaign method strategy gen day block blocks center pt"
)
_PREDICTION = re.compile(
    r".+_(predicted|lower_90|upper_90|expected_improvement)|.+: add \((mg|µL)\)|reagent cost"
)


@lru_cache(maxsize=2_000)
def words(header: str) -> frozenset[str]:
    return frozenset(_in_order(header))


@lru_cache(maxsize=2_000)
def _in_order(header: str) -> tuple[str, ...]:
    spaced = re.sub(r"(?<=[a-z]{2})(?=[A-Z])", " ", header).lower().replace("by-prod", "byprod")
    spaced = re.sub("by[ _]prod", "byprod", spaced)
    spaced = re.sub(r"\b([ed])\.([er])\b", r"\1\2", spaced).replace(" de ", " ")
    spaced = _FOOTNOTED.sub(r"\1", re.sub("[ᵃᵇᶜᵈᵉᶠ]", " ", spaced))
    spaced = re.sub(r"(?<!p)[ie]c[ _]?(50|₅₀)", " icfifty ", spaced)
    spaced = re.sub(r"starting[ _-]?mat(erials?)?|\bs\.m\b", " sm ", spaced)
    spaced = _ISOMERS.sub(" rr ", spaced)
    spaced = re.sub(r"internal[ _]st(andar)?d", " istd ", spaced)
    return tuple(re.findall(r"[^\W\d_]+|%|#", spaced))


def unit(header: str) -> str:
    """The unit in `time (h)`, `time [h]` or `time / h`, if there is one."""
    found = re.search(r"(?:[(\[]|[/,] )([^()\[\]]+)[)\]]?$", header)
    return same_unit(found[1].strip()) if found and UNIT.fullmatch(found[1].strip()) else ""


def names_result(header: str) -> bool:
    found = words(header)
    maybe = bool(found & _MAYBE_RESULT) and not found & (_CONDITION - {"t", "time"})
    return surely_names_result(header) or maybe or found >= {"sm", "%"}


def surely_names_result(header: str) -> bool:
    found = words(header)
    pairs = ({"drug", "loading"}, {"area", "%"}, {"area", "peak"}, {"area", "percent"})
    return bool(found & _RESULT) or any(found >= pair for pair in pairs)


def names_side_result(header: str) -> bool:
    """A spread, an expected value or what is left over: hardly the thing to improve."""
    found = words(header)
    standard = bool(found & _STANDARD) and not found & _HIGHER_IS_BETTER
    return bool(found & _SIDE_RESULT) or standard or names_leftover(header)


def names_leftover(header: str) -> bool:
    """`SM area` does. `Conversion of SM`, `Yield based on SM` and `Product:SM` do not."""
    found, in_order = words(header), _in_order(header)
    first = next((word for word in in_order if word in _STARTING_MATERIAL | _PRODUCT), None)
    relative = found & {"conversion", "conv", "umsatz", "based", "from", "vs", "wrt", "consumed"}
    return first in _STARTING_MATERIAL and not relative


def names_product(header: str) -> bool:
    """A yield, or another measure of how much of the product there is."""
    found = words(header)
    named = bool(found & _YIELD) or (bool(found & _PRODUCT) and not found & {"purity", "ee"})
    return named and not names_side_result(header) and not found & _LOWER_IS_BETTER


def qualifiers(header: str) -> list[str]:
    """The words that may make a result another thing's: `soap` in `Soap yield`, `a` in `3a`."""
    known = _NEUTRAL | _HIGHER_IS_BETTER | _LOWER_IS_BETTER
    return [word for word in _in_order(re.sub(r"[(\[].*", "", header)) if word not in known]


def is_plain(header: str) -> bool:
    """Whether it has at most a compound's label for a qualifier, as `NMR yield of 3a` has."""
    return all(len(word) <= 2 for word in qualifiers(header))


def _is_about(header: str, vocabulary: frozenset[str]) -> bool:
    """Whether the word that it ends on is one of these: `impurity removal` is about removal."""
    before_brackets = _in_order(re.sub(r"[(\[].*", "", header))
    phrase = takewhile(lambda word: word not in _PREPOSITIONS, before_brackets)
    telling = [w for w in phrase if w in vocabulary or (len(w) > 2 and w not in _NEUTRAL)]
    return not telling or telling[-1] in vocabulary


def names_compound_share(header: str) -> bool:
    """As papers head what became of a compound: `1a (%)`."""
    return bool(re.fullmatch(r"\d+[a-z]{0,2}['′]? ?[(\[/]? ?%[)\]]?", header))


def names_analyte(header: str) -> bool:
    """Something that is found afterwards, as in `product conc`."""
    return bool(
        words(header)
        & (_PRODUCT | _LOWER_IS_BETTER | {"retention", "outlet", "dimer", "final", "drop"})
    )


def names_amount(header: str) -> bool:
    amounts = {"equiv", "equivs", "equivalents", "eq", "loading", "conc", "concentration", "mol"}
    return bool(words(header) & {*amounts, "amount", "volume", "fraction", "%"})


def may_name_stage(header: str) -> bool:
    """`Type` and `Step` may say how a run came about, or may be set like anything else."""
    found = words(header) - _IDENTIFIER
    return bool(found) and found <= _STAGE


def may_name_recipe(header: str) -> bool:
    """`Mix ID` and `Formulation` may only label what the other columns spell out."""
    labels = {"id", "cid", "code", "sample", "mix", "mixture", "formulation", "recipe", "label"}
    return bool(words(header) & labels) and not names_condition(header)


def may_name_parameter(header: str) -> bool:
    """`Sample` and `Type` may hold what was varied. `Plate` and `Operator` hardly do."""
    vague = {"sample", "name", "reaction", "code", "order", "id", "procedure", "description"}
    return not words(header) & (_IDENTIFIER | _REMARK) - vague


def names_yield(header: str) -> bool:
    return bool(words(header) & _YIELD)


def names_excess(header: str) -> bool:
    return bool(words(header) & {"ee", "de"})


def names_enantioselectivity(header: str) -> bool:
    return bool(words(header) & {"ee", "er"})


def names_selectivity(header: str) -> bool:
    """A result that only a run with some product has."""
    return bool(words(header) & _SELECTIVITY)


def counts_product(header: str) -> bool:
    """Whether 0 is the right result for a run in which nothing reacted."""
    return direction(header) == "max" and not names_selectivity(header)


def names_temperature(header: str) -> bool:
    found = words(header)
    return (
        bool(found & {"temp", "temperature", "temperatur"})
        or bool(re.fullmatch(r"T([ _/(\[]+(°|deg)? ?[CKF][)\]]?)?", header))
        or unit(header) in ("°C", "K")
    )


def names_solvent(header: str) -> bool:
    return bool(words(header) & {"solvent", "cosolvent", "solv"})


def names_condition(header: str) -> bool:
    return bool(words(header) & _CONDITION)


def names_only_a_condition(header: str) -> bool:
    """`Solvent` and `temp (°C)` do, and are something that a chemist sets."""
    found = words(re.sub(r"[(\[].*", "", header)) - {"smiles"}
    return bool(found) and found <= _CONDITION


def names_compound(header: str) -> bool:
    """Whether numbers below it are more likely a compound's than amounts."""
    found = words(header) - {"no", "nr", "id", "number"}
    return bool(found) and found <= _COMPOUND


def names_time(header: str) -> bool:
    found = words(header) & {"time", "t", "duration", "zeit", "period"}
    return bool(found and header != "T") or unit(header) in ("s", "min", "h", "d")


def names_descriptor(header: str) -> bool:
    return bool(words(header) & _DESCRIPTOR) and unit(header) != "mW"


def names_identifier(header: str) -> bool:
    """`Entry` and `Reaction number` do. `Ligand ID` and `Reaction time` name a condition."""
    found = words(header)
    if not found or found & _CONDITION or unit(header):
        return False
    numbered = "number" in found and bool(found & {"reaction", "run", "experiment", "entry"})
    return numbered or found <= _IDENTIFIER or bool(found & {"notebook", "eln", "barcode"})


def names_remark(header: str) -> bool:
    return (
        bool(words(header) & _REMARK)
        and not names_result(header)
        and not words(header) & {"light", "led", "degassed"}
    )


def names_prediction(header: str) -> bool:
    return bool(_PREDICTION.fullmatch(header)) or "predicted" in words(header)


def names_structure(header: str) -> bool:
    return "smiles" in header.lower()


def names_percentage(header: str) -> bool:
    """Whether the result is a share of the whole, and so lies between 0 and 100."""
    found = words(header)
    return bool(found & _PERCENT) and not found & {
        "mg",
        "g",
        "mmol",
        "ppm",
        "count",
        "space",
        "log",
    }


def sure_direction(header: str) -> Literal["max", "min"] | None:
    """Whether more or less is better, where the header leaves no doubt."""
    found = words(header)
    if "side" in found:
        found -= _PRODUCT
    higher = bool(found & _HIGHER_IS_BETTER) or found >= {"drug", "loading"}
    if names_leftover(header):
        return None if higher else "min"
    if found & _LOWER_IS_BETTER:
        is_about_it = _is_about(header, _LOWER_IS_BETTER | _PRODUCT)
        return "min" if is_about_it and not higher else None
    if found & (_PERHAPS_LOWER | _SIDE_RESULT) or header.startswith(("-", "−", "1/")):
        return None
    if found & _YIELD:
        return "max"
    if found & _PRODUCT:
        return "max" if is_plain(header) else None
    return "max" if higher and _is_about(header, _HIGHER_IS_BETTER | {"loading"}) else None


def direction(header: str) -> Literal["max", "min"]:
    """The likelier one."""
    lower = names_leftover(header) or words(header) & (_LOWER_IS_BETTER | _PERHAPS_LOWER)
    return sure_direction(header) or ("min" if lower else "max")
