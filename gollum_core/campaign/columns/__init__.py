"""What columns hold besides levels: results, the template, and their like in another campaign."""
