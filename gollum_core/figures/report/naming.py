"""Conditions and results as a paper writes them: with names, units and sensible digits."""

import math
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from statistics import median

from gollum_core.campaign.levels.parameters import Conditions, Parameter
from gollum_core.campaign.records.plans import Goal
from gollum_core.campaign.results.numbers import rule_of
from gollum_core.campaign.results.result_range import scale_of
from gollum_core.campaign.snapshot.names import Name, readable
from gollum_core.campaign.snapshot.snapshot import Aim, snapshot_of
from gollum_core.campaign.snapshot.standings import result_of
from gollum_core.campaign.state import Prediction, Run, State, per_state
from gollum_core.chemistry.reagents import is_none
from gollum_core.insight.view import Subject
from gollum_core.sheets.cells import headers
from gollum_core.sheets.cells.numbers import read_quantity, write_number
from gollum_core.utils.rounding import without_noise
from gollum_core.utils.wording import shortened

_MOST_DECIMALS = 12
_LONGEST_SETTING = 6
_MOST_NAMED = 12


def joined(parts: Sequence[str]) -> str:
    """As in `a, b and c`."""
    return " and ".join(filter(None, [", ".join(parts[:-1]), *parts[-1:]]))


def spoken(column: Parameter | Aim | str) -> Name:
    """Its name for the middle of a sentence. `Ni source` and `TON` keep their capitals."""
    words, unit = readable(column)
    is_capitalised = words[:3].istitle() and words[:3].isalpha() and len(words) > 2
    return Name(words[0].lower() + words[1:] if is_capitalised else words, unit)


def labelled(name: Name, text: str) -> str:
    """As in `base DBU`, and `solvent 2: water`."""
    runs_on = len(name.words) < 2 or name.words[-1].isdigit()
    return f"{name.words}{':' if runs_on else ''} {text}"


def capitalised(text: str) -> str:
    """`pH` and `ee` stay as they are."""
    is_word = len(text) > 2 and text[:3].islower() and text[:3].isalpha()
    return text[0].upper() + text[1:] if is_word else text


def _written_decimals(numbers: Iterable[float]) -> int:
    """The fewest that lose nothing."""
    exact = set(map(without_noise, numbers))
    enough = (n for n in range(_MOST_DECIMALS) if all(round(each, n) == each for each in exact))
    return next(enough, _MOST_DECIMALS)


def _decimals(parameter: Parameter, levels: Iterable[str]) -> int:
    """Three digits of a usual measured amount and two of the least, and all of a setting's."""
    numbers = {level: n for level in levels if (n := parameter.number(level))}
    if not numbers:
        return 0
    sizes = [abs(number) for number in numbers.values()]
    wanted = max(2 - math.floor(math.log10(median(sizes))), 1 - math.floor(math.log10(min(sizes))))
    settings = (n for n in numbers.values() if n in parameter.settings)
    short = (n for n in settings if len(write_number(n).lstrip("-0.")) <= _LONGEST_SETTING)
    return max(min(wanted, _written_decimals(sizes)), _written_decimals(short))


def level_cells(parameter: Parameter, levels: Collection[str]) -> dict[str, str]:
    """By level, its cell below a header that has the unit. Amounts have the same decimals."""
    decimals = _decimals(parameter, levels)

    def cell(level: str) -> str:
        if level in parameter.words or (number := parameter.number(level)) is None:
            return level or "–"
        return f"{number:.{decimals}f}"

    return {level: cell(level) for level in levels}


def setting(parameter: Parameter, level: str, longest: int = 60) -> str:
    """As in `ligand XPhos`, `temperature 70 °C` and `no additive`."""
    name, text = spoken(parameter), level_cells(parameter, [level])[level]
    if is_none(level) and not parameter.numeric:
        return f"no {name.words}"
    if (quantity := read_quantity(text)) and not quantity.unit:
        text = name.amount(write_number(quantity.value) if parameter.numeric else text)
    return labelled(name, shortened(text, longest))


