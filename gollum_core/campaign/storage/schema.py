"""A campaign's tables in SQLite. `docs/campaign-file.md` describes the format."""

import hashlib
import json
import sqlite3
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import astuple
from typing import Any

import msgspec

from gollum_core.campaign.records.setup import Setup
from gollum_core.campaign.records.state import Event, Run, State
from gollum_core.campaign.storage import migrations

FORMAT_VERSION = 4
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
# Version 2 only added settings, which version 1 reads as their defaults.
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
_RUN_FIELDS = (
    "id",
    "stage",
    "cells",
    "sheet_row",
    "plate",
    "well",
    "per_row",
    "kind",
    "pinned",
    "excluded",
    "doses",
    "uploaded",
)
_JSON_FIELDS = ("cells", "doses", "uploaded")
_EVENT_FIELDS = ("time", "text", "changes", "undoes")
_TABLES = ("setup", "runs", "measurements", "predictions", "events")


def create(db: sqlite3.Connection, state: State) -> None:
    db.executescript(_FIRST_TABLES)
    write(db, state, state.runs, state.events)


def version(db: sqlite3.Connection) -> int:
    return int(db.execute("PRAGMA user_version").fetchone()[0])


def read_setup(db: sqlite3.Connection) -> Setup:
    fields = json.loads(db.execute("SELECT max(json) FROM setup").fetchone()[0])
    if version(db) < 4:
        fields = migrations.with_kinds(fields)
    return msgspec.convert(fields, Setup, str_keys=True)


def read(db: sqlite3.Connection) -> State:
    """Raises ValueError, TypeError or KeyError where the tables make no campaign."""
    tables = _rows(db)
    # A damaged version number must not switch the check off.
    sealed = version(db) >= 3 or db.execute("PRAGMA table_info(checksum)").fetchall()
    if sealed and db.execute("SELECT sha256 FROM checksum").fetchall() != [(_checksum(tables),)]:
        raise ValueError("wrong checksum")
    widened = len(db.execute("PRAGMA table_info(runs)").fetchall()) == len(_RUN_FIELDS)
    if (sealed and version(db) < 3) or widened != (version(db) >= 4):
        raise ValueError("wrong version")

    results: defaultdict[int, dict[str, object]] = defaultdict(dict)
    for run, result, *fields in tables["measurements"]:
        results[run][result] = dict(zip(("typed", "value"), fields, strict=True))
    predictions: defaultdict[int, dict[str, object]] = defaultdict(dict)
    for run, result, *fields in tables["predictions"]:
        predictions[run][result] = dict(zip(("value", "lower", "upper"), fields, strict=True))
    runs = [
        {
            **{
                name: msgspec.json.decode(value) if name in _JSON_FIELDS else value
                for name, value in zip(_RUN_FIELDS, row, strict=False)
            },
            "results": results[row[0]],
            "predictions": predictions[row[0]],
        }
        for row in tables["runs"]
    ]
    events = [dict(zip(_EVENT_FIELDS, row[1:], strict=False)) for row in tables["events"]]
    # This checks every type. Not being strict, it takes SQLite's 0 and 1 as booleans.
    whole = {"setup": read_setup(db), "runs": runs, "events": events}
    state = msgspec.convert(whole, State, strict=False)
    _check(state)
    return state if version(db) >= 4 else migrations.upgraded(state)


def write(
    db: sqlite3.Connection, state: State, runs: Sequence[Run], events: Sequence[Event]
) -> None:
    """Store the setup, these `runs` in place of their old rows, and these further `events`."""
    if version(db) < FORMAT_VERSION:
        for statement in (*(_TO_VERSION_3 if version(db) < 3 else ()), *_TO_VERSION_4):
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
