"""Each method's features and fit.

A method is a record in `campaign/records/methods.py`, and a subclass of `base.Features` here.
"""
