"""From a snapshot to a fit, its picks and its predictions. All of it needs torch.

From the bottom up: `gp`, `encoding`, `methods`, `acquisition`, `analysis`, `tasks`. Only `tasks` is
called from outside, and it returns the plain data of `outputs`.
"""
