"""A campaign's tables in SQLite. `docs/campaign-file.md` describes the format."""

import hashlib
import json
import sqlite3
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import astuple, dataclass, fields
from typing import Any

import msgspec

from gollum_core.campaign.records.setup import Setup
from gollum_core.campaign.state import Event, Run, State
from gollum_core.campaign.storage import migrations
from gollum_core.errors import InputError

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
_SETUP = "SELECT max(json) FROM setup"


@dataclass
class Glance:
    """What can be told of a campaign without decoding its settings and runs."""

    name: str
    deleted: bool = False
    changes: int = 0
    changed: str = ""


@contextmanager
def _decoding() -> Iterator[None]:
    """Tables that make no campaign count as a damaged database."""
    try:
        yield
    except (ValueError, TypeError, KeyError) as error:
        raise sqlite3.DatabaseError from error


def create(db: sqlite3.Connection, state: State) -> None:
    db.executescript(_FIRST_TABLES)
    write(db, state, state.runs, state.events)


def version(db: sqlite3.Connection) -> int:
    return int(db.execute("PRAGMA user_version").fetchone()[0])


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


@_decoding()
def read(db: sqlite3.Connection) -> State:
    tables = _rows(db)
    # A damaged version number must not switch the check off.
    sealed = version(db) >= 3 or db.execute("PRAGMA table_info(checksum)").fetchall()
    if sealed and db.execute("SELECT sha256 FROM checksum").fetchall() != [(_checksum(tables),)]:
        raise ValueError("wrong checksum")
    widened = len(db.execute("PRAGMA table_info(runs)").fetchall()) == len(_RUN_FIELDS)
    if (sealed and version(db) < 3) or widened != (version(db) >= 4):
        raise ValueError("wrong version")

    results = _by_run(tables["measurements"], ("typed", "value"))
    predictions = _by_run(tables["predictions"], ("value", "lower", "upper"))
    runs = [dict(zip(_RUN_FIELDS, row, strict=False)) for row in tables["runs"]]
    for run in runs:
        run.update(results=results[run["id"]], predictions=predictions[run["id"]])
        for name in _JSON_FIELDS:
            if name in run:
                run[name] = msgspec.json.decode(run[name])
    events = [dict(zip(_EVENT_FIELDS, row[1:], strict=False)) for row in tables["events"]]
    setup = json.loads(db.execute(_SETUP).fetchone()[0])
    if version(db) < 4:
        setup = migrations.with_kinds(setup)
    whole = {"setup": msgspec.convert(setup, Setup, str_keys=True), "runs": runs, "events": events}
    # This checks every type. Not being strict, it takes SQLite's 0 and 1 as booleans.
    state = msgspec.convert(whole, State, strict=False)
    _check(state)
    if version(db) < 4:
        state = migrations.upgraded(state)
    if version(db) < 5:
        state = migrations.with_all_fields(state)
    return state if version(db) >= 7 else migrations.with_ranges(state)


def _by_run(rows: list[Any], names: Sequence[str]) -> defaultdict[int, dict[str, object]]:
    """By run and result, the further cells of each row under these names."""
    found: defaultdict[int, dict[str, object]] = defaultdict(dict)
    for run, result, *cells in rows:
        found[run][result] = dict(zip(names, cells, strict=True))
    return found


def write(
    db: sqlite3.Connection, state: State, runs: Sequence[Run], events: Sequence[Event]
) -> None:
    """Store the setup, these `runs` in place of their old rows, and these further `events`."""
    if version(db) < FORMAT_VERSION:
        for number, statements in _STEPS.items():
            for statement in statements if version(db) < number else ():
                db.execute(statement)
        # Reading an earlier version can change any row.
        db.execute("DELETE FROM events")
        runs, events = state.runs, state.events
    db.execute(f"PRAGMA user_version = {FORMAT_VERSION}")
    db.execute("REPLACE INTO setup VALUES (1, ?)", [_json(state.setup)])
    db.executemany(
        "REPLACE INTO runs VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", map(_run_row, runs)
    )
    for table in ("measurements", "predictions"):
        db.executemany(f"DELETE FROM {table} WHERE run = ?", ((run.id,) for run in runs))
    db.executemany(
        "INSERT INTO measurements VALUES (?, ?, ?, ?)",
        ((r.id, result, m.typed, m.value) for r in runs for result, m in r.results.items()),
    )
    db.executemany(
        "INSERT INTO predictions VALUES (?, ?, ?, ?, ?)",
        ((r.id, result, *astuple(p)) for r in runs for result, p in r.predictions.items()),
    )
    db.executemany("INSERT INTO events VALUES (NULL, ?, ?, ?, ?)", map(astuple, events))
    db.execute("REPLACE INTO checksum VALUES (1, ?)", [_checksum(_rows(db))])


def _run_row(run: Run) -> list[object]:
    values = ((name, getattr(run, name)) for name in _RUN_FIELDS)
    return [_json(value) if name in _JSON_FIELDS else value for name, value in values]


def _json(value: object) -> str:
    return msgspec.json.encode(value).decode()


def _rows(db: sqlite3.Connection) -> dict[str, list[Any]]:
    return {name: db.execute(f"SELECT * FROM {name} ORDER BY rowid").fetchall() for name in _TABLES}


def _checksum(tables: dict[str, list[Any]]) -> str:
    """SQLite notices a broken page, but not a changed digit."""
    return hashlib.sha256(json.dumps(list(tables.values())).encode()).hexdigest()


def _check(state: State) -> None:
    state.setup.check()
    if not state.setup.is_sound():
        raise ValueError("the settings contradict each other")
    if any(e.undoes is not None and not 0 <= e.undoes < i for i, e in enumerate(state.events)):
        raise ValueError("an event undoes a later one")
