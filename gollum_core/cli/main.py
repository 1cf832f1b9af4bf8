"""The `gollum-lab` command."""

import argparse
import atexit
import gc
import io
import logging
import os
import re
import stat
import sys
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import get_args

from gollum_core.campaign.records.methods import ACQUISITIONS, METHODS, PLACES
from gollum_core.campaign.records.model_settings import DEFAULT_MODEL
from gollum_core.campaign.records.plans import MAX_BATCH, Along
from gollum_core.campaign.records.setup import AcrossBy, BlankRows, Setup
from gollum_core.campaign.snapshot.replay_pool import REPEATS
from gollum_core.errors import GollumError
from gollum_core.utils import cluster
from gollum_core.utils.garbage import ending_soon

_CHAT_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="gollum-lab", description="Suggests the next experiments. On its own, starts the app."
    )
    parser.add_argument("--port", type=int, metavar="N", help="default: the first free from 8501")
    parser.add_argument("--no-browser", action="store_true", help="do not open the browser")
    commands = parser.add_subparsers(dest="command")
    _add_sheet_options(
        commands.add_parser("read", help="print a sheet as it is understood, as CSV")
    )
    suggest = commands.add_parser("suggest", help="print the next experiments for a sheet, as CSV")
    report = commands.add_parser("report", help="write a sheet's report, as one HTML file")
    replay = commands.add_parser("replay", help="how soon a measured sheet's best would be found")
    for command in (suggest, report, replay):
        _add_sheet_options(command, report=command is report)
        _add_fit_options(command)
    texts = commands.add_parser("texts", help="print the texts for a closed model to embed")
    _add_sheet_options(texts)
    _add_fit_options(texts)
    _add_plate_options(suggest)
    _add_plate_options(report)
    _add_vial_options(suggest)
    suggest.add_argument("--surf", action="store_true", help="write a SURF sheet's own columns")
    report.add_argument("--table", type=Path, metavar="FILE", help="also write all predictions")
    report.add_argument("--runs", type=Path, metavar="FILE", help="also write the table of runs")
    report.add_argument("--with-others", action="store_true", help="name the backgrounds in it")
    replay.add_argument("--repeats", type=_count, default=REPEATS, metavar="N", help="%(default)s")

    reagents = commands.add_parser("reagents", help="print what the reagent list knows, as CSV")
    reagents.add_argument("names", nargs="+", metavar="NAME", help="a name or a CAS number")
    commands.add_parser("prepare", help="download the language model and compile UMAP, once")

    benchmark = commands.add_parser("benchmark", help="compare methods on fully measured tables")
    add = benchmark.add_argument
    add("folder", type=Path, metavar="DIR", help="a folder with a tasks.toml, or of screens")
    add("--tasks", type=_names, metavar="A,B", help="tasks, or families of screens (default: all)")
    add("--methods", type=_names, metavar="A,B", help="default: five, or for screens gollum,random")
    add("--seeds", type=_seeds, metavar="N", help="1 to N, or A-B (default: 20, or for screens 5)")
    for name, meaning in (
        ("--batches", "batch sizes to search with, or none (1,5,24, or for screens 4)"),
        ("--rows", "numbers of random rows to predict from, or none (20,60)"),
    ):
        add(name, type=_sizes, metavar="A,B", help=meaning)
    add("--names-only", action="store_true", help="leave out the columns of SMILES")
    add("--smiles-text", action="store_true", help="read each task's template_smiles")
    add("--pooling", choices=["mean", "first", "last"], help="default: by the model's family")
    add("--chat-model", default=_CHAT_MODEL, metavar="NAME", help="for prompt (%(default)s)")
    _add_model_options(benchmark)
    add("--jobs", type=_count, default=-1, metavar="N", help="runs at once (default: one a core)")
    add("-o", "--output", type=Path, default="benchmark-results", metavar="DIR", help="%(default)s")
    return parser


def _add_fit_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--template", type=Path, metavar="FILE", help="a text with {column} placeholders")
    add("--batch", type=int, default=8, metavar="N", help=f"1 to {MAX_BATCH} (default: 8)")
    add("--method", default=Setup.method, metavar="NAME", help=", ".join(METHODS))
    add("--seed", type=int, default=0, metavar="N")
    _add_model_options(parser)


