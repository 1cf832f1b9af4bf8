"""Whether a table of deviations was read right, and where its doubtful entries belong."""

from collections.abc import Iterator, Mapping

from gollum_core.campaign.deviations.layout import ABOVE, OUT, OWN, STANDARD, Doubt, Layout
from gollum_core.campaign.edits import deviations as edits
from gollum_core.campaign.questions.question import Question, choices_of
from gollum_core.campaign.state import State
from gollum_core.utils.wording import listing

_LABELS = {
    OWN: "It is a condition of its own",
    OUT: "Leave the run out",
    STANDARD: "The standard conditions",
    ABOVE: "The same as the row before",
}


def about_deviations(state: State) -> Iterator[Question]:
    if (text := edits.text_column(state)) is None:
        return
    layout = edits.layout_of(state, text)
    answer = state.setup.answers.get(edits.KEY)
    names = {} if answer == edits.AS_TEXT else edits.names_in_campaign(state, layout.columns)
    labels = {
        edits.ACCEPT: "Yes, use these columns",
        edits.AS_TEXT: "No, keep the text as one parameter",
    }
    accepted = edits.with_controls_judged(state, layout) if answer is None else state
    yield Question(
        edits.KEY,
        f"“{text}” lists changes to standard conditions. Are these the things that it varies?",
        choices_of(labels, edits.with_answer, text, edits.KEY),
        answer,
        tuple(_details(accepted, layout, names)),
    )
    if answer != edits.AS_TEXT:
        for doubt in layout.doubts:
            yield _about_entry(state, text, layout, doubt, names)


def _details(state: State, layout: Layout, names: Mapping[str, str]) -> Iterator[str]:
    for column in layout.columns:
        name = names.get(column.name)
        withdrawn = state.setup.column(name).withdrawn if name else ()
        levels = dict.fromkeys(column.cells[i] for i in column.places if i not in layout.left_out)
        others = [
            f"{level} (not to be suggested)" if level in withdrawn else level for level in levels
        ]
        standard = "not stated" if column.standard == STANDARD else column.standard
        yield f"{name or column.name}: the standard is {standard}. Also tried: {'; '.join(others)}."
    if any(column.standard == STANDARD for column in layout.columns):
        yield f"A standard that is not stated is the level “{STANDARD}”, which you can rename."


def _about_entry(
    state: State, text: str, layout: Layout, doubt: Doubt, names: Mapping[str, str]
) -> Question:
    entries = [layout.entries[index] for index in doubt.entries]
    said = listing(dict.fromkeys(f"“{entry.text}” (row {entry.row})" for entry in entries), 3)
    standards = {column.name: column.standard for column in layout.columns}
    labels = {}
    for word in doubt.words:
        labels[word] = _LABELS.get(word) or f"It changes {names.get(word, word)}"
        if standards.get(word, STANDARD) not in (STANDARD, word):
            labels[word] += f", which is {standards[word]} otherwise"
    answer = state.setup.answers.get(doubt.key)
    runs = state.sheet_runs()
    if answer not in labels or (answer == OUT and not all(runs[i].excluded for i in doubt.entries)):
        answer = None
    if ABOVE in labels:
        asked = f"Which conditions does {said} stand for?"
    else:
        asked = f"What does {said} change?"
        if any(len(entry.changes) > 1 for entry in entries):
            asked += f" The part in doubt is “{doubt.subject}”."
    return Question(
        doubt.key, asked, choices_of(labels, edits.with_answer, text, doubt.key), answer
    )
