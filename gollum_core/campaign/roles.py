"""Proposes what each column of a sheet is, from its header and its cells."""

import math
import re
from collections import Counter
from collections.abc import Mapping, Sequence

from gollum_core.campaign import headers
from gollum_core.campaign.records import Column, Goal
from gollum_core.campaign.rounding import propose_settings
from gollum_core.campaign.structures import holds_smiles
from gollum_core.sheets.numbers import read_quantity
from gollum_core.sheets.results import is_pending, read_result

Cells = Mapping[str, Sequence[str]]
"""The sheet's columns by header."""

DATE = re.compile(r"(\d{4}-\d\d-\d\d|\d\d?[./]\d\d?[./](\d\d){1,2})([ T]\d\d?:\d\d.*)?")
_CHANCE_OF_COINCIDENCE = 1e-4

# Reasons that later steps go by.
IDENTIFIER = "an identifier"
NOTES = "notes"
_REACTION = "the whole reaction"
_NOT_CHOSEN = "not chosen"
_VARIES = "varies"


def propose_goal(cells: Cells) -> Goal | None:
    """The result most likely to be wanted: a yield, another known result, or the last numbers."""
    usable = [name for name in cells if _could_be_result(cells[name]) and not _is_bookkeeping(name)]
    named = [name for name in usable if headers.names_result(name)]
    unknown = [
        name
        for name in usable
        if not headers.names_condition(name) and not _is_counter(cells[name])
    ]
    last = list(cells)[-1]
    # The last column is a result despite its name where it is sparse or varies as results do.
    if last in usable and not unknown and (not all(cells[last]) or _varies_freely(cells[last])):
        unknown = [last]

    def rank(name: str) -> tuple[bool, bool, bool]:
        filled = not all(map(is_pending, cells[name]))
        return filled, headers.names_yield(name), headers.direction(name) == "max"

    if not named and not unknown:
        return None
    result = max(named, key=rank) if named else max(unknown[::-1], key=lambda n: rank(n)[0])
    return Goal(result, headers.direction(result))


def propose_columns(
    cells: Cells, result: str, parameters: Sequence[str] | None = None
) -> tuple[Column, ...]:
    """A role for every column. `parameters`, where given, are taken as they are."""
    columns = {name: _on_its_own(name, cells, result) for name in cells}
    if parameters is not None:
        for name, column in columns.items():
            if name in parameters:
                columns[name] = as_parameter(name, cells[name], "as chosen")
            elif column.role == "parameter":
                columns[name] = Column(name, "ignored", _NOT_CHOSEN)
    elif not any(column.role == "parameter" for column in columns.values()):
        # A plain list of compounds, where the name or the reaction is all that varies.
        for name in cells:
            if columns[name].reason in (IDENTIFIER, _REACTION) and not _is_counter(cells[name]):
                columns[name] = as_parameter(name, cells[name], "the only thing that varies")
                break

    for name in cells:
        free = columns[name].role == "parameter" or columns[name].reason == _NOT_CHOSEN
        if not free or name in (parameters or ()):
            continue
        others = [o for o in cells if o != name and columns[o].role == "parameter"]
        if owner := structure_owner(name, cells, others):
            columns[name] = Column(name, "structure", f"SMILES of {owner}", follows=owner)

    _link_followers(columns, cells)
    return tuple(columns.values())


