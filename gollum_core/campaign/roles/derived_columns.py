"""Finds the columns that a parameter's level decides: structures, short names, descriptors."""

import math
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace

from gollum_core.campaign.records.setup import Column, ColumnKind
from gollum_core.campaign.roles.evidence import Cells
from gollum_core.campaign.roles.loose_links import LooseLinks
from gollum_core.campaign.roles.sums import constant_sums
from gollum_core.chemistry.structures import holds_smiles
from gollum_core.sheets.cells import headers
from gollum_core.sheets.cells.numbers import read_quantity

_CHANCE = 1e-4
"""A link holds where its p-value, under independent columns, is below this."""
_CHANCE_IF_NAMED = 0.02
"""Where the header holds the parameter's, as `Ligand Mr` does."""
_FEWEST_DESCRIPTORS = 3


def link_structures(columns: dict[str, Column], cells: Cells, free: Sequence[str]) -> None:
    for name in free:
        if named := structure_owner(name, cells, _other_parameters(columns, name)):
            columns[name] = Column(name, "structure", "structure", follows=named)


def link_followers(
    columns: dict[str, Column], cells: Cells, free: Sequence[str], ingredients: Collection[str]
) -> None:
    """Give each of the `free` columns that only restates a parameter to that parameter.

    The `ingredients` of a mixture take any amount, so they decide nothing and follow only a label.
    """
    varying = [name for name in cells if name in free or columns[name].role == "parameter"]
    places = {name: place for place, name in enumerate(varying)}
    # Replicates repeat every pairing, and so are no sign of a link.
    settings = [name for name in varying if columns[name].role != "result"]
    rows = dict(zip(_rows(cells, settings), _rows(cells, varying), strict=False))
    distinct = dict(zip(varying, zip(*rows.values(), strict=True), strict=False))
    if not distinct:
        return
    loose = LooseLinks(distinct)
    # From right to left, so that of two columns that say the same, the first is the parameter.
    for name in reversed(free):
        followers = [c for c in columns.values() if c.follows == name]
        if columns[name].formula or any(c.role == "structure" for c in [columns[name], *followers]):
            continue
        # The nearest column to the left comes first, after any whose name this one holds.
        owners = sorted(
            (c for c in _other_parameters(columns, name) if c.name not in ingredients),
            key=lambda c: (
                c.name.lower() not in name.lower(),
                (places[name] - places[c.name]) % len(varying),
            ),
        )
        numeric = all(read_quantity(cell) for cell in set(cells[name]) - {""})
        for owner in owners:
            if owner.numeric and name in ingredients:
                continue
            kind = _follows(columns[name], owner, distinct, loose, numeric=numeric)
            is_result = columns[name].role == "result"
            if kind and (not is_result or _decides(cells[owner.name], cells[name])):
                for each in [name, *(follower.name for follower in followers)]:
                    columns[each] = Column(each, "ignored", kind, follows=owner.name)
                break
    _link_descriptors(columns, distinct, [name for name in free if name not in ingredients])
    _doubt_recipes(columns, cells)
    _doubt_settings(columns)


def _doubt_settings(columns: dict[str, Column]) -> None:
    """Each solvent may have been tried at one temperature, without having to be."""
    for column in list(columns.values()):
        owner = columns.get(column.follows or "")
        if owner and owner.kind == "varies" and is_free_setting(column.name):
            columns[owner.name] = replace(owner, doubt=owner.doubt or "together or apart")


def is_free_setting(name: str) -> bool:
    """A temperature or a time, which can be set whatever the reagents."""
    dialled = headers.names_temperature(name) or headers.names_time(name)
    return dialled and headers.names_only_a_condition(name)


def _doubt_recipes(columns: dict[str, Column], cells: Cells) -> None:
    """Recipes that were each tried several times look like reagents with their descriptors."""
    for name, column in columns.items():
        unnamed = column.numeric and not headers.names_condition(name)
        may_be_recipe = unnamed or headers.may_name_recipe(name)
        if column.kind != "varies" or column.doubt or not may_be_recipe:
            continue
        followers = [c.name for c in columns.values() if c.follows == name and c.role == "ignored"]
        numbers = [_numbers(set(cells[each]) - {""}) for each in followers]
        amounts = [own for own in numbers if None not in own]
        if len(amounts) > 1 and all((number or 0) >= 0 for own in amounts for number in own):
            columns[name] = replace(column, doubt="together or apart")


def _rows(cells: Cells, names: Sequence[str]) -> Iterator[tuple[str, ...]]:
    return zip(*(cells[name] for name in names), strict=True)


def _other_parameters(columns: dict[str, Column], name: str) -> list[Column]:
    return [c for c in columns.values() if c.role == "parameter" and c.name != name]


