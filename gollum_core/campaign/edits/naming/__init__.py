"""Renaming and deleting levels and parameters, with all that refers to them."""
