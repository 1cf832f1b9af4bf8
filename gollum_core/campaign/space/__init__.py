"""What may be suggested: the candidates, and the rules and hazards that bear on them.

The rules are the chemist's own and those inferred from the sheet. A space can be far too large to
list, so it is counted and sampled.
"""
