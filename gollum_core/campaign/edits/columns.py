"""The chemist's changes to a column: its role, and what its unclear result cells count as."""

from dataclasses import fields, replace

from gollum_core.campaign.records.plans import Goal
from gollum_core.campaign.records.setup import Column, Role, Treatment
from gollum_core.campaign.results.numbers import Enantiomer, read_results, rule_of
from gollum_core.campaign.roles.derived_columns import structure_owner
from gollum_core.campaign.roles.set_or_measured import as_parameter
from gollum_core.campaign.state import State
from gollum_core.errors import InputError
from gollum_core.sheets.cells.amounts import common_unit, write_amount
from gollum_core.sheets.table import tidy


def set_role(state: State, name: str, role: Role) -> State:
    """A column that gets its former role back is again what it was."""
    setup = state.setup
    before = setup.column(name)
    if before.role == role:
        return state.with_column(name, doubt=None)
    check_not_aimed(state, name)

    former, owners = before.former, setup.named("parameter")
    if former and former.role == role and (role != "structure" or former.follows in owners):
        state = treated(state, name, former).with_column(name, former=None)
    else:
        state = treated(state, name, _in_role(state, name, role))
        state = state.with_column(name, former=former or _treatment(before))
    for other in setup.columns:
        if other.follows == name and other.kind == "structure":
            # It waits for its parameter to come back.
            waiting = "structure" if role == "parameter" else "ignored"
            state = state.with_column(other.name, role=waiting)
    if "parameter" in (role, before.role):
        # Drafts were made for other parameters, and could not be run as written.
        state = state.without_drafts()
    return read_results(state.with_column(name, doubt=None))


def check_not_aimed(state: State, name: str) -> None:
    if name == state.setup.goal.result:
        raise InputError(f"“{name}” is the result to improve. Choose another one first.")
    if name in state.setup.aimed():
        raise InputError(f"“{name}” has a goal or a limit. Take that off on the Goals page first.")


def _in_role(state: State, name: str, role: Role) -> Column:
    cells = meant_cells(state, name)
    before = state.setup.column(name)
    if role == "parameter" and not any(cells) and not before.offered:
        raise InputError(f"“{name}” is empty, so it cannot be a parameter.")
    if role == "structure":
        return Column(name, role, "structure", follows=_structure_owner(state, name))
    if not cells:
        # A parameter that was typed in has no cells to get its settings back from.
        return replace(before, role=role)
    if role == "parameter":
        return as_parameter(name, cells, "chosen")
    constant = cells[0] if role == "ignored" and len(set(cells)) == 1 else None
    return Column(name, role, constant=constant or None)


def _structure_owner(state: State, name: str) -> str:
    others = [c for c in state.setup.columns if c.role == "parameter" and c.name != name]
    names = [name, *(column.name for column in others)]
    sheet = {each: meant_cells(state, each, with_added=False) for each in names}
    if (owner := structure_owner(name, sheet, others)) is None:
        raise InputError(
            f"“{name}” cannot be a structure: that takes one SMILES for each level of a "
            "parameter. A column of SMILES on its own can be a parameter."
        )
    return owner


def set_numeric(state: State, name: str, numeric: bool) -> State:
    """Treat a parameter as amounts, or as labels that happen to be numbers."""
    column = state.setup.column(name)
    if not numeric:
        return state.with_column(name, numeric=False, settings=None, span=None)
    numbers = as_parameter(name, meant_cells(state, name), column.kind)
    if column.role != "parameter" or not numbers.numeric:
        raise InputError(f"“{name}” is not a parameter that holds only numbers in one unit.")
    return treated(state, name, numbers)


def _treatment(column: Column | Treatment) -> Treatment:
    return Treatment(**{each.name: getattr(column, each.name) for each in fields(Treatment)})


def treated(state: State, name: str, like: Column | Treatment) -> State:
    """Change what a column is, and keep what the chemist has said about its cells."""
    return state.with_column(name, **vars(_treatment(like)))


def meant_cells(state: State, name: str, *, with_added: bool = True) -> list[str]:
    """The sheet's column, with merged levels and with numbers for the words that have one."""
    column = state.setup.column(name)
    typed = [run.cells.get(name, "") for run in state.runs if run.sheet_row]
    typed += column.added if with_added else ()
    merged = {cell: column.aliases.get(cell, cell) for cell in set(typed)}
    # Beside `30 min` and `2 h`, the number for `overnight` needs a unit.
    unit = common_unit(name, set(merged.values())) if column.numbers else ""
    amounts = {word.replace(" ", ""): write_amount(n, unit) for word, n in column.numbers.items()}
    meant = {cell: amounts.get(level.replace(" ", ""), level) for cell, level in merged.items()}
    return [meant[cell] for cell in typed]


def set_reading(state: State, result: str, typed: str, text: str) -> State:
    """Have a text count as a number, as `lost` or as `pending`. A blank goes back to the rule."""
    readings = dict(state.setup.column(result).readings)
    text = tidy(text)
    word = text.lower()
    if not text:
        readings.pop(typed, None)
    elif word in ("lost", "pending"):
        readings[typed] = "lost" if word == "lost" else "pending"
    else:
        rule = rule_of(state, result)
        plain = replace(rule.column, readings={})
        value = replace(rule, column=plain, mainly_ratios=False).signed(text)
        if value is None:
            raise InputError(f"“{text}” is not a number. Type one, or “lost”, or “pending”.")
        readings[typed] = value
    return read_results(state.with_column(result, readings=readings), [result])


def set_nd(state: State, result: str, is_zero: bool) -> State:
    return read_results(state.with_column(result, nd_is_zero=is_zero), [result])


def set_enantiomer(state: State, result: str, wanted: Enantiomer) -> State:
    aim = Goal(result, "min" if wanted == "negative" else "max")
    main, *others = (
        aim if g.result == result and g.target is None else g for g in state.setup.goals()
    )
    state = state.with_setup(goal=main, trade_offs=tuple(others))
    return read_results(state.with_column(result, either_sign=wanted == "either"), [result])
