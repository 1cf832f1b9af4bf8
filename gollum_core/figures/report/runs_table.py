"""The table of runs for a paper's supporting information, for the report, Word and Excel."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from gollum_core.campaign.reports.export import cell_value
from gollum_core.campaign.snapshot.names import readable
from gollum_core.campaign.snapshot.standings import within_limits
from gollum_core.campaign.state import Run, State
from gollum_core.chemistry.names import atoms_in
from gollum_core.chemistry.substances import Substance
from gollum_core.errors import InputError
from gollum_core.figures.blocks import macro
from gollum_core.figures.report import naming
from gollum_core.figures.report.contents import contents, further_columns
from gollum_core.insight.rounds import entries_of
from gollum_core.sheets.word import in_parts, to_word
from gollum_core.sheets.write import Tab, Value, to_excel

FILES = {"Word": ".docx", "Excel": ".xlsx"}
_MARKS = "ᵃᵇᶜᵈᵉ"
_PAGE = 124
"""The characters that fit across a page of the report."""
_MOST_ABBREVIATIONS = 60
_SPELLED_OUT = re.compile(r"[a-z]{8}|[a-z]{4} [a-z]{4}")
_GROUPS = re.compile(r"[nist]?(?:Pr|Bu|Am)|Me|Et|Ph|Ac|Cy")
"""What may stand in a formula that needs no explaining, such as `KOtBu`."""
_RESULTS = {
    "ee": "enantiomeric excess",
    "de": "diastereomeric excess",
    "er": "enantiomeric ratio",
    "dr": "diastereomeric ratio",
    "TON": "turnover number",
    "TOF": "turnover frequency",
    "STY": "space-time yield",
}


@dataclass(frozen=True)
class RunsTable:
    caption: str
    columns: Mapping[str, Sequence[str]]
    """The first has the entry numbers."""
    bold: int | None
    """The place of the best run's row."""
    notes: Sequence[str]

    def html(self) -> str:
        parts = [
            (list(part), list(zip(*part.values(), strict=True)))
            for part in in_parts(self.columns, _PAGE)
        ]
        return macro("runs", self, parts, file="report_parts.html")


def made_runs(state: State) -> list[Run]:
    """In the order of their entries."""
    by_id = {run.id: run for run in state.runs}
    return [by_id[run_id] for run_id in entries_of(state)]


def _add_column(table: dict[str, list[str]], header: str, cells: list[str]) -> None:
    """Two headers may read the same."""
    header = naming.capitalised(header)
    while header in table:
        header += "′"
    table[header] = cells


def _condition_columns(state: State, runs: Sequence[Run]) -> Iterator[tuple[str, list[str]]]:
    """The digits are those that suit all runs, also in a table of a few."""
    rows, every = ([state.conditions(run) for run in own] for own in (runs, made_runs(state)))
    for index, parameter in enumerate(state.parameters):
        cells = naming.level_cells(parameter, {row[index] for row in every})
        yield str(readable(parameter)), [cells[row[index]] for row in rows]
    for column in further_columns(state)[1]:
        typed = [run.cells.get(column.name) or column.constant or "–" for run in runs]
        yield str(readable(column.name)), typed


