"""What the text of one cell or header says: a number, a unit, an amount, a result.

These are functions of the text alone. What depends on a whole column is in `campaign/results`.
"""
