"""A reader for each file format. `sheets/read.py` picks one by the file's first bytes.

A new format gets a module here and a case there. A workbook's reader only lists its sheets as
`workbook.Tab`, as `xls` does. Any other hands its grid to `table.to_sheet`, as `delimited` does.
"""
