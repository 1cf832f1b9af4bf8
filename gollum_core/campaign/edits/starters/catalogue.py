"""The starters. Their levels, amounts and marks are model-labelled, and not tried at a bench."""

from collections.abc import Mapping
from dataclasses import dataclass

from gollum_core.campaign.records.plans import Clause, Exclusion
from gollum_core.campaign.records.setup import Setup
from gollum_core.errors import InputError
from gollum_core.utils.wording import listing

DISCLAIMER = (
    "The levels and amounts are a model-labelled starting point, not a tested procedure. "
    "Check them against your substrates, and change what does not suit."
)
ABOUT_MARKS = (
    "A starter's marks are model-labelled, from textbook knowledge of the reaction and not of "
    "your substrates."
)
TEMPERATURE = "temperature (°C)"
PRESSURE = "H2 pressure (bar)"
VIALS = 12
USUAL_SCALE = 0.1
"""In mmol."""


@dataclass(frozen=True)
class Substrate:
    name: str
    equivalents: float
    example: str
    pattern: str
    group: str
    """The group that reacts, as SMARTS and in words."""
    last: bool = False
    """Whether it is listed, and so dosed, after the reagents."""


@dataclass(frozen=True)
class Varied:
    """A parameter. One without an `amount` is not dosed as a reagent."""

    name: str
    levels: tuple[str, ...]
    amount: float | None = None
    unit: str = "equiv"
    """Or `mol%`, or `% w/w` of the first substrate."""
    good: tuple[str, ...] = ()
    poor: tuple[str, ...] = ()
    """The levels that start with these marks."""


@dataclass(frozen=True)
class Starter:
    title: str
    reaction: str
    """As the template names it."""
    substrates: tuple[Substrate, ...]
    """The first is the one that the scale is of."""
    parameters: tuple[Varied, ...]
    """One of them is `solvent`."""
    molarity: float
    advice: str
    exclusions: tuple[Exclusion, ...] = ()
    shared: tuple[str, ...] = (TEMPERATURE,)
    """What the vials of a plate have in common, since they stand in one block."""


def _not_above(celsius: float, *solvents: str) -> Exclusion:
    hotter = Clause(TEMPERATURE, highest=celsius, negated=True)
    return Exclusion((Clause("solvent", solvents), hotter))


_HALIDE = ("[#6X3][Cl,Br,I,$(OS(=O)=O)]", "halide or sulfonate on a ring or a double bond")

