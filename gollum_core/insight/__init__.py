"""From a fit to what is shown of it: the map and the verdict."""
