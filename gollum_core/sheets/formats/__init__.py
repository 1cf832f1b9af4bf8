"""A reader for each file format, from bytes to a grid of cells.

A new format gets a module here, and a case in `sheets/read.py` or `workbook.py`.
"""
