"""Background processes: start, progress, cancel."""