def runs_table(
    state: State, runs: Sequence[Run], *, with_ids: bool = True, with_notes: bool = True
) -> RunsTable:
    """Of these runs, which have entries. A mark has its note in any case."""
    notes: dict[str, str] = {}

    def mark(note: str) -> str:
        return notes.setdefault(note, _MARKS[len(notes)])

    caption = f"Runs of “{state.setup.name}”."
    if with_notes and (fixed := "; ".join(map(str, contents(state)))):
        caption += mark(f"In all runs: {fixed}.")

    def result_cell(run: Run, result: str) -> str:
        cell, typed = naming.result_cell(state, run, result), run.typed(result)
        if not cell and typed and not state.is_pending(result, typed):
            return "–" + mark("The run or its analysis was lost.")
        if cell and run.excluded:
            return cell + mark("Excluded from the analysis.")
        if cell.startswith(tuple("<>≤≥")):
            return cell + mark("A bound, not an exact value.")
        return cell or "–"

    entries = entries_of(state)
    table = {"Entry": [str(entries[run.id]) for run in runs]}
    if with_ids and any(entries[run.id] != run.id for run in runs):
        table["Run ID"] = [str(run.id) for run in runs]
    for header, cells in _condition_columns(state, runs):
        _add_column(table, header, cells)
    others = [name for name in state.setup.named("result") if state.values(name)]
    results = list(dict.fromkeys([*state.setup.aimed(), *others]))
    for result in results:
        cells = [result_cell(run, result) for run in runs]
        _add_column(table, str(naming.result_name(state, result)), cells)

    best = [] if state.setup.across or state.setup.trade_offs else within_limits(state)[:1]
    bold = next((place for place, run in enumerate(runs) if run in best), None)
    lines = [f"{letter} {note}" for note, letter in notes.items()]
    if not with_notes:
        return RunsTable(caption, table, bold, lines)
    general = ["The best run is in bold."] if bold is not None else []
    if any("–" in cells for cells in table.values()):
        general.append("A dash without a letter: none, or not measured.")
    if bare := _bare_amounts(state):
        general.append(f"The sheet gives no unit for {naming.joined(bare[:12])}.")
    lines += filter(None, [" ".join(general), _abbreviations(state, runs, results)])
    return RunsTable(caption, table, bold, lines)


def _bare_amounts(state: State) -> list[str]:
    """Times and loadings, which mean nothing without a unit."""
    names = [naming.spoken(parameter) for parameter in state.parameters if parameter.numeric]
    needy = re.compile("time|loading|concentration|pressure|volume|temperature|rate", re.I)
    return [name.words for name in names if not name.unit and needy.search(name.words)]


def _abbreviations(state: State, runs: Sequence[Run], results: Sequence[str]) -> str:
    """The short names of listed reagents, but for formulas, and those of common results."""
    texts = {(item.column, item.substance) for item in contents(state) if item.substance}
    for index, parameter in enumerate(state.parameters):
        if parameter.is_matched:
            texts |= {(parameter.name, state.conditions(run)[index]) for run in runs}
    meanings = {}
    for column, text in texts:
        is_formula = atoms_in(_GROUPS.sub("C", text.partition(".")[0]))
        is_short = not (is_formula or text.islower() or _SPELLED_OUT.search(text))
        if is_short and (meaning := _spelled_out(state.substance(column, text))):
            meanings[text] = meaning
    for result in results:
        words = naming.result_name(state, result).words.split()
        meanings |= {word: _RESULTS[word] for word in words if word in _RESULTS}
    ordered = sorted(meanings, key=str.lower)[:_MOST_ABBREVIATIONS]
    said = "; ".join(f"{text} = {meanings[text]}" for text in ordered)
    return f"Abbreviations: {said}." if said else ""


def _spelled_out(substance: Substance | None) -> str:
    """The list's first name in words, unless that is a nickname beside a far longer one."""
    every = [substance.name, *substance.names] if substance else []
    names = list(filter(_SPELLED_OUT.search, every))
    longest = max(map(len, names), default=0)
    return next((name for name in names if 2 * len(name) > longest), "")


def runs_file(state: State, ending: str) -> bytes:
    """For Word or for Excel, by the file name's ending."""
    if ending.lower() not in FILES.values():
        raise InputError("The table of runs is for Word or Excel: end its name in .docx or .xlsx.")
    if not (runs := made_runs(state)):
        raise InputError("There are no results yet to put in a table.")
    if ending.lower() == ".docx":
        table = runs_table(state, runs, with_ids=False)
        return to_word(table.caption, table.columns, table.notes, table.bold)
    table = runs_table(state, runs)
    values: dict[str, list[Value]] = {
        header: [cell_value(cell, None) for cell in cells]
        for header, cells in table.columns.items()
    }
    return to_excel(values, [Tab("Notes", [table.caption], {"Notes": list(table.notes)})])
