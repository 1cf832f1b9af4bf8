"""`gollum-lab read` and `gollum-lab suggest`. Each returns what to print."""

import logging
import re
import sys
import time
from argparse import Namespace
from collections.abc import Sequence
from pathlib import Path

from gollum_core.campaign import edits, readings
from gollum_core.campaign.account import account, enantiomer_question, nd_question
from gollum_core.campaign.export import run_table, understood_table
from gollum_core.campaign.records import Direction, State
from gollum_core.campaign.snapshot import Request, snapshot_of
from gollum_core.campaign.start import start_campaign
from gollum_core.errors import InputError
from gollum_core.paths import write_whole
from gollum_core.sheets import write
from gollum_core.sheets.delimited import decode
from gollum_core.sheets.read import read_file, read_sheet
from gollum_core.sheets.workbook import SeveralSheetsError

log = logging.getLogger("gollum_core")


class _Reporter:
    """Prints each step to standard error once, and a long one again every few seconds."""

    def __init__(self) -> None:
        self._step, self._time = "", 0.0

    def __call__(self, step: str, share: float) -> None:
        name = re.split("[,:]", step)[0]
        if name != self._step or time.monotonic() - self._time > 5:
            done = f" ({share:.0%})" if name == self._step else ""
            print(f"{step}{done}", file=sys.stderr, flush=True)
            self._step, self._time = name, time.monotonic()


def read(options: Namespace) -> str:
    _check_output(options.output, options.sheet)
    state, questions = _understand(options)
    for line in [*account(state), *questions]:
        log.warning(line)
    return _deliver(understood_table(state), options.output)


def suggest(options: Namespace) -> str:
    from gollum_core.api import Campaign

    _check_output(options.output, options.sheet, options.template)
    state, questions = _understand(options)
    if questions:
        raise InputError(" ".join(questions))
    template = options.template and decode(read_file(options.template))
    if options.template and template is None:
        raise InputError(f"{options.template} is not a plain text file.")
    state = edits.set_advanced(
        state,
        model=options.model or state.setup.model,
        method=options.method,
        acquisition=options.acquisition,
        adapted_share=options.adapted_share,
        adapted_place=options.adapted_place,
        seed=options.seed,
    )
    snapshot_of(state)
    campaign = Campaign(edits.set_template(state, template))
    for line in account(campaign.state):
        log.warning(line)
    if state.with_status("candidate"):
        log.warning("If those rows are under way instead, add --blank-rows running.")
    picked = campaign.suggest_runs(Request(options.batch, options.hold), _Reporter())
    return _deliver(run_table(campaign.state, picked), options.output)


def _understand(options: Namespace) -> tuple[State, list[str]]:
    """The sheet as a campaign, and the questions that the options leave open."""
    try:
        sheet = read_sheet(read_file(options.sheet), options.tab)
    except SeveralSheetsError as error:
        raise InputError(f"{error} Name it with --tab.") from error
    targets = dict(map(_target, options.target or ()))
    if len(targets) > 1:
        raise InputError(f"Give one result to improve, not {len(targets)}.")
    result, direction = next(iter(targets.items()), (None, None))
    parameters = _parameters(options.parameters, sheet.headers) if options.parameters else None
    state = start_campaign(
        sheet, "Campaign", result, direction or (result and "max") or None, parameters
    )
    state = edits.set_blank_rows(state, options.blank_rows)
    state = readings.answer(state, options.nd, options.enantiomer)
    questions = []
    if readings.needs_nd_answer(state):
        questions.append(f"{nd_question(state)} Add --nd zero or --nd missing.")
    # `ee:max` and `ee:min` name the sign that is wanted.
    if readings.needs_enantiomer_answer(state) and direction is None:
        questions.append(
            f"{enantiomer_question(state)} Add --enantiomer either, positive or negative."
        )
    return state, questions


def _target(text: str) -> tuple[str, Direction | None]:
    if text.endswith((":min", ":max")):
        return text[:-4], "min" if text.endswith(":min") else "max"
    return text, None


def _parameters(text: str, headers: Sequence[str]) -> list[str]:
    """Split at commas, except those within a header such as `temp, °C`."""
    whole = [re.escape(name) for name in sorted(headers, key=len, reverse=True) if "," in name]
    return [
        name for name in re.findall(rf"\s*({'|'.join([*whole, '[^,]+'])})", text) if name.strip()
    ]


def _check_output(output: Path | None, *inputs: Path | None) -> None:
    if output and output.suffix.lower() in (".xls", ".xlsm", ".ods"):
        raise InputError(f"{output.suffix} files cannot be written. Use .xlsx or .csv.")
    own = [path for path in inputs if path and path.exists()]
    if output and output.exists() and any(map(output.samefile, own)):
        raise InputError(f"Writing to {output} would replace your own file. Choose another name.")


def _deliver(table: write.Table, output: Path | None) -> str:
    if output is None:
        return write.to_csv(table)
    convert = write.to_excel if output.suffix.lower() == ".xlsx" else write.to_csv_file
    write_whole(output, convert(table))
    return ""
