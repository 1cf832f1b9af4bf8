"""A campaign as one SQLite file. `docs/campaign-file.md` describes the format."""

import json
import sqlite3
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import asdict, astuple, replace
from datetime import UTC, datetime
from pathlib import Path

from gollum_core.campaign.records import (
    Column,
    Event,
    Goal,
    Measurement,
    Prediction,
    Run,
    Setup,
    State,
)
from gollum_core.errors import GollumError, InputError

FORMAT_VERSION = 2
_APPLICATION_ID = int.from_bytes(b"GoLM")
_SCHEMA = f"""
PRAGMA application_id = {_APPLICATION_ID};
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

Edit = Callable[[State], State]


def logged(state: State, text: str) -> State:
    now = datetime.now(UTC).isoformat(timespec="seconds")
    return replace(state, events=(*state.events, Event(now, text)))


def save(path: Path, state: State) -> None:
    """Write the whole campaign. The file is either the old one or the new one, never between."""
    if path.is_file() and path.stat().st_size:
        # Only a campaign that this version can read may be written over.
        with _transaction(path, "BEGIN"):
            pass
    try:
        with tempfile.TemporaryDirectory(dir=path.parent) as folder:
            draft = Path(folder) / "campaign"
            with closing(sqlite3.connect(draft)) as db, db:
                db.executescript(_SCHEMA)
                _write(db, state, state.runs, state.events)
            draft.replace(path)
    except (OSError, sqlite3.Error) as error:
        raise GollumError(f"The campaign could not be saved to {path}: {error}.") from error


def load(path: Path) -> State:
    with _transaction(path, "BEGIN") as db:
        return _read(db)


def peek(path: Path) -> tuple[str, int, str]:
    """The name, the number of changes so far and the time of the last, without reading the runs."""
    with _transaction(path, "BEGIN") as db:
        query = "SELECT (SELECT json FROM setup), count(*), max(time) FROM events"
        setup, changes, time = db.execute(query).fetchone()
        return _read_setup(setup).name, changes, time or ""


def update(path: Path, edit: Edit, event: str) -> State:
    """Apply a change to the file's present state, as one transaction."""
    with _transaction(path, "BEGIN IMMEDIATE") as db:
        before = _read(db)
        after = edit(before)
        if after == before:
            return before
        after = logged(after, event)
        old = {run.id: run for run in before.runs}
        changed = [run for run in after.runs if old.get(run.id) != run]
        _write(db, after, changed, after.events[len(before.events) :])
        return after


@contextmanager
def _transaction(path: Path, begin: str) -> Iterator[sqlite3.Connection]:
    if not path.is_file():
        raise InputError(f"There is no campaign file at {path}.")
    try:
        with closing(sqlite3.connect(path, timeout=30, isolation_level=None)) as db:
            db.execute(begin)
            if db.execute("PRAGMA application_id").fetchone()[0] != _APPLICATION_ID:
                raise InputError(f"{path.name} is not a campaign file.")
            if db.execute("PRAGMA user_version").fetchone()[0] > FORMAT_VERSION:
                raise InputError(f"{path.name} was saved by a newer GOLLuM Lab. Update to open it.")
            yield db
            db.execute("COMMIT")
    except sqlite3.OperationalError as error:
        raise GollumError(f"{path.name} could not be read or saved: {error}.") from error
    except sqlite3.DatabaseError as error:
        raise InputError(f"{path.name} is damaged, or is not a campaign file.") from error


@contextmanager
def _decoding() -> Iterator[None]:
    try:
        yield
    except (ValueError, TypeError, KeyError) as error:
        raise sqlite3.DatabaseError from error


def _read_setup(text: str) -> Setup:
    with _decoding():
        fields = json.loads(text)
        fields["columns"] = tuple(
            Column(**{**column, "settings": tuple(column["settings"] or ()) or None})
            for column in fields["columns"]
        )
        fields["goal"] = Goal(**fields["goal"])
        fields["sheet_notes"] = tuple(fields["sheet_notes"])
        return Setup(**fields)


def _read(db: sqlite3.Connection) -> State:
    results: defaultdict[int, dict[str, Measurement]] = defaultdict(dict)
    for run, result, *fields in db.execute("SELECT * FROM measurements"):
        results[run][result] = Measurement(*fields)
    predictions: defaultdict[int, dict[str, Prediction]] = defaultdict(dict)
    for run, result, *fields in db.execute("SELECT * FROM predictions"):
        predictions[run][result] = Prediction(*fields)
    with _decoding():
        runs = tuple(
            Run(run, stage, json.loads(cells), row, plate, well, results[run], predictions[run])
            for run, stage, cells, row, plate, well in db.execute("SELECT * FROM runs ORDER BY id")
        )
    events = tuple(Event(*row) for row in db.execute("SELECT time, text FROM events ORDER BY id"))
    return State(_read_setup(db.execute("SELECT max(json) FROM setup").fetchone()[0]), runs, events)


def _write(
    db: sqlite3.Connection, state: State, runs: Sequence[Run], events: Sequence[Event]
) -> None:
    # Version 1 differs only in lacking settings, which were read as their defaults.
    db.execute(f"PRAGMA user_version = {FORMAT_VERSION}")
    db.execute("REPLACE INTO setup VALUES (1, ?)", [json.dumps(asdict(state.setup))])
    db.executemany(
        "REPLACE INTO runs VALUES (?, ?, ?, ?, ?, ?)",
        [(r.id, r.stage, json.dumps(dict(r.cells)), r.sheet_row, r.plate, r.well) for r in runs],
    )
    db.executemany(
        "REPLACE INTO measurements VALUES (?, ?, ?, ?)",
        [(r.id, result, *astuple(m)) for r in runs for result, m in r.results.items()],
    )
    db.executemany("DELETE FROM predictions WHERE run = ?", [(run.id,) for run in runs])
    db.executemany(
        "INSERT INTO predictions VALUES (?, ?, ?, ?, ?)",
        [(r.id, result, *astuple(p)) for r in runs for result, p in r.predictions.items()],
    )
    db.executemany("INSERT INTO events (time, text) VALUES (?, ?)", map(astuple, events))
