"""The campaign's questions, each with its answers to choose from."""

import re
from collections.abc import Sequence

import streamlit as st

from gollum_core.campaign.questions.asked import answer
from gollum_core.campaign.questions.question import Question
from gollum_core.ui.common.saving import Field
from gollum_core.ui.common.session import Opened
from gollum_core.ui.common.widgets import say
from gollum_core.utils.wording import counted

_AT_ONCE = 4
_MOST_BUTTONS = 5
_MARKUP = re.compile(r"[_*`~$\\\[\]<>#&@=|]|--|:\S|www\.|^\W|^\d+[.)]")


def ask(campaign: Opened, questions: Sequence[Question], most: int = _AT_ONCE) -> None:
    for question in questions[:most]:
        _ask(campaign, question)
    if more := questions[most:]:
        say(f"After these, {counted(len(more), 'more question')}.", "quiet")


def _ask(campaign: Opened, question: Question) -> None:
    labels = {choice.word: choice.label for choice in question.choices}
    # A widget's own label would read the column's name as Markdown.
    say("", lead=question.text)
    if question.details:
        say("\n".join(question.details))
    event = f"Answered the question on {question.key}"
    field = Field(campaign, question.answer, event, answer, question.key, depends_on=tuple(labels))
    # So would a pill's, while a menu shows text as it is.
    if len(labels) > _MOST_BUTTONS or any(map(_MARKUP.search, labels.values())):
        field.menu("Your answer", labels, labels.__getitem__, bare=True, width=420)
    else:
        # Radio buttons would save each answer that the arrow keys pass over.
        field.show(
            st.pills,
            "Your answer",
            bare=True,
            options=list(labels),
            default=question.answer,
            required=True,
            format_func=labels.__getitem__,
        )
