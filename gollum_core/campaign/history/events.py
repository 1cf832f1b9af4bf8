"""The list of a campaign's changes, and undoing any of them.

A state is a set of facts, such as one setting or one typed result. An event keeps the old and the
new value of each fact that it changed, and can be undone while those still have the new one.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any, NamedTuple

import msgspec

from gollum_core.campaign.history.backgrounds import tables_of, taken_back, without_shared
from gollum_core.campaign.history.undo_checks import hangs_together
from gollum_core.campaign.records.setup import Column, Setup
from gollum_core.campaign.results.numbers import read_results
from gollum_core.campaign.state import Event, Measurement, Run, State, per_state
from gollum_core.errors import InputError
from gollum_core.utils.garbage import uncollected
from gollum_core.utils.grouping import grouped

Fact = tuple[str, int | str, str]
"""The kind (`setup`, `column`, `run`, `cell` or `result`), the column or run, and the field."""
COLUMNS: Fact = ("setup", "", "columns")
"""The names of the columns, in their order."""
BACKGROUND: Fact = ("setup", "", "background")
"""Its old and new values are only the tables that went and those that came."""


class Change(NamedTuple):
    fact: Fact
    old: Any
    new: Any


def _plain(value: object) -> Any:
    return msgspec.json.decode(msgspec.json.encode(value))


def setup_facts(setup: Setup) -> dict[Fact, Any]:
    # A field that an earlier format lacked is only encoded once the record has been made anew.
    fields = _plain(replace(setup, columns=tuple(map(replace, setup.columns))))
    facts: dict[Fact, Any] = {
        ("column", column["name"], name): value
        for column in fields.pop("columns")
        for name, value in column.items()
    }
    fields["columns"] = [column.name for column in setup.columns]
    return facts | {("setup", "", name): value for name, value in fields.items()}


def run_facts(run: Run) -> dict[Fact, Any]:
    """A result's number is no fact of its own, since it follows from what was typed."""
    names = ("stage", "plate", "well", "per_row", "kind", "pinned", "excluded")
    facts: dict[Fact, Any] = {("run", run.id, name): getattr(run, name) for name in names}
    for name in ("predictions", "doses", "uploaded"):
        facts["run", run.id, name] = _plain(getattr(run, name))
    facts |= {("cell", run.id, name): cell for name, cell in run.cells.items()}
    return facts | {("result", run.id, name): m.typed for name, m in run.results.items()}


def _differences(old: Mapping[Fact, Any], new: Mapping[Fact, Any]) -> list[Change]:
    pairs = (Change(fact, old.get(fact), new.get(fact)) for fact in {**old, **new})
    return [change for change in pairs if change.old != change.new]


def _setup_changes(before: Setup, after: Setup) -> list[Change]:
    old, new = without_shared(before, after), without_shared(after, before)
    return _differences(setup_facts(old), setup_facts(new))


@uncollected()
def changes_between(before: State, after: State) -> list[Change]:
    found = _setup_changes(before.setup, after.setup)
    for earlier, run in after.changed_runs(before):
        # Undoing keeps a new run, as a replaced one, so that its ID is never given to another.
        old = earlier or _never_made(run)
        if old != run:
            found += _differences(run_facts(old), run_facts(run))
    return found


def logged(
    state: State, text: str, before: State | None = None, undoes: int | None = None
) -> State:
    """Add an event to the history. Given the state `before` it, the event can be undone."""
    changes = None
    if before is not None:
        changes = msgspec.json.encode(changes_between(before, state)).decode()
    now = datetime.now(UTC).isoformat(timespec="seconds")
    return replace(state, events=(*state.events, Event(now, text, changes, undoes)))


def _never_made(run: Run) -> Run:
    """A suggestion keeps its place, as any replaced one does, in case it is run after all."""
    return Run(run.id, "replaced", run.cells, plate=run.plate, well=run.well, per_row=run.per_row)


def changes_of(event: Event) -> list[Change]:
    try:
        return msgspec.json.decode(event.changes or "[]", type=list[Change])
    except msgspec.MsgspecError as error:
        raise damaged(event) from error


def damaged(event: Event) -> InputError:
    return InputError(f"The history of “{event.text}” is damaged.")


def led_to(earlier: State, state: State) -> bool:
    """Whether `state` is what became of `earlier`, so that it holds all of that or can undo to it.

    The histories alone do not tell: two campaigns that were started in one second share theirs.
    """
    shared = len(earlier.events)
    ids = {run.id for run in earlier.runs}
    runs = tuple(run for run in state.runs if run.id in ids)
    if state.events[:shared] != earlier.events or len(runs) < len(ids):
        return False
    since = [change for event in state.events[shared:] for change in changes_of(event)]
    first_values = {change.fact: change.old for change in reversed(since)}
    went = [table for fact, old, _ in since if fact == BACKGROUND for table in tables_of(old)]
    return all(
        all(table in went for table in tables_of(old))
        if fact == BACKGROUND
        else fact in first_values and first_values[fact] == old
        for fact, old, _ in changes_between(earlier, replace(state, runs=runs))
    )


def undone(events: Iterable[Event]) -> dict[int, int]:
    """The place of each event that stands undone, and that of the event that undid it."""
    found: dict[int, int] = {}
    for place, event in reversed(list(enumerate(events))):
        if event.undoes is not None and place not in found:
            found[event.undoes] = place
    return found


def standing(events: Sequence[Event]) -> list[int]:
    """The places of the changes that have not been undone, and are no undoing themselves."""
    gone = undone(events)
    return [
        place
        for place, event in enumerate(events)
        if event.changes and event.undoes is None and place not in gone
    ]


