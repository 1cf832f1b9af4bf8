"""Files to tables of text, and tables to CSV and Excel. Nothing here knows of campaigns.

`read` takes bytes through `formats`, `layout` and `footnotes` to a `table.Sheet`, and `frames` does
so for a DataFrame. `cells` says what one cell or header means. `write` is the way out.
"""
