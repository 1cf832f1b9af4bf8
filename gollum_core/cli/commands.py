"""The commands that need a model or its texts, and `prepare`. Each returns what to print."""

import re
import sys
import time
from argparse import Namespace
from dataclasses import asdict, replace
from pathlib import Path

import gollum_core
from gollum_core.api import backgrounds
from gollum_core.api.arguments import with_vial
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
from gollum_core.campaign.reports.export import texts_table
from gollum_core.campaign.reports.run_sheet import run_sheet, run_workbook
from gollum_core.campaign.reports.surf_sheet import check_surf, surf_table
from gollum_core.campaign.reports.weighing_sheet import bench_notes
from gollum_core.campaign.snapshot.snapshot import snapshot_of
from gollum_core.campaign.space.hazards import NO_ASSESSMENT
from gollum_core.campaign.state import State
from gollum_core.cli.marks import with_mark
from gollum_core.cli.reading import account, assignment, check_output, deliver, number, understand
from gollum_core.errors import InputError
from gollum_core.insight.replays import replay_table
from gollum_core.jobs.suggestion import Order
from gollum_core.sheets.formats.delimited import decode
from gollum_core.sheets.read import read_file
from gollum_core.utils.paths import write_whole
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


def suggest(options: Namespace) -> str:
    check_output(options.output, *_plate_inputs(options))
    state = _with_amounts(_for_plates(options), options)
    if options.surf:
        check_surf(state)
    campaign = gollum_core.Campaign(state)
    picked = campaign.suggest_runs(_order(options), _Reporter())
    log.warning(NO_ASSESSMENT)
    in_wells = sorted(picked, key=lambda run: run.well or 0)
    if options.surf:
        return deliver(surf_table(campaign.state, in_wells), options.output)
    if options.output and options.output.suffix.lower() == ".xlsx":
        write_whole(options.output, run_workbook(campaign.state, in_wells))
        return ""
    for note in bench_notes(campaign.state, in_wells):
        log.warning(note)
    return deliver(run_sheet(campaign.state, picked), options.output)


def report(options: Namespace) -> str:
    from gollum_core.insight.predictions_table import predictions_table

    for output in (options.output, options.table, options.runs):
        check_output(output, *_plate_inputs(options))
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
        deliver(predictions_table(campaign.state, campaign.view()), options.table)
    return ""


def replay(options: Namespace) -> str:
    check_output(options.output, options.sheet, options.template)
    campaign = gollum_core.Campaign(_for_fitting(options))
    found = campaign.replay(options.batch, options.repeats, _Reporter())
    return deliver(replay_table(found), options.output)


def texts(options: Namespace) -> str:
    check_output(options.output, options.sheet, options.template)
    return deliver(texts_table(snapshot_of(_for_fitting(options))), options.output)


def prepare(_: Namespace) -> str:
    from gollum_core.jobs import preparation

    preparation.prepare(_Reporter())
    return ""


def _for_fitting(options: Namespace) -> State:
    state = understand(options)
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
    for name, level in map(assignment, options.given):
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
    for line in [*account(state), *mark_lines(state.setup, state.parameters)]:
        log.warning(line)
    if state.with_status("candidate"):
        log.warning("If those rows are under way instead, add --blank-rows running.")
    return state


def _with_plan(state: State, options: Namespace) -> State:
    if options.zones:
        name, text = assignment(options.zones)
        cells = (cell.strip() for cell in (text or "?;?").split(";"))
        levels = tuple(None if cell in ("", "?") else cell for cell in cells)
        state = plates.set_zones(state, Zones(name, levels, options.zones_along))
    for text in options.most_wells:
        capped, _, most = text.rpartition("=")
        name, level = assignment(capped or text)
        wells = int(number(name, most))
        if level:
            state = plates.set_scarce(state, name, level, wells)
        else:
            state = plates.set_most_wells(state, name, wells)
    return plates.set_plan(state, sealed=options.sealed)


def _with_amounts(state: State, options: Namespace) -> State:
    state = with_vial(state, options.scale, options.concentration)
    for name, amount in map(assignment, options.amount):
        state = dosing.set_amount(state, name, amount)
    for name, text in map(assignment, options.substance):
        state = dosing.set_substance(state, name, text)
    if state.setup.millimoles is None and (options.amount or options.concentration):
        raise InputError("Amounts need the scale of a run. Give it in mmol, as in --scale 0.1.")
    return state


def _order(options: Namespace) -> Order:
    holds = {name: level or None for name, level in map(assignment, options.hold)}
    caps = {name: int(number(name, most)) for name, most in map(assignment, options.most_levels)}
    return Order(options.batch, holds, caps, options.replicates)


def _plate_inputs(options: Namespace) -> list[Path | None]:
    earlier = (file for path in options.background for file in backgrounds.files_at(path))
    return [options.sheet, options.template, *earlier]