@per_state
def former_values(state: State) -> dict[Fact, list[Any]]:
    """What the changes that still stand have written over, blanks aside."""

    changes = (each for place in standing(state.events) for each in changes_of(state.events[place]))
    return grouped((change.fact, change.old) for change in changes if change.old)


def renamed_columns(old: Sequence[str], new: Sequence[str]) -> dict[str, str]:
    """The new name for each old one. A renamed column keeps its place."""
    if len(old) != len(new):
        return {}
    return {was: now for was, now in zip(old, new, strict=True) if was != now}


def last_undoable(state: State) -> int | None:
    """The latest change that still stands, so that undoing again goes further back."""
    return max(standing(state.events), default=None)


def undo(state: State, place: int) -> State:
    """Take back the event at this place in the history. That is an event too."""
    event = state.events[place]
    if not event.changes or place in undone(state.events):
        raise InputError(f"“{event.text}” has been undone already, or cannot be.")
    try:
        reverted = _reverted(state, changes_of(event))
    except (msgspec.MsgspecError, KeyError) as error:
        raise damaged(event) from error
    if reverted is None:
        raise InputError(
            f"“{event.text}” cannot be undone, since a later change builds on it. "
            "Undo that one first."
        )
    first = event
    again = False
    while first.undoes is not None:
        first = state.events[first.undoes]
        again = not again
    return logged(reverted, f"{'Redid' if again else 'Undid'}: {first.text}", state, place)


def _reverted(state: State, changes: list[Change]) -> State | None:
    touched = {change.fact[1] for change in changes}
    facts = setup_facts(state.setup)
    for run in state.runs:
        if run.id in touched:
            facts |= run_facts(run)
    entered = {fact[1] for fact, _, _ in changes if fact[0] == "result"}
    olds: dict[int | str, dict[Fact, Any]] = {}
    for fact, old, new in changes:
        if fact == BACKGROUND:
            tables = taken_back(state.setup.background, tables_of(old), tables_of(new))
            if tables is None:
                return None
            facts[fact] = _plain(tables)
            continue
        closed = fact[0] == "run" and (new, facts[fact]) == ("running", "closed")
        if closed and fact[1] in entered:
            # A fit has closed the run since. Without its result it counts as running again,
            # unless this very event brought it into the campaign.
            if old != "replaced":
                continue
        elif facts.get(fact) != new:
            if (fact[0], fact[2]) == ("run", "uploaded"):
                # It says what the last sheet held, and that is a later one now.
                continue
            return None
        olds.setdefault(fact[1], {})[fact] = old

    if _drops_later_settings(facts, changes):
        return None
    for own in olds.values():
        facts |= own
    setup = setup_from(facts)
    if setup.named("parameter") != state.setup.named("parameter"):
        state = state.without_drafts()
    runs = (with_facts(run, olds[run.id]) if run.id in olds else run for run in state.runs)
    names = renamed_columns([c.name for c in state.setup.columns], [c.name for c in setup.columns])
    reverted = replace(state, setup=setup, runs=tuple(_with_names(run, names) for run in runs))
    return read_results(reverted) if hangs_together(state, reverted) else None


def _drops_later_settings(facts: Mapping[Fact, Any], changes: Sequence[Change]) -> bool:
    """Whether a column that the event added or renamed has been given a further setting since."""
    new = {name for fact, old, now in changes if fact == COLUMNS for name in set(now) - set(old)}
    known, usual = {change.fact for change in changes}, _plain(Column("", "parameter"))
    return any(
        fact[0] == "column" and fact[1] in new and fact not in known and value != usual[fact[2]]
        for fact, value in facts.items()
    )


def _with_names(run: Run, names: Mapping[str, str]) -> Run:
    """A suggestion that came after the renaming may yet be run, and needs all of its cells."""
    if run.stage != "replaced" or not run.cells.keys() & names.keys():
        return run
    return replace(run, cells={names.get(name, name): cell for name, cell in run.cells.items()})


def _fields(facts: Mapping[Fact, Any], kind: str) -> dict[str, Any]:
    return {fact[2]: value for fact, value in facts.items() if fact[0] == kind}


def setup_from(facts: Mapping[Fact, Any]) -> Setup:
    fields = _fields(facts, "setup")
    columns: dict[object, dict[str, Any]] = {name: {} for name in fields["columns"]}
    for (kind, name, field), value in facts.items():
        if kind == "column" and name in columns:
            columns[name][field] = value
    return msgspec.convert(fields | {"columns": list(columns.values())}, Setup, str_keys=True)


def with_facts(run: Run, facts: Mapping[Fact, Any]) -> Run:
    fields = _plain(run) | _fields(facts, "run")
    fields["cells"] |= _fields(facts, "cell")
    fields["results"] |= {
        name: None if typed is None else _plain(Measurement(typed, None))
        for name, typed in _fields(facts, "result").items()
    }
    for part in ("cells", "results"):
        fields[part] = {name: value for name, value in fields[part].items() if value is not None}
    return msgspec.convert(fields, Run)


def check_unseen(seen: Setup, now: Setup, after: Setup, own: Mapping[Fact, Any]) -> list[Change]:
    """Refuse to write over a setting that changed since it was `seen`, unless by our `own` hand.

    Returns the changes from `now` to `after`.
    """
    changes = _setup_changes(now, after)
    shown = setup_facts(replace(seen, background=()))
    for fact, old, _ in changes:
        if fact != BACKGROUND and old not in (shown.get(fact), own.get(fact, shown.get(fact))):
            raise InputError(
                "This was changed in another tab meanwhile. The page now shows that change; "
                "make yours again to replace it."
            )
    return changes
