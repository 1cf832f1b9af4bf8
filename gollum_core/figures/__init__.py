"""Plotly figures, and the report that they go into."""
