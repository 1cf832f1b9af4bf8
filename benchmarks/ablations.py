"""The paper's ablations on one task: pooling, names against SMILES, and where LoRA goes.

    .venv/bin/python benchmarks/ablations.py DIR -o RESULTS

It goes on where it stopped. The last line is how lengthscale over distance goes with coverage.
"""

import argparse
import contextlib
import io
from pathlib import Path

import pandas as pd
from scipy import stats

from gollum_core.cli import main as cli

_SEARCH = "--seeds 5 --batches 1 --rows 60 --methods"
_LORA = "--seeds 3 --batches none --rows 30 --methods paper-lora"
RUNS = [
    f"{_SEARCH} frozen,paper-projection,gollum,descriptors",
    f"{_SEARCH} frozen,paper-projection,gollum --smiles-text",
    *(f"{_SEARCH} frozen,paper-projection --pooling {way}" for way in ("first", "last")),
    f"{_SEARCH} frozen,paper-projection --model google-t5/t5-base",
    f"{_LORA},frozen",
    *(f"{_LORA} --adapted-share {share}" for share in (0.1, 0.5)),
    f"{_LORA} --adapted-place bottom",
]
_FIGURES = ["coverage", "r2", "nlpd", "interval_hits", "lengthscale_over_distance"]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder")
    parser.add_argument("--task", default="bh1")
    parser.add_argument("--jobs", default="2")
    parser.add_argument("-o", "--output", required=True)
    options = parser.parse_args()
    command = ["benchmark", options.folder, "--tasks", options.task, "--jobs", options.jobs]
    for run in RUNS:
        with contextlib.redirect_stdout(io.StringIO()):
            if status := cli.main([*command, "-o", options.output, *run.split()]):
                return status
    summary = pd.read_csv(Path(options.output) / "summary.csv").set_index(["columns", "method"])
    shown = [name + end for name in _FIGURES for end in ("", "_se")]
    print(summary[["protocol", "size", "seeds", *shown]].round(3).to_csv())
    both = pd.concat(
        [
            summary[summary["size"] == 1]["coverage"],
            summary[summary["size"] == 60]["lengthscale_over_distance"],
        ],
        axis=1,
    ).dropna()
    # The default has a weight for each distance, and so no one lengthscale to compare.
    both = both.drop(index="gollum", level="method")
    found = stats.pearsonr(both["coverage"], both["lengthscale_over_distance"])
    print(f"Over {len(both)} settings, r = {found.statistic:.2f} (p = {found.pvalue:.3f}).")
    return 0


if __name__ == "__main__":
    raise SystemExit(main())
