"""`read`, and what every command does with its sheet and its output.

It imports no more than `read` needs, which starts the quicker for that.
"""

import re
from argparse import Namespace
from collections.abc import Sequence
from pathlib import Path
from typing import Literal

from gollum_core.api.arguments import Answers, from_sheet, with_grid, with_range
from gollum_core.campaign.questions import scripts
from gollum_core.campaign.reports.export import understood_table
from gollum_core.campaign.reports.summary import summary_lines
from gollum_core.campaign.state import State
from gollum_core.errors import InputError
from gollum_core.sheets import write
from gollum_core.sheets.cells.numbers import read_quantity
from gollum_core.sheets.formats.workbook import SeveralSheetsError
from gollum_core.sheets.read import read_file, read_sheet
from gollum_core.sheets.table import Sheet
from gollum_core.utils.garbage import uncollected
from gollum_core.utils.paths import check_replaceable, write_whole
from gollum_core.utils.progress import log


@uncollected()
def read(options: Namespace) -> str:
    check_output(options.output, options.sheet)
    state = understand(options)
    for line in [*account(state), *scripts.needed_answers(state, scripts.by_option)]:
        log.warning(line)
    return deliver(understood_table(state), options.output)


def understand(options: Namespace) -> State:
    """The sheet as a campaign. The options may leave questions open."""
    sheet = _sheet(options.sheet, options.tab)
    targets = dict(_target(text, sheet.headers) for text in options.target)
    lowest, highest = (
        {name: number(name, end) for name, end in map(assignment, texts)}
        for texts in (options.at_least, options.at_most)
    )
    limits = {name: (lowest.get(name), highest.get(name)) for name in {**lowest, **highest}}
    parameters = _parameters(options.parameters, sheet.headers) if options.parameters else None
    by_key = {key.strip(): word.strip() for key, _, word in map(_answer, options.answer)}
    unsigned = [text for text in options.target if text in targets]
    answers = Answers(
        by_key, options.blank_rows, options.absent_pairs, options.nd, options.enantiomer, unsigned
    )
    state, notes = from_sheet(sheet, targets or None, limits, parameters, answers)
    for note in notes:
        log.warning(note)
    return _with_ranges(state, options)


def account(state: State) -> list[str]:
    return [*summary_lines(state), *scripts.defaults_taken(state, scripts.by_option)]


def _sheet(path: Path, tab: str | None) -> Sheet:
    try:
        return read_sheet(read_file(path), tab)
    except SeveralSheetsError as error:
        raise InputError(f"{error} Name it with --tab.") from error


def _with_ranges(state: State, options: Namespace) -> State:
    ranges, steps, grids = (
        dict(map(assignment, texts)) for texts in (options.range, options.step, options.grid)
    )
    for name in {**ranges, **steps}:
        if name in grids:
            raise InputError(f"“{name}” cannot be both a range and a grid.")
        state = with_range(state, name, ranges.get(name) or None, steps.get(name))
    for name, amounts in grids.items():
        state = with_grid(state, name, amounts or None)
    return state


def _answer(text: str) -> tuple[str, str, str]:
    if "=" not in text:
        raise InputError(f"Give an answer as QUESTION=ANSWER, not “{text}”.")
    return text.rpartition("=")


def _target(text: str, headers: Sequence[str]) -> tuple[str, Literal["max", "min"] | float]:
    if text.endswith((":min", ":max")):
        return text[:-4], "min" if text.endswith(":min") else "max"
    name, value = assignment(text)
    return (text, "max") if text in headers or not value else (name, number(name, value))


def assignment(text: str) -> tuple[str, str]:
    """`COL=VALUE`, or `COL` alone. A SMILES may hold further equals signs."""
    name, _, value = text.partition("=")
    return name.strip(), value.strip()


def number(name: str, text: str) -> float:
    if (quantity := read_quantity(text)) is None:
        raise InputError(f"“{name}” needs a number, as in {name}=5.")
    return quantity.value


def _parameters(text: str, headers: Sequence[str]) -> list[str]:
    """Split at commas, except those within a header such as `temp, °C`."""
    whole = [re.escape(name) for name in sorted(headers, key=len, reverse=True) if "," in name]
    return [
        name for name in re.findall(rf"\s*({'|'.join([*whole, '[^,]+'])})", text) if name.strip()
    ]


def check_output(output: Path | None, *inputs: Path | None) -> None:
    if output and output.suffix.lower() in (".xls", ".xlsm", ".ods"):
        raise InputError(f"{output.suffix} files cannot be written. Use .xlsx or .csv.")
    own = [path for path in inputs if path and path.exists()]
    if output and output.exists() and any(map(output.samefile, own)):
        raise InputError(f"Writing to {output} would replace your own file. Choose another name.")
    if output:
        check_replaceable(output)


def deliver(table: write.Table, output: Path | None) -> str:
    if output is None:
        return write.to_csv(table)
    convert = write.to_excel if output.suffix.lower() == ".xlsx" else write.to_csv_file
    write_whole(output, convert(table))
    return ""
