"""The Campaigns and History pages: starting, opening and undoing."""
