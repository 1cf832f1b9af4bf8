"""A campaign as one SQLite file, changed a transaction at a time."""

import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path

from gollum_core.campaign.history.events import led_to, logged
from gollum_core.campaign.state import Event, State
from gollum_core.campaign.storage import schema
from gollum_core.errors import GollumError, InputError
from gollum_core.utils import paths
from gollum_core.utils.garbage import uncollected
from gollum_core.utils.memo import Memo

MAX_MEGABYTES = 300
"""For an upload. A campaign takes several times the room of its sheet."""

Edit = Callable[[State], State]


def is_campaign(data: bytes) -> bool:
    """Whether a file is meant as a campaign, and not as a sheet."""
    return data.startswith(paths.CAMPAIGN_START)


def to_bytes(state: State) -> bytes:
    with _in_memory(state) as db:
        return db.serialize()


def from_bytes(data: bytes, name: str) -> State:
    with _explained(name), closing(sqlite3.connect(":memory:")) as db:
        db.deserialize(data)
        schema.check_kind(db, name)
        return schema.read(db).state


def save(path: Path, state: State, seen: tuple[Event, ...] | None = None) -> None:
    """Write the whole campaign, unless that would lose anything that the file holds.

    `seen` is the history that the file held when the caller last read or wrote it. The file is
    either the old one or the new one, never between.
    """
    with paths.explained(path), _in_memory(state) as whole:
        if not path.exists():
            # SQLite would apply a deleted file's journal to a whole new one.
            journal = Path(f"{path.resolve()}-journal")
            if not journal.exists() and paths.write_new(path, whole.serialize()):
                return
        elif path.is_file():
            paths.check_writable(path)
            paths.remove_stale_drafts(path.resolve().parent)
        else:
            paths.write_whole(path, whole.serialize())
            return
        # In place, since a writer who had the file open would go on in the replaced one.
        with _connection(path) as db:
            db.execute("BEGIN EXCLUSIVE")
            if path.stat().st_size:
                schema.check_kind(db, path.name)
                _check_nothing_lost(path, schema.read(db).state, state, seen)
            # A backup is a transaction of its own. This keeps the lock until it has ended.
            db.execute("PRAGMA locking_mode = EXCLUSIVE")
            db.execute("ROLLBACK")
            whole.backup(db)


def _check_nothing_lost(
    path: Path, stored: State, state: State, seen: tuple[Event, ...] | None
) -> None:
    if stored.events == seen or led_to(stored, state):
        return
    if seen is None:
        raise InputError(
            f"{path} holds a campaign, “{stored.setup.name}”, with runs or changes that this one "
            "lacks. Open that, or save elsewhere."
        )
    raise InputError(f"{path} has been changed meanwhile. Open it again, or save elsewhere.")


def load(path: Path) -> State:
    with _transaction(path, "BEGIN") as db:
        return schema.read(db).state


def current(path: Path, memo: Memo) -> State:
    """The same object for as long as the file is unchanged. It is not read after an `update`."""
    with _transaction(path, "BEGIN") as db:
        return _stored(path, db, memo).state


def peek(path: Path) -> schema.Glance:
    with _transaction(path, "BEGIN") as db:
        return schema.glance(db)


@uncollected()
def update(path: Path, edit: Edit, event: str, memo: Memo | None = None) -> State:
    """Apply a change to the file's present state, as one transaction.

    It is logged as `event`, unless `edit` has logged it. With the `memo` of the last `current` or
    `update`, only what changes is read and written.
    """
    memo = memo or Memo()
    with _transaction(path, "BEGIN IMMEDIATE") as db:
        stored = _stored(path, db, memo)
        before = stored.state
        after = edit(before)
        if after == before:
            return before
        paths.check_writable(path)
        if after.events == before.events:
            after = logged(after, event, before)
        stored = _with_memo(schema.update(db, stored, after), memo)
        stated = schema.stated_checksum(db)
    memo.get("stored", (stated, _stamp(path)), lambda: stored)
    return after


def _stored(path: Path, db: sqlite3.Connection, memo: Memo) -> schema.Stored:
    """Any change of a campaign changes its checksum. Damage by another program has only a date."""
    source = schema.stated_checksum(db), _stamp(path)
    return memo.get("stored", source, lambda: _with_memo(schema.read(db), memo))


def _with_memo(stored: schema.Stored, memo: Memo) -> schema.Stored:
    return replace(stored, state=replace(stored.state, memo=memo))


def _stamp(path: Path) -> tuple[int, int] | None:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size


@contextmanager
def _transaction(path: Path, begin: str) -> Iterator[sqlite3.Connection]:
    if not path.is_file():
        raise InputError(f"There is no campaign file at {path}.")
    with _connection(path) as db:
        db.execute(begin)
        schema.check_kind(db, path.name)
        yield db
        db.execute("COMMIT")


@contextmanager
def _connection(path: Path) -> Iterator[sqlite3.Connection]:
    with (
        _explained(path.name),
        closing(sqlite3.connect(path, timeout=30, isolation_level=None)) as db,
    ):
        yield db


@contextmanager
def _in_memory(state: State) -> Iterator[sqlite3.Connection]:
    with closing(sqlite3.connect(":memory:")) as db:
        with db:
            schema.create(db, state)
        yield db


@contextmanager
def _explained(name: str) -> Iterator[None]:
    try:
        yield
    except sqlite3.Error as error:
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        if code in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR, sqlite3.SQLITE_CANTOPEN):
            raise GollumError(
                f"The campaign could not be read or saved ({error}), and is as it was before. "
                "If the disk is full, make some room and try again."
            ) from error
        if code in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_READONLY, sqlite3.SQLITE_PERM):
            raise GollumError(f"{name} could not be read or saved: {error}.") from error
        raise InputError(f"{name} is damaged, or is not a campaign file.") from error
