"""From a fit to what is shown of it: the map, the reasons for a pick, and the checks."""
