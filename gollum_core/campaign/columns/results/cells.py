"""A result cell as it was typed, and without what stands around its number."""

from gollum_core.campaign.records.state import Run
from gollum_core.sheets.cells import headers, results
from gollum_core.sheets.cells.numbers import read_quantity


def typed_in(run: Run, result: str) -> str | None:
    """What the run has for this result or, until that is first read, its cell in the sheet."""
    if result in run.results:
        return run.results[result].typed
    return None if run.stage == "replaced" else run.cells.get(result) or None


def bare_cell(name: str, typed: str) -> tuple[str, str]:
    """The cell without footnotes and with `95/5` as a ratio, and any remark in brackets."""
    if (plain := read_quantity(typed)) and plain.unit in ("", "%"):
        return typed, ""
    if headers.names_selectivity(name) and "+/" not in typed:
        typed = typed.replace("/", ":")
    in_a_unit = (quantity := results.named_quantity(typed)) and quantity.unit
    if in_a_unit and not (headers.names_percentage(name) or headers.names_selectivity(name)):
        return typed, ""
    return results.without_asides(typed, name)
