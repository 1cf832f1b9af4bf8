"""A campaign's record, and all that follows from it without a model.

A `State` is immutable, and an edit is a function from one state to the next. From the bottom up:
`records`, `columns`, then `roles`, `deviations` and `weighing`, `space`, `snapshot` and `history`,
`edits`, `reports`, `questions`, `importing` and `storage`. Each imports only from those before it.
"""
