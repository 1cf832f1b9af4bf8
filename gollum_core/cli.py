"""The `gollum-lab` command."""

import argparse
import io
import logging
import re
import sys
import time
from collections.abc import Sequence
from pathlib import Path

from gollum_core.campaign.methods import ACQUISITIONS, METHODS, PLACES
from gollum_core.campaign.records import DEFAULT_MODEL, MAX_BATCH, Direction, Setup
from gollum_core.errors import GollumError, InputError

_COMPARED = "gollum,paper-projection,frozen,descriptors,random"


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


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="gollum-lab", description="Suggests the next experiments. On its own, starts the app."
    )
    parser.add_argument("--port", type=int, metavar="N", help="default: the first free from 8501")
    parser.add_argument("--no-browser", action="store_true", help="do not open the browser")
    commands = parser.add_subparsers(dest="command")
    suggest = commands.add_parser("suggest", help="print the next experiments for a sheet, as CSV")
    add = suggest.add_argument
    add("sheet", type=Path, metavar="SHEET", help="a CSV or .xlsx file")
    add("--target", action="append", metavar="COL[:min]", help="the result to improve")
    add("--parameters", metavar="A,B", help="the columns to vary")
    add("--template", type=Path, metavar="FILE", help="a text with {column} placeholders")
    add("--batch", type=int, default=8, metavar="N", help=f"1 to {MAX_BATCH} (default: 8)")
    add("--hold", metavar="COL", help="a parameter that the whole batch shares")
    add("--method", default=Setup.method, metavar="NAME", help=", ".join(METHODS))
    add("--seed", type=int, default=0, metavar="N")
    _add_model_options(suggest)
    add("--tab", metavar="NAME", help="the sheet to read, in a workbook with several")
    add(
        "--blank-rows",
        choices=["candidates", "running"],
        default="candidates",
        help="what the rows without a result are (default: candidates)",
    )
    add(
        "-o", "--output", type=Path, metavar="FILE", help="write .csv or .xlsx in place of printing"
    )

    benchmark = commands.add_parser("benchmark", help="compare methods on fully measured tables")
    add = benchmark.add_argument
    add("folder", type=Path, metavar="DIR", help="a folder with a tasks.toml")
    add("--tasks", type=_names, metavar="A,B", help="default: all")
    add("--methods", type=_names, default=_COMPARED, metavar="A,B", help="default: %(default)s")
    add("--seeds", type=_seeds, default="20", metavar="N", help="1 to N, or A-B (default: 20)")
    for name, sizes, meaning in (
        ("--batches", "1,5,24", "batch sizes to search with"),
        ("--rows", "20,60", "numbers of random rows to predict from"),
    ):
        add(name, type=_sizes, default=sizes, metavar="A,B", help=f"{meaning}, or none ({sizes})")
    add("--names-only", action="store_true", help="leave out the columns of SMILES")
    _add_model_options(benchmark)
    add("--jobs", type=_count, default=-1, metavar="N", help="runs at once (default: one a core)")
    add("-o", "--output", type=Path, default="benchmark-results", metavar="DIR", help="%(default)s")
    return parser


def _add_model_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--acquisition", choices=ACQUISITIONS, default=Setup.acquisition, help="default: logei")
    add("--model", metavar="NAME", help=f"a T5 model's name or folder (default: {DEFAULT_MODEL})")
    blocks = "the blocks that paper and paper-lora train (default: %(default)s)"
    add(
        "--adapted-share", type=float, default=Setup.adapted_share, metavar="X", help=f"of {blocks}"
    )
    add("--adapted-place", choices=PLACES, default=Setup.adapted_place, help=f"of {blocks}")


def _names(text: str) -> list[str]:
    return [name.strip() for name in text.split(",") if name.strip()]


def _count(text: str) -> int:
    if not re.fullmatch("[0-9]{1,5}", text) or not int(text):
        raise argparse.ArgumentTypeError(f"“{text}” is not a whole number from 1 to 99999")
    return int(text)


def _sizes(text: str) -> list[int]:
    return [] if text == "none" else list(map(_count, _names(text)))


def _seeds(text: str) -> range:
    first, dash, last = text.rpartition("-")
    return range(_count(first) if dash else 1, _count(last) + 1)


def _target(text: str) -> tuple[str, Direction]:
    if text.endswith(":min"):
        return text.removesuffix(":min"), "min"
    return text.removesuffix(":max"), "max"


def _parameters(text: str, headers: Sequence[str]) -> list[str]:
    """Split at commas, except those within a header such as `temp, °C`."""
    whole = [re.escape(name) for name in sorted(headers, key=len, reverse=True) if "," in name]
    return [
        name for name in re.findall(rf"\s*({'|'.join([*whole, '[^,]+'])})", text) if name.strip()
    ]


def _print(text: str) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    sys.stdout.write(text)


def _suggest(options: argparse.Namespace) -> None:
    from gollum_core.api import Campaign
    from gollum_core.campaign.export import run_table
    from gollum_core.campaign.snapshot import Request
    from gollum_core.sheets import write
    from gollum_core.sheets.delimited import decode
    from gollum_core.sheets.read import read_file, read_sheet
    from gollum_core.sheets.workbook import SeveralSheetsError

    output: Path | None = options.output
    if output and output.suffix.lower() in (".xls", ".xlsm", ".ods"):
        raise InputError(f"{output.suffix} files cannot be written. Use .xlsx or .csv.")
    try:
        sheet = read_sheet(read_file(options.sheet), options.tab)
    except SeveralSheetsError as error:
        raise InputError(f"{error} Name it with --tab.") from error
    template = options.template and decode(read_file(options.template))
    if options.template and template is None:
        raise InputError(f"{options.template} is not a plain text file.")
    inputs = [path for path in (options.sheet, options.template) if path]
    if output and output.exists() and any(map(output.samefile, inputs)):
        raise InputError(f"Writing to {output} would replace your own file. Choose another name.")
    campaign = Campaign.from_table(
        sheet,
        targets=dict(map(_target, options.target)) if options.target else None,
        parameters=_parameters(options.parameters, sheet.headers) if options.parameters else None,
        template=template,
        method=options.method,
        seed=options.seed,
        blank_rows=options.blank_rows,
        model=options.model,
        acquisition=options.acquisition,
        adapted_share=options.adapted_share,
        adapted_place=options.adapted_place,
    )
    if campaign.state.with_status("candidate"):
        print("If those rows are under way instead, add --blank-rows running.", file=sys.stderr)
    picked = campaign.suggest_runs(Request(options.batch, options.hold), _Reporter())
    table = run_table(campaign.state, picked)
    if output is None:
        _print(write.to_csv(table))
        return
    convert = write.to_excel if output.suffix.lower() == ".xlsx" else write.to_csv_file
    try:
        output.write_bytes(convert(table))
    except OSError as error:
        raise InputError(f"{output} cannot be written: {error.strerror}.") from error


def main(arguments: Sequence[str] | None = None) -> int:
    options = _parser().parse_args(arguments)
    logging.basicConfig(format="%(message)s")
    try:
        if options.command == "suggest":
            _suggest(options)
        elif options.command == "benchmark":
            from gollum_core.benchmark.command import benchmark

            _print(benchmark(options))
        else:
            from gollum_core.ui.server import serve

            serve(options.port, open_browser=not options.no_browser)
    except GollumError as error:
        print(f"gollum-lab: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    return 0
