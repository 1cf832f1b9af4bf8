"""Levels as charts show them: on their own, at the nearest setting, or in ranges."""

from bisect import bisect_left
from collections.abc import Iterable

from gollum_core.campaign.levels.parameters import Parameter

_MOST_AMOUNTS = 12
_RANGES = 6


def groups_of(parameter: Parameter, more: Iterable[str] = ()) -> dict[str, str]:
    """The group's name for each of the parameter's levels and any `more`, amounts in order."""
    levels = {level: parameter.aimed_at(level) for level in (*parameter.levels, *more)}
    numbers = {
        level: n for level, aim in levels.items() if (n := parameter.number(aim)) is not None
    }
    own = sorted({(numbers[each], levels[each]) for each in parameter.levels if each in numbers})
    if parameter.measured and 1 < len(parameter.settings) <= _MOST_AMOUNTS:
        for level, number in numbers.items():
            levels[level] = f"≈ {parameter.settings[parameter.nearest_setting(number)]}"
    elif len(own) > _MOST_AMOUNTS:
        cuts = [len(own) * step // _RANGES for step in range(_RANGES + 1)]
        ranges = [(own[cuts[step]], own[cuts[step + 1] - 1]) for step in range(_RANGES)]
        tops = [high[0] for _, high in ranges[:-1]]
        names = [f"{_short(low)} to {_short(high)}" for low, high in ranges]
        levels |= {level: names[bisect_left(tops, number)] for level, number in numbers.items()}
    order = [*sorted(numbers, key=numbers.__getitem__), *levels]
    return {level: levels[level] or "(blank)" for level in order}


def _short(amount: tuple[float, str]) -> str:
    number, level = amount
    return level if len(level) < 9 else f"{number:.4g}"