STARTERS: Mapping[str, Starter] = {
    "suzuki": Starter(
        title="Suzuki",
        reaction="Suzuki-Miyaura coupling",
        substrates=(
            Substrate("aryl halide", 1, "COc1ccc(Br)cc1", *_HALIDE),
            Substrate("boron reagent", 1.5, "OB(O)c1ccccc1", "[#6][#5]", "carbon-boron bond"),
        ),
        parameters=(
            Varied(
                "catalyst",
                (
                    *("XPhos Pd G3", "SPhos Pd G3", "cataCXium A Pd G3", "Xantphos Pd G3"),
                    *("Pd(dppf)Cl2", "Pd(dtbpf)Cl2", "Pd(amphos)2Cl2", "Pd(PPh3)4"),
                ),
                5,
                "mol%",
                # Bulky, electron-rich phosphines also couple chlorides and hindered partners.
                good=("XPhos Pd G3", "SPhos Pd G3", "Pd(dtbpf)Cl2"),
                poor=("Pd(PPh3)4",),
            ),
            Varied("base", ("K3PO4", "K2CO3", "Cs2CO3", "KF"), 3, good=("K3PO4",)),
            Varied(
                "solvent",
                ("dioxane/H2O 4:1", "toluene/H2O 4:1", "t-AmOH/H2O 4:1", "MeCN/H2O 4:1"),
                good=("dioxane/H2O 4:1",),
            ),
            Varied(TEMPERATURE, ("60", "80")),
        ),
        molarity=0.2,
        # With water, acetonitrile boils at 76 °C.
        exclusions=(_not_above(70, "MeCN/H2O 4:1"),),
        advice="Degas the solvents, cap the vials under nitrogen, and stir hard for about 18 h.",
    ),
    "buchwald-hartwig": Starter(
        title="Buchwald-Hartwig",
        reaction="Buchwald-Hartwig amination",
        substrates=(
            Substrate("aryl halide", 1, "COc1ccc(Br)cc1", *_HALIDE),
            Substrate("amine", 1.2, "C1COCCN1", "[#7;!H0]", "N-H"),
        ),
        parameters=(
            Varied(
                "catalyst",
                (
                    *("XPhos Pd G3", "RuPhos Pd G3", "BrettPhos Pd G3", "tBuBrettPhos Pd G3"),
                    *("tBuXPhos Pd G3", "Xantphos Pd G3", "rac-BINAP Pd G3", "Pd-PEPPSI-IPent"),
                ),
                5,
                "mol%",
                # The usual first choices for secondary and primary amines. BINAP's scope is narrow.
                good=("RuPhos Pd G3", "BrettPhos Pd G3", "XPhos Pd G3"),
                poor=("rac-BINAP Pd G3",),
            ),
            Varied("base", ("NaOtBu", "Cs2CO3", "K3PO4"), 2, good=("NaOtBu",)),
            Varied("solvent", ("dioxane", "toluene", "t-AmOH", "CPME")),
            Varied(TEMPERATURE, ("70", "90"), good=("90",)),
        ),
        molarity=0.2,
        advice=(
            "Use dry, degassed solvents, cap the vials under nitrogen, and stir hard for about "
            "18 h. An amine's salt needs one more equivalent of base."
        ),
    ),
    "amide": Starter(
        title="Amide coupling",
        reaction="Amide coupling of a carboxylic acid and an amine",
        substrates=(
            Substrate("acid", 1, "OC(=O)c1ccccc1", "[CX3](=O)[OX2H1,OX1-]", "carboxylic acid"),
            Substrate("amine", 1.2, "NCc1ccccc1", "[#7;!H0]", "N-H", last=True),
        ),
        parameters=(
            Varied("base", ("DIPEA", "NMM", "1-methylimidazole", "2,6-lutidine"), 3),
            Varied(
                "coupling agent",
                ("HATU", "PyBOP", "COMU", "TCFH", "EDC·HCl", "DMTMM", "DPPCl"),
                1.2,
                good=("HATU", "COMU"),
                # Without an additive such as HOBt, a carbodiimide loses acid as N-acylurea.
                poor=("EDC·HCl",),
            ),
            Varied("solvent", ("DMF", "MeCN", "EtOAc", "2-MeTHF"), good=("DMF", "MeCN")),
            Varied(TEMPERATURE, ("25", "50")),
        ),
        molarity=0.2,
        advice=(
            "Use dry solvents, add the amine right after the base, and stir for about 18 h. An "
            "amine's salt needs one more equivalent of base. Coupling agents can sensitise: weigh "
            "them in a hood."
        ),
    ),
    "ullmann": Starter(
        title="Ullmann",
        reaction="Copper-catalysed Ullmann coupling",
        substrates=(
            Substrate("aryl halide", 1, "COc1ccc(I)cc1", "[#6X3][Br,I]", "aryl bromide or iodide"),
            Substrate("nucleophile", 1.2, "c1cn[nH]c1", "[#7,#8,#16;!H0]", "N-H, O-H or S-H"),
        ),
        parameters=(
            Varied("copper salt", ("CuI", "Cu(OAc)2"), 20, "mol%", good=("CuI",)),
            Varied(
                "ligand",
                (
                    *("DMEDA", "trans-N,N'-dimethylcyclohexane-1,2-diamine"),
                    *("1,10-phenanthroline", "3,4,7,8-tetramethyl-1,10-phenanthroline"),
                    *("L-proline", "N,N-dimethylglycine", "picolinic acid", "TMHD"),
                ),
                40,
                "mol%",
                good=(
                    "trans-N,N'-dimethylcyclohexane-1,2-diamine",
                    "3,4,7,8-tetramethyl-1,10-phenanthroline",
                ),
            ),
            Varied("base", ("K3PO4", "K2CO3", "Cs2CO3"), 2, good=("K3PO4", "Cs2CO3")),
            Varied("solvent", ("dioxane", "toluene", "DMF", "DMSO")),
            Varied(TEMPERATURE, ("80", "100"), good=("100",)),
        ),
        molarity=0.2,
        advice=(
            "Use dry, degassed solvents and finely ground bases, cap the vials under nitrogen, "
            "and stir hard for about 24 h. Assess hot DMSO with a base before you scale up."
        ),
    ),
    "hydrogenation": Starter(
        title="Hydrogenation",
        reaction="Hydrogenation over a supported metal",
        substrates=(
            Substrate(
                "substrate",
                1,
                "CCOC(=O)/C=C/c1ccccc1",
                "[a,$(*=*),$(*#*),Cl,Br,I,$([#7][#7,#8]),r3]",
                "group that hydrogen reduces",
            ),
        ),
        parameters=(
            Varied(
                "catalyst",
                ("Pd/C", "Pd(OH)2/C", "Pt/C", "Rh/C"),
                20,
                "% w/w",
                good=("Pd/C", "Pd(OH)2/C"),
            ),
            # An amine slows the metal down.
            Varied("additive", ("none", "AcOH", "Et3N"), 1, poor=("Et3N",)),
            Varied("solvent", ("EtOH", "iPrOH", "EtOAc", "THF"), good=("EtOH",)),
            Varied(PRESSURE, ("1 to 4",), good=("4",)),
            Varied(TEMPERATURE, ("25 to 50",)),
        ),
        molarity=0.1,
        shared=(PRESSURE, TEMPERATURE),
        advice=(
            "The catalyst is weighed as supplied, with its support: note its metal and water "
            "content. It can ignite solvent in air, so add the solvent under nitrogen and keep "
            "spent catalyst wet. Stand the vials, vented, in a pressure reactor, purge with "
            "nitrogen before and after hydrogen, and stir hard for about 18 h."
        ),
    ),
}


def starter_named(name: str) -> Starter:
    if name not in STARTERS:
        raise InputError(f"There is no starter “{name}”. There are: {listing(STARTERS)}.")
    return STARTERS[name]


def starter_notes(setup: Setup) -> tuple[str, ...]:
    """Where the levels are from, the advice, and any doubt on a substrate. Empty if no starter."""
    return setup.sheet_notes if DISCLAIMER in setup.sheet_notes else ()
