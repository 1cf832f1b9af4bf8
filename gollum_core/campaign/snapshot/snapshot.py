"""What the engine sees of a campaign, what it is asked for a plate, and what it picks."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from numbers import Integral
from statistics import fmean

from gollum_core.campaign.levels.parameters import Conditions, Parameter, check_parameters
from gollum_core.campaign.levels.typed_levels import check_setting
from gollum_core.campaign.memory.lessons import memory_of
from gollum_core.campaign.records.methods import Method
from gollum_core.campaign.records.model_settings import ModelSettings
from gollum_core.campaign.records.plans import Goal, Limit, check_batch
from gollum_core.campaign.records.screens import Memory
from gollum_core.campaign.records.setup import AcrossBy, Setup
from gollum_core.campaign.results.numbers import bounds
from gollum_core.campaign.results.result_range import Scale, scale_of
from gollum_core.campaign.space.candidates import Space, space_of
from gollum_core.campaign.state import Kind, Prediction, State, per_state
from gollum_core.campaign.template import Template, parse_template
from gollum_core.chemistry.structures import is_reaction
from gollum_core.errors import InputError
from gollum_core.utils.grouping import grouped
from gollum_core.utils.wording import counted

MAX_RESULTS = 6_000
MAX_RUNNING = 2_000
Sides = Mapping[tuple[Conditions, float], int]
"""The results that are bounds: 1 for one such as `>10000`, and -1 for one such as `<1`."""


@dataclass(frozen=True)
class Aim:
    """A result with a goal or a limit."""

    goal: Goal
    """For a mere limit, the way to meeting it."""
    improved: bool
    priced: bool
    """Whether it follows from the levels' prices, and so needs no model."""
    scale: Scale
    measured: tuple[Conditions, ...]
    values: tuple[float, ...]
    sides: Sides
    memory: Memory = field(default_factory=Memory)

    def means(self) -> dict[Conditions, float]:
        """The mean result of each set of conditions."""
        values = grouped(zip(self.measured, self.values, strict=True))
        return {row: fmean(own) for row, own in values.items()}


@dataclass(frozen=True)
class Zone:
    """The wells to fill in one part of a plate. Without a level, the engine picks one."""

    wells: tuple[int, ...]
    level: str | None


@dataclass(frozen=True)
class Request:
    """The wells of one plate. Those that are not kept or reserved get new conditions."""

    size: int
    holds: Mapping[str, str | None] = field(default_factory=dict)
    most_levels: Mapping[str, int] = field(default_factory=dict)
    control: Conditions | None = None
    controls: int = 0
    replicates: int = 0
    kept: Mapping[int, Conditions] = field(default_factory=dict)
    """The drafts that stay, by run ID."""
    refill: bool = False
    """Whether they also stay in their wells."""
    beside: tuple[Conditions, ...] = ()
    """In a refill, all that is on the plate already, started or not. It sets holds and caps."""
    zoned: str | None = None
    zones: tuple[Zone, ...] = ()
    """Those of the `zoned` parameter. In a refill, they have only the empty wells."""
    most_wells: Mapping[str, int] = field(default_factory=dict)
    scarce: Mapping[str, Mapping[str, int]] = field(default_factory=dict)

    @property
    def new(self) -> int:
        return self.size - len(self.kept) - self.controls - self.replicates


@dataclass(frozen=True)
class Pick:
    conditions: Conditions
    predictions: Mapping[str, Prediction] = field(default_factory=dict)
    kind: Kind = ""
    run_id: int | None = None
    """That of a kept draft."""


