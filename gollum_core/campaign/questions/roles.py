"""What a column is, where the sheet leaves that open."""

from collections.abc import Iterator, Sequence
from functools import partial

from gollum_core.campaign.edits.columns import meant_cells, set_role
from gollum_core.campaign.questions.question import Choice, Question
from gollum_core.campaign.records.setup import Column, Doubt, Role
from gollum_core.campaign.records.state import State
from gollum_core.campaign.roles.derived_columns import is_free_setting
from gollum_core.sheets.cells import headers
from gollum_core.sheets.cells.amounts import holds_numbers
from gollum_core.utils.wording import listing, shortened

_TEXTS: dict[Doubt, str] = {
    "set or measured": "Did you set {column}, or did you measure it?",
    "set or bookkeeping": "Is {column} something that you set, or only bookkeeping?",
    "set or worked out": "{column} seems to follow from other amounts. Do you set it on its own?",
}
_LABELS: dict[Role, str] = {
    "parameter": "I set it, so vary it",
    "result": "I measured it",
    "ignored": "Leave it out",
}
_ALL = "roles"
_MOST_ONE_BY_ONE = 2


def questions(state: State) -> Iterator[Question]:
    doubtful = [column for column in state.setup.columns if column.doubt]
    measurable = [column.name for column in doubtful if column.doubt == "set or measured"]
    if len(measurable) > _MOST_ONE_BY_ONE and _ALL not in state.setup.answers:
        yield _about_all(measurable)
        doubtful = [column for column in doubtful if column.name not in measurable]
    for column in doubtful:
        if column.doubt == "together or apart":
            yield _about_set(state, column)
        elif column.doubt:
            yield _about_one(state, column.name, column.doubt)


def _about_one(state: State, name: str, doubt: Doubt) -> Question:
    cells = list(dict.fromkeys(filter(None, (run.cells.get(name) for run in state.runs[:50]))))
    examples = [shortened(cell, 20) for cell in cells[:3]] + (["…"] if cells[3:] else [])
    choices = (
        Choice(role, label, partial(set_role, name=name, role=role))
        for role, label in _LABELS.items()
        if role != "result" or doubt == "set or measured"
    )
    text = _TEXTS[doubt].format(column=f"“{name}” ({', '.join(examples)})")
    return Question(f"role of {name}", text, tuple(choices), option="parameters")


def _about_all(names: Sequence[str]) -> Question:
    def all_as(state: State, role: Role) -> State:
        for name in names:
            state = set_role(state, name, role)
        return state

    return Question(
        _ALL,
        f"Did you set or measure {_quoted(names)}?",
        (
            Choice("parameter", "I set them all", partial(all_as, role="parameter")),
            Choice("result", "I measured them all", partial(all_as, role="result")),
            Choice("each", "Some of each", lambda state: state.with_answer(_ALL, "each")),
        ),
        option="parameters",
    )


def _about_set(state: State, owner: Column) -> Question:
    followers = [c.name for c in state.setup.columns if c.follows == owner.name]
    is_label = headers.may_name_recipe(owner.name)
    amounts = [name for name in followers if holds_numbers(name, meant_cells(state, name))]
    if not is_label and not owner.numeric:
        # A reagent's other numbers describe it.
        amounts = [name for name in followers if is_free_setting(name)]

    def apart(state: State) -> State:
        for name in amounts:
            state = set_role(state, name, "parameter")
        return set_role(
            state, owner.name, "ignored" if is_label and not owner.numeric else "parameter"
        )

    together = partial(set_role, name=owner.name, role="parameter")
    return Question(
        f"columns with {owner.name}",
        f"In this sheet, “{owner.name}” decides {_quoted(amounts)}. Can each be set on its own?",
        (
            Choice("apart", "Yes, suggest new combinations", apart),
            Choice("together", "No, they belong together", together),
        ),
        option="parameters",
    )


def _quoted(names: Sequence[str]) -> str:
    return listing((f"“{name}”" for name in names), 12)
