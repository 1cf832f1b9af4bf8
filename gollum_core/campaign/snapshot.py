"""What the engine sees of a campaign: parameters, the goal's results, and nothing else."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from numbers import Integral

from gollum_core.campaign.parameters import Conditions, Parameter, conditions_of, parameters_of
from gollum_core.campaign.records import MAX_BATCH, Goal, State
from gollum_core.campaign.roles import REACTION
from gollum_core.campaign.scale import Scale, scale_of
from gollum_core.campaign.space import MAX_SCORED, Space, space_of
from gollum_core.campaign.structures import is_reaction
from gollum_core.campaign.template import Template, parse_template
from gollum_core.errors import InputError, listing

MAX_RESULTS = 6_000
MAX_RUNNING = 2_000


@dataclass(frozen=True)
class Request:
    """How many runs to pick, and the parameter, if any, that they all have to share."""

    size: int
    hold: str | None = None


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
    model: str
    method: str
    acquisition: str
    adapted: tuple[float, str]
    """The share and the place of the blocks that the paper's LoRA trains."""
    seed: int

    @cached_property
    def candidates(self) -> list[Conditions]:
        """The candidates that a fit scores."""
        return self.space.sample(MAX_SCORED, self.seed)

    @cached_property
    def points(self) -> list[Conditions]:
        """Every set of conditions that a fit places, once each."""
        return sorted({*self.measured, *self.running, *self.candidates})

    @cached_property
    def digest(self) -> str:
        """Changes when a fit would. Starting a suggested run does not change it."""
        parameters = [
            (p.name, p.levels, p.choices, p.numeric, sorted(p.smiles.items()))
            for p in self.parameters
        ]
        facts = (parameters, self.goal, self.template, self.measured, self.values)
        method = (self.model, self.method, self.acquisition, self.adapted, self.seed)
        settings = (self.space.listed, sorted(self.reactions.items()), method)
        return hashlib.sha256(repr((facts, settings)).encode()).hexdigest()

    def check_size(self) -> None:
        if len(self.values) > MAX_RESULTS:
            raise InputError(f"There are more than {MAX_RESULTS:,} results, which is the limit.")
        if len(self.running) > MAX_RUNNING:
            raise InputError(f"More than {MAX_RUNNING:,} runs are under way, which is the limit.")

    def check(self, request: Request) -> None:
        """Refuse a request that cannot be met, before any model is loaded."""
        self.check_size()
        if not isinstance(request.size, Integral) or not 1 <= request.size <= MAX_BATCH:
            raise InputError(f"Ask for 1 to {MAX_BATCH} experiments, not {request.size}.")
        names = [parameter.name for parameter in self.parameters]
        if request.hold is not None and request.hold not in names:
            raise InputError(
                f"“{request.hold}” is not a parameter. These are: {listing(names, 20)}."
            )
        if self.space.count() == 0:
            raise InputError(
                "No candidates are left: all have been run or are running. To go on, start a "
                "new campaign from these results, with further conditions added as rows without "
                "a result."
            )


def snapshot_of(state: State) -> Snapshot:
    setup = state.setup
    parameters = parameters_of(state)
    if not parameters:
        raise InputError(
            "No column is a parameter. At least one column of conditions has to vary between rows."
        )
    results = sorted(
        (conditions_of(run.cells, parameters), value)
        for run in state.runs
        if (value := state.measurement(run).value) is not None
    )
    running = sorted(conditions_of(run.cells, parameters) for run in state.with_status("running"))
    return Snapshot(
        parameters=parameters,
        goal=setup.goal,
        scale=scale_of(state),
        template=parse_template(setup),
        measured=tuple(conditions for conditions, _ in results),
        values=tuple(value for _, value in results),
        running=tuple(running),
        space=space_of(state, parameters),
        reactions=_reactions(state, parameters) if setup.method == "descriptors" else {},
        model=setup.model,
        method=setup.method,
        acquisition=setup.acquisition,
        adapted=(setup.adapted_share, setup.adapted_place),
        seed=setup.seed,
    )


def _reactions(state: State, parameters: tuple[Parameter, ...]) -> dict[Conditions, str]:
    for column in state.setup.columns:
        cells = (run.cells.get(column.name, "") for run in state.runs)
        if column.reason == REACTION or (
            column.role == "parameter" and any(map(is_reaction, cells))
        ):
            runs = [run for run in state.runs if run.cells.get(column.name)]
            return dict(
                sorted((conditions_of(r.cells, parameters), r.cells[column.name]) for r in runs)
            )
    return {}
