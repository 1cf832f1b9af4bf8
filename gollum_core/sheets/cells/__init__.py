"""What the text of one cell or header says: a number, a unit, an amount, a result.

Nothing here knows a campaign. Which reading a column of results gets is in `campaign/results`.
"""