def _link_followers(columns: dict[str, Column], cells: Cells) -> None:
    """Take the columns that only restate a parameter out of the parameters."""
    varying = [
        name for name, c in columns.items() if c.role == "parameter" or c.reason == _NOT_CHOSEN
    ]
    # Replicates repeat every pairing, and so are no sign of a link.
    rows = set(zip(*(cells[name] for name in varying), strict=True))
    distinct = dict(zip(varying, zip(*rows, strict=True), strict=False))
    # From right to left, so that of two columns that say the same, the first is the parameter.
    for name in reversed(varying):
        has_structure = any(c.follows == name and c.role == "structure" for c in columns.values())
        if has_structure or columns[name].reason not in (_VARIES, _NOT_CHOSEN):
            continue
        numeric = holds_numbers(cells[name])
        for other in varying:
            owner = columns[other]
            if other == name or owner.role != "parameter" or (owner.numeric and not numeric):
                continue
            if owner.settings:
                if _is_multiple(distinct[name], distinct[other]):
                    columns[name] = Column(name, "ignored", f"{other} in another unit")
                    break
            elif _restates(distinct[name], distinct[other]):
                for each in [name, *(c.name for c in columns.values() if c.follows == name)]:
                    columns[each] = Column(each, "ignored", f"follows from {other}", follows=other)
                break


def as_parameter(name: str, cells: Sequence[str], reason: str) -> Column:
    if not holds_numbers(cells):
        return Column(name, "parameter", reason)
    values = [quantity.value for quantity in map(read_quantity, cells) if quantity]
    return Column(name, "parameter", reason, numeric=True, settings=propose_settings(values))


def holds_numbers(cells: Sequence[str]) -> bool:
    """Whether all cells are numbers in one unit. Codes such as `007` are not."""
    filled = set(cells) - {""}
    quantities = [read_quantity(cell) for cell in filled]
    units = {q.unit.replace(" ", "").replace("º", "°") for q in quantities if q} - {""}
    coded = any(re.match(r"0\d", cell) for cell in filled)
    return bool(filled) and all(quantities) and len(units) <= 1 and not coded


def structure_owner(name: str, cells: Cells, parameters: Sequence[str]) -> str | None:
    """The parameter whose SMILES this column holds, by its header or by going one to one."""
    stem = headers.words(name) - {"smiles"}
    digits = re.findall(r"\d+", name)
    if headers.names_structure(name):
        for other in parameters:
            same = headers.words(other) - {"name"} == stem and re.findall(r"\d+", other) == digits
            if same and decides(cells[other], cells[name]):
                return other
    elif not holds_smiles(cells[name]):
        return None
    return next(
        (
            other
            for other in parameters
            if decides(cells[other], cells[name])
            and decides(cells[name], cells[other])
            and not holds_numbers(cells[other])
            and not holds_smiles(cells[other])
        ),
        None,
    )


def decides(first: Sequence[str], second: Sequence[str]) -> bool:
    """Whether each value of the first column goes with at most one value of the second."""
    seen: dict[str, str] = {}
    return all(seen.setdefault(a, b) == b for a, b in zip(first, second, strict=True) if b)


def _on_its_own(name: str, cells: Cells, result: str) -> Column:
    """The role that a column's own header and cells suggest."""
    own = cells[name]
    filled = [cell for cell in own if cell]
    distinct = set(filled)
    if name == result:
        return Column(name, "result", "the result to improve")
    if headers.names_prediction(name):
        return Column(name, "ignored", "a prediction")
    if headers.names_result(name) and _could_be_result(own, ratios=True):
        return Column(name, "result", "another result")
    if not filled:
        return Column(name, "ignored", "empty")
    if all(DATE.fullmatch(cell) for cell in distinct):
        return Column(name, "ignored", "dates")
    measured = [cell for cell, r in zip(own, cells[result], strict=True) if not is_pending(r)]
    everywhere = len(filled) == len(own) or (len(measured) > 1 and all(measured))
    if everywhere and len({read_quantity(cell) or cell for cell in distinct}) == 1:
        return Column(name, "ignored", "the same in every run", constant=filled[0])
    if headers.names_remark(name):
        return Column(name, "ignored", NOTES)
    if _is_unnamed_result(name, cells, result):
        return Column(name, "result", "another result")
    if all(">" in cell and " " not in cell and len(cell) > 10 for cell in distinct):
        return Column(name, "ignored", _REACTION)
    if headers.words(name) == {"name"} and any(
        holds_smiles(other) and decides(own, other) and decides(other, own)
        for other in cells.values()
    ):
        return as_parameter(name, own, _VARIES)
    if headers.names_identifier(name):
        return Column(name, "ignored", IDENTIFIER)
    if not headers.names_condition(name) and not headers.names_structure(name):
        if _is_counter(own) or _is_serial(own):
            return Column(name, "ignored", IDENTIFIER)
        wordy = sum(len(cell.split()) for cell in distinct) >= 4 * len(distinct)
        if (wordy and len(distinct) > len(filled) / 2) or len(filled) < len(own) / 4:
            return Column(name, "ignored", NOTES)
    return as_parameter(name, own, _VARIES)


