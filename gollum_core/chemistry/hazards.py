"""A few well-known dangers. Substances go by the names that `reagents.components` gives."""

from collections.abc import Iterable

from gollum_core.chemistry.substances import look_up

_CHLORINATED = ("DCM", "CD2Cl2", "chloroform", "CDCl3", "CCl4", "DCE", "1,1,2,2-tetrachloroethane")
_ACETONE = ("acetone", "acetone-d6")
_ALCOHOLS = (
    *("MeOH", "CD3OD", "CH3OD", "EtOH", "nPrOH", "iPrOH", "nBuOH", "2-BuOH", "iBuOH", "tBuOH"),
    *("1-pentanol", "2-pentanol", "3-pentanol", "isoamyl alcohol", "tAmOH", "1-hexanol"),
    *("cyclohexanol", "1-octanol", "2-ethylhexanol", "benzyl alcohol", "TFE", "HFIP"),
    *("ethylene glycol", "propylene glycol", "diethylene glycol", "glycerol", "ethyl lactate"),
    *("2-methoxyethanol", "2-ethoxyethanol", "1-methoxy-2-propanol"),
)
DANGEROUS_PAIRS = (
    (
        ("NaH",),
        ("DMF", "DMF-d7", "DMAc", "DMSO", "DMSO-d6"),
        "can run away and explode (Yang et al., Org. Process Res. Dev., 2019)",
    ),
    (
        ("NaN3",),
        _CHLORINATED,
        "can form explosive azides (Peet and Weintraub, Chem. Eng. News, 19 April 1993)",
    ),
    (
        ("NaN3",),
        ("CS2",),
        "can explode (University of Illinois, Division of Research Safety)",
    ),
    (
        _ACETONE,
        ("chloroform", "CDCl3"),
        "can explode if a base is present (University of Illinois, Division of Research Safety)",
    ),
    (
        ("H2O2",),
        _ACETONE,
        "are incompatible (Hill and Finster, Laboratory Safety for Chemistry Students)",
    ),
    (
        ("HNO3",),
        (*_ACETONE, "AcOH", *_ALCOHOLS),
        "can explode (Hill and Finster, Laboratory Safety for Chemistry Students)",
    ),
)
"""Any of the first substances with any of the second, and what they can do."""


def boiling_point(names: Iterable[str], as_solvent: bool) -> int | None:
    """The lowest among the solvents, in °C at 1 atm. `as_solvent` makes one of any liquid."""
    points = [
        each.boiling_point
        for name in names
        for each in look_up(name)
        if each.name == name and each.boiling_point is not None
        if each.kind == "solvent" or (as_solvent and each.density)
    ]
    return round(min(points)) if points else None
