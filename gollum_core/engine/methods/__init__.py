"""Each method's features and fit.

A method is a record in `campaign/records/methods.py`, and a subclass of `base.Features` here,
which `catalogue` picks. `fit` trains it once, and `place` puts that fit on any further points.
"""
