"""The checksum of a campaign's tables. SQLite notices a broken page, but not a changed digit."""

import hashlib
import json
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any, NamedTuple

from gollum_core.utils.grouping import grouped

Rows = Mapping[int, Sequence[Any]]
"""By `rowid`, in its order."""
_BLOCK_SIZE = 1000


class _Block(NamedTuple):
    """Rows with neighbouring `rowid`s."""

    rowids: Sequence[int] = ()
    text: bytes = b""
    """Their JSON, without the brackets around the list."""

    @classmethod
    def of(cls, rows: Rows, rowids: Sequence[int]) -> "_Block":
        text = json.dumps([rows[rowid] for rowid in rowids], check_circular=False)
        return cls(rowids, text[1:-1].encode())

    def rows(self) -> Rows:
        return dict(zip(self.rowids, json.loads(b"[%s]" % self.text), strict=True))


@dataclass(frozen=True)
class Checksum:
    """The SHA-256 of `json.dumps` of a list of the tables' rows.

    It keeps that JSON, so that a change need not read the other rows again. Reading them would
    also seal in any damage that they have come to since.
    """

    blocks: Mapping[str, Mapping[int, _Block]]
    """By table and number, in their order. None is empty."""

    @classmethod
    def of(cls, tables: Mapping[str, Rows]) -> "Checksum":
        return cls({name: _blocks(rows) for name, rows in tables.items()})

    def changed(self, table: str, gone: Collection[int], written: Rows) -> "Checksum":
        blocks = dict(self.blocks[table])
        touched = grouped((_number(rowid), rowid) for rowid in {*gone, *written})
        for number, rowids in touched.items():
            rows = dict(blocks.pop(number, _Block()).rows())
            for rowid in rowids:
                rows.pop(rowid, None)
            rows |= {rowid: written[rowid] for rowid in rowids if rowid in written}
            if rows:
                blocks[number] = _Block.of(rows, sorted(rows))
        return Checksum({**self.blocks, table: dict(sorted(blocks.items()))})

    def last_rowid(self, table: str) -> int:
        return max((block.rowids[-1] for block in self.blocks[table].values()), default=0)

    def sha256(self) -> str:
        digest = hashlib.sha256(b"[")
        for table, blocks in enumerate(self.blocks.values()):
            digest.update(b", [" if table else b"[")
            for place, block in enumerate(blocks.values()):
                digest.update(b", " if place else b"")
                digest.update(block.text)
            digest.update(b"]")
        digest.update(b"]")
        return digest.hexdigest()


def _number(rowid: int) -> int:
    return rowid // _BLOCK_SIZE


def _blocks(rows: Rows) -> dict[int, _Block]:
    return {number: _Block.of(rows, list(rowids)) for number, rowids in groupby(rows, _number)}
