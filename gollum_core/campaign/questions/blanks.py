"""What a blank or a ditto mark among a parameter's levels means."""

from collections.abc import Iterator, Sequence
from functools import partial

from gollum_core.campaign.edits import levels
from gollum_core.campaign.levels.parameters import BLANK, Conditions, Parameter
from gollum_core.campaign.questions.question import Choice, Question
from gollum_core.campaign.records.plans import Clause, Exclusion
from gollum_core.campaign.space.inferred_rules import sheet_ties
from gollum_core.campaign.state import Run, State, places
from gollum_core.sheets.cells import headers

_MEANINGS = (
    ("none", "None was used", levels.blank_is_none),
    ("above", "Same as above", levels.fill_down),
    ("unknown", "Not recorded", levels.blank_is_unknown),
)
_OPTIONAL = headers.words(
    "additive additives additiv zusatz cosolvent cocatalyst co salt promoter modifier dopant "
    "scavenger desiccant sieves inhibitor surfactant stabiliser stabilizer plasticiser plasticizer "
    "filler supplement pretreatment extra other optional"
)


def about_blanks(state: State) -> Iterator[Question]:
    for parameter in state.parameters:
        runs = levels.unexplained_blanks(state, parameter)
        if runs and not _is_amount_of_nothing(state, parameter):
            name = parameter.name
            ditto = any(parameter.level(run.cells.get(name, BLANK)) != BLANK for run in runs)
            found = "has a ditto mark or a reference" if ditto else "is blank"
            yield Question(
                f"blanks in {name}",
                f"“{name}” {found} in {places(runs)}. What does that mean?",
                tuple(Choice(w, label, partial(edit, name=name)) for w, label, edit in _MEANINGS),
                usual=None if ditto or _looks_merged(state, parameter, runs) else "unknown",
            )


def _is_amount_of_nothing(state: State, parameter: Parameter) -> bool:
    """Whether it is blank exactly where its reagent is none, which needs no explaining."""
    rules = (rule for tie in sheet_ties(state) for rule in tie.rules)
    blank = Clause(parameter.name, (BLANK,), negated=True)
    return any(isinstance(rule, Exclusion) and blank in rule.clauses for rule in rules)


def _looks_merged(state: State, parameter: Parameter, blanks: Sequence[Run]) -> bool:
    """Whether each level is written once, with blanks below it, as merged cells are saved.

    An additive is often written so too. Its blanks also have to hide what tells runs apart.
    """
    runs = state.sheet_runs()
    cells = [run.cells.get(parameter.name, BLANK) for run in runs]
    filled = [cell for cell in cells if cell]
    if not (cells[0] and len(set(filled)) == len(filled) <= len(blanks) and len(blanks) > 2):
        return False
    if not headers.words(parameter.name) & _OPTIONAL:
        return True
    above = BLANK
    first_under: dict[Conditions, str] = {}
    for run, cell in zip(runs, cells, strict=True):
        above = cell or above
        if first_under.setdefault(state.conditions(run), above) != above:
            return True
    return False