def _follows(
    column: Column, owner: Column, cells: Cells, loose: LooseLinks, *, numeric: bool
) -> ColumnKind | None:
    name = column.name
    own, other = cells[name], cells[owner.name]
    if owner.offered or (owner.numeric and not numeric):
        return None
    # A blank in the parameter is one of its levels. One in this column may be an oversight.
    if not _decides(other, own, with_blanks=True):
        loosely = numeric and not owner.numeric and column.role != "result"
        return "mostly follows" if loosely and loose.nearly_decides(owner.name, name) else None
    if owner.numeric and constant_sums({name: _numbers(own), owner.name: _numbers(other)}):
        # Both are parameters, and the space keeps them tied.
        return None
    # Some ligands were screened in one solvent and the rest in another, which ties neither.
    related = bool(headers.words(name) & headers.words(owner.name) - {"%", "smiles", "name", "cas"})
    mutual = _decides(own, other)
    if headers.names_only_a_condition(name) and not related and not mutual:
        return None
    one_to_one = mutual and len(set(own) - {""}) > 1
    if headers.names_descriptor(name) and not owner.numeric and (related or one_to_one):
        return "follows" if sum(map(bool, own)) <= sum(map(bool, other)) else None
    describes = related and one_to_one and not owner.numeric and not headers.names_amount(name)
    return "follows" if is_beyond_chance(own, other, named=describes) else None


def _link_descriptors(columns: dict[str, Column], cells: Cells, free: Sequence[str]) -> None:
    """Numbers that come only in a few fixed sets describe a reagent that the sheet does not name.

    The column that tells most sets apart stands for that reagent, and the others follow it.
    """
    names = [name for name in free if columns[name].role == "parameter" and columns[name].numeric]
    sizes = {name: len(set(cells[name])) for name in names}
    for name in sorted(names, key=lambda name: -sizes[name]):
        rows = len(cells[name])
        if columns[name].role != "parameter" or not 2 < sizes[name] <= 0.8 * rows:
            continue
        decided = [
            other
            for other in names
            if other != name
            and columns[other].role == "parameter"
            and not headers.names_condition(other)
            and _decides(cells[name], cells[other], with_blanks=True)
        ]
        log_p = sum((rows - sizes[name]) * _log_collision(cells[other]) for other in decided)
        block = {each: _numbers(cells[each]) for each in [name, *decided]}
        if len(block) < _FEWEST_DESCRIPTORS or log_p > math.log(_CHANCE) or constant_sums(block):
            continue
        columns[name] = Column(name, "parameter", "varies", numeric=True)
        for other in columns.values():
            if other.name in decided or other.follows in decided:
                columns[other.name] = Column(other.name, "ignored", "follows", follows=name)


def structure_owner(name: str, cells: Cells, parameters: Sequence[Column]) -> str | None:
    """The parameter whose SMILES this column holds, by its header or by going one to one."""

    def stem(header: str) -> object:
        return headers.words(header) - {"smiles", "name"}, re.findall(r"\d+", header)

    if headers.names_structure(name):
        if owner := next((p.name for p in parameters if stem(p.name) == stem(name)), None):
            return owner
    elif not holds_smiles(cells[name]):
        return None
    for owner in (p.name for p in parameters if not p.numeric):
        if is_one_to_one(cells[owner], cells[name]) and not holds_smiles(cells[owner]):
            return owner
    return None


def _decides(first: Sequence[str], second: Sequence[str], *, with_blanks: bool = False) -> bool:
    """Whether each value of the first column goes with at most one value of the second.

    A blank goes with anything, except that `with_blanks` it is a value of the first column.
    """
    seen: dict[str, str] = {}
    pairs = zip(first, second, strict=True)
    return all(seen.setdefault(a, b) == b for a, b in pairs if b and (a or with_blanks))


def is_one_to_one(first: Sequence[str], second: Sequence[str]) -> bool:
    return _decides(first, second) and _decides(second, first)


def is_beyond_chance(
    cells: Sequence[str], parameter: Sequence[str], *, named: bool = False
) -> bool:
    """Whether a parameter decides this column in too many rows for that to be a coincidence.

    Of n rows with k levels, n − k repeat a level, and each of those matches its first by chance
    with the column's collision probability c. So p = c^(n − k).
    """
    pairs = list(zip(parameter, cells, strict=True))
    if len(set(pairs)) > len(set(parameter)):
        # The blanks are not decided, and so say nothing.
        pairs = [pair for pair in pairs if pair[1]]
    levels = len({level for level, _ in pairs})
    if len(set(pairs)) > levels or len(pairs) < len(cells) / 2:
        return False
    # One level that repeats, such as the 0 of an ingredient, shows little.
    repeated = sum(count > 1 for count in Counter(level for level, _ in pairs).values())
    if repeated < 2 or (levels > len(pairs) / 2 and not named):
        return False
    log_p = (len(pairs) - levels) * _log_collision([cell for _, cell in pairs])
    return log_p < math.log(_CHANCE_IF_NAMED if named else _CHANCE)


def _log_collision(cells: Sequence[str]) -> float:
    """The log of the chance that two rows have the same cell: log Σ fᵢ², for frequencies fᵢ."""
    return math.log(sum((count / len(cells)) ** 2 for count in Counter(cells).values()))


def _numbers(cells: Iterable[str]) -> list[float | None]:
    return [quantity.value if quantity else None for quantity in map(read_quantity, cells)]
