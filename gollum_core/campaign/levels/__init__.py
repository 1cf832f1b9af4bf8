"""Parameters and their levels: read from cells, typed in, spelt alike, or grouped for a chart."""
