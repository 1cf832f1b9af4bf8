"""A campaign's tables in SQLite. `docs/campaign-file.md` describes the format."""

import json
import sqlite3
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import astuple, dataclass, fields, replace
from operator import attrgetter
from typing import Any

import msgspec

from gollum_core.campaign.records.setup import Setup
from gollum_core.campaign.state import Event, Run, State
from gollum_core.campaign.storage import migrations
from gollum_core.campaign.storage.checksum import Checksum, Rows
from gollum_core.errors import InputError
from gollum_core.utils.garbage import uncollected

FORMAT_VERSION = 7
APPLICATION_ID = int.from_bytes(b"GoLM")
_FIRST_TABLES = f"""
PRAGMA application_id = {APPLICATION_ID};
CREATE TABLE setup (id INTEGER PRIMARY KEY CHECK (id = 1), json TEXT NOT NULL);
CREATE TABLE runs (
    id INTEGER PRIMARY KEY, state TEXT NOT NULL, cells TEXT NOT NULL,
    sheet_row INTEGER, plate INTEGER, well INTEGER
);
CREATE TABLE measurements (
    run INTEGER NOT NULL REFERENCES runs, result TEXT NOT NULL, typed TEXT NOT NULL, value REAL,
    PRIMARY KEY (run, result)
);
CREATE TABLE predictions (
    run INTEGER NOT NULL REFERENCES runs, result TEXT NOT NULL,
    value REAL NOT NULL, lower_90 REAL NOT NULL, upper_90 REAL NOT NULL,
    PRIMARY KEY (run, result)
);
CREATE TABLE events (id INTEGER PRIMARY KEY, time TEXT NOT NULL, text TEXT NOT NULL);
"""
# Versions 2, 5, 6 and 7 only added fields to the JSON, which earlier ones read as their defaults.
_TO_VERSION_3 = (
    "ALTER TABLE runs ADD COLUMN per_row INTEGER NOT NULL DEFAULT 12",
    "ALTER TABLE runs ADD COLUMN kind TEXT NOT NULL DEFAULT ''",
    "ALTER TABLE runs ADD COLUMN pinned INTEGER NOT NULL DEFAULT 0",
    "ALTER TABLE runs ADD COLUMN excluded INTEGER NOT NULL DEFAULT 0",
    "ALTER TABLE events ADD COLUMN changes TEXT",
    "ALTER TABLE events ADD COLUMN undoes INTEGER",
    "CREATE TABLE checksum (id INTEGER PRIMARY KEY CHECK (id = 1), sha256 TEXT NOT NULL)",
)
_TO_VERSION_4 = (
    "ALTER TABLE runs ADD COLUMN doses TEXT NOT NULL DEFAULT 'null'",
    "ALTER TABLE runs ADD COLUMN uploaded TEXT NOT NULL DEFAULT '{}'",
)
_STEPS = {3: _TO_VERSION_3, 4: _TO_VERSION_4}
_RUN_FIELDS = [each.name for each in fields(Run) if each.name not in ("results", "predictions")]
"""In the order of the table's columns."""
_JSON_FIELDS = ("cells", "doses", "uploaded")
_EVENT_FIELDS = [each.name for each in fields(Event)]
_TABLES = ("setup", "runs", "measurements", "predictions", "events")
_RUN_KEYS = {"runs": "id", "measurements": "run", "predictions": "run"}
"""By table, the column with the ID of the run that a row belongs to."""
_SETUP = "SELECT max(json) FROM setup"
_IDS = "(SELECT value FROM json_each(?))"


@dataclass
class Glance:
    """What can be told of a campaign without decoding its settings and runs."""

    name: str
    deleted: bool = False
    changes: int = 0
    changed: str = ""


@dataclass(frozen=True)
class Stored:
    """What a file holds, just as reading it gives it."""

    state: State
    checksum: Checksum


@contextmanager
def _decoding() -> Iterator[None]:
    """Tables that make no campaign count as a damaged database."""
    try:
        yield
    except (ValueError, TypeError, KeyError) as error:
        raise sqlite3.DatabaseError from error


@uncollected()
def create(db: sqlite3.Connection, state: State) -> None:
    db.executescript(_FIRST_TABLES)
    _write_whole(db, state)


def version(db: sqlite3.Connection) -> int:
    return int(db.execute("PRAGMA user_version").fetchone()[0])


