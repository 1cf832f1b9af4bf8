"""What is read off a fit to explain it: predictions, neighbours, effects and held-out checks."""
