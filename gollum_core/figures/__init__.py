"""Plotly figures, and the HTML report. The app's pages show the same figures as the report."""
