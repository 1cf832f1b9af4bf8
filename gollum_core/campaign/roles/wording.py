"""What a column is, in the chemist's words."""

from gollum_core.campaign.records.setup import Column, ColumnKind

_ABOUT: dict[ColumnKind, str] = {
    "chosen": "as chosen",
    "not chosen": "not chosen",
    "varies": "varies",
    "measured": "measured",
    "structure": "SMILES of {owner}",
    "follows": "follows from {owner}",
    "mostly follows": "in nearly all runs, follows from {owner}",
    "worked out": "worked out from {sources}",
    "constant": "the same in every run",
    "nearly constant": "all but the same in every run",
    "identifier": "an identifier",
    "bookkeeping": "bookkeeping",
    "notes": "notes",
    "dates": "dates",
    "prediction": "a prediction",
    "metadata": "marked as metadata",
    "reaction": "the whole reaction",
    "deviations": "spread over columns of its own",
    "empty": "empty",
}


def about_column(column: Column) -> str:
    sources = ", ".join(column.formula.columns) if column.formula else "another column"
    return _ABOUT[column.kind].format(owner=column.follows, sources=sources)