def _is_bookkeeping(name: str) -> bool:
    tests = (headers.names_identifier, headers.names_remark, headers.names_prediction)
    return any(test(name) for test in tests)


def _could_be_result(cells: Sequence[str], *, ratios: bool = False) -> bool:
    typed = {cell for cell in cells if not is_pending(cell)}
    readable = sum(
        read_result(cell, fractions=False) is not None or (ratios and ":" in cell) for cell in typed
    )
    return readable >= len(typed) / 2


def _is_unnamed_result(name: str, cells: Cells, result: str) -> bool:
    """Numbers that exist only for finished runs, or that vary freely among the results."""
    own = cells[name]
    if not _could_be_result(own) or _is_counter(own):
        return False
    waiting = [cell for cell, r in zip(own, cells[result], strict=True) if is_pending(r)]
    if len(waiting) > 2 and all(map(is_pending, waiting)) and len(waiting) < len(own):
        return True
    order = list(cells)
    first = min(
        i for i, other in enumerate(order) if other == result or headers.names_result(other)
    )
    to_the_right = 0 < first < order.index(name)
    return to_the_right and not headers.names_condition(name) and _varies_freely(own)


def _varies_freely(cells: Sequence[str]) -> bool:
    filled = [cell for cell in cells if not is_pending(cell)]
    return len(set(filled)) > max(3, min(len(filled) / 2, 20))


def _is_counter(cells: Sequence[str]) -> bool:
    if len(cells) < 4 or not all(cell.isdecimal() and len(cell) < 16 for cell in cells):
        return False
    numbers = set(map(int, cells))
    return len(numbers) == len(cells) and max(numbers) - min(numbers) < len(cells)


def _is_serial(cells: Sequence[str]) -> bool:
    """Codes such as `AB-101`, `AB-102` that never repeat."""
    if len(cells) < 6 or len(set(cells)) < len(cells) or holds_numbers(cells):
        return False
    shapes = {re.sub(r"[^\W\d]+", "a", re.sub(r"\d+", "0", cell)) for cell in cells}
    return len(shapes) <= 2 and all("0" in shape for shape in shapes) and not holds_smiles(cells)


def _restates(cells: Sequence[str], parameter: Sequence[str]) -> bool:
    """Whether a parameter decides this column, in too many rows for that to be chance."""
    levels = len(set(parameter))
    if levels > len(cells) / 2 or len(set(zip(parameter, cells, strict=True))) > levels:
        return False
    agreement = sum((count / len(cells)) ** 2 for count in Counter(cells).values())
    return (len(cells) - levels) * math.log(agreement) < math.log(_CHANCE_OF_COINCIDENCE)


def _is_multiple(cells: Sequence[str], parameter: Sequence[str]) -> bool:
    """Whether a column is a measured parameter times a fixed factor, as minutes are of seconds."""
    ratios = []
    for pair in set(zip(cells, parameter, strict=True)):
        own, other = map(read_quantity, pair)
        if own and other and other.value:
            ratios.append(own.value / other.value)
            if not math.isclose(ratios[0], ratios[-1], rel_tol=0.01):
                return False
    return len(ratios) >= 8
