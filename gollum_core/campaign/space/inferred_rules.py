"""Rules that the sheet obeys in every row, and that suggestions therefore keep to."""

import math
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import combinations, compress, permutations

from gollum_core.campaign.levels.parameters import BLANK, Conditions, Parameter
from gollum_core.campaign.records.plans import Clause, Exclusion, Rule, Sum
from gollum_core.campaign.space.mixtures import portions
from gollum_core.campaign.space.mixtures.finding import Mixture, amounts_of, limits_in, mixtures_in
from gollum_core.campaign.state import Run, State, per_state
from gollum_core.chemistry.reagents import is_none
from gollum_core.utils.grouping import grouped
from gollum_core.utils.wording import counted, listing

_MOST_FOR_PAIRS = 30
_ROWS_PER_PAIRING = 8
_WELL_FILLED = 0.6
_FEW_BLANKS = 0.25


@dataclass(frozen=True)
class Tie:
    key: str
    """Names it in the chemist's answers."""
    text: str
    rules: tuple[Rule, ...]
    is_question: bool = False
    """Whether the app asks about it before the first fit."""
    mixture: Mixture | None = None


def ties_of(state: State) -> list[Tie]:
    """A list of candidates needs none, since it obeys them by itself."""
    return [] if state.has_list() else sheet_ties(state)


@per_state
def sheet_ties(state: State) -> list[Tie]:
    parameters = state.parameters
    numbers = state.by_run("row", lambda run: None if run.excluded else run.sheet_row)
    conditions = list(compress(state.all_conditions, numbers))

    def find() -> list[Tie]:
        rows = list(dict.fromkeys(conditions))
        totals = list(_ingredients(state, rows, compress(state.runs, numbers)))
        with_blanks = [each.mixture for each in totals if each.mixture and each.mixture.left_blank]
        if with_blanks:
            rows = [portions.settled(with_blanks, parameters, row) for row in rows]
        return [*totals, *_amounts_of_nothing(parameters, rows), *_absent_pairs(parameters, rows)]

    source = (parameters, conditions, list(filter(None, numbers)))
    return state.memo.get("inferred rules", source, find)


def active_ties(state: State) -> list[Tie]:
    return [tie for tie in ties_of(state) if state.setup.kept_ties.get(tie.key, True)]


def made_up_by_others(state: State) -> set[str]:
    """The ingredients whose amounts follow from those of the others in a sum."""
    mixtures = (tie.mixture for tie in active_ties(state) if tie.mixture)
    return {name for m in mixtures if (name := portions.follower(m, state.parameters_by_name))}


def choices_under(
    parameters: Sequence[Parameter],
    inferred: Sequence[Tie],
    own_rules: Sequence[Rule],
    steps: Mapping[str, float],
) -> tuple[tuple[str, ...], ...]:
    """The levels to combine, given the sheet's rules and the chemist's own.

    `steps` gives some ingredients the amounts in between, at multiples of a step.
    """
    by_name = {parameter.name: parameter for parameter in parameters}
    choices = {parameter.name: parameter.usable for parameter in parameters}
    for name, step in steps.items():
        choices[name] = portions.in_steps(by_name[name], step)
    rules = [rule for each in inferred for rule in each.rules]
    for rule in [*own_rules, *rules]:
        if isinstance(rule, Sum):
            choices |= portions.weighable(rule, by_name, choices)
    for mixture in (each.mixture for each in inferred if each.mixture):
        choices |= portions.with_zeros(mixture, by_name, choices)
        choices |= portions.making_up(mixture, by_name, choices)
    for clause in (rule.clauses[-1] for rule in rules if isinstance(rule, Exclusion)):
        if clause.levels == (BLANK,) and clause.negated:
            choices[clause.parameter] += (BLANK,)
    return tuple(choices.values())


def _ingredients(state: State, rows: Sequence[Conditions], runs: Iterable[Run]) -> Iterator[Tie]:
    amounts = amounts_of(state.parameters, rows)
    mixtures = list(mixtures_in(amounts))
    made = state.by_conditions(runs) if any(mixture.slips for mixture in mixtures) else {}
    for mixture in mixtures:
        rule, where = mixture.rule, "every row"
        if mixture.slips:
            slips = (run.place for index in mixture.slips for run in made[rows[index]])
            where += f" except {listing(slips, 5)} (mistyped?)"
        if mixture.is_one_of:
            text = f"There is exactly one of {', '.join(rule.parameters)} in {where}."
        elif mixture.rounding:
            text = f"{rule.describe()} in {where}, but for rounding."
        else:
            text = f"{rule.describe()} in {where}."
        yield Tie(" + ".join(rule.parameters), text, (rule,), mixture=mixture)
    for limit in limits_in(amounts, mixtures):
        names = ", ".join(limit.parameters)
        yield Tie(f"few of {names}", f"No row has more than {limit.count} of {names}.", (limit,))