def settings(parameters: Sequence[Parameter], row: Conditions, *, in_full: bool = False) -> str:
    """Within a sentence. Only `in_full` are long names and long lists left whole."""
    longest = 200 if in_full else 60
    parts = [setting(*each, longest) for each in zip(parameters, row, strict=True)]
    if len(parts) > _MOST_NAMED and not in_full:
        parts[_MOST_NAMED - 1 :] = [f"{len(parts) - _MOST_NAMED + 1} further settings"]
    return joined(parts)


@per_state
def result_name(state: State, result: str) -> Name:
    """Also of a result that has no goal or limit, and of one whose cells give its unit."""
    if state.setup.is_priced(result):
        return Name(result, "")
    main = snapshot_of(state).aims[0]
    words, unit = spoken(replace(main, goal=Goal(result, "max"), scale=scale_of(state, result)))
    if unit == "%" and main.scale.highest < 100 and max(state.values(result), default=0) <= 1:
        # Beside a goal in fractions, these are fractions too.
        return Name(words, "")
    if not unit and not headers.names_percentage(result):
        unit = rule_of(state, result).unit
    return Name(words, unit)


@per_state
def _result_decimals(state: State, result: str) -> int:
    """One at least, where that was measured: 94.6 is not 95."""
    return min(max(scale_of(state, result).decimals, 1), _written_decimals(state.values(result)))


def result_cell(state: State, run: Run, result: str) -> str:
    """Without its unit. A bound has its sign, and a ratio or a word stays as it was typed."""
    if state.setup.is_priced(result):
        return write_number(result_of(state, run, result) or 0)
    if (measurement := run.results.get(result)) is None or measurement.value is None:
        return ""
    side = rule_of(state, result).for_run(run).side(measurement.typed)
    if side:
        sign = ("≥≤" if set("≥≤") & set(measurement.typed) else "><")[side < 0]
        return sign + write_number(without_noise(measurement.value))
    if not read_quantity(measurement.typed):
        return shortened(measurement.typed, 20)
    decimals = _result_decimals(state, result)
    return f"{round(measurement.value, decimals) + 0.0:.{decimals}f}"


def measured(state: State, run: Run, result: str) -> str:
    """With its unit and without a remark in brackets, as in `94.6%` and `>10000 nM`."""
    cell = result_cell(state, run, result).partition(" (")[0]
    return result_name(state, result).amount(cell) if read_quantity(cell.lstrip("<>≤≥")) else cell


def amount(about: Subject, value: float) -> str:
    """A prediction or a mean, with its unit."""
    return result_name(about.state, about.result).amount(about.aim.scale.text(value))


def predicted(about: Subject, said: Prediction) -> str:
    ends = f"{about.aim.scale.text(said.lower)} to {amount(about, said.upper)}"
    return f"{amount(about, said.value)} (90% interval: {ends})"


def difference(about: Subject, size: float) -> str:
    """Percentages differ by points."""
    name, number = result_name(about.state, about.result), about.aim.scale.difference(size)
    if name.unit != "%":
        return name.amount(number)
    return f"{number} point{'' if number == '1' else 's'}"


def goals(state: State) -> str:
    """As in `the highest yield, with ee ≥ 95%`."""
    setup, parts = state.setup, []
    for goal in setup.goals():
        name = result_name(state, goal.result)
        if goal.target is None:
            parts.append(f"the {'highest' if goal.sign > 0 else 'lowest'} {name.words}")
        else:
            parts.append(f"{name.words} at {name.amount(write_number(goal.target))}")
    said = joined(parts)
    if (across := snapshot_of(state).across) is not None:
        figure = "mean" if setup.across_by == "mean" else "worst case"
        said += f", as the {figure} over every {spoken(state.parameters[across]).words}"
    return f"{said}, with {limits(state)}" if setup.limits else said


def limits(state: State) -> str:
    """As in `ee ≥ 95%`."""
    return joined(
        [
            f"{name.words} {sign} {name.amount(write_number(end))}"
            for limit in state.setup.limits
            for name in [result_name(state, limit.result)]
            for sign, end in (("≥", limit.lowest), ("≤", limit.highest))
            if end is not None
        ]
    )
