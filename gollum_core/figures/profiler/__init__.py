"""The profiler's curves and contours, for its page and for the report."""
