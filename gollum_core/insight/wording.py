"""Numbers, levels and conditions, short enough for a sentence."""

from gollum_core.campaign.columns.parameters import Parameter
from gollum_core.campaign.records.state import Conditions
from gollum_core.campaign.snapshot.snapshot import Snapshot
from gollum_core.sheets.cells.numbers import write_number
from gollum_core.utils.rounding import to_digits
from gollum_core.utils.wording import shortened


def rounded(value: float) -> str:
    return write_number(to_digits(value, 4))


def short_level(parameter: Parameter, level: str, longest: int) -> str:
    """A measured amount loses its many digits. A setting keeps them, since it is to be run."""
    if level not in parameter.choices and (number := parameter.number(level)) is not None:
        return f"{rounded(number)} {parameter.unit}".strip()
    return shortened(level, longest) or "(blank)"


def describe_conditions(snapshot: Snapshot, row: Conditions, longest: int = 30) -> str:
    """As in `XPhos · DBU · temp 80`: only an amount needs its parameter's name."""
    return " · ".join(
        f"{parameter.name} {level}"
        if parameter.amount(level) is not None
        else shortened(level, longest)
        for parameter, level in zip(snapshot.parameters, row, strict=True)
    )