def _amounts_of_nothing(
    parameters: Sequence[Parameter], rows: Sequence[Conditions]
) -> Iterator[Tie]:
    """No ligand, so no equivalents of it."""
    absent = [() if p.numeric else tuple(filter(is_none, p.levels)) for p in parameters]
    without = [
        [row for row in rows if row[i] in nones] if nones else [] for i, nones in enumerate(absent)
    ]
    for (i, reagent), (j, amount) in permutations(enumerate(parameters), 2):
        if not without[i] or not amount.numeric or any(amount.number(row[j]) for row in without[i]):
            continue
        nones, zeros = absent[i], tuple(sorted({row[j] for row in without[i]}))
        used = [row[j] for row in rows if row[i] not in nones]
        # Where the headers pair them, a few amounts that nobody wrote down change nothing.
        if _is_named_after(amount, reagent) and used.count(BLANK) <= _FEW_BLANKS * len(used):
            used = [level for level in used if level != BLANK]
        if set(used).isdisjoint(zeros):
            no_reagent, no_amount = Clause(reagent.name, nones), Clause(amount.name, zeros)
            rules = (
                Exclusion((no_reagent, replace(no_amount, negated=True))),
                Exclusion((replace(no_reagent, negated=True), no_amount)),
            )
            zero = " or ".join(each or "blank" for each in zeros)
            text = f"{amount.name} is {zero} exactly where there is no {reagent.name}."
            yield Tie(f"{amount.name} of {reagent.name}", text, rules)


def _is_named_after(amount: Parameter, reagent: Parameter) -> bool:
    """As `ligand_1_eq` is after `ligand_1_name`, and `Base (equiv)` after `Base`."""
    return amount.name.lower().startswith(
        re.sub(r"(?<=.)(name|smiles|cas)$", "", reagent.name.lower())
    )


def _absent_pairs(parameters: Sequence[Parameter], rows: Sequence[Conditions]) -> Iterator[Tie]:
    """Pairings that a sheet lacks although it has most combinations of the others."""
    columns = [[row[index] for row in rows] for index in range(len(parameters))]
    sizes = [len(set(column)) for column in columns]
    labels = [i for i, p in enumerate(parameters) if not p.numeric and sizes[i] <= _MOST_FOR_PAIRS]
    pairs = combinations(labels[:12], 2)
    present = {(i, j): set(zip(columns[i], columns[j], strict=True)) for i, j in pairs}
    gappy = {
        pair: seen for pair, seen in present.items() if len(seen) < sizes[pair[0]] * sizes[pair[1]]
    }
    # A product of hundreds of sizes is too large for a float.
    possible = math.prod(sizes) * math.prod(
        Fraction(len(seen), sizes[i] * sizes[j]) for (i, j), seen in gappy.items()
    )
    if len(rows) / _WELL_FILLED < possible:
        return
    for (i, j), seen in gappy.items():
        absent = sizes[i] * sizes[j] - len(seen)
        if absent < 2 or len(rows) < _ROWS_PER_PAIRING * len(seen):
            continue
        firsts, seconds = (sorted({pair[side] for pair in seen}) for side in (0, 1))
        by_partners = grouped((tuple(s for s in seconds if (f, s) not in seen), f) for f in firsts)
        one, other = parameters[i].name, parameters[j].name
        gaps = [(tuple(own), partners) for partners, own in by_partners.items() if partners]
        rules = tuple(Exclusion((Clause(one, own), Clause(other, theirs))) for own, theirs in gaps)
        examples = listing((f"{own[0]} with {theirs[0]}" for own, theirs in gaps), 3)
        text = (
            f"The sheet is well filled, but never has {counted(absent, 'pairing')} of {one} and "
            f"{other}, such as {examples}."
        )
        yield Tie(f"{one} with {other}", text, rules, is_question=True)
