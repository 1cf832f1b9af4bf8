"""A campaign's columns and settings, as immutable records."""

import math
import operator
from bisect import bisect_left
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import repeat
from typing import Literal

from gollum_core.campaign.records import plans
from gollum_core.campaign.records.dosing import Reagent, Vial
from gollum_core.campaign.records.identity import Identity
from gollum_core.campaign.records.model_settings import ModelSettings
from gollum_core.utils.rounding import without_noise

MAX_SPAN_STEPS = 2_000

Role = Literal["parameter", "result", "structure", "ignored"]
ColumnKind = Literal[
    "chosen",
    "not chosen",
    "varies",
    "measured",
    "structure",
    "follows",
    "mostly follows",
    "worked out",
    "constant",
    "nearly constant",
    "identifier",
    "bookkeeping",
    "notes",
    "dates",
    "prediction",
    "metadata",
    "reaction",
    "deviations",
    "empty",
]
"""What a column was found to be, which its role comes from. `reports/summary.py` words each."""
Doubt = Literal["set or measured", "set or bookkeeping", "set or worked out", "together or apart"]
"""What the sheet leaves open about a column."""
BlankRows = Literal["candidates", "running"]
Reading = float | Literal["lost", "pending"]
"""What a text in a result column counts as."""
Mark = Literal["good", "poor"]
"""What the chemist expects of a level."""
AcrossBy = Literal["mean", "worst"]
"""What makes one set of conditions the best for all substrates."""


@dataclass(frozen=True)
class MarkedRange:
    """Amounts in the parameter's own unit, both ends included. None leaves an end open."""

    lowest: float | None
    highest: float | None
    mark: Mark

    def clause(self, parameter: str) -> plans.Clause:
        return plans.Clause(parameter, lowest=self.lowest, highest=self.highest)


@dataclass(frozen=True)
class Span:
    """A range in the parameter's own unit. It can be set to an end or a multiple of `step`."""

    lowest: float
    highest: float
    step: float
    """The finest that can be dialled."""
    digits: int | None = None
    """In a range over decades, the most significant digits that a setting has."""

    @property
    def settings(self) -> tuple[float, ...]:
        """All that can be dialled, in order."""
        return _settings_of(self)

    @property
    def width(self) -> float:
        return without_noise(self.highest - self.lowest)

    @property
    def over_decades(self) -> bool:
        """Whether its top is a hundred times its bottom, or more."""
        return 0 < without_noise(100 * self.lowest) <= self.highest

    def dialled(self, value: float) -> float:
        """The nearest setting, within the ends."""
        settings = self.settings
        place = bisect_left(settings, value, 1, len(settings) - 1)
        return min(settings[place - 1 : place + 1], key=lambda setting: abs(setting - value))

    def is_sound(self) -> bool:
        if not (0 < self.step < math.inf and -math.inf < self.lowest < self.highest < math.inf):
            return False
        if self.digits is None:
            return without_noise(self.width / self.step) <= MAX_SPAN_STEPS
        if not (self.lowest > 0 and 0 < self.digits < 4):
            return False
        return math.log10(self.highest / self.lowest) * math.pow(10, self.digits) <= MAX_SPAN_STEPS


@lru_cache(maxsize=256)
def _settings_of(span: Span) -> tuple[float, ...]:
    if span.digits is None:
        first, last = math.floor(span.lowest / span.step), math.ceil(span.highest / span.step)
        inner = [without_noise(multiple * span.step) for multiple in range(first, last + 1)]
    else:
        decades = range(math.floor(math.log10(span.lowest)), math.ceil(math.log10(span.highest)))
        leading = range(10 ** (span.digits - 1), 10**span.digits)
        rounded = (
            each * 10.0 ** (power + 1 - span.digits) for power in decades for each in leading
        )
        inner = [without_noise(round(value / span.step) * span.step) for value in rounded]
    within = {value for value in inner if span.lowest < value < span.highest}
    return (span.lowest, *sorted(within), span.highest)


