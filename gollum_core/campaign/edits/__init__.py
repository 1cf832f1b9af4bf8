"""Every change to a campaign, in a module for each thing that is changed.

An edit takes a state and returns the next, or raises `InputError`. It writes nothing, and leaves
the entry in the history to its caller.
"""
