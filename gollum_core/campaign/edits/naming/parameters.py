"""Renaming and deleting a parameter."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import TypeVar

from gollum_core.campaign.columns.parameters import parameter_named, parameters_of
from gollum_core.campaign.columns.template import with_placeholder_renamed, without_placeholders
from gollum_core.campaign.edits.columns import set_role
from gollum_core.campaign.edits.parameters import check_new_name
from gollum_core.campaign.edits.rules import with_rules
from gollum_core.campaign.history.events import changes_of
from gollum_core.campaign.records.plans import AtMost, Exclusion, Rule
from gollum_core.campaign.records.setup import Column, Treatment
from gollum_core.campaign.records.state import State, discard_drafts
from gollum_core.campaign.space.inferred_rules import sheet_ties
from gollum_core.campaign.space.rules import names_in
from gollum_core.campaign.weighing.units import unit_of
from gollum_core.errors import InputError
from gollum_core.sheets.cells.amounts import named_unit
from gollum_core.sheets.table import Sheet, tidy
from gollum_core.utils.wording import counted

T = TypeVar("T")
Described = TypeVar("Described", Column, Treatment)


def rename_parameter(state: State, name: str, new: str) -> State:
    parameter, setup = parameter_named(state, name), state.setup
    if (new := tidy(new)) == name:
        return state
    check_new_name(state, new)
    if any(reagent.name == new for reagent in setup.reagents):
        raise InputError(f"A reagent on the Plate page is called “{new}” already.")
    unit = parameter.unit or parameter.header_unit
    if unit and named_unit(new) not in ("", unit, parameter.header_unit):
        raise InputError(
            f"The amounts of “{name}” are in {unit}, so its name cannot say otherwise."
        )

    after = _following(state, name, new)
    if parameter.header_unit and not named_unit(new):
        after = after.with_column(new, unit=parameter.header_unit)
    after = with_rules(after, [_renamed_rule(rule, name, new) for rule in setup.rules()])
    columns = tuple(_renamed_column(column, name, new) for column in after.setup.columns)
    after = after.with_setup(
        columns=columns,
        template=with_placeholder_renamed(setup, name, new),
        answers=dict(_renamed_answer(*each, name, new) for each in setup.answers.items()),
    )
    _check_doses(state, after)
    return after.with_setup(kept_ties=_kept_ties(state, after, name, new))


def _check_doses(before: State, after: State) -> None:
    """A header may be all that says how a reagent is dosed, as in `water (% v/v)`."""
    for old, new in zip(before.setup.reagents, after.setup.reagents, strict=True):
        if (unit := unit_of(before, old)) != unit_of(after, new):
            raise InputError(f"“{old.name}” is dosed in {unit}. Keep that unit in the new name.")


def _renamed_answer(key: str, word: str, name: str, new: str) -> tuple[str, str]:
    """Keys name columns, as in `unit of water`. `water is % v/v of` has one for its answer too."""
    if key.endswith((f" of {name}", f" in {name}")):
        key = key.removesuffix(name) + new
    if key.startswith(f"{name} is "):
        key = new + key.removeprefix(name)
    return key, new if word == name and key.endswith(" of") else word


def _kept_ties(before: State, after: State, name: str, new: str) -> dict[str, bool]:
    """A link's key holds the names of its parameters."""
    if not before.setup.kept_ties:
        return {}
    keys = {
        tuple(_renamed_rule(rule, name, new) for rule in tie.rules): tie.key
        for tie in sheet_ties(before, parameters_of(before))
    }
    kept = dict(before.setup.kept_ties)
    for tie in sheet_ties(after, parameters_of(after)):
        if keys.get(tie.rules) in kept:
            kept[tie.key] = kept.pop(keys[tie.rules])
    return kept


def _renamed_rule(rule: Rule, name: str, new: str) -> Rule:
    if not isinstance(rule, Exclusion):
        return replace(rule, parameters=_each(rule.parameters, name, new))
    clauses = (replace(c, parameter=new) if c.parameter == name else c for c in rule.clauses)
    return Exclusion(tuple(clauses))


def _renamed_column(column: Column, name: str, new: str) -> Column:
    former = column.former and _with_source_renamed(column.former, name, new)
    return replace(_with_source_renamed(column, name, new), former=former)


