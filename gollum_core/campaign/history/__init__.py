"""The list of a campaign's changes: recording them, undoing them, and putting them into words."""
