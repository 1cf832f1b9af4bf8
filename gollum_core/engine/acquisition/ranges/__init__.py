"""Optimises the amounts of runs within their ranges, and rounds them to what can be dialled."""
