"""From a snapshot to a fit, its picks and its predictions. All of it needs torch.

From the bottom up: `gp`, `encoding`, `methods`, `acquisition`, `analysis`, `tasks`. The app and
`Campaign` call only `tasks.engine.Engine`, which returns the plain data of `outputs`. It owns all
that is kept between tasks, but for the loaded language model, which the process shares.
"""
