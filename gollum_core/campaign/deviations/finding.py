"""Which column of a sheet, if any, lists deviations from standard conditions."""

import re
from collections.abc import Sequence

from gollum_core.campaign.deviations.entries import changes_in, is_standard, remark_in
from gollum_core.campaign.deviations.reagent_names import part_of
from gollum_core.campaign.state import State
from gollum_core.sheets.cells import headers

MOST_ROWS = 500
_MOST_TEXTS = 200
"""Such a table is written by hand."""
_HEADER = re.compile(
    r"deviat|variation|change|modifi|alteration|departure|differen|abweichung|standard",
    re.IGNORECASE,
)
_WORDING = re.compile(
    r"instead|place of|lieu|rather|replac|→|->| for | as "
    r"|\b(no|without|w/o|absence|standard|none)\b",
    re.IGNORECASE,
)


def find_column(state: State) -> str | None:
    runs = [run for run in state.runs if run.sheet_row]
    if len(runs) > MOST_ROWS:
        return None
    for column in state.setup.columns:
        if column.role != "result" and not column.numeric:
            cells = [run.cells.get(column.name, "") for run in runs]
            if _lists_deviations(column.name, cells):
                return column.name
    return None


def _lists_deviations(header: str, cells: Sequence[str]) -> bool:
    texts = set(cells) - {""}
    hinted = bool(_HEADER.search(header))
    if sum(map(bool, cells)) < 0.6 * len(cells) or len(texts) > _MOST_TEXTS:
        return False
    if not hinted and sum(bool(_WORDING.search(text)) for text in texts) < 2:
        return False
    read = [changes for changes in map(changes_in, texts) if changes]
    changes = [change for each in read for change in each]
    swaps = sum(any(change.how == "swap" for change in each) for each in read)
    explicit = sum(any(change.is_explicit for change in each) for each in read)
    parts = {change.part or part_of(change.old or change.new) for change in changes} - {""}
    has_standard = any(is_standard(text) or remark_in(text) for text in texts)
    if hinted:
        omits = any(change.how == "omit" for change in changes)
        several = len(parts) > 1 and (has_standard or omits)
        return len(read) > 1 and (swaps > 0 or several or (omits and explicit == len(read)))
    if headers.names_remark(header):
        # Notes also say `no precipitate`.
        return swaps >= max(2, len(read) / 3)
    if swaps > 1:
        return explicit >= len(read) / 2
    # The levels of one condition can be `none`, `no base` and `with LiCl` too.
    several = len(parts) > 2 and not headers.names_condition(header)
    return several and (has_standard or swaps > 0) and explicit >= 0.8 * len(read)
