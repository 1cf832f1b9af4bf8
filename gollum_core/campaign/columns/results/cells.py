"""What a result cell says on its own, before the rest of its column has a say."""

from typing import NamedTuple

from gollum_core.campaign.records.state import Run
from gollum_core.sheets.cells import headers, results
from gollum_core.sheets.cells.numbers import Quantity, read_quantity


class ResultCell(NamedTuple):
    bare: str
    """Without footnotes and remarks, and with `95/5` as a ratio."""
    aside: str
    """The remark in brackets."""
    quantity: Quantity | None
    ratio: tuple[float, float] | None
    """In a cell without a quantity: the first part, and the sum of the others."""


def read_cell(result: str, typed: str) -> ResultCell:
    bare, aside = bare_cell(result, typed)
    quantity = results.named_quantity(bare)
    return ResultCell(bare, aside, quantity, None if quantity else results.read_ratio(bare))


def bare_cell(result: str, typed: str) -> tuple[str, str]:
    if (plain := read_quantity(typed)) and plain.unit in ("", "%"):
        return typed, ""
    is_selectivity = headers.names_selectivity(result)
    if is_selectivity and "+/" not in typed:
        typed = typed.replace("/", ":")
    quantity = results.named_quantity(typed)
    if quantity and quantity.unit and not (is_selectivity or headers.names_percentage(result)):
        return typed, ""
    return results.without_asides(typed, result)


def typed_in(run: Run, result: str) -> str | None:
    """What the run has for this result or, until that is first read, its cell in the sheet."""
    if result in run.results:
        return run.results[result].typed
    return None if run.stage == "replaced" else run.cells.get(result) or None
