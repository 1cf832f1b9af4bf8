"""The commands that take a sheet, and `prepare`. Each returns what to print.

`gollum_core.Campaign` is loaded on first use, so `read` does without pandas.
"""

import re
import sys
import time
from argparse import Namespace
from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Literal

import gollum_core
from gollum_core.api import backgrounds
from gollum_core.api.arguments import Answers, from_sheet, with_grid, with_range, with_vial
from gollum_core.campaign.edits import dosing
from gollum_core.campaign.edits.bench import plates
from gollum_core.campaign.edits.bench.runs import withdraw_runs
from gollum_core.campaign.edits.goals import set_across
from gollum_core.campaign.edits.parameters import set_given
from gollum_core.campaign.edits.setup import set_advanced, set_template
from gollum_core.campaign.levels.marks import mark_lines
from gollum_core.campaign.questions import scripts
from gollum_core.campaign.records.model_settings import ModelSettings
from gollum_core.campaign.records.plans import Zones
from gollum_core.campaign.reports.export import texts_table, understood_table
from gollum_core.campaign.reports.run_sheet import run_sheet, run_workbook
from gollum_core.campaign.reports.summary import summary_lines
from gollum_core.campaign.reports.surf_sheet import check_surf, surf_table
from gollum_core.campaign.reports.weighing_sheet import bench_notes
from gollum_core.campaign.snapshot.snapshot import snapshot_of
from gollum_core.campaign.space.hazards import NO_ASSESSMENT
from gollum_core.campaign.state import State
from gollum_core.cli.marks import with_mark
from gollum_core.errors import InputError
from gollum_core.insight.replays import replay_table
from gollum_core.jobs.suggestion import Order
from gollum_core.sheets import write
from gollum_core.sheets.cells.numbers import read_quantity
from gollum_core.sheets.formats.delimited import decode
from gollum_core.sheets.formats.workbook import SeveralSheetsError
from gollum_core.sheets.read import read_file, read_sheet
from gollum_core.sheets.table import Sheet
from gollum_core.utils.garbage import uncollected
from gollum_core.utils.paths import check_replaceable, write_whole
from gollum_core.utils.progress import log


class _Reporter:
    """Prints each step to standard error once, and a long one again every few seconds."""

    def __init__(self) -> None:
        self._step, self._time = "", 0.0

    def __call__(self, step: str, share: float) -> None:
        name = re.split("[,:]", step)[0]
        if name != self._step or time.monotonic() - self._time > 5:
            done = f" ({share:.0%})" if name == self._step and share else ""
            print(f"{step}{done}", file=sys.stderr, flush=True)
            self._step, self._time = name, time.monotonic()


@uncollected()
def read(options: Namespace) -> str:
    _check_output(options.output, options.sheet)
    state = _understand(options)
    for line in [*_account(state), *scripts.needed_answers(state, scripts.by_option)]:
        log.warning(line)
    return _deliver(understood_table(state), options.output)


def suggest(options: Namespace) -> str:
    _check_output(options.output, *_plate_inputs(options))
    state = _with_amounts(_for_plates(options), options)
    if options.surf:
        check_surf(state)
    campaign = gollum_core.Campaign(state)
    picked = campaign.suggest_runs(_order(options), _Reporter())
    log.warning(NO_ASSESSMENT)
    in_wells = sorted(picked, key=lambda run: run.well or 0)
    if options.surf:
        return _deliver(surf_table(campaign.state, in_wells), options.output)
    if options.output and options.output.suffix.lower() == ".xlsx":
        write_whole(options.output, run_workbook(campaign.state, in_wells))
        return ""
    for note in bench_notes(campaign.state, in_wells):
        log.warning(note)
    return _deliver(run_sheet(campaign.state, picked), options.output)


def report(options: Namespace) -> str:
    from gollum_core.insight.predictions_table import predictions_table

    for output in (options.output, options.table, options.runs):
        _check_output(output, *_plate_inputs(options))
    if options.output.suffix.lower() not in (".html", ".htm"):
        raise InputError("The report is a web page, so its name has to end in .html.")
    if options.table and options.table.resolve() == options.output.resolve():
        raise InputError("The report and the table need different names.")
    if options.table and options.runs and options.table.resolve() == options.runs.resolve():
        raise InputError("The two tables need different names.")
    campaign, progress = gollum_core.Campaign(_for_plates(options)), _Reporter()
    if options.runs:
        campaign.write_runs(options.runs)
    if snapshot_of(campaign.state).space.count() or options.replicates:
        picked = campaign.suggest_runs(_order(options), progress)
        campaign.state = withdraw_runs(campaign.state, [run.id for run in picked])
    campaign.report(options.output, with_others=options.with_others, progress=progress)
    if options.table:
        _deliver(predictions_table(campaign.state, campaign.view()), options.table)
    return ""


def replay(options: Namespace) -> str:
    _check_output(options.output, options.sheet, options.template)
    campaign = gollum_core.Campaign(_for_fitting(options))
    found = campaign.replay(options.batch, options.repeats, _Reporter())
    return _deliver(replay_table(found), options.output)


def texts(options: Namespace) -> str:
    _check_output(options.output, options.sheet, options.template)
    return _deliver(texts_table(snapshot_of(_for_fitting(options))), options.output)


def prepare(_: Namespace) -> str:
    from gollum_core.jobs import preparation

    preparation.prepare(_Reporter())
    return ""


