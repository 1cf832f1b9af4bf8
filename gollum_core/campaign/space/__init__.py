"""What may be suggested: the candidates, and the rules and hazards that bear on them.

A space can be far too large to list, so it is counted and sampled.
"""