def _add_plate_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    repeated = partial(add, action="append", default=[])
    repeated("--hold", metavar="COL[=LEVEL]", help="a parameter that the whole batch shares")
    repeated("--most-levels", metavar="COL=N", help="cap the different levels on the plate")
    repeated(
        "--given", metavar="COL=LEVEL", help="suggest only for this level, such as a substrate"
    )
    repeated(
        "--expect",
        metavar="COL=LEVEL:good",
        help="mark a level as probably good or poor; a range is 60..80, 60.. or ..80",
    )
    add("--across", metavar="COL", help="seek one set of conditions for all its levels")
    add("--across-by", choices=get_args(AcrossBy), help="the result that counts (default: mean)")
    earlier = "earlier work: a sheet, a campaign file, or a folder of them"
    repeated("--background", type=Path, metavar="PATH", help=earlier)
    add("--replicates", type=int, default=0, metavar="N", help="wells that repeat the best runs")
    add("--zones", metavar="COL[=A;B]", help="two zones, or one a level; ? is the model's pick")
    add("--zones-along", choices=get_args(Along), default="columns", help="default: columns")
    repeated("--most-wells", metavar="COL[=LEVEL]=N", help="cap the wells of each level, or of one")
    add("--sealed", action="store_true", help="the vials may be heated above a boiling point")


def _add_vial_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    repeated = partial(add, action="append", default=[])
    add("--scale", type=float, metavar="MMOL", help="of one run (default: the sheet's)")
    add("--concentration", type=float, metavar="M", help="of the substrate (default: the sheet's)")
    repeated("--amount", metavar="NAME=AMOUNT", help="of a column or a further reagent: 5mol%%")
    repeated("--substance", metavar="NAME=TEXT", help="a further reagent's name, SMILES or mass")


def _add_sheet_options(parser: argparse.ArgumentParser, *, report: bool = False) -> None:
    add = parser.add_argument
    add("sheet", type=Path, metavar="SHEET", help="a CSV, TSV, .xlsx, .xls or .ods file")
    add("--tab", metavar="NAME", help="the sheet to read, in a workbook with several")
    repeated = partial(add, action="append", default=[])
    repeated("--target", metavar="COL[:min]", help="a result to improve; COL=VALUE aims at a value")
    repeated("--at-least", metavar="COL=VALUE", help="a lower limit on a result")
    repeated("--at-most", metavar="COL=VALUE", help="an upper limit on a result")
    add(
        "--absent-pairs",
        choices=["exclude", "offer"],
        default="exclude",
        help="pairings that a well-filled sheet never has (default: exclude)",
    )
    add("--parameters", metavar="A,B", help="the columns to vary")
    repeated("--range", metavar="COL[=30..110]", help="suggest any amount between these ends")
    repeated("--step", metavar="COL=STEP", help="the finest that a range can be set to")
    repeated("--grid", metavar="COL[=A;B;C]", help="suggest only these amounts, or round ones")
    add(
        "--blank-rows",
        choices=get_args(BlankRows),
        default="candidates",
        help="what the rows without a result are (default: candidates)",
    )
    add("--nd", choices=["zero", "missing"], help="n.d. is not detected, or not determined")
    add("--enantiomer", choices=["either", "positive", "negative"], help="the ee that is wanted")
    repeated("--answer", metavar="QUESTION=ANSWER", help="settle a question that the sheet raises")
    output = "the .html file to write" if report else "write .csv or .xlsx in place of printing"
    add("-o", "--output", type=Path, required=report, metavar="FILE", help=output)


def _add_model_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--acquisition", choices=ACQUISITIONS, default=Setup.acquisition, help="default: logei")
    model = f"a language model's name or folder, or a .csv of vectors (default: {DEFAULT_MODEL})"
    add("--model", metavar="NAME", help=model)
    add("--scheduler", metavar="ADDRESS", help="send the long work to this Dask cluster")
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


def _print(text: str) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        # Without the mark, Excel reads a file in Windows' own code page, and garbles °C.
        marked = sys.platform == "win32" and stat.S_ISREG(os.fstat(sys.stdout.fileno()).st_mode)
        sys.stdout.reconfigure(encoding="utf-8-sig" if marked and text else "utf-8")
    try:
        sys.stdout.write(text)
        sys.stdout.flush()
    except OSError as error:
        # Python would try again on its way out.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if not isinstance(error, BrokenPipeError):
            raise GollumError(f"The output cannot be written: {error.strerror}.") from error


def _run(options: argparse.Namespace) -> None:
    if options.command == "benchmark":
        from gollum_core.benchmark.command import benchmark

        _print(benchmark(options))
    elif options.command == "reagents":
        from gollum_core.cli.reagents import reagents

        _print(reagents(options.names))
    elif options.command == "read":
        from gollum_core.cli.reading import read

        with ending_soon():
            _print(read(options))
    elif options.command:
        from gollum_core.cli import commands

        with ending_soon():
            _print(getattr(commands, options.command)(options))
    else:
        from gollum_core.ui.server import serve

        serve(options.port, open_browser=not options.no_browser)


def main(arguments: Sequence[str] | None = None) -> int:
    options = _parser().parse_args(arguments)
    # The last collection would go through every object, only to free what the system frees.
    atexit.register(gc.freeze)
    logging.basicConfig(format="%(message)s")
    try:
        with cluster.using(getattr(options, "scheduler", None)):
            _run(options)
    except GollumError as error:
        print(f"gollum-lab: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    return 0
