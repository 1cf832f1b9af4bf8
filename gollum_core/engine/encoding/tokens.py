"""Texts as token IDs."""

import itertools
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from tokenizers import Tokenizer

MAX_TOKENS = 512
_BATCH_TOKENS = 1_024


class Tokens(NamedTuple):
    """A line's token IDs, after the `start` tokens of its context, which a mean leaves out."""

    ids: tuple[int, ...]
    start: int


class Vocabulary:
    def __init__(self, path: Path, longest: int, *, line_breaks: bool) -> None:
        """With `line_breaks`, one follows the context. Other tokenizers drop them."""
        self._tokenizer = Tokenizer.from_file(str(path))
        self._tokenizer.no_truncation()
        self._tokenizer.no_padding()
        # A cell that reads `[SEP]` is text like any other.
        self._tokenizer.encode_special_tokens = True
        self._longest = min(longest, MAX_TOKENS)
        self._gap = "\n" if line_breaks else ""
        sample = self._tokenizer.encode("a")
        own = [i for i, special in enumerate(sample.special_tokens_mask) if not special]
        self._opening, self._closing = sample.ids[: own[0]], sample.ids[own[-1] + 1 :]

    def ids(self, texts: Sequence[str]) -> list[list[int]]:
        batch = self._tokenizer.encode_batch_fast(list(texts), add_special_tokens=False)
        return [each.ids for each in batch]

    def tokenize(self, context: str, texts: Sequence[str]) -> list[Tokens]:
        """Token IDs that differ wherever two entries of `texts` do, or are repeated.

        A tokenizer may read `10²` as `102`, and long texts are cut, so twins get a number added.
        """
        before = list(self._opening)
        if context:
            before += self.ids([context + self._gap])[0][: self._longest * 3 // 4]
        room = self._longest - len(before) - len(self._closing)
        seen: dict[Tokens, None] = {}
        twins: defaultdict[tuple[int, ...], int] = defaultdict(lambda: 1)
        for own in self.ids(texts):
            suffix: list[int] = []
            while True:
                body = own[: room - len(suffix)] + suffix
                tokens = Tokens((*before, *body, *self._closing), len(before))
                if tokens not in seen and len(tokens.ids) > tokens.start:
                    break
                twins[tuple(own[:room])] += 1
                suffix = self.ids([f"(variant {twins[tuple(own[:room])]})"])[0]
            seen[tokens] = None
        return list(seen)


def in_batches(lines: Sequence[Tokens], *, singly: bool = False) -> Iterator[list[Tokens]]:
    """Lines of one length together, so that none is padded."""
    ordered = sorted(lines, key=lambda line: len(line.ids))
    for length, group in itertools.groupby(ordered, lambda line: len(line.ids)):
        size = 1 if singly else max(1, _BATCH_TOKENS // length)
        while batch := list(itertools.islice(group, size)):
            yield batch