@_decoding()
def stated_checksum(db: sqlite3.Connection) -> list[str] | None:
    """None for a format without one. A damaged version number must not switch the check off."""
    if version(db) < 3 and not db.execute("PRAGMA table_info(checksum)").fetchall():
        return None
    return [sha256 for (sha256,) in db.execute("SELECT sha256 FROM checksum")]


def check_kind(db: sqlite3.Connection, name: str) -> None:
    if db.execute("PRAGMA application_id").fetchone()[0] != APPLICATION_ID:
        raise InputError(f"{name} is not a campaign file.")
    if version(db) > FORMAT_VERSION:
        raise InputError(f"{name} was saved by a newer GOLLuM Lab. Update to open it.")
    # A view, a trigger or a computed column would be a program, run on the file's word.
    programs = """
        SELECT 1 FROM sqlite_master WHERE sql IS NOT NULL
        AND (type != 'table' OR sql NOT LIKE 'CREATE TABLE%'
             OR EXISTS (SELECT 1 FROM pragma_table_xinfo(name) WHERE hidden))
    """
    with _decoding():
        if db.execute(programs).fetchone():
            raise sqlite3.DatabaseError


@_decoding()
def glance(db: sqlite3.Connection) -> Glance:
    # The setup's other keys, whole background tables among them, are only passed over.
    setup = msgspec.json.decode(db.execute(_SETUP).fetchone()[0], type=Glance)
    changes, time = db.execute("SELECT count(*), max(time) FROM events").fetchone()
    return Glance(setup.name, setup.deleted, changes, str(time or ""))


@uncollected()
@_decoding()
def read(db: sqlite3.Connection) -> Stored:
    tables = {name: _rows(db, name) for name in _TABLES}
    checksum, stated = Checksum.of(tables), stated_checksum(db)
    if stated not in (None, [checksum.sha256()]):
        raise ValueError("wrong checksum")
    widened = len(db.execute("PRAGMA table_info(runs)").fetchall()) == len(_RUN_FIELDS)
    if (stated and version(db) < 3) or widened != (version(db) >= 4):
        raise ValueError("wrong version")

    state = State(_setup(db), _runs(tables), _events(tables["events"]))
    _check(state)
    if version(db) < 4:
        state = migrations.upgraded(state)
    if version(db) < 5:
        state = migrations.with_all_fields(state)
    if version(db) < 7:
        state = migrations.with_ranges(state)
    return Stored(state, checksum)


def _setup(db: sqlite3.Connection) -> Setup:
    setup = json.loads(db.execute(_SETUP).fetchone()[0])
    if version(db) < 4:
        setup = migrations.with_kinds(setup)
    return msgspec.convert(setup, Setup, str_keys=True)


def _runs(tables: Mapping[str, Rows]) -> tuple[Run, ...]:
    results: defaultdict[int, dict[str, object]] = defaultdict(dict)
    for run_id, result, typed, value in tables["measurements"].values():
        results[run_id][result] = {"typed": typed, "value": value}
    predictions: defaultdict[int, dict[str, object]] = defaultdict(dict)
    for run_id, result, value, lower, upper in tables["predictions"].values():
        predictions[run_id][result] = {"value": value, "lower": lower, "upper": upper}
    runs = [dict(zip(_RUN_FIELDS, row, strict=False)) for row in tables["runs"].values()]
    for run in runs:
        run["results"], run["predictions"] = results[run["id"]], predictions[run["id"]]
        for name in _JSON_FIELDS:
            if name in run:
                run[name] = msgspec.json.decode(run[name])
    # This checks every type. Not being strict, it takes SQLite's 0 and 1 as booleans.
    return msgspec.convert(runs, tuple[Run, ...], strict=False)


def _events(rows: Rows) -> tuple[Event, ...]:
    events = [dict(zip(_EVENT_FIELDS, row[1:], strict=False)) for row in rows.values()]
    return msgspec.convert(events, tuple[Event, ...], strict=False)