@dataclass(frozen=True)
class Snapshot:
    """Rows are sorted, so the order of the sheet makes no difference to a fit."""

    parameters: tuple[Parameter, ...]
    goal: Goal
    scale: Scale
    template: Template
    measured: tuple[Conditions, ...]
    values: tuple[float, ...]
    running: tuple[Conditions, ...]
    space: Space
    reactions: Mapping[Conditions, str]
    """Reaction SMILES from the sheet, for the one method that uses them."""
    settings: ModelSettings
    others: tuple[Aim, ...] = ()
    limits: tuple[Limit, ...] = ()
    sides: Sides = field(default_factory=dict)
    memory: Memory = field(default_factory=Memory)
    """What earlier work says about the goal's result."""
    across: int | None = None
    """The place of the parameter for all of whose levels one set of conditions is sought."""
    across_by: AcrossBy = "mean"

    @property
    def method(self) -> Method:
        return self.settings.capabilities

    @property
    def aims(self) -> list[Aim]:
        """All results with a goal or a limit, the main one first."""
        results = (self.measured, self.values, self.sides, self.memory)
        return [Aim(self.goal, True, False, self.scale, *results), *self.others]

    def about(self, aim: Aim) -> "Snapshot":
        """The same campaign with another result as its goal, for fitting that one."""
        names = ("goal", "scale", "measured", "values", "sides", "memory")
        return replace(self, others=(), **{name: getattr(aim, name) for name in names})

    def is_given(self, row: Conditions) -> bool:
        """Whether a run has the given levels, and so can be the best so far."""
        return all(p.given in (None, level) for p, level in zip(self.parameters, row, strict=True))

    @cached_property
    def made(self) -> list[Conditions]:
        """The conditions that have any result."""
        return sorted({*self.measured, *(row for aim in self.others for row in aim.measured)})

    @cached_property
    def candidates(self) -> list[Conditions]:
        """The candidates that a fit places: all, or a sample."""
        return self.space.sample(self.space.most_scored, self.settings.seed)

    @cached_property
    def points(self) -> list[Conditions]:
        """Every set of conditions that a fit places, once each."""
        return sorted({*self.made, *self.running, *self.candidates})

    @cached_property
    def digest(self) -> str:
        """Changes when a fit would. Starting a suggested run does not change it."""
        parameters = [
            (p.name, p.levels, p.numeric, p.words, p.given, sorted(p.smiles.items()))
            for p in self.parameters
        ]
        facts = (parameters, self.goal, self.template, self.measured, self.values)
        own = self.settings
        adapted = (own.adapted_share, own.adapted_place)
        method = (own.model, own.method, own.acquisition, adapted, own.seed)
        space = (self.space.choices, self.space.listed, self.space.rules)
        # The empty lists keep the digests that saved campaigns have.
        others: list[object] = [
            (
                aim.goal,
                aim.improved,
                aim.measured,
                aim.values,
                [],
                [p.prices for p in self.parameters if aim.priced],
            )
            for aim in self.others
        ]
        more: object = (others, self.limits, [])
        everything = (facts, method, space, sorted(self.reactions.items()), more)
        sides = [sorted(aim.sides.items()) for aim in self.aims if aim.sides]
        extras: list[object] = [(p.name, p.expected) for p in self.parameters if p.expected]
        extras += [(aim.goal.result, aim.memory.digest) for aim in self.aims if aim.memory.lessons]
        extras += [(p.name, p.span) for p in self.parameters if p.span]
        if self.across is not None:
            extras.append((self.across, self.across_by))
        return hashlib.sha256(repr((*everything, *sides, *extras)).encode()).hexdigest()

    def check_size(self) -> None:
        if max(len(each.values) for each in self.aims) > MAX_RESULTS:
            raise InputError(f"There are more than {MAX_RESULTS:,} results, which is the limit.")
        if len(self.running) > MAX_RUNNING:
            raise InputError(f"More than {MAX_RUNNING:,} runs are under way, which is the limit.")

    def check(self, request: Request) -> None:
        """Refuse a request that cannot be met, before any model is loaded."""
        self.check_size()
        check_batch(request.size)
        counts = (request.replicates, *(most - 1 for most in request.most_levels.values()))
        if not all(isinstance(count, Integral) and count >= 0 for count in counts):
            raise InputError("Ask for 0 or more replicates, and allow 1 or more levels on a plate.")
        if request.new < 0:
            raise InputError(
                f"{counted(request.size, 'well')} cannot hold the "
                f"{request.size - request.new} pinned runs, controls and replicates."
            )
        check_parameters([*request.holds, *request.most_levels], [p.name for p in self.parameters])
        for parameter in self.parameters:
            if held := request.holds.get(parameter.name):
                check_setting(parameter, held)
        if request.new and not (request.refill and request.kept) and self.space.count() == 0:
            if self.space.has_ranges:
                raise InputError(self.space.describe())
            raise InputError(
                "No candidates are left: all have been run, are running or are ruled out. To go "
                "on, add levels, lift a rule, or repeat the best runs as replicates."
            )


@per_state
def snapshot_of(state: State) -> Snapshot:
    setup, parameters = state.setup, state.parameters
    if not parameters:
        raise InputError(
            "No column is a parameter. At least one column of conditions has to vary between rows."
        )

    def aim(goal: Goal) -> Aim:
        results = sorted(
            (state.conditions(run), value)
            for run in state.runs
            if (value := state.value(run, goal.result)) is not None
        )
        return Aim(
            goal,
            goal in setup.goals(),
            setup.is_priced(goal.result),
            scale_of(state, goal.result),
            tuple(conditions for conditions, _ in results),
            tuple(value for _, value in results),
            {(state.conditions(r), value): side for r, value, side in bounds(state, goal.result)},
            memory_of(state, goal.result),
        )

    main, *others = map(aim, _goals(setup))
    running = sorted(state.conditions(run) for run in state.with_status("running"))
    return Snapshot(
        parameters=parameters,
        goal=setup.goal,
        scale=main.scale,
        template=parse_template(setup),
        measured=main.measured,
        values=main.values,
        running=tuple(running),
        space=space_of(state),
        reactions=_reactions(state) if setup.capabilities.fingerprints else {},
        settings=ModelSettings.of(setup),
        others=tuple(others),
        limits=setup.limits,
        sides=main.sides,
        memory=main.memory,
        across=next((i for i, p in enumerate(parameters) if p.name == setup.across), None),
        across_by=setup.across_by,
    )


def _goals(setup: Setup) -> list[Goal]:
    """The chemist's own and, for a result that only has a limit, the way to meeting that."""
    goals = {goal.result: goal for goal in setup.goals()}
    for limit in setup.limits:
        towards = Goal(limit.result, "min" if limit.lowest is None else "max")
        if limit.lowest is not None and limit.highest is not None:
            towards = Goal(limit.result, "target", (limit.lowest + limit.highest) / 2)
        goals.setdefault(limit.result, towards)
    return list(goals.values())


def _reactions(state: State) -> dict[Conditions, str]:
    for column in state.setup.columns:
        cells = (run.cells.get(column.name, "") for run in state.runs)
        if column.kind == "reaction" or (
            column.role == "parameter" and any(map(is_reaction, cells))
        ):
            runs = [run for run in state.runs if run.cells.get(column.name)]
            return dict(sorted((state.conditions(r), r.cells[column.name]) for r in runs))
    return {}
