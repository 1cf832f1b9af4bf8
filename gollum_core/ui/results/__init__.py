"""The Results and Insights pages: what came out, and what it shows."""
