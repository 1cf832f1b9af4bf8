"""Changes to runs: picks into wells, drafts to the bench, and their results."""
