"""The immutable records that a campaign is made of.

The field names of `Setup`, `Run` and all that they hold are the file format, and `Snapshot.digest`
hashes the `repr` of goals, limits and rules. Renaming any of them takes a migration.
"""
