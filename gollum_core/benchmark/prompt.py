"""Direct prompting: a chat model is shown the space and the results, and names the next run."""

import operator
import random
import re
import time
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from functools import lru_cache
from itertools import takewhile
from pathlib import Path
from statistics import median
from typing import Any, Literal, get_args

import numpy as np
import torch
from transformers import AutoModelForCausalLM, AutoTokenizer, DynamicCache
from transformers.utils import logging as transformers_logging

from gollum_core.benchmark import metrics
from gollum_core.benchmark.results import Played, Trial
from gollum_core.benchmark.tasks import PICKS, Task
from gollum_core.engine.encoding.adapted_blocks import seeded
from gollum_core.errors import InputError, ModelError
from gollum_core.language.model_files import fetch, hub_settings
from gollum_core.utils.progress import silent

Row = tuple[str, ...]
Kind = Literal["valid", "duplicate", "outside", "unreadable"]
_TEMPERATURE = 0.7
_SPARE_TOKENS = 20


def read_answer(
    answer: str, names: Sequence[str], places: Mapping[Row, int], run: Collection[int]
) -> tuple[Kind, int | None]:
    """It needs `name: level` for each parameter. Capitals and spaces make no difference."""
    levels = []
    for name in names:
        wording = re.escape(name).replace("_", "[_ ]")
        found = re.search(rf"(?<!\w){wording}\s*[:=]([^;\n]+)", answer, re.IGNORECASE)
        if not found:
            return "unreadable", None
        levels.append(found[1])
    if (place := places.get(plain(levels))) is None:
        return "outside", None
    return ("duplicate", None) if place in run else ("valid", place)


def plain(levels: Sequence[str]) -> Row:
    return tuple("".join(level.lower().split()).strip(".\"'*") for level in levels)


def _line(task: Task, row: int) -> str:
    return "; ".join(f"{name}: {task.conditions[name][row]}" for name in task.parameters)


def question(task: Task, rows: Sequence[int]) -> str:
    aim = f"{'highest' if task.goal.sign > 0 else 'lowest'} {task.goal.result}"
    return "\n".join(
        [
            f"We are looking for the experiment with the {aim}. These are the options:",
            *(
                f"{name} is one of: {' | '.join(task.conditions[name].unique())}"
                for name in task.parameters
            ),
            "\nThese experiments have been run:",
            *(f"{_line(task, row)}; {task.goal.result}: {task.values[row]:.4g}" for row in rows),
            f"\nName one new experiment, not in this list, that should give the {aim}. "
            "Answer with one line in the same form.",
        ]
    )


class Chat:
    """Keeps the states of the last question, most of which the next one repeats."""

    def __init__(self, name: str) -> None:
        self._tokenizer, self._model = _load(name)
        self._cache = DynamicCache(config=self._model.config)
        self._ids: list[int] = []

    def length(self, text: str) -> int:
        return len(self._tokenizer(text)["input_ids"])

    @torch.no_grad()
    def answer(self, asked: str, opening: str, longest: int) -> str:
        """One line that starts with `opening`."""
        messages = [{"role": "user", "content": asked}, {"role": "assistant", "content": opening}]
        ids = self._tokenizer.apply_chat_template(messages, continue_final_message=True)[
            "input_ids"
        ]
        if len(ids) + longest > self._model.config.max_position_embeddings:
            raise InputError(f"Its prompt has {len(ids):,} tokens, too many for the chat model.")
        same = len(list(takewhile(bool, map(operator.eq, ids[:-1], self._ids))))
        if surplus := self._cache.get_seq_length() - same:
            self._cache.crop(-surplus)
        self._ids, new, said = ids, ids[same:], list[int]()
        while len(said) < longest and "\n" not in self._tokenizer.decode(said):
            logits = self._model(torch.tensor([new]), cache=self._cache, logits_to_keep=1).logits
            new = torch.multinomial((logits[0, -1] / _TEMPERATURE).softmax(0), 1).tolist()
            if new[0] == self._tokenizer.eos_token_id:
                break
            said += new
        return opening + str(self._tokenizer.decode(said)).partition("\n")[0]


@lru_cache(maxsize=1)
def _load(name: str) -> tuple[Any, Any]:
    folder = fetch(name, silent)
    transformers_logging.disable_progress_bar()
    try:
        if not Path(name).expanduser().is_dir() and not (folder / "tokenizer_config.json").exists():
            from huggingface_hub import hf_hub_download

            with hub_settings():
                hf_hub_download(name, "tokenizer_config.json", revision=folder.name, token=False)
        tokenizer = AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
        tokenizer.get_chat_template()
        model = AutoModelForCausalLM.from_pretrained(
            folder, dtype=torch.float32, attn_implementation="sdpa", trust_remote_code=False
        )
    except Exception as error:  # the network and each file's parser have errors of their own
        raise ModelError(f"{name} cannot be loaded as a chat model: {error}") from error
    return tokenizer, model.eval()


def search(task: Task, trial: Trial) -> Played:
    """An answer that cannot be run gives way to a random row, so that all searches are as long."""
    table = task.conditions[task.parameters].to_numpy().tolist()
    places = {plain(row): place for place, row in enumerate(table)}
    rows, chat, chance = task.starts(trial.seed), Chat(trial.model), random.Random(trial.seed)
    longest = _SPARE_TOKENS + max(chat.length(_line(task, row)) for row in range(len(table)))
    kinds, seconds = Counter[Kind](), []
    with seeded(trial.seed):
        for _ in range(PICKS):
            began = time.perf_counter()
            answer = chat.answer(question(task, rows), f"{task.parameters[0]}:", longest)
            seconds.append(time.perf_counter() - began)
            kind, row = read_answer(answer, task.parameters, places, rows)
            kinds[kind] += 1
            if row is None:
                row = chance.choice(sorted(set(range(len(table))) - set(rows)))
            rows.append(row)
    played = metrics.searched(task, trial, rows, np.full((PICKS, 2), np.nan), median(seconds))
    played.figures.update({f"answers_{kind}": 100 * kinds[kind] / PICKS for kind in get_args(Kind)})
    return played
