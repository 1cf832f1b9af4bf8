"""What several pages share: the open campaign, safe text, questions and the table of runs."""
