"""A few well-known dangers. Substances go by the names that `reagents.plain_name` gives."""

BOILING_POINTS = {
    "diethylether": 35, "pentane": 36, "dichloromethane": 40, "mtbe": 55, "acetone": 56,
    "hfip": 58, "chloroform": 61, "methanol": 65, "tetrahydrofuran": 66, "hexane": 69,
    "trifluoroethanol": 74, "ethylacetate": 77, "ethanol": 78, "2methf": 80, "benzene": 80,
    "cyclohexane": 81, "acetonitrile": 82, "isopropanol": 82, "tertbutanol": 82, "dce": 83,
    "dme": 85, "isopropylacetate": 89, "heptane": 98, "water": 100, "dioxane": 101,
    "nitromethane": 101, "tamylalcohol": 102, "trifluorotoluene": 102, "cpme": 106,
    "toluene": 111, "pyridine": 115, "butanol": 118, "aceticacid": 118, "chlorobenzene": 132,
    "xylene": 138, "dimethylformamide": 153, "anisole": 154, "dimethylacetamide": 165,
    "dimethylsulfoxide": 189, "nmp": 202,
}  # fmt: skip
"""In °C at 1 atm."""

_CHLORINATED = ("dichloromethane", "chloroform", "carbontetrachloride", "dce")
DANGEROUS_PAIRS = (
    (
        ("sodiumhydride",),
        ("dimethylformamide", "dimethylacetamide", "dimethylsulfoxide"),
        "can run away and explode (Yang et al., Org. Process Res. Dev., 2019)",
    ),
    (
        ("sodiumazide",),
        _CHLORINATED,
        "can form explosive azides (Peet and Weintraub, Chem. Eng. News, 19 April 1993)",
    ),
    (
        ("sodiumazide",),
        ("carbondisulfide",),
        "can explode (University of Illinois, Division of Research Safety)",
    ),
    (
        ("acetone",),
        ("chloroform",),
        "can explode if a base is present (University of Illinois, Division of Research Safety)",
    ),
    (
        ("hydrogenperoxide",),
        ("acetone",),
        "are incompatible (Hill and Finster, Laboratory Safety for Chemistry Students)",
    ),
    (
        ("nitricacid",),
        ("acetone", "aceticacid", "methanol", "ethanol", "isopropanol"),
        "can explode (Hill and Finster, Laboratory Safety for Chemistry Students)",
    ),
)
"""Any of the first substances with any of the second, and what they can do."""
