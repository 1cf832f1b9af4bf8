"""The checksum of a campaign's tables. SQLite notices a broken page, but not a changed digit."""

import hashlib
import json
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

Rows = Mapping[int, Sequence[Any]]
"""By `rowid`, in its order."""


@dataclass(frozen=True)
class Checksum:
    """The SHA-256 of `json.dumps` of a list of the tables' rows.

    It keeps each row's JSON, so that a change need not read the other rows again.
    """

    texts: Mapping[str, dict[int, bytes]]
    """By table and `rowid`, in their order."""

    @classmethod
    def of(cls, tables: Mapping[str, Rows]) -> "Checksum":
        return cls({name: _texts(rows) for name, rows in tables.items()})

    def changed(self, table: str, gone: Collection[int], written: Rows) -> "Checksum":
        texts = self.texts[table].copy()
        for rowid in set(gone).difference(written):
            del texts[rowid]
        last = next(reversed(texts), 0)
        in_order = all(rowid > last or rowid in texts for rowid in written)
        texts |= _texts(written)
        return Checksum({**self.texts, table: texts if in_order else dict(sorted(texts.items()))})

    @cached_property
    def sha256(self) -> str:
        digest = hashlib.sha256(b"[")
        for place, texts in enumerate(self.texts.values()):
            digest.update(b", [" if place else b"[")
            digest.update(b", ".join(texts.values()))
            digest.update(b"]")
        digest.update(b"]")
        return digest.hexdigest()


def _texts(rows: Rows) -> dict[int, bytes]:
    """One call for all rows is quicker than one for each. JSON escapes any line break and tab."""
    if not rows:
        return {}
    whole = json.dumps(list(rows.values()), separators=("\n", ": "), check_circular=False).encode()
    lines = whole[1:-1].replace(b"]\n[", b"]\t[").replace(b"\n", b", ").split(b"\t")
    return dict(zip(rows, lines, strict=True))
