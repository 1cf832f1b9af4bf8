"""What is said about a campaign, and the tables that leave it, as far as neither takes a model.

What takes a fit is in `insight`, and the HTML report in `figures`.
"""