def _for_fitting(options: Namespace) -> State:
    state = _understand(options)
    scripts.check_answered(state, scripts.by_option)
    template = options.template and decode(read_file(options.template))
    if options.template and template is None:
        raise InputError(f"{options.template} is not a plain text file.")
    settings = replace(ModelSettings.of(options), model=options.model or state.setup.model)
    state = set_advanced(state, **asdict(settings))
    snapshot_of(state)
    return set_template(state, template)


def _for_plates(options: Namespace) -> State:
    state = _with_plan(_for_fitting(options), options)
    for name, level in map(_assignment, options.given):
        state = set_given(state, name, level)
    for text in options.expect:
        state = with_mark(state, text)
    if options.across:
        state = set_across(state, options.across, options.across_by or "mean")
    elif options.across_by:
        raise InputError("--across-by goes with --across COL, as in --across substrate.")
    for path in options.background:
        state = backgrounds.with_path(state, path, [options.sheet])
    for source in state.setup.background:
        log.warning(f"Background: {source.name}.")
    for line in [*_account(state), *mark_lines(state.setup, state.parameters)]:
        log.warning(line)
    if state.with_status("candidate"):
        log.warning("If those rows are under way instead, add --blank-rows running.")
    return state


def _with_plan(state: State, options: Namespace) -> State:
    if options.zones:
        name, text = _assignment(options.zones)
        cells = (cell.strip() for cell in (text or "?;?").split(";"))
        levels = tuple(None if cell in ("", "?") else cell for cell in cells)
        state = plates.set_zones(state, Zones(name, levels, options.zones_along))
    for text in options.most_wells:
        capped, _, most = text.rpartition("=")
        name, level = _assignment(capped or text)
        wells = int(_number(name, most))
        if level:
            state = plates.set_scarce(state, name, level, wells)
        else:
            state = plates.set_most_wells(state, name, wells)
    return plates.set_plan(state, sealed=options.sealed)


def _with_amounts(state: State, options: Namespace) -> State:
    state = with_vial(state, options.scale, options.concentration)
    for name, amount in map(_assignment, options.amount):
        state = dosing.set_amount(state, name, amount)
    for name, text in map(_assignment, options.substance):
        state = dosing.set_substance(state, name, text)
    if state.setup.millimoles is None and (options.amount or options.concentration):
        raise InputError("Amounts need the scale of a run. Give it in mmol, as in --scale 0.1.")
    return state


def _account(state: State) -> list[str]:
    return [*summary_lines(state), *scripts.defaults_taken(state, scripts.by_option)]


def _order(options: Namespace) -> Order:
    holds = {name: level or None for name, level in map(_assignment, options.hold)}
    caps = {name: int(_number(name, most)) for name, most in map(_assignment, options.most_levels)}
    return Order(options.batch, holds, caps, options.replicates)


def _sheet(path: Path, tab: str | None) -> Sheet:
    try:
        return read_sheet(read_file(path), tab)
    except SeveralSheetsError as error:
        raise InputError(f"{error} Name it with --tab.") from error


def _understand(options: Namespace) -> State:
    """The sheet as a campaign. The options may leave questions open."""
    sheet = _sheet(options.sheet, options.tab)
    targets = dict(_target(text, sheet.headers) for text in options.target)
    lowest, highest = (
        {name: _number(name, end) for name, end in map(_assignment, texts)}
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


def _with_ranges(state: State, options: Namespace) -> State:
    ranges, steps, grids = (
        dict(map(_assignment, texts)) for texts in (options.range, options.step, options.grid)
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
    name, value = _assignment(text)
    return (text, "max") if text in headers or not value else (name, _number(name, value))


def _assignment(text: str) -> tuple[str, str]:
    """`COL=VALUE`, or `COL` alone. A SMILES may hold further equals signs."""
    name, _, value = text.partition("=")
    return name.strip(), value.strip()


def _number(name: str, text: str) -> float:
    if (quantity := read_quantity(text)) is None:
        raise InputError(f"“{name}” needs a number, as in {name}=5.")
    return quantity.value


def _parameters(text: str, headers: Sequence[str]) -> list[str]:
    """Split at commas, except those within a header such as `temp, °C`."""
    whole = [re.escape(name) for name in sorted(headers, key=len, reverse=True) if "," in name]
    return [
        name for name in re.findall(rf"\s*({'|'.join([*whole, '[^,]+'])})", text) if name.strip()
    ]


def _plate_inputs(options: Namespace) -> list[Path | None]:
    earlier = (file for path in options.background for file in backgrounds.files_at(path))
    return [options.sheet, options.template, *earlier]


def _check_output(output: Path | None, *inputs: Path | None) -> None:
    if output and output.suffix.lower() in (".xls", ".xlsm", ".ods"):
        raise InputError(f"{output.suffix} files cannot be written. Use .xlsx or .csv.")
    own = [path for path in inputs if path and path.exists()]
    if output and output.exists() and any(map(output.samefile, own)):
        raise InputError(f"Writing to {output} would replace your own file. Choose another name.")
    if output:
        check_replaceable(output)


def _deliver(table: write.Table, output: Path | None) -> str:
    if output is None:
        return write.to_csv(table)
    convert = write.to_excel if output.suffix.lower() == ".xlsx" else write.to_csv_file
    write_whole(output, convert(table))
    return ""
