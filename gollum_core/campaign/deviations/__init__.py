"""Tables of deviations from standard conditions, read as one column for each thing varied.

This package only reads. `edits/deviations.py` puts the columns into a campaign.
"""
