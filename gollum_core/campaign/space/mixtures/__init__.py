"""Ingredients that share a run: what a sheet shows of them, and the amounts to suggest."""
