"""Campaigns on disk: one SQLite file each, changed a transaction at a time.

`docs/campaign-file.md` describes the format. Every earlier one opens through `migrations`.
"""
