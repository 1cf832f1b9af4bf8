"""Cut a task into one for each combination of some parameters, as a folder for the benchmark.

    .venv/bin/python benchmarks/split_task.py DIR suzuki reactant_1,reactant_2 -o PAIRS

A chemist has one pair of reactants to couple, and varies only the conditions.
"""

import argparse
import json
from pathlib import Path

from gollum_core.benchmark.tasks import load_tasks


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("task")
    parser.add_argument("by", type=lambda text: text.split(","))
    parser.add_argument("-o", "--output", type=Path, required=True)
    options = parser.parse_args()
    (task,) = load_tasks(options.folder, [options.task])
    parameters = [name for name in task.parameters if name not in options.by]
    smiles = ", ".join(
        f"{json.dumps(name)} = {json.dumps(column)}"
        for name, column in task.smiles.items()
        if name in parameters
    )
    table = task.conditions.assign(**{task.goal.result: task.values})
    options.output.mkdir(parents=True, exist_ok=True)
    entries = []
    for number, (_, part) in enumerate(table.groupby(options.by), start=1):
        name = f"{task.name}_part{number}"
        part.to_csv(options.output / f"{name}.csv", index=False)
        facts = {"file": f"{name}.csv", "target": task.goal.result, "goal": task.goal.direction}
        lines = [f"{key} = {json.dumps(value)}" for key, value in facts.items()]
        lines += [f"parameters = {json.dumps(parameters)}", f"smiles = {{{smiles}}}"]
        entries.append("\n".join([f"[{json.dumps(name)}]", *lines, ""]))
    (options.output / "tasks.toml").write_text("\n".join(entries), encoding="utf-8")


if __name__ == "__main__":
    main()
