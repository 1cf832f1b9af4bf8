"""The settings of a campaign, as immutable records. Its runs are in `state`.

The field names of `Setup` and all that it holds are the file format: renaming one takes a
migration. Renaming the class of a goal, limit or rule marks saved campaigns as out of date.
"""