@dataclass(frozen=True)
class Formula:
    """A column's number as `factor` times the product of those in `columns`, plus `offset`.

    With `powers`, each is raised to its own. With `weights`, they are weighted and added up.
    """

    columns: tuple[str, ...]
    factor: float
    offset: float = 0.0
    unit: str = ""
    powers: tuple[int, ...] = ()
    weights: tuple[float, ...] = ()
    inverted: bool = False
    """Whether the column is one over all that."""

    def value(self, numbers: Sequence[float]) -> float | None:
        """None where that takes a division by zero."""
        try:
            if self.weights:
                whole = sum(map(operator.mul, self.weights, numbers))
            else:
                whole = math.prod(map(operator.pow, numbers, self.powers or repeat(1)))
            value: float = self.factor * whole + self.offset
            return 1 / value if self.inverted else value
        except ZeroDivisionError:
            return None


@dataclass(frozen=True)
class Treatment:
    """Those fields of a column that make up its role."""

    role: Role
    kind: ColumnKind
    follows: str | None
    constant: str | None
    numeric: bool
    settings: tuple[float, ...] | None
    formula: Formula | None
    span: Span | None = None


@dataclass(frozen=True)
class Column:
    """A column of the sheet and what the campaign does with it."""

    name: str
    role: Role
    kind: ColumnKind = "chosen"
    follows: str | None = None
    """The parameter whose level decides this column: its structure, short name or descriptor."""
    constant: str | None = None
    """The value in every run, to be repeated in exports."""
    numeric: bool = False
    settings: tuple[float, ...] | None = None
    """The values to suggest from, where those in the sheet are not the ones to use."""
    span: Span | None = None
    """The range to suggest from. It goes before `settings`, which wait for it to be taken off."""
    step: float | None = None
    """The finest step as the chemist gave it, for any range that the column has."""
    formula: Formula | None = None
    doubt: Doubt | None = None
    """Set while the role is a guess that the chemist has yet to confirm."""
    former: Treatment | None = None
    """What it was before the chemist changed its role."""
    filled: Mapping[str, str] = field(default_factory=dict)
    """In a column that follows a parameter, the cells for levels that were added to that."""
    unit: str = ""
    """As given in a row below the header."""

    aliases: Mapping[str, str] = field(default_factory=dict)
    """Cells that stand for another level. A blank that is its own alias means “not recorded”."""
    kept_apart: tuple[tuple[str, str], ...] = ()
    """Pairs of similar levels that the chemist says are different."""
    numbers: Mapping[str, float] = field(default_factory=dict)
    """The amounts that words such as `reflux` stand for."""
    added: tuple[str, ...] = ()
    withdrawn: tuple[str, ...] = ()
    given: str | None = None
    """The level that all suggestions are for, where it is not the chemist's to choose."""
    smiles: Mapping[str, str] = field(default_factory=dict)
    prices: Mapping[str, float] = field(default_factory=dict)
    """Both by level, as typed in the app."""
    substances: Mapping[str, Identity] = field(default_factory=dict)
    """What the chemist says that a level is, or a cell, or one of the names in a mixture."""
    marks: Mapping[str, Mark] = field(default_factory=dict)
    """By level. It goes before any marked range that holds the level."""
    marked_ranges: tuple[MarkedRange, ...] = ()
    """Where two overlap, the later one holds."""
    tolerance: float | None = None
    """How far an amount may drift either way from its setting, in the parameter's own unit."""
    in_window: bool = True
    """Whether an operating window varies this amount, or else holds it."""

    readings: Mapping[str, Reading] = field(default_factory=dict)
    """By what was typed, the results that are not read by the rule."""
    nd_is_zero: bool | None = None
    either_sign: bool | None = None
    """Whether either enantiomer will do. Both are None until the chemist has said."""

    @property
    def offered(self) -> tuple[float, ...]:
        """The settings of its range or its grid. Without any, the sheet's values are used."""
        return self.span.settings if self.span else self.settings or ()


