"""Renaming and deleting a level, and how all that refers to a name follows it."""

from collections.abc import Callable
from dataclasses import replace

from gollum_core.campaign.edits.levels import retyped
from gollum_core.campaign.edits.parameters import MAX_NAME, known_level, set_available
from gollum_core.campaign.edits.rules import with_rules
from gollum_core.campaign.levels.parameters import BLANK, Parameter, level_marks
from gollum_core.campaign.records.plans import Exclusion, Rule
from gollum_core.campaign.records.renaming import Fate, follow, follow_keys
from gollum_core.campaign.state import Run, State
from gollum_core.errors import InputError
from gollum_core.sheets.table import tidy
from gollum_core.utils.wording import counted


def can_rename(parameter: Parameter, level: str) -> bool:
    """Another number would be another experiment."""
    return level != BLANK and (not parameter.numeric or level in parameter.words)


def rename_level(state: State, name: str, level: str, new: str) -> State:
    """The former name goes on counting as the level, so that an older run sheet still merges."""
    parameter, level = known_level(state, name, level)
    if not can_rename(parameter, level):
        raise InputError(f"“{level}” is an amount, so it has no name to change. Add another level.")
    new = tidy(new)
    if not 0 < len(new) <= MAX_NAME:
        raise InputError(f"A level needs a name, of at most {MAX_NAME} characters.")
    if new == level:
        return state
    if (other := parameter.level(new)) != level and other in parameter.levels:
        raise InputError(f"“{name}” has “{other}” already. Merge the two on the Data page instead.")
    if parameter.numeric and parameter.number(new) is not None:
        raise InputError(f"“{level}” is a word for an amount. Change its number on the Data page.")

    def fate(cell: str) -> str:
        return new if cell and parameter.level(cell) == level else cell

    aliases = state.setup.column(name).aliases
    formers = {cell for cell, known in parameter.known_cells.items() if known == level} | {level}
    aliases = {cell: fate(alias) for cell, alias in aliases.items()} | dict.fromkeys(formers, new)
    aliases.pop(new, None)
    after = _following(state, name, fate).with_column(name, aliases=aliases)
    after = after.with_runs([_renamed(run, name, fate) for run in after.runs])
    after = retyped(state, after, name)
    renamed = after.parameter(name)
    # A level that is a SMILES is its own structure, which a name is not.
    # A match by name does not pass to the new one, which may well be another substance.
    had, has = ({**p.matcher.smiles, **p.matcher.typed} for p in (parameter, renamed))
    lost = {fate(k): v for k, v in had.items() if has.get(fate(k)) != v}
    return after.with_column(name, smiles={**after.setup.column(name).smiles, **lost})


def _renamed(run: Run, name: str, fate: Callable[[str], str]) -> Run:
    if (cell := run.cells.get(name)) and fate(cell) != cell:
        run = replace(run, cells={**run.cells, name: fate(cell)})
    if run.doses and (dose := run.doses.get(name)) and fate(dose.level) != dose.level:
        run = replace(run, doses={**run.doses, name: replace(dose, level=fate(dose.level))})
    return run


def why_level_stays(state: State, name: str, level: str) -> str | None:
    """Why deleting it comes down to withdrawing it, if it does."""
    parameter, level = known_level(state, name, level)
    cells = [run.cells.get(name, BLANK) for run in state.runs if run.is_on_record]
    alike = {cell for cell in set(cells) if parameter.level(cell) == level}
    if uses := sum(cell in alike for cell in cells):
        return f"It is in {counted(uses, 'row')} of the record, so it can only be withdrawn."
    return None


def delete_level(state: State, name: str, level: str) -> State:
    """Drafts that have it are set aside. A level that the record has is withdrawn instead."""
    parameter, level = known_level(state, name, level)
    if why_level_stays(state, name, level):
        return set_available(state, name, level, False)
    if parameter.span:
        raise InputError(f"“{name}” is a range. Change its ends, or exclude amounts with a rule.")
    if set(parameter.choices) <= {level}:
        raise InputError(f"“{level}” is the last level of “{name}”. Delete the parameter instead.")

    def fate(cell: str) -> str | None:
        return None if parameter.level(cell) == level else cell

    drafts = [run for run in state.with_status("draft") if fate(run.cells.get(name, "")) is None]
    column = state.setup.column(name)
    aliases = {cell: alias for cell, alias in column.aliases.items() if fate(alias) is not None}
    settings = tuple(n for n in column.settings or () if parameter.level_at(n) != level)
    after = _following(state.with_runs(map(Run.set_aside, drafts)), name, fate)
    after = after.with_column(name, aliases=aliases, settings=settings or None)
    return after if column.numeric else retyped(state, after, name)


def _following(state: State, name: str, fate: Fate) -> State:
    """All of the setup that names a level of this parameter."""
    setup, column = state.setup, state.setup.column(name)
    pairs = (sorted(follow(pair, fate)) for pair in column.kept_apart)
    state = state.with_column(
        name,
        kept_apart=tuple(tuple(pair) for pair in pairs if len(pair) == 2),
        numbers=follow_keys(column.numbers, fate),
        added=follow(column.added, fate),
        withdrawn=follow(column.withdrawn, fate),
        given=column.given and fate(column.given),
        smiles=follow_keys(column.smiles, fate),
        prices=follow_keys(column.prices, fate),
        substances=follow_keys(column.substances, fate),
        marks=follow_keys(level_marks(state.parameter(name), column), fate),
    )
    for other in setup.columns:
        if other.filled and other.follows == name:
            state = state.with_column(other.name, filled=follow_keys(other.filled, fate))
    reagents = [r.with_levels_renamed(fate) if r.name == name else r for r in setup.reagents]
    rejected = [
        {**cells, name: fate(cells[name])} if name in cells else cells
        for cells in setup.rejected
        if fate(cells.get(name, BLANK)) is not None
    ]

    def stays(cell: str) -> str:
        """Another campaign's runs keep a level that this one deletes."""
        return fate(cell) or cell

    background = []
    for source in setup.background:
        if name in source.cells:
            cells = {**source.cells, name: follow(source.cells[name], stays)}
            smiles = dict(source.smiles)
            if name in smiles:
                smiles[name] = follow_keys(smiles[name], stays)
            source = replace(source, cells=cells, smiles=smiles)
        background.append(source)
    state = with_rules(state, filter(None, (_rule(rule, name, fate) for rule in setup.rules())))
    return state.with_setup(
        plate=setup.plate.with_levels_renamed(name, fate),
        reagents=tuple(reagents),
        rejected=tuple(rejected),
        background=tuple(background),
    )


def _rule(rule: Rule, name: str, fate: Fate) -> Rule | None:
    """None for a rule that has nothing left to exclude."""
    if not isinstance(rule, Exclusion):
        return rule
    clauses = []
    for clause in rule.clauses:
        if clause.parameter != name or not clause.levels:
            clauses.append(clause)
        elif levels := follow(clause.levels, fate):
            clauses.append(replace(clause, levels=levels))
        elif not clause.negated:
            return None
    return Exclusion(tuple(clauses)) if clauses else None