@uncollected()
@_decoding()
def update(db: sqlite3.Connection, stored: Stored, after: State) -> Stored:
    """Write what `after` has changed in what is `stored`, and read only that back.

    A record can come back otherwise than it went, such as with 5.0 for 5, and its `repr` is in
    the digest.
    """
    if version(db) < FORMAT_VERSION:
        # Reading an earlier version can change any row.
        _write_whole(db, after)
        return read(db)
    state, checksum = stored.state, stored.checksum

    if (setup := _json(after.setup)) != db.execute(_SETUP).fetchone()[0]:
        db.execute("REPLACE INTO setup VALUES (1, ?)", [setup])
        checksum = checksum.changed("setup", (), _rows(db, "setup"))
        state = replace(state, setup=_setup(db))

    if runs := [run for _, run in after.changed_runs(state)]:
        gone = _rows_of_runs(db, runs)
        _write_runs(db, runs)
        written = _rows_of_runs(db, runs)
        for table in _RUN_KEYS:
            checksum = checksum.changed(table, gone[table], written[table])
        state = _with_runs(state, _runs(written), known=gone["runs"])

    _write_events(db, after.events[len(state.events) :])
    events = _rows(db, "events", "rowid > ?", [checksum.last_rowid("events")])
    checksum = checksum.changed("events", (), events)
    state = replace(state, events=state.events + _events(events))

    _check(state)
    _write_checksum(db, checksum)
    return Stored(state, checksum)


def _with_runs(state: State, runs: Sequence[Run], known: Rows) -> State:
    """In the file's order. Those that were not `known` are added."""
    state = state.with_runs(runs)
    if new := tuple(run for run in runs if run.id not in known):
        return replace(state, runs=tuple(sorted(state.runs + new, key=attrgetter("id"))))
    return state


def _write_whole(db: sqlite3.Connection, state: State) -> None:
    for number, statements in _STEPS.items():
        for statement in statements if version(db) < number else ():
            db.execute(statement)
    db.execute(f"PRAGMA user_version = {FORMAT_VERSION}")
    db.execute("REPLACE INTO setup VALUES (1, ?)", [_json(state.setup)])
    _write_runs(db, state.runs)
    db.execute("DELETE FROM events")
    _write_events(db, state.events)
    _write_checksum(db, Checksum.of({name: _rows(db, name) for name in _TABLES}))


def _write_runs(db: sqlite3.Connection, runs: Sequence[Run]) -> None:
    """In place of their old rows."""
    columns = []
    for name in _RUN_FIELDS:
        values = map(attrgetter(name), runs)
        columns.append(map(msgspec.json.encode, values) if name in _JSON_FIELDS else values)
    places = ", ".join("CAST(? AS TEXT)" if name in _JSON_FIELDS else "?" for name in _RUN_FIELDS)
    db.executemany(f"REPLACE INTO runs VALUES ({places})", zip(*columns, strict=True))
    for table in ("measurements", "predictions"):
        db.execute(f"DELETE FROM {table} WHERE run IN {_IDS}", [_ids(runs)])
    db.executemany(
        "INSERT INTO measurements VALUES (?, ?, ?, ?)",
        ((r.id, result, m.typed, m.value) for r in runs for result, m in r.results.items()),
    )
    db.executemany(
        "INSERT INTO predictions VALUES (?, ?, ?, ?, ?)",
        ((r.id, result, *astuple(p)) for r in runs for result, p in r.predictions.items()),
    )


def _write_events(db: sqlite3.Connection, events: Sequence[Event]) -> None:
    db.executemany("INSERT INTO events VALUES (NULL, ?, ?, ?, ?)", map(astuple, events))


def _write_checksum(db: sqlite3.Connection, checksum: Checksum) -> None:
    db.execute("REPLACE INTO checksum VALUES (1, ?)", [checksum.sha256()])


def _json(value: object) -> str:
    return msgspec.json.encode(value).decode()


def _ids(runs: Sequence[Run]) -> str:
    return _json([run.id for run in runs])


def _rows(
    db: sqlite3.Connection, table: str, where: str = "1", values: Sequence[object] = ()
) -> dict[int, Any]:
    rows = db.execute(f"SELECT rowid, * FROM {table} WHERE {where} ORDER BY rowid", values)
    return {row[0]: row[1:] for row in rows}


def _rows_of_runs(db: sqlite3.Connection, runs: Sequence[Run]) -> dict[str, Rows]:
    ids = [_ids(runs)]
    return {table: _rows(db, table, f"{key} IN {_IDS}", ids) for table, key in _RUN_KEYS.items()}


def _check(state: State) -> None:
    state.setup.check()
    if not state.setup.is_sound():
        raise ValueError("the settings contradict each other")
    if any(e.undoes is not None and not 0 <= e.undoes < i for i, e in enumerate(state.events)):
        raise ValueError("an event undoes a later one")
