"""What several pages share: the open campaign, saving, safe text and the table of runs."""
