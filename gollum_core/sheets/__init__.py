"""Files to tables of text, and tables to CSV and Excel. Nothing here knows of campaigns.

`read` takes bytes through `formats` and `layout` to a `table.Sheet`. `cells` says what one cell or
header means. `write` is the way out.
"""