@dataclass(frozen=True)
class Setup(ModelSettings):
    name: str
    columns: tuple[Column, ...]
    goal: plans.Goal
    template: str | None = None
    """None stands for the default, which follows the parameters."""
    blank_rows: BlankRows | None = None
    """What the sheet's rows without a result are. None until the chemist has said."""
    example: bool = False
    sheet_notes: tuple[str, ...] = ()
    fitted: str | None = None
    """The digest of the snapshot behind the app's last suggestions."""
    deleted: bool = False

    trade_offs: tuple[plans.Goal, ...] = ()
    """Further results to improve."""
    limits: tuple[plans.Limit, ...] = ()
    exclusions: tuple[plans.Exclusion, ...] = ()
    sums: tuple[plans.Sum, ...] = ()
    at_most: tuple[plans.AtMost, ...] = ()
    kept_ties: Mapping[str, bool] = field(default_factory=dict)
    """Whether to keep to a rule that the sheet obeys. Without an answer, it is kept."""
    rejected: tuple[Mapping[str, str], ...] = ()
    plate: plans.PlatePlan = field(default_factory=plans.PlatePlan)
    millimoles: float | None = None
    """The scale of one run."""
    reagents: tuple[Reagent, ...] = ()
    vial: Vial = field(default_factory=Vial)
    substances: Mapping[str, Identity] = field(default_factory=dict)
    """What the chemist says of the reagents that are in no column, by their names."""
    background: tuple[plans.Background, ...] = ()
    remembers: bool = True
    """Whether the app's other campaigns and added files teach this one."""
    forgotten: tuple[str, ...] = ()
    """The keys of the remembered items that are switched off for this campaign."""
    across: str | None = None
    """A parameter such as the substrate. One set of conditions is sought for all its levels."""
    across_by: AcrossBy = "mean"
    threshold: plans.Limit | None = None
    """What the goal's result has to meet throughout an operating window, once that is said."""
    window_probability: float = 0.9

    goal_candidates: tuple[str, ...] = ()
    """While the goal is a guess, the columns that it could be."""
    direction_is_guess: bool = False
    marked_rows: Mapping[int, str] = field(default_factory=dict)
    """The sheet's rows that were `hidden` or `struck through`, by number."""
    answers: Mapping[str, str] = field(default_factory=dict)
    """By their keys, the answers to those questions that leave no other trace."""

    def goals(self) -> list[plans.Goal]:
        return [self.goal, *self.trade_offs]

    def describe_goals(self) -> str:
        """As in `Maximising “yield”, with ee ≥ 95`."""
        text = " and ".join(map(plans.Goal.describe, self.goals()))
        if self.across in self.named("parameter"):
            measure = "mean" if self.across_by == "mean" else "worst case"
            text += f", as the {measure} over every “{self.across}”"
        limits = " and ".join(map(plans.Limit.describe, self.limits))
        return text[0].upper() + text[1:] + (f", with {limits}" if limits else "")

    def rules(self) -> list[plans.Rule]:
        return [*self.exclusions, *self.sums, *self.at_most]

    def aimed(self) -> list[str]:
        """The results with a goal or a limit, the main one first."""
        results = [goal.result for goal in self.goals()] + [each.result for each in self.limits]
        return list(dict.fromkeys(results))

    def is_sound(self) -> bool:
        """Whether goals and limits are on result columns, and only amounts have settings."""
        aims = {self.goal.result, *self.measured_aims()}
        if not aims <= set(self.named("result")):
            return False
        if not all(column.span.is_sound() for column in self.columns if column.span):
            return False
        return all(column.numeric for column in self.columns if column.settings or column.span)

    def is_priced(self, result: str) -> bool:
        return result == plans.COST and all(column.name != plans.COST for column in self.columns)

    def measured_aims(self) -> list[str]:
        return [result for result in self.aimed() if not self.is_priced(result)]

    def column(self, name: str) -> Column:
        return {column.name: column for column in self.columns}[name]

    def constants(self) -> dict[str, str]:
        return {c.name: c.constant for c in self.columns if c.constant is not None}

    def named(self, role: Role) -> list[str]:
        return [column.name for column in self.columns if column.role == role]
