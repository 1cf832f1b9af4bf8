"""Tables of deviations from standard conditions, read as one column for each thing varied.

`finding` picks the column. A row (`entries`) is cut into clauses, which name `changes`. Those are
to `factors`, and `layout` gives each factor its columns.

This package only reads. `edits/deviations.py` puts the columns into a campaign.
"""