def _with_source_renamed(column: Described, name: str, new: str) -> Described:
    if column.follows == name:
        column = replace(column, follows=new)
    if formula := column.formula:
        column = replace(
            column, formula=replace(formula, columns=_each(formula.columns, name, new))
        )
    return column


def why_parameter_stays(state: State, name: str) -> str | None:
    """Why deleting it comes down to ignoring it, if it does."""
    parameter_named(state, name)
    kept = [run for run in state.runs if run.sheet_row or run.stage not in ("draft", "replaced")]
    if uses := sum(bool(run.cells.get(name)) for run in kept):
        return (
            f"It is in {counted(uses, 'row')} of the record, so it can only be ignored. "
            "The Data page can make it a parameter again."
        )
    return None


def delete_parameter(state: State, name: str) -> State:
    """The drafts are set aside. A parameter that the record has is ignored instead."""
    setup = state.setup
    followers = [column.name for column in setup.columns if column.follows == name]
    stays = why_parameter_stays(state, name)
    if state.runs and setup.named("parameter") == [name]:
        raise InputError(f"“{name}” is the only parameter. Add another one first.")
    state = state.with_setup(template=without_placeholders(setup, [name, *followers]))
    if stays:
        return set_role(state, name, "ignored")
    rules = [rule for rule in setup.rules() if name not in names_in(rule)]
    for rule in setup.at_most:
        others = _each(rule.parameters, name, None)
        if len(others) > rule.count:
            rules.append(AtMost(others, rule.count))
    return with_rules(_following(discard_drafts(state), name, None), rules)


def _following(state: State, name: str, new: str | None) -> State:
    """The column and all that is kept under its name get the new one or, without one, go."""
    setup, plate = state.setup, state.setup.plate
    columns = list(setup.columns)
    place = columns.index(setup.column(name))
    columns[place : place + 1] = [replace(columns[place], name=new)] if new else []
    reagents = [replace(r, amount_from=new) if r.amount_from == name else r for r in setup.reagents]
    runs = tuple(
        replace(
            run,
            cells=_keyed(run.cells, name, new),
            doses=run.doses and _keyed(run.doses, name, new),
            uploaded=_keyed(run.uploaded, name, new),
        )
        for run in state.runs
    )
    return replace(state, runs=runs).with_setup(
        columns=tuple(columns),
        goal_candidates=_each(setup.goal_candidates, name, new),
        rejected=tuple(_keyed(cells, name, new) for cells in setup.rejected),
        plate=replace(
            plate,
            holds=_keyed(plate.holds, name, new),
            most_levels=_keyed(plate.most_levels, name, new),
        ),
        reagents=tuple(
            replace(reagent, name=called)
            for reagent in reagents
            for called in _each([reagent.name], name, new)
        ),
        background=tuple(
            replace(b, cells=_keyed(b.cells, name, new), smiles=_keyed(b.smiles, name, new))
            for b in setup.background
        ),
    )


def _each(names: Iterable[str], name: str, new: str | None) -> tuple[str, ...]:
    return tuple(filter(None, (new if each == name else each for each in names)))


def _keyed(values: Mapping[str, T], name: str, new: str | None) -> dict[str, T]:
    renamed = {new if key == name else key: value for key, value in values.items()}
    return {key: value for key, value in renamed.items() if key is not None}


def with_present_names(state: State, sheet: Sheet) -> Sheet:
    """A run sheet from before a parameter was renamed, as it would be exported now."""
    present, headers = {column.name for column in state.setup.columns}, list(sheet.headers)
    if set(state.setup.named("parameter")) <= set(headers):
        return sheet
    for former, name in _present_names(state).items():
        if former in headers and former not in present and name in present - set(headers):
            # The amounts to add are headed `ligand: add (mg)`.
            headers = [
                name + each.removeprefix(former)
                if each == former or each.startswith(f"{former}: ")
                else each
                for each in headers
            ]
    return replace(sheet, headers=tuple(headers))


def _present_names(state: State) -> dict[str, str]:
    """By each former name in the history, what that column is called now."""
    names: dict[str, str] = {}
    for event in state.events:
        if not event.changes or '["setup","","columns"]' not in event.changes:
            continue
        for fact, old, new in changes_of(event):
            if fact == ("setup", "", "columns") and len(old) == len(new):
                now = {was: name for was, name in zip(old, new, strict=True) if was != name}
                names = {former: now.get(name, name) for former, name in names.items()} | now
    return names
